package goast_test

import (
	"go/ast"
	"go/parser"
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/goast"
)

func parseExpr(t *testing.T, source string) ast.Expr {
	t.Helper()
	expr, err := parser.ParseExpr(source)
	require.NoError(t, err)
	return expr
}

func TestNames(t *testing.T) {
	type names struct{ last, base, key, root string }
	for source, expected := range map[string]names{
		`a`:          {"a", "a", "a", "a"},
		`a.b.c`:      {"c", "c", "c", "a"},
		`*a.b`:       {"b", "b", "b", "a"},
		`&(a.b)`:     {"b", "", "", "a"},
		`!a`:         {"a", "", "", ""},
		`a.b(c)`:     {"b", "", "", ""},
		`a.b["key"]`: {"b", "b", "key", "a"},
		`a[K, V]`:    {"a", "a", "a", ""},
		`1`:          {},
	} {
		expr := parseExpr(t, source)
		assert.Equal(t, expected, names{goast.LastName(expr), goast.BaseName(expr), goast.KeyName(expr), goast.RootName(expr)}, source)
	}
	assert.Empty(t, goast.LastName(nil)+goast.BaseName(nil)+goast.KeyName(nil)+goast.RootName(nil))
}

func TestCallReceiver(t *testing.T) {
	assert.Equal(t, "a.b", types.ExprString(goast.CallReceiver(parseExpr(t, "(a.b.c)()").(*ast.CallExpr))))
	assert.Nil(t, goast.CallReceiver(parseExpr(t, "c()").(*ast.CallExpr)))
}

func TestSplitAssignment(t *testing.T) {
	var sideLengths [][2]int
	for node := range ast.Preorder(parseExpr(t, "func() { a, b := f(); var c, d = 1, 2; var e int; for i := range a {} }")) {
		if targets, values := goast.SplitAssignment(node); targets != nil {
			sideLengths = append(sideLengths, [2]int{len(targets), len(values)})
		}
	}
	assert.Equal(t, [][2]int{{2, 1}, {2, 2}, {1, 1}}, sideLengths)
}

func TestFieldTag(t *testing.T) {
	fields := parseExpr(t, "struct{ A int `json:\"a\"`; B int }").(*ast.StructType).Fields.List
	assert.Equal(t, "a", goast.FieldTag(fields[0]).Get("json"))
	assert.Empty(t, goast.FieldTag(fields[1]))
}
