package runner

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Progress reports the state of a job to another goroutine. Its zero value is ready for use.
type Progress struct {
	Detected atomic.Int64
	Stage    atomic.Pointer[Stage]

	mutex     sync.Mutex
	testTimes map[string]time.Duration
}

// A Stage is a part of the job whose steps take about the same time.
type Stage struct {
	Description string
	StartTime   time.Time
	// StepCount is zero if the steps cannot be counted.
	StepCount int
	DoneCount atomic.Int64
}

func (p *Progress) startStage(description string, stepCount int) *Stage {
	stage := &Stage{Description: description, StartTime: time.Now(), StepCount: stepCount}
	p.Stage.Store(stage)
	return stage
}

// A TestTime is the estimated time that a test has taken in all runs with mutants.
type TestTime struct {
	Test string
	Time time.Duration
}

// ListCostliestTests returns the tests that have run with mutants, longest first.
func (p *Progress) ListCostliestTests() (tests []TestTime) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for name, total := range p.testTimes {
		tests = append(tests, TestTime{name, total})
	}
	slices.SortFunc(tests, func(a, b TestTime) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Test, b.Test)) })
	return tests
}

// addTestTimes attributes a run of s to its tests, in order and by their baseline times, because a run may stop early.
func (p *Progress) addTestTimes(s *selection, omittedTests []string, elapsed time.Duration) {
	// Shorter tests are never worth naming.
	const minTestTime = 10 * time.Millisecond
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.testTimes == nil {
		p.testTimes = map[string]time.Duration{}
	}
	for _, t := range s.listTests() {
		if t.elapsed >= minTestTime && !slices.Contains(omittedTests, t.name) {
			p.testTimes[s.binary.qualify(t.name)] += min(t.elapsed, elapsed)
			elapsed = max(elapsed-t.elapsed, 0)
		}
	}
}
