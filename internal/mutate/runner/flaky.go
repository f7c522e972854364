package runner

import (
	"context"
	"slices"
	"time"
)

// runUnmutatedCheckingFlakiness runs s with no mutant. Tests that fail every time may depend on
// earlier tests. If they both fail and pass, or s is the whole binary, a failure is a *BaselineError.
func (r *runner) runUnmutatedCheckingFlakiness(ctx context.Context, w worker, s *selection) (runResult, error) {
	const rerunCount = 2
	run, err := r.runUnmutated(ctx, w, s)
	if err != nil || run.passed() {
		return run, err
	}
	if s.isWholeBinary() {
		return run, r.newFlakyError(s.binary, run)
	}
	for range rerunCount {
		if rerun, err := r.runUnmutated(ctx, w, s); err != nil {
			return run, err
		} else if rerun.passed() {
			return run, r.newFlakyError(s.binary, run)
		}
	}
	return run, nil
}

// confirmFailure reruns m.lastRun, and kills m if it fails again. It reports whether the rerun passed.
func (r *runner) confirmFailure(ctx context.Context, w worker, m *mutantState, options runOptions) (passed bool, err error) {
	const unmutatedRunCount = 3
	f, b := m.lastRun, m.lastRun.selection.binary
	if recurs, err := r.rerunKillerAlone(ctx, w, m, options); err != nil || recurs {
		return false, err
	}
	rerun, err := r.runMutant(ctx, w, m, f.selection, options)
	if err != nil {
		return false, err
	}
	if rerun.passed() {
		m.lastRun = failure{}
	} else if r.deferInconclusiveRun(m, f.selection, rerun, options) {
		return false, nil
	}
	// Another result means that runs collide, or that a test is flaky, which runs with no mutant may show.
	if !f.repeats(m.lastRun) && !b.isUninstrumentable {
		if options.isExclusive {
			b.isSerial.Store(true)
		}
		for range unmutatedRunCount {
			if _, err := r.runUnmutatedCheckingFlakiness(ctx, w, f.selection); err != nil {
				return false, err
			}
		}
	}
	switch {
	case rerun.passed():
	case rerun.violation.reason != "":
		r.markDetected(m, b, Result{Status: Timeout, Reason: rerun.violation.reason}, rerun.violation.isFinal)
	default:
		r.markKilled(m, m.lastRun, true)
	}
	return rerun.passed(), nil
}

// rerunKillerAlone kills m if the killer of a whole run fails again without the tests that it does not need, which is faster.
func (r *runner) rerunKillerAlone(ctx context.Context, w worker, m *mutantState, options runOptions) (recurs bool, err error) {
	f := m.lastRun
	if !f.selection.isWholeBinary() {
		return false, nil
	}
	s, err := r.validateSelection(ctx, w, r.selectKiller(f))
	if err != nil || s.isWholeBinary() {
		return false, err
	}
	run, err := r.runMutant(ctx, w, m, s, options)
	recurs = err == nil && run.violation.reason == "" && s.binary.findKiller(run.runResult) == f.killer
	if recurs {
		r.markKilled(m, f, true)
	}
	return recurs, err
}

// rerunFailures is the phase that repeats deferred failures, one at a time. A mutant whose failure does not recur returns to the queue.
func (r *runner) rerunFailures(ctx context.Context, mutants []*mutantState) error {
	unconfirmed := filterByState(mutants, stateFailureUnconfirmed)
	return r.newWorkerPool(1, "rerunning the failures", len(unconfirmed)).forEach(ctx, unconfirmed, func(ctx context.Context, w worker, m *mutantState) error {
		m.state = stateQueued
		_, err := r.confirmFailure(ctx, w, m, runOptions{isExclusive: true})
		return err
	})
}

// detectFlakyTests reruns batch with no mutant, for a small fraction of batchTime.
func (r *runner) detectFlakyTests(ctx context.Context, batch []*testBinary, batchTime time.Duration) error {
	budget, concurrency := planFlakyDetection(batchTime, len(batch), r.Workers, r.isSmallJob())
	pool := r.newWorkerPool(r.Workers, "detecting flaky tests", 0)
	return pool.forEach(ctx, slices.Repeat(batch, concurrency), func(ctx context.Context, w worker, b *testBinary) error {
		return r.detectFlakyTestsIn(ctx, w, b, budget)
	})
}

// planFlakyDetection returns how many workers rerun each binary concurrently, and the time that each may spend.
func planFlakyDetection(batchTime time.Duration, binaryCount, workers int, isSmallJob bool) (budget time.Duration, concurrency int) {
	budget = max(40*time.Millisecond, min(batchTime/8, 150*time.Millisecond), batchTime/50) / time.Duration(max(1, binaryCount/workers))
	if isSmallJob {
		return budget, 1
	}
	// A large job's kills were not rerun exclusively, so concurrent runs must show that they do not collide.
	concurrency = min(max(workers/binaryCount, 1), 4)
	return budget / time.Duration(concurrency), concurrency
}

// detectFlakyTestsIn reruns b until budget is spent. If b is too slow for that, it reruns only the tests that have killed.
func (r *runner) detectFlakyTestsIn(ctx context.Context, w worker, b *testBinary, budget time.Duration) error {
	const maxRounds = 20
	var killers []*test
	for name := range b.killers {
		killers = append(killers, b.coverage.testsByName[name])
	}
	computeCost := func(cpuTime, elapsed time.Duration) time.Duration { return max(cpuTime, elapsed/4) }
	isCheap := 4*computeCost(b.cpuTime, b.elapsed) < budget
	if b.isUninstrumentable || len(killers) == 0 && (!isCheap || len(b.linkedPackages) == 0) {
		return nil
	}
	if isCheap || slices.Contains(killers, nil) || !r.canSelectTests() {
		killers = nil
	}
	s := b.selectTests(killers)
	if !b.hasUnvalidatedKiller && s.expectedTime > budget {
		return nil
	}
	for passCount := 0; passCount == 0 || passCount < maxRounds && budget > 0; {
		run, err := r.runUnmutatedCheckingFlakiness(ctx, w, s)
		budget -= computeCost(run.CPUTime, run.Elapsed)
		switch {
		case err != nil:
			return err
		case run.passed():
			passCount++
		case passCount > 0:
			return r.newFlakyError(b, run)
		default:
			s = b.selectAll() // the killers depend on other tests
		}
	}
	return nil
}
