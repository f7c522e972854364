package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
	"github.com/evalvet/evalvet/internal/mutate/revision"
)

// The predicates in this file report whether a test can and should detect the revert of a statement. The rule
// for deleted code is that the other operators would delete it again: it is not excluded or equivalent.

// isObservableStatementReplacement decides about the statement that replaces the one at cursor in v.
func (s *scanner) isObservableStatementReplacement(cursor inspector.Cursor, v *variant, revert revision.Revert) bool {
	restored := v.restored[0]
	if s.isInExcludedFunction(cursor) || v.filter.IsWithinExcluded(restored) {
		return false
	}
	switch revert.Kind {
	case revision.DroppedCondition:
		return v.isObservableCondition(restored, revert.KeptRole == edge.IfStmt_Body) && !s.isReplacedByAddition(v, restored.ChildAt(edge.IfStmt_Cond, -1), revert)
	case revision.DroppedErrorCheck:
		check := v.restored[len(v.restored)-1]
		guard, ok := check.Node().(*ast.IfStmt)
		return ok && v.file.IsErrorCheck(guard.Cond) && v.isObservableCondition(check, false)
	case revision.ChangedJump:
		// A break and a return are often the same, when the return moves into the loop or out of it.
		return isContinue(cursor.Node()) || isContinue(restored.Node())
	case revision.ChangedOperator:
		// The increment and arithmetic operators may have made the same edit.
		pos, original := getAssignmentOperator(cursor.Node())
		_, replacement := getAssignmentOperator(restored.Node())
		return pos.IsValid() && !s.hasOperatorMutant(pos, original, replacement)
	}
	return true
}

func getAssignmentOperator(statement ast.Node) (token.Pos, token.Token) {
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		return statement.TokPos, statement.Tok
	case *ast.IncDecStmt:
		return statement.TokPos, statement.Tok
	}
	return token.NoPos, token.ILLEGAL
}

func isContinue(node ast.Node) bool {
	jump, ok := node.(*ast.BranchStmt)
	return ok && jump.Tok == token.CONTINUE
}

// isObservableCondition reports whether a test should detect that the condition of ifStatement is replaced with value.
func (v *variant) isObservableCondition(ifStatement inspector.Cursor, value bool) bool {
	condition := ifStatement.ChildAt(edge.IfStmt_Cond, -1)
	return !v.file.IsConstant(condition.Node()) && !v.filter.IsExcluded(condition) && !v.prover.IsEquivalentToConstant(condition, value)
}

// isObservableInsertion decides about the deleted statements that v restores.
func (s *scanner) isObservableInsertion(v *variant, revert revision.Revert) bool {
	last := v.restored[len(v.restored)-1]
	if block, ok := last.Node().(*ast.BlockStmt); ok && len(block.List) > 0 {
		last, _ = last.LastChild()
	}
	// If other statements took their position, the deleted ones were probably rewritten, unless an exit was lost.
	for _, span := range revert.Successors {
		successor, _ := s.findNode(span)
		successor = findEnclosingStatement(successor)
		if !s.filter.IsExcluded(successor) && (!isExit(last.Node()) || containsJump(successor)) {
			return false
		}
	}
	return v.hasExternalEffect() && slices.ContainsFunc(v.restored, func(statement inspector.Cursor) bool {
		return !v.filter.IsWithinExcluded(statement) && v.isObservableStatement(statement) && !s.isReplacedByAddition(v, statement, revert)
	})
}

func (v *variant) isObservableStatement(statement inspector.Cursor) bool {
	if v.filter.IsExcluded(statement) {
		return false
	}
	switch node := statement.Node().(type) {
	case *ast.BlockStmt:
		return slices.ContainsFunc(slices.Collect(statement.Children()), v.isObservableStatement)
	case *ast.IfStmt:
		return node.Else != nil || v.isAction(node.Init) || v.isObservableCondition(statement, false)
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return true
	case *ast.CaseClause:
		return len(node.Body) > 0 || node.List != nil
	case *ast.CommClause:
		return true
	case *ast.ReturnStmt:
		return len(node.Results) > 0 || v.isRemovable(statement)
	}
	return v.isRemovable(statement)
}

