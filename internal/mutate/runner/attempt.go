package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// runOptions are the limits and the scheduling flags of a run with a mutant.
type runOptions struct {
	limitKind limitKind
	// cpuGracePeriod is the CPU time that a run with shortLimits gets after it has exceeded its step limit.
	cpuGracePeriod time.Duration
	// oversubscription is the number of runs that share each CPU.
	oversubscription int
	// isExclusive keeps other runs of the binary from being concurrent.
	isExclusive bool
	// deferRerun postpones a rerun that is exclusive or mostly sleeps, and so would hold up the other workers.
	deferRerun bool
	// separateBuild is the path of an executable that has only this mutant. Empty means the instrumented build.
	separateBuild string
	// adjust, if set, changes the request before it runs.
	adjust func(*runRequest)
}

// A mutantRun is the result of one run with a mutant.
type mutantRun struct {
	runResult
	violation violation
}

func (r mutantRun) passed() bool { return r.runResult.passed() && r.violation.reason == "" }

// runMutant runs s with m active.
func (r *runner) runMutant(ctx context.Context, w worker, m *mutantState, s *selection, options runOptions) (mutantRun, error) {
	b, limits := s.binary, r.getLimits(m, s, options)
	request := r.newMutantRequest(m, s, limits, options)
	run, err := b.execute(ctx, w, request, options.isExclusive)
	violation := limits.findViolation(run)
	mayBeStarved := run.Status == sandbox.TimedOut && limits.kind != provisionalLimits && !limits.isCPUTimeExceeded(run.Result)
	if err == nil && mayBeStarved && !b.isUninstrumentable {
		var unmutated runResult
		unmutated, err = r.runUnmutated(ctx, w, s)
		if err == nil && isStarved(run.Result, unmutated.Result) {
			request.timeout = max(4*request.timeout, 10*unmutated.Elapsed)
			run, err = b.execute(ctx, w, request, options.isExclusive)
			if run.Status != sandbox.TimedOut {
				violation = limits.findViolation(run)
			}
		}
	}
	if err != nil {
		return mutantRun{}, err
	}
	if slices.Contains(request.args, failFastFlag) && run.passedAfterFailure() && !slices.Contains(r.Tool.Flags.Binary, failFastFlag) {
		b.disableFailFast.Store(true)
		return r.runMutant(ctx, w, m, s, options)
	}
	if run.discardedFailure() {
		m.passReason = "a test of " + b.ImportPath + " fails, but TestMain discards the exit code"
	}
	// An infinite loop in another goroutine does not keep the tests from passing, unless they wait for it.
	if run.hasEvent(instrument.TestStalled) && m.mutantSwitch != nil && m.mutantSwitch.CountVisits(run.events, nil) > 0 {
		if line, isInfinite := instrument.FindInfiniteLoop(m.Mutant); isInfinite {
			violation.reason, violation.isFinal = fmt.Sprintf("the loop on line %d does not end: it has no exit, and its condition stays true", line), true
		}
	}
	b.cached.recordInputs(run, m)
	r.Progress.addTestTimes(s, request.config.OmittedTests, run.Elapsed)
	return mutantRun{run, violation}, nil
}

func (r *runner) getLimits(m *mutantState, s *selection, options runOptions) limits {
	const compileTimeoutPerPackage = 5 * time.Second
	b, l := s.binary, computeLimits(s.getUsage(), options, r.Timeout)
	if r.KillerPackages != nil {
		// A timeout is no kill, so a run that loops gets little more than the time of its remaining tests.
		l.cpuGracePeriod = min(l.cpuGracePeriod, minCPUGracePeriod/4+b.cpuTime)
	}
	if b.needsMutatedFile(m) {
		// A go command in a test may have to compile the mutant and every package that imports it.
		l.extend(time.Duration(len(r.Graph.Dependents(m.File.Package.ImportPath))) * compileTimeoutPerPackage)
	} else if b.subprocessOverlay != nil {
		// Any test may be the first to compile the instrumented source in the worker's copy.
		l.extend(2 * b.elapsed)
	}
	return l
}

func (r *runner) newMutantRequest(m *mutantState, s *selection, l limits, options runOptions) runRequest {
	request := s.newRequest(r.Tool.Flags, options.separateBuild)
	request.timeout, request.cpuTimeout, request.memoryLimit = l.timeout, l.cpuTimeout, l.memoryLimit
	request.config = instrument.RuntimeConfig{StepLimit: l.stepLimit, CPUGracePeriod: l.cpuGracePeriod}
	if l.kind != provisionalLimits {
		request.config.DeadlockCheckDelay = computeLimits(s.getUsage(), runOptions{}, 0).timeout
	}
	if m.mutantSwitch != nil && options.separateBuild == "" {
		request.config.Switches = []*instrument.Switch{m.mutantSwitch}
	}
	if s.binary.needsMutatedFile(m) {
		request.files, request.subprocessOverlay = map[string][]byte{m.File.Path: m.Apply()}, nil
	}
	if options.adjust != nil {
		options.adjust(&request)
	}
	return request
}

// A failure is a run of a selection that did not pass.
type failure struct {
	selection *selection
	// killer is the test that failed. It is empty if the binary failed outside any test, or exceeded a limit.
	killer        string
	exceededLimit bool
	// digest is [Result.FailureDigest].
	digest string
}

