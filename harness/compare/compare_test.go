package compare_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
)

// storeRun makes a run from texts such as "v: a+ b- c!", in which the variant v
// passes the case a, fails b and errors on c.
func storeRun(t *testing.T, served string, variants ...string) compare.Side {
	m := record.Manifest{Instrument: record.NewFingerprint(map[string]record.Parts{"t": {"judge": "pinned"}})}
	m.Plan = record.Plan{Tasks: []record.Task{{ID: "t", Rows: 20}}, Shard: record.Whole()}
	var trials []*record.Trial
	for _, text := range variants {
		variant, cases, _ := strings.Cut(text, ":")
		m.Plan.Variants = append(m.Plan.Variants, variant)
		for i, c := range strings.Fields(cases) {
			trials = append(trials, &record.Trial{
				Index: len(trials), Task: "t", Case: c[:1], Row: i + 1, CaseHash: uint64(c[0]), Variant: variant,
				Outcome: map[byte]record.Outcome{'+': record.Passed, '-': record.Failed, '!': record.Errored}[c[1]],
				Calls:   []record.Call{{Role: record.Judge, Model: "pinned", ServedModel: served}},
			})
		}
	}
	m.Plan.Trials, m.Plan.TotalTrials = len(trials), len(trials)
	w, err := record.Create(t.TempDir(), m)
	require.NoError(t, err)
	for _, trial := range trials {
		require.NoError(t, w.Append(trial))
	}
	run, err := w.Close()
	require.NoError(t, err)
	return compare.Side{Run: run}
}

func TestCasesArePairedByContent(t *testing.T) {
	result, err := compare.Runs(storeRun(t, "j", "v: a+ b- c+ d+ e+ x+ x- z+"), storeRun(t, "j", "w: y+ x+ e! c+ b+ a- x-"))
	require.NoError(t, err)
	c := result.Comparisons[0]
	assert.Equal(t, []int{5, 1, 3}, []int{c.Cases, c.Unscored, c.Unshared})
	pass, fail := stats.Tally{Passed: 1}, stats.Tally{Failed: 1}
	assert.Equal(t, []compare.Flip{
		{Case: "t/a", Baseline: pass, Candidate: fail, Task: "t", BaselineRow: 1, CandidateRow: 6},
		{Case: "t/b", Baseline: fail, Candidate: pass, Task: "t", BaselineRow: 2, CandidateRow: 5},
	}, c.Flips)
	assert.True(t, result.Partial())
	assert.False(t, result.Regressed())
	assert.Empty(t, result.Warnings)
}

func TestWhichVariantsAreCompared(t *testing.T) {
	const good, bad = ": a+ b+ c+ d+ e+ f+", ": a- b- c- d- e- f-"
	one, two := storeRun(t, "j", "x"+good, "y"+bad, "z"+good), storeRun(t, "j", "z"+good, "y"+bad)
	lone := storeRun(t, "j", "x"+good)
	with := func(s compare.Side, variant string) compare.Side { return compare.Side{Run: s.Run, Variant: variant} }
	for expected, sides := range map[string][2]compare.Side{
		"[x y 0.0625 x z 1] false": {one, one},
		"[y y 1 z z 1] false":      {one, two},
		"[z y 0.0312] true":        {two, two},
		"[y z 0.0312] false":       {with(two, "y"), two},
		"[x y 0.0312] true":        {with(one, "x"), with(two, "y")},
	} {
		result, err := compare.Runs(sides[0], sides[1])
		require.NoError(t, err)
		var actual []string
		for _, c := range result.Comparisons {
			actual = append(actual, fmt.Sprintf("%s %s %.3g", strings.Split(filepath.Base(c.Baseline), ":")[1], strings.Split(filepath.Base(c.Candidate), ":")[1], stats.Round(c.P)))
		}
		assert.Equal(t, expected, fmt.Sprint(actual, " ", result.Regressed()))
	}
	for expected, sides := range map[string][2]compare.Side{
		`has no variant "q"; it has x, y, z`:        {with(one, "q"), two},
		`has no variant "q"; it has z, y`:           {one, with(two, "q")},
		"nothing to compare":                        {with(one, "x"), two},
		"has only the variant x: name a second run": {lone, lone},
		"share no case":                             {with(one, "x"), storeRun(t, "j", "x: q+")},
	} {
		_, err := compare.Runs(sides[0], sides[1])
		assert.ErrorContains(t, err, expected)
	}
}

func TestInstrumentMustBeTheSameOnSharedTasks(t *testing.T) {
	before, after := storeRun(t, "j-1", "v: a+"), storeRun(t, "j-2", "v: a!")
	after.Run.Instrument.Tasks["added"] = record.Parts{"judge": "other"}
	after.Run.Complete, after.Run.Warnings = false, []string{"odd"}
	result, err := compare.Runs(before, after)
	require.NoError(t, err)
	assert.Equal(t, before.Run.Instrument.Hash, result.Instrument)
	assert.Equal(t, []string{after.Run.Dir + ": odd", "the served judge model changed between the runs: pinned was served by j-1, then by j-2"}, result.Warnings)
	assert.Nil(t, result.Comparisons[0].Difference)
	assert.True(t, result.Comparisons[0].Unfinished)
	assert.False(t, result.Regressed())

	result, err = compare.Runs(after, before)
	require.NoError(t, err)
	assert.True(t, result.Comparisons[0].Unfinished)

	after.Run.Instrument.Tasks["t"]["judge"] = "other"
	_, err = compare.Runs(before, after)
	require.ErrorAs(t, err, new(*record.Mismatch))
	assert.ErrorContains(t, err, `task t: judge: "pinned", then "other"`)
}

func TestUnfinishedRunIsNeverAllClear(t *testing.T) {
	side := storeRun(t, "j", "v: a+", "w: a+")
	side.Run.Complete, side.Run.Warnings = false, []string{"odd"}
	result, err := compare.Runs(side, side)
	require.NoError(t, err)
	assert.True(t, result.Partial())
	assert.Len(t, result.Warnings, 1)
}

func TestNewSubjectIsNoDrift(t *testing.T) {
	before, after := storeRun(t, "june", "v: a+"), storeRun(t, "july", "v: a+")
	before.Run.Served[0].Role, after.Run.Served[0].Role = record.Subject, record.Subject
	result, err := compare.Runs(before, after)
	require.NoError(t, err)
	assert.Empty(t, result.Warnings)
}

func TestEqualFlipsAreListedByName(t *testing.T) {
	result, err := compare.Runs(storeRun(t, "j", "v: b+ a+"), storeRun(t, "j", "v: b- a-"))
	require.NoError(t, err)
	assert.Equal(t, "t/a", result.Comparisons[0].Flips[0].Case)
}
