package suite

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Override applies an assignment such as "subject.model=small", "budget.usd=5"
// or "tasks.refund.repeats=3". A key that tasks or variants can also set is set
// there too, so the override takes precedence. One that would make all variants
// identical is rejected. After an error, the suite is unchanged.
func (s *Suite) Override(assignment string) error {
	changed := s.Clone()
	if err := changed.override(assignment); err != nil {
		return fmt.Errorf("%s %s: %w", overrideFile, assignment, err)
	}
	if !s.hasIdenticalVariants() && changed.hasIdenticalVariants() {
		return fmt.Errorf("%s %s: this makes all variants identical; set it for one, as in variants.%s.%s", overrideFile, assignment, changed.Variants[0].ID, assignment)
	}
	*s = *changed
	return nil
}

func (s *Suite) override(assignment string) error {
	name, text, ok := strings.Cut(assignment, "=")
	if !ok {
		return errors.New("write it as key=value")
	}
	path := strings.Split(name, ".")
	targets := map[Key]any{"": s}
	_, isLayered := findField(reflect.TypeFor[Settings](), path[0])
	for i := range s.Tasks {
		if t := &s.Tasks[i]; isLayered || path[0] == "judge" && t.Judge != nil || path[0] == "simulator" && t.Simulator != nil {
			targets[Key("").At("tasks", i)] = t
		}
	}
	for i := range s.Variants {
		if isLayered {
			targets[Key("").At("variants", i)] = &s.Variants[i]
		}
	}
	for at, target := range targets {
		key, err := assignPath(reflect.ValueOf(target), at, path, text)
		if err != nil {
			return err
		}
		s.source.overridden = append(slices.Clip(s.source.overridden), key)
	}
	return nil
}

// assignPath sets the value at path inside v, whose key is key, and returns its key.
func assignPath(v reflect.Value, key Key, path []string, text string) (Key, error) {
	if len(path) == 0 {
		return key, parseInto(v, text)
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return assignPath(v.Elem(), key, path, text)
	case reflect.Struct:
		f, known := findField(v.Type(), path[0])
		if !known {
			return "", errors.New(describeUnknownKey(v.Type(), path[0]))
		}
		return assignPath(v.FieldByIndex(f.index), key.Dot(f.key), path[1:], text)
	case reflect.Map:
		return assignEntry(v, key, path, text)
	case reflect.Slice:
		for i := range v.Len() {
			if path[0] == strconv.Itoa(i) || path[0] == getItemName(v.Index(i)) {
				return assignPath(v.Index(i), key.At("", i), path[1:], text)
			}
		}
		return "", fmt.Errorf("%s has no item %q", key, path[0])
	}
	return "", fmt.Errorf("%s has no keys", key)
}

func assignEntry(entries reflect.Value, key Key, path []string, text string) (Key, error) {
	// The entry's name may contain dots, as in prices.gpt-4.1.input.
	nameParts := len(path)
	if _, inside := findStructField(entries.Type().Elem(), path[len(path)-1]); inside && nameParts > 1 {
		nameParts--
	}
	name := reflect.ValueOf(strings.Join(path[:nameParts], "."))
	value := reflect.New(entries.Type().Elem()).Elem()
	if old := entries.MapIndex(name); old.IsValid() {
		value.Set(old)
	}
	key, err := assignPath(value, key.Dot(name.String()), path[nameParts:], text)
	if entries.IsNil() {
		entries.Set(reflect.MakeMap(entries.Type()))
	}
	entries.SetMapIndex(name, value)
	return key, err
}

func findStructField(t reflect.Type, key string) (field, bool) {
	if t.Kind() != reflect.Struct {
		return field{}, false
	}
	return findField(t, key)
}

func getItemName(item reflect.Value) string {
	for _, key := range []string{"id", "name"} {
		if f, ok := findStructField(item.Type(), key); ok {
			return item.FieldByIndex(f.index).String()
		}
	}
	return ""
}

// parseInto takes text as it is for a string, and as YAML for anything else.
func parseInto(v reflect.Value, text string) error {
	if v.Kind() == reflect.String {
		v.SetString(text)
		return nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return err
	}
	v.SetZero()
	if len(document.Content) == 0 {
		return nil
	}
	scratch := source{lines: map[Key]int{}}
	err := scratch.decode(document.Content[0], v)
	if len(scratch.problems) > 0 {
		return errors.New(scratch.problems[0].Message)
	}
	return err
}

// hasIdenticalVariants reports whether there are several variants, all with the same settings.
func (s *Suite) hasIdenticalVariants() bool {
	for task := range s.Tasks {
		layered := s.Layer(task)
		for _, l := range layered[1:] {
			l.Repeats = layered[0].Repeats
			if !reflect.DeepEqual(l.Settings, layered[0].Settings) {
				return false
			}
		}
	}
	return len(s.Variants) > 1 && len(s.Tasks) > 0
}
