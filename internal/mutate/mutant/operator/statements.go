package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/equivalence"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

func (s *scanner) removeStatement(cursor inspector.Cursor) {
	if !syntax.IsInStatementList(cursor) || !s.isRemovable(cursor) {
		return
	}
	statement := cursor.Node()
	m := mutant.Mutant{Operator: mutant.RemoveStatement}
	if assignment, ok := statement.(*ast.AssignStmt); ok && s.isPlainCopy(assignment) {
		m.ChangeCondition = s.formatChangeCondition(assignment.Lhs[0], s.file.Text(assignment.Rhs[0]))
	}
	// The newlines preserve the numbers of the following lines.
	compilableText := strings.Repeat("\n", strings.Count(s.file.Text(statement), "\n"))
	if s.containsLastUse(statement, nil) {
		compilableText = "if false { " + s.file.Text(statement) + " }"
	}
	s.replaceRangeKeepingUses(m, cursor, statement.Pos(), statement.End(), "", compilableText)
}

// isRemovable reports whether the code compiles without the statement at cursor, and a test should detect the removal.
func (s *scanner) isRemovable(cursor inspector.Cursor) bool {
	switch node := cursor.Node().(type) {
	case *ast.ExprStmt:
		call, ok := node.X.(*ast.CallExpr)
		if !ok {
			return true
		}
		mayBeTerminating := s.file.BuiltinName(call) == "panic" && s.file.EnclosingResults(cursor).Len() > 0
		return !mayBeTerminating && !s.filter.WritesProse(call) && !s.filter.IsCloseOnError(cursor, call)
	case *ast.AssignStmt:
		if node.Tok == token.DEFINE || s.prover.IsNoOp(cursor) {
			return false
		}
		return !syntax.All(node.Lhs, syntax.IsBlank) || s.file.HasEffect(node) && !s.filter.WritesProse(node.Rhs[0])
	case *ast.BranchStmt:
		if node.Tok == token.GOTO || node.Tok == token.FALLTHROUGH {
			return false
		}
		return node.Label != nil || !equivalence.IsRedundantJump(cursor, node.Tok) && !s.prover.IsSearchExit(cursor) && !s.prover.IsEquivalentJumpRemoval(cursor)
	case *ast.ReturnStmt:
		return s.file.EnclosingResults(cursor).Len() == 0 && !equivalence.IsRedundantJump(cursor, token.RETURN) && !s.prover.IsEquivalentJumpRemoval(cursor)
	case *ast.IncDecStmt, *ast.SendStmt, *ast.DeferStmt, *ast.GoStmt:
		return true
	}
	return false
}

// isPlainCopy reports whether assignment has no effect if its two sides are already equal.
// That is not so for a store into a map, which adds the key.
func (s *scanner) isPlainCopy(assignment *ast.AssignStmt) bool {
	if assignment.Tok != token.ASSIGN || len(assignment.Lhs) != 1 || syntax.Is[*ast.IndexExpr](ast.Unparen(assignment.Lhs[0])) || s.file.HasEffect(assignment) {
		return false
	}
	targetType, valueType := s.file.TypeOf(assignment.Lhs[0]), s.file.TypeOf(assignment.Rhs[0])
	return targetType != nil && valueType != nil && types.Identical(targetType, valueType)
}
