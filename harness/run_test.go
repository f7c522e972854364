package harness_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
)

// formatJudgedCases returns a task whose n cases each cost 12 tokens for the subject and 12 for the judge.
func formatJudgedCases(n int) string {
	var cases []string
	for i := range n {
		cases = append(cases, fmt.Sprintf("{q: q%d}", i))
	}
	return "\ntasks: [{id: t, cases: [" + strings.Join(cases, ", ") + "], prompt: '{{.q}}', criteria: [" + judgedCriterion + ", " + containsHello + "]}]"
}

func TestInterruptedRunResumesToSameSummary(t *testing.T) {
	const body = roles + "\nconcurrency: 1\nrepeats: 2\nvariants: [{id: a}, {id: b, subject: {model: big}}]"
	whole, _ := newFixture(t).runSuite(body + formatJudgedCases(3))

	f := newFixture(t)
	plan := f.planSuite(body + formatJudgedCases(3))
	for _, done := range []int{3, 7} {
		ctx, interrupt := context.WithCancel(t.Context())
		run, err := plan.Run(ctx, f.resolvePath("run"), harness.RunOptions{Resume: true, Progress: func(c record.Counts) {
			if c.Total() == done {
				interrupt()
			}
		}})
		interrupt()
		require.ErrorAs(t, err, new(*harness.Stopped))
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, record.Counts{Passed: done}, run.Counts)
		assert.False(t, run.Complete)
	}
	_, err := plan.Run(t.Context(), f.resolvePath("run"), harness.RunOptions{})
	require.ErrorContains(t, err, "already contains a run")

	run, trials := f.runPlan(plan, "run", harness.RunOptions{Resume: true})
	assert.Equal(t, whole.Summary, run.Summary)
	assert.Len(t, f.requests, 24)
	assert.Equal(t, "t/2 b 1", fmt.Sprint(trials[6].Name(), " ", trials[6].Variant, " ", trials[6].Repeat))
}

func TestResumeRejectsDifferentFingerprint(t *testing.T) {
	f := newFixture(t)
	f.runSuite(roles + formatJudgedCases(1))
	for override, expected := range map[string]string{
		"evaluation.model=other": "the instruments differ:\n  task t: criteria[llm_judge].judge.model: \"pinned\", then \"other\"",
		"subject.model=other":    "the experiments differ:\n  task t: variants[default].subject.model: \"open\", then \"other\"",
	} {
		f.options.Overrides = []string{override}
		_, err := f.planSuite(roles+formatJudgedCases(1)).Run(t.Context(), f.resolvePath("run"), harness.RunOptions{Resume: true})
		require.ErrorAs(t, err, new(*record.Mismatch))
		assert.Equal(t, "cannot resume run: "+expected, f.trimDirectory(err.Error()))
	}
	assert.Len(t, f.requests, 2)
}

func TestRetryRepeatsOnlyErroredCalls(t *testing.T) {
	f := newFixture(t)
	f.stubError("flaky", 500)
	f.stubs["open"] = func(request chat.Request) (chat.Response, error) {
		if getLastMessage(request) == "q0" {
			return chat.Response{}, &chat.CallError{Status: 500}
		}
		return newResponse("hello"), nil
	}
	f.options.Overrides = []string{"tasks.t.criteria.1={type: llm_judge, rubric: r, judge: {route: claude, model: flaky}}"}
	plan := f.planSuite(roles + formatJudgedCases(2))
	run, _ := f.runPlan(plan, "run", harness.RunOptions{})
	assert.Equal(t, record.Counts{Errored: 2}, run.Counts)

	clear(f.stubs)
	run, _ = f.runPlan(plan, "run", harness.RunOptions{Resume: true})
	assert.Equal(t, record.Counts{Errored: 2}, run.Counts)

	var progress record.Counts
	for range 2 {
		var trials []*record.Trial
		run, trials = f.runPlan(plan, "run", harness.RunOptions{RetryErrored: true, Progress: func(c record.Counts) { progress = c }})
		assert.Equal(t, []record.Counts{{Passed: 2}, {Passed: 2}}, []record.Counts{run.Counts, progress})
		assert.Equal(t, []int{3, 2, 3}, []int{len(f.requestsFor("open")), len(f.requestsFor("pinned")), len(f.requestsFor("flaky"))})
		assert.Equal(t, []int{3, 5}, []int{run.Spend[record.Subject].Calls, run.Spend[record.Judge].Calls})
		assert.Equal(t, []string{"subject open", "judge pinned (evaluation)", "judge flaky (criterion judge)"}, formatCalls(trials[1]))
		assert.Equal(t, 1, trials[1].Retry)
	}
}

