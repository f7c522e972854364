package record

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/stats"
)

func readFile(t *testing.T, dir, name string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(content)
}

func writeFile(t *testing.T, dir, name, content string) {
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
}

// Users keep their runs, so testdata/v1 must never be edited or written again.
func TestFormatVersion1OpensWhole(t *testing.T) {
	const dir = "testdata/v1"
	run, err := Open(dir)
	require.NoError(t, err)
	assert.Equal(t, Counts{Passed: 7, Failed: 2, Errored: 1}, run.Counts)
	// A verdict is computed on opening, and 2 cases cannot rule out a regression.
	assertPreservesFields(t, strings.Replace(readFile(t, dir, ManifestFile), string(stats.Inconclusive), string(stats.InsufficientData), 1), run.Manifest)
	assert.Equal(t, run.Instrument, NewFingerprint(run.Instrument.Tasks))
	lines := strings.Split(strings.TrimSpace(readFile(t, dir, LogFile)), "\n")
	for trial, err := range run.readLines() {
		require.NoError(t, err)
		assertPreservesFields(t, lines[0], trial)
		lines = lines[1:]
	}
	assert.Empty(t, lines)
}

// assertPreservesFields allows for fields that later versions add.
func assertPreservesFields(t *testing.T, stored string, opened any) {
	text, err := json.Marshal(opened)
	require.NoError(t, err)
	var expected, actual any
	require.NoError(t, json.Unmarshal([]byte(stored), &expected))
	require.NoError(t, json.Unmarshal(text, &actual))
	var walk func(path string, expected, actual any)
	walk = func(path string, expected, actual any) {
		require.IsType(t, expected, actual, path)
		switch expected := expected.(type) {
		case map[string]any:
			for key, value := range expected {
				walk(path+"."+key, value, actual.(map[string]any)[key])
			}
		case []any:
			require.Len(t, actual, len(expected), path)
			for i, item := range expected {
				walk(path+"[]", item, actual.([]any)[i])
			}
		default:
			assert.Equal(t, expected, actual, path)
		}
	}
	walk("", expected, actual)
}

func newManifest(trials int) Manifest {
	return Manifest{
		Plan:       Plan{Variants: []string{"a"}, Tasks: []Task{{"t", 3}}, Shard: Whole(), Trials: trials, TotalTrials: 3},
		Instrument: NewFingerprint(map[string]Parts{"t": {"judge": "pinned"}}),
	}
}

func newTrial(index int, outcome Outcome, calls ...Call) *Trial {
	return &Trial{Index: index, Row: index + 1, Task: "t", Variant: "a", Outcome: outcome, Calls: calls}
}

func storeRun(t *testing.T, m Manifest, trials ...*Trial) *Run {
	w, err := Create(t.TempDir(), m)
	require.NoError(t, err)
	for _, trial := range trials {
		require.NoError(t, w.Append(trial))
	}
	run, err := w.Close()
	require.NoError(t, err)
	return run
}

func TestTruncatedLogResumes(t *testing.T) {
	dir := storeRun(t, newManifest(3), newTrial(0, Passed), newTrial(1, Failed), newTrial(2, Errored)).Dir
	fullLog := readFile(t, dir, LogFile)
	line := strings.Index(fullLog, "\n") + 1
	for kept, cuts := range [][]string{{"", fullLog[:1], fullLog[:line-2]}, {fullLog[:line-1], fullLog[:line], fullLog[:line+9] + "\n", fullLog[:line] + "\x00\x00"}} {
		for _, cut := range cuts {
			writeFile(t, dir, LogFile, cut)
			w, err := Resume(dir, newManifest(3))
			require.NoError(t, err)
			assert.Equal(t, Counts{Passed: kept}, w.Earlier.Counts)
			for i, outcome := range []Outcome{Passed, Failed, Errored} {
				if !w.Earlier.Has(i) {
					require.NoError(t, w.Append(newTrial(i, outcome)))
				}
			}
			_, err = w.Close()
			require.NoError(t, err)
			assert.Equal(t, fullLog, readFile(t, dir, LogFile))
		}
	}
}

func TestWriteErrorIsSticky(t *testing.T) {
	w, err := Create(t.TempDir(), newManifest(3))
	require.NoError(t, err)
	log := w.log
	w.log = nil
	require.Error(t, w.Append(newTrial(0, Passed)))
	w.log = log
	require.Error(t, w.Append(newTrial(1, Passed)))
	run, err := w.Close()
	require.NoError(t, err)
	assert.Zero(t, run.Counts)
}

