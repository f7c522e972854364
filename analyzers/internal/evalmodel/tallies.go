package evalmodel

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// parsePredicateCount returns the pass rate of passed := count(results, func(r Result) bool { return r.Passed }).
func (m *Model) parsePredicateCount(write *codeindex.Write) (Aggregate, bool) {
	expr, ok := write.Value.(*ast.CallExpr)
	if !ok || write.ValueIndex != 0 || write.Target == nil || len(expr.Args) != 2 {
		return Aggregate{}, false
	}
	predicate, ok := expr.Args[1].(*ast.FuncLit)
	list := m.ResolveContainer(expr.Args[0])
	if !ok || list == nil || !NameOf(expr).HasWord("count") {
		return Aggregate{}, false
	}
	test := findOnlyResult(predicate.Body)
	switch test := test.(type) {
	case *ast.BinaryExpr:
		ok = test.Op == token.GEQ || test.Op == token.GTR
	case *ast.SelectorExpr:
		ok = NameOf(test).Has(lexicon.PassWords)
	default:
		ok = false
	}
	if !ok {
		return Aggregate{}, false
	}
	read, ok := m.FindScoreRead(test)
	read.Root = list
	return Aggregate{Kind: PassRate, Update: write, Score: read, PassTest: test, Counter: m.index.CallOf(expr)}, ok
}

// findOnlyResult returns v if body is { return v }, and otherwise nil. body may be nil.
func findOnlyResult(body *ast.BlockStmt) ast.Expr {
	if body != nil && len(body.List) == 1 {
		if statement, ok := body.List[0].(*ast.ReturnStmt); ok && len(statement.Results) == 1 {
			return statement.Results[0]
		}
	}
	return nil
}

// listTallies returns the tallies whose default branch counts a tie with increment. If the verdict is a parameter, each call is one.
func (m *Model) listTallies(increment *codeindex.Write) (tallies []Aggregate) {
	if increment.Kind != codeindex.Update || increment.Value != nil {
		return nil
	}
	counter, verdict := m.ResolveContainer(increment.Target), findDefaultOperand(increment)
	if counter == nil || verdict == nil || !lexicon.TieWords.MatchesAnyWord(counter.Name()) {
		return nil
	}
	add := func(update *codeindex.Write, verdict ast.Expr) {
		if read, ok := m.parseAccessPath(verdict, verdict); ok && read.Records != nil && update.Function != nil {
			tallies = append(tallies, Aggregate{Kind: Tally, Update: update, Score: read, PassTest: verdict, Accumulator: counter})
		}
	}
	add(increment, verdict)
	if parameter := m.index.VariableOf(verdict); parameter != nil {
		for _, argument := range m.ListArguments(parameter) {
			update := *increment
			update.Cursor, update.Function = argument.Parent(), m.index.EnclosingFunction(argument)
			add(&update, argument.Node().(ast.Expr))
		}
	}
	return tallies
}

// findDefaultOperand returns the value that is tested, before any normalization, if write is in a default clause or a final else. Otherwise it returns nil.
func findDefaultOperand(write *codeindex.Write) (operand ast.Expr) {
	branch := write.Cursor.Parent()
	var condition ast.Expr
	if clause, ok := branch.Node().(*ast.CaseClause); ok && clause.List == nil {
		if statement, ok := branch.Parent().Parent().Node().(*ast.SwitchStmt); ok {
			operand = statement.Tag
			if first := statement.Body.List[0].(*ast.CaseClause); operand == nil && first.List != nil {
				condition = first.List[0]
			}
		}
	} else if branch.ParentEdgeKind() == edge.IfStmt_Else {
		condition = branch.Parent().Node().(*ast.IfStmt).Cond
	}
	if comparison, ok := condition.(*ast.BinaryExpr); ok && comparison.Op != token.LAND && comparison.Op != token.LOR {
		operand = comparison.X
	}
	if call, ok := operand.(*ast.CallExpr); ok && len(call.Args) == 1 {
		return call.Args[0]
	}
	return operand
}

// findAccessedScore returns the score that call gets from its only argument, if the callee is { return record.Score >= threshold } or the like.
func (m *Model) findAccessedScore(expr *ast.CallExpr, depth int) (ScoreRead, bool) {
	call := m.index.CallOf(expr)
	if call == nil || len(expr.Args) != 1 || m.index.FunctionOf(call.Callee) == nil {
		return ScoreRead{}, false
	}
	result, record := findOnlyResult(m.index.FunctionOf(call.Callee).Body), m.index.VariableOf(expr.Args[0])
	if result == nil || record == nil || !HasBasicInfo(m.info.TypeOf(expr), types.IsBoolean) || !NameOf(expr).Has(lexicon.PassWords) {
		return ScoreRead{}, false
	}
	read, ok := m.findScoreRead(result, depth)
	ok = ok && read.Records != nil && read.Root.Kind() == types.ParamVar
	read.Root = record
	return read, ok
}
