package codeindex

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// A Call is a call of a function, a method or a builtin. A conversion is not a call.
type Call struct {
	Cursor inspector.Cursor
	Expr   *ast.CallExpr
	// Function is the innermost enclosing function, or nil at package level.
	Function *Function
	// Callee is the function or the (possibly abstract) method, uninstantiated. It
	// is nil for a builtin, a function value, or a name that did not resolve.
	Callee *types.Func
	// Signature is nil if the type of the called expression is unknown.
	Signature *types.Signature
}

// CalleePackage returns the path of the package that declares the callee, or "".
func (c *Call) CalleePackage() string {
	if c.Callee == nil || c.Callee.Pkg() == nil {
		return ""
	}
	return c.Callee.Pkg().Path()
}

// Receiver returns the expression before the dot, which may be a package name, or nil.
func (c *Call) Receiver() ast.Expr {
	if selector, ok := ast.Unparen(c.Expr.Fun).(*ast.SelectorExpr); ok {
		return selector.X
	}
	return nil
}

type callTable struct {
	all      []*Call
	byExpr   map[*ast.CallExpr]*Call
	byCallee map[*types.Func][]*Call
}

// Calls returns every call of the package.
func (x *Index) Calls() []*Call { return x.calls().all }

// CallsIn returns the calls at or below root.
func (x *Index) CallsIn(root inspector.Cursor) []*Call {
	return selectSubtree(x.Calls(), root, func(call *Call) inspector.Cursor { return call.Cursor })
}

// CallsTo returns the calls that name callee.
func (x *Index) CallsTo(callee *types.Func) []*Call { return x.calls().byCallee[callee.Origin()] }

// CallersOf returns the outermost function around each call of function in the package.
func (x *Index) CallersOf(function *Function) (callers []*Function) {
	if function.Object == nil {
		return nil
	}
	for _, call := range x.CallsTo(function.Object) {
		if call.Function != nil {
			callers = append(callers, call.Function.Outermost())
		}
	}
	return callers
}

// CallOf returns the call that expr is, ignoring parentheses, or nil.
func (x *Index) CallOf(expr ast.Expr) *Call {
	call, _ := ast.Unparen(expr).(*ast.CallExpr)
	return x.calls().byExpr[call]
}

func (x *Index) buildCallTable() *callTable {
	table := &callTable{byExpr: map[*ast.CallExpr]*Call{}, byCallee: map[*types.Func][]*Call{}}
	for cursor := range x.Root().Preorder((*ast.CallExpr)(nil)) {
		expr := cursor.Node().(*ast.CallExpr)
		called := x.Info.Types[expr.Fun]
		if called.IsType() {
			continue
		}
		call := &Call{Cursor: cursor, Expr: expr, Function: x.EnclosingFunction(cursor)}
		if called.Type != nil {
			call.Signature, _ = called.Type.Underlying().(*types.Signature)
		}
		if callee, ok := typeutil.Callee(x.Info, expr).(*types.Func); ok {
			call.Callee = callee.Origin()
			table.byCallee[call.Callee] = append(table.byCallee[call.Callee], call)
		}
		table.all = append(table.all, call)
		table.byExpr[expr] = call
	}
	return table
}
