// Package configtype describes a project's config types: the structs that its
// decode calls fill, and the keys by which users set their fields.
package configtype

import (
	"reflect"
	"slices"
	"strings"
)

// A Struct is a struct type that has exported or embedded fields.
type Struct struct {
	// ID is PATH.Name for a type at package level.
	ID string
	// Name is empty for an anonymous type.
	Name   string
	Fields []Field
	// HasUnmarshaler is set if the type decodes itself, so that its fields do not determine its keys.
	HasUnmarshaler bool
	// AcceptsShorthand is set if an unmarshaler delegates to the fields. It may also accept a scalar.
	AcceptsShorthand bool
	// IsSubset is set if its comment says that it declares only some keys of a file.
	IsSubset bool
	// IsExternal is set if another package declares the type.
	IsExternal          bool
	HasUnexportedFields bool
}

// Package returns the import path of the package that declares the struct.
func (s *Struct) Package() string {
	if path, _, isLocal := strings.Cut(s.ID, "#"); isLocal {
		return path
	}
	return strings.TrimSuffix(s.ID, "."+s.Name)
}

// HasTags reports whether any field has a tag that a codec reads.
func (s *Struct) HasTags() bool {
	return slices.ContainsFunc(s.Fields, func(field Field) bool { return field.Tag != "" })
}

// A Field is an exported or embedded field.
type Field struct {
	ID   FieldID
	Name string
	// Tag has only the tags that codecs read.
	Tag        reflect.StructTag
	IsEmbedded bool
	Shape      Shape
	// IsDeprecated is set if the field's name or comment says so.
	IsDeprecated bool
}

// A Shape is the structure that a type has in a file.
type Shape struct {
	// Layers are the lists and maps around the element type, outermost first.
	Layers []Layer
	// Struct is the ID of the element type, if that is a struct.
	Struct string
	// IsScalar is set if the element type is a string, a number or a bool.
	IsScalar, IsString bool
}

// A Layer is a list or a map.
type Layer uint8

// The layers.
const (
	List Layer = iota
	Map
)

// Inner returns the shape inside the outermost layer.
func (s Shape) Inner() Shape {
	s.Layers = s.Layers[1:]
	return s
}