func TestRetryRerunsSubjectIfWorkspaceIsNeeded(t *testing.T) {
	f := newFixture(t)
	f.stubReplies("pinned", "prose", passingVerdict)
	plan := f.planSuite(roles + formatTask("{type: llm_judge, rubric: r, path: out.txt}"))
	_, before := f.runPlan(plan, "run", harness.RunOptions{})
	run, after := f.runPlan(plan, "run", harness.RunOptions{RetryErrored: true})
	assert.Equal(t, before[0].CaseHash, after[0].CaseHash)
	assert.Equal(t, record.Counts{Passed: 1}, run.Counts)
	assert.Len(t, f.requestsFor("open"), 2)
}

func TestBudgetStopsResumableRun(t *testing.T) {
	const prices = "\nprices: {open: {input: 1e5, output: 0}, pinned: {input: 1e5, output: 0}}"
	for _, c := range [][3]string{
		{"budget.tokens=72", "budget.tokens=240", "72 of 72 tokens"},
		{"budget.usd=5", "budget.usd=20", "$6 of $5"},
	} {
		f := newFixture(t)
		f.options.Overrides = c[:1]
		for range 2 {
			run, err := f.planSuite(roles+prices+formatJudgedCases(10)).Run(t.Context(), f.resolvePath("run"), harness.RunOptions{Resume: true})
			require.ErrorIs(t, err, harness.ErrBudget)
			assert.EqualError(t, err, "the run stopped early: the budget is exhausted: "+c[2])
			assert.Equal(t, record.Counts{Passed: 3}, run.Counts)
		}
		f.options.Overrides = c[:2]
		run, _ := f.runPlan(f.planSuite(roles+prices+formatJudgedCases(10)), "run", harness.RunOptions{Resume: true})
		assert.Equal(t, record.Counts{Passed: 10}, run.Counts)
		assert.Len(t, f.requests, 20)

		f.options.Overrides, f.options.Select.Shard = c[:1], record.Shard{Index: 1, Count: 3}
		run, _ = f.planSuite(roles+prices+formatJudgedCases(10)).Run(t.Context(), f.resolvePath("shard"), harness.RunOptions{})
		assert.Equal(t, record.Counts{Passed: 1}, run.Counts, "a shard has its share")
	}
}

func TestBudgetStopsRunWithoutUsage(t *testing.T) {
	f := newFixture(t)
	f.stubs["open"] = func(chat.Request) (chat.Response, error) { return chat.Response{Text: "hello"}, nil }
	run, err := f.planSuite(roles+"\nbudget: {tokens: 999}"+formatJudgedCases(3)).Run(t.Context(), f.resolvePath("run"), harness.RunOptions{})
	assert.EqualError(t, err, "the run stopped early: cannot enforce the budget: model \"open\" returned no token usage")
	assert.Equal(t, record.Spend{Calls: 1, Unmetered: 1}, run.Spend[record.Subject])
}

func TestConcurrencyIsBounded(t *testing.T) {
	// Under a budget, the first trial runs alone to show what one costs.
	for settings, expected := range map[string]time.Duration{"": 4 * time.Second, "\nbudget: {tokens: 9999}": 5 * time.Second} {
		f := newFixture(t)
		synctest.Test(t, func(t *testing.T) {
			var running atomic.Int32
			f.stubs["open"] = func(chat.Request) (chat.Response, error) {
				defer running.Add(-1)
				assert.LessOrEqual(t, running.Add(1), int32(3))
				time.Sleep(time.Second)
				return newResponse("hello"), nil
			}
			start := time.Now()
			_, err := f.planSuite(roles+"\nconcurrency: 3"+settings+formatJudgedCases(12)).Run(t.Context(), f.resolvePath("run"), harness.RunOptions{})
			require.NoError(t, err)
			assert.Equal(t, expected, time.Since(start))
		})
	}
}

