package symbol_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

func TestFieldKeyNamesDeclaringType(t *testing.T) {
	const code = `package p
type Above M
type Zabove M
type M struct{ m int; nested []struct{ n int } }
type Below M
type Zbelow M
type Alias = M
type Literal = struct{ l int }
type G[T any] struct{ g T }
type An G[int]
type Pointer = *M
func (Pointer) method() {}
var v struct{ w int }
var i interface{ abstract() }
func f() { var _ struct{ local int } }`
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", code, 0)
	require.NoError(t, err)
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	_, err = new(types.Config).Check("a/p", fset, []*ast.File{file}, info)
	require.NoError(t, err)

	var table symbol.Table
	keys := map[string]symbol.Key{}
	for name, obj := range info.Defs {
		if obj != nil {
			keys[name.Name] = table.Key(obj)
		}
	}
	assert.Subset(t, keys, map[string]symbol.Key{
		"m": "a/p:M.m", "n": "a/p:M.nested.n", "l": "a/p:Literal.l", "g": "a/p:G.g", "w": "a/p:v.w",
		"method": "a/p:M.method", "abstract": "a/p:interface.abstract", "local": "a/p:struct.local", "f": "a/p:f",
	})
	assert.Equal(t, symbol.Key(":error"), table.Key(types.Universe.Lookup("error")))
	assert.Equal(t, "error", table.Display(types.Universe.Lookup("error")))
}

func TestOwnerlessFieldMayBeReachedFromAnotherPackage(t *testing.T) {
	declaring, importing := types.NewPackage("a", "a"), types.NewPackage("b", "b")
	ownerless := types.NewField(2, declaring, "X", types.Typ[types.Int], false)
	own := types.NewField(2, importing, "Y", types.Typ[types.Int], false)
	importing.Scope().Insert(types.NewVar(1, importing, "v", types.NewStruct([]*types.Var{ownerless, own}, nil)))

	var table symbol.Table
	assert.Equal(t, symbol.Key("a:struct.X"), table.Key(ownerless))
	assert.Equal(t, symbol.Key("b:v.Y"), table.Key(own))
}
