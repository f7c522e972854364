package runner

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

const (
	// A binary that takes longer than slowBinaryTime runs in full only after every mutant has met its likely killers.
	slowBinaryTime = 300 * time.Millisecond
	unlimitedTime  = time.Duration(math.MaxInt64)
)

// runPhases does all the work that mutants have in the current batch.
func (r *runner) runPhases(ctx context.Context, mutants []*mutantState) error {
	for _, runPhase := range []func(context.Context, []*mutantState) error{
		r.runFastTests, r.rerunFailures, r.widenGraphForSurvivors, r.runReducedBinaries, r.runSharedBinaries, r.runOversubscribed, r.confirmResults,
	} {
		if err := runPhase(ctx, mutants); err != nil {
			return err
		}
	}
	return nil
}

// runPrioritizedTests runs the likely killers of m in each pending binary, and then the binaries that take at most maxBinaryTime.
func (r *runner) runPrioritizedTests(ctx context.Context, w worker, m *mutantState, options runOptions, maxBinaryTime time.Duration) error {
	for _, b := range m.orderByLikelihood(m.pendingBinaries) {
		for _, s := range r.selectLikelyKillers(b, m) {
			if !m.isRunnable() {
				return nil
			}
			if _, err := r.testMutant(ctx, w, m, s, options); err != nil {
				return err
			}
		}
	}
	return r.runPendingBinaries(ctx, w, m, options, maxBinaryTime)
}

// runPendingBinaries runs binaries in full and in their own test order, as go test does.
func (r *runner) runPendingBinaries(ctx context.Context, w worker, m *mutantState, options runOptions, maxBinaryTime time.Duration) error {
	for m.isRunnable() && m.pendingBinaries[0].elapsed <= maxBinaryTime {
		b := m.pendingBinaries[0]
		if passed, err := r.testMutant(ctx, w, m, b.selectAll(), options); err != nil || !passed {
			return err
		}
		r.markPassed(m, b)
	}
	return nil
}

// runFastTests is the first phase. It kills most mutants.
func (r *runner) runFastTests(ctx context.Context, mutants []*mutantState) error {
	runnable := filter(mutants, (*mutantState).isRunnable)
	return r.newWorkerPool(r.Workers, "running fast tests", len(runnable)).forEach(ctx, runnable, func(ctx context.Context, w worker, m *mutantState) error {
		return r.runPrioritizedTests(ctx, w, m, runOptions{deferRerun: true}, slowBinaryTime)
	})
}

// widenGraphForSurvivors lists all test binaries once a survivor is likely, so that it can be reported as soon as it has passed them.
func (r *runner) widenGraphForSurvivors(ctx context.Context, mutants []*mutantState) error {
	if len(filterByState(mutants, stateQueued)) == 0 {
		return nil
	}
	return r.widenGraph(ctx)
}

// runOversubscribed runs more binaries than there are CPUs, because slow tests often wait for a timer.
// Only a pass counts in this phase: a failure is rerun under normal load.
func (r *runner) runOversubscribed(ctx context.Context, mutants []*mutantState) error {
	oversubscription, runnable := r.MaxIOWorkers/r.Workers, filter(mutants, (*mutantState).isRunnable)
	// Tests that spin until a deadline look CPU-bound. With many mutants it pays to measure whether they are.
	if len(runnable) < 3*r.MaxIOWorkers {
		runnable = filter(runnable, func(m *mutantState) bool { return m.pendingBinaries[0].isIOBound() })
	}
	if oversubscription == 1 || len(runnable) <= r.Workers {
		return nil
	}
	// slowdownBalance counts the mutants whose runs the load slowed down, minus the others.
	var slowdownBalance atomic.Int64
	return r.newWorkerPool(r.MaxIOWorkers, "running slow tests", len(runnable)).forEach(ctx, runnable, func(ctx context.Context, w worker, m *mutantState) error {
		if slowdownBalance.Load() > 0 {
			return nil
		}
		startTime, expectedTime := time.Now(), time.Duration(0)
		for _, b := range m.pendingBinaries {
			expectedTime += b.elapsed
		}
		err := r.runPendingBinaries(ctx, w, m, runOptions{oversubscription: oversubscription}, unlimitedTime)
		if time.Since(startTime) > expectedTime*time.Duration(oversubscription)*3/4 {
			slowdownBalance.Add(1)
		} else {
			slowdownBalance.Add(-1)
		}
		return err
	})
}

