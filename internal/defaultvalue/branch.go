package defaultvalue

import (
	"go/ast"
	"go/token"
	"slices"
)

// A branch is an if statement or one case of a switch.
type branch struct {
	condition ast.Expr
	// whenFalse is the final else block or the default clause.
	whenTrue, whenFalse []ast.Stmt
	// laterReturn ends the innermost enclosing block that ends in a return. It may be nil.
	laterReturn *ast.ReturnStmt
}

// listBranches returns the branches of the if or switch statement whose body is
// block, if there is one. stack has the ancestors of block.
func listBranches(block *ast.BlockStmt, stack []ast.Node) []branch {
	if len(stack) == 0 {
		return nil
	}
	switch parent := stack[len(stack)-1].(type) {
	case *ast.IfStmt:
		if parent.Body == block {
			return []branch{{parent.Cond, block.List, findFinalElse(parent), findLaterReturn(stack)}}
		}
	case *ast.SwitchStmt:
		return listCases(parent, findLaterReturn(stack))
	}
	return nil
}

func listCases(statement *ast.SwitchStmt, laterReturn *ast.ReturnStmt) []branch {
	var defaultBody []ast.Stmt
	for _, clause := range statement.Body.List {
		if clause := clause.(*ast.CaseClause); clause.List == nil {
			defaultBody = clause.Body
		}
	}
	var branches []branch
	for _, clause := range statement.Body.List {
		clause := clause.(*ast.CaseClause)
		for _, condition := range clause.List {
			if statement.Tag != nil {
				condition = &ast.BinaryExpr{X: statement.Tag, Op: token.EQL, Y: condition}
			}
			branches = append(branches, branch{condition, clause.Body, defaultBody, laterReturn})
		}
	}
	return branches
}

func findFinalElse(statement *ast.IfStmt) []ast.Stmt {
	switch next := statement.Else.(type) {
	case *ast.IfStmt:
		return findFinalElse(next)
	case *ast.BlockStmt:
		return next.List
	}
	return nil
}

func findLaterReturn(stack []ast.Node) *ast.ReturnStmt {
	for _, ancestor := range slices.Backward(stack) {
		var statements []ast.Stmt
		switch ancestor := ancestor.(type) {
		case *ast.BlockStmt:
			statements = ancestor.List
		case *ast.CaseClause:
			statements = ancestor.Body
		case *ast.FuncLit:
			return nil
		}
		if last := findReturn(statements, nil); last != nil {
			return last
		}
	}
	return nil
}
