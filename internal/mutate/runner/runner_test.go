package runner

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
)

func TestStatusesFollowCoverageAndFailures(t *testing.T) {
	outcome := runFakeJob(t, newFakeJob(t, 3), 0, fakeTest{name: "TestA", covers: []int{0, 1}, kills: []int{0}})

	require.NoError(t, outcome.err)
	assert.Equal(t, []Result{
		{Status: Killed, KilledBy: fakeImportPath + ".TestA", IsConfirmed: true},
		{Status: Survived, CoveredBy: []string{fakeImportPath + ".TestA"}},
		{Status: NoCoverage},
	}, outcome.results)
}

func TestFastKillerAvoidsSlowTests(t *testing.T) {
	all := []int{0, 1, 2, 3}
	outcome := runFakeJob(t, newFakeJob(t, 4), 0,
		fakeTest{name: "TestSlow", duration: 5 * time.Second, covers: all},
		fakeTest{name: "TestFast", duration: time.Millisecond, covers: all, kills: all})

	assert.Equal(t, []Status{Killed, Killed, Killed, Killed}, outcome.listStatuses())
	assert.Equal(t, 1, outcome.countRuns("TestSlow"))
}

func TestNonCoveringTestKillsThroughSharedState(t *testing.T) {
	outcome := runFakeJob(t, newFakeJob(t, 1), 0,
		fakeTest{name: "TestWriter", covers: []int{0}, body: func(p *fakeProcess) {
			if p.isActive(0) {
				p.variables["count"]++
			}
		}},
		fakeTest{name: "TestReader", duration: 2 * time.Second, body: func(p *fakeProcess) { p.failed = p.variables["count"] != 0 }})

	assert.Equal(t, []Result{{Status: Killed, KilledBy: fakeImportPath + ".TestReader", IsConfirmed: true}}, outcome.results)
}

func TestOrderDependentTestDoesNotKillAlone(t *testing.T) {
	outcome := runFakeJob(t, newFakeJob(t, 2), 0,
		fakeTest{name: "TestSetup", duration: 2 * time.Second, body: func(p *fakeProcess) { p.variables["ready"] = 1 }},
		fakeTest{name: "TestUser", covers: []int{0, 1}, kills: []int{1}, body: func(p *fakeProcess) { p.failed = p.failed || p.variables["ready"] == 0 }})

	assert.Equal(t, []Status{Survived, Killed}, outcome.listStatuses())
}

func TestSetupByEarlierTestMasksMutant(t *testing.T) {
	outcome := runFakeJob(t, newFakeJob(t, 2), 0,
		fakeTest{name: "TestSetup", duration: 2 * time.Second, body: func(p *fakeProcess) { p.variables["ready"] = 1 }},
		fakeTest{name: "TestUnrelated", duration: time.Second},
		fakeTest{name: "TestUser", covers: []int{0, 1}, kills: []int{1}, body: func(p *fakeProcess) {
			if !p.isActive(0) {
				p.variables["ready"] = 1
			}
			p.failed = p.failed || p.variables["ready"] == 0
		}})

	assert.Equal(t, []Status{Survived, Killed}, outcome.listStatuses())
	assert.False(t, slices.ContainsFunc(outcome.runs, func(run fakeRun) bool {
		return slices.Contains(run.mutants, 1) && slices.Contains(run.tests, "TestUnrelated")
	}))
}

func TestSleepingSetupTestsRunConcurrently(t *testing.T) {
	all := []int{0, 1, 2, 3, 4, 5, 6, 7}
	outcome := runFakeJob(t, newFakeJob(t, 8), 0,
		fakeTest{name: "TestSetup", duration: 10 * time.Second, body: func(p *fakeProcess) { p.variables["ready"] = 1 }},
		fakeTest{name: "TestKiller", covers: all, kills: all})

	assert.Equal(t, slices.Repeat([]Status{Killed}, 8), outcome.listStatuses())
	// The baseline, one round of mutants, and the validation of the selection.
	assert.Less(t, outcome.elapsed, 31*time.Second)
}

