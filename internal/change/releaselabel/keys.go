package releaselabel

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A key is a struct field as a config file or the environment names it.
type key struct {
	name string
	// namesByTag has the name under each tag. It is empty for an untagged field.
	namesByTag map[string]string
	ident      *ast.Ident
	field      *ast.Field
	typ        fileExpr
	tag        reflect.StructTag
}

// listKeys returns a struct's keys, with those of the structs that it embeds.
func (s *revision) listKeys(typ fileExpr) []key {
	return s.collectKeys(typ, map[*ast.StructType]bool{})
}

func (s *revision) collectKeys(typ fileExpr, seen map[*ast.StructType]bool) []key {
	fields, ok := typ.expr.(*ast.StructType)
	if !ok || seen[fields] {
		return nil
	}
	seen[fields] = true
	var keys []key
	for _, field := range fields.Fields.List {
		tag := goast.FieldTag(field)
		tags := configkey.ParseField(tag)
		names := field.Names
		switch {
		case tags.Skipped || !isData(field.Type):
			continue
		case tags.Inline || len(names) == 0 && tags.Key == "":
			embedded, _ := s.resolveType(typ.withExpr(field.Type))
			keys = append(keys, s.collectKeys(embedded, seen)...)
			continue
		case len(names) == 0:
			names = []*ast.Ident{{Name: goast.BaseName(field.Type), NamePos: field.Pos()}}
		}
		for _, ident := range names {
			k := key{tags.Key, tags.KeysByTag, ident, field, typ.withExpr(field.Type), tag}
			if tags.Key == "" {
				k.name = strings.ToLower(ident.Name)
			}
			if ident.IsExported() {
				keys = append(keys, k)
			}
		}
	}
	return keys
}

func isData(typ ast.Expr) bool {
	switch typ.(type) {
	case *ast.FuncType, *ast.ChanType:
		return false
	}
	return true
}

// matchesKey reports whether a file that set old sets k. Decoders match an untagged field case-insensitively.
func (k key) matchesKey(old key) bool {
	if len(k.namesByTag) == 0 || len(old.namesByTag) == 0 {
		return strings.EqualFold(k.name, old.name)
	}
	for _, name := range k.namesByTag {
		if name == old.name {
			return true
		}
	}
	return false
}

// findRenamedTag returns a name that old had under a second tag, and what k has there instead.
func (k key) findRenamedTag(old key) (previous, current string) {
	for _, format := range slices.Concat(configkey.FileTags(), configkey.EnvironmentTags()) {
		previous, current := old.namesByTag[format], k.namesByTag[format]
		dropsVariable := slices.Contains(configkey.EnvironmentTags(), format) && previous != k.name
		if previous != "" && previous != current && (current != "" || dropsVariable) {
			return previous, current
		}
	}
	return "", ""
}

// formatShape formats a type as a config file sees it: a pointer, a named string type or a wider integer
// changes nothing there.
func (s *revision) formatShape(typ fileExpr) string {
	var shape strings.Builder
	for range maxNesting {
		typ, _ = s.resolveType(typ)
		switch expr := typ.expr.(type) {
		case *ast.ArrayType:
			shape.WriteString("list of ")
		case *ast.MapType:
			shape.WriteString("map of ")
		case *ast.StructType:
			return shape.String() + "struct"
		case *ast.InterfaceType:
			return shape.String() + "any"
		default:
			return shape.String() + formatScalarShape(expr)
		}
		typ = typ.withExpr(getElementType(typ.expr))
	}
	return shape.String()
}

func formatScalarShape(typ ast.Expr) string {
	name := goast.BaseName(typ)
	if builtin, ok := types.Universe.Lookup(name).(*types.TypeName); ok {
		if basic, ok := builtin.Type().(*types.Basic); ok && basic.Info()&types.IsInteger != 0 {
			return "integer"
		}
	}
	if lexicon.RawValueTypes.Contains(name) {
		return "any"
	}
	return strings.Replace(name, "float32", "float64", 1)
}
