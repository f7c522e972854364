package equivalence

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// getPathCondition returns the constraints that hold whenever control reaches cursor.
func (p *Prover) getPathCondition(cursor inspector.Cursor) pathCondition {
	condition, isCached := p.pathConditions[cursor]
	if !isCached {
		condition = p.computePathCondition(cursor)
		p.pathConditions[cursor] = condition
	}
	return condition
}

func (p *Prover) computePathCondition(cursor inspector.Cursor) pathCondition {
	parent := cursor.Parent()
	if syntax.Is[*ast.LabeledStmt](cursor.Node()) || isFunction(parent.Node()) || syntax.Is[*ast.File](parent.Node()) {
		return unconstrained()
	}
	if syntax.IsInStatementList(cursor) && cursor.ParentEdgeIndex() > 0 && !syntax.IsClause(cursor.Node()) {
		previous, _ := cursor.PrevSibling()
		return p.computePostcondition(previous)
	}
	switch kind := cursor.ParentEdgeKind(); kind {
	case edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body, edge.IfStmt_Init:
		return p.getPathCondition(parent)
	case edge.IfStmt_Cond:
		if initStatement, ok := cursor.PrevSibling(); ok {
			return p.computePostcondition(initStatement)
		}
		return p.getPathCondition(parent)
	case edge.IfStmt_Body, edge.IfStmt_Else:
		return p.assumeCondition(parent.ChildAt(edge.IfStmt_Cond, -1), kind == edge.IfStmt_Body)
	case edge.RangeStmt_Body:
		return p.getPathCondition(parent).invalidate(p.getWriteSet(parent)).and(p.deriveElementConstraints(parent.Node().(*ast.RangeStmt)))
	case edge.BinaryExpr_Y:
		if op := parent.Node().(*ast.BinaryExpr).Op; op == token.LAND || op == token.LOR {
			return p.assumeCondition(parent.ChildAt(edge.BinaryExpr_X, -1), op == token.LAND)
		}
	}
	// Any part of a loop or a switch may have run before cursor, and so may the calls of any other parent.
	switch parent.Node().(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return p.getPathCondition(parent).invalidate(p.getWriteSet(parent))
	case *ast.CaseClause, *ast.CommClause:
		return p.getPathCondition(parent)
	}
	return p.getPathCondition(parent).invalidate(writeSet{writesShared: p.getWriteSet(parent).hasCalls})
}

func isFunction(node ast.Node) bool {
	return syntax.Is[*ast.FuncDecl](node) || syntax.Is[*ast.FuncLit](node)
}

// assumeCondition returns the path condition after condition has evaluated to value.
func (p *Prover) assumeCondition(condition inspector.Cursor, value bool) pathCondition {
	writes := p.getWriteSet(condition)
	return p.getPathCondition(condition).invalidate(writes).and(p.splitCondition(condition.Node().(ast.Expr), writes).when(value))
}

// computePostcondition returns the path condition after statement has completed normally.
func (p *Prover) computePostcondition(statement inspector.Cursor) pathCondition {
	if branch, ok := statement.Node().(*ast.IfStmt); ok && syntax.EndsInJump(branch.Body) {
		if branch.Else == nil {
			return p.assumeCondition(statement.ChildAt(edge.IfStmt_Cond, -1), false)
		}
		return p.computePostcondition(statement.ChildAt(edge.IfStmt_Else, -1))
	}
	writes := p.getWriteSet(statement)
	return p.getPathCondition(statement).invalidate(writes).and(p.deriveAssignmentConstraints(statement.Node(), writes))
}

// A conditionSplit holds the constraints that each value of a condition implies.
type conditionSplit struct{ whenTrue, whenFalse pathCondition }

func (s conditionSplit) when(value bool) pathCondition {
	if value {
		return s.whenTrue
	}
	return s.whenFalse
}

// splitCondition returns what each value of condition implies about the terms that writes does not invalidate.
func (p *Prover) splitCondition(condition ast.Expr, writes writeSet) conditionSplit {
	// A constant such as runtime.GOOS == "windows" has another value in another build.
	if p.file.IsConstant(condition) || condition.End()-condition.Pos() > maxConditionBytes {
		return conditionSplit{unconstrained(), unconstrained()}
	}
	switch expr := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		if expr.Op == token.NOT {
			operand := p.splitCondition(expr.X, writes)
			return conditionSplit{operand.whenFalse, operand.whenTrue}
		}
	case *ast.BinaryExpr:
		if r, isComparison := relations[expr.Op]; isComparison {
			x, y := p.buildOperandTerms(expr)
			return conditionSplit{constrain(x, r, y).invalidate(writes), constrain(x, anyRelation&^r, y).invalidate(writes)}
		}
		x, y := p.splitCondition(expr.X, writes), p.splitCondition(expr.Y, writes)
		if expr.Op == token.LAND {
			return conditionSplit{x.whenTrue.and(y.whenTrue), x.whenFalse.or(x.whenTrue.and(y.whenFalse))}
		}
		return conditionSplit{x.whenTrue.or(x.whenFalse.and(y.whenTrue)), x.whenFalse.and(y.whenFalse)}
	}
	flag := p.buildTerm(condition)
	return conditionSplit{
		constrain(flag, equal, newBoolTerm(true)).and(p.derivePredicateConstraints(condition)).invalidate(writes),
		constrain(flag, equal, newBoolTerm(false)).invalidate(writes),
	}
}

// buildOperandTerms returns the operands of comparison, converted to the type in which they are compared.
func (p *Prover) buildOperandTerms(comparison *ast.BinaryExpr) (x, y *term) {
	t, rightType := p.file.TypeOf(comparison.X), p.file.TypeOf(comparison.Y)
	isRightInterface := rightType != nil && !p.file.IsNil(comparison.Y) && types.IsInterface(rightType)
	if t == nil || p.file.IsNil(comparison.X) || isRightInterface {
		t = rightType
	}
	return p.buildConvertedTerm(comparison.X, t), p.buildConvertedTerm(comparison.Y, t)
}

// derivePredicateConstraints returns what a true result implies, if condition calls a standard predicate.
func (p *Prover) derivePredicateConstraints(condition ast.Expr) pathCondition {
	call, ok := ast.Unparen(condition).(*ast.CallExpr)
	if !ok || len(call.Args) == 0 || !p.file.IsPureCall(call) {
		return unconstrained()
	}
	switch p.file.QualifiedCalleeName(call) {
	case "strings.HasPrefix", "strings.HasSuffix", "strings.Contains":
		return constrain(p.buildTerm(call.Args[0]).length(), greater|equal, p.buildTerm(call.Args[1]).length())
	case "slices.Contains":
		return constrain(p.buildTerm(call.Args[0]).length(), greater, newIntTerm(0))
	case "errors.Is":
		// Only a sentinel is known not to be nil.
		if target := p.file.RootVariable(call.Args[1]); target == nil || target.Kind() != types.PackageVar {
			break
		}
		fallthrough
	case "os.IsNotExist", "os.IsExist":
		if t := p.file.TypeOf(call.Args[0]); load.IsErrorType(t) {
			return constrain(p.buildTerm(call.Args[0]), unequal, newZeroTerm(t))
		}
	}
	return unconstrained()
}
