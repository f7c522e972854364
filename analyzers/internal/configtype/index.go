package configtype

import (
	"go/token"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

// An Index is the structs and roots of a whole project.
type Index struct {
	Roots []Root
	// Structs are those that the project declares.
	Structs []*Struct
	// LiteralKeys are named in strings by the packages that can rewrite a config before they decode it.
	LiteralKeys []string
	// HasMissingDecoder is set if a codec library did not load, so that its decode calls are not among the roots.
	HasMissingDecoder bool

	structs map[string]*Struct
	objects map[objectID]*Object
}

type objectID struct {
	id    string
	codec codec.Codec
}

// Load merges the summaries of [Analyzer].
func Load(project *rule.Project) (*Index, error) {
	summaries, err := rule.Summaries[summary](project, Analyzer)
	if err != nil {
		return nil, err
	}
	index := &Index{structs: map[string]*Struct{}, objects: map[objectID]*Object{}}
	for _, s := range summaries {
		index.Roots = append(index.Roots, s.Value.Roots...)
		index.HasMissingDecoder = index.HasMissingDecoder || s.Value.HasMissingDecoder
		index.LiteralKeys = append(index.LiteralKeys, s.Value.LiteralKeys...)
		for _, declared := range s.Value.Structs {
			if index.structs[declared.ID] == nil || !declared.IsExternal {
				index.structs[declared.ID] = declared
			}
			if !declared.IsExternal {
				index.Structs = append(index.Structs, declared)
			}
		}
	}
	return index, nil
}

// An Object is a struct as one codec reads it.
type Object struct {
	*Struct
	Codec codec.Codec
	// Keys are in the order of their fields, those of inlined structs included.
	Keys []Key
	// AcceptsAnyKey is set if it inlines a map or a type with an unmarshaler.
	AcceptsAnyKey bool

	byName map[string]int
}

// A Key sets a field.
type Key struct {
	Name  string
	Field *Field
	// Owner declares the field. It differs from the object's struct if it is inlined.
	Owner *Struct
}

// Object returns how a codec reads a struct, or nil if the project does not declare the struct.
func (x *Index) Object(id string, c codec.Codec) *Object {
	declared := x.structs[id]
	if declared == nil || declared.IsExternal {
		return nil
	}
	object := x.objects[objectID{id, c}]
	if object == nil {
		object = &Object{Struct: declared, Codec: c, byName: map[string]int{}}
		x.addKeys(object)
		x.objects[objectID{id, c}] = object
	}
	return object
}

// addKeys is breadth-first, since an outer field hides an inlined one.
func (x *Index) addKeys(o *Object) {
	owners := []*Struct{o.Struct}
	for next := 0; next < len(owners); next++ {
		owner := owners[next]
		for i := range owner.Fields {
			field := &owner.Fields[i]
			name, isInline := o.Codec.Key(field.Name, field.Tag, field.IsEmbedded)
			inner := x.structs[field.Shape.Struct]
			switch {
			case isInline && (len(field.Shape.Layers) > 0 || field.Shape.Struct == ""):
				o.AcceptsAnyKey = true
			case isInline && inner != nil && !slices.Contains(owners, inner):
				owners = append(owners, inner)
				o.AcceptsAnyKey = o.AcceptsAnyKey || inner.HasUnmarshaler
			case name != "" && token.IsExported(field.Name) && o.Key(name) == nil:
				o.byName[o.foldCase(name)] = len(o.Keys)
				o.Keys = append(o.Keys, Key{name, field, owner})
			}
		}
	}
}

// Key returns the key that the codec matches with name, or nil.
func (o *Object) Key(name string) *Key {
	if i, ok := o.byName[o.foldCase(name)]; ok {
		return &o.Keys[i]
	}
	return nil
}

// Resembles reports whether two different structs share most keys of the smaller, so that both may be read from one file.
func (o *Object) Resembles(other *Object) bool {
	const minSharedKeys = 5
	sharedCount := 0
	for _, key := range o.Keys {
		if other.Key(key.Name) != nil {
			sharedCount++
		}
	}
	return o.Struct != other.Struct && sharedCount >= minSharedKeys && 2*sharedCount >= min(len(o.Keys), len(other.Keys))
}

// FormatKey returns a key as users would write it: one that comes from the name
// of a field, and is matched case-insensitively, has its first word in lower case.
func (o *Object) FormatKey(key Key) string {
	if key.Name == key.Field.Name && o.Codec.FoldsCase() && !strings.Contains(string(key.Field.Tag), `"`+key.Name) {
		word := []rune(lexicon.FirstWord(key.Name))
		return string(word) + string([]rune(key.Name)[len(word):])
	}
	return key.Name
}

func (o *Object) foldCase(name string) string {
	if o.Codec.FoldsCase() {
		return strings.ToLower(name)
	}
	return name
}

// A Section is an object that is reachable from a root.
type Section struct {
	*Object
	Root Root
	// RootName is the name of the root's struct.
	RootName string
	// Path is the keys from the root to the object.
	Path []string
	// ParentKey is the last of those keys, or nil at the root.
	ParentKey *Key
}

// ListSections returns each object that is reachable from roots, once, by a shortest path.
func (x *Index) ListSections(roots []Root) []Section {
	var sections []Section
	seen := map[*Object]bool{}
	add := func(section Section) {
		if !seen[section.Object] {
			seen[section.Object] = true
			sections = append(sections, section)
		}
	}
	for _, root := range roots {
		if object := x.Object(root.Shape.Struct, root.Codec); object != nil {
			add(Section{Object: object, Root: root, RootName: object.Name})
		}
	}
	for next := 0; next < len(sections); next++ {
		outer := sections[next]
		for i, key := range outer.Keys {
			if inner := x.Object(key.Field.Shape.Struct, outer.Codec); inner != nil {
				add(Section{inner, outer.Root, outer.RootName, append(slices.Clip(outer.Path), outer.FormatKey(key)), &outer.Keys[i]})
			}
		}
	}
	return sections
}
