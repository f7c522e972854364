package runner

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"hash/crc32"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// A fakeTest simulates one test function. Mutants are identified by their index in the job.
type fakeTest struct {
	name     string
	duration time.Duration
	// isInImporter puts it in the package that [addFakeImporter] adds.
	isInImporter bool
	// covers lists the mutants whose values it changes, and kills those of them that fail it.
	covers, kills []int
	// rejects lists the mutants whose switches do not compile in its binary.
	rejects []int
	// message is what a failure prints.
	message string
	// body, if set, adds behaviour.
	body func(*fakeProcess)
}

// A fakeProcess is one simulated run of the test binary.
type fakeProcess struct {
	activeMutants []int
	// variables is the state that the tests of the process share.
	variables map[string]int
	// events holds what test bodies log.
	events []instrument.Event
	// A test body sets these to fail, to sleep, or to use a CPU.
	failed              bool
	sleepTime, spinTime time.Duration
}

func (p *fakeProcess) isActive(mutant int) bool { return slices.Contains(p.activeMutants, mutant) }

func (p *fakeProcess) log(kind instrument.EventKind, text string) {
	p.events = append(p.events, instrument.Event{Kind: kind, PID: fakePID, Text: text})
}

// A fakeRun records one run for assertions.
type fakeRun struct {
	mutants []int
	tests   []string
}

// A fakeExecutor simulates the test binaries of a package and of its importer. Its time is that of a synctest bubble.
type fakeExecutor struct {
	tests  []fakeTest
	dir    string
	runner *runner

	mutex sync.Mutex
	runs  []fakeRun
}

const (
	fakeImportPath = "example.test/p"
	fakeImporter   = "example.test/importer"
	fakePID        = 7
	fakeStartCost  = 2 * time.Millisecond
)

// newFakeJob returns a job with mutantCount mutants, each in its own function of one package.
func newFakeJob(t *testing.T, mutantCount int) Job {
	listed := &gotool.Package{ImportPath: fakeImportPath, Dir: t.TempDir(), GoFiles: []string{"p.go"}, TestGoFiles: []string{"p_test.go"}}
	listed.Module = &gotool.Module{Path: fakeImportPath, Dir: listed.Dir, Main: true}
	require.NoError(t, os.WriteFile(listed.Tests()[0], []byte("package p\n"), 0o600))
	source := "package p\n"
	for i := range mutantCount {
		source += fmt.Sprintf("func F%d(a, b int) int { return a + b }\n%s", i, strings.Repeat("\n", 20))
	}
	require.NoError(t, os.WriteFile(listed.Sources()[0], []byte(source), 0o600))
	pkg := &load.Package{Package: listed, Fset: token.NewFileSet()}
	require.NoError(t, pkg.AddFile(listed.Sources()[0], []byte(source)))
	require.NoError(t, pkg.Check(types.Config{}))

	job := Job{
		Tool:    &gotool.Go{Flags: gotool.Flags{Timeout: 10 * time.Minute}},
		Graph:   &gotool.Graph{Main: []*gotool.Package{listed}, ByPath: map[string]*gotool.Package{fakeImportPath: listed}},
		Workers: 2, MaxIOWorkers: 8,
	}
	for cursor := range pkg.Files[0].Cursor.Preorder((*ast.BinaryExpr)(nil)) {
		position := cursor.Node().(*ast.BinaryExpr).OpPos
		edit := mutant.Edit{File: pkg.Files[0], Pos: position, End: position + 1, Text: "-", Cursor: cursor}
		job.Mutants = append(job.Mutants, &mutant.Mutant{Edit: edit, ID: fmt.Sprint(len(job.Mutants)), Switches: []mutant.Edit{edit}})
	}
	return job
}

