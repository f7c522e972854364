package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

// A reduction is a run of a binary without slow tests that do not execute the mutant. Such a test
// can fail only through shared state, so the run also snapshots that state around the tests that do.
type reduction struct {
	omitted []*test
	// windows contain the tests that execute the mutant before an omitted test.
	windows []*stateWindow
}

// planReduction returns the reduction for a mutant that changes a value in the covering tests.
// It runs later tests for up to maxExtraTime, if that saves the comparison of a window.
func planReduction(tests, covering []*test, maxExtraTime time.Duration) (plan reduction) {
	var windows []*stateWindow
	for _, t := range covering {
		windows = append(windows, t.windows...)
	}
	slices.SortFunc(windows, func(a, b *stateWindow) int { return a.index - b.index })
	if len(windows) == 0 {
		return plan
	}
	// A parallel test continues after all sequential tests.
	hasParallelCoverage := slices.ContainsFunc(covering, func(t *test) bool { return t.isParallel })
	for _, t := range tests {
		isSetup := t.getChangedState() != 0 && (hasParallelCoverage || t.windows[0].index <= windows[len(windows)-1].index)
		if t.canReturnEarly() && !isSetup && !slices.Contains(covering, t) {
			plan.omitted = append(plan.omitted, t)
		}
	}
	for _, w := range slices.Compact(windows) {
		earlierCount, _ := slices.BinarySearchFunc(plan.omitted, w.index, func(t *test, index int) int { return t.windows[0].index - index })
		if sumElapsed(plan.omitted[earlierCount:]) <= maxExtraTime {
			plan.omitted = plan.omitted[:earlierCount]
			break
		}
		plan.windows = append(plan.windows, w)
	}
	return plan
}

// canReturnEarly reports whether the test can be omitted. An example that returns early fails.
func (t *test) canReturnEarly() bool { return t.isSequential() && strings.HasPrefix(t.name, "Test") }

// planReductionFor reports false if a reduced run of b would not save enough, or cannot match the baseline.
func (b *testBinary) planReductionFor(m *mutantState) (reduction, bool) {
	if !b.canCompareState(m) || b.coverage.isCoveredAtStartup(m.getChangedPoints()) {
		return reduction{}, false
	}
	plan := planReduction(b.coverage.tests, b.coverage.findCoveringTests(m.getChangedPoints()), b.elapsed/16)
	cannotMatch := slices.ContainsFunc(plan.windows, func(w *stateWindow) bool {
		return w.end.Changed&instrument.ExternalState != 0 || w.isRandom.Load()
	})
	return plan, sumElapsed(plan.omitted) > max(b.elapsed, slowBinaryTime)/2 && !cannotMatch
}

// canCompareState reports whether b can snapshot its state, and m has no effect on it through a file.
func (b *testBinary) canCompareState(m *mutantState) bool {
	return b.executable.layout != nil && !b.needsMutatedFile(m)
}

// configure makes request a run of the plan.
func (plan reduction) configure(request *runRequest, b *testBinary) {
	config := &request.config
	config.Layout, config.OmittedTests = b.executable.layout, listNames(plan.omitted)
	for _, w := range plan.windows {
		config.SnapshotTests = append(config.SnapshotTests, w.firstTest, w.end.Test)
	}
	request.timeout += 4 * b.coverage.snapshotTime
}

// findDifferingWindows returns the windows of the plan in which run changed shared state otherwise than the baseline.
func (plan reduction) findDifferingWindows(run runResult) []*stateWindow {
	return filter(plan.windows, func(w *stateWindow) bool {
		end := run.findSnapshotAfter(w.firstTest)
		return end.Test != w.end.Test || end.Changed != w.end.Changed || end.Digest != w.end.Digest
	})
}

// runReducedBinaries is the phase that avoids whole runs of slow binaries. A mutant
// whose state is identical to the baseline's passes the omitted tests as the baseline did.
func (r *runner) runReducedBinaries(ctx context.Context, mutants []*mutantState) error {
	runnable, poolSize := filter(mutants, (*mutantState).isRunnable), r.Workers
	if !slices.ContainsFunc(runnable, func(m *mutantState) bool { return !m.pendingBinaries[0].isIOBound() }) {
		poolSize = r.MaxIOWorkers
	}
	return r.newWorkerPool(poolSize, "running the covering tests", len(runnable)).forEach(ctx, runnable, func(ctx context.Context, w worker, m *mutantState) error {
		for _, b := range m.pendingBinaries {
			plan, isWorthwhile := b.planReductionFor(m)
			if !isWorthwhile {
				continue
			}
			configure := func(request *runRequest) { plan.configure(request, b) }
			run, err := r.runPartially(ctx, w, m, b.selectAll(), runOptions{oversubscription: poolSize / r.Workers, adjust: configure})
			if err != nil || !run.passed() {
				return err
			}
			if differing := plan.findDifferingWindows(run.runResult); len(differing) == 0 {
				r.markPassed(m, b)
			} else if len(runnable) > poolSize && !differing[0].isChecked.Swap(true) {
				if err := r.markRandomWindows(ctx, w, b, plan); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// markRandomWindows sets [stateWindow.isRandom] from a run of plan with no mutant, which saves other mutants the attempt.
func (r *runner) markRandomWindows(ctx context.Context, w worker, b *testBinary, plan reduction) error {
	request := b.selectAll().newPartialRequest(r.Tool.Flags)
	plan.configure(&request, b)
	run, err := b.execute(ctx, w, request, false)
	for _, window := range plan.findDifferingWindows(run) {
		window.isRandom.Store(true)
	}
	return err
}

// runPartially runs s with m active, and with options that omit tests. A failure only names a suspect, because those tests might have prevented it.
func (r *runner) runPartially(ctx context.Context, w worker, m *mutantState, s *selection, options runOptions) (mutantRun, error) {
	run, err := r.runMutant(ctx, w, m, s, options)
	if err == nil && !run.passed() {
		r.deferInconclusiveRun(m, s.binary.selectAll(), run, options)
	}
	return run, err
}
