package errorpath

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/cfg"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// getLoopBody returns the body of a for or range statement, or nil for any other.
func getLoopBody(statement ast.Stmt) *ast.BlockStmt {
	switch statement := statement.(type) {
	case *ast.ForStmt:
		return statement.Body
	case *ast.RangeStmt:
		return statement.Body
	}
	return nil
}

func isAfterLoop(block *cfg.Block) bool {
	return block.Kind == cfg.KindForDone || block.Kind == cfg.KindRangeDone
}

func isBackEdge(from, to *cfg.Block) bool {
	body := getLoopBody(to.Stmt)
	switch {
	case body == nil || isAfterLoop(to) || from.Stmt == nil:
		return false
	case from.Stmt == to.Stmt:
		return from.Kind == cfg.KindForBody || from.Kind == cfg.KindRangeBody
	}
	return codeindex.Encloses(body, from.Stmt)
}

func (f *Failure) findBlockAfterLoop(loop ast.Stmt) *cfg.Block {
	blocks := f.Function.CFG().Blocks
	return blocks[slices.IndexFunc(blocks, func(block *cfg.Block) bool { return block.Stmt == loop && isAfterLoop(block) })]
}

func (f *Failure) surroundsCall(loop ast.Stmt) bool {
	return f.call != nil && codeindex.Encloses(getLoopBody(loop), f.call.Expr)
}

// isRetryLoop distinguishes a loop over attempts from a loop over cases or samples.
func (f *Failure) isRetryLoop(loop ast.Stmt) bool {
	body := getLoopBody(loop)
	for node := range ast.Preorder(loop) {
		if node == body {
			break
		}
		if name, ok := node.(*ast.Ident); ok && lexicon.RetryWords.MatchesAnyWord(name.Name) {
			return true
		}
	}
	if loop, ok := loop.(*ast.RangeStmt); ok && !f.isCount(loop.X) && (f.isAttemptList == nil || !f.isAttemptList(loop.X)) {
		return false
	}
	return exitsOnSuccess(body)
}

func (f *Failure) isCount(expr ast.Expr) bool {
	t := f.index.Info.TypeOf(expr)
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}

// exitsOnSuccess reports whether body leaves its loop at its end, or under a test for nil.
func exitsOnSuccess(body *ast.BlockStmt) bool {
	return EndsInExit(body) || slices.ContainsFunc(body.List, func(statement ast.Stmt) bool {
		test, ok := statement.(*ast.IfStmt)
		return ok && EndsInExit(test.Body) && testsForNil(test.Cond)
	})
}

func testsForNil(condition ast.Expr) bool {
	for node := range ast.Preorder(condition) {
		if comparison, ok := node.(*ast.BinaryExpr); ok && comparison.Op == token.EQL && goast.LastName(comparison.Y) == "nil" {
			return true
		}
	}
	return false
}

// EndsInExit reports whether the last statement of block is a return or a break.
func EndsInExit(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	switch last := block.List[len(block.List)-1].(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return last.Tok == token.BREAK
	}
	return false
}
