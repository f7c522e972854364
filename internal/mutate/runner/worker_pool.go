package runner

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A workerPool is some of the workers, during one stage of the job.
type workerPool struct {
	workers []worker
	// copyDuration is how long a worker takes to make its copy.
	copyDuration time.Duration
	stage        *Stage
}

// newWorkerPool starts a stage with stepCount steps on the first size workers.
func (r *runner) newWorkerPool(size int, description string, stepCount int) workerPool {
	return workerPool{r.workers[:min(size, len(r.workers))], r.workers[0].getCopyDuration(), r.Progress.startStage(description, stepCount)}
}

// split returns the first size workers, and the others.
func (p workerPool) split(size int) (first, others workerPool) {
	first, others = p, p
	first.workers, others.workers = p.workers[:size], p.workers[size:]
	return first, others
}

// forEach distributes items, in order, among the workers. A worker that has no copy
// yet joins only after the work has lasted as long as a copy takes.
func (p workerPool) forEach[T any](ctx context.Context, items []T, process func(context.Context, worker, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var nextIndex atomic.Int64
	drained, markDrained := context.WithCancel(ctx)
	defer markDrained()
	for _, w := range p.workers[:min(len(p.workers), len(items))] {
		group.Go(func() error {
			defer markDrained()
			if w.getCopyDuration() == 0 {
				select {
				case <-time.After(p.copyDuration):
				case <-drained.Done():
					return ctx.Err()
				}
			}
			for i := nextIndex.Add(1) - 1; i < int64(len(items)); i = nextIndex.Add(1) - 1 {
				if err := process(ctx, w, items[i]); err != nil {
					return err
				}
				p.stage.DoneCount.Add(1)
			}
			return nil
		})
	}
	return group.Wait()
}
