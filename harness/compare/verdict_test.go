package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
)

// newJudgedTrials returns one trial for each of outcomes: + passes, - fails and !
// errors. Each variant gives its own answer, and edit may change any trial.
func newJudgedTrials(variant, outcomes string, edit func(*record.Trial)) []*record.Trial {
	var trials []*record.Trial
	for index, symbol := range outcomes {
		outcome := map[rune]record.Outcome{'+': record.Passed, '-': record.Failed, '!': record.Errored}[symbol]
		trial := &record.Trial{
			Task: "t", Case: fmt.Sprint(index), Row: index + 1, Variant: variant, Outcome: outcome,
			Vars:       dataset.Row{"question": fmt.Sprint(index), "note": ""},
			Transcript: []chat.Message{{Role: chat.Assistant, Content: variant}},
			Criteria:   []record.Result{{Name: "c", Type: "llm_judge", Outcome: outcome}},
			Calls:      []record.Call{{Role: record.Judge, Criterion: "c", Model: "pinned", ServedModel: "pinned-1"}},
		}
		if edit != nil {
			edit(trial)
		}
		trials = append(trials, trial)
	}
	return trials
}

// storeTrials stores a run whose task uses the column question.
func storeTrials(t *testing.T, variants ...[]*record.Trial) compare.Side {
	manifest := record.Manifest{Columns: map[string][]string{"t": {"question"}}, Plan: record.Plan{Tasks: []record.Task{{ID: "t", Rows: 1000}}, Shard: record.Whole()}}
	for _, trials := range variants {
		manifest.Plan.Variants = append(manifest.Plan.Variants, trials[0].Variant)
		manifest.Plan.Trials += len(trials)
	}
	manifest.Plan.TotalTrials = manifest.Plan.Trials
	writer, err := record.Create(t.TempDir(), manifest)
	require.NoError(t, err)
	index := 0
	for _, trials := range variants {
		for _, trial := range trials {
			trial.Index = index
			index++
			require.NoError(t, writer.Append(trial))
		}
	}
	run, err := writer.Close()
	require.NoError(t, err)
	return compare.Side{Run: run}
}

func formatOutcomes(passCount, failCount int) string {
	return strings.Repeat("+", passCount) + strings.Repeat("-", failCount)
}

func TestVerdicts(t *testing.T) {
	sameAnswer := func(trial *record.Trial) { trial.Transcript[0].Content = "a" }
	for name, c := range map[string]struct {
		baseline, candidate string
		editCandidate       func(*record.Trial)
		verdict             stats.Verdict
		reason              string
	}{
		"six equal cases":          {"++++++", "++++++", nil, stats.Inconclusive, ""},
		"small fall":               {formatOutcomes(20, 0), formatOutcomes(18, 2), nil, stats.Inconclusive, ""},
		"five cases, all fall":     {"+++++", "-----", nil, stats.InsufficientData, "at least 6 cases that pass in the baseline, and there are 5"},
		"few cases can fall":       {formatOutcomes(3, 20), formatOutcomes(3, 20), nil, stats.InsufficientData, "there are 3"},
		"five of a hundred fall":   {formatOutcomes(100, 0), formatOutcomes(95, 5), nil, stats.InsufficientData, "fell by 5.0 points"},
		"large fall of few cases":  {formatOutcomes(8, 0), formatOutcomes(5, 3), nil, stats.InsufficientData, "that needs about 16 cases"},
		"most cases are missing":   {formatOutcomes(30, 0), formatOutcomes(10, 0), nil, stats.InsufficientData, "only 10 cases were scored on both sides, of 30"},
		"most cases errored":       {formatOutcomes(0, 12), "++++++!!!!!!", nil, stats.InsufficientData, "a verdict needs 10"},
		"regression in few paired": {formatOutcomes(30, 0), "------", nil, stats.Regression, ""},
		"another judge":            {"------", "++++++", func(trial *record.Trial) { trial.Calls[0].Model = "lenient" }, stats.NotComparable, "different judges in 6 of 6 cases"},
		"another served judge":     {"------", "++++++", func(trial *record.Trial) { trial.Calls[0].ServedModel = "pinned-2" }, stats.NotComparable, "pinned-2"},
		"inverted verdicts":        {"+-+-+-+-+-+-", "-+-+-+-+-+-+", sameAnswer, stats.NotComparable, "opposite verdicts on 12 of 12 identical"},
		"few verdicts, one way":    {formatOutcomes(494, 6), formatOutcomes(500, 0), sameAnswer, stats.NotComparable, "6 of 500"},
		"ordinary judge noise":     {formatOutcomes(49, 1), "-" + formatOutcomes(49, 0), sameAnswer, stats.Inconclusive, ""},
	} {
		t.Run(name, func(t *testing.T) {
			baseline, candidate := newJudgedTrials("a", c.baseline, nil), newJudgedTrials("b", c.candidate, c.editCandidate)
			twoRuns, err := compare.Runs(storeTrials(t, baseline), storeTrials(t, candidate))
			require.NoError(t, err)
			both := storeTrials(t, baseline, candidate)
			oneRun, err := compare.Runs(both, both)
			require.NoError(t, err)
			for _, difference := range []*stats.Difference{twoRuns.Comparisons[0].Difference, oneRun.Comparisons[0].Difference, both.Run.Comparisons[0].Difference} {
				assert.Equal(t, c.verdict, difference.Verdict)
				assert.Contains(t, difference.Reason, c.reason)
			}
			assert.Equal(t, c.reason != "", twoRuns.Partial())
		})
	}
}