// addFakeImporter adds a package whose tests import the mutated one, and enough others for those tests to get their own batch.
func addFakeImporter(t *testing.T, job Job) {
	importer := &gotool.Package{ImportPath: fakeImporter, Dir: t.TempDir(), TestGoFiles: []string{"p_test.go"}, TestImports: []string{fakeImportPath}}
	require.NoError(t, os.WriteFile(importer.Tests()[0], []byte("package importer\n"), 0o600))
	job.Graph.Main = slices.Concat(job.Graph.Main, []*gotool.Package{importer}, slices.Repeat([]*gotool.Package{{}}, 20))
}

// A fakeOutcome is the result of a job on a fakeExecutor.
type fakeOutcome struct {
	results []Result
	err     error
	runs    []fakeRun
	elapsed time.Duration
}

func (o fakeOutcome) listStatuses() (statuses []Status) {
	for _, result := range o.results {
		statuses = append(statuses, result.Status)
	}
	return statuses
}

// countRuns returns the number of runs that included the named test.
func (o fakeOutcome) countRuns(name string) int {
	return len(filter(o.runs, func(run fakeRun) bool { return slices.Contains(run.tests, name) }))
}

// runFakeJob runs job against tests, and cancels it after maxDuration of simulated time, if that is positive.
func runFakeJob(t *testing.T, job Job, maxDuration time.Duration, tests ...fakeTest) (outcome fakeOutcome) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		if maxDuration > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, maxDuration)
			defer cancel()
		}
		executor, startTime := &fakeExecutor{tests: tests, dir: job.Graph.Main[0].Dir}, time.Now()
		job.Progress = new(Progress)
		executor.runner = newRunner(job, executor)
		outcome.results, outcome.err = executor.runner.run(ctx)
		outcome.runs, outcome.elapsed = executor.runs, time.Since(startTime)
	})
	return outcome
}

func (e *fakeExecutor) getRuntimePaths(modulePath, moduleDir string) instrument.RuntimePaths {
	return instrument.RuntimePaths{ModulePath: modulePath, ModuleDir: moduleDir}
}

func (e *fakeExecutor) getEnvironment() environment {
	return environment{variables: os.Environ(), rootDir: e.dir, copyDir: e.dir}
}

func (e *fakeExecutor) build(_ context.Context, request buildRequest) (*buildOutput, error) {
	output := &buildOutput{remove: func() {}}
	for _, pkg := range request.packages {
		for _, test := range e.tests {
			for _, i := range test.rejects {
				if m := e.runner.mutants[i]; test.isInImporter == (pkg.ImportPath == fakeImporter) && request.overlay != nil && m.mutantSwitch != nil {
					return nil, &gotool.CommandError{Output: fmt.Sprintf("p.go:%d:1: rejected", m.File.Line(m.Pos))}
				}
			}
		}
		output.executables = append(output.executables, executable{path: pkg.ImportPath, layout: new(instrument.DataLayout)})
	}
	return output, nil
}

func (e *fakeExecutor) newWorker(int) worker { return fakeWorker{e} }

type fakeWorker struct{ *fakeExecutor }

func (fakeWorker) prepare() error                 { return nil }
func (fakeWorker) getCopyDuration() time.Duration { return time.Millisecond }
func (fakeWorker) uninstall(string)               {}
func (fakeWorker) close()                         {}

