package harness_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
)

func (f *fixture) planRegrade(source *record.Run) (*harness.Plan, error) {
	return harness.LoadRegrade(f.Context(), source, f.resolvePath("suite.yaml"), f.options)
}

func (f *fixture) regrade(source *record.Run, directory string) (*harness.Plan, []*record.Trial) {
	f.Helper()
	plan, err := f.planRegrade(source)
	require.NoError(f, err)
	_, trials := f.runPlan(plan, directory, harness.RunOptions{})
	return plan, trials
}

func joinOutcomes(trials []*record.Trial) string {
	var outcomes []string
	for _, trial := range trials {
		outcomes = append(outcomes, string(trial.Outcome))
	}
	return strings.Join(outcomes, " ")
}

const echoSuite = roles + "\ntasks: [{id: t, dataset: rows.csv, prompt: '{{.q}}', criteria: [{type: equals, value: '{{.expected}}'}]}]"

func TestRegradeUsesCorrectedDataset(t *testing.T) {
	for name, c := range map[string]struct{ before, after, outcomes, warning string }{
		"same rows":              {"q,expected\na,x\nb,b", "q,expected\na,a\nb,b", "passed passed", ""},
		"inserted and reordered": {"q,expected\na,x\nb,b", "q,expected\nnew,b\nb,x\na,a", "passed failed", ""},
		"equal inputs":           {"q,expected\na,x\na,y", "q,expected\na,z\na,a", "failed passed", ""},
		"equal inputs with ids":  {"id,q,expected\n1,a,x\n2,a,y", "id,q,expected\n2,a,a\n1,a,z", "failed passed", ""},
		"changed question":       {"id,q,expected\nk,a,x", "id,q,expected\nk,other,a", "failed", `1 stored case, such as "k"`},
		"removed row":            {"q,expected\na,a\nb,x", "q,expected\nb,b", "passed passed", `1 stored case, such as "1"`},
		"ambiguous shifted rows": {"q,expected\na,x", "q,expected\nb,b\na,a\na,y", "failed", "1 stored case"},
		"dataset is not there":   {"q,expected\na,a", "", "passed", "rows.csv does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.stubEcho("open")
			path := f.writeFile("rows.csv", c.before)
			source, _ := f.runSuite(echoSuite)
			require.NoError(t, os.Remove(path))
			if c.after != "" {
				f.writeFile("rows.csv", c.after)
			}
			plan, trials := f.regrade(source, "regraded")
			assert.Equal(t, c.outcomes, joinOutcomes(trials))
			assert.Equal(t, c.warning == "", plan.Warnings() == nil, plan.Warnings())
			assert.Contains(t, strings.Join(plan.Warnings(), ""), c.warning)
		})
	}
}

func TestRegradeDoesNotResumeAcrossCorrections(t *testing.T) {
	f := newFixture(t)
	f.writeFile("rows.csv", "q,expected\na,x")
	source, _ := f.runSuite(echoSuite)
	f.regrade(source, "regraded")
	f.writeFile("rows.csv", "q,expected\na,hello")
	plan, err := f.planRegrade(source)
	require.NoError(t, err)
	_, err = plan.Run(t.Context(), f.resolvePath("regraded"), harness.RunOptions{Resume: true})
	assert.ErrorContains(t, err, "regraded_cases")
}

func TestRegradeRunsCommandCriterionOnlyIfWorkspaceWasEmpty(t *testing.T) {
	requireShell(t)
	const tasks = "\ntasks: [{id: t, dataset: rows.csv, prompt: hello, criteria: [{type: command, command: [grep, '{{.expected}}']}]}]"
	for subject, expectedErr := range map[string]string{roles: "", "\nsubject: {command: [cat]}": "a column that this criterion uses has changed in the case t/1"} {
		f := newFixture(t)
		f.writeFile("rows.csv", "expected,note\nbye,a")
		source, _ := f.runSuite(subject + tasks)
		f.writeFile("rows.csv", "expected,note\nbye,b")
		_, trials := f.regrade(source, "same")
		assert.Equal(t, "failed", joinOutcomes(trials))
		f.writeFile("rows.csv", "expected,note\nhello,a")
		if expectedErr != "" {
			_, err := f.planRegrade(source)
			assert.ErrorContains(t, err, expectedErr)
			continue
		}
		_, trials = f.regrade(source, "corrected")
		assert.Equal(t, "passed", joinOutcomes(trials))
	}
}

