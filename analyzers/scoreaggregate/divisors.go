package scoreaggregate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// listIncludedCounters returns the variables that count the results that pass g.
func (a *aggregateCheck) listIncludedCounters(g guard) []*types.Var {
	excluded := a.listExcludedCounters(g)
	return slices.DeleteFunc(a.listCounters(func(write *codeindex.Write) bool { return hasGuard(write, g) }), func(counter *types.Var) bool {
		return slices.Contains(excluded, counter)
	})
}

// listExcludedCounters returns the divisors that also count the results that g excludes.
func (a *aggregateCheck) listExcludedCounters(g guard) []*types.Var {
	counters := a.listCounters(func(write *codeindex.Write) bool {
		return g.statement.Contains(write.Cursor) && !(g.taken.Valid() && g.taken.Contains(write.Cursor))
	})
	return slices.DeleteFunc(counters, func(counter *types.Var) bool { return counter == a.Accumulator })
}

// listCounters returns the list of scores, if there is one, and the counts of scores whose update isIncluded accepts.
func (a *aggregateCheck) listCounters(isIncluded func(*codeindex.Write) bool) (counters []*types.Var) {
	isCollected := isList(a.info.TypeOf(a.Update.Target))
	if isCollected {
		counters = append(counters, a.Accumulator)
	}
	for _, write := range a.function.Writes() {
		isBesideUpdate := write.Value == nil && write.Cursor.Parent() == a.Update.Cursor.Parent()
		if (write.Kind == codeindex.Update || goast.LastName(write.Value) == "append") && write != a.Update && isIncluded(write) {
			if counter := a.model.ResolveContainer(write.Target); counter != nil && (a.isDivisor(counter) || isCollected && isBesideUpdate) {
				counters = append(counters, counter)
			}
		}
	}
	return counters
}

// publishesIncludedCount reports whether the function shows how many results pass g, for this aggregate or for another.
func (a *aggregateCheck) publishesIncludedCount(g guard) bool {
	return slices.ContainsFunc(a.aggregates, func(aggregate evalmodel.Aggregate) bool {
		other := *a
		other.Aggregate = aggregate
		return hasGuard(aggregate.Update, g) && slices.ContainsFunc(other.listIncludedCounters(g), a.isPublished)
	})
}

func hasGuard(write *codeindex.Write, g guard) bool {
	return slices.ContainsFunc(listGuards(write.Cursor), func(other guard) bool { return other.condition == g.condition })
}

func (a *aggregateCheck) dividesByIncluded(g guard) bool { return len(a.listIncludedCounters(g)) > 0 }

// excludesFailuresFromDivisor reports whether the divisor is counted after a test for a failure, so that adding a failure's 0 has no effect.
func (a *aggregateCheck) excludesFailuresFromDivisor() bool {
	return slices.ContainsFunc(a.listCounters(func(write *codeindex.Write) bool {
		return slices.ContainsFunc(listGuards(write.Cursor), func(g guard) bool { return g.condition != a.PassTest && a.readsFailure(g.condition) })
	}), func(counter *types.Var) bool { return counter != a.Accumulator })
}

// dividesByTotal reports whether a divisor counts every iteration of the loop around g: it is the bound of
// that loop, is incremented before g or in its other branch,
// or is the length of a list in which each iteration has an element.
func (a *aggregateCheck) dividesByTotal(g guard) bool {
	for loop := range g.statement.Enclosing((*ast.RangeStmt)(nil), (*ast.ForStmt)(nil)) {
		bound := a.findLoopBound(loop.Node())
		_, isElement := a.Update.Target.(*ast.IndexExpr)
		if bound != nil && a.isDivisor(bound) || isElement && a.Update.Kind == codeindex.Assign && a.Divisors == nil && !isList(a.info.TypeOf(a.Update.Target)) {
			return true
		}
		return len(a.listExcludedCounters(g)) > 0 || a.listCounters(func(write *codeindex.Write) bool {
			return write.Cursor.Parent() == g.statement.Parent() && write.Cursor.Index() < g.statement.Index()
		}) != nil
	}
	return false
}

