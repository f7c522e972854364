package suite

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// The defaults of unset keys.
const (
	DefaultVariant       = "default"
	DefaultRepeats       = 1
	DefaultConcurrency   = 8
	DefaultMaxTurns      = 10
	DefaultMaxToolRounds = 20
)

// Layered are the settings of one task under one variant.
type Layered struct {
	Settings
	Variant string
	// Origins lists each setting that has a value, by name.
	Origins []Origin
	task    Key
}

// An Origin identifies the layer that set a value.
type Origin struct {
	// Name is the key within [Settings], such as subject.model.
	Name Key
	// Layer is default, suite, task, variant or -D.
	Layer string
	// Key is the value's location in the suite.
	Key   Key
	Value any
}

// Key returns where a setting such as subject.model was written. For one that
// is unset, it returns where it could be.
func (l Layered) Key(name Key) Key {
	for at := name; at != ""; at = at.parent() {
		for _, origin := range l.Origins {
			if origin.Key != "" && (origin.Name == at || origin.Name.parent() == at) {
				return origin.Key[:len(origin.Key)-len(origin.Name)] + name
			}
		}
	}
	return l.task.Dot(string(name))
}

// Layer returns the settings of the task at an index under each variant.
func (s *Suite) Layer(task int) []Layered {
	variants := s.Variants
	if len(variants) == 0 {
		variants = []Variant{{ID: DefaultVariant}}
	}
	all := make([]Layered, len(variants))
	for i, variant := range variants {
		l := Layered{Variant: variant.ID, task: Key("").At("tasks", task)}
		l.applyLayer(s, "default", "", Settings{Repeats: new(DefaultRepeats)})
		l.Origins[0].Key = ""
		l.applyLayer(s, "suite", "", s.Settings)
		l.applyLayer(s, "task", l.task, s.Tasks[task].Settings)
		l.applyLayer(s, "variant", Key("").At("variants", i), variant.Settings)
		slices.SortFunc(l.Origins, func(a, b Origin) int { return cmp.Compare(a.Name, b.Name) })
		all[i] = l
	}
	return all
}

// applyLayer merges the settings of one layer. Structs and maps merge key by key, and
// a list is replaced whole.
func (l *Layered) applyLayer(s *Suite, layer string, at Key, settings Settings) {
	l.clearAlternatives(settings)
	recordOrigin := func(name Key, value reflect.Value) {
		origin := Origin{name, layer, at.Dot(string(name)), value.Interface()}
		if layer != "default" && s.Position(origin.Key).File == overrideFile {
			origin.Layer = overrideFile
		}
		l.Origins = append(slices.DeleteFunc(l.Origins, func(o Origin) bool { return o.Name == name }), origin)
	}
	var merge func(into, from reflect.Value, name Key)
	merge = func(into, from reflect.Value, name Key) {
		switch {
		case from.IsZero():
		case from.Kind() == reflect.Struct:
			for _, f := range listFields(from.Type()) {
				merge(into.FieldByIndex(f.index), from.FieldByIndex(f.index), name.Dot(f.key))
			}
		case from.Kind() == reflect.Map:
			if into.IsNil() {
				into.Set(reflect.MakeMap(from.Type()))
			}
			for key, value := range from.Seq2() {
				into.SetMapIndex(key, value)
				recordOrigin(name.Dot(key.String()), value)
			}
		default:
			into.Set(from)
			recordOrigin(name, reflect.Indirect(from))
		}
	}
	merge(reflect.ValueOf(&l.Settings).Elem(), reflect.ValueOf(settings), "")
}

// clearAlternatives unsets what earlier layers set if the next layer replaces it:
// the source of the user's messages, or a subject that shares no keys with the new one.
func (l *Layered) clearAlternatives(next Settings) {
	if next.Prompt != "" || next.Messages != nil || next.Transcript != "" {
		l.unset("prompt", "messages", "transcript")
	}
	isStandalone := func(kind SubjectKind) bool {
		return kind == HTTPSubject || kind == RecordedSubject || kind == TranscriptSubject
	}
	kind, nextKind := l.SubjectKind(), next.SubjectKind()
	hasKind := func(s Settings) bool { return s.SubjectKind() != ChatSubject || s.Subject.Route != "" }
	if kind == nextKind || !hasKind(l.Settings) || !hasKind(next) || !isStandalone(kind) && !isStandalone(nextKind) {
		return
	}
	for _, field := range listFields(reflect.TypeFor[Subject]()) {
		if field.key != "system" || nextKind == TranscriptSubject {
			l.unset(Key("subject").Dot(field.key))
		}
	}
}

// unset clears settings, and their origins.
func (l *Layered) unset(names ...Key) {
	for _, name := range names {
		value := reflect.ValueOf(&l.Settings).Elem()
		for key := range strings.SplitSeq(string(name), ".") {
			field, _ := findField(value.Type(), key)
			value = value.FieldByIndex(field.index)
		}
		value.SetZero()
		l.Origins = slices.DeleteFunc(l.Origins, func(origin Origin) bool {
			return origin.Name == name || strings.HasPrefix(string(origin.Name), string(name)+".")
		})
	}
}
