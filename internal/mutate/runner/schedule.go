package runner

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"
)

// A mutant meets the batches in order, and survives only after the last. With no deadline, all mutants
// finish one batch before the next is built. With one, that could leave every survivor unconfirmed, so
// the batches stay open, and a chunk of the likeliest survivors finishes all of them before the next chunk starts.

// maxOpenBinaries bounds the disk space of open batches.
const maxOpenBinaries = 4 * maxBatchSize

// A scheduler is the state of one call of [runner.runBatches].
type scheduler struct {
	*runner
	// deadline is zero if the order of the work does not depend on one.
	deadline time.Time
	sizer    batchSizer
	// mustCloseBatches is set while the next batch cannot be built until the open ones are closed.
	mustCloseBatches bool

	// chunk holds the mutants that are being tested. chunkTime is how long their runs have taken.
	chunk     []*mutantState
	chunkTime time.Duration
}

// runBatches runs test binaries until every mutant has a result and every required test has passed.
func (r *runner) runBatches(ctx context.Context) error {
	r.binaries, r.queue = nil, nil
	r.addBinaries()
	deadline, hasDeadline := ctx.Deadline()
	// A narrow graph pays only if a few mutants are all killed by the tests of their own package.
	if hasDeadline || !r.isSmallJob() {
		if err := r.widenGraph(ctx); err != nil {
			return err
		}
	}
	defer func() {
		for _, b := range r.openBatches {
			removeBuild(b.output, r.workers...)
		}
		r.openBatches = nil
	}()
	s := &scheduler{runner: r, sizer: batchSizer{packageCount: len(r.Graph.Main)}}
	// A caller that needs only kills gains nothing from early survivors.
	if r.KillerPackages == nil {
		s.deadline = deadline
	}
	for {
		if isDone, err := s.runNextStep(ctx); isDone || err != nil {
			return err
		}
	}
}

func (s *scheduler) runNextStep(ctx context.Context) (isDone bool, err error) {
	if err := s.closeFinishedBatches(ctx); err != nil {
		return false, err
	}
	unfinished := s.listUnfinished()
	s.queue = filter(s.queue, func(b *testBinary) bool { return b.isRequired || slices.ContainsFunc(unfinished, b.isPendingFor) })
	// The waiting mutants have passed all open batches, so their binaries must be built whatever happens to the others.
	waiting := filter(unfinished, func(m *mutantState) bool { return !s.hasOpenBatch(m) })
	canOpenEarly := !s.deadline.IsZero() && !s.mustCloseBatches && s.countOpenBinaries()+maxBatchSize <= maxOpenBinaries
	switch {
	case len(s.queue) > 0 && (len(s.openBatches) == 0 || canOpenEarly && len(waiting) > 0):
		return false, s.openNextBatch(ctx, len(waiting))
	case len(s.openBatches) > 0:
		return false, s.advanceChunk(ctx)
	case len(unfinished) > 0 && s.Graph.IsNarrow():
		err := s.widenGraph(ctx)
		s.sizer.packageCount = len(s.Graph.Main)
		return false, err
	}
	return true, nil
}

func (s *scheduler) hasOpenBatch(m *mutantState) bool {
	return slices.ContainsFunc(s.openBatches, func(b *batch) bool { return b.isPendingFor(m) })
}

func (s *scheduler) openNextBatch(ctx context.Context, waitingCount int) error {
	size, sizer := s.sizer.computeNextSize(listDistances(s.queue), waitingCount)
	binaries := slices.Clone(s.queue[:size])
	err := s.openBatch(ctx, binaries)
	if s.mustCloseBatches = errors.Is(err, errSwitchesInUse); s.mustCloseBatches {
		return nil
	}
	if err != nil {
		return s.withdrawResults(ctx, binaries, err)
	}
	s.queue, s.sizer = s.queue[size:], sizer
	return nil
}

// advanceChunk tests the chunk against the first open batch that it needs. If there is none, it starts the next chunk.
func (s *scheduler) advanceChunk(ctx context.Context) error {
	if !slices.ContainsFunc(s.chunk, s.hasOpenBatch) {
		s.chunk, s.chunkTime = s.selectChunk(), 0
	}
	b := s.openBatches[slices.IndexFunc(s.openBatches, func(b *batch) bool { return slices.ContainsFunc(s.chunk, b.isPendingFor) })]
	startTime := time.Now()
	if err := s.runBatch(ctx, b, filter(s.chunk, b.isPendingFor)); err != nil {
		return s.withdrawResults(ctx, b.binaries, err)
	}
	s.chunkTime += time.Since(startTime)
	return nil
}

func (s *scheduler) selectChunk() []*mutantState {
	candidates := filter(s.mutants, s.hasOpenBatch)
	if s.deadline.IsZero() {
		return candidates
	}
	// Mutants whose tests mostly wait take no longer on all workers than on a few.
	minSize := s.Workers
	if !slices.ContainsFunc(s.openBatches[0].binaries, func(b *testBinary) bool { return b.elapsed > slowBinaryTime && !b.isIOBound() }) {
		minSize = s.MaxIOWorkers
	}
	size := computeChunkSize(len(s.chunk), minSize, s.chunkTime, time.Until(s.deadline))
	return s.orderBySurvivalLikelihood(candidates)[:min(size, len(candidates))]
}

// computeChunkSize doubles previousSize, because large chunks keep the workers busy. The deadline
// can waste the work on one chunk, so a chunk is planned to take at most a third of remainingTime.
func computeChunkSize(previousSize, minSize int, previousTime, remainingTime time.Duration) int {
	growth := min(2, float64(remainingTime/3)/float64(max(previousTime, 1)))
	return max(minSize, int(growth*float64(previousSize)))
}

// orderBySurvivalLikelihood sorts mutants by the number of tests in which they change a value. Those that a test has killed before come last.
func (s *scheduler) orderBySurvivalLikelihood(mutants []*mutantState) []*mutantState {
	ranks := map[*mutantState]int64{}
	for _, open := range s.openBatches {
		for _, b := range open.binaries {
			for _, m := range filter(mutants, b.isPendingFor) {
				// With no switch, any test may observe m.
				testCount := len(b.coverage.tests)
				if m.mutantSwitch != nil && !b.coverage.isCoveredAtStartup(m.getChangedPoints()) {
					testCount = len(b.coverage.findCoveringTests(m.getChangedPoints()))
				}
				ranks[m] += int64(testCount)
				if b.cached.getKiller(m) != "" {
					ranks[m] += math.MaxInt32
				}
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(mutants), func(a, b *mutantState) int { return cmp.Compare(ranks[a], ranks[b]) })
}
