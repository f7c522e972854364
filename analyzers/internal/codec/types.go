package codec

import (
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// Core returns the type that is left under t's unnamed pointers, slices, arrays and maps. t may be nil.
func Core(t types.Type) types.Type {
	for {
		t = types.Unalias(t)
		container, ok := t.(interface{ Elem() types.Type })
		if !ok {
			return t
		}
		t = container.Elem()
	}
}

// Name returns the name of t's [Core], or "". t may be nil.
func Name(t types.Type) string {
	if named, ok := Core(t).(*types.Named); ok {
		return named.Obj().Name()
	}
	return ""
}

// IsAny reports whether t is an empty interface or an unconstrained type parameter.
func IsAny(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.Empty()
}

// HasJSONUnmarshaler reports whether t has a JSON unmarshaler, declared or promoted.
func HasJSONUnmarshaler(t types.Type) bool { return hasAnyMethod(t, lexicon.JSONUnmarshalerMethods) }

// HasUnmarshaler reports whether t has an unmarshaler of any format, declared or promoted.
func HasUnmarshaler(t types.Type) bool { return hasAnyMethod(t, lexicon.UnmarshalerMethods) }

func hasAnyMethod(t types.Type, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return method != nil
	})
}

// ContainsType reports whether outer is inner, a list of it, or a struct with a field of it. outer may be nil.
func ContainsType(outer, inner types.Type) bool {
	isInner := func(t types.Type) bool { return t != nil && types.Identical(Core(t), Core(inner)) }
	fields := codeindex.StructOf(Core(outer))
	return isInner(outer) || fields != nil && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool { return isInner(field.Type()) })
}
