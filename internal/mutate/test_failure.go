package mutate

import (
	"bytes"
	"os"
	"regexp"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
)

// A TestFailure is the error for tests that fail on unmutated code. A flaky test, or one
// that the confinement denied a write, gives another error: go test may pass with those.
type TestFailure struct {
	error
	ImportPath string
	// Tests is empty if the test binary fails outside any test.
	Tests []FailedTest
}

func (f *TestFailure) Unwrap() error { return f.error }

// A FailedTest is a top-level test and its declaration. File is relative to [Options.Dir].
type FailedTest struct {
	Name, File string
	Line       int
}

// locateTests returns those of the named tests that pkg declares.
func (r *moduleRun) locateTests(pkg *gotool.Package, names []string) []FailedTest {
	var tests []FailedTest
	for _, name := range names {
		declaration := regexp.MustCompile(`(?m)^func\s+` + regexp.QuoteMeta(name) + `\(`)
		for _, file := range pkg.Tests() {
			source, _ := os.ReadFile(file) // it has just been compiled
			if match := declaration.FindIndex(source); match != nil {
				tests = append(tests, FailedTest{name, r.formatPath(r.sandbox.RestorePaths(file)), bytes.Count(source[:match[0]], []byte("\n")) + 1})
			}
		}
	}
	return tests
}
