package runner

import (
	"sync"

	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/record"
)

// A limiter is a semaphore that also enforces the budget. It never cancels a
// running trial, because that would waste the trial's cost so far.
type limiter struct {
	stateChanged                *sync.Cond
	maxConcurrency              int
	runningCount, finishedCount int
	// totalSpend includes earlier processes of the same run; finishedSpend covers only finishedCount trials.
	totalSpend, finishedSpend budgetTracker
}

// newLimiter gives each shard an equal share of the budget.
func newLimiter(plan *planner.Plan, earlierSpend record.Spend) *limiter {
	budget, shardCount := plan.Suite.Budget, plan.Manifest.Plan.Shard.Count
	if budget.Tokens != nil {
		budget.Tokens = new(max(1, *budget.Tokens/int64(shardCount)))
	}
	if budget.USD != nil {
		budget.USD = new(*budget.USD / float64(shardCount))
	}
	return &limiter{
		stateChanged:   sync.NewCond(new(sync.Mutex)),
		maxConcurrency: plan.Concurrency(),
		totalSpend:     budgetTracker{budget: budget, tokenCount: float64(earlierSpend.Total()), costUSD: earlierSpend.KnownCostUSD},
	}
}

// acquire blocks until a concurrency slot is free. It returns an error if the budget is exhausted.
func (l *limiter) acquire() error {
	l.stateChanged.L.Lock()
	defer l.stateChanged.L.Unlock()
	for l.totalSpend.checkBudget() == nil && !l.hasFreeSlot() {
		l.stateChanged.Wait()
	}
	if err := l.totalSpend.checkBudget(); err != nil {
		return err
	}
	l.runningCount++
	return nil
}

// hasFreeSlot reserves the mean cost of the finished trials for each running
// one, so that a run exceeds its budget by about one trial, not one per worker.
func (l *limiter) hasFreeSlot() bool {
	if l.runningCount == 0 || !l.totalSpend.hasLimit() {
		return l.runningCount < l.maxConcurrency
	}
	if l.finishedCount == 0 || l.runningCount >= l.maxConcurrency {
		return false
	}
	projected, ratio := l.totalSpend, float64(l.runningCount)/float64(l.finishedCount)
	projected.tokenCount += ratio * l.finishedSpend.tokenCount
	projected.costUSD += ratio * l.finishedSpend.costUSD
	return projected.checkBudget() == nil
}

// release frees a slot and charges the calls of its trial to the budget.
func (l *limiter) release(calls []record.Call) {
	l.stateChanged.L.Lock()
	defer l.stateChanged.L.Unlock()
	l.runningCount--
	l.finishedCount++
	l.totalSpend.addCalls(calls)
	l.finishedSpend.addCalls(calls)
	l.stateChanged.Broadcast()
}