func TestRunDirectoryIsLockedAndNeverOverwritten(t *testing.T) {
	dir := t.TempDir()
	w, err := Create(dir, newManifest(3))
	require.NoError(t, err)
	_, err = Resume(dir, newManifest(3))
	assert.EqualError(t, err, "another process is writing to "+dir)
	_, err = w.Close()
	require.NoError(t, err)

	other := newManifest(2)
	other.Plan.Shard = Shard{1, 2}
	_, err = Resume(dir, other)
	assert.ErrorContains(t, err, "it contains shard 1/1, not 1/2")
	for _, name := range []string{ManifestFile, LogFile} {
		dir := t.TempDir()
		writeFile(t, dir, name, "mine")
		_, err = Create(dir, newManifest(3))
		assert.ErrorContains(t, err, "already contains a run")
		_, err = Resume(dir, newManifest(3))
		assert.Error(t, err)
		assert.Equal(t, "mine", readFile(t, dir, name))
	}
}

func TestCorruptionIsReported(t *testing.T) {
	for _, c := range []struct{ file, old, new, expected string }{
		{ManifestFile, `"format_version": 1`, `"format_version": 2`, "has format_version 2, and this release reads up to 1"},
		{ManifestFile, `"format_version": 1`, `"format_version": 0`, "run.json is corrupt"},
		{ManifestFile, `"rows": 3`, `"rows": -1`, "run.json is corrupt"},
		{ManifestFile, `"rows": 3`, `"rows": 100000001`, "run.json is corrupt"},
		{ManifestFile, `"total_trials": 3`, `"total_trials": 2`, "run.json is corrupt"},
		{ManifestFile, `"total_trials": 3`, `"total_trials": 100000001`, "run.json is corrupt"},
		{ManifestFile, `"trials": 3`, `"trials": -1`, "run.json is corrupt"},
		{ManifestFile, `"rows": 3`, `"rows": "3"`, "run.json is corrupt: json"},
		{ManifestFile, `"count": 1`, `"count": 0`, "run.json is corrupt"},
		{ManifestFile, `{`, `[`, "run.json is corrupt"},
		{LogFile, `{"index":1`, `{"index"`, "results.jsonl:2 is corrupt: invalid character"},
		{LogFile, `"index":1`, `"index":3`, "results.jsonl:2 is corrupt: the trial is not in the plan"},
		{LogFile, `"index":1`, `"index":-1`, "not in the plan"},
		{LogFile, `"row":1`, `"row":0`, "not in the plan"},
		{LogFile, `"row":1`, `"row":4`, "not in the plan"},
		{LogFile, `"variant":"a"`, `"variant":"b"`, "not in the plan"},
		{LogFile, `"passed"`, `"good"`, "not in the plan"},
		{LogFile, `"index":1`, `"index":0`, "it contains trial 0 twice"},
	} {
		dir := storeRun(t, newManifest(3), newTrial(0, Passed), newTrial(1, Passed), newTrial(2, Passed)).Dir
		writeFile(t, dir, c.file, strings.Replace(readFile(t, dir, c.file), c.old, c.new, 1))
		_, err := Open(dir)
		assert.ErrorContains(t, err, c.expected, c.new)
	}
	_, err := Open(t.TempDir())
	assert.ErrorContains(t, err, "is not a run's directory")
}

func TestMergeRejectsInvalidShards(t *testing.T) {
	storeShard := func(index int, change func(*Manifest)) string {
		m := newManifest(1)
		m.Plan.Shard = Shard{index, 2}
		if change != nil {
			change(&m)
		}
		return storeRun(t, m, newTrial(index-1, Passed)).Dir
	}
	first := storeShard(1, nil)
	for expected, others := range map[string][]string{
		"shard 2/2 is missing":                 nil,
		"shard 1/2 is repeated":                {storeShard(2, nil), first},
		"is shard 2/3":                         {storeShard(2, func(m *Manifest) { m.Plan.Shard.Count = 3 })},
		"is unfinished, with 1 of 2 trials":    {storeShard(2, func(m *Manifest) { m.Plan.Trials = 2 })},
		`task t: judge: "pinned", then unset`:  {storeShard(2, func(m *Manifest) { m.Instrument.Tasks["t"] = Parts{} })},
		"task u: only one of them has it":      {storeShard(2, func(m *Manifest) { m.Experiment.Tasks = map[string]Parts{"u": {}} })},
		"they do not regrade the same run":     {storeShard(2, func(m *Manifest) { m.RegradedFrom = "x" })},
		"the order of tasks or variants, or a": {storeShard(2, func(m *Manifest) { m.Plan.Variants = []string{"b", "a"} })},
		"a dataset's length":                   {storeShard(2, func(m *Manifest) { m.Plan.Tasks[0].Rows = 4 })},
	} {
		out := filepath.Join(t.TempDir(), "out")
		_, err := Merge(out, append([]string{first}, others...)...)
		assert.ErrorContains(t, err, expected)
		assert.NoDirExists(t, out)
	}
	_, err := Merge(t.TempDir())
	assert.EqualError(t, err, "there are no shards to merge")
}

