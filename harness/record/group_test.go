package record

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/stats"
)

func formatGroups(groups []Group) []string {
	var lines []string
	for _, group := range groups {
		lines = append(lines, fmt.Sprintf("%s %v %v", group.Name, group.Counts, group.PassRate.Value))
	}
	return lines
}

func TestRatesByTagAndColumn(t *testing.T) {
	manifest := newManifest(4)
	manifest.Plan.TotalTrials = 4
	trials := []*Trial{newTrial(0, Passed), newTrial(1, Failed), newTrial(2, Errored), newTrial(0, Passed)}
	trials[3].Index = 3 // A repeat adds no weight to its case.
	for i, trial := range trials {
		trial.Tags = [][]string{{"easy", "math"}, {"math"}, {"math"}}[i%3]
		trial.Vars = dataset.Row{"Topic": []any{"a ", dataset.List{"a", "b"}, "b"}[i%3]}
	}
	run := storeRun(t, manifest, trials...)
	assert.Equal(t, []string{"easy {2 0 0} 1", "math {2 1 1} 0.5"}, formatGroups(run.Variants[0].Tags))
	groups, err := run.GroupBy("topic")
	require.NoError(t, err)
	assert.Equal(t, []string{"a {2 1 0} 0.5", "b {0 1 1} 0"}, formatGroups(groups["a"]))
	_, err = run.GroupBy("missing")
	assert.ErrorContains(t, err, `has the column "missing"`)
}

func TestTooManyGroups(t *testing.T) {
	trial, values := newTrial(0, Passed), dataset.List{}
	for i := range MaxGroups + 1 {
		trial.Tags, values = append(trial.Tags, fmt.Sprint(i)), append(values, fmt.Sprint(i))
	}
	trial.Vars = dataset.Row{"values": values}
	run := storeRun(t, newManifest(3), trial)
	assert.Empty(t, run.Variants[0].Tags)
	_, err := run.GroupBy("values")
	assert.ErrorContains(t, err, "more than 1000 distinct values")
}

func TestClassification(t *testing.T) {
	s := newSummarizer(new(newManifest(3)))
	for _, classes := range [][2]string{{"a", "a"}, {"a", "a"}, {"a", "b"}, {"a", ""}, {"b", "b"}, {"b", "c"}} {
		trial := newTrial(0, Failed)
		trial.Criteria = []Result{{Name: "label", Expected: classes[0], Predicted: classes[1]}}
		s.addOutcome(trial)
	}
	s.addOutcome(&Trial{Task: "t", Variant: "a", Row: 1, Outcome: Failed, FailureReason: Crash, Error: "exit code 1"})
	assert.Equal(t, Classification{Accuracy: stats.Round(3.0 / 7), MacroF1: stats.Round((2.0/3 + 0.5) / 3), Classes: []ClassFigures{
		{Label: "a", Expected: 4, Predicted: 2, Correct: 2, Precision: 1, Recall: 0.5, F1: stats.Round(2.0 / 3)},
		{Label: "b", Expected: 2, Predicted: 2, Correct: 1, Precision: 0.5, Recall: 0.5, F1: 0.5},
		{Label: "c", Predicted: 1},
	}}, s.buildSummary().Variants[0].Tasks[0].Classifications["label"])
}

func TestFailureReasonsAndRetriesAreCounted(t *testing.T) {
	retried, timedOut := newTrial(0, Failed, Call{Retries: 1}), newTrial(1, Failed)
	retried.Retry, timedOut.FailureReason = 1, Timeout
	run := storeRun(t, newManifest(3), newTrial(0, Errored, Call{Retries: 3}), retried, timedOut, newTrial(2, Errored))
	assert.Equal(t, map[FailureReason]int{CriteriaNotMet: 1, Timeout: 1, UnrecordedReason: 1}, run.FailureReasons)
	assert.Equal(t, Retries{Trials: 1, Calls: 4}, run.Retries)
}
