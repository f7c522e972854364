package runner

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
)

func newCachedJob(t *testing.T, mutantCount int) Job {
	t.Setenv("EVALVET_CACHE", t.TempDir())
	job := newFakeJob(t, mutantCount)
	job.Cache = cache.Open("mutate")
	return job
}

// writeOldFile dates the file before the start of a synctest bubble, so that it has not changed during a job.
func writeOldFile(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
}

// In this test, whether a mutant is killed is a hash of inputs that differ for each mutant.
func TestCachedResultsEqualFreshOnesAfterRandomEdits(t *testing.T) {
	const variable = "EVALVET_TEST_INPUT"
	job := newCachedJob(t, 6)
	pkg := job.Graph.Main[0]
	pkg.TestEmbedPatterns = []string{"embedded"}
	getPath := func(name string) string { return filepath.Join(pkg.Dir, name) }
	readFile := func(name string) string {
		content, err := os.ReadFile(getPath(name))
		return fmt.Sprint(content, err == nil)
	}
	test := fakeTest{name: "TestA", covers: []int{0, 1, 2, 3, 4, 5}, body: func(p *fakeProcess) {
		if len(p.activeMutants) == 0 {
			return
		}
		seen := fmt.Sprint(p.activeMutants, readFile("p_test.go"), readFile("embedded/a.txt"), job.Tool.Flags.Binary)
		switch {
		case p.isActive(0):
			p.log(instrument.VariableRead, variable)
			seen += os.Getenv(variable)
		case p.isActive(1):
			p.log(instrument.PathOpened, "data/a.txt")
			seen += readFile("data/a.txt")
		case p.isActive(2):
			p.log(instrument.DirChanged, getPath("data"))
			p.log(instrument.PathStatted, "b.txt")
			_, err := os.Stat(getPath("data/b.txt"))
			seen += fmt.Sprint(err == nil)
		case p.isActive(3):
			p.log(instrument.PathOpened, getPath("listed"))
			entries, _ := os.ReadDir(getPath("listed"))
			seen += fmt.Sprint(entries)
		}
		p.failed = crc32.ChecksumIEEE([]byte(seen))>>9&1 == 0
	}}

	random, hitCount := rand.New(rand.NewPCG(1, 2)), 0
	for step := range 200 {
		value := fmt.Sprint(random.IntN(3))
		switch edit := random.IntN(10); edit {
		case 0:
			t.Setenv(variable, value)
		case 1:
			writeOldFile(t, getPath("p_test.go"), "package p // "+value)
		case 2:
			job.Tool.Flags.Binary = []string{"-flag=" + value}
		case 3:
			require.NoError(t, os.RemoveAll(getPath([]string{"data/a.txt", "data/b.txt", "listed"}[random.IntN(3)])))
		default:
			writeOldFile(t, getPath([]string{"data/a.txt", "data/b.txt", "listed/" + value, "embedded/a.txt", "README", "README"}[edit-4]), value)
		}
		fresh := job
		fresh.Cache = cache.Cache{}
		cached := runFakeJob(t, job, 0, test)
		require.NoError(t, cached.err)
		require.Equal(t, runFakeJob(t, fresh, 0, test).results, cached.results, "step %d", step)
		if len(cached.runs) == 0 {
			hitCount++
		}
	}
	assert.Greater(t, hitCount, 40)
}

func TestExternalAccessIsNotCached(t *testing.T) {
	for name, impureMutants := range map[string][]int{"baseline": nil, "one mutant": {1}} {
		job := newCachedJob(t, 2)
		test := fakeTest{name: "TestA", covers: []int{0, 1}, body: func(p *fakeProcess) {
			if slices.Equal(p.activeMutants, impureMutants) {
				p.log(instrument.ExternalAccess, "")
			}
		}}
		runFakeJob(t, job, 0, test)
		test.kills = []int{0, 1}
		expected := []Status{Killed, Killed}
		if impureMutants != nil {
			expected[0] = Survived
		}
		assert.Equal(t, expected, runFakeJob(t, job, 0, test).listStatuses(), name)
	}
}

func TestInterruptedJobResumesFromCache(t *testing.T) {
	job, test := newCachedJob(t, 3), fakeTest{name: "TestA", duration: 10 * time.Second, covers: []int{0, 1, 2}}
	job.Workers, job.MaxIOWorkers = 1, 1
	require.Equal(t, []Status{Survived, Survived, Pending}, runFakeJob(t, job, 35*time.Second, test).listStatuses())

	resumed := runFakeJob(t, job, 0, test)
	assert.Equal(t, []Status{Survived, Survived, Survived}, resumed.listStatuses())
	assert.Equal(t, []fakeRun{{tests: []string{"TestA"}}, {mutants: []int{2}, tests: []string{"TestA"}}}, resumed.runs)
}

func TestRememberedKillersAndNewTestsRunFirst(t *testing.T) {
	job, both := newCachedJob(t, 2), []int{0, 1}
	tests := []fakeTest{
		{name: "TestCheap", duration: time.Millisecond, covers: both},
		{name: "TestKiller", duration: 2 * time.Second, covers: both, kills: []int{0}},
	}
	require.Equal(t, []Status{Killed, Survived}, runFakeJob(t, job, 0, tests...).listStatuses())

	writeOldFile(t, job.Graph.Main[0].Tests()[0], "package p // with TestNew")
	outcome := runFakeJob(t, job, 0, append(tests, fakeTest{name: "TestNew", duration: 100 * time.Millisecond, covers: both, kills: []int{1}})...)
	assert.Equal(t, []Status{Killed, Killed}, outcome.listStatuses())
	for _, run := range filter(outcome.runs, func(run fakeRun) bool { return len(run.mutants) > 0 }) {
		assert.Equal(t, []string{"TestKiller", "TestNew"}[run.mutants[0]:][:1], run.tests)
	}
}