func TestReuseCallsOnlyChangedJudges(t *testing.T) {
	const body = roles + `
tasks:
  - id: t
    dataset: rows.csv
    prompt: "{{.q}}"
    criteria: [{name: a, type: llm_judge, rubric: r, reference: "{{.expected}}"}, {name: b, type: llm_judge, rubric: s, negate: true}]`
	for _, c := range []struct {
		override, rows string
		callCount      int
		score          float64
	}{
		{"name=same", "q,expected,label\n1,x,pass\n2,y,fail", 0, 0.5},
		{"tasks.t.criteria.b.rubric=other", "q,expected\n1,x\n2,y", 2, 0.5},
		{"evaluation.temperature=0", "q,expected\n1,x\n2,y", 4, 0.5},
		{"name=same", "q,expected\n1,x\n2,corrected", 1, 0.5},
		{"tasks.t.criteria.b={name: b, type: llm_judge, rubric: s, threshold: 0.9}", "q,expected\n1,x\n2,y", 0, 0.8},
		{"tasks.t.criteria.a.weight=3", "q,expected\n1,x\n2,y", 0, 0.65},
	} {
		f := newFixture(t)
		f.stubReplies("pinned", `{"score": 0.8, "reason": "ok"}`)
		f.writeFile("rows.csv", "q,expected\n1,x\n2,y")
		source, _ := f.runSuite(body)
		f.writeFile("rows.csv", c.rows)
		f.requests, f.options.Overrides, f.options.ReuseVerdicts = nil, []string{c.override}, true
		_, trials := f.regrade(source, "regraded")
		assert.Len(t, f.requests, c.callCount, c.override)
		assert.Equal(t, []any{&c.score, record.Failed, 3}, []any{trials[1].Score, trials[1].Criteria[1].Outcome, len(trials[1].Calls)}, c.override)
	}
}

func TestReuseRepeatsErroredVerdict(t *testing.T) {
	f := newFixture(t)
	f.stubReplies("pinned", "prose", passingVerdict)
	source, _ := f.runSuite(roles + formatTask(judgedCriterion))
	f.options.ReuseVerdicts = true
	_, trials := f.regrade(source, "regraded")
	assert.Equal(t, "passed", joinOutcomes(trials))
}

func TestRegradeUpgradesRunOfFirstRelease(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	require.NoError(t, os.CopyFS(f.dir, os.DirFS("testdata/version1")))
	source, err := record.Open(f.resolvePath("run"))
	require.NoError(t, err)
	require.Equal(t, record.Counts{Passed: 2, Failed: 1, Errored: 7}, source.Counts)

	f.options.ReuseVerdicts = true
	plan, err := f.planRegrade(source)
	require.NoError(t, err)
	regraded, trials := f.runPlan(plan, "regraded", harness.RunOptions{})
	reasons := map[string]record.FailureReason{}
	for _, trial := range trials {
		reasons[trial.Name()] = trial.FailureReason
		assert.Equal(t, trial.FailureReason.Outcome(), trial.Outcome)
	}
	assert.Equal(t, map[string]record.FailureReason{
		"command/passes": "", "command/wrong": record.CriteriaNotMet, "command/crashes": record.Crash, "command/outage": record.InfrastructureError,
		"command/hangs": record.Timeout, "command/floods": record.OutputLimit, "code/loops": record.Timeout, "kept-code/loops": record.Timeout,
		"reasoning/wrong": record.CriteriaNotMet, "provider/down": record.ProviderError,
	}, reasons)
	assert.Equal(t, 2, regraded.Spend[record.Judge].Calls, "verdicts are not reused across grading versions")
	_, err = compare.Runs(compare.Side{Run: source}, compare.Side{Run: regraded})
	assert.ErrorContains(t, err, "grading_version")
}

func TestUnfinishedRunOfFirstReleaseCanBeRegraded(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, os.CopyFS(f.dir, os.DirFS("testdata/version1")))
	firstLine, _, _ := strings.Cut(f.readFile("run/results.jsonl"), "\n")
	f.writeFile("run/results.jsonl", firstLine+"\n")
	source, err := record.Open(f.resolvePath("run"))
	require.NoError(t, err)
	plan, err := f.planRegrade(source)
	require.NoError(t, err)
	regraded, err := plan.Run(t.Context(), f.resolvePath("regraded"), harness.RunOptions{})
	assert.ErrorContains(t, err, "the regraded run is unfinished")
	assert.Equal(t, 1, regraded.Counts.Total())
}
