package goast_test

import (
	"go/ast"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/goast"
)

func TestRootVariable(t *testing.T) {
	pkg, imported := types.NewPackage("main", "main"), types.NewPackage("store", "store")
	record := types.NewStruct([]*types.Var{types.NewField(token.NoPos, imported, "Items", types.NewSlice(types.Typ[types.Int]), false)}, nil)
	local, global := types.NewVar(token.NoPos, pkg, "row", types.NewPointer(record)), types.NewVar(token.NoPos, imported, "Default", record)
	imported.Scope().Insert(global)
	pkg.Scope().Insert(local)
	pkg.Scope().Insert(types.NewPkgName(token.NoPos, pkg, "store", imported))
	for source, expected := range map[string]*types.Var{
		`row`:                    local,
		`(*row).Items[1:][0]`:    local,
		`store.Default.Items[0]`: global,
		`len(row.Items)`:         nil,
	} {
		expr := parseExpr(t, source)
		info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
		require.NoError(t, types.CheckExpr(token.NewFileSet(), pkg, token.NoPos, expr, info))
		assert.Equal(t, expected, goast.RootVariable(info, expr), source)
	}
}
