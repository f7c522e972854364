package routeseam

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/rule"
)

// A checker finds the code of one package that dispatches on a route.
type checker struct {
	pass        *analysis.Pass
	info        *types.Info
	index       *codeindex.Index
	annotations *annotation.Annotations
	functions   []*function

	tables     []lookupTable
	tableUsage map[types.Object]tableUsage
}

// A function is a declared function, or the initializer of a package-level variable.
type function struct {
	// name is F or T.M.
	name        string
	ident       *ast.Ident
	body        inspector.Cursor
	declaration *ast.FuncDecl // nil for a variable
	// routeSet is the route set on which it dispatches, or nil.
	routeSet             *annotation.RouteSet
	dispatchesOnProvider bool
	// problems are predicates that follow the function's name in a message.
	problems []string
}

func (f *function) isSeam() bool { return f.routeSet != nil || f.dispatchesOnProvider }

func newChecker(pass *analysis.Pass) *checker {
	c := &checker{pass: pass, info: pass.TypesInfo, index: codeindex.Of(pass), annotations: annotation.Of(pass), tableUsage: map[types.Object]tableUsage{}}
	for _, declared := range c.index.Functions() {
		if declared.Decl == nil {
			continue
		}
		f := &function{name: declared.Name, ident: declared.Decl.Name, body: declared.Cursor.Child(declared.Body), declaration: declared.Decl}
		if declared.Decl.Recv.NumFields() > 0 {
			f.name = goast.LastName(declared.Decl.Recv.List[0].Type) + "." + f.name
		}
		c.functions = append(c.functions, f)
	}
	for _, global := range c.index.Globals() {
		if global.Value.Valid() {
			c.functions = append(c.functions, &function{name: global.Name.Name, ident: global.Name, body: global.Value})
		}
	}
	slices.SortFunc(c.functions, func(a, b *function) int { return cmp.Compare(a.body.Index(), b.body.Index()) })
	return c
}

func (c *checker) formatPosition(node ast.Node) string {
	position := rule.PositionOf(c.pass.Fset, node.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(position.File), position.Line)
}

// resolveObject returns the object that an identifier or a selector names, or nil.
func (c *checker) resolveObject(expr ast.Expr) types.Object {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return c.info.ObjectOf(expr)
	case *ast.SelectorExpr:
		return c.info.Uses[expr.Sel]
	}
	return nil
}

func (c *checker) getConstantString(expr ast.Expr) (string, bool) {
	if value := c.info.Types[expr].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

func isNode[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}

// getUnderlying is [types.Type.Underlying] for a type that may be nil.
func getUnderlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}

func listCases(switchBody *ast.BlockStmt) (cases []ast.Expr, hasDefault bool) {
	for _, clause := range switchBody.List {
		values := clause.(*ast.CaseClause).List
		cases = append(cases, values...)
		hasDefault = hasDefault || values == nil
	}
	return cases, hasDefault
}
