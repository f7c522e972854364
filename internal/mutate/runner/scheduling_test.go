package runner

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBatchSizes(t *testing.T) {
	for name, c := range map[string]struct {
		packageCount, unfinishedCount int
		distances, expected           []int
	}{
		"small module":                  {5, 1, []int{0, 1, 2, unlinkedDistance}, []int{3, 1}},
		"large module":                  {50, 1, []int{0, 0, 1, 1, 1, 2, 2, 2, 3}, []int{2, 2, 4, 1}},
		"many mutants":                  {50, 6, []int{0, 1, 1, 1, 2, 2, 2, 3}, []int{1, 6, 1}},
		"more binaries than fit a disk": {50, 1, slices.Repeat([]int{0}, 20), []int{16, 4}},
	} {
		var sizes []int
		for sizer, queue := (batchSizer{packageCount: c.packageCount}), c.distances; len(queue) > 0; {
			var size int
			size, sizer = sizer.computeNextSize(queue, c.unfinishedCount)
			sizes, queue = append(sizes, size), queue[size:]
		}
		assert.Equal(t, c.expected, sizes, name)
	}
}

func TestPrioritizeTests(t *testing.T) {
	first := &test{name: "first", elapsed: 50 * ms, endTime: 50 * ms}
	slow := &test{name: "slow", elapsed: 900 * ms, endTime: 950 * ms}
	fast := &test{name: "fast", elapsed: 10 * ms, endTime: 960 * ms}
	binary := timing{elapsed: time.Second, testTime: 960 * ms, startCost: 2 * ms}
	for name, c := range map[string]struct {
		candidates []*test
		scores     map[string]float64
		expected   [][]string
	}{
		"no candidate":        {nil, nil, nil},
		"cheapest first":      {[]*test{first, slow, fast}, nil, [][]string{{"fast"}, {"first"}}},
		"recent killer first": {[]*test{first, slow, fast}, map[string]float64{"first": sameLineScore}, [][]string{{"first"}, {"fast"}}},
		"saves nothing":       {[]*test{slow}, nil, nil},
	} {
		var names [][]string
		for _, group := range prioritizeTests(c.candidates, c.scores, binary) {
			names = append(names, listNames(group))
		}
		assert.Equal(t, c.expected, names, name)
	}
}

func TestScheduleConfirmation(t *testing.T) {
	queued, looping, blocked := &mutantState{}, &mutantState{state: stateLimitExceeded}, &mutantState{state: stateBlocked}
	mutants := []*mutantState{queued, blocked, looping}

	cpuBound, waiting, cpuWorkerCount := scheduleConfirmation(mutants, 4, 16)
	assert.Equal(t, []*mutantState{looping, queued}, cpuBound)
	assert.Equal(t, []*mutantState{blocked}, waiting)
	assert.Equal(t, 2, cpuWorkerCount)

	cpuBound, waiting, cpuWorkerCount = scheduleConfirmation(mutants, 1, 1)
	assert.Equal(t, []*mutantState{blocked, looping, queued}, cpuBound)
	assert.Empty(t, waiting)
	assert.Equal(t, 1, cpuWorkerCount)
}

func TestPlanFlakyDetection(t *testing.T) {
	for _, c := range []struct {
		batchTime            time.Duration
		binaryCount, workers int
		isSmallJob           bool
		expectedBudget       time.Duration
		expectedConcurrency  int
	}{
		{100 * ms, 1, 2, true, 40 * ms, 1},
		{4 * time.Second, 4, 2, true, 75 * ms, 1},
		{100 * time.Second, 1, 8, false, 500 * ms, 4},
	} {
		budget, concurrency := planFlakyDetection(c.batchTime, c.binaryCount, c.workers, c.isSmallJob)
		assert.Equal(t, c.expectedBudget, budget, "%+v", c)
		assert.Equal(t, c.expectedConcurrency, concurrency, "%+v", c)
	}
}

func TestChunksShrinkTowardsTheDeadline(t *testing.T) {
	assert.Equal(t, 2, computeChunkSize(0, 2, 0, time.Hour))
	assert.Equal(t, 16, computeChunkSize(8, 2, time.Minute, time.Hour))
	assert.Equal(t, 4, computeChunkSize(8, 2, time.Minute, 90*time.Second))
	assert.Equal(t, 2, computeChunkSize(8, 2, time.Minute, -time.Second))
}
