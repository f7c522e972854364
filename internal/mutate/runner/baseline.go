package runner

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// runUnmutated runs s with no mutant.
func (r *runner) runUnmutated(ctx context.Context, w worker, s *selection) (runResult, error) {
	if s.isWholeBinary() {
		return s.binary.execute(ctx, w, s.newRequest(r.Tool.Flags, ""), false)
	}
	return s.binary.execute(ctx, w, s.newPartialRequest(r.Tool.Flags), false)
}

// newBaselineRequest returns a run of the whole binary that records coverage, and continues after a failure.
func (r *runner) newBaselineRequest(b *testBinary) runRequest {
	request := (&selection{binary: b}).newRequest(r.Tool.Flags, "")
	request.watchedFiles = r.mutatedFiles
	request.args = slices.DeleteFunc(request.args, func(arg string) bool { return arg == failFastFlag })
	request.config = instrument.RuntimeConfig{RecordsCoverage: true}
	if len(b.linkedPackages) > 0 {
		// More snapshots attribute changes to fewer tests, which shortens the runs of each mutant.
		request.config.Layout, request.config.SnapshotBudget = b.executable.layout, 100*time.Millisecond+time.Duration(len(r.mutants))*time.Millisecond/2
	}
	return request
}

// runBaseline fills in b.baseline. It returns a *BaselineError if the tests fail without instrumentation too.
func (r *runner) runBaseline(ctx context.Context, w worker, b *testBinary, overlay *subprocessOverlay) error {
	for {
		run, err := w.run(ctx, r.newBaselineRequest(b))
		if err != nil {
			return err
		}
		// The runtime aborts a heap dump if it catches a goroutine as that enters a system call.
		if !run.passed() && b.executable.layout != nil && bytes.Contains(run.Output, []byte("debug.WriteHeapDump")) {
			b.executable.layout = nil
			continue
		}
		b.recordExpectedFailures(run)
		b.coverage = parseCoverage(run)
		b.elapsed, b.cpuTime = run.Elapsed-b.coverage.snapshotTime, max(run.CPUTime-b.coverage.snapshotTime, 0)
		b.openedFiles = append(b.openedFiles, run.OpenedFiles...)
		if !run.OpenedFilesKnown && b.mayReadSource {
			b.openedFiles = r.mutatedFiles
		}
		isUnaffected := len(b.linkedPackages) == 0 && len(b.openedFiles) == 0
		switch {
		case b.isRequired && run.discardedFailure():
			return r.newBaselineError(b, run, "fails, although TestMain discards the exit code,")
		case run.passed() && !isUnaffected && r.Timeout > 0 && b.elapsed >= r.Timeout:
			return fmt.Errorf("the timeout of %s is too short: the tests of %s take %s on unmutated code", r.Timeout, b.ImportPath, b.elapsed.Round(time.Millisecond))
		case run.passed() || isUnaffected && !b.isRequired:
			b.cached.recordBaseline(run, b.coverage.tests, run.passed() && !run.discardedFailure() && !b.failsWhenInstrumented())
			return r.trySubprocessOverlay(ctx, w, b, overlay)
		case run.Status == sandbox.OutOfMemory && b.memoryLimit < maxMemoryLimit:
			b.memoryLimit *= 4
			continue
		}
		if err := r.verifyInstrumentationFailure(ctx, w, b, run); err != nil {
			return err
		}
		failedTests := parseFailedTests(run.Output)
		b.isUninstrumentable = len(failedTests) == 0 || len(b.instrumentationSensitiveTests) > 0
		if b.isUninstrumentable {
			b.cached.recordBaseline(run, b.coverage.tests, false)
			return nil
		}
		b.instrumentationSensitiveTests = failedTests
	}
}

// verifyInstrumentationFailure returns a *BaselineError unless b, whose run failed,
// fails every time with instrumentation and passes every time without.
func (r *runner) verifyInstrumentationFailure(ctx context.Context, w worker, b *testBinary, failed runResult) error {
	const maxRounds, maxDuration = 8, 5 * time.Second
	if failed.Status == sandbox.TimedOut {
		return r.newBaselineError(b, failed, "fails")
	}
	whole := &selection{binary: b}
	return r.withSeparateBuild(ctx, w, b, buildRequest{}, func(path string) error {
		for startTime, round := time.Now(), 0; round == 0 || round < maxRounds && time.Since(startTime) < maxDuration; round++ {
			plain, err := w.run(ctx, whole.newRequest(r.Tool.Flags, path))
			switch {
			case err != nil:
				return err
			case !plain.passed() && round == 0:
				return r.newBaselineError(b, failed, "fails")
			case !plain.passed():
				return r.newFlakyError(b, failed)
			}
			instrumented, err := w.run(ctx, r.newBaselineRequest(b))
			if err != nil {
				return err
			}
			if instrumented.passed() {
				return r.newFlakyError(b, failed)
			}
		}
		return nil
	})
}

// A BaselineError reports tests that fail on unmutated code.
type BaselineError struct {
	ImportPath string
	// Tests is empty if the binary fails outside any test.
	Tests []string
	// Output is the start of what the binary printed.
	Output string
	// IsFlaky is set if the tests also passed.
	IsFlaky bool

	// problem is a predicate, such as "fails".
	problem string
	// skipPattern is a value for -skip that adds Tests to those that the user skips.
	skipPattern string
}

func (e *BaselineError) Error() string {
	output := "    " + strings.ReplaceAll(e.Output, "\n", "\n    ")
	if len(e.Tests) == 0 {
		return fmt.Sprintf("baseline failed: the test binary of %s %s on unmutated code, outside any test:\n%s", e.ImportPath, e.problem, output)
	}
	return fmt.Sprintf("baseline failed: %s in %s %s on unmutated code:\n%s\nFix the test, or skip it by ending the command with: -- -skip '%s'",
		strings.Join(e.Tests, ", "), e.ImportPath, e.problem, output, e.skipPattern)
}

func (r *runner) newFlakyError(b *testBinary, failed runResult) *BaselineError {
	problem := "is flaky, or needs --workers 1: it both passed and failed"
	if r.MaxIOWorkers == 1 {
		problem = "is flaky: it both passed and failed"
	}
	err := r.newBaselineError(b, failed, problem)
	err.IsFlaky = true
	return err
}

func (r *runner) newBaselineError(b *testBinary, failed runResult, problem string) *BaselineError {
	const maxOutputLines = 30
	if failed.Status == sandbox.TimedOut {
		problem = fmt.Sprintf("is still running after %s", r.Tool.Flags.Timeout)
	}
	tests := parseFailedTests(failed.Output)
	if len(tests) == 0 {
		tests = listUnfinishedTests(failed)
	}
	lines := strings.Split(strings.TrimSpace(string(failed.Output)), "\n")
	return &BaselineError{
		ImportPath: b.ImportPath, Tests: tests, Output: strings.Join(lines[:min(len(lines), maxOutputLines)], "\n"),
		problem: problem, skipPattern: extendPattern(r.Tool.Flags.Skip, tests),
	}
}

// listUnfinishedTests returns the tests that were running when the process crashed or was killed.
func listUnfinishedTests(run runResult) (tests []string) {
	for _, event := range run.events {
		switch i := slices.Index(tests, event.Text); {
		case event.PID != run.PID:
		case event.Kind == instrument.TestStarted || event.Kind == instrument.TestResumed:
			tests = append(tests, event.Text)
		case event.Kind == instrument.TestLeft && i >= 0:
			tests = slices.Delete(tests, i, i+1)
		}
	}
	return slices.Compact(tests)
}
