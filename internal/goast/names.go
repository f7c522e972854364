// Package goast has the syntax helpers that the lint rules and the merge guards
// share. Only [RootVariable] needs type information: the guards parse revisions that
// are never built. Every helper accepts a nil expression.
package goast

import (
	"go/ast"
	"strconv"
)

// LastName returns the last identifier that an expression names, or "": c for
// a.b.c, &a.c, c[i] and a.c(x).
func LastName(expr ast.Expr) string {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.CallExpr:
		return LastName(expr.Fun)
	case *ast.IndexExpr:
		return LastName(expr.X)
	case *ast.IndexListExpr:
		return LastName(expr.X)
	case *ast.StarExpr:
		return LastName(expr.X)
	case *ast.UnaryExpr:
		return LastName(expr.X)
	}
	return ""
}

// BaseName returns Name for Name, *Name, x.Name and Name[T], and "" for any other
// expression. Unlike [LastName] it does not look into calls and operators, so it
// suits types, receivers and the function of a call.
func BaseName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.StarExpr:
		return BaseName(expr.X)
	case *ast.IndexExpr:
		return BaseName(expr.X)
	case *ast.IndexListExpr:
		return BaseName(expr.X)
	}
	return ""
}

// KeyName is [BaseName] for expressions that may be map entries or map keys: it
// returns model for c.model, m["model"] and "model".
func KeyName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.IndexExpr:
		return KeyName(expr.Index)
	case *ast.BasicLit:
		key, _ := strconv.Unquote(expr.Value) // a number has no name
		return key
	}
	return BaseName(expr)
}

// RootIdent returns the identifier at which an access path starts, or nil: c for &c.a[i].b.
func RootIdent(expr ast.Expr) *ast.Ident {
	switch expr := StripIndirection(expr).(type) {
	case *ast.Ident:
		return expr
	case *ast.SelectorExpr:
		return RootIdent(expr.X)
	case *ast.IndexExpr:
		return RootIdent(expr.X)
	}
	return nil
}

// RootName returns the name of [RootIdent], or "".
func RootName(expr ast.Expr) string {
	if root := RootIdent(expr); root != nil {
		return root.Name
	}
	return ""
}