func TestMergedShardsEqualWholeRun(t *testing.T) {
	const body = roles + "\nrepeats: 2\nvariants: [{id: a}, {id: b, subject: {model: big}}]"
	f := newFixture(t)
	f.stubReplies("big", "bye")
	whole, _ := f.runSuite(body + formatJudgedCases(2))
	var dirs []string
	for i := 3; i > 0; i-- {
		f.options.Select.Shard = record.Shard{Index: i, Count: 3}
		shard, _ := f.runPlan(f.planSuite(body+formatJudgedCases(2)), fmt.Sprint(i), harness.RunOptions{})
		dirs = append(dirs, shard.Dir)
	}
	merged, err := record.Merge(f.resolvePath("merged"), dirs...)
	require.NoError(t, err)
	merged.Started = whole.Started
	assert.Equal(t, whole.Manifest, merged.Manifest)
	assert.Len(t, f.requests, 32)
}

func TestModifiedDatasetStopsRun(t *testing.T) {
	for _, content := range []string{"q\na\nb\nc\n", "q\n"} {
		f := newFixture(t)
		f.writeFile("rows.csv", "q\na\nb\n")
		plan := f.planSuite(roles + "\ntasks: [{id: t, dataset: rows.csv, prompt: hi, criteria: [" + containsHello + "]}]")
		f.writeFile("rows.csv", content)
		_, err := plan.Run(t.Context(), f.resolvePath("run"), harness.RunOptions{})
		assert.ErrorContains(t, err, "changed after it was planned")
		assert.Empty(t, f.requests)
	}
}

func TestRunCaseSharesBudget(t *testing.T) {
	f := newFixture(t)
	plan := f.planSuite(roles + "\nrepeats: 2\nbudget: {tokens: 72}" + formatJudgedCases(2))
	var actual []string
	for c, err := range plan.Cases() {
		require.NoError(t, err)
		trials, err := plan.RunCase(t.Context(), c)
		actual = append(actual, fmt.Sprint(len(trials), " ", trials[0].Repeat, " ", err))
	}
	assert.Equal(t, []string{"2 1 <nil>", "1 1 the budget is exhausted: 72 of 72 tokens"}, actual)
	_, err := plan.RunCase(t.Context(), harness.Case{Task: "t", ID: "1"})
	assert.EqualError(t, err, "t/1 is not a case of this plan")
}

