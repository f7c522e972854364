package harness_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/record"
)

func formatPanel(keys string, models ...string) string {
	judges := ""
	for _, model := range models {
		judges += fmt.Sprintf("{route: claude, model: %s}, ", model)
	}
	return "\nsubject: {route: gateway, model: open}" + formatTask("{type: llm_judge, rubric: r, panel: ["+judges+"]"+keys+"}")
}

func TestPanelTakesTheMajority(t *testing.T) {
	f := newFixture(t)
	f.stubReplies("a", `{"score": 0}`)
	f.stubReplies("b", `{"score": 0.6}`)
	f.stubReplies("c", `{"score": 0.7}`)
	run, trials := f.runSuite(formatPanel("", "a", "b", "c"))
	assert.Equal(t, record.Passed, trials[0].Outcome, "the mean score is below the threshold")
	assert.Equal(t, new(0.6), trials[0].Score)
	agreement := run.Variants[0].Tasks[0].Panels["llm_judge"]
	assert.Equal(t, []record.PanelJudge{{Model: "a", Outvoted: 1}, {Model: "b", Passed: 1}, {Model: "c", Passed: 1}}, agreement.Judges)
	assert.Zero(t, agreement.Unanimous.Value)

	f.options.ReuseVerdicts = true
	f.writeFile("suite.yaml", routes+formatPanel(", threshold: 0.7", "a", "b", "c"))
	regraded, trials := f.runRegrade(run, "regraded")
	assert.Equal(t, record.Failed, trials[0].Outcome)
	assert.Equal(t, record.PanelJudge{Model: "c", Passed: 1, Outvoted: 1}, regraded.Variants[0].Tasks[0].Panels["llm_judge"].Judges[2])
	assert.Len(t, f.requestsFor("c"), 1)
}

func TestPanelErrorIsNeverAVote(t *testing.T) {
	f := newFixture(t)
	f.stubError("c", 500)
	trial := f.runSingleTrial(formatPanel("", "a", "b", "c"))
	assert.Equal(t, record.JudgeError, trial.FailureReason)
	assert.Nil(t, trial.Criteria[0].Panel)
}

func TestEveryPanelJudgeIsCheckedAndFingerprinted(t *testing.T) {
	f := newFixture(t)
	assert.NotEqual(t, f.planSuite(formatPanel("", "a", "b", "c")).Manifest().Instrument.Hash, f.planSuite(formatPanel("", "a", "b", "d")).Manifest().Instrument.Hash)
	assert.Contains(t, f.getPlanError(formatPanel("", "a", "b", "open")), "panel[2]")
	assert.Contains(t, f.getPlanError(formatPanel("", "a", "b")), "an odd number of judges")
}

func (f *fixture) runRegrade(source *record.Run, directory string) (*record.Run, []*record.Trial) {
	plan, err := f.planRegrade(source)
	require.NoError(f, err)
	return f.runPlan(plan, directory, harness.RunOptions{})
}
