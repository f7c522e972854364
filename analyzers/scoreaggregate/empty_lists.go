package scoreaggregate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/defaultvalue"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

// checkEmptyLists reports a verdict that is true if a record's list of checks is
// empty, provided that an error path builds the record with no checks.
func (c *checker) checkEmptyLists() {
	isReported := map[*codeindex.Function]bool{}
	for _, read := range c.index.FieldReads() {
		if read.Function == nil || isReported[read.Function] || !isList(read.Field.Type()) {
			continue
		}
		statement, ok := c.findVacuousPass(read)
		record := symbol.Named(c.info.TypeOf(read.Expr.X))
		if !ok || record == nil || !evalmodel.HasScores(codec.Core(read.Field.Type())) || !c.model.IsMeasurement(read.Function) {
			continue
		}
		function := read.Function.Outermost()
		if function.Object == nil || c.readsFailureField(function) {
			continue
		}
		isReported[read.Function] = true
		message := fmt.Sprintf("an errored result passes because its %s is empty: test for the error first", types.ExprString(read.Expr))
		pending := candidate{Diagnostic: rule.Diagnostic{Check: emptyCheck, Message: message}, MinCause: runError, UnsetField: read.Field.Name()}
		pending.Group = rule.PositionOf(c.pass.Fset, function.Body.Pos())
		calls := c.index.CallsTo(function.Object)
		if len(calls) == 0 && function.Object.Exported() {
			pending.Function = c.symbols.Key(function.Object)
		} else if !slices.ContainsFunc(calls, func(call *codeindex.Call) bool { return !c.readsFailureField(call.Function) }) {
			continue
		}
		c.reportIfConfirmed(statement, []*types.Named{record.Origin()}, pending)
	}
}

// findVacuousPass returns the loop over list that can only fail a verdict, or the test that passes an empty list.
func (c *checker) findVacuousPass(list *codeindex.FieldRead) (ast.Node, bool) {
	setsVerdict := func(root inspector.Cursor, verdict bool) bool {
		for statement := range root.Preorder((*ast.AssignStmt)(nil), (*ast.ReturnStmt)(nil)) {
			if c.setsVerdict(statement, verdict) {
				return true
			}
		}
		return false
	}
	if list.Cursor.ParentEdgeKind() == edge.RangeStmt_X {
		loop := list.Cursor.Parent()
		hasLengthTest := slices.ContainsFunc(c.index.FieldReadsIn(list.Function.Cursor), func(other *codeindex.FieldRead) bool {
			return other.Field == list.Field && other.Cursor.ParentEdgeKind() == edge.CallExpr_Args
		})
		// Any other statement may record that the list was not empty.
		onlyFails := len(loop.Node().(*ast.RangeStmt).Body.List) == 1 && setsVerdict(loop, false) && !setsVerdict(loop, true)
		return list.Expr, onlyFails && !hasLengthTest && setsVerdict(list.Function.Cursor, true)
	}
	for statement := range list.Cursor.Enclosing((*ast.IfStmt)(nil)) {
		condition := statement.Node().(*ast.IfStmt).Cond
		tests := defaultvalue.FindZeroTests(c.info, condition)
		isEmptyTest := len(tests) == 1 && tests[0].IsUnset && tests[0].Value == ast.Expr(list.Expr)
		return condition, isEmptyTest && setsVerdict(statement.ChildAt(edge.IfStmt_Body, -1), true)
	}
	return nil, false
}

// readsFailureField reports whether function, which may be nil, reads a failure field of any record.
func (c *checker) readsFailureField(function *codeindex.Function) bool {
	return function != nil && slices.ContainsFunc(c.index.FieldReadsIn(function.Outermost().Cursor), func(read *codeindex.FieldRead) bool {
		return evalmodel.IsFailureField(read.Field) && evalmodel.HasScores(c.info.TypeOf(read.Expr.X))
	})
}

// collectVerdictCalls lists the calls of other packages' verdict functions, such as AllPassed.
func (c *checker) collectVerdictCalls() {
	for _, call := range c.index.Calls() {
		isImported := call.Callee != nil && call.Callee.Pkg() != c.pass.Pkg
		if isImported && evalmodel.HasBasicInfo(evalmodel.ValueType(call.Signature), types.IsBoolean) && lexicon.PassWords.MatchesAnyWord(call.Callee.Name()) {
			c.VerdictCalls = append(c.VerdictCalls, verdictCall{c.symbols.Key(call.Callee), c.readsFailureField(call.Function)})
		}
	}
}