func TestSingleFailureOfSlowTestIsNoKill(t *testing.T) {
	var hasFailed atomic.Bool
	outcome := runFakeJob(t, newFakeJob(t, 1), 0, fakeTest{name: "TestSlow", duration: 5 * time.Second, covers: []int{0}, body: func(p *fakeProcess) {
		p.failed = p.isActive(0) && !hasFailed.Swap(true)
	}})

	require.NoError(t, outcome.err)
	assert.Equal(t, []Status{Survived}, outcome.listStatuses())
}

// slowMutants makes mutant 0 sleep for 40 s, 1 sleep forever, 2 spin for 8 s, and 3 spin forever.
func slowMutants(p *fakeProcess) {
	for i, times := range [][2]time.Duration{{40 * time.Second, 0}, {time.Hour, 0}, {0, 8 * time.Second}, {0, time.Hour}} {
		if p.isActive(i) {
			p.sleepTime, p.spinTime = times[0], times[1]
		}
	}
}

func TestOnlyTheFullLimitDecidesTimeout(t *testing.T) {
	job, test := newFakeJob(t, 4), fakeTest{name: "TestA", covers: []int{0, 1, 2, 3}, body: slowMutants}
	outcome := runFakeJob(t, job, 0, test)
	assert.Equal(t, []Status{Survived, Timeout, Survived, Timeout}, outcome.listStatuses())
	assert.Equal(t, "exceeded 1m0s of elapsed time (mutate.timeout)", outcome.results[1].Reason)
	assert.Equal(t, "exceeded 10s of CPU time (mutate.timeout)", outcome.results[3].Reason)

	job.Timeout = 9 * time.Second
	outcome = runFakeJob(t, job, 0, test)
	assert.Equal(t, []Status{Timeout, Timeout, Survived, Timeout}, outcome.listStatuses())
	assert.Equal(t, "exceeded 9s of elapsed time (mutate.timeout)", outcome.results[0].Reason)
}

func TestTimeoutBelowBaselineIsAnError(t *testing.T) {
	job := newFakeJob(t, 1)
	job.Timeout = time.Second
	assert.ErrorContains(t, runFakeJob(t, job, 0, fakeTest{name: "TestA", duration: 2 * time.Second, covers: []int{0}}).err, "the timeout of 1s is too short")
}

func TestLargeJobConfirmsDetectionsOnlyIfItCanPass(t *testing.T) {
	const flakyMutant = 4
	job, all := newFakeJob(t, 70), make([]int, 70)
	for i := range all {
		all[i] = i
	}
	for canPass, expected := range map[bool][]Status{
		false: {Timeout, Timeout, Timeout, Timeout, Killed, Killed},
		true:  {Survived, Timeout, Survived, Timeout, Survived, Killed},
	} {
		var hasFailed atomic.Bool
		job.CanPass = func(int, int) bool { return canPass }
		outcome := runFakeJob(t, job, 0, fakeTest{name: "TestA", covers: all, kills: all[flakyMutant+1:], body: func(p *fakeProcess) {
			slowMutants(p)
			p.failed = p.failed || p.isActive(flakyMutant) && !hasFailed.Swap(true)
		}})
		require.NoError(t, outcome.err)
		assert.Equal(t, expected, outcome.listStatuses()[:len(expected)], "canPass = %t", canPass)
	}
}

func TestSurvivorsWithIdenticalStateOmitSlowTests(t *testing.T) {
	outcome := runFakeJob(t, newFakeJob(t, 4), 0,
		fakeTest{name: "TestCovering", covers: []int{0, 1, 2, 3}, body: func(p *fakeProcess) { p.variables["table"] = 1 }},
		fakeTest{name: "TestSlow", duration: 5 * time.Second})

	assert.Equal(t, []Status{Survived, Survived, Survived, Survived}, outcome.listStatuses())
	assert.Equal(t, 1, outcome.countRuns("TestSlow"))
}

func TestFastTestsAfterRandomStateRunInsteadOfSlowOnesBeforeIt(t *testing.T) {
	outcome := runFakeJob(t, newFakeJob(t, 4), 0,
		fakeTest{name: "TestSlow", duration: 5 * time.Second},
		fakeTest{name: "TestCovering", covers: []int{0, 1, 2, 3}, body: storeTimestamp},
		fakeTest{name: "TestReader", kills: []int{2}})

	assert.Equal(t, []Status{Survived, Survived, Killed, Survived}, outcome.listStatuses())
	assert.Equal(t, 1, outcome.countRuns("TestSlow"))
}

