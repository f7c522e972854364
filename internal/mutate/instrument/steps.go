package instrument

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/evalvet/evalvet/internal/mutate/load"
)

const stepStatement = " " + runtimeName + ".Step();"

// insertStepCounters makes every loop that may not terminate count its iterations.
func insertStepCounters(file *load.File, text *insertions) {
	for at := range file.Cursor.Preorder((*ast.ForStmt)(nil), (*ast.BranchStmt)(nil)) {
		switch node := at.Node().(type) {
		case *ast.ForStmt:
			insertStepCounter(node, text)
		case *ast.BranchStmt:
			if node.Tok == token.GOTO {
				text.insertAt(node.Pos(), stepStatement)
			}
		}
	}
}

// insertStepCounter skips a loop that counts towards a bound. A mutant that changes the
// bound makes it long but finite, and a mutant inside it counts its own executions.
func insertStepCounter(loop *ast.ForStmt, text *insertions) {
	if !isCountedLoop(loop) {
		text.insertAt(loop.Body.Lbrace+1, stepStatement)
	}
}

func isCountedLoop(loop *ast.ForStmt) bool {
	post, isIncDec := loop.Post.(*ast.IncDecStmt)
	bound, isBinary := loop.Cond.(*ast.BinaryExpr)
	if !isIncDec || !isBinary || types.ExprString(post.X) != types.ExprString(bound.X) {
		return false
	}
	for node := range ast.Preorder(loop.Body) {
		var written []ast.Expr
		switch node := node.(type) {
		case *ast.AssignStmt:
			written = node.Lhs
		case *ast.IncDecStmt:
			written = []ast.Expr{node.X}
		}
		for _, expr := range written {
			if name := types.ExprString(expr); name == types.ExprString(bound.X) || name == types.ExprString(bound.Y) {
				return false
			}
		}
	}
	if post.Tok == token.INC {
		return bound.Op == token.LSS || bound.Op == token.LEQ
	}
	return bound.Op == token.GTR || bound.Op == token.GEQ
}
