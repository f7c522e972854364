package runner

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
)

// failFastFlag ends a run at its first failure, even one that would not fail the run. A binary
// that tolerates failures must run without it, or it passes with tests left out.
const failFastFlag = "-test.failfast"

// recordExpectedFailures learns from run, which has no mutant, whether tests fail on purpose.
func (b *testBinary) recordExpectedFailures(run runResult) {
	if run.passed() {
		b.expectedFailures = parseFailedTests(run.Output)
	}
	// The failures under testing.RunTests may not be printed.
	b.disableFailFast.Store(len(b.expectedFailures) > 0 || b.executable.linksRunTests)
}

// passedAfterFailure reports whether the run passed although a test failed, as under a TestMain that retries.
func (r runResult) passedAfterFailure() bool { return r.passed() && failedTestPattern.Match(r.Output) }

var summaryLine = regexp.MustCompile(`(?m)^(PASS|FAIL)\r?$`)

// discardedFailure reports whether the last result that package testing printed is a failure, although the run passed.
func (r runResult) discardedFailure() bool {
	if !r.passedAfterFailure() {
		return false
	}
	lines := summaryLine.FindAllSubmatch(r.Output, -1)
	return len(lines) > 0 && string(lines[len(lines)-1][1]) == "FAIL"
}

// findKiller returns the test that failed run, or "" if there is none.
func (b *testBinary) findKiller(run runResult) string {
	failed := parseFailedTests(run.Output)
	if run.passed() || len(failed) == 0 {
		return ""
	}
	firstUnexpected := slices.IndexFunc(failed, func(name string) bool { return !slices.Contains(b.expectedFailures, name) })
	return failed[max(firstUnexpected, 0)]
}

var failedTestPattern = regexp.MustCompile(`(?m)--- FAIL: ([\pL\pN_]+)`)

func parseFailedTests(output []byte) (tests []string) {
	for _, match := range failedTestPattern.FindAllSubmatch(output, -1) {
		if !slices.Contains(tests, string(match[1])) {
			tests = append(tests, string(match[1]))
		}
	}
	return tests
}

var (
	// messagePattern matches the first line of a test's message, or of a panic.
	messagePattern = regexp.MustCompile(`(?m)^(\s+\S+\.go:\d+: |panic: )`)
	// volatilePattern matches what differs between two revisions of one failure: line numbers, durations of tests, and addresses.
	volatilePattern = regexp.MustCompile(`\.go:\d+|\(\d+\.\d+s\)|0x[0-9a-f]+`)
)

// hashFailureMessages returns the digest of what output has from the failure of test on, up to a stack trace. It is "" if that has no message.
func hashFailureMessages(output []byte, test string) string {
	_, text, _ := bytes.Cut(output, []byte("--- FAIL: "+test+" "))
	text, _, _ = bytes.Cut(text, []byte("\ngoroutine "))
	if !messagePattern.Match(text) {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(volatilePattern.ReplaceAll(append([]byte(test), text...), nil)))
}
