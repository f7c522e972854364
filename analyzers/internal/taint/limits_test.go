package taint

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

func newNumberedSet(kind originKind, number int) originSet {
	return newOriginSet(kind, symbol.Key(strconv.Itoa(number)), "")
}

func TestFullSetKeepsOneOriginOfEachKind(t *testing.T) {
	var full originSet
	for number := range maxOrigins + 5 {
		full = full.union(newNumberedSet(fromParameter, number).applyFlags(overridden))
	}
	assert.Len(t, full, maxOrigins)
	assert.True(t, full.union(newNumberedSet(fromSubject, 0)).hasKind(fromSubject), "first origin of a kind")
	assert.Len(t, full.union(newNumberedSet(viaField, 0)).union(newNumberedSet(viaField, 1)), maxOrigins+1, "second origin of a kind")
	assert.Len(t, full.union(newNumberedSet(fromParameter, -1).applyFlags(component)), maxOrigins, "component")

	overflowed := full.union(newNumberedSet(fromParameter, -1)).union(newNumberedSet(fromParameter, -2))
	assert.Equal(t, newLimitExceededSet(), overflowed[maxOrigins:], "an omitted parameter makes the value unknown")
	assert.Equal(t, []string{"more code than evalvet can follow"}, overflowed[maxOrigins].Trace.listNames())
}

func TestOriginSetIsImmutable(t *testing.T) {
	shared := append(make(originSet, 0, 4), newNumberedSet(fromSubject, 0)...)
	first := shared.union(newNumberedSet(fromNil, 0))
	shared.union(newNumberedSet(fromUnknown, 0))
	assert.True(t, first.hasKind(fromNil))

	shared.extendTraces(newTraceStep("r"))
	shared.withoutKinds(fromSubject)
	assert.Equal(t, newNumberedSet(fromSubject, 0), shared)
}

func TestApplyFlagsRemovesExcludedKinds(t *testing.T) {
	kinds := []originKind{fromSubject, fromEvaluation, fromNil, fromUnknown, fromParameter, fromImporter, viaField, viaEvaluator, namedSubject}
	for flag, expected := range map[flowFlags][]originKind{
		contextFree:       kinds,
		assignedEvaluator: kinds,
		zeroChecked:       {fromSubject, fromEvaluation, fromUnknown, fromParameter, fromImporter, viaField, viaEvaluator, namedSubject},
		component:         {fromSubject, fromParameter, fromImporter, viaField, viaEvaluator, namedSubject},
		overridden:        {fromParameter, fromImporter, viaField, viaEvaluator, namedSubject},
	} {
		var remaining []originKind
		for _, kind := range kinds {
			for _, o := range newNumberedSet(kind, 0).applyFlags(flag) {
				remaining = append(remaining, o.Kind)
			}
		}
		assert.Equal(t, expected, remaining, "flag %d", flag)
	}
	assert.Equal(t, overridden|component|contextFree, newNumberedSet(fromImporter, 0).applyFlags(component | contextFree).applyFlags(overridden)[0].Flags)
	assert.Equal(t, assignedEvaluator, newNumberedSet(namedSubject, 0).applyFlags(assignedEvaluator | contextFree)[0].Flags)
}

func TestLongTraceIsBoundedAndKeepsBothEnds(t *testing.T) {
	var trace *flowTrace
	for number := range 3 * maxConcatCount {
		trace = trace.concat(newTraceStep(strconv.Itoa(number)))
		assert.LessOrEqual(t, trace.concatCount, maxConcatCount)
	}
	names := trace.listNames()
	assert.Len(t, names, maxTraceNames)
	assert.Equal(t, []string{"0", "…", strconv.Itoa(3*maxConcatCount - 1)}, []string{names[0], names[maxTraceNames/2-1], names[maxTraceNames-1]})
}

// solveRecursiveQuery solves a query whose result grows by one origin in each iteration, up to size.
func solveRecursiveQuery(s *solver, target string, size int) (origins originSet, iterationCount int) {
	key := queryKey{target: target}
	origins = s.solveQuery(key, func() originSet {
		iterationCount++
		s.consumeBudget(1)
		return newNumberedSet(fromSubject, min(len(s.solveQuery(key, nil)), size-1))
	})
	return origins, iterationCount
}

func TestSolverIteratesOnlyUntilFixedPoint(t *testing.T) {
	s := newSolver()
	origins, iterationCount := solveRecursiveQuery(s, "loop", 3)
	assert.Len(t, origins, 3)
	assert.Equal(t, 4, iterationCount)

	origins, iterationCount = solveRecursiveQuery(s, "loop", 3)
	assert.Len(t, origins, 3)
	assert.Zero(t, iterationCount)

	computeInner := func() originSet { iterationCount++; return newNumberedSet(fromNil, 0) }
	s.solveQuery(queryKey{target: "outer"}, func() originSet {
		return s.solveQuery(queryKey{target: "inner"}, computeInner).union(s.solveQuery(queryKey{target: "inner"}, computeInner))
	})
	assert.Equal(t, 1, iterationCount)
}

func TestBudgetAppliesToEachOutermostQuery(t *testing.T) {
	s := newSolver()
	s.budget = 5
	for _, target := range []string{"first", "second"} {
		_, iterationCount := solveRecursiveQuery(s, target, 100)
		assert.Equal(t, 6, iterationCount)
	}
	assert.True(t, s.consumeBudget(100), "outside any query")
	s.solveQuery(queryKey{target: "third"}, func() originSet {
		assert.True(t, s.consumeBudget(5))
		assert.False(t, s.consumeBudget(1))
		return nil
	})
}