func TestRepeatsShowThatOppositeVerdictsAreNoise(t *testing.T) {
	newRepeats := func(first, second string) []*record.Trial {
		return append(newJudgedTrials("a", first, nil), newJudgedTrials("a", second, nil)...)
	}
	result, err := compare.Runs(storeTrials(t, newRepeats("++++++++++--", "--++++++++++")), storeTrials(t, newRepeats("++--++++++++", "++++--++++++")))
	require.NoError(t, err)
	assert.Equal(t, 4, result.Comparisons[0].OppositeVerdicts)
	assert.Equal(t, stats.Inconclusive, result.Comparisons[0].Verdict)
}

func TestMaxDrop(t *testing.T) {
	baseline, candidate := storeTrials(t, newJudgedTrials("a", formatOutcomes(200, 0), nil)), storeTrials(t, newJudgedTrials("b", formatOutcomes(190, 10), nil))
	for maxDrop, expected := range map[float64]stats.Verdict{0: stats.Regression, 0.049: stats.Regression, 0.05: stats.ToleratedDrop} {
		result, err := compare.Options{MaxDrop: maxDrop}.Runs(baseline, candidate)
		require.NoError(t, err)
		assert.Equal(t, expected, result.Comparisons[0].Verdict)
		assert.Equal(t, expected == stats.Regression, result.Regressed() || result.Partial())
	}
	_, err := compare.Options{MaxDrop: 5}.Runs(baseline, candidate)
	assert.ErrorContains(t, err, "must be from 0 to 1")
}

func TestCasesArePairedByIDAndUsedColumns(t *testing.T) {
	setID := func(trial *record.Trial) { trial.Vars["id"] = trial.Case }
	baseline := storeTrials(t, newJudgedTrials("a", "++++", setID))
	candidate := storeTrials(t, newJudgedTrials("a", "++++", func(trial *record.Trial) {
		setID(trial)
		trial.Vars["note"], trial.Vars["added"] = "edited", "new"
		switch trial.Row {
		case 1:
			trial.Vars["question"] = "another question"
		case 2:
			trial.Vars["id"] = "another id"
		}
		trial.Row = 5 - trial.Row
	}))
	result, err := compare.Runs(baseline, candidate)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 4}, []int{result.Comparisons[0].Cases, result.Comparisons[0].Unshared})
}
