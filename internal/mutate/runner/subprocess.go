package runner

import (
	"bytes"
	"context"
	"os"
	"regexp"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
)

var (
	programStarterImport = regexp.MustCompile(`^os/exec$|/(execabs|testscript|gexec|icmd|go-cmdtest|magefile/mage/sh)$`)
	goParserImport       = regexp.MustCompile(`^go/(parser|build|format)$|/go/packages$`)
	testDeclaration      = regexp.MustCompile(`func\s+((?:Test|Example|Fuzz)[\pL\pN_]*)`)
)

// inferSubprocessUse decides whether the tests of b could observe code that they do not
// import, as tests do that build the module's command and run it.
func (r *runner) inferSubprocessUse(b *testBinary) {
	imports := slices.Concat(b.TestImports, b.XTestImports)
	b.startsPrograms = slices.ContainsFunc(imports, programStarterImport.MatchString)
	if !b.startsPrograms {
		_, b.startsPrograms = r.findBuildToolUsers()[b.Package]
	}
	b.mayReadSource = (b.startsPrograms || slices.ContainsFunc(imports, goParserImport.MatchString)) && r.mayRunTests(b.Package)
}

// mayRunTests reports whether the user's -run selects a test of pkg, or pkg has a TestMain.
func (r *runner) mayRunTests(pkg *gotool.Package) bool {
	pattern, err := regexp.Compile(r.Tool.Flags.Run)
	if err != nil || r.Tool.Flags.Run == "" || !r.canSelectTests() {
		return true
	}
	return slices.ContainsFunc(pkg.Tests(), func(path string) bool {
		source, _ := os.ReadFile(path)
		return slices.ContainsFunc(testDeclaration.FindAllSubmatch(source, -1), func(match [][]byte) bool {
			return string(match[1]) == "TestMain" || pattern.Match(match[1])
		})
	})
}

// findBuildToolUsers returns the packages whose tests link module code that runs go or make.
func (r *runner) findBuildToolUsers() map[*gotool.Package]int {
	if r.buildToolUsers == nil {
		var paths []string
		for _, pkg := range r.Graph.ByPath {
			startsPrograms := pkg.Module != nil && pkg.Module.Main && slices.ContainsFunc(pkg.Imports, programStarterImport.MatchString)
			if startsPrograms && anyFileContains(pkg.Sources(), `"go"`, `"make"`, "go build", "go run", "go install") {
				paths = append(paths, pkg.ImportPath)
			}
		}
		r.buildToolUsers = r.Graph.DependentTests(paths...)
	}
	return r.buildToolUsers
}

// anyFileContains reports whether a file in paths contains one of substrings.
func anyFileContains(paths []string, substrings ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		source, _ := os.ReadFile(path)
		return slices.ContainsFunc(substrings, func(substring string) bool { return bytes.Contains(source, []byte(substring)) })
	})
}

// A subprocessOverlay passes the instrumented source to a go command that a test runs. The
// program that it builds then has every mutant, is compiled once, and records its coverage.
type subprocessOverlay struct{ files map[string][]byte }

// trySubprocessOverlay reruns a binary that opens mutated files, with overlay. It keeps overlay
// only if the binary passes, runs an instrumented program, and no longer opens some of the files.
func (r *runner) trySubprocessOverlay(ctx context.Context, w worker, b *testBinary, overlay *subprocessOverlay) error {
	mayBuildPrograms := len(b.openedFiles) > 0 && b.startsPrograms
	// go vet reports on a mutant what it would not report on the mutant's switch.
	if !mayBuildPrograms || overlay.files == nil || b.failsWhenInstrumented() || anyFileContains(b.Tests(), `"vet"`, "go vet") {
		return nil
	}
	request := r.newBaselineRequest(b)
	request.subprocessOverlay = overlay
	run, err := w.run(ctx, request)
	if err != nil || !run.passed() || !run.OpenedFilesKnown {
		return err
	}
	coverage := parseCoverage(run)
	compiledFiles := filter(b.openedFiles, func(path string) bool { return !slices.Contains(run.OpenedFiles, path) })
	if len(compiledFiles) > 0 && coverage.processCount > b.coverage.processCount {
		b.subprocessOverlay, b.compiledFiles, b.openedFiles = overlay, compiledFiles, run.OpenedFiles
		b.coverage, b.elapsed, b.cpuTime = coverage, max(b.elapsed, run.Elapsed-coverage.snapshotTime), max(b.cpuTime, run.CPUTime)
	}
	return nil
}

// needsMutatedFile reports whether the binary observes m only if m is written into its file.
func (b *baseline) needsMutatedFile(m *mutantState) bool {
	return slices.Contains(b.openedFiles, m.File.Path) || m.mutantSwitch == nil && slices.Contains(b.compiledFiles, m.File.Path)
}
