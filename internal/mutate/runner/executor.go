package runner

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// An executor builds test binaries and provides the workers that run them. The runner's tests use a fake.
type executor interface {
	getRuntimePaths(modulePath, moduleDir string) instrument.RuntimePaths
	getEnvironment() environment
	// build returns a *gotool.CommandError if the code does not compile.
	build(ctx context.Context, request buildRequest) (*buildOutput, error)
	newWorker(index int) worker
}

// A worker runs one test binary at a time, in its own copy of the checkout.
type worker interface {
	// prepare makes the copy ahead of the first run.
	prepare() error
	// getCopyDuration returns how long the copy took, or 0 if there is none yet.
	getCopyDuration() time.Duration
	run(ctx context.Context, request runRequest) (runResult, error)
	// uninstall removes the worker's copy of the executable at path.
	uninstall(path string)
	close()
}

type buildRequest struct {
	packages []*gotool.Package
	overlay  map[string][]byte
	// coveredPackages lists the import paths to build with Go's statement coverage.
	coveredPackages []string
	// readsLayout requests [executable.layout].
	readsLayout bool
}

type buildOutput struct {
	// executables has one element for each requested package.
	executables []executable
	remove      func()
}

type executable struct {
	path string
	// linksRunTests is set if the tests can call testing.RunTests.
	linksRunTests bool
	// layout is nil if the executable cannot snapshot its state.
	layout *instrument.DataLayout
}

// A runRequest is one run of a test binary. Its paths are those of the build copy.
type runRequest struct {
	path, dir string
	args      []string
	config    instrument.RuntimeConfig
	// cpuTimeout is zero if only timeout applies.
	timeout, cpuTimeout time.Duration
	// memoryLimit is in bytes.
	memoryLimit int64
	// files replace those of the copy.
	files map[string][]byte
	// watchedFiles are the candidates for [sandbox.Result.OpenedFiles].
	watchedFiles []string
	// subprocessOverlay, if set, applies to any go command that the tests run.
	subprocessOverlay *subprocessOverlay
	// writesCoverProfile makes [sandbox.Result.Log] the run's coverage profile.
	writesCoverProfile bool
}

type runResult struct {
	sandbox.Result
	events []instrument.Event
}

func (r runResult) passed() bool { return r.Status == sandbox.Passed }

func (r runResult) hasEvent(kinds ...instrument.EventKind) bool {
	return slices.ContainsFunc(r.events, func(e instrument.Event) bool { return slices.Contains(kinds, e.Kind) })
}

// findSnapshotAfter returns the snapshot that follows the one before test, or the zero value.
func (r runResult) findSnapshotAfter(test string) instrument.Snapshot {
	var previous instrument.Snapshot
	for _, event := range r.events {
		if event.Kind == instrument.SnapshotTaken && event.PID == r.PID {
			if previous.Test == test {
				return event.ParseSnapshot()
			}
			previous = event.ParseSnapshot()
		}
	}
	return instrument.Snapshot{}
}

// sandboxExecutor runs the go command and real processes.
type sandboxExecutor struct {
	tool    *gotool.Go
	sandbox *sandbox.Sandbox
	// isStandard memoizes [gotool.Go.IsStandard].
	isStandard sync.Map
}

func (e *sandboxExecutor) getRuntimePaths(modulePath, moduleDir string) instrument.RuntimePaths {
	return instrument.RuntimePaths{ModulePath: modulePath, ModuleDir: moduleDir, ConfigFile: e.sandbox.RuntimeConfigFile(), LogFile: e.sandbox.LogFile()}
}

func (e *sandboxExecutor) getEnvironment() environment {
	return environment{variables: e.sandbox.Environ(), rootDir: filepath.Dir(e.sandbox.LogFile()), copyDir: e.sandbox.BuildPath("")}
}

func (e *sandboxExecutor) build(ctx context.Context, request buildRequest) (_ *buildOutput, err error) {
	dir, err := e.sandbox.MkdirTemp()
	if err != nil {
		return nil, err
	}
	// The sandbox removes whatever remains.
	output := &buildOutput{remove: func() { os.RemoveAll(dir) }}
	defer func() {
		if err != nil {
			output.remove()
		}
	}()
	tool := e.tool
	if len(request.coveredPackages) > 0 {
		tool = tool.WithCoverage(request.coveredPackages)
	}
	paths, err := tool.BuildTests(ctx, request.packages, request.overlay, dir)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		// A binary lists the names of its functions, each terminated by a zero byte.
		built := executable{path: path, linksRunTests: bytes.Contains(content, append([]byte("testing.RunTests"), 0))}
		if request.readsLayout {
			built.layout = instrument.ReadDataLayout(bytes.NewReader(content), func(importPath string) bool {
				return memoize(&e.isStandard, importPath, func() bool { return e.tool.IsStandard(importPath) })
			})
		}
		output.executables = append(output.executables, built)
	}
	return output, nil
}

func (e *sandboxExecutor) newWorker(index int) worker {
	return &sandboxWorker{executor: e, worker: e.sandbox.NewWorker(index), overlayVariables: map[*subprocessOverlay]string{}}
}

type sandboxWorker struct {
	executor *sandboxExecutor
	worker   *sandbox.Worker
	// overlayVariables caches [sandboxWorker.getOverlayVariable].
	overlayVariables map[*subprocessOverlay]string
}

func (w *sandboxWorker) prepare() error                 { return w.worker.Prepare() }
func (w *sandboxWorker) getCopyDuration() time.Duration { return w.worker.CopyDuration() }
func (w *sandboxWorker) uninstall(path string)          { w.worker.Uninstall(path) }
func (w *sandboxWorker) close()                         { w.worker.Close() }

func (w *sandboxWorker) run(ctx context.Context, request runRequest) (runResult, error) {
	command := sandbox.Command{
		Binary: request.path, Dir: request.dir, Args: request.args, RuntimeConfig: request.config.Encode(),
		Files: request.files, WatchedFiles: request.watchedFiles,
		Timeout: request.timeout, CPUTimeout: request.cpuTimeout, MemoryLimit: request.memoryLimit, ReservesAddressSpace: w.executor.tool.Flags.Sanitized,
	}
	if request.writesCoverProfile {
		command.Args = append([]string{"-test.coverprofile=" + w.worker.RewritePaths(w.executor.sandbox.LogFile())}, command.Args...)
	}
	if request.subprocessOverlay != nil {
		variable, err := w.getOverlayVariable(request.subprocessOverlay)
		if err != nil {
			return runResult{}, err
		}
		command.Env = []string{variable}
	}
	result, err := w.worker.Run(ctx, command)
	if request.writesCoverProfile {
		return runResult{Result: result}, err
	}
	return runResult{result, instrument.ParseEvents([]byte(w.worker.ToBuildPaths(string(result.Log))))}, err
}

// getOverlayVariable returns the GOFLAGS assignment that applies overlay to the worker's copy.
func (w *sandboxWorker) getOverlayVariable(overlay *subprocessOverlay) (string, error) {
	if variable, ok := w.overlayVariables[overlay]; ok {
		return variable, nil
	}
	files := map[string][]byte{}
	for path, source := range overlay.files {
		files[w.worker.RewritePaths(path)] = []byte(w.worker.RewritePaths(string(source)))
	}
	dir, err := w.executor.sandbox.MkdirTemp()
	if err != nil {
		return "", err
	}
	variable, err := w.executor.tool.WriteOverlayVariable(files, dir)
	if err == nil {
		w.overlayVariables[overlay] = variable
	}
	return variable, err
}
