package runner

import (
	"cmp"
	"slices"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
)

// A state says what a mutant needs next. Every state but stateDone returns to stateQueued when a worker resumes the mutant.
type state int

const (
	// stateQueued: the mutant runs against its pending binaries, or waits for the next batch.
	stateQueued state = iota
	// stateFailureUnconfirmed: a test failed, and the exclusive rerun that confirms the failure is deferred.
	stateFailureUnconfirmed
	// stateKillerSuspected: a test failed in a run whose failures do not count, because of its load or its omitted tests.
	stateKillerSuspected
	// stateAwaitingSetup: a test failed alone, and has yet to fail after its setup tests, which mostly sleep.
	stateAwaitingSetup
	// stateLimitExceeded: a run exceeded a provisional limit while it used a CPU.
	stateLimitExceeded
	// stateBlocked: a run exceeded its provisional timeout while it was idle.
	stateBlocked
	// stateDone: the mutant has its result.
	stateDone
)

// A coverageLevel is the most that tests do with a mutant's code.
type coverageLevel int

const (
	notReached coverageLevel = iota
	reached
	// valueChanged means that the mutant would change a value, or that this is unknown.
	valueChanged
)

// A mutantState is a mutant with its remaining work. One worker at a time uses it.
type mutantState struct {
	*mutant.Mutant
	state  state
	result Result
	// decidingBinary is the binary that gave result, unless the mutant passed them all.
	decidingBinary *testBinary
	// isReported is set once [Job.OnSurvivor] has been called.
	isReported bool
	// mutantSwitch is nil if the mutant is not in the instrumented build.
	mutantSwitch *instrument.Switch

	// pendingBinaries are those of the current batch that the mutant has yet to pass.
	pendingBinaries []*testBinary
	// separateBuildBinaries must each pass in a build that has only this mutant.
	separateBuildBinaries []*testBinary
	// lastRun is the latest run that failed or exceeded a limit.
	lastRun failure

	// passedPackages holds the packages whose tests have passed. The other fields summarize those runs.
	passedPackages map[*gotool.Package]bool
	coverage       coverageLevel
	coveredBy      []string
	passReason     string
	hasSharedRun   bool
}

func newMutantState(m *mutant.Mutant) *mutantState {
	return &mutantState{Mutant: m, result: Result{Status: Pending}, passedPackages: map[*gotool.Package]bool{}}
}

func (m *mutantState) addPass(b *testBinary, passed outcome) {
	m.passedPackages[b.Package] = true
	m.coverage, m.coveredBy = max(m.coverage, passed.Coverage), append(m.coveredBy, passed.CoveredBy...)
	m.passReason, m.hasSharedRun = cmp.Or(m.passReason, passed.Reason), m.hasSharedRun || passed.IsShared
}

// markUndetected finishes a mutant that has passed every test binary.
func (m *mutantState) markUndetected() {
	m.state, m.result = stateDone, Result{Status: Survived, Reason: m.passReason, CoveredBy: slices.Sorted(slices.Values(m.coveredBy))}
	switch {
	case m.coverage == notReached:
		m.result = Result{Status: NoCoverage}
	case m.IsDestructive:
		m.result = Result{Status: Ignored}
	case m.coverage == reached:
		m.result.Reason = "no test has an input for which it changes a value"
	}
}

func (m *mutantState) isRunnable() bool { return m.state == stateQueued && len(m.pendingBinaries) > 0 }

func (m *mutantState) hasPendingWork() bool {
	return m.state != stateDone && len(m.pendingBinaries)+len(m.separateBuildBinaries) > 0
}

func (m *mutantState) getReachedPoints() []instrument.CoveragePoint {
	if m.mutantSwitch == nil {
		return nil
	}
	return m.mutantSwitch.ReachedPoints
}

func (m *mutantState) getChangedPoints() []instrument.CoveragePoint {
	if m.mutantSwitch == nil {
		return nil
	}
	return m.mutantSwitch.ChangedPoints
}

// assignTestBinaries lists those of binaries that m has yet to run against.
func (m *mutantState) assignTestBinaries(binaries []*testBinary) {
	for _, b := range filter(binaries, func(b *testBinary) bool { return b.isPendingFor(m) }) {
		if b.needsSeparateBuild(m) {
			m.separateBuildBinaries = append(m.separateBuildBinaries, b)
		}
		if b.needsInstrumentedRun(m) {
			m.pendingBinaries = append(m.pendingBinaries, b)
		}
	}
}

// needsInstrumentedRun is false for a destructive mutant, which is never activated. So is needsSeparateBuild.
func (b *testBinary) needsInstrumentedRun(m *mutantState) bool {
	return !m.IsDestructive && (b.coversPoints(m, m.getChangedPoints()) || b.needsMutatedFile(m) && !b.needsSeparateBuild(m))
}

func (b *testBinary) needsSeparateBuild(m *mutantState) bool {
	return !m.IsDestructive && b.lacksReliableSwitch(m)
}

// lacksReliableSwitch reports whether b may execute the code of m, and its instrumented build cannot test m.
func (b *testBinary) lacksReliableSwitch(m *mutantState) bool {
	return b.linksMutant(m) && (m.mutantSwitch == nil || b.failsWhenInstrumented()) && b.mayExecute(m)
}

// coversPoints reports whether b has the switch of m, and its baseline covered one of points.
func (b *testBinary) coversPoints(m *mutantState, points []instrument.CoveragePoint) bool {
	hasSwitch := (b.linksMutant(m) || slices.Contains(b.compiledFiles, m.File.Path)) && !b.isUninstrumentable
	return hasSwitch && b.coverage.isCovered(points)
}

func (b *testBinary) getCoverageLevel(m *mutantState) coverageLevel {
	switch {
	// A test that reads the file and starts no program does not execute the mutant.
	case b.lacksReliableSwitch(m) || b.coversPoints(m, m.getChangedPoints()) || b.needsMutatedFile(m) && b.startsPrograms:
		return valueChanged
	case b.coversPoints(m, m.getReachedPoints()):
		return reached
	}
	return notReached
}

// orderByLikelihood returns binaries with the likeliest to kill the mutant first: one that killed it in an earlier run, then that of its own package.
func (m *mutantState) orderByLikelihood(binaries []*testBinary) []*testBinary {
	getRank := func(b *testBinary) int {
		switch {
		case b.cached.getKiller(m) != "":
			return 0
		case b.Package == m.File.Package.Package:
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(binaries), func(a, b *testBinary) int { return getRank(a) - getRank(b) })
}

// estimateRemainingTime is a rough figure, used only to order mutants.
func (m *mutantState) estimateRemainingTime() (remaining time.Duration) {
	const buildTime = time.Second
	if m.state == stateLimitExceeded {
		remaining = baseTimeout
	}
	for _, b := range m.separateBuildBinaries {
		remaining += buildTime + b.elapsed
	}
	return remaining
}
