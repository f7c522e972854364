package errorpath_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/errorpath"
)

// traceFailure returns, for each exit of body, the calls of a, b and c that can
// precede it after call() failed. A name is upper-case if only the failure reaches it.
func traceFailure(t *testing.T, body string) []string {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", `package p
		func f(call func() error, a, b, c func(), is func(error) bool, flag bool, cases []int) {`+body+"}", parser.SkipObjectResolution)
	require.NoError(t, err)
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	_, err = new(types.Config).Check("p", fset, []*ast.File{file}, info)
	require.NoError(t, err)
	index := codeindex.New(fset, []*ast.File{file}, info)
	call := index.Calls()[0]
	var errorVariable *types.Var
	if writes := index.WritesIn(call.Cursor.Parent()); len(writes) > 0 {
		errorVariable = writes[0].Variable
	}

	join := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	transfer := func(names []string, step errorpath.Step) []string {
		statement, isCall := step.Node.(*ast.ExprStmt)
		switch {
		case step.Kind == errorpath.Retry:
			return join(names, []string{"retry"})
		case !isCall:
			return names
		case step.IsExclusive:
			return join(names, []string{strings.ToUpper(types.ExprString(statement.X)[:1])})
		}
		return join(names, []string{types.ExprString(statement.X)[:1]})
	}
	var exits []string
	for _, exit := range errorpath.Fold(errorpath.AfterCall(index, call, errorVariable, nil), transfer, join) {
		exits = append(exits, strings.Join(exit.State, " "))
	}
	return exits
}

func TestPathsAfterFailedCall(t *testing.T) {
	for body, expected := range map[string][]string{
		`if err := call(); err != nil { a() } else { b() }; c()`:                               {"A c"},
		`if call() == nil { a(); return }; b()`:                                                {"B"},
		`if err := call(); !(err == nil && flag) { a(); return }; b()`:                         {"A"},
		`if err := call(); is(err) { a(); return }; b()`:                                       {"A", "b"},
		`switch err := call(); { case err == nil: a(); default: b() }; c()`:                    {"B c"},
		`switch err := call(); flag { case err == nil: a(); default: b() }`:                    {"A b"},
		`err := call(); a(); err = nil; if err != nil { b() }`:                                 {"a"},
		`for range cases { if call() != nil { a(); continue }; b() }; c()`:                     {"A c"},
		`for range cases { if call() != nil { if flag { a(); continue }; b(); continue } }`:    {"A", "B"},
		`outer: for range cases { for range cases { if call() != nil { break outer } }; a() }`: {""},
		`for range 3 { if call() == nil { return }; a() }; b()`:                                {"A B"},
		`for attempt := 0; attempt < 3; attempt++ { if call() != nil { a() } }; b()`:           {"A b retry"},
		`if call() != nil { goto fallback }; a(); return; fallback: b()`:                       {"B"},
		`switch err := call(); err { case nil: a(); return }; b()`:                             {"B"},
		`again: if call() != nil { goto again }; a()`:                                          {"retry"},
		`if call() != nil { for range cases { a() }; panic(0) }; b()`:                          {"A P"},
	} {
		require.Equal(t, expected, traceFailure(t, body), body)
	}
}