func TestRegrade(t *testing.T) {
	const body = roles + `
judge: {route: claude, model: old}
tasks:
  - id: t
    cases: [{q: a}, {q: broken}]
    prompt: "{{.q}}"
    workspace: {template: testdata}
    simulation: {goal: g, max_turns: 2}
    criteria: [{type: llm_judge, rubric: "About {{.q}}."}, {type: file_exists, path: x, negate: true}]`
	f := newFixture(t)
	f.stubs["open"] = func(request chat.Request) (chat.Response, error) {
		if getLastMessage(request) == "broken" {
			return chat.Response{}, &chat.CallError{Status: 400}
		}
		return newResponse("hello"), nil
	}
	f.stubReplies("new", `{"score": 0.25}`)
	f.writeFile("testdata/file", "")
	stored, _ := f.runSuite(body)
	f.requests = nil
	regrade := func(overrides ...string) (*harness.Plan, error) {
		f.options.Overrides = overrides
		return harness.LoadRegrade(t.Context(), stored, f.resolvePath("suite.yaml"), f.options)
	}

	plan, err := regrade("judge.model=new", "evaluation.model=ignored", "routes.gateway.api_key_env=UNSET_KEY")
	require.NoError(t, err)
	f.runPlan(plan, "regraded", harness.RunOptions{})
	run, trials := f.runPlan(plan, "regraded", harness.RunOptions{RetryErrored: true})
	assert.Equal(t, record.Counts{Failed: 1, Errored: 1}, run.Counts)
	require.Len(t, f.requests, 1)
	assert.Contains(t, getLastMessage(f.requests[0]), "About a.")
	assert.Equal(t, []string{"subject open", "simulator pinned (evaluation)", "subject open", "judge new (suite judge)"}, formatCalls(trials[0]))
	assert.Equal(t, []any{new(0.625), record.TurnLimit}, []any{trials[0].Score, trials[0].StopReason})
	assert.Equal(t, 1, run.Spend.Total().Calls)
	assert.Equal(t, []string{`task t: criteria[llm_judge].judge.model: "old", then "new"`}, stored.Instrument.Differences(run.Instrument))
	assert.Equal(t, []string{"open", "new", "pinned"}, []string{run.Routes[record.Subject].Model, run.Routes[record.Judge].Model, run.Routes[record.Simulator].Model})
	assert.Equal(t, stored.Instrument.Hash, run.RegradedFrom)
	assert.Subset(t, run.Experiment.Tasks["t"], stored.Experiment.Tasks["t"])
	assert.Equal(t, 1, trials[0].Repeat)

	for override, expected := range map[string]string{
		"judge.model=open":                 "the judge would be open",
		"tasks.t.criteria.1.path=y":        "it needs the workspace, which is not stored",
		"tasks.t.criteria.0.rubric={{.z}}": `column "z" not found`,
		"tasks.t.id=u":                     `the stored run has the task "t", and the suite does not`,
	} {
		_, err := regrade(override)
		assert.ErrorContains(t, err, expected)
	}
	f.options.Select.Sample = 1
	_, err = regrade()
	assert.ErrorContains(t, err, "no selection")
	stored.Complete = false
	_, err = regrade()
	assert.ErrorContains(t, err, "is unfinished")
}

func TestUSDBudgetStopsUnpricedFuncSubject(t *testing.T) {
	f := newFixture(t)
	f.options.Subjects = map[string]harness.SubjectFunc{"f": func(context.Context, harness.Turn) (harness.Reply, error) {
		return harness.Reply{Usage: &chat.Usage{InputTokens: 1}}, nil
	}}
	_, err := f.planSuite("\nsubject: {func: f}\nrepeats: 2\nbudget: {usd: 1}"+formatTask(containsHello)).Run(t.Context(), f.resolvePath("run"), harness.RunOptions{})
	assert.ErrorContains(t, err, "cannot enforce the budget: the subject uses tokens, but names no model that has a price")
}

func TestRunWithoutBudgetNeedsNoUsage(t *testing.T) {
	f := newFixture(t)
	f.stubs["open"] = func(chat.Request) (chat.Response, error) { return chat.Response{Text: "hello"}, nil }
	run, _ := f.runSuite(roles + "\nconcurrency: 1" + formatJudgedCases(2))
	assert.Equal(t, record.Counts{Passed: 2}, run.Counts)
}

func TestDeletedReferenceErrorsCriterion(t *testing.T) {
	f := newFixture(t)
	path := f.writeFile("answer.txt", "hello")
	plan := f.planSuite(roles + formatTask("{type: reference, file: answer.txt}"))
	require.NoError(t, os.Remove(path))
	_, trials := f.runPlan(plan, "run", harness.RunOptions{})
	assertFailure(t, trials[0], record.Errored, record.GraderChanged)
}

func TestDatasetChangeIsDetectedBySizeOrTime(t *testing.T) {
	for content, age := range map[string]time.Duration{"q\nx\ny\n": time.Hour, "q\nlonger\nb\n": 0} {
		f := newFixture(t)
		path, written := f.writeFile("rows.csv", "q\na\nb\n"), time.Now().Truncate(time.Minute)
		require.NoError(t, os.Chtimes(path, written, written))
		plan := f.planSuite(roles + "\ntasks: [{id: t, dataset: rows.csv, prompt: hi, criteria: [" + containsHello + "]}]")
		require.NoError(t, os.Chtimes(f.writeFile("rows.csv", content), written, written.Add(-age)))
		var errs []string
		for _, err := range plan.Cases() {
			errs = append(errs, f.trimDirectory(fmt.Sprint(err)))
		}
		assert.Equal(t, []string{"rows.csv changed after it was planned"}, errs)
	}
}

