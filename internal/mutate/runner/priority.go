package runner

import (
	"cmp"
	"slices"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

// history is what runs with mutants have shown about a test binary.
type history struct {
	// killsByFile holds the kills of each file's mutants, latest last.
	killsByFile map[string][]kill
	killers     map[string]bool
	// These are the shortest passing runs so far: of any selection, and of the whole binary. The baseline is slower, because it records coverage.
	minRunTime, minWholeRunTime time.Duration
	// hasUnvalidatedKiller is set once a test has killed that has passed only once with no mutant.
	hasUnvalidatedKiller bool
}

type kill struct {
	line int
	test string
}

func (b *testBinary) recordKill(m *mutantState, f failure) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.killers[f.killer] = true
	b.killsByFile[m.File.Path] = append(b.killsByFile[m.File.Path], kill{m.File.Line(m.Pos), f.killer})
	b.hasUnvalidatedKiller = b.hasUnvalidatedKiller || f.selection.isWholeBinary()
}

func (b *testBinary) recordRunTime(s *selection, elapsed time.Duration) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.minRunTime = min(cmp.Or(b.minRunTime, unlimitedTime), elapsed)
	if s.isWholeBinary() {
		b.minWholeRunTime = min(cmp.Or(b.minWholeRunTime, unlimitedTime), elapsed)
	}
}

// sameLineScore is the score of a test that killed a mutant on the same line.
const sameLineScore = 8

// scoreKillers scores tests by their latest kills in the file of m: the nearer the kill, the higher the score.
func (b *testBinary) scoreKillers(m *mutantState) map[string]float64 {
	const recentKillCount = 64
	b.mutex.Lock()
	defer b.mutex.Unlock()
	scores, kills, line := map[string]float64{}, b.killsByFile[m.File.Path], m.File.Line(m.Pos)
	for _, k := range kills[max(len(kills)-recentKillCount, 0):] {
		scores[k.test] = max(scores[k.test], sameLineScore/float64(1+max(k.line-line, line-k.line)))
	}
	return scores
}

// timing is what the choice of tests needs to know about a binary.
type timing struct {
	// elapsed is the duration of the baseline, testTime the part in tests, and startCost that of a run without tests.
	elapsed, testTime, startCost time.Duration
	// isShort is set if a whole run takes only as long as a few process starts.
	isShort bool
}

func (b *testBinary) getTiming() timing {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return timing{
		elapsed: b.elapsed, testTime: b.coverage.testTime, startCost: min(b.getOverhead(), cmp.Or(b.minRunTime, unlimitedTime)),
		isShort: b.minWholeRunTime > 0 && b.minWholeRunTime < 8*b.minRunTime,
	}
}

// selectLikelyKillers returns the selections to run before the whole binary. They
// only save time: a mutant that passes them still runs against the whole binary.
func (r *runner) selectLikelyKillers(b *testBinary, m *mutantState) []*selection {
	// A whole run is exact by construction, so a job this short needs nothing else.
	if !r.canSelectTests() || time.Duration(len(r.mutants))*b.elapsed < time.Second {
		return nil
	}
	candidates := b.coverage.findCoveringTests(m.getChangedPoints())
	if b.coverage.isCoveredAtStartup(m.getChangedPoints()) {
		candidates = slices.Clone(b.coverage.tests)
	}
	groups := b.listRememberedGroups(m, candidates)
	scores := b.scoreKillers(m)
	for name, score := range scores {
		// A test may observe the mutant through state that another test left.
		if t := b.coverage.testsByName[name]; t != nil && score >= sameLineScore {
			candidates = append(candidates, t)
		}
	}
	remembered := slices.Concat(groups...)
	candidates = filter(sortTests(candidates), func(t *test) bool { return !slices.Contains(remembered, t) })
	return b.selectGroups(append(groups, prioritizeTests(candidates, scores, b.getTiming())...))
}