// findLoopBound returns n or list for range n, range list, i < n and i < len(list), or nil.
func (c *checker) findLoopBound(loop ast.Node) *types.Var {
	if statement, ok := loop.(*ast.RangeStmt); ok {
		return c.model.ResolveContainer(statement.X)
	}
	test, ok := loop.(*ast.ForStmt).Cond.(*ast.BinaryExpr)
	if !ok {
		return nil
	}
	if length, ok := test.Y.(*ast.CallExpr); ok && len(length.Args) == 1 {
		return c.model.ResolveContainer(length.Args[0])
	}
	return c.model.ResolveContainer(test.Y)
}

// isDivisor reports whether a divisor of the aggregate uses variable, directly or through a copy.
func (a *aggregateCheck) isDivisor(variable *types.Var) bool {
	isVariable := func(object types.Object) bool { return object == variable }
	return slices.ContainsFunc(a.Divisors, func(divisor ast.Expr) bool {
		return a.index.Mentions(divisor, func(object types.Object) bool {
			copied, _ := object.(*types.Var)
			return isVariable(object) || copied != nil && slices.ContainsFunc(a.index.WritesTo(copied), func(write *codeindex.Write) bool {
				isCopy := write.Value != nil && write.Kind != codeindex.Update && (copied.IsField() && evalmodel.IsScalar(copied.Type()) || copied.Kind() == types.LocalVar)
				return isCopy && a.index.Mentions(write.Value, isVariable)
			})
		})
	})
}

// isPublished reports whether a reader of the aggregate can see counter, or the length of a list.
func (a *aggregateCheck) isPublished(counter *types.Var) bool {
	if counter.Exported() && counter.IsField() || counter.Kind() == types.ResultVar {
		return true
	}
	return slices.ContainsFunc(a.index.UsesOf(counter), func(use inspector.Cursor) bool {
		for a.isCountOf(use) {
			use = use.Parent()
		}
		if loop, ok := use.Parent().Node().(*ast.RangeStmt); ok && evalmodel.IsMap(counter.Type()) { // a count for each group
			element := a.index.VariableOf(loop.Value)
			return element != nil && element != counter && a.isPublished(element)
		}
		isCountByGroup := evalmodel.IsMap(counter.Type()) && evalmodel.IsScalar(codec.Core(counter.Type())) && use.ParentEdgeKind() == edge.KeyValueExpr_Value
		if !evalmodel.IsScalar(a.info.TypeOf(use.Node().(ast.Expr))) && !isCountByGroup {
			return use.ParentEdgeKind() == edge.CallExpr_Args && a.passesTotal(use.Parent().Node().(*ast.CallExpr))
		}
		switch use.ParentEdgeKind() {
		case edge.KeyValueExpr_Value, edge.ReturnStmt_Results:
			return true
		case edge.CallExpr_Args:
			return !evalmodel.NameOf(use.Parent().Node().(ast.Expr)).Has(lexicon.RatioWords)
		case edge.AssignStmt_Rhs:
			assignment := use.Parent().Node().(*ast.AssignStmt)
			return assignment.Tok == token.ASSIGN && a.index.FieldOf(assignment.Lhs[0]) != nil
		case edge.BinaryExpr_X, edge.BinaryExpr_Y: // total - scored, scored < total, or scored / total
			operation := use.Parent().Node().(*ast.BinaryExpr)
			return (operation.Op != token.QUO || use.ParentEdgeKind() == edge.BinaryExpr_X) && operation.Op != token.MUL && a.info.Types[operation.Y].Value == nil
		}
		return false
	})
}

// passesTotal reports whether a call that takes the list of scores also takes a length, from which it can derive the count.
func (a *aggregateCheck) passesTotal(call *ast.CallExpr) bool {
	return slices.ContainsFunc(call.Args, func(argument ast.Expr) bool {
		length := a.index.CallOf(argument)
		return length != nil && goast.BaseName(length.Expr.Fun) == "len"
	})
}

// isCountOf reports whether the parent of cursor is the same count: a selection, an element, a conversion or len.
func (a *aggregateCheck) isCountOf(cursor inspector.Cursor) bool {
	switch cursor.ParentEdgeKind() {
	case edge.SelectorExpr_Sel, edge.IndexExpr_X, edge.ParenExpr_X:
		return true
	case edge.CallExpr_Args:
		call := a.index.CallOf(cursor.Parent().Node().(ast.Expr))
		return call == nil || a.info.Types[call.Expr.Fun].IsBuiltin()
	}
	return false
}