func TestDeletedDatasetStopsRun(t *testing.T) {
	f := newFixture(t)
	path := f.writeFile("rows.csv", "q\na\n")
	plan := f.planSuite(roles + "\ntasks: [{id: t, dataset: rows.csv, prompt: hi, criteria: [" + containsHello + "]}]")
	require.NoError(t, os.Remove(path))
	_, err := plan.Run(t.Context(), f.resolvePath("run"), harness.RunOptions{})
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestRunCaseReturnsOrderedTrialsWithTimes(t *testing.T) {
	f := newFixture(t)
	synctest.Test(t, func(t *testing.T) {
		f.stubs["open"] = func(chat.Request) (chat.Response, error) {
			time.Sleep(time.Second)
			return newResponse("hello"), nil
		}
		plan, started := f.planSuite(roles+"\nvariants: [{id: slow}, {id: quick, subject: {model: big}}]"+formatTask(containsHello)), time.Now().UTC()
		for c := range plan.Cases() {
			trials, err := plan.RunCase(t.Context(), c)
			require.NoError(t, err)
			assert.Equal(t, []any{"slow", started, int64(1000), "quick"}, []any{trials[0].Variant, trials[0].Started, trials[0].DurationMS, trials[1].Variant})
		}
	})
}

func TestRegradeOfCorruptLogIsError(t *testing.T) {
	f := newFixture(t)
	stored, _ := f.runSuite(roles + formatJudgedCases(1))
	plan, err := harness.LoadRegrade(t.Context(), stored, f.resolvePath("suite.yaml"), f.options)
	require.NoError(t, err)
	f.writeFile("run/results.jsonl", "oops\n")
	_, err = plan.Run(t.Context(), f.resolvePath("regraded"), harness.RunOptions{})
	assert.ErrorContains(t, err, "results.jsonl:1 is corrupt")
	_, err = harness.LoadRegrade(t.Context(), stored, f.resolvePath("suite.yaml"), f.options)
	assert.ErrorContains(t, err, "results.jsonl:1 is corrupt")
	_, err = harness.LoadRegrade(t.Context(), stored, f.resolvePath("none.yaml"), f.options)
	assert.ErrorIs(t, err, os.ErrNotExist)
	_, err = harness.Load(t.Context(), f.resolvePath("none.yaml"), f.options)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestBudgetStopsRetriesAndRegrades(t *testing.T) {
	f := newFixture(t)
	f.stubReplies("pinned", "prose")
	stored, _ := f.runSuite(roles + formatJudgedCases(4))
	f.options.Overrides = []string{"budget.tokens=1"}
	plan, err := harness.LoadRegrade(t.Context(), stored, f.resolvePath("suite.yaml"), f.options)
	require.NoError(t, err)
	run, err := plan.Run(t.Context(), f.resolvePath("regraded"), harness.RunOptions{})
	require.ErrorIs(t, err, harness.ErrBudget)
	assert.Equal(t, 1, run.Counts.Total())

	clear(f.stubs)
	f.options.Overrides = []string{"budget.tokens=97"}
	run, err = f.planSuite(roles+formatJudgedCases(4)).Run(t.Context(), stored.Dir, harness.RunOptions{RetryErrored: true})
	require.ErrorIs(t, err, harness.ErrBudget)
	assert.Equal(t, record.Counts{Passed: 1, Errored: 3}, run.Counts)
}

func TestTrialFinishedDuringCancellationIsStored(t *testing.T) {
	f := newFixture(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f.stubs["pinned"] = func(chat.Request) (chat.Response, error) {
		interrupt()
		return newResponse(passingVerdict), nil
	}
	run, err := f.planSuite(roles+"\nconcurrency: 1"+formatJudgedCases(2)).Run(ctx, f.resolvePath("run"), harness.RunOptions{})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, record.Counts{Passed: 1}, run.Counts)
}

func TestRegradeNeedsNoFuncSubjectAndSkipsNewTasks(t *testing.T) {
	const body = "\nsubject: {func: f}\nprompt: hi\ntasks:\n- {id: t, criteria: [" + containsHello + "]}"
	f := newFixture(t)
	f.options.Subjects = map[string]harness.SubjectFunc{"f": func(context.Context, harness.Turn) (harness.Reply, error) { return harness.Reply{Text: "hello"}, nil }}
	stored, _ := f.runSuite(body)
	plan, err := harness.LoadRegrade(t.Context(), stored, f.writeFile("more.yaml", body+"\n- {id: new, criteria: [{type: file_exists, path: x}]}"), harness.Options{})
	require.NoError(t, err)
	run, _ := f.runPlan(plan, "regraded", harness.RunOptions{})
	assert.Equal(t, record.Counts{Passed: 1}, run.Counts)
}

func TestEachVariantRunsItsOwnSubject(t *testing.T) {
	f := newFixture(t)
	f.stubReplies("big", "bye")
	run, trials := f.runSuite(roles + "\nprompt: hi\nvariants: [{id: a}, {id: b, subject: {model: big}}]\ntasks: [{id: t, criteria: [" + containsHello + "]}, {id: u, criteria: [" + containsHello + "]}]")
	var actual []string
	for _, trial := range trials {
		actual = append(actual, trial.Task+" "+trial.Variant+" "+trial.Output)
	}
	assert.Equal(t, []string{"t a hello", "t b bye", "u a hello", "u b bye"}, actual)
	assert.Equal(t, []string{"a", "b"}, run.Plan.Variants)
	assert.Len(t, run.Routes[record.Subject].Used(), 2)
}

func TestRunsArePairedByRowContent(t *testing.T) {
	f := newFixture(t)
	f.stubEcho("open")
	side := func(dir, cases string) compare.Side {
		run, _ := f.runPlan(f.planSuite(roles+"\ntasks: [{id: t, cases: ["+cases+"], prompt: '{{.q}}', criteria: ["+containsHello+"]}]"), dir, harness.RunOptions{})
		return compare.Side{Run: run}
	}
	result, err := compare.Runs(side("before", "{q: hello}, {q: bye}, {q: old}"), side("after", "{q: new}, {q: bye}, {q: hello}"))
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2}, []int{result.Comparisons[0].Cases, result.Comparisons[0].Unshared})
	assert.Empty(t, result.Comparisons[0].Flips)
}

