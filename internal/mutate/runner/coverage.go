package runner

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

// A test is a top-level test, example or fuzz target.
type test struct {
	name string
	// index is its position in the order in which tests start.
	index int
	// elapsed excludes the time for which it was paused.
	elapsed time.Duration
	// endTime is the time from the start of the first test to its end.
	endTime   time.Duration
	stepCount int64
	// setupTime is the total time of the earlier tests that change shared memory.
	setupTime time.Duration
	// windows has an element for each time that the test started.
	windows []*stateWindow
	// isParallel is set if it overlapped with another test.
	isParallel bool
}

// isSequential reports whether the test ran once, after the tests with lower indexes and before the others.
func (t *test) isSequential() bool { return !t.isParallel && len(t.windows) == 1 }

// getChangedState returns the kinds of shared state that the test may have changed.
func (t *test) getChangedState() (kinds instrument.StateKinds) {
	for _, w := range t.windows {
		kinds |= w.end.Changed
	}
	return kinds
}

// A stateWindow is the consecutive tests between two snapshots of shared state.
type stateWindow struct {
	index     int
	firstTest string
	// end is the snapshot after those tests. If there is none, it says that all state has changed.
	end instrument.Snapshot
	// isRandom is set if the values that the tests leave differ between runs with no mutant, as timestamps do.
	// isChecked is set once a run has been started to find that out.
	isRandom, isChecked atomic.Bool
}

func listNames(tests []*test) []string {
	names := make([]string, len(tests))
	for i, t := range tests {
		names[i] = t.name
	}
	return names
}

func sumElapsed(tests []*test) (total time.Duration) {
	for _, t := range tests {
		total += t.elapsed
	}
	return total
}

// sortTests returns a copy of tests in execution order, without duplicates.
func sortTests(tests []*test) []*test {
	return slices.Compact(slices.SortedFunc(slices.Values(tests), func(a, b *test) int { return a.index - b.index }))
}

// A testCoverage is what the tests of one run executed. The set of covered points is exact.
// A point is attributed to every test that was running when it was covered.
type testCoverage struct {
	tests        []*test
	testsByName  map[string]*test
	testsByPoint map[instrument.CoveragePoint][]*test
	// startupPoints holds the points that were covered before the first test.
	startupPoints map[instrument.CoveragePoint]bool
	// testStepCount counts the steps of all tests, and overheadStepCount those before and after them.
	testStepCount, overheadStepCount int64
	// testTime is the time from the start of the first test to the end of the last.
	testTime time.Duration
	// processCount counts the instrumented processes.
	processCount int
	// stateChangingTests lists the tests that may have changed shared state.
	stateChangingTests []*test
	windowCount        int
	// snapshotTime is the time spent on snapshots, which no other duration includes.
	snapshotTime time.Duration
}

// A coverageParser folds the events of a run into a testCoverage.
type coverageParser struct {
	testCoverage
	running               []*test
	lastStarted, lastLeft *test
	window                *stateWindow
	// startTime and lastTime are the times of the first and the latest test event.
	startTime, lastTime int64
	// stepCount counts the steps since the latest test event.
	stepCount int64
}

func parseCoverage(run runResult) testCoverage {
	p := coverageParser{
		testsByName: map[string]*test{}, testsByPoint: map[instrument.CoveragePoint][]*test{}, startupPoints: map[instrument.CoveragePoint]bool{},
	}
	p.openWindow("")
	for _, event := range run.events {
		switch event.Kind {
		case instrument.ProcessStarted:
			p.processCount++
		case instrument.StepCount:
			p.stepCount = max(p.stepCount, event.Value)
		case instrument.PointCovered:
			point := instrument.CoveragePoint(event.Value)
			p.testsByPoint[point] = append(p.testsByPoint[point], p.listActiveTests()...)
			if len(p.tests) == 0 {
				p.startupPoints[point] = true
			}
		case instrument.SnapshotTaken:
			if event.PID == run.PID {
				p.addSnapshot(event)
			}
		case instrument.TestStarted, instrument.TestResumed, instrument.TestLeft:
			if event.PID == run.PID {
				p.addTestEvent(event)
			}
		}
	}
	p.overheadStepCount += p.stepCount
	setupTime := time.Duration(0)
	for _, t := range p.tests {
		t.setupTime = setupTime
		if t.getChangedState()&instrument.MemoryState != 0 {
			setupTime += t.elapsed
		}
	}
	p.stateChangingTests = filter(p.tests, func(t *test) bool { return t.getChangedState() != 0 })
	return p.testCoverage
}