// isExit reports whether statement is a jump, or an if statement that ends in one.
func isExit(statement ast.Node) bool {
	if guard, ok := statement.(*ast.IfStmt); ok {
		return guard.Else == nil && syntax.EndsInJump(guard.Body)
	}
	return syntax.Is[*ast.ReturnStmt](statement) || syntax.Is[*ast.BranchStmt](statement)
}

func containsJump(cursor inspector.Cursor) bool {
	for range cursor.Preorder((*ast.ReturnStmt)(nil), (*ast.BranchStmt)(nil)) {
		return true
	}
	return false
}

// hasExternalEffect reports whether the restored statements do more than print, and set variables that they declare.
func (v *variant) hasExternalEffect() bool {
	start := v.restored[0].Node().Pos()
	isInternal := func(expr ast.Expr) bool {
		variable := v.file.RootVariable(expr)
		return variable != nil && variable.Kind() == types.LocalVar && variable.Pos() >= start && v.ownsValue(variable, expr)
	}
	for _, root := range v.restored {
		for cursor := range root.Preorder() {
			isExternal := false
			switch node := cursor.Node().(type) {
			case *ast.ReturnStmt, *ast.BranchStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.CaseClause, *ast.CommClause:
				isExternal = true
			case *ast.IncDecStmt:
				isExternal = !isInternal(node.X)
			case *ast.AssignStmt:
				isExternal = v.isAction(node) || node.Tok != token.DEFINE && !syntax.All(node.Lhs, func(target ast.Expr) bool { return isInternal(target) || v.isPrint(node.Rhs[0]) })
			case *ast.ExprStmt:
				call, isCall := node.X.(*ast.CallExpr)
				isExternal = !isCall || !v.isPrint(call) && !isInternal(v.file.Receiver(call))
			}
			if isExternal && !v.filter.IsWithinExcluded(cursor) {
				return true
			}
		}
	}
	return false
}

// isAction reports whether statement assigns the result of a call that returns only an error, and so is made for its effect.
func (v *variant) isAction(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok || !load.IsErrorType(v.file.TypeOf(assignment.Rhs[0])) || v.file.IsPure(assignment) {
		return false
	}
	call, ok := assignment.Rhs[0].(*ast.CallExpr)
	return ok && !v.filter.IsCleanupCall(call)
}

// ownsValue reports whether expr is variable itself, or variable starts as a new value, so that a write to its parts changes nothing else.
func (v *variant) ownsValue(variable *types.Var, expr ast.Expr) bool {
	cursor, _ := v.file.Cursor.FindByPos(expr.Pos(), expr.End())
	if syntax.Is[*ast.Ident](expr) && cursor.ParentEdgeKind() != edge.SelectorExpr_X {
		return true
	}
	definition, _ := v.file.Cursor.FindByPos(variable.Pos(), variable.Pos()+1)
	assignment, ok := definition.Parent().Node().(*ast.AssignStmt)
	if !ok {
		return definition.ParentEdgeKind() == edge.ValueSpec_Names && definition.Parent().Node().(*ast.ValueSpec).Values == nil
	}
	value := assignment.Rhs[0]
	if address, ok := value.(*ast.UnaryExpr); ok {
		value = address.X
	}
	call, isCall := value.(*ast.CallExpr)
	return syntax.Is[*ast.CompositeLit](value) || isCall && v.file.BuiltinName(call) == "make"
}

// isPrint reports whether expr is a call that prints to standard output, or that takes a sentence, as the definition of a flag does.
// A test of its revert could only assert that some text is absent.
func (v *variant) isPrint(expr ast.Expr) bool {
	call, ok := expr.(*ast.CallExpr)
	if !ok || v.file.BuiltinName(call) != "" {
		return false
	}
	return strings.HasPrefix(v.file.QualifiedCalleeName(call), "fmt.Print") || slices.ContainsFunc(call.Args, v.filter.IsSentence)
}
