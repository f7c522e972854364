package goast

import (
	"go/ast"
	"go/token"
	"reflect"
	"strconv"
)

// StripIndirection returns expr without its outer parentheses, & and *.
func StripIndirection(expr ast.Expr) ast.Expr {
	switch outer := expr.(type) {
	case *ast.ParenExpr:
		return StripIndirection(outer.X)
	case *ast.StarExpr:
		return StripIndirection(outer.X)
	case *ast.UnaryExpr:
		if outer.Op == token.AND {
			return StripIndirection(outer.X)
		}
	}
	return expr
}

// CallReceiver returns the expression before the dot of a call, or nil. It may be a package name.
func CallReceiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		return selector.X
	}
	return nil
}

// SplitAssignment returns the two sides of an assignment, an initialized variable
// declaration or a range clause. Both are nil for any other node.
func SplitAssignment(node ast.Node) (targets, values []ast.Expr) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs, node.Rhs
	case *ast.RangeStmt:
		for _, target := range []ast.Expr{node.Key, node.Value} {
			if target != nil {
				targets = append(targets, target)
			}
		}
		return targets, []ast.Expr{node.X}
	case *ast.ValueSpec:
		if len(node.Values) == 0 {
			return nil, nil
		}
		for _, name := range node.Names {
			targets = append(targets, name)
		}
		return targets, node.Values
	}
	return nil, nil
}

// FieldTag returns the struct tag of a field, or "".
func FieldTag(field *ast.Field) reflect.StructTag {
	if field.Tag == nil {
		return ""
	}
	tag, _ := strconv.Unquote(field.Tag.Value) // the parser accepted the literal
	return reflect.StructTag(tag)
}