// listRememberedGroups returns the test that killed m in an earlier run, and the candidates that are new since then.
func (b *testBinary) listRememberedGroups(m *mutantState, candidates []*test) (groups [][]*test) {
	killer := b.coverage.testsByName[b.cached.getKiller(m)]
	if killer != nil {
		groups = append(groups, []*test{killer})
	}
	// A slow new test is left to the whole run, which a survivor needs anyway.
	newTests := filter(candidates, func(t *test) bool { return t != killer && b.cached.isNewTest(t.name) })
	if len(newTests) > 0 && sumElapsed(newTests) < b.elapsed/2 {
		groups = append(groups, newTests)
	}
	return groups
}

// selectFastTests returns the selections to run before a slow binary, for a mutant whose coverage is unknown.
func (r *runner) selectFastTests(b *testBinary, m *mutantState) []*selection {
	if !r.canSelectTests() || b.isUninstrumentable || b.elapsed <= slowBinaryTime {
		return nil
	}
	return b.selectGroups(append(b.listRememberedGroups(m, b.coverage.tests), groupFastTests(b.coverage.tests, b.getTiming())...))
}

// selectGroups includes the setup tests of each group if they cost less than the second run that a failure would need.
func (b *testBinary) selectGroups(groups [][]*test) []*selection {
	selections := make([]*selection, len(groups))
	for i, tests := range groups {
		selections[i] = b.selectTests(tests)
		if withSetup := b.addSetupTests(selections[i], "", instrument.MemoryState); withSetup.expectedTime < 4*selections[i].expectedTime {
			selections[i] = withSetup
		}
	}
	return selections
}

// prioritizeTests returns the groups of candidates that are worth a run of their own, best first.
func prioritizeTests(candidates []*test, scores map[string]float64, binary timing) (groups [][]*test) {
	const maxSingleTests = 2
	if len(candidates) == 0 {
		return nil
	}
	weightedCost := func(t *test) float64 { return float64(binary.startCost+t.elapsed+t.setupTime) / (1 + scores[t.name]) }
	candidates = slices.SortedStableFunc(slices.Values(candidates), func(a, b *test) int { return cmp.Compare(weightedCost(a), weightedCost(b)) })

	spent := time.Duration(0)
	for len(groups) == 0 || len(groups) < maxSingleTests && len(candidates) > 1 {
		best := candidates[0]
		cost, saved := binary.startCost+best.elapsed, best.endTime-best.elapsed-best.setupTime
		isNegligible := binary.elapsed > slowBinaryTime && cost < binary.elapsed/8
		// A whole run stops at its first failure too, so a single test must save much of what it may waste.
		isWorthwhile := saved >= cost/2 || isNegligible
		isOverBudget := len(groups) > 0 && spent+best.elapsed > binary.testTime/4
		if !isWorthwhile || isOverBudget {
			break
		}
		groups, candidates, spent = append(groups, []*test{best}), candidates[1:], spent+cost
	}
	groups = append(groups, groupFastTests(candidates, binary)...)
	// Most mutants that pass the first group survive, so more groups do not pay before a short binary.
	if binary.isShort {
		return groups[:min(len(groups), 1)]
	}
	return groups
}

// groupFastTests returns the fastest candidates, and then the next fastest, each within a fraction of the binary's time.
func groupFastTests(candidates []*test, binary timing) (groups [][]*test) {
	candidates = slices.SortedStableFunc(slices.Values(candidates), func(a, b *test) int { return cmp.Compare(a.elapsed, b.elapsed) })
	for _, budget := range []time.Duration{binary.elapsed / 32, binary.elapsed / 6} {
		count, total := 0, 2*binary.startCost
		for ; count < len(candidates) && total+candidates[count].elapsed < budget; count++ {
			total += candidates[count].elapsed
		}
		if count > 0 {
			groups, candidates = append(groups, candidates[:count]), candidates[count:]
		}
	}
	return groups
}
