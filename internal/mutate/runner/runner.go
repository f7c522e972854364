// Package runner gives each mutant the result that go test would give with only
// that mutant applied, and runs as few tests as that requires.
//
// Test binaries whose results are not cached (cache.go) are built in batches (batch.go). Each runs
// once with no mutant (baseline.go), which records the coverage of each test and the shared state
// that it changes (coverage.go). In the order of schedule.go, the mutants then pass through the phases of phases.go, which move them
// between the states of mutant_state.go. Survivors avoid slow tests (reduction.go) or share them (shared_runs.go).
// All builds and processes go through an executor (executor.go).
package runner

import (
	"context"
	"slices"
	"time"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// A Job is the mutants to test, and where to test them.
type Job struct {
	Tool    *gotool.Go
	Graph   *gotool.Graph
	Sandbox *sandbox.Sandbox
	// Mutants is ordered by package and file.
	Mutants []*mutant.Mutant
	// RequiredTests lists packages of Graph whose tests must pass on unmutated code, even if no mutant needs them.
	RequiredTests []*gotool.Package
	// KillerPackages, if not nil, says that the caller needs only the kills by the tests of these packages.
	KillerPackages []*gotool.Package
	// EarlierKills holds kills in another revision. Their tests run first, and a failure with the same messages needs no rerun.
	EarlierKills map[*mutant.Mutant]Result

	// Workers is the number of concurrent test processes. MaxIOWorkers is that number for tests that mostly wait.
	Workers, MaxIOWorkers int
	// SharesFiles is set if tests can write outside their copies, so that concurrent runs may collide there.
	SharesFiles bool
	// Timeout is the limit of a run with a mutant. Zero derives it from the baseline.
	Timeout time.Duration
	// CanPass reports whether the gate may pass with the given counts of mutants. Kills are repeated, and
	// timeouts get the full limit, only if it may. With nil they always are.
	CanPass func(detectedCount, undetectedCount int) bool
	// AllowsSharedRuns lets survivors of a large job share runs, if CanPass shows that the exit code does not depend on them.
	AllowsSharedRuns bool
	// Cache stores results and killers between runs. The zero value disables that.
	Cache cache.Cache

	Progress *Progress
	// OnSurvivor, if set, is called as soon as a mutant has survived, possibly concurrently.
	OnSurvivor func(*mutant.Mutant)
}

// A runner is the state of one job.
type runner struct {
	Job
	executor executor
	workers  []worker
	cache    *resultCache
	mutants  []*mutantState
	// packages and mutatedFiles list the packages and the paths of the files that have mutants.
	packages     []*load.Package
	mutatedFiles []string
	// isStrict is set while every detection must be confirmed.
	isStrict bool

	runtimePaths instrument.RuntimePaths
	// overlay is the instrumented source. It is nil if the code does not compile with any instrumentation.
	overlay map[string][]byte
	// buildToolUsers caches [runner.findBuildToolUsers].
	buildToolUsers map[*gotool.Package]int
	// binaries lists the test binaries of the graph, nearest first. queue holds those that no batch has had.
	binaries, queue []*testBinary
	// openBatches lists the batches whose executables are on disk, nearest first.
	openBatches []*batch
}

// Run returns a result for each mutant of job. With an error, some are [Pending].
// If ctx has a deadline, the likeliest survivors are tested first.
func Run(ctx context.Context, job Job) ([]Result, error) {
	if len(job.Mutants)+len(job.RequiredTests) == 0 {
		return nil, nil
	}
	return newRunner(job, &sandboxExecutor{tool: job.Tool, sandbox: job.Sandbox}).run(ctx)
}

func newRunner(job Job, executor executor) *runner {
	r := &runner{Job: job, executor: executor}
	for _, m := range job.Mutants {
		r.mutants = append(r.mutants, newMutantState(m))
		r.packages, r.mutatedFiles = append(r.packages, m.File.Package), append(r.mutatedFiles, m.File.Path)
	}
	r.packages, r.mutatedFiles = slices.Compact(r.packages), slices.Compact(r.mutatedFiles)
	r.isStrict = job.CanPass == nil || r.isSmallJob()
	for i := range max(job.Workers, job.MaxIOWorkers) {
		r.workers = append(r.workers, executor.newWorker(i))
	}
	var module *gotool.Module
	if len(r.packages) > 0 {
		module = r.packages[0].Module
	} else {
		module = job.RequiredTests[0].Module
	}
	r.runtimePaths = executor.getRuntimePaths(module.Path, module.Dir)
	r.cache = newResultCache(job, executor.getEnvironment(), module.Dir)
	return r
}

func (r *runner) run(ctx context.Context) ([]Result, error) {
	for _, w := range r.workers {
		defer w.close()
	}
	stopSaving := r.cache.saveInBackground()
	defer stopSaving()

	r.instrumentMutants(r.mutants)
	err := r.runBatches(ctx)
	// The confirmation of one kind of result can make the other kind decide the exit code.
	for range 2 {
		if unconfirmed := r.findDecisiveMutants(); err == nil && len(unconfirmed) > 0 {
			r.isStrict = true
			r.reopen(unconfirmed)
			err = r.runBatches(ctx)
		}
	}
	results := make([]Result, len(r.mutants))
	for i, m := range r.mutants {
		results[i] = m.result
	}
	return results, err
}

// findDecisiveMutants returns the mutants whose results are unconfirmed, if confirmation could change whether the gate passes.
func (r *runner) findDecisiveMutants() []*mutantState {
	detectedCount, undetectedCount := r.countResults(Killed, Timeout), r.countResults(Survived, NoCoverage)
	shared := filter(r.mutants, func(m *mutantState) bool { return m.result.Status == Survived && m.hasSharedRun })
	switch {
	case r.CanPass == nil || !r.CanPass(detectedCount+len(shared), undetectedCount-len(shared)):
		return nil
	case r.CanPass(detectedCount, undetectedCount):
		return filter(r.mutants, func(m *mutantState) bool { return m.result.isDetected() && !m.result.IsConfirmed })
	}
	return shared
}

// widenGraph lists the rest of a narrow graph, and queues its test binaries.
func (r *runner) widenGraph(ctx context.Context) error {
	if !r.Graph.IsNarrow() {
		return nil
	}
	if err := r.Graph.Widen(ctx); err != nil {
		return err
	}
	r.buildToolUsers = nil
	r.addBinaries()
	return nil
}

// isSmallJob reports whether there are so few mutants that extra runs for each cost little.
func (r *runner) isSmallJob() bool { return len(r.mutants) < 64 }

// markDetected finishes m with a result from b. isConfirmed is false for a single failure or a short limit.
func (r *runner) markDetected(m *mutantState, b *testBinary, result Result, isConfirmed bool) {
	result.IsConfirmed = isConfirmed
	r.applyOutcome(m, b, outcome{Result: result})
	b.cached.storeOutcome(m, outcome{Result: result})
}

// markPassed records that m has passed the instrumented build of b.
func (r *runner) markPassed(m *mutantState, b *testBinary) {
	m.pendingBinaries = filter(m.pendingBinaries, func(other *testBinary) bool { return other != b })
	if slices.Contains(m.separateBuildBinaries, b) {
		return
	}
	passed := outcome{Coverage: b.getCoverageLevel(m), Reason: m.passReason, IsShared: m.hasSharedRun}
	for _, t := range b.coverage.findCoveringTests(m.getReachedPoints()) {
		passed.CoveredBy = append(passed.CoveredBy, b.qualify(t.name))
	}
	r.applyOutcome(m, b, passed)
	b.cached.storeOutcome(m, passed)
}

// applyOutcome adds what b says about m, which may finish m.
func (r *runner) applyOutcome(m *mutantState, b *testBinary, o outcome) {
	if o.Status == "" {
		m.addPass(b, o)
		r.finishIfUndetected(m)
		return
	}
	m.state, m.result, m.decidingBinary = stateDone, o.Result, b
	if o.isDetected() {
		r.Progress.Detected.Add(1)
	}
}

// finishIfUndetected finishes m if it has passed every test binary that could observe it.
func (r *runner) finishIfUndetected(m *mutantState) {
	if m.state == stateDone || r.Graph.IsNarrow() || slices.ContainsFunc(r.binaries, func(b *testBinary) bool { return b.isPendingFor(m) }) {
		return
	}
	m.markUndetected()
	if m.result.Status == Survived && r.OnSurvivor != nil && !m.isReported {
		m.isReported = true
		r.OnSurvivor(m.Mutant)
	}
}

// reopen withdraws the results of mutants, and the passes of those that have shared a run.
func (r *runner) reopen(mutants []*mutantState) {
	for _, m := range mutants {
		if m.result.isDetected() {
			r.Progress.Detected.Add(-1)
		}
		if m.hasSharedRun {
			m.passedPackages, m.coveredBy, m.hasSharedRun = map[*gotool.Package]bool{}, nil, false
		}
		m.state, m.result, m.pendingBinaries, m.separateBuildBinaries = stateQueued, Result{Status: Pending}, nil, nil
	}
}

func (r *runner) countResults(statuses ...Status) int {
	return len(filter(r.mutants, func(m *mutantState) bool { return slices.Contains(statuses, m.result.Status) }))
}

func (r *runner) listUnfinished() []*mutantState {
	return filter(r.mutants, func(m *mutantState) bool { return m.state != stateDone })
}

// filter returns a new slice with the items that satisfy keep.
func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
