package runner

import (
	"bytes"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/tools/cover"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
)

// A testBinary is the tests of one package, with what the runner has learned about them.
type testBinary struct {
	*gotool.Package
	// linkedPackages lists the mutated packages that it links. distance is the number of imports to the nearest.
	linkedPackages []string
	distance       int
	// startsPrograms and mayReadSource are inferred from its imports.
	startsPrograms, mayReadSource bool
	// executable is the instrumented build.
	executable executable
	// isRequired is set if its baseline must run even if no mutant needs it.
	isRequired bool
	cached     *cachedBinary

	baseline
	// disableFailFast is set once the binary is known to be able to pass after a test has failed.
	disableFailFast atomic.Bool
	// isSerial is set once concurrent runs are known to collide, as on a port or a file.
	isSerial atomic.Bool
	// runLock is a readers-writer lock whose acquisition a context can cancel.
	runLock *semaphore.Weighted

	// mutex guards the fields below.
	mutex      sync.Mutex
	selections map[string]*selection
	history
}

// A baseline is what runs of a test binary with no mutant have shown. It is constant while mutants run.
type baseline struct {
	coverage         testCoverage
	elapsed, cpuTime time.Duration
	memoryLimit      int64
	// openedFiles lists the mutated files that the tests open, directly or through the go command.
	openedFiles []string
	// compiledFiles lists the mutated files that only the go command opens, and that subprocessOverlay instruments.
	compiledFiles     []string
	subprocessOverlay *subprocessOverlay
	// instrumentationSensitiveTests pass only without instrumentation, as some that count allocations do.
	instrumentationSensitiveTests []string
	// isUninstrumentable is set if the instrumented binary fails whichever tests are skipped.
	isUninstrumentable bool
	// statementCoverage replaces coverage in both of those cases, if it could be measured.
	statementCoverage []*cover.Profile
	// expectedFailures lists the tests that are printed as failures although the binary passes.
	expectedFailures []string
}

func newTestBinary(pkg *gotool.Package, distance int) *testBinary {
	return &testBinary{
		Package: pkg, distance: distance, memoryLimit: initialMemoryLimit, runLock: semaphore.NewWeighted(exclusiveWeight),
		selections: map[string]*selection{}, killsByFile: map[string][]kill{}, killers: map[string]bool{},
	}
}

func (b *testBinary) linksMutant(m *mutantState) bool {
	return slices.Contains(b.linkedPackages, m.File.Package.ImportPath)
}

// mayObserve reports whether m could affect the binary, based on imports alone.
func (b *testBinary) mayObserve(m *mutantState) bool { return b.linksMutant(m) || b.mayReadSource }

// isPendingFor reports whether the binary may observe m, and m has not passed it.
func (b *testBinary) isPendingFor(m *mutantState) bool {
	return b.mayObserve(m) && !m.passedPackages[b.Package]
}

// qualify returns the name under which results show the binary's test.
func (b *testBinary) qualify(test string) string { return b.ImportPath + "." + test }

func (b *baseline) isIOBound() bool { return 2*b.cpuTime <= b.elapsed }

const exclusiveWeight = math.MaxInt32

// execute runs request. If isExclusive is set, or runs of the binary collide, no other run of it is concurrent.
func (b *testBinary) execute(ctx context.Context, w worker, request runRequest, isExclusive bool) (runResult, error) {
	if !isExclusive && !b.isSerial.Load() {
		run, err := b.runLocked(ctx, w, request, 1)
		if err != nil || run.passed() || !reportsCollision(run.Output) {
			return run, err
		}
		b.isSerial.Store(true)
	}
	return b.runLocked(ctx, w, request, exclusiveWeight)
}

func (b *testBinary) runLocked(ctx context.Context, w worker, request runRequest, weight int64) (runResult, error) {
	if err := b.runLock.Acquire(ctx, weight); err != nil {
		return runResult{}, err
	}
	defer b.runLock.Release(weight)
	return w.run(ctx, request)
}

var collisionMessages = []string{"address already in use", "Only one usage of each socket address", "database is locked"}

func reportsCollision(output []byte) bool {
	return slices.ContainsFunc(collisionMessages, func(message string) bool { return bytes.Contains(output, []byte(message)) })
}
