package runner

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

// A selection is the tests of one run.
type selection struct {
	binary *testBinary
	// tests is empty for the whole binary.
	tests []*test
	// expectedTime is the duration of a run with no mutant.
	expectedTime time.Duration

	// validationLock guards validated, and is held while the selection runs with no mutant.
	validationLock *semaphore.Weighted
	// validated caches [runner.validateSelection].
	validated *selection
}

func (s *selection) isWholeBinary() bool { return len(s.tests) == 0 }

func (s *selection) listTests() []*test {
	if s.isWholeBinary() {
		return s.binary.coverage.tests
	}
	return s.tests
}

// maxPatternLength is below the 32,767 characters that Windows allows in a command line.
const maxPatternLength = 30_000

func (b *testBinary) selectAll() *selection { return b.selectTests(nil) }

// selectTests returns the one selection for tests. It is the whole binary if tests is empty or too long for -run.
func (b *testBinary) selectTests(tests []*test) *selection {
	tests = sortTests(tests)
	pattern := formatPattern(listNames(tests))
	if len(pattern) > maxPatternLength {
		return b.selectAll()
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.selections[pattern] == nil {
		s := &selection{binary: b, tests: tests, expectedTime: b.getOverhead() + sumElapsed(tests), validationLock: semaphore.NewWeighted(1)}
		if s.isWholeBinary() {
			s.expectedTime, s.validated = b.elapsed, s
		}
		b.selections[pattern] = s
	}
	return b.selections[pattern]
}

// getOverhead returns the part of the baseline run that was outside tests.
func (b *baseline) getOverhead() time.Duration { return max(b.elapsed-b.coverage.testTime, 0) }

// formatPattern returns a value for -run or -skip that matches exactly names.
func formatPattern(names []string) string { return "^(" + strings.Join(names, "|") + ")$" }

// extendPattern returns pattern, which may be empty, with names added.
func extendPattern(pattern string, names []string) string {
	return strings.TrimPrefix(pattern+"|"+formatPattern(names), "|")
}

// canSelectTests reports whether -run is free to use: it would override a user's -run that selects subtests.
func (r *runner) canSelectTests() bool { return !strings.Contains(r.Tool.Flags.Run, "/") }

// newRequest returns a run of the selection with no mutant, under the user's timeout.
// It runs separateBuild, or the instrumented build if that is empty.
func (s *selection) newRequest(flags gotool.Flags, separateBuild string) runRequest {
	b := s.binary
	request := runRequest{
		path: b.executable.path, dir: b.Dir, memoryLimit: b.memoryLimit, subprocessOverlay: b.subprocessOverlay,
		timeout: cmp.Or(flags.Timeout, unlimitedTime/2), config: instrument.RuntimeConfig{StepLimit: math.MaxInt64},
		args: []string{"-test.paniconexit0", formatTimeoutFlag(flags)},
	}
	if !b.disableFailFast.Load() {
		request.args = append(request.args, failFastFlag)
	}
	run, skip := flags.Run, flags.Skip
	if !s.isWholeBinary() {
		run = formatPattern(listNames(s.tests))
	}
	if separateBuild != "" {
		request.path = separateBuild
	} else if len(b.instrumentationSensitiveTests) > 0 {
		skip = extendPattern(skip, b.instrumentationSensitiveTests)
	}
	if run != "" {
		request.args = append(request.args, "-test.run="+run)
	}
	if skip != "" {
		request.args = append(request.args, "-test.skip="+skip)
	}
	request.args = append(request.args, flags.Binary...)
	return request
}

// newPartialRequest is newRequest for a run of the instrumented build without some tests, for which the others may wait forever.
func (s *selection) newPartialRequest(flags gotool.Flags) runRequest {
	request := s.newRequest(flags, "")
	request.timeout = min(request.timeout, baseTimeout+10*s.binary.elapsed)
	return request
}

func formatTimeoutFlag(flags gotool.Flags) string { return "-test.timeout=" + flags.Timeout.String() }

// addSetupTests returns s with the tests that set up state of one of kinds for killer, or for all of s if killer is not one of its tests.
func (b *testBinary) addSetupTests(s *selection, killer string, kinds instrument.StateKinds) *selection {
	tests := s.tests
	if i := slices.IndexFunc(tests, func(t *test) bool { return t.name == killer }); i >= 0 && tests[i].isSequential() {
		tests = tests[:i+1]
	}
	if len(tests) == 0 {
		return s
	}
	// The setup of the last test to run includes that of the others.
	last := tests[len(tests)-1]
	if i := slices.IndexFunc(tests, func(t *test) bool { return !t.isSequential() }); i >= 0 {
		last = tests[i]
	}
	missing := filter(b.coverage.findSetupTests(last, kinds), func(t *test) bool { return !slices.Contains(tests, t) })
	if len(missing) == 0 {
		return s
	}
	return b.selectTests(append(missing, tests...))
}

// listObservedState returns the kinds of state that run may have depended on.
func listObservedState(run runResult) instrument.StateKinds {
	if run.hasEvent(instrument.InputsTracked) && !run.hasEvent(instrument.PathOpened, instrument.PathStatted, instrument.ExternalAccess) {
		return instrument.MemoryState
	}
	return instrument.AllState
}

// selectKiller returns the killer of f with its setup tests, or the whole binary if it cannot be selected.
func (r *runner) selectKiller(f failure) *selection {
	b := f.selection.binary
	killer := b.coverage.testsByName[f.killer]
	if killer == nil || !r.canSelectTests() {
		return b.selectAll()
	}
	return b.addSetupTests(b.selectTests([]*test{killer}), f.killer, instrument.AllState)
}

// validateSelection returns s if it passes with no mutant, and otherwise the whole binary.
func (r *runner) validateSelection(ctx context.Context, w worker, s *selection) (*selection, error) {
	if err := s.validationLock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.validationLock.Release(1)
	if s.validated == nil {
		run, err := r.runUnmutatedCheckingFlakiness(ctx, w, s)
		if err != nil {
			return nil, err
		}
		s.validated = s
		if !run.passed() {
			s.validated = s.binary.selectAll()
		}
	}
	return s.validated, nil
}
