package suite

import (
	"reflect"
	"strings"
)

// A field is a key of a struct, with those of inlined structs.
type field struct {
	key   string
	index []int
	typ   reflect.Type
}

func listFields(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); key != "" && key != "-" {
			fields = append(fields, field{key, f.Index, f.Type})
		}
	}
	return fields
}

func findField(t reflect.Type, key string) (field, bool) {
	for _, f := range listFields(t) {
		if f.key == key {
			return f, true
		}
	}
	return field{}, false
}

// listSetKeys returns the keys of a struct that have a nonzero value.
func listSetKeys(of any) []string {
	v := reflect.ValueOf(of)
	var keys []string
	for _, f := range listFields(v.Type()) {
		if !v.FieldByIndex(f.index).IsZero() {
			keys = append(keys, f.key)
		}
	}
	return keys
}

func isZero(value any) bool { return reflect.ValueOf(value).IsZero() }

// deepCopy copies what exported fields refer to.
func deepCopy[T any](value T) T {
	replaceWithCopy(reflect.ValueOf(&value).Elem())
	return value
}

func replaceWithCopy(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	copyValue := func(of reflect.Value) reflect.Value {
		c := reflect.New(of.Type()).Elem()
		c.Set(of)
		replaceWithCopy(c)
		return c
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(copyValue(v.Elem()).Addr())
	case reflect.Interface:
		v.Set(copyValue(v.Elem()))
	case reflect.Struct:
		for _, field := range v.Fields() {
			replaceWithCopy(field)
		}
	case reflect.Slice:
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			items.Index(i).Set(copyValue(v.Index(i)))
		}
		v.Set(items)
	case reflect.Map:
		entries := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			entries.SetMapIndex(key, copyValue(value))
		}
		v.Set(entries)
	}
}
