// Package symbol names functions, types, variables and fields by keys that
// are stable across packages and drivers, so that facts and summaries can refer to them.
package symbol

import (
	"go/types"
	"strings"
	"sync"
)

// A Key is a package's path, a colon, and Name or Type.Member.
type Key string

// Package returns the path of the package that declares the symbol.
func (k Key) Package() string {
	path, _, _ := strings.Cut(string(k), ":")
	return path
}

// Local returns the symbol's name within its package.
func (k Key) Local() string {
	_, local, _ := strings.Cut(string(k), ":")
	return local
}

// Name returns the last part of the symbol's name.
func (k Key) Name() string { return string(k[strings.LastIndexAny(string(k), ":.")+1:]) }

// A Table computes keys. Its zero value is ready, and safe for concurrent use.
type Table struct {
	mu      sync.Mutex
	scanned map[*types.Package]bool
	fields  map[*types.Var]Field
}

// A Field is what go/types does not record about a struct's field.
type Field struct {
	Key Key
	Tag string
	// Owner is the package-level type or variable that declares it, or nil.
	Owner types.Object
	// Siblings is the struct that contains it. It is nil if Owner is.
	Siblings *types.Struct
}

// Key returns the key of an object. All instances of a generic one share it.
func (t *Table) Key(obj types.Object) Key {
	switch obj := obj.(type) {
	case *types.Var:
		if obj.IsField() {
			return t.Field(obj).Key
		}
	case *types.Func:
		if recv := obj.Origin().Signature().Recv(); recv != nil {
			if named := Named(recv.Type()); named != nil {
				return newKey(obj.Pkg(), named.Obj().Name()+"."+obj.Name())
			}
			return newKey(obj.Pkg(), "interface."+obj.Name())
		}
	}
	return newKey(obj.Pkg(), obj.Name())
}

// Field describes a field.
func (t *Table) Field(field *types.Var) Field {
	field = field.Origin()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.fields == nil {
		t.fields, t.scanned = map[*types.Var]Field{}, map[*types.Package]bool{}
	}
	if pkg := field.Pkg(); pkg != nil && !t.scanned[pkg] {
		t.scanned[pkg] = true
		for _, name := range pkg.Scope().Names() {
			switch owner := pkg.Scope().Lookup(name).(type) {
			case *types.TypeName:
				if _, named := types.Unalias(owner.Type()).(*types.Named); !owner.IsAlias() || !named {
					t.recordFields(owner, name, owner.Type().Underlying())
				}
			case *types.Var:
				t.recordFields(owner, name, owner.Type())
			}
		}
	}
	found, ok := t.fields[field]
	if !ok {
		// Fields of local and unnamed structs are distinguished by name only.
		found.Key = newKey(field.Pkg(), "struct."+field.Name())
		t.fields[field] = found
	}
	return found
}

func (t *Table) recordFields(owner types.Object, name string, typ types.Type) {
	switch typ := typ.(type) {
	case interface{ Elem() types.Type }:
		t.recordFields(owner, name, typ.Elem())
	case *types.Struct:
		for i := range typ.NumFields() {
			field := typ.Field(i)
			if field.Pkg() != owner.Pkg() || field != field.Origin() {
				continue
			}
			// After "type B A" both types have the field. Its owner is the nearest declaration before it.
			other, isRecorded := t.fields[field]
			isNearer := isRecorded && owner.Pos() < field.Pos() && (other.Owner.Pos() < owner.Pos() || other.Owner.Pos() > field.Pos())
			if !isRecorded || isNearer {
				t.fields[field] = Field{newKey(owner.Pkg(), name+"."+field.Name()), typ.Tag(i), owner, typ}
				t.recordFields(owner, name+"."+field.Name(), field.Type())
			}
		}
	}
}

func newKey(pkg *types.Package, local string) Key {
	if pkg == nil {
		return Key(":" + local)
	}
	return Key(pkg.Path() + ":" + local)
}

// Display returns an object's name in qualified form: pkg.Type.Member.
func (t *Table) Display(obj types.Object) string {
	local := t.Key(obj).Local()
	if obj.Pkg() == nil || strings.HasPrefix(local, "struct.") {
		return obj.Name()
	}
	return obj.Pkg().Name() + "." + local
}

// Named returns the named type that t is or points to, or nil.
func Named(t types.Type) *types.Named {
	named, _ := Deref(t).(*types.Named)
	return named
}

// Deref returns what t points to, or else t, with no alias.
func Deref(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

// IsGlobal reports whether the object is declared at package level.
func IsGlobal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() }