func (w fakeWorker) run(ctx context.Context, request runRequest) (runResult, error) {
	config, process := request.config, &fakeProcess{variables: map[string]int{}}
	for i, m := range w.runner.mutants {
		if slices.Contains(config.Switches, m.mutantSwitch) {
			process.activeMutants = append(process.activeMutants, i)
		}
	}
	run, record := runResult{PID: fakePID, OpenedFilesKnown: true, Elapsed: fakeStartCost, CPUTime: fakeStartCost}, fakeRun{mutants: process.activeMutants}
	run.events = []instrument.Event{{Kind: instrument.InputsTracked}}
	var snapshotVariables map[string]int
	for _, test := range w.tests {
		if test.isInImporter != (request.path == fakeImporter) || !isSelected(request.args, test.name) || !run.passed() && slices.Contains(request.args, failFastFlag) {
			continue
		}
		if config.SnapshotBudget > 0 || slices.Contains(config.SnapshotTests, test.name) {
			run.events, snapshotVariables = append(run.events, newSnapshotEvent(test.name, snapshotVariables, process.variables)), maps.Clone(process.variables)
		}
		if !slices.Contains(config.OmittedTests, test.name) {
			record.tests = append(record.tests, test.name)
			w.simulateTest(test, process, &run)
		}
	}
	if request.cpuTimeout > 0 && run.CPUTime > request.cpuTimeout {
		run.Status, run.Elapsed, run.CPUTime = sandbox.TimedOut, request.cpuTimeout, request.cpuTimeout
	} else if run.Elapsed > request.timeout {
		run.Status, run.Elapsed, run.CPUTime = sandbox.TimedOut, request.timeout, min(run.CPUTime, request.timeout)
	}
	w.mutex.Lock()
	w.runs = append(w.runs, record)
	w.mutex.Unlock()
	select {
	case <-time.After(run.Elapsed):
	case <-ctx.Done():
	}
	return run, ctx.Err()
}

// newSnapshotEvent describes the change from previous to current. The names a.b and a.c denote two words of one variable.
func newSnapshotEvent(test string, previous, current map[string]int) instrument.Event {
	var snapshot instrument.Snapshot
	words, isChanged := map[string]string{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(current)) {
		variable, _, _ := strings.Cut(name, ".")
		words[variable] += fmt.Sprintf(" %x", uint64(current[name]))
		isChanged[variable] = isChanged[variable] || previous != nil && current[name] != previous[name]
	}
	var changes string
	for _, variable := range slices.Sorted(maps.Keys(words)) {
		if isChanged[variable] {
			snapshot.Changed = instrument.MemoryState
			changes += fmt.Sprint(";", crc32.ChecksumIEEE([]byte(variable))>>1, words[variable])
		}
	}
	text := fmt.Sprintf("%s %d %d 0%s", test, snapshot.Changed, crc32.ChecksumIEEE([]byte(changes)), changes)
	return instrument.Event{Kind: instrument.SnapshotTaken, PID: fakePID, Text: text}
}

func isSelected(args []string, name string) bool {
	for _, arg := range args {
		if pattern, ok := strings.CutPrefix(arg, "-test.run="); ok {
			return regexp.MustCompile(pattern).MatchString(name)
		}
	}
	return true
}

func (w fakeWorker) simulateTest(test fakeTest, process *fakeProcess, run *runResult) {
	addEvent := func(kind instrument.EventKind, value int64) {
		run.events = append(run.events, instrument.Event{Kind: kind, Value: value, PID: fakePID, Text: test.name})
	}
	addEvent(instrument.TestStarted, int64(run.Elapsed))
	for _, i := range test.covers {
		for _, point := range slices.Concat(w.runner.mutants[i].getReachedPoints(), w.runner.mutants[i].getChangedPoints()) {
			addEvent(instrument.PointCovered, int64(point))
		}
	}
	process.failed, process.sleepTime, process.spinTime = slices.ContainsFunc(test.kills, process.isActive), test.duration, 0
	if test.body != nil {
		test.body(process)
	}
	run.Elapsed, run.CPUTime = run.Elapsed+process.sleepTime+process.spinTime, run.CPUTime+process.spinTime
	run.events, process.events = append(run.events, process.events...), nil
	addEvent(instrument.TestLeft, int64(run.Elapsed))
	if process.failed {
		run.Status, run.Output = sandbox.Failed, fmt.Appendf(run.Output, "--- FAIL: %s (0.00s)\n", test.name)
		if test.message != "" {
			run.Output = fmt.Appendf(run.Output, "    %s\n", test.message)
		}
	}
}
