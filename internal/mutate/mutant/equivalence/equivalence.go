// Package equivalence proves, within one function, that no test can detect a mutant.
//
// A proof starts from the path condition at the mutant: the constraints that earlier
// conditions and assignments establish and no write has invalidated. It adds that the
// mutant changes a value, and then follows both branches past the statements that are
// no-ops under those constraints. If they meet, the mutant is equivalent.
//
// The prover is incomplete, does not look into other functions, and assumes that the
// original code does not panic.
package equivalence

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/exclusion"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// A Prover answers queries about one top-level declaration.
type Prover struct {
	file        *load.File
	filter      *exclusion.Filter
	declaration inspector.Cursor

	// These are lazily filled caches.
	pathConditions    map[inspector.Cursor]pathCondition
	writeSets         map[inspector.Cursor]writeSet
	escapingVariables map[*types.Var]bool
}

// NewProver returns a prover for declaration, which is in file. filter identifies the logging calls, which count as no-ops.
func NewProver(file *load.File, filter *exclusion.Filter, declaration inspector.Cursor) *Prover {
	return &Prover{
		file: file, filter: filter, declaration: declaration,
		pathConditions: map[inspector.Cursor]pathCondition{}, writeSets: map[inspector.Cursor]writeSet{},
	}
}

// IsEquivalentToConstant reports whether replacing condition with value has no effect.
func (p *Prover) IsEquivalentToConstant(condition inspector.Cursor, value bool) bool {
	return !value && (p.isRepeatedDirectoryCheck(condition) || p.isRepeatedReadCheck(condition)) ||
		p.isNegationEquivalent(condition, p.splitCondition(condition.Node().(ast.Expr), writeSet{}).when(!value))
}

// IsEquivalentNegation reports whether the value of condition has no effect.
func (p *Prover) IsEquivalentNegation(condition inspector.Cursor) bool {
	return p.IsEquivalentToConstant(condition, true) && p.IsEquivalentToConstant(condition, false)
}

// IsEquivalentLogicalSwap reports whether exchanging && and || in condition has no effect.
func (p *Prover) IsEquivalentLogicalSwap(condition inspector.Cursor) bool {
	binary := condition.Node().(*ast.BinaryExpr)
	// The mutant evaluates the right operand where the original does not.
	return p.isSafeToEvaluate(nil, binary.Y) && p.IsEquivalentToConstant(condition, binary.Op == token.LAND)
}

// IsEquivalentJumpRemoval reports whether jump is all that an if statement does, and that statement has no effect.
func (p *Prover) IsEquivalentJumpRemoval(jump inspector.Cursor) bool {
	if jump.Parent().ParentEdgeKind() != edge.IfStmt_Body {
		return false
	}
	guard := jump.Parent().Parent()
	node := guard.Node().(*ast.IfStmt)
	return node.Else == nil && len(node.Body.List) == 1 && p.IsEquivalentToConstant(guard.ChildAt(edge.IfStmt_Cond, -1), false)
}

// IsEquivalentBoundary reports whether changing the result of comparison for
// equal operands has no effect, or only one that another operator produces.
func (p *Prover) IsEquivalentBoundary(comparison inspector.Cursor) bool {
	binary := comparison.Node().(*ast.BinaryExpr)
	if p.isNonEmptyCheck(binary) || p.isUnstableSortComparison(comparison) || p.isReversalCondition(comparison) {
		return true
	}
	x, y := p.buildOperandTerms(binary)
	return p.isNegationEquivalent(comparison, constrain(x, equal, y))
}

// IsEquivalentComparison reports whether replacing the operator of comparison with op has no effect.
func (p *Prover) IsEquivalentComparison(comparison inspector.Cursor, op token.Token) bool {
	binary := comparison.Node().(*ast.BinaryExpr)
	if relations[binary.Op] == 0 || relations[op] == 0 {
		return false
	}
	x, y := p.buildOperandTerms(binary)
	return p.isNegationEquivalent(comparison, constrain(x, relations[binary.Op]^relations[op], y))
}

// IsEquivalentIncrement reports whether adding 1 to literal, the right operand of a comparison, has no effect.
func (p *Prover) IsEquivalentIncrement(literal inspector.Cursor) bool {
	comparison, ok := literal.Parent().Node().(*ast.BinaryExpr)
	if !ok || relations[comparison.Op] == 0 || comparison.Y != literal.Node() || !syntax.Is[*ast.BasicLit](comparison.Y) {
		return false
	}
	x, y := p.buildOperandTerms(comparison)
	if x == nil || y == nil || y.constant == nil || !load.HasBasicInfo(y.valueType, types.IsInteger) {
		return false
	}
	r, incremented := relations[comparison.Op], newConstantTerm(constant.BinaryOp(y.constant, token.ADD, constant.MakeInt64(1)), y.valueType)
	differs := constrain(x, r, y).and(constrain(x, anyRelation&^r, incremented)).or(constrain(x, anyRelation&^r, y).and(constrain(x, r, incremented)))
	return p.isNegationEquivalent(literal.Parent(), differs)
}

// IsZeroValue reports whether the expression at cursor is known to equal the zero value of t.
func (p *Prover) IsZeroValue(cursor inspector.Cursor, t types.Type) bool {
	expr := cursor.Node().(ast.Expr)
	if p.isNeverAssigned(expr) {
		return true
	}
	x := p.buildConvertedTerm(expr, t)
	return x != nil && x.constant == nil &&
		syntax.All(p.getPathCondition(cursor), func(c conjunction) bool { return c.provesEqual(x, newZeroTerm(t)) })
}

// IsNoOp reports whether statement has no effect on any path, as an assignment of the value that its target has.
func (p *Prover) IsNoOp(statement inspector.Cursor) bool {
	return syntax.All(p.getPathCondition(statement), func(c conjunction) bool { return p.isNoOpUnder(c, statement.Node()) })
}
