package calibrate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/calibrate"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
)

// A caseGroup is count equal cases. verdicts has one symbol for each repeat: + passes,
// - fails, ! is an error of the judge, and x is a crash of the subject.
type caseGroup struct {
	count                   int
	label, verdicts, answer string
}

func storeRun(t *testing.T, groups ...caseGroup) *record.Run {
	var trials []*record.Trial
	row := 0
	for _, group := range groups {
		for range group.count {
			row++
			for _, symbol := range group.verdicts {
				result := record.Result{Name: "polite", Type: "llm_judge", Reason: "why"}
				result.Outcome = map[rune]record.Outcome{'+': record.Passed, '-': record.Failed, '!': record.Errored, 'x': record.Failed}[symbol]
				result.Score = map[rune]*float64{'+': new(0.9), '-': new(0.2)}[symbol]
				trial := &record.Trial{
					Index: len(trials), Task: "t", Case: fmt.Sprint(row), Row: row, Variant: "v", Outcome: result.Outcome, Vars: dataset.Row{"Label": group.label},
					Output: group.answer, Transcript: []chat.Message{{Role: chat.Assistant, Content: group.answer}},
					Criteria: []record.Result{result, {Name: "equals", Type: "equals"}},
				}
				if symbol == 'x' {
					trial.Error, trial.Criteria = "exit code 1", nil
				}
				trials = append(trials, trial)
			}
		}
	}
	plan := record.Plan{Variants: []string{"v"}, Tasks: []record.Task{{ID: "t", Rows: row}}, Shard: record.Whole(), Trials: len(trials), TotalTrials: len(trials)}
	writer, err := record.Create(t.TempDir(), record.Manifest{Plan: plan})
	require.NoError(t, err)
	for _, trial := range slices.Backward(trials) {
		require.NoError(t, writer.Append(trial))
	}
	run, err := writer.Close()
	require.NoError(t, err)
	return run
}

func calibrateGroups(t *testing.T, groups ...caseGroup) *calibrate.Result {
	result, err := calibrate.Run(storeRun(t, groups...), calibrate.Options{LabelColumn: "label"})
	require.NoError(t, err)
	require.Len(t, result.Criteria, 1)
	return result
}

func TestFigures(t *testing.T) {
	long := strings.Repeat("word ", 100)
	result := calibrateGroups(t,
		caseGroup{57, "PASS", "+", "short"}, caseGroup{3, " true", "-", "short"}, caseGroup{12, "0", "+", long}, caseGroup{28, "fail", "-", "short"},
		caseGroup{621, "", "+", "short"}, caseGroup{279, " ", "-", "short"})
	c := result.Criteria[0]
	assert.Equal(t, calibrate.Confusion{TruePass: 57, FalseFail: 3, FalsePass: 12, TrueFail: 28}, c.Confusion)
	assert.Equal(t, []int{100, 900}, []int{c.LabelledCases, c.UnlabelledCases})
	assert.Equal(t, []float64{0.85, 0.95, 0.7, 0.69}, []float64{c.Accuracy.Value, c.Sensitivity.Value, c.Specificity.Value, c.PassRate.Value})
	assert.InDelta(t, (0.85-0.538)/(1-0.538), c.Kappa.Value, 1e-9)
	assert.InDelta(t, 0.6, c.CorrectedPassRate.Value, 1e-9)
	assert.Positive(t, c.LengthBias.Low)
	assert.Nil(t, c.SelfConsistency)
	assert.Equal(t, []calibrate.ScoreBin{{Score: 0.2, Cases: 31, LabelledPass: stats.Proportion(3, 31)}, {Score: 0.9, Cases: 69, LabelledPass: stats.Proportion(57, 69)}}, c.ScoreBins)
	require.Len(t, c.Disagreements, 15)
	assert.Equal(t, "t/58 passed failed why short", fmt.Sprint(c.Disagreements[0].Case, " ", c.Disagreements[0].Label, " ", c.Disagreements[0].Verdict, " ", c.Disagreements[0].Reason, " ", c.Disagreements[0].Output))
	assert.Empty(t, result.Warnings)
}

func TestRepeatsMeasureConsistencyAndAddNoCases(t *testing.T) {
	c := calibrateGroups(t, caseGroup{6, "pass", "+++", "a"}, caseGroup{3, "fail", "+--", "a"}).Criteria[0]
	assert.Equal(t, 9, c.LabelledCases)
	assert.Equal(t, stats.Proportion(6+3.0/3, 9.0), c.SelfConsistency)
	assert.Equal(t, stats.Proportion(6, 6), c.Sensitivity)
}

func TestErrorsAreNoVerdictsAndCrashesFail(t *testing.T) {
	result := calibrateGroups(t, caseGroup{2, "pass", "+", "a"}, caseGroup{1, "fail", "-", "a"}, caseGroup{5, "fail", "!", "a"}, caseGroup{1, "", "x", ""})
	c := result.Criteria[0]
	assert.Equal(t, []float64{1, 0.5}, []float64{c.Accuracy.Value, c.PassRate.Value})
	assert.Contains(t, result.Warnings[0], "5 trials have no verdict")
	outcome, _ := result.CheckKappa(0.5)
	assert.Equal(t, record.Errored, outcome)
}

func TestLabelsThatAreNoRandomSampleGetAWarning(t *testing.T) {
	result := calibrateGroups(t, caseGroup{10, "pass", "-", "a"}, caseGroup{10, "fail", "-", "a"}, caseGroup{80, "", "+", "a"})
	assert.Contains(t, result.Warnings[0], "chosen at random")
}

func TestCheckKappa(t *testing.T) {
	result := calibrateGroups(t, caseGroup{3, "1", "+", ""}, caseGroup{1, "1", "-", ""}, caseGroup{1, "0", "+", ""}, caseGroup{3, "0", "-", ""})
	for minimum, expected := range map[float64]record.Outcome{0.5: record.Passed, 0.51: record.Failed} {
		outcome, _ := result.CheckKappa(minimum)
		assert.Equal(t, expected, outcome)
	}
	outcome, reasons := calibrateGroups(t, caseGroup{9, "pass", "+", ""}).CheckKappa(0)
	assert.Equal(t, record.Errored, outcome)
	assert.Contains(t, reasons[0], "label cases of both kinds")
}

func TestInvalidInput(t *testing.T) {
	run := storeRun(t, caseGroup{1, "", "+", "a"})
	for expected, options := range map[string]calibrate.Options{
		`has the column "human"`:             {LabelColumn: "human"},
		"both a judge's verdict and a label": {LabelColumn: "label"},
		`no variant "w"`:                     {Variant: "w"},
		`no judged criterion named "equals"`: {Criterion: "equals"},
	} {
		_, err := calibrate.Run(run, options)
		assert.ErrorContains(t, err, expected)
	}
	run.Plan.Variants = []string{"v", "w"}
	_, err := calibrate.Run(run, calibrate.Options{LabelColumn: "label"})
	assert.ErrorContains(t, err, "select it with --variant")
	_, err = calibrate.Run(storeRun(t, caseGroup{1, "maybe", "+", "a"}), calibrate.Options{LabelColumn: "label"})
	assert.ErrorContains(t, err, `invalid label "maybe" in the column "label" of the case t/1`)
}