func TestMismatchQuotesFirstDifference(t *testing.T) {
	long := func(middle string) Fingerprint {
		return NewFingerprint(map[string]Parts{"t": {"rubric": strings.Repeat("a", 200) + middle + strings.Repeat("z", 200)}})
	}
	quoteDifference := func(middle string) string {
		return `"…` + strings.Repeat("a", 30) + middle + strings.Repeat("z", 68) + `…"`
	}
	assert.EqualError(t, SameInstrument(long("1"), long("2")), "the instruments differ:\n  task t: rubric: "+quoteDifference("1")+", then "+quoteDifference("2"))
	assert.Equal(t, "the x differ:"+strings.Repeat("\n  d", 20)+"\n  and 1 more", (&Mismatch{"x", slices.Repeat([]string{"d"}, 21)}).Error())
	assert.NotEqual(t, Hash("ab", "c"), Hash("a", "bc"))
}

func TestDriftIsFlagged(t *testing.T) {
	newCall := func(role Role, served string) Call {
		return Call{Role: role, Route: "r", Model: string(role), ServedModel: served}
	}
	cutOff := newCall(Subject, "s")
	cutOff.CutOff = true
	run := storeRun(t, newManifest(3), newTrial(0, Passed, cutOff, newCall(Judge, "j")), newTrial(1, Passed, newCall(Judge, "s"), newCall(Judge, "")))
	assert.True(t, run.ServedJudgeChanged)
	assert.Equal(t, []string{
		"a token limit or a filter cut off the subject in 1 of the trials, whose partial answers were graded",
		"the served judge model changed during the run: judge on r was served by j and s",
		"s served both the subject and the judge",
	}, run.Warnings)

	run = storeRun(t, newManifest(3), newTrial(0, Passed, newCall(Judge, "a"), newCall(Judge, "b"), newCall(Subject, "a"), newCall(Subject, "c")))
	assert.True(t, run.ServedJudgeChanged, "another role's drift does not clear the flag")
	assert.Contains(t, run.Warnings, "a served both the subject and the judge")

	cutOff.Role = Judge
	assert.Empty(t, storeRun(t, newManifest(3), newTrial(0, Errored, cutOff)).Warnings, "that trial was not graded")

	run = storeRun(t, newManifest(3), newTrial(0, Passed, newCall(Simulator, "a"), newCall(Simulator, "b")))
	assert.False(t, run.ServedJudgeChanged)
	assert.Len(t, run.Warnings, 1)
}

func TestUnknownCostMakesTheSumUnknown(t *testing.T) {
	priced, unpriced := Call{Usage: &chat.Usage{InputTokens: 1}, CostUSD: new(0.5)}, Call{Usage: &chat.Usage{}}
	for _, c := range []struct {
		calls    []Call
		expected *float64
	}{
		{[]Call{priced, priced}, new(1.0)},
		{[]Call{priced, {Reused: true}}, new(0.5)},
		{[]Call{priced, {Error: "the agent ran past its time limit"}}, nil},
		{[]Call{priced, unpriced, priced}, nil},
		{[]Call{unpriced, priced}, nil},
		{[]Call{priced, {}}, nil},
	} {
		var spend Spend
		for _, call := range c.calls {
			spend.Add(call)
		}
		assert.Equal(t, c.expected, spend.CostUSD)
		assert.GreaterOrEqual(t, spend.KnownCostUSD, 0.5)
	}
}

func TestSummaryDoesNotDependOnTheOrderOfTheLog(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trials := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *Trial {
			score := stats.Round(rapid.Float64Range(0, 1).Draw(t, "score"))
			one := newTrial(rapid.IntRange(0, 2).Draw(t, "row"), rapid.SampledFrom([]Outcome{Passed, Failed}).Draw(t, "outcome"), Call{Role: Judge, Usage: &chat.Usage{}, CostUSD: &score})
			one.Score = &score
			return one
		}), 1, 12).Draw(t, "trials")
		summarize := func(trials []*Trial) Summary {
			s := newSummarizer(new(newManifest(3)))
			for _, trial := range trials {
				s.addCalls(trial)
				s.addOutcome(trial)
			}
			return s.buildSummary()
		}
		require.Equal(t, summarize(trials), summarize(rapid.Permutation(trials).Draw(t, "shuffled")))
	})
}

