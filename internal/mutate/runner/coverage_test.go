package runner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

func parseLog(log string) testCoverage {
	return parseCoverage(runResult{PID: 7, events: instrument.ParseEvents([]byte(log))})
}

func TestParallelSubtestsAreAttributedToTheirParent(t *testing.T) {
	b := baseline{elapsed: 8100, coverage: parseLog(`W 5
B 1000 7 "TestScripts"
L 1010 7 "TestScripts"
M 4
W 600
B 9000 7 "TestFast"
L 9020 7 "TestFast"
`)}
	scripts, fast := b.coverage.testsByName["TestScripts"], b.coverage.testsByName["TestFast"]

	assert.Equal(t, []time.Duration{8000, 8000, 20, 8020}, []time.Duration{scripts.elapsed, scripts.endTime, fast.elapsed, fast.endTime})
	assert.Equal(t, []int64{600, 0, 5}, []int64{scripts.stepCount, fast.stepCount, b.coverage.overheadStepCount})
	assert.Equal(t, []*test{scripts}, b.coverage.findCoveringTests([]instrument.CoveragePoint{4}))
	assert.Equal(t, time.Duration(80), b.getOverhead())
}

func TestFindSetupTests(t *testing.T) {
	coverage := parseLog(`G 0 7 "TestMemory 0 0 0"
B 1 7 "TestMemory"
L 2 7 "TestMemory"
G 0 7 "TestParallel 1 5 5"
B 3 7 "TestParallel"
L 4 7 "TestParallel"
G 0 7 "TestFiles 0 0 0"
B 5 7 "TestFiles"
L 6 7 "TestFiles"
B 7 7 "TestSameWindow"
L 8 7 "TestSameWindow"
G 0 7 "TestLast 2 6 6"
B 9 7 "TestLast"
L 10 7 "TestLast"
G 0 7 "(parallel) 0 0 0"
E 11 7 "TestParallel"
L 12 7 "TestParallel"
`)
	for _, c := range []struct {
		test     string
		kinds    instrument.StateKinds
		expected []string
	}{
		{"TestFiles", instrument.AllState, []string{"TestMemory"}},
		{"TestSameWindow", instrument.AllState, []string{"TestMemory", "TestFiles"}},
		{"TestSameWindow", instrument.MemoryState, []string{"TestMemory"}},
		{"TestParallel", instrument.AllState, []string{"TestMemory", "TestFiles", "TestSameWindow"}},
	} {
		assert.Equal(t, c.expected, listNames(coverage.findSetupTests(coverage.testsByName[c.test], c.kinds)), "%+v", c)
	}
}

func TestAllEarlierTestsAreSetupWithoutSnapshots(t *testing.T) {
	coverage := parseLog("B 1 7 \"TestA\"\nL 2 7 \"TestA\"\nB 3 7 \"TestB\"\nL 4 7 \"TestB\"\n")
	assert.Equal(t, []string{"TestA"}, listNames(coverage.findSetupTests(coverage.testsByName["TestB"], instrument.MemoryState)))
}
