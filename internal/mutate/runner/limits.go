package runner

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

const (
	initialMemoryLimit = 1 << 30
	// A baseline that runs out of memory is retried with a higher limit, up to maxMemoryLimit.
	maxMemoryLimit = 1 << 40

	// The default timeout is baseTimeout plus ten times the baseline, in CPU time. A run may sleep for sleepTimeout.
	baseTimeout  = 10 * time.Second
	sleepTimeout = time.Minute

	minCPUGracePeriod = 100 * time.Millisecond
)

// usage is what a selection needs with no mutant.
type usage struct {
	elapsed time.Duration
	// binaryTime is the longer of the whole binary's elapsed time and CPU time.
	binaryTime  time.Duration
	stepCount   int64
	memoryLimit int64
}

func (s *selection) getUsage() usage {
	b := s.binary
	stepCount := b.coverage.overheadStepCount
	for _, t := range s.tests {
		stepCount += t.stepCount
	}
	if s.isWholeBinary() {
		stepCount += b.coverage.testStepCount
	}
	return usage{s.expectedTime, max(b.elapsed, b.cpuTime), stepCount, b.memoryLimit}
}

// A limitKind selects the limits of a run.
type limitKind int

const (
	// provisionalLimits only order the work: a mutant that exceeds them runs again with one of the others.
	provisionalLimits limitKind = iota
	// shortLimits decide a Timeout when the gate fails regardless.
	shortLimits
	// fullLimits decide it otherwise.
	fullLimits
)

// limits bound one run with a mutant.
type limits struct {
	kind limitKind
	// cpuTimeout is zero if only timeout applies.
	timeout, cpuTimeout time.Duration
	stepLimit           int64
	// cpuGracePeriod is the CPU time that the run gets after it has exceeded stepLimit.
	cpuGracePeriod time.Duration
	memoryLimit    int64
}

// computeLimits returns the limits of a run. userTimeout is zero if the user has set none.
func computeLimits(baseline usage, options runOptions, userTimeout time.Duration) limits {
	l := limits{kind: options.limitKind, stepLimit: 4_000 + 10*baseline.stepCount, memoryLimit: 2 * baseline.memoryLimit}
	defaultTimeout := (baseTimeout + 10*baseline.binaryTime).Round(time.Second)
	switch {
	case l.kind == provisionalLimits:
		l.timeout = (250*time.Millisecond + 4*baseline.elapsed) * time.Duration(max(options.oversubscription, 1))
		l.memoryLimit = baseline.memoryLimit
		if userTimeout > 0 {
			l.timeout = min(l.timeout, userTimeout)
		}
	case l.kind == shortLimits:
		l.timeout, l.cpuTimeout = defaultTimeout, (3*time.Second + options.cpuGracePeriod + 5*baseline.elapsed).Round(time.Second)
		// A loop that spins until a deadline has no typical step count, but it has a typical duration.
		l.cpuGracePeriod = (options.cpuGracePeriod + 2*baseline.elapsed).Round(10 * time.Millisecond)
	case userTimeout > 0:
		l.timeout, l.stepLimit = userTimeout, math.MaxInt64
	default:
		l.timeout, l.cpuTimeout, l.stepLimit = max(2*defaultTimeout, sleepTimeout), defaultTimeout, math.MaxInt64
	}
	return l
}

func (l *limits) extend(extraTime time.Duration) {
	l.timeout += extraTime
	if l.cpuTimeout > 0 {
		l.cpuTimeout += extraTime
	}
}

// computeCPUGracePeriod divides a fixed budget among loopCount mutants that have exceeded their step limits.
func computeCPUGracePeriod(loopCount int) time.Duration {
	const budget, maxPeriod = 2 * time.Second, time.Second
	return min(max(budget/time.Duration(max(loopCount, 1)), minCPUGracePeriod), maxPeriod)
}

// A violation is a limit that ended a run, or a proof that the run would not end. Its zero value is neither.
type violation struct {
	reason string
	// isFinal is set if a run with any other limits would give the same result.
	isFinal bool
}

// findViolation returns the violation that ended run. It does not know proofs about loops.
func (l limits) findViolation(run runResult) violation {
	name := "mutate.timeout"
	if l.kind == shortLimits {
		name = "the short limit of a run that fails regardless"
	}
	switch {
	case run.hasEvent(instrument.Deadlocked) || run.Status == sandbox.Failed && hasLine(run.Output, "fatal error: all goroutines are asleep - deadlock!"):
		return violation{"deadlock: a test waits for an event that no goroutine or timer can cause", true}
	case run.hasEvent(instrument.StepLimitExceeded):
		return violation{fmt.Sprintf("exceeded ten times the baseline's steps, and then %s of CPU time (%s)", l.cpuGracePeriod, name), false}
	case run.Status == sandbox.TimedOut && l.isCPUTimeExceeded(run.Result):
		return violation{fmt.Sprintf("exceeded %s of CPU time (%s)", l.cpuTimeout, name), l.kind == fullLimits}
	case run.Status == sandbox.TimedOut:
		return violation{fmt.Sprintf("exceeded %s of elapsed time (%s)", l.timeout, name), l.kind == fullLimits}
	case run.Status == sandbox.Failed && hasLine(run.Output, "panic: test timed out after"):
		return violation{"exceeded the -timeout of go test", l.kind != provisionalLimits}
	case run.Status == sandbox.OutOfMemory:
		return violation{fmt.Sprintf("exceeded the memory limit of %d GiB", l.memoryLimit>>30), l.kind != provisionalLimits}
	}
	return violation{}
}

func (l limits) isCPUTimeExceeded(run sandbox.Result) bool {
	return l.cpuTimeout > 0 && run.Elapsed < l.timeout
}

// hasLine reports whether a line of output starts with prefix. Output that a test quotes is indented.
func hasLine(output []byte, prefix string) bool {
	return slices.ContainsFunc(slices.Collect(bytes.Lines(output)), func(line []byte) bool { return bytes.HasPrefix(line, []byte(prefix)) })
}

// isStarved reports whether machine load may explain why run timed out: unmutated
// is slow too, or run had work to do and got little CPU time for it.
func isStarved(run, unmutated sandbox.Result) bool {
	isSlowUnmutated := 2*unmutated.Elapsed > run.Elapsed
	hasExtraWork := run.CPUTime > unmutated.CPUTime+run.Elapsed/20
	return isSlowUnmutated || hasExtraWork && 3*run.CPUTime < run.Elapsed
}

// isIdle reports whether run timed out while it used almost no CPU time.
func isIdle(run sandbox.Result) bool {
	return run.Status == sandbox.TimedOut && 16*run.CPUTime < run.Elapsed
}
