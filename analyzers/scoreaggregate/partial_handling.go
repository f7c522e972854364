package scoreaggregate

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
)

// hasFailurePredicate reports whether the function counts with predicates, of which one tests for a failure.
func (a *aggregateCheck) hasFailurePredicate() bool {
	return a.Counter != nil && slices.ContainsFunc(a.function.Calls(), func(call *codeindex.Call) bool {
		return call.Callee == a.Counter.Callee && a.readsFailure(call.Expr)
	})
}

// checkRetainedZero checks a mean whose function counts the errors, but still divides by the number of all results.
func (a *aggregateCheck) checkRetainedZero() {
	if a.Kind != evalmodel.Mean || !a.countsFailures(a.function) || a.readsFailure(a.Score.Expr) || a.findFilter(a.Score.Root, map[*types.Var]bool{}) != nil {
		return
	}
	for loop := range a.Update.Cursor.Enclosing((*ast.RangeStmt)(nil)) {
		list := a.findLoopBound(loop.Node())
		isConditional := slices.ContainsFunc(a.guards, func(g guard) bool { return loop.Contains(g.statement) })
		// A later exit may withhold the mean.
		mayAbort := slices.ContainsFunc(a.function.Returns(), func(statement inspector.Cursor) bool {
			return statement.Node().Pos() > loop.Node().Pos() && listGuards(statement) != nil && a.returnsError(statement.Node())
		})
		totals := a.listCounters(func(write *codeindex.Write) bool {
			_, isByKey := write.Target.(*ast.IndexExpr)
			return !isByKey && write.Cursor.Parent() == a.Update.Cursor.Parent()
		})
		isTotal := func(divisor ast.Expr) bool {
			return a.isLengthOf(divisor, list) || slices.ContainsFunc(totals, func(total *types.Var) bool { return a.isCopyOf(divisor, total) })
		}
		if list != nil && !isConditional && !mayAbort && !slices.ContainsFunc(a.Divisors, func(divisor ast.Expr) bool { return !isTotal(divisor) }) {
			a.reportCounted("an errored result", graderError)
		}
		return
	}
}

// isCopyOf reports whether expr is counter or a conversion of it.
func (a *aggregateCheck) isCopyOf(expr ast.Expr, counter *types.Var) bool {
	if call, ok := ast.Unparen(expr).(*ast.CallExpr); ok && len(call.Args) == 1 {
		expr = call.Args[0]
	}
	return a.model.ResolveContainer(expr) == counter
}

// isLengthOf reports whether expr is len(list), a conversion of it, or a variable or field that is only set to it.
func (a *aggregateCheck) isLengthOf(expr ast.Expr, list *types.Var) bool {
	const maxDepth = 4
	for range maxDepth {
		if call, ok := ast.Unparen(expr).(*ast.CallExpr); ok && len(call.Args) == 1 {
			if goast.BaseName(call.Fun) == "len" {
				return a.model.ResolveContainer(call.Args[0]) == list
			}
			expr = call.Args[0]
			continue
		}
		copied := a.model.ResolveContainer(expr)
		if copied == nil {
			return false
		}
		writes := a.index.WritesTo(copied)
		if len(writes) != 1 || writes[0].Value == nil || writes[0].Kind == codeindex.Update {
			return false
		}
		expr = writes[0].Value
	}
	return false
}

// checkNestedVerdict checks an aggregate that tests for the error of a case, but not for the error in the case's verdict.
func (a *aggregateCheck) checkNestedVerdict() {
	records := a.Score.Records
	if len(records) == 1 && a.Score.Owner != nil { // an element of the case's list of verdicts
		records = append(slices.Clone(a.Score.Owner.Records[len(a.Score.Owner.Records)-1:]), records...)
	}
	if len(records) < 2 {
		return
	}
	outer, verdict := a.newFailureModel(records[:1]), a.newFailureModel(records[1:])
	verdict.passTest = a.PassTest
	_, mayTestFailure := a.findGuard(func(condition ast.Expr) bool {
		return verdict.readsFailure(condition) || !outer.readsFailure(condition) && !a.testsNilScore(condition) && a.testsMissingValue(condition)
	})
	if mayTestFailure || !slices.ContainsFunc(verdict.fields, isErrorField) || verdict.isTestedIn(a.function) ||
		verdict.findFilter(a.Score.Root, map[*types.Var]bool{}) != nil || verdict.isCopiedTo(outer) {
		return
	}
	a.Score.Records = records[1:]
	a.reportCounted("an errored result", graderError)
}

// isTestedIn reports whether function reads a failure field, or calls a function that does. A helper that only sets one does not count.
func (m *failureModel) isTestedIn(function *codeindex.Function) bool {
	return slices.ContainsFunc(m.fields, func(field *types.Var) bool {
		return slices.ContainsFunc(m.index.ReadsOf(field), func(read *codeindex.FieldRead) bool {
			reader := read.Function.Outermost()
			return reader == function || reader != nil && slices.Contains(m.index.CallersOf(reader), function)
		})
	}) || slices.ContainsFunc(function.Calls(), func(call *codeindex.Call) bool {
		return m.index.FunctionOf(call.Callee) == nil && evalmodel.HasScores(m.info.TypeOf(call.Receiver())) && m.readsFailure(call.Expr.Fun)
	})
}

// isCopiedTo reports whether a failure of m may also set a failure field of outer, in the same block or after a test.
func (m *failureModel) isCopiedTo(outer *failureModel) bool {
	setsField := func(write *codeindex.Write) bool { return slices.Contains(m.fields, write.Field) }
	return slices.ContainsFunc(outer.fields, func(field *types.Var) bool {
		return slices.ContainsFunc(m.index.WritesTo(field), func(write *codeindex.Write) bool {
			return write.Value != nil && m.readsFailure(write.Value) || slices.ContainsFunc(m.index.WritesIn(write.Cursor.Parent()), setsField) ||
				slices.ContainsFunc(listGuards(write.Cursor), func(g guard) bool { return m.readsFailure(g.condition) })
		})
	})
}