func (p *coverageParser) openWindow(firstTest string) {
	p.window = &stateWindow{index: p.windowCount, firstTest: firstTest, end: instrument.Snapshot{Changed: instrument.AllState}}
	p.windowCount++
}

func (p *coverageParser) addSnapshot(event instrument.Event) {
	snapshot := event.ParseSnapshot()
	// The first snapshot has none to compare with.
	if p.window.firstTest != "" {
		p.window.end = snapshot
	}
	p.openWindow(snapshot.Test)
	p.snapshotTime += time.Duration(event.Value)
	p.startTime, p.lastTime = p.startTime+event.Value, p.lastTime+event.Value
}

// listActiveTests returns the tests to which current events are attributed. Parallel subtests
// that a helper starts run after their test's function has returned, and before the next test.
func (p *coverageParser) listActiveTests() []*test {
	if len(p.running) == 0 && p.lastLeft != nil {
		return []*test{p.lastLeft}
	}
	return p.running
}

func (p *coverageParser) addTestEvent(event instrument.Event) {
	if len(p.tests) == 0 {
		p.startTime = event.Value
		p.overheadStepCount += p.stepCount
	} else {
		p.testStepCount += p.stepCount
	}
	p.testTime = time.Duration(event.Value - p.startTime)
	for _, t := range p.listActiveTests() {
		t.elapsed += time.Duration(max(event.Value-p.lastTime, 0))
		t.stepCount += p.stepCount
		t.endTime = p.testTime
	}
	p.lastTime, p.stepCount = event.Value, 0

	t := p.testsByName[event.Text]
	if t == nil {
		t = &test{name: event.Text, index: len(p.tests)}
		p.tests, p.testsByName[t.name] = append(p.tests, t), t
	}
	if event.Kind == instrument.TestStarted || len(t.windows) == 0 {
		t.windows, p.lastStarted = append(t.windows, p.window), t
	} else if t != p.lastStarted {
		t.isParallel, p.lastStarted.isParallel = true, true
	}
	if event.Kind != instrument.TestLeft {
		p.running = append(p.running, t)
	} else if i := slices.Index(p.running, t); i >= 0 {
		p.running, p.lastLeft = slices.Delete(p.running, i, i+1), t
	}
}

// isCovered reports whether one of points was covered.
func (c *testCoverage) isCovered(points []instrument.CoveragePoint) bool {
	return slices.ContainsFunc(points, func(point instrument.CoveragePoint) bool {
		_, isCovered := c.testsByPoint[point]
		return isCovered
	})
}

func (c *testCoverage) isCoveredAtStartup(points []instrument.CoveragePoint) bool {
	return slices.ContainsFunc(points, func(point instrument.CoveragePoint) bool { return c.startupPoints[point] })
}

// isCoveredBy reports whether one of points was covered in the named test or at start-up.
func (c *testCoverage) isCoveredBy(points []instrument.CoveragePoint, name string) bool {
	return c.isCoveredAtStartup(points) || slices.Contains(c.findCoveringTests(points), c.testsByName[name])
}

// findCoveringTests returns the tests that covered one of points, in execution order.
func (c *testCoverage) findCoveringTests(points []instrument.CoveragePoint) []*test {
	var tests []*test
	for _, point := range points {
		tests = append(tests, c.testsByPoint[point]...)
	}
	return sortTests(tests)
}

// findSetupTests returns the tests that change state of one of kinds before t runs. Without
// them, a mutant could fail t although it passes t under go test.
func (c *testCoverage) findSetupTests(t *test, kinds instrument.StateKinds) []*test {
	return filter(c.stateChangingTests, func(other *test) bool {
		return other != t && other.getChangedState()&kinds != 0 && (other.index < t.index || !t.isSequential())
	})
}
