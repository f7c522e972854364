package codeindex_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
)

const sample = `package p

import "example.com/missing"

type T[E any] struct{ a, b E }

var hook, unset = func() { identity(1) }, 0

func identity[E any](e E) E { return e }

func (t *T[E]) swap(other T[int], list []int) (n int) {
	x, ok := any(t).(int)
	other.a = int(other.b)
	other.b++
	for _, v := range list {
		func() int { return identity(v) }()
	}
	_ = []*T[int]{{x, 2}, {b: 3}}
	missing.Call(&other.a, missing.T{a: 1})
	if !ok {
		panic(0)
	}
	return 1
}
`

// buildIndex ignores type errors, as the driver does for an unresolved import.
func buildIndex(t *testing.T) (*codeindex.Index, *types.Package) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", sample, parser.SkipObjectResolution)
	require.NoError(t, err)
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	pkg, _ := (&types.Config{Error: func(error) {}}).Check("p", fset, []*ast.File{file}, info)
	return codeindex.New(fset, []*ast.File{file}, info), pkg
}

func formatEach[E any](elements []E, format func(E) string) []string {
	var texts []string
	for _, element := range elements {
		texts = append(texts, format(element))
	}
	return texts
}

func TestFunctions(t *testing.T) {
	index, _ := buildIndex(t)
	getName := func(function *codeindex.Function) string { return function.Name }
	require.Equal(t, []string{"hook", "identity", "swap"}, formatEach(index.Functions(), getName))
	require.Equal(t, []string{"hook", "identity", "swap", "swap"}, formatEach(index.AllFunctions(), getName))
	require.Equal(t, []string{"hook", "unset"}, formatEach(index.Globals(), func(global codeindex.Global) string { return global.Name.Name }))

	swap := index.Functions()[2]
	require.Same(t, swap, index.FunctionOf(swap.Object))
	require.Same(t, swap, index.AllFunctions()[3].Outermost())
	require.Len(t, swap.Returns(), 1)
	require.Empty(t, swap.CFG().Blocks[0].Succs[0].Succs[1].Succs[0].Succs, "panic has no successor")
}

func TestCalls(t *testing.T) {
	index, pkg := buildIndex(t)
	require.Equal(t, []string{"(func() int literal)", "identity", "missing.Call", "panic"},
		formatEach(index.Functions()[2].Calls(), func(call *codeindex.Call) string { return types.ExprString(call.Expr.Fun) }))
	identity := pkg.Scope().Lookup("identity").(*types.Func)
	require.Equal(t, []string{"hook", "swap"}, formatEach(index.CallsTo(identity), func(call *codeindex.Call) string { return call.Function.Name }))
	require.Len(t, index.UsesOf(identity), 2)
}

func TestFieldAccesses(t *testing.T) {
	index, pkg := buildIndex(t)
	fields := codeindex.StructOf(pkg.Scope().Lookup("T").Type())
	getKinds := func(field *types.Var) (kinds []codeindex.WriteKind) {
		for _, write := range index.WritesTo(field) {
			kinds = append(kinds, write.Kind)
		}
		return kinds
	}
	require.Equal(t, []codeindex.WriteKind{codeindex.Assign, codeindex.LiteralField, codeindex.AddressOf}, getKinds(fields.Field(0)))
	require.Equal(t, []codeindex.WriteKind{codeindex.Update, codeindex.LiteralField, codeindex.LiteralField}, getKinds(fields.Field(1)))
	require.Len(t, index.ReadsOf(fields.Field(0)), 1)
	require.Len(t, index.ReadsOf(fields.Field(1)), 2)
}

func TestMultipleResultsHaveValueIndices(t *testing.T) {
	index, _ := buildIndex(t)
	require.Equal(t, []string{"x 0", "ok 1"}, formatEach(index.Functions()[2].Writes()[:2], func(write *codeindex.Write) string {
		return fmt.Sprint(write.Variable.Name(), " ", write.ValueIndex)
	}))
}
