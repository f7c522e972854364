package runner

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

const ms = time.Millisecond

func TestComputeLimits(t *testing.T) {
	const gib, noStepLimit = 1 << 30, math.MaxInt64
	baseline := usage{elapsed: 100 * ms, binaryTime: time.Second, stepCount: 50, memoryLimit: gib}
	for name, c := range map[string]struct {
		options     runOptions
		userTimeout time.Duration
		expected    limits
	}{
		"provisional":    {runOptions{}, 0, limits{timeout: 650 * ms, stepLimit: 4500, memoryLimit: gib}},
		"oversubscribed": {runOptions{oversubscription: 4}, 0, limits{timeout: 2600 * ms, stepLimit: 4500, memoryLimit: gib}},
		"capped":         {runOptions{oversubscription: 4}, 2 * time.Second, limits{timeout: 2 * time.Second, stepLimit: 4500, memoryLimit: gib}},
		"short":          {runOptions{limitKind: shortLimits, cpuGracePeriod: 100 * ms}, 0, limits{shortLimits, 20 * time.Second, 4 * time.Second, 4500, 300 * ms, 2 * gib}},
		"full":           {runOptions{limitKind: fullLimits}, 0, limits{fullLimits, time.Minute, 20 * time.Second, noStepLimit, 0, 2 * gib}},
		"set by user":    {runOptions{limitKind: fullLimits}, 5 * time.Second, limits{fullLimits, 5 * time.Second, 0, noStepLimit, 0, 2 * gib}},
	} {
		assert.Equal(t, c.expected, computeLimits(baseline, c.options, c.userTimeout), name)
	}
}

func TestComputeCPUGracePeriod(t *testing.T) {
	for loopCount, expected := range map[int]time.Duration{0: time.Second, 4: 500 * ms, 100: 100 * ms} {
		assert.Equal(t, expected, computeCPUGracePeriod(loopCount), "loopCount = %d", loopCount)
	}
}

func TestIsStarved(t *testing.T) {
	for name, c := range map[string]struct {
		cpuTime, unmutatedElapsed time.Duration
		expected                  bool
	}{
		"spinning with a full CPU": {2900 * ms, 10 * ms, false},
		"spinning under load":      {500 * ms, 10 * ms, true},
		"blocked":                  {10 * ms, 10 * ms, false},
		"slow with no mutant":      {10 * ms, 2 * time.Second, true},
	} {
		run, unmutated := sandbox.Result{Elapsed: 3 * time.Second, CPUTime: c.cpuTime}, sandbox.Result{Elapsed: c.unmutatedElapsed, CPUTime: 10 * ms}
		assert.Equal(t, c.expected, isStarved(run, unmutated), name)
	}
}

func TestIsIdle(t *testing.T) {
	assert.True(t, isIdle(sandbox.Result{Status: sandbox.TimedOut, Elapsed: time.Second, CPUTime: 10 * ms}))
	assert.False(t, isIdle(sandbox.Result{Status: sandbox.TimedOut, Elapsed: time.Second, CPUTime: 100 * ms}))
	assert.False(t, isIdle(sandbox.Result{Status: sandbox.OutOfMemory, Elapsed: time.Second}))
}
