package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
)

// instrumentMutants sets r.overlay to a build that has switches for as many of included as possible, and for no others.
func (r *runner) instrumentMutants(included []*mutantState) {
	mutants := make([]*mutant.Mutant, len(included))
	for i, m := range included {
		mutants[i] = m.Mutant
	}
	program := instrument.Build(r.packages, mutants, r.runtimePaths)
	for _, m := range r.mutants {
		m.mutantSwitch = program.Switches[m.Mutant]
	}
	r.overlay = program.Overlay
}

// errSwitchesInUse means that a batch needs other instrumentation than the open batches were built with.
var errSwitchesInUse = errors.New("the compiler rejects switches that open batches use")

// buildBatch builds the instrumented binaries of batch. If no batch is open, it removes the switches that the compiler rejects.
func (r *runner) buildBatch(ctx context.Context, batch []*testBinary) (*buildOutput, error) {
	var packages []*gotool.Package
	for _, b := range batch {
		packages = append(packages, b.Package)
		if b.startsPrograms {
			b.memoryLimit = 2 * initialMemoryLimit // compilers and other runtimes reserve more
		}
	}
	for isFirstBuild := true; ; isFirstBuild = false {
		overlay, err := r.instrumentTestFiles(batch)
		if err != nil {
			return nil, err
		}
		output, err := r.executor.build(ctx, buildRequest{packages: packages, overlay: overlay, readsLayout: overlay != nil})
		if err == nil {
			for i, b := range batch {
				b.executable = output.executables[i]
			}
			return output, nil
		}
		compileError, isCompileError := asCompileError(err)
		if !isCompileError || overlay == nil {
			return nil, err
		}
		if len(r.openBatches) > 0 {
			return nil, errSwitchesInUse
		}
		if isFirstBuild {
			plain, err := r.executor.build(ctx, buildRequest{packages: packages})
			if err != nil {
				return nil, fmt.Errorf("baseline failed: the tests do not build on unmutated code: %w", err)
			}
			plain.remove()
		}
		r.removeRejectedSwitches(compileError.Output)
	}
}

// instrumentTestFiles returns r.overlay with the test files of batch added.
func (r *runner) instrumentTestFiles(batch []*testBinary) (overlay map[string][]byte, err error) {
	if r.overlay == nil {
		return nil, nil
	}
	overlay = maps.Clone(r.overlay)
	for _, b := range batch {
		r.runtimePaths.LinkTestRuntime(overlay, b.Package)
		for _, path := range b.Tests() {
			source := overlay[path]
			if source == nil {
				if source, err = os.ReadFile(path); err != nil {
					return nil, err
				}
			}
			if instrumented := instrument.TestFile(source, r.runtimePaths); instrumented != nil {
				overlay[path] = instrumented
			}
		}
	}
	return overlay, nil
}

var compilerPosition = regexp.MustCompile(`(?m)^(.+?\.go):(\d+)`)

// removeRejectedSwitches moves the mutants on the lines that compilerOutput names, or else those in its files, to separate builds.
func (r *runner) removeRejectedSwitches(compilerOutput string) {
	positions := compilerPosition.FindAllStringSubmatch(compilerOutput, -1)
	switched := filter(r.mutants, func(m *mutantState) bool { return m.mutantSwitch != nil })
	for _, matchesAnyLine := range []bool{false, true} {
		accepted := filter(switched, func(m *mutantState) bool {
			return !slices.ContainsFunc(positions, func(position []string) bool {
				line, _ := strconv.Atoi(position[2])
				return slices.ContainsFunc(m.Switches, func(edit mutant.Edit) bool {
					return filepath.Base(edit.File.Path) == filepath.Base(position[1]) && (matchesAnyLine || m.mutantSwitch.ContainsLine(edit.File, line))
				})
			})
		})
		if len(accepted) < len(switched) {
			r.instrumentMutants(accepted)
			return
		}
	}
	// No instrumentation compiles, as when it overflows the stack of a go:nosplit function.
	r.overlay = nil
	for _, m := range switched {
		m.mutantSwitch = nil
	}
}

// withSeparateBuild builds b without instrumentation, as request says, and calls use with the executable's path.
func (r *runner) withSeparateBuild(ctx context.Context, w worker, b *testBinary, request buildRequest, use func(path string) error) error {
	request.packages = []*gotool.Package{b.Package}
	output, err := r.executor.build(ctx, request)
	if err != nil {
		return err
	}
	defer removeBuild(output, w)
	return use(output.executables[0].path)
}

func removeBuild(output *buildOutput, workers ...worker) {
	uninstallBuild(output, workers...)
	output.remove()
}

func uninstallBuild(output *buildOutput, workers ...worker) {
	for _, w := range workers {
		for _, e := range output.executables {
			w.uninstall(e.path)
		}
	}
}

// runSeparateBuilds tests m against the binaries in which no switch can represent it.
func (r *runner) runSeparateBuilds(ctx context.Context, w worker, m *mutantState, options runOptions) error {
	for _, b := range m.orderByLikelihood(m.separateBuildBinaries) {
		request := buildRequest{overlay: map[string][]byte{}}
		if r.overlay != nil && !b.failsWhenInstrumented() {
			// The test runtime logs the run's inputs for the cache.
			request.overlay = instrument.Build(nil, nil, r.runtimePaths).Overlay
			r.runtimePaths.LinkTestRuntime(request.overlay, b.Package)
		}
		request.overlay[m.File.Path] = m.Apply()
		err := r.withSeparateBuild(ctx, w, b, request, func(path string) error {
			options.separateBuild = path
			for _, s := range append(r.selectFastTests(b, m), b.selectAll()) {
				if _, err := r.testMutant(ctx, w, m, s, options); err != nil || m.state == stateDone {
					return err
				}
			}
			return nil
		})
		if reason, ok := findCompilerMessage(err); ok {
			r.markDetected(m, b, Result{Status: CompileError, Reason: reason}, true)
			return nil
		}
		if err != nil || m.state == stateDone {
			return err
		}
		m.separateBuildBinaries = filter(m.separateBuildBinaries, func(other *testBinary) bool { return other != b })
		r.markPassed(m, b)
	}
	return nil
}

// findCompilerMessage returns the first diagnostic in err, without its position.
func findCompilerMessage(err error) (string, bool) {
	compileError, isCompileError := asCompileError(err)
	if !isCompileError {
		return "", false
	}
	position := compilerPosition.FindStringIndex(compileError.Output)
	if position == nil {
		return "", false
	}
	message, _, _ := strings.Cut(compileError.Output[position[1]:], "\n")
	return strings.TrimLeft(message, ":0123456789 "), true
}

// asCompileError reports whether the go command ran and rejected the code.
func asCompileError(err error) (*gotool.CommandError, bool) {
	return errors.AsType[*gotool.CommandError](err)
}
