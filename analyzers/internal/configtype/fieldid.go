package configtype

import (
	"go/types"
	"hash/fnv"
	"io"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
)

// A FieldID names a struct field identically in every package. It is a hash of the
// struct's field list, because go/types does not know a field's owner, a struct may
// have no name or several, and a position changes without importers being
// analyzed again. Two structs of one package with the same field list share IDs.
type FieldID uint64

// FieldIDs caches the ID of the first field of each struct.
type FieldIDs map[*types.Struct]FieldID

// formatType is cheaper than [types.TypeString], and gives a type and its alias the same text.
func formatType(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case interface{ Elem() types.Type }:
		return "*" + formatType(t.Elem())
	}
	return codec.Name(t)
}

// Of returns the ID of a struct's i'th field.
func (ids FieldIDs) Of(fields *types.Struct, i int) FieldID {
	first, ok := ids[fields]
	if !ok {
		hash := fnv.New64a()
		for i := range fields.NumFields() {
			field := fields.Field(i).Origin()
			for _, part := range [...]string{field.Pkg().Path(), field.Name(), fields.Tag(i), formatType(field.Type())} {
				_, _ = io.WriteString(hash, part+"\x00") // a hash never fails
			}
		}
		// FNV's low bits are poor, and adding the index must not give the ID of a field of another struct.
		first = FieldID(hash.Sum64() &^ 0xfff)
		ids[fields] = first
	}
	return first + FieldID(i)
}