// confirmResults runs the remaining test binaries of the batch, and reruns the mutants that exceeded a
// provisional limit with the final limits. Mutants whose tests sleep use no CPU, so they run on additional workers.
func (r *runner) confirmResults(ctx context.Context, mutants []*mutantState) error {
	for {
		remaining := filter(mutants, (*mutantState).hasPendingWork)
		if len(remaining) == 0 {
			return nil
		}
		finalOptions := runOptions{limitKind: shortLimits, cpuGracePeriod: computeCPUGracePeriod(len(filterByState(mutants, stateLimitExceeded)))}
		if r.isStrict || r.Timeout > 0 {
			finalOptions = runOptions{limitKind: fullLimits}
		}
		resume := func(ctx context.Context, w worker, m *mutantState) error {
			return r.resumeMutant(ctx, w, m, finalOptions)
		}

		cpuBound, blocked, cpuWorkerCount := scheduleConfirmation(remaining, r.Workers, r.MaxIOWorkers)
		cpuPool, ioPool := r.newWorkerPool(r.MaxIOWorkers, "confirming the results", len(remaining)).split(cpuWorkerCount)
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return cpuPool.forEach(ctx, cpuBound, resume) })
		group.Go(func() error { return ioPool.forEach(ctx, blocked, resume) })
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

// scheduleConfirmation divides mutants between the first cpuWorkerCount workers and the others, up to maxIOWorkers.
func scheduleConfirmation(mutants []*mutantState, workers, maxIOWorkers int) (cpuBound, blocked []*mutantState, cpuWorkerCount int) {
	isBlocked := func(m *mutantState) bool { return m.state == stateBlocked || m.state == stateAwaitingSetup }
	blocked, cpuBound = filter(mutants, isBlocked), filter(mutants, func(m *mutantState) bool { return !isBlocked(m) })
	// The longest go first, so that no worker runs alone at the end.
	slices.SortStableFunc(cpuBound, func(a, b *mutantState) int { return cmp.Compare(b.estimateRemainingTime(), a.estimateRemainingTime()) })
	cpuWorkerCount = min(workers, len(cpuBound))
	if cpuWorkerCount == maxIOWorkers {
		return append(blocked, cpuBound...), nil, cpuWorkerCount
	}
	return cpuBound, blocked, cpuWorkerCount
}

func filterByState(mutants []*mutantState, s state) []*mutantState {
	return filter(mutants, func(m *mutantState) bool { return m.state == s })
}

// resumeMutant does the remaining work of m, unless m exceeds a provisional limit.
func (r *runner) resumeMutant(ctx context.Context, w worker, m *mutantState, finalOptions runOptions) (err error) {
	previous, options := m.state, runOptions{}
	m.state = stateQueued
	switch previous {
	case stateLimitExceeded, stateBlocked:
		options = finalOptions
		if options.limitKind == fullLimits {
			err = r.runOtherBinaries(ctx, w, m)
		}
		if err == nil && m.state == stateQueued {
			err = r.rerunWithFinalLimits(ctx, w, m, previous == stateBlocked, options)
		}
	case stateAwaitingSetup:
		_, err = r.testMutant(ctx, w, m, m.lastRun.selection, options)
	case stateKillerSuspected:
		if s := r.selectKiller(m.lastRun); !s.isWholeBinary() {
			_, err = r.testMutant(ctx, w, m, s, options)
		}
	}
	if err == nil {
		err = r.runPendingBinaries(ctx, w, m, options, unlimitedTime)
	}
	if err != nil || m.state != stateQueued {
		return err
	}
	return r.runSeparateBuilds(ctx, w, m, finalOptions)
}

// runOtherBinaries runs the fast pending binaries in which m has not exceeded a limit. A kill there saves the wait for the full limit.
func (r *runner) runOtherBinaries(ctx context.Context, w worker, m *mutantState) error {
	exceeded := m.lastRun
	for _, b := range filter(m.pendingBinaries, func(b *testBinary) bool { return b != exceeded.selection.binary && b.elapsed < baseTimeout/8 }) {
		passed, err := r.testMutant(ctx, w, m, b.selectAll(), runOptions{})
		if err != nil || m.state == stateDone {
			return err
		}
		if m.state, m.lastRun = stateQueued, exceeded; passed {
			r.markPassed(m, b)
		}
	}
	return nil
}

// rerunWithFinalLimits repeats m.lastRun, if that was part of a binary. It validates the selection first, because the run may be long.
func (r *runner) rerunWithFinalLimits(ctx context.Context, w worker, m *mutantState, wasBlocked bool, options runOptions) error {
	s := m.lastRun.selection
	s, err := r.validateSelection(ctx, w, s.binary.addSetupTests(s, "", instrument.AllState))
	if err == nil && wasBlocked {
		err = r.probeDeadlock(ctx, w, m, s)
	}
	if err == nil && m.state == stateQueued && !s.isWholeBinary() {
		_, err = r.testMutant(ctx, w, m, s, options)
	}
	return err
}
