package goast

import (
	"go/ast"
	"go/types"
)

// RootVariable returns the variable at the start of an access path, such as v in
// (*v).items[i].name or pkg.V in pkg.V.name. It returns nil if there is none.
func RootVariable(info *types.Info, expr ast.Expr) *types.Var {
	for {
		switch path := ast.Unparen(expr).(type) {
		case *ast.Ident:
			if variable, ok := info.ObjectOf(path).(*types.Var); ok && !variable.IsField() && path.Name != "_" {
				return variable
			}
			return nil
		case *ast.SelectorExpr:
			if variable := RootVariable(info, path.Sel); variable != nil {
				return variable
			}
			expr = path.X
		case *ast.IndexExpr:
			expr = path.X
		case *ast.SliceExpr:
			expr = path.X
		case *ast.StarExpr:
			expr = path.X
		default:
			return nil
		}
	}
}