func TestDestructiveMutantIsNeverActivated(t *testing.T) {
	job := newFakeJob(t, 2)
	job.Mutants[0].IsDestructive, job.Mutants[1].IsDestructive = true, true
	outcome := runFakeJob(t, job, 0, fakeTest{name: "TestA", covers: []int{0}})

	assert.Equal(t, []Status{Ignored, NoCoverage}, outcome.listStatuses())
	assert.False(t, slices.ContainsFunc(outcome.runs, func(run fakeRun) bool { return len(run.mutants) > 0 }))
}

func TestOnlyKillerPackagesRunTests(t *testing.T) {
	job, test := newFakeJob(t, 1), fakeTest{name: "TestA", covers: []int{0}, kills: []int{0}}
	job.KillerPackages = job.Graph.Main
	assert.Equal(t, []Status{Killed}, runFakeJob(t, job, 0, test).listStatuses())

	job.KillerPackages = []*gotool.Package{{ImportPath: "example.test/other"}}
	assert.Empty(t, runFakeJob(t, job, 0, test).runs)
}

func TestRequiredTestsRunWithoutMutants(t *testing.T) {
	job := newFakeJob(t, 0)
	job.RequiredTests = job.Graph.Main
	require.NoError(t, runFakeJob(t, job, 0, fakeTest{name: "TestA"}).err)
	assert.ErrorContains(t, runFakeJob(t, job, 0, fakeTest{name: "TestA", body: func(p *fakeProcess) { p.failed = true }}).err, "TestA in example.test/p fails")
}

func TestFailingBaselineIsAnError(t *testing.T) {
	outcome := runFakeJob(t, newFakeJob(t, 1), 0, fakeTest{name: "TestBroken", covers: []int{0}, body: func(p *fakeProcess) { p.failed = true }})

	var baselineError *BaselineError
	require.ErrorAs(t, outcome.err, &baselineError)
	assert.Equal(t, []string{"TestBroken"}, baselineError.Tests)
	assert.False(t, baselineError.IsFlaky)
	assert.Equal(t, []Status{Pending}, outcome.listStatuses())
}

func TestFlakyTestDiscardsKills(t *testing.T) {
	var runCount atomic.Int64
	outcome := runFakeJob(t, newFakeJob(t, 2), 0,
		fakeTest{name: "TestFlaky", covers: []int{0, 1}, body: func(p *fakeProcess) { p.failed = runCount.Add(1) > 1 }})

	var baselineError *BaselineError
	require.ErrorAs(t, outcome.err, &baselineError)
	assert.True(t, baselineError.IsFlaky)
	assert.Equal(t, []Status{Pending, Pending}, outcome.listStatuses())
}

func TestSleepingTestsRunOversubscribed(t *testing.T) {
	outcome := runFakeJob(t, newFakeJob(t, 8), 0, fakeTest{name: "TestSleep", duration: 10 * time.Second, covers: []int{0, 1, 2, 3, 4, 5, 6, 7}})

	require.NoError(t, outcome.err)
	assert.Less(t, outcome.elapsed, 21*time.Second)
}

func TestDeadlineKeepsResultsOfLikeliestSurvivors(t *testing.T) {
	job := newFakeJob(t, 4)
	job.Workers, job.MaxIOWorkers = 1, 1
	var survivors []string
	job.OnSurvivor = func(m *mutant.Mutant) { survivors = append(survivors, m.ID) }
	outcome := runFakeJob(t, job, 25*time.Second,
		fakeTest{name: "TestSleep", duration: 10 * time.Second, covers: []int{0, 1, 2}},
		fakeTest{name: "TestOther", covers: []int{0, 1}})

	require.ErrorIs(t, outcome.err, context.DeadlineExceeded)
	assert.Equal(t, []Status{Pending, Pending, Survived, NoCoverage}, outcome.listStatuses())
	assert.Equal(t, []string{"2"}, survivors)
	assert.Equal(t, 25*time.Second, outcome.elapsed)
}