// testMutant runs s with m active, and reports whether the tests passed. If they did not,
// m has left stateQueued, or only a run of the whole binary can show whether the failure counts.
func (r *runner) testMutant(ctx context.Context, w worker, m *mutantState, s *selection, options runOptions) (passed bool, err error) {
	run, err := r.runMutant(ctx, w, m, s, options)
	if err != nil {
		return false, err
	}
	b, previous := s.binary, m.lastRun
	if run.passed() {
		m.lastRun = failure{}
		b.recordRunTime(s, run.Elapsed)
		return true, nil
	}
	if r.deferInconclusiveRun(m, s, run, options) {
		return false, nil
	}
	withSetup := b.addSetupTests(s, m.lastRun.killer, listObservedState(run.runResult))
	if withSetup != s && !withSetup.isWholeBinary() && options.deferRerun && withSetup.expectedTime > slowBinaryTime && b.isIOBound() {
		m.state, m.lastRun.selection = stateAwaitingSetup, withSetup
		return false, nil
	}
	validated, err := r.validateSelection(ctx, w, withSetup)
	switch {
	case err != nil || validated != s && validated.isWholeBinary():
		return false, err
	case validated != s:
		return r.testMutant(ctx, w, m, validated, options)
	case run.violation.reason != "":
		r.markDetected(m, b, Result{Status: Timeout, Reason: run.violation.reason}, run.violation.isFinal)
		return false, nil
	}
	return r.handleFailure(ctx, w, m, run.runResult, m.lastRun.repeats(previous), options)
}

// deferInconclusiveRun stores run, which did not pass, in m.lastRun. If it cannot
// decide the status of m, it moves m to the state that says why, and returns true.
func (r *runner) deferInconclusiveRun(m *mutantState, s *selection, run mutantRun, options runOptions) bool {
	b := s.binary
	if run.violation.reason == "" {
		m.lastRun = failure{selection: s, killer: b.findKiller(run.runResult)}
		m.lastRun.digest = hashFailureMessages(run.Output, m.lastRun.killer)
		if options.oversubscription > 0 {
			b.recordKill(m, m.lastRun)
			m.state = stateKillerSuspected
		}
		return options.oversubscription > 0
	}
	m.lastRun = failure{selection: s, exceededLimit: true}
	if options.limitKind != provisionalLimits || run.violation.isFinal {
		return false
	}
	m.state = stateLimitExceeded
	// CPUTime excludes a subprocess that was killed with the run.
	if isIdle(run.Result) && !b.startsPrograms {
		m.state = stateBlocked
	}
	return true
}

// repeats reports whether the same test of the same binary failed in previous.
func (f failure) repeats(previous failure) bool {
	return previous.selection != nil && !previous.exceededLimit && previous.selection.binary.Package == f.selection.binary.Package && previous.killer == f.killer
}

// handleFailure kills m with m.lastRun, or first reruns that failure. It reports whether such a rerun passed.
func (r *runner) handleFailure(ctx context.Context, w worker, m *mutantState, run runResult, isRepeated bool, options runOptions) (passed bool, err error) {
	f, b := m.lastRun, m.lastRun.selection.binary
	b.recordKill(m, f)
	// A test that does not execute the mutant is the likeliest to have failed by chance.
	isNonCoveringTest := f.killer != "" && options.separateBuild == "" && !b.coverage.isCoveredBy(m.getChangedPoints(), f.killer) && !b.needsMutatedFile(m)
	isCheapToRerun := run.CPUTime < 50*time.Millisecond && run.Elapsed < 500*time.Millisecond && r.isSmallJob()
	mayCollide := r.SharesFiles || run.hasEvent(instrument.ExternalAccess)
	options.isExclusive = r.isStrict && r.MaxIOWorkers > 1 && (isCheapToRerun || mayCollide)
	switch {
	case isRepeated && !options.isExclusive:
		r.markKilled(m, f, r.isStrict || !mayCollide)
	case f.digest != "" && f.digest == r.EarlierKills[m.Mutant].FailureDigest && !mayCollide:
		r.markKilled(m, f, true)
	case !r.isStrict && !isNonCoveringTest:
		r.markKilled(m, f, false)
	case options.isExclusive && options.deferRerun:
		m.state = stateFailureUnconfirmed
	default:
		return r.confirmFailure(ctx, w, m, options)
	}
	return false, nil
}

func (r *runner) markKilled(m *mutantState, f failure, isConfirmed bool) {
	b := f.selection.binary
	result := Result{Status: Killed, KilledBy: b.qualify(f.killer), FailureDigest: f.digest}
	if f.killer == "" {
		result = Result{Status: Killed, Reason: "the test binary of " + b.ImportPath + " fails outside any test, or crashes"}
	}
	b.cached.storeKiller(m, f.killer)
	r.markDetected(m, b, result, isConfirmed)
}

// probeDeadlock reruns a blocked mutant without the timer of -test.timeout, which
// keeps the Go runtime from reporting a deadlock. Only a deadlock counts in that run.
func (r *runner) probeDeadlock(ctx context.Context, w worker, m *mutantState, s *selection) error {
	dependencies, isComplete := r.Graph.ListTestDependencies(s.binary.Package)
	run, err := r.runMutant(ctx, w, m, s, runOptions{adjust: func(request *runRequest) {
		request.args = filter(request.args, func(arg string) bool { return arg != formatTimeoutFlag(r.Tool.Flags) })
		request.config.DeadlockCheckDelay, request.timeout = request.timeout/2, 2*request.timeout
		request.config.IgnoresCgo = isComplete && !slices.ContainsFunc(dependencies, usesCgo)
	}})
	if run.violation.isFinal {
		r.markDetected(m, s.binary, Result{Status: Timeout, Reason: run.violation.reason}, true)
	}
	return err
}
