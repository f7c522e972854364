package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
)

const (
	// unlinkedDistance is the distance of a test binary that links no mutated package.
	unlinkedDistance = 1 << 20
	// The binaries of a batch are on disk together, once for each worker.
	maxBatchSize = 16
)

func listDistances(binaries []*testBinary) []int {
	distances := make([]int, len(binaries))
	for i, b := range binaries {
		distances[i] = b.distance
	}
	return distances
}

// A batchSizer decides how many test binaries to build together. Larger batches
// share more of a build, and smaller ones avoid builds that no mutant needs.
type batchSizer struct {
	// packageCount is the number of packages in the main modules.
	packageCount int
	batchCount   int
	// lastImporterCount is the size of the latest batch of importers' tests.
	lastImporterCount int
}

// computeNextSize returns the size of the next batch, and the sizer for the one after.
// distances are those of the queued binaries, in ascending order.
func (s batchSizer) computeNextSize(distances []int, unfinishedCount int) (int, batchSizer) {
	// A module of up to smallModuleSize packages builds up to smallBatchSize binaries at once.
	const smallModuleSize, smallBatchSize = 20, 4
	ownCount, _ := slices.BinarySearch(distances, 1)
	linkedCount, _ := slices.BinarySearch(distances, unlinkedDistance)
	size := ownCount
	switch {
	case s.batchCount == 0 && 0 < linkedCount && linkedCount <= smallBatchSize && s.packageCount <= smallModuleSize:
		size = linkedCount
	case ownCount == 0:
		// The more mutants remain, the likelier it is that one passes these binaries too.
		size = max(2, 2*s.lastImporterCount, unfinishedCount)
		s.lastImporterCount = size
	}
	s.batchCount++
	return min(size, maxBatchSize, len(distances)), s
}

// addBinaries queues the test binaries of the graph that r.binaries lacks, and applies their cached outcomes.
func (r *runner) addBinaries() {
	var added []*testBinary
	byPackage := map[*gotool.Package]*testBinary{}
	for _, pkg := range r.Graph.Main {
		isRelevant := len(pkg.Tests()) > 0 && (r.KillerPackages == nil || slices.Contains(r.KillerPackages, pkg))
		if isRelevant && !slices.ContainsFunc(r.binaries, func(b *testBinary) bool { return b.Package == pkg }) {
			byPackage[pkg] = newTestBinary(pkg, unlinkedDistance)
			r.inferSubprocessUse(byPackage[pkg])
			added = append(added, byPackage[pkg])
		}
	}
	for _, mutated := range r.packages {
		for pkg, distance := range r.Graph.DependentTests(mutated.ImportPath) {
			if b := byPackage[pkg]; b != nil {
				b.linkedPackages, b.distance = append(b.linkedPackages, mutated.ImportPath), min(b.distance, distance)
			}
		}
	}
	added = filter(added, func(b *testBinary) bool {
		return len(b.linkedPackages) > 0 || b.mayReadSource || slices.Contains(r.RequiredTests, b.Package)
	})
	slices.SortStableFunc(added, func(a, b *testBinary) int { return a.distance - b.distance })
	r.binaries, r.queue = append(r.binaries, added...), slices.Concat(r.queue, added)
	for _, b := range added {
		b.cached = r.cache.open(b.Package)
		b.isRequired = slices.Contains(r.RequiredTests, b.Package) && !b.cached.isKnownToPass()
		for _, m := range filter(r.listUnfinished(), b.isPendingFor) {
			if o, ok := b.cached.getOutcome(m); ok && r.acceptsOutcome(o) {
				r.applyOutcome(m, b, o)
			} else if test, ok := strings.CutPrefix(r.EarlierKills[m.Mutant].KilledBy, b.qualify("")); ok && b.cached.getKiller(m) == "" {
				b.cached.storeKiller(m, test)
			}
		}
	}
	for _, m := range r.mutants {
		r.finishIfUndetected(m)
	}
}

// acceptsOutcome reports whether o, which is cached, is as reliable as a new run would be.
func (r *runner) acceptsOutcome(o outcome) bool {
	if o.isDetected() {
		return o.IsConfirmed || !r.isStrict
	}
	return !o.IsShared || r.canShareRuns()
}

