package runner

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var clock atomic.Int64

// storeTimestamp leaves a value that differs in each run.
func storeTimestamp(p *fakeProcess) { p.variables["pool.time"] = 1000 * int(clock.Add(1)) }

// newSharingJob returns a large job that fails regardless, and the indexes of its mutants.
func newSharingJob(t *testing.T) (job Job, all []int) {
	job = newFakeJob(t, 64)
	job.AllowsSharedRuns, job.CanPass = true, func(int, int) bool { return false }
	for i := range job.Mutants {
		all = append(all, i)
	}
	return job, all
}

func (o fakeOutcome) listKilled() (killed []int) {
	for i, result := range o.results {
		if result.Status == Killed {
			killed = append(killed, i)
		}
	}
	return killed
}

func TestSurvivorsWithRandomStateShareRuns(t *testing.T) {
	job, all := newSharingJob(t)
	covering, slow := fakeTest{name: "TestCovering", covers: all, body: storeTimestamp}, fakeTest{name: "TestSlow", duration: 5 * time.Second}
	outcome := runFakeJob(t, job, 0, covering, slow)
	assert.Equal(t, slices.Repeat([]Status{Survived}, len(all)), outcome.listStatuses())
	assert.Equal(t, 2, outcome.countRuns("TestSlow"))

	slow.kills = []int{2}
	outcome = runFakeJob(t, job, 0, covering, slow)
	assert.Equal(t, []int{2}, outcome.listKilled())
	assert.Less(t, outcome.countRuns("TestSlow"), 24)
}

func TestRandomWordThatTheFirstRunsMissIsFoundLater(t *testing.T) {
	job, all := newSharingJob(t)
	var runCount atomic.Int64
	outcome := runFakeJob(t, job, 0,
		fakeTest{name: "TestCovering", covers: all, body: func(p *fakeProcess) {
			storeTimestamp(p)
			p.variables["pool.order"] = min(int(runCount.Add(1))%7, 1)
		}},
		fakeTest{name: "TestSlow", duration: 5 * time.Second})

	assert.Equal(t, 2, outcome.countRuns("TestSlow"))
}

func TestGroupsHaveOneMutantThatTheSlowTestExecutes(t *testing.T) {
	job, all := newSharingJob(t)
	outcome := runFakeJob(t, job, 0,
		fakeTest{name: "TestCovering", covers: all, body: storeTimestamp},
		fakeTest{name: "TestSlow", duration: 5 * time.Second, covers: []int{0, 1, 2}, body: func(p *fakeProcess) { p.failed = p.isActive(0) != p.isActive(1) }})

	assert.Equal(t, []int{0, 1}, outcome.listKilled())
}

// newCancellingTests returns tests that fail with mutant 0 or 1, which add 1 and -1 to the named word, but not with both.
func newCancellingTests(all []int, word string) []fakeTest {
	return []fakeTest{
		{name: "TestAcquireAndRelease", covers: all, body: func(p *fakeProcess) {
			storeTimestamp(p)
			p.variables["pool.count"] = 0
			for mutant, step := range []int{1, -1} {
				if p.isActive(mutant) {
					p.variables[word] += step
				}
			}
		}},
		{name: "TestNoLeak", duration: 5 * time.Second, body: func(p *fakeProcess) { p.failed = p.variables[word]%1000 != 0 }},
	}
}

func TestMutantsThatCancelOutBesideRandomValueAreKilled(t *testing.T) {
	job, all := newSharingJob(t)
	assert.Equal(t, []int{0, 1}, runFakeJob(t, job, 0, newCancellingTests(all, "pool.count")...).listKilled())
}

func TestMutantThatMasksOnlyBesideAnotherIsDetected(t *testing.T) {
	job, all := newSharingJob(t)
	outcome := runFakeJob(t, job, 0,
		fakeTest{name: "TestCovering", covers: all, body: func(p *fakeProcess) {
			storeTimestamp(p)
			if p.isActive(0) && !p.isActive(1) {
				p.variables["errors"] = 1
			}
		}},
		fakeTest{name: "TestSlow", duration: 5 * time.Second, body: func(p *fakeProcess) { p.failed = p.variables["errors"] != 0 }})

	assert.Equal(t, []int{0}, outcome.listKilled())
}

func TestExitCodeNeverDependsOnSharedRuns(t *testing.T) {
	for name, configure := range map[string]func(*Job){
		"confirmed results":   func(job *Job) { job.CanPass = nil },
		"sharing not allowed": func(job *Job) { job.AllowsSharedRuns = false },
		"two kills pass":      func(job *Job) { job.CanPass = func(detectedCount, _ int) bool { return detectedCount >= 2 } },
	} {
		job, all := newSharingJob(t)
		configure(&job)
		outcome := runFakeJob(t, job, 0, newCancellingTests(all, "pool.time")...)
		require.NoError(t, outcome.err)
		assert.Equal(t, []int{0, 1}, outcome.listKilled(), name)
	}
}

func TestCachedSharedPassIsNotUsedForConfirmedResults(t *testing.T) {
	for _, isStrict := range []bool{false, true} {
		r := &runner{Job: newFakeJob(t, 0), isStrict: isStrict}
		r.AllowsSharedRuns = true
		assert.Equal(t, !isStrict, r.acceptsOutcome(outcome{IsShared: true}), "isStrict = %t", isStrict)
		assert.True(t, r.acceptsOutcome(outcome{}))
	}
}
