package mutate

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/internal/mutate/runner"
)

func TestProgressEstimatesStageAfterTenPercent(t *testing.T) {
	var progress runner.Progress
	startTime := time.Unix(0, 0)
	line := func() string { return formatProgress(&progress, 500, startTime.Add(30*time.Second)) }
	assert.Equal(t, "500 to test", line())

	progress.Detected.Store(380)
	progress.Stage.Store(&runner.Stage{Description: "building"})
	assert.Equal(t, "380 of 500 detected; building", line())

	stage := &runner.Stage{Description: "confirming", StartTime: startTime, StepCount: 120}
	progress.Stage.Store(stage)
	stage.DoneCount.Store(11)
	assert.Equal(t, "380 of 500 detected; confirming 11/120", line())
	stage.DoneCount.Store(30)
	assert.Equal(t, "380 of 500 detected; confirming 30/120, 1m30s to go", line())
}

func TestCostliestTestsOmitShortOnes(t *testing.T) {
	tests := []runner.TestTime{{Test: "example.test/m.TestA", Time: 12340 * time.Millisecond}, {Test: "example.test/m.TestB", Time: time.Millisecond}}
	assert.Equal(t, "mutate: costliest tests, over all mutants: m.TestA (12.3s)\n", formatCostliestTests("mutate: ", tests))
	assert.Empty(t, formatCostliestTests("mutate: ", tests[1:]))
}

func TestLogShowsProgressBeforeAndDuringAJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		printer := startProgressPrinter(&log, "mutate: in the base: ")
		time.Sleep(20 * time.Second)
		printer.startJob(new(runner.Progress), 7)
		printer.stop()
		assert.Equal(t, "mutate: in the base: loading the packages\nmutate: in the base: 7 to test\n", log.String())
	})
}