// A batch is test binaries that were built together, and whose baselines have passed.
type batch struct {
	// binaries is sorted by elapsed time.
	binaries []*testBinary
	output   *buildOutput
	// elapsed is the time spent on the batch so far.
	elapsed time.Duration
}

func (b *batch) isPendingFor(m *mutantState) bool {
	return m.state != stateDone && slices.ContainsFunc(b.binaries, func(binary *testBinary) bool { return binary.isPendingFor(m) })
}

// openBatch builds binaries, runs their baselines, and passes each mutant that those show to need no run.
func (r *runner) openBatch(ctx context.Context, binaries []*testBinary) error {
	// During the build, one worker makes its copy for every mutantsPerCopy mutants.
	const mutantsPerCopy = 8
	startTime := time.Now()
	var copies errgroup.Group
	for _, w := range r.workers[:min(r.Workers, max(len(binaries), len(r.mutants)/mutantsPerCopy))] {
		copies.Go(w.prepare)
	}
	r.Progress.startStage("building the tests of "+describeBatch(binaries), 0)
	output, err := r.buildBatch(ctx, binaries)
	if err := cmp.Or(err, copies.Wait()); err != nil {
		return err
	}
	opened := &batch{binaries: binaries, output: output}
	r.openBatches = append(r.openBatches, opened)
	if err := r.runBaselines(ctx, binaries); err != nil {
		return err
	}
	slices.SortStableFunc(binaries, func(a, b *testBinary) int { return cmp.Compare(a.elapsed.Milliseconds(), b.elapsed.Milliseconds()) })
	for _, m := range r.listUnfinished() {
		for _, b := range binaries {
			if b.isPendingFor(m) && !b.needsInstrumentedRun(m) && !b.needsSeparateBuild(m) {
				r.markPassed(m, b)
			}
		}
	}
	opened.elapsed = time.Since(startTime)
	return nil
}

// runBatch tests mutants against b.
func (r *runner) runBatch(ctx context.Context, b *batch, mutants []*mutantState) error {
	startTime := time.Now()
	for _, m := range mutants {
		m.assignTestBinaries(b.binaries)
	}
	err := r.runPhases(ctx, mutants)
	b.elapsed += time.Since(startTime)
	if r.countOpenBinaries() > maxBatchSize {
		uninstallBuild(b.output, r.workers...)
	}
	return err
}

// closeFinishedBatches checks the batches that no mutant needs any more for flaky tests, and deletes their executables.
func (r *runner) closeFinishedBatches(ctx context.Context) error {
	for _, b := range filter(r.openBatches, func(b *batch) bool { return !slices.ContainsFunc(r.mutants, b.isPendingFor) }) {
		if err := r.detectFlakyTests(ctx, b.binaries, b.elapsed); err != nil {
			return r.withdrawResults(ctx, b.binaries, err)
		}
		removeBuild(b.output, r.workers...)
		r.openBatches = filter(r.openBatches, func(other *batch) bool { return other != b })
	}
	return nil
}

// withdrawResults discards what binaries have detected, because err may mean that one of their tests is unreliable. It returns err.
func (r *runner) withdrawResults(ctx context.Context, binaries []*testBinary, err error) error {
	if ctx.Err() == nil {
		r.reopen(filter(r.mutants, func(m *mutantState) bool { return m.result.isDetected() && slices.Contains(binaries, m.decidingBinary) }))
		r.cache.discard(binaries)
	}
	return err
}

func (r *runner) countOpenBinaries() (count int) {
	for _, b := range r.openBatches {
		count += len(b.binaries)
	}
	return count
}

func (r *runner) runBaselines(ctx context.Context, batch []*testBinary) error {
	overlay := &subprocessOverlay{r.overlay}
	pool := r.newWorkerPool(r.Workers, "running the tests of "+describeBatch(batch), 0)
	return pool.forEach(ctx, batch, func(ctx context.Context, w worker, b *testBinary) error {
		if err := r.runBaseline(ctx, w, b, overlay); err != nil {
			return err
		}
		return r.measureStatementCoverage(ctx, w, b)
	})
}

func describeBatch(batch []*testBinary) string {
	name := filepath.Base(batch[0].Dir)
	if len(batch) == 1 {
		return name
	}
	return fmt.Sprintf("%s and %d more", name, len(batch)-1)
}