func TestProgressStartsFromStoredCounts(t *testing.T) {
	f := newFixture(t)
	f.runSuite(roles + formatJudgedCases(2))
	var seen []record.Counts
	f.runPlan(f.planSuite(roles+formatJudgedCases(2)), "run", harness.RunOptions{Resume: true, Progress: func(c record.Counts) { seen = append(seen, c) }})
	assert.Equal(t, []record.Counts{{Passed: 2}}, seen)
}

func TestRegradePreservesCasesAndSupportsRetry(t *testing.T) {
	f := newFixture(t)
	const body = roles + `
prompt: "{{.q}}"
judge_rules: [{when: {tags: [hard]}, judge: {route: claude, model: strong}}]
tasks:
  - {id: t, cases: [{id: " a ", q: x}], criteria: [` + containsHello + `]}
  - {id: u, cases: [{id: b, q: y, tags: hard}], workspace: {template: start}, simulation: {goal: g, max_turns: 1}, criteria: [` + judgedCriterion + `]}`
	f.writeFile("start/file", "")
	stored, _ := f.runSuite(body)

	// Neither the subject's files nor the simulated user's key are needed again.
	require.NoError(t, os.RemoveAll(f.resolvePath("start")))
	t.Setenv("UNSET_KEY", "")
	f.options.Overrides = []string{"routes.gateway.api_key_env=UNSET_KEY", "simulator={route: gateway, model: user}"}
	plan, err := harness.LoadRegrade(t.Context(), stored, f.resolvePath("suite.yaml"), f.options)
	require.NoError(t, err)
	f.stubError("strong", 500)
	run, _ := f.runPlan(plan, "regraded", harness.RunOptions{})
	assert.Equal(t, record.Counts{Passed: 1, Errored: 1}, run.Counts)

	clear(f.stubs)
	run, trials := f.runPlan(plan, "regraded", harness.RunOptions{RetryErrored: true})
	assert.Equal(t, record.Counts{Passed: 2}, run.Counts)
	assert.Equal(t, []string{"t/a", "u/b"}, []string{trials[0].Name(), trials[1].Name()})
	assert.Equal(t, []string{"subject open", "judge strong (judge_rules[0])"}, formatCalls(trials[1]))
	assert.Len(t, f.requestsFor("open"), 2)
}