func TestDeadlineConfirmsSurvivorsAcrossBatches(t *testing.T) {
	job, all := newFakeJob(t, 12), []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	job.Workers, job.MaxIOWorkers = 1, 1
	addFakeImporter(t, job)
	outcome := runFakeJob(t, job, 55*time.Second,
		fakeTest{name: "TestSlow", duration: 10 * time.Second, covers: all[:10]},
		fakeTest{name: "TestImporter", isInImporter: true, duration: time.Second, covers: all[:11], kills: []int{1}})

	require.ErrorIs(t, outcome.err, context.DeadlineExceeded)
	assert.Equal(t, slices.Concat([]Status{Survived, Killed, Survived}, slices.Repeat([]Status{Pending}, 7), []Status{Survived, NoCoverage}), outcome.listStatuses())
}

func TestDeadlineChangesNoStatus(t *testing.T) {
	for seed := range uint64(20) {
		random, job := rand.New(rand.NewPCG(seed, 0)), newFakeJob(t, 20)
		addFakeImporter(t, job)
		tests, expected := make([]fakeTest, 6), slices.Repeat([]Status{NoCoverage}, len(job.Mutants))
		for i := range tests {
			covers := random.Perm(len(job.Mutants))[:random.IntN(10)]
			tests[i] = fakeTest{
				name: fmt.Sprint("Test", i), isInImporter: i%2 == 0, duration: time.Duration(random.IntN(2000)) * time.Millisecond,
				covers: covers, kills: covers[:len(covers)/3],
			}
			for j, index := range covers {
				if j < len(covers)/3 {
					expected[index] = Killed
				} else if expected[index] == NoCoverage {
					expected[index] = Survived
				}
			}
		}
		for _, maxDuration := range []time.Duration{0, time.Hour} {
			outcome := runFakeJob(t, job, maxDuration, tests...)
			require.NoError(t, outcome.err)
			assert.Equal(t, expected, outcome.listStatuses(), "seed %d, maximum duration %s", seed, maxDuration)
		}
	}
}

func TestRejectedSwitchKeepsCoverageOfOpenBatchValid(t *testing.T) {
	job := newFakeJob(t, 4)
	addFakeImporter(t, job)
	outcome := runFakeJob(t, job, time.Hour,
		fakeTest{name: "TestA", covers: []int{0, 2}, kills: []int{0, 2}},
		fakeTest{name: "TestImporter", isInImporter: true, rejects: []int{0}, covers: []int{1}, kills: []int{1}})

	require.NoError(t, outcome.err)
	assert.Equal(t, []Status{Killed, Killed, Killed, NoCoverage}, outcome.listStatuses())
}

func TestFlakyImporterKeepsKillsOfOtherBatches(t *testing.T) {
	job := newFakeJob(t, 2)
	addFakeImporter(t, job)
	for _, maxDuration := range []time.Duration{0, time.Hour} {
		var runCount atomic.Int64
		outcome := runFakeJob(t, job, maxDuration,
			fakeTest{name: "TestA", covers: []int{0}, kills: []int{0}},
			fakeTest{name: "TestFlaky", isInImporter: true, covers: []int{1}, body: func(p *fakeProcess) { p.failed = runCount.Add(1) > 1 }})

		assert.ErrorContains(t, outcome.err, "flaky")
		assert.Equal(t, []Status{Killed, Pending}, outcome.listStatuses())
	}
}

func TestOnlyTheSameMessageRepeatsAnEarlierKill(t *testing.T) {
	for _, c := range []struct {
		earlierMessage, message string
		expectedRunCount        int
	}{
		{"p_test.go:7: got 3", "p_test.go:12: got 3", 1},
		{"p_test.go:7: got 3", "p_test.go:7: got 4", 2},
		{"", "", 2},
	} {
		job, test := newFakeJob(t, 1), fakeTest{name: "TestA", covers: []int{0}, kills: []int{0}, message: c.earlierMessage}
		job.EarlierKills = map[*mutant.Mutant]Result{job.Mutants[0]: runFakeJob(t, job, 0, test).results[0]}
		test.message = c.message
		outcome := runFakeJob(t, job, 0, test)

		assert.Equal(t, []Status{Killed}, outcome.listStatuses())
		assert.Len(t, filter(outcome.runs, func(run fakeRun) bool { return len(run.mutants) > 0 }), c.expectedRunCount, "%+v", c)
	}
}
