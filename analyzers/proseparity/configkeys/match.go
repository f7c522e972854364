package configkeys

import (
	"cmp"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

// A match compares a sample with one section of a config type, key by key along their paths.
type match struct {
	index   *configtype.Index
	sample  *sample
	section configtype.Section

	// knownCount counts the sample's keys that exist, and topKnownCount those at its top level.
	knownCount, topKnownCount int
	// distinctiveKeys are the known keys that are not generic.
	distinctiveKeys map[string]bool
	// conflictCount counts the values of the wrong kind, such as a scalar for an object.
	conflictCount int
	// unknownKeys are only in the sample, and missingKeys only in the type.
	unknownKeys, missingKeys []keyRef

	// presentKeys are the keys that the sample has at any path.
	presentKeys map[*configtype.Key]bool

	visited map[visit]bool
}

type visit struct {
	node   *node
	object *configtype.Object
}

// A keyRef is a key that only the sample or only the type has.
type keyRef struct {
	key      string
	position rule.Position
	object   *configtype.Object
	// path is the keys from the top of the sample to the object.
	path []string
}

func (r keyRef) formatPath() string { return strings.Join(append(slices.Clip(r.path), r.key), ".") }

func matchSample(index *configtype.Index, s *sample, section configtype.Section) *match {
	m := &match{index: index, sample: s, section: section, distinctiveKeys: map[string]bool{}, presentKeys: map[*configtype.Key]bool{}, visited: map[visit]bool{}}
	for _, top := range s.listTopNodes() {
		m.compareObject(top, section.Object, nil)
	}
	return m
}

func (m *match) compareObject(n *node, object *configtype.Object, path []string) {
	if m.visited[visit{n, object}] || m.describesOtherStruct(n, object) {
		return
	}
	m.visited[visit{n, object}] = true
	isPresent := map[*configtype.Key]bool{}
	for _, entry := range n.entries {
		key := object.Key(entry.key)
		if key == nil {
			if keyPattern.MatchString(entry.key) && !object.AcceptsAnyKey && !object.HasUnmarshaler {
				m.unknownKeys = append(m.unknownKeys, keyRef{entry.key, entry.position, object, path})
			}
			continue
		}
		// A table of Go fields is not a table of keys.
		if m.sample.form == keyTable && entry.key != key.Name && entry.key == key.Field.Name {
			m.conflictCount++
			continue
		}
		isPresent[key], m.presentKeys[key] = true, true
		m.knownCount++
		if len(path) == 0 {
			m.topKnownCount++
		}
		if !isGenericKey(entry.key) {
			m.distinctiveKeys[entry.key] = true
		}
		if !object.HasUnmarshaler {
			m.compareValue(entry.value, key.Field.Shape, append(slices.Clip(path), entry.key))
		}
	}
	if n.propertiesPosition == nil || object.HasUnmarshaler {
		return
	}
	for i, key := range object.Keys {
		if !isPresent[&object.Keys[i]] && isUserSettable(key.Field, object.Struct) {
			m.missingKeys = append(m.missingKeys, keyRef{object.FormatKey(key), *n.propertiesPosition, object, path})
		}
	}
}

// describesOtherStruct reports whether a schema definition was generated from a struct other than object's.
func (m *match) describesOtherStruct(n *node, object *configtype.Object) bool {
	isDefinedStruct := func(s *configtype.Struct) bool { return s.Name == n.definition && s.HasTags() }
	return token.IsExported(n.definition) && n.definition != object.Name && slices.ContainsFunc(m.index.Structs, isDefinedStruct)
}

// isUserSettable reports whether a schema should list a field. The program usually
// sets an untagged field, unless the struct has no tags and no unexported fields.
func isUserSettable(field *configtype.Field, owner *configtype.Struct) bool {
	if field.IsDeprecated {
		return false
	}
	if field.Tag == "" {
		return !owner.HasTags() && !owner.HasUnexportedFields
	}
	// A field that one codec skips, and none names, is not meant for another codec.
	return !strings.Contains(string(field.Tag), `:"-"`) || configkey.ListKeys(field.Tag) != nil
}

func (m *match) compareValue(n *node, shape configtype.Shape, path []string) {
	object := m.index.Object(shape.Struct, m.section.Codec)
	switch {
	case n.kind == unknownNode || len(path) > maxDepth:
	case len(shape.Layers) == 0 && object != nil && n.kind == mappingNode:
		m.compareObject(n, object, path)
	case len(shape.Layers) == 0:
		if shape.IsScalar && n.kind != scalarNode || object != nil && !object.HasUnmarshaler && !object.AcceptsShorthand {
			m.conflictCount++
		}
	case m.sample.form == keyTable && (shape.Layers[0] == configtype.List || hasKeyOf(n, object)):
		m.compareValue(n, shape.Inner(), path) // a table may omit the index or the map key
	case shape.Layers[0] == configtype.List && n.kind == listNode, shape.Layers[0] == configtype.Map && n.kind == mappingNode:
		for _, item := range n.items {
			m.compareValue(item, shape.Inner(), path)
		}
		for _, entry := range n.entries {
			m.compareValue(entry.value, shape.Inner(), append(slices.Clip(path), entry.key))
		}
	default:
		m.conflictCount++
	}
}

func hasKeyOf(n *node, object *configtype.Object) bool {
	return object != nil && slices.ContainsFunc(n.entries, func(e entry) bool { return object.Key(e.key) != nil })
}

func isGenericKey(key string) bool { return lexicon.GenericKeys.Contains(strings.ToLower(key)) }

func (m *match) listDiagnostics() []rule.Diagnostic {
	var diagnostics []rule.Diagnostic
	isMisspelled := map[string]bool{}
	for _, unknown := range m.unknownKeys {
		isMisspelled[keyRef{key: findSimilarKey(unknown), path: unknown.path}.formatPath()] = true
		diagnostics = append(diagnostics, newDiagnostic(unknown.position, "%q is not a key of %s%s", unknown.formatPath(), m.formatOwner(unknown), m.formatHint(unknown)))
	}
	for _, missing := range m.missingKeys {
		if !isMisspelled[missing.formatPath()] {
			diagnostics = append(diagnostics, newDiagnostic(missing.position, "the schema lacks %q, a key of %s", missing.formatPath(), m.formatOwner(missing)))
		}
	}
	return diagnostics
}

// formatOwner adds the package if another has a struct of the same name, such as an earlier version.
func (m *match) formatOwner(ref keyRef) string {
	isHomonym := func(other *configtype.Struct) bool {
		return other.Name == ref.object.Name && other.Package() != ref.object.Package()
	}
	if ref.object.Name != "" && slices.ContainsFunc(m.index.Structs, isHomonym) {
		return path.Base(ref.object.Package()) + "." + ref.object.Name
	}
	return cmp.Or(ref.object.Name, strings.Join(slices.Concat(m.section.Path, ref.path), "."), "the config")
}