func TestShardFlag(t *testing.T) {
	var s Shard
	require.NoError(t, s.Set("2/3"))
	assert.Equal(t, Shard{2, 3}, s)
	for _, text := range []string{"0/2", "3/2", "1", "a/2", "1/2/3", "1/99999999999999999999"} {
		assert.Error(t, s.Set(text), text)
	}
}

func TestVariantsAreComparedTogether(t *testing.T) {
	s := newSummarizer(&Manifest{Plan: Plan{Variants: []string{"a", "b", "c"}, Tasks: []Task{{"t", 6}}}})
	for variant, outcome := range map[string]Outcome{"a": Passed, "b": Failed, "c": Passed} {
		for row := range 6 {
			s.addOutcome(&Trial{Task: "t", Row: row + 1, Variant: variant, Outcome: outcome})
		}
	}
	comparisons := s.buildSummary().Comparisons
	require.Len(t, comparisons, 2)
	assert.InDelta(t, 2*2.0/64, comparisons[0].P, 1e-9)
}

func TestLogCorruptedAfterOpenEndsIteration(t *testing.T) {
	run := storeRun(t, newManifest(3), newTrial(0, Passed), newTrial(1, Passed))
	writeFile(t, run.Dir, LogFile, "oops\n"+readFile(t, run.Dir, LogFile))
	var errs []error
	for _, err := range run.Trials() {
		errs = append(errs, err)
	}
	require.Len(t, errs, 1)
	assert.ErrorContains(t, errs[0], "results.jsonl:1 is corrupt")
}

func TestSharedDoesNotModifyReceiver(t *testing.T) {
	both, one := NewFingerprint(map[string]Parts{"a": {}, "b": {}}), NewFingerprint(map[string]Parts{"a": {}})
	assert.Equal(t, one, both.Shared(one))
	assert.Len(t, both.Tasks, 2)
}

func TestHighestRetryWinsInAnyOrder(t *testing.T) {
	retry := func(n int, outcome Outcome) *Trial {
		retried := newTrial(0, outcome)
		retried.Retry = n
		return retried
	}
	assert.Equal(t, Counts{Passed: 1}, storeRun(t, newManifest(3), retry(2, Passed), retry(1, Errored), retry(0, Errored)).Counts)
}

func TestTaskSummaryHasMeanScoreAndStopReasons(t *testing.T) {
	trials := []*Trial{newTrial(0, Passed), newTrial(1, Failed), newTrial(2, Failed)}
	trials[0].Score, trials[1].Score, trials[2].Score, trials[0].StopReason = new(0.7), new(0.2), new(0.1), GoalMet
	task := storeRun(t, newManifest(3), trials...).Variants[0].Tasks[0]
	assert.Equal(t, new(0.3333333333), task.MeanScore)
	assert.Equal(t, map[StopReason]int{GoalMet: 1}, task.StopReasons)
}

func TestMergeRefusesShardsThatHoldTheSameTrial(t *testing.T) {
	var dirs []string
	for index := range 2 {
		m := newManifest(1)
		m.Plan.Shard = Shard{index + 1, 2}
		dirs = append(dirs, storeRun(t, m, newTrial(0, Passed)).Dir)
	}
	_, err := Merge(t.TempDir(), dirs...)
	assert.ErrorContains(t, err, "it contains trial 0 twice")
}

func TestTaskThatOneSideLacksIsOneDifference(t *testing.T) {
	with, without := newManifest(3).Instrument, NewFingerprint(nil)
	for _, differences := range [][]string{with.Differences(without), without.Differences(with)} {
		assert.Equal(t, []string{"task t: only one of them has it"}, differences)
	}
}

func TestShortDifferenceIsNotTruncated(t *testing.T) {
	start := strings.Repeat("a", 50)
	rubric := func(text string) Fingerprint { return NewFingerprint(map[string]Parts{"t": {"rubric": text}}) }
	assert.Contains(t, rubric(start + "1").Differences(rubric(start + "2"))[0], `"`+start+`1", then`)
	assert.Contains(t, rubric("1" + start + start).Differences(rubric("2"))[0], `: "1`+start)
}

func TestSyncDoesNotClearWriteError(t *testing.T) {
	w, err := Create(t.TempDir(), newManifest(3))
	require.NoError(t, err)
	w.err, w.lastSync = os.ErrPermission, time.Time{}
	assert.ErrorIs(t, w.Append(newTrial(0, Passed)), os.ErrPermission)
	_, err = w.Close()
	require.NoError(t, err)
}