func TestRetryReusesTranscriptIfWorkspaceCriteriaWereGraded(t *testing.T) {
	f := newFixture(t)
	f.stubReplies("pinned", "prose", passingVerdict)
	plan := f.planSuite(roles + formatTask(judgedCriterion+", {type: file_exists, path: x, negate: true}"))
	f.runPlan(plan, "run", harness.RunOptions{})
	run, _ := f.runPlan(plan, "run", harness.RunOptions{RetryErrored: true})
	assert.Equal(t, record.Counts{Passed: 1}, run.Counts)
	assert.Len(t, f.requestsFor("open"), 1)
}

func TestRegradeBudgetExcludesReusedCalls(t *testing.T) {
	f := newFixture(t)
	stored, _ := f.runSuite(roles + formatJudgedCases(3))
	f.options.Overrides = []string{"budget.tokens=36"}
	plan, err := harness.LoadRegrade(t.Context(), stored, f.resolvePath("suite.yaml"), f.options)
	require.NoError(t, err)
	run, _ := f.runPlan(plan, "regraded", harness.RunOptions{})
	assert.Equal(t, record.Counts{Passed: 3}, run.Counts)
}

func TestUSDBudgetIsInclusive(t *testing.T) {
	f := newFixture(t)
	_, err := f.planSuite(roles+"\nbudget: {usd: 2}\nprices: {open: {input: 1e5, output: 0}, pinned: {input: 1e5, output: 0}}"+formatJudgedCases(2)).Run(t.Context(), f.resolvePath("run"), harness.RunOptions{})
	assert.ErrorContains(t, err, "$2 of $2")
}

func TestFailedSubjectCallNeedsNoUsage(t *testing.T) {
	f := newFixture(t)
	f.options.Subjects = map[string]harness.SubjectFunc{"f": func(context.Context, harness.Turn) (harness.Reply, error) { return harness.Reply{}, errors.New("down") }}
	run, trials := f.runSuite("\nsubject: {func: f, model: m}\nrepeats: 2\nbudget: {usd: 1}\nprices: {m: {input: 1, output: 1}}" + formatTask(containsHello))
	assert.Equal(t, record.Counts{Failed: 2}, run.Counts)
	assert.Equal(t, []any{"func", "down"}, []any{trials[0].Calls[0].Provider, trials[0].Calls[0].Error})
	assert.Len(t, trials[0].Transcript, 1, "it gave no reply, not an empty one")
	assert.Empty(t, trials[0].StopReason, "it is no dialog")
}

func TestFuncSubjectIsRateLimitedAndCancelable(t *testing.T) {
	f := newFixture(t)
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int32
		f.options.Subjects = map[string]harness.SubjectFunc{"f": func(context.Context, harness.Turn) (harness.Reply, error) {
			asked.Add(1)
			return harness.Reply{Text: "hello"}, nil
		}}
		f.options.Overrides = []string{"routes.gateway.requests_per_minute=1"}
		ctx, interrupt := context.WithCancel(t.Context())
		time.AfterFunc(90*time.Second, interrupt)
		run, err := f.planSuite("\nsubject: {func: f, route: gateway, model: m}\nrepeats: 5"+formatTask(containsHello)).Run(ctx, f.resolvePath("run"), harness.RunOptions{})
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, record.Counts{Passed: 2}, run.Counts)
		assert.EqualValues(t, 2, asked.Load())
	})
}
