package operator

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

var (
	arithmeticReplacements = map[token.Token]token.Token{
		token.ADD: token.SUB, token.SUB: token.ADD, token.MUL: token.QUO, token.QUO: token.MUL, token.REM: token.QUO,
	}
	bitwiseReplacements = map[token.Token]token.Token{
		token.AND: token.OR, token.OR: token.AND, token.XOR: token.OR, token.AND_NOT: token.AND, token.SHL: token.SHR, token.SHR: token.SHL,
	}
	unaryOperators = map[token.Token]mutant.Operator{token.NOT: mutant.Negate, token.SUB: mutant.Arithmetic, token.XOR: mutant.Bitwise}
)

// assignmentTokenOffset is the distance from an operator's token to that of its assignment, as from + to +=.
const assignmentTokenOffset = token.ADD_ASSIGN - token.ADD

// selectArithmeticReplacement returns the operator that replaces op in "x op y", and the mutant without its edit.
func (s *scanner) selectArithmeticReplacement(x ast.Expr, op token.Token, y ast.Expr) (m mutant.Mutant, replacement token.Token, ok bool) {
	m.Operator, replacement = mutant.Arithmetic, arithmeticReplacements[op]
	if replacement == token.ILLEGAL {
		m.Operator, replacement = mutant.Bitwise, bitwiseReplacements[op]
	}
	// With such an operand both operators give the same result, or the replacement does not compile.
	hasTrivialOperand := s.file.EqualsInt(y, 0) || s.file.EqualsInt(y, 1) && (op == token.MUL || op == token.QUO)
	if replacement == token.ILLEGAL || hasTrivialOperand || !isNumericType(s.file.TypeOf(x)) {
		return m, replacement, false
	}
	m.Advice = fmt.Sprintf("an exact result, from values of %s and %s for which %s and %s differ", s.quoteNode(x), s.quoteNode(y), op, replacement)
	return m, replacement, true
}

func (s *scanner) mutateArithmetic(cursor inspector.Cursor, binary *ast.BinaryExpr) {
	m, replacement, ok := s.selectArithmeticReplacement(binary.X, binary.Op, binary.Y)
	if !ok {
		return
	}
	if replacement.Precedence() == binary.Op.Precedence() {
		s.replaceOperator(m, cursor, binary.OpPos, binary.Op, replacement)
		return
	}
	right := s.file.Text(binary.Y)
	if syntax.Is[*ast.BinaryExpr](binary.Y) {
		right = "(" + right + ")"
	}
	text := s.formatOperand(binary.X, replacement) + " " + replacement.String() + " " + right
	if syntax.Is[*ast.BinaryExpr](cursor.Parent().Node()) {
		text = "(" + text + ")"
	}
	s.replaceRange(m, cursor, binary.Pos(), binary.End(), text)
}

func (s *scanner) mutateCompoundAssignment(cursor inspector.Cursor, assignment *ast.AssignStmt) {
	if assignment.Tok == token.ASSIGN || assignment.Tok == token.DEFINE {
		return
	}
	if m, replacement, ok := s.selectArithmeticReplacement(assignment.Lhs[0], assignment.Tok-assignmentTokenOffset, assignment.Rhs[0]); ok {
		s.replaceOperator(m, cursor, assignment.TokPos, assignment.Tok, replacement+assignmentTokenOffset)
	}
}

func (s *scanner) mutateIncrement(cursor inspector.Cursor, statement *ast.IncDecStmt) {
	replacement := token.INC
	if statement.Tok == token.INC {
		replacement = token.DEC
	}
	s.replaceOperator(mutant.Mutant{Operator: mutant.Increment}, cursor, statement.TokPos, statement.Tok, replacement)
}

func (s *scanner) dropUnaryOperator(cursor inspector.Cursor, unary *ast.UnaryExpr) {
	// A whole condition is forced to each value, which requires the same tests.
	if operator, ok := unaryOperators[unary.Op]; ok && cursor.ParentEdgeKind() != edge.IfStmt_Cond {
		s.replaceExpr(mutant.Mutant{Operator: operator}, cursor, s.file.Text(unary.X), unary.X)
	}
}

// isNumericType reports whether t is numeric, or a type parameter whose type set contains only numeric types.
func isNumericType(t types.Type) bool {
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		return types.ConvertibleTo(parameter, types.Typ[types.Float64])
	}
	return load.HasBasicInfo(t, types.IsNumeric)
}
