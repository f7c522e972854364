package harness_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
)

// stubServedJudges makes each of the served models answer for "pinned" in turn.
func (f *fixture) stubServedJudges(served ...string) {
	f.stubs["pinned"] = func(chat.Request) (chat.Response, error) {
		response := newResponse(passingVerdict)
		response.Model = served[(len(f.requestsFor("pinned"))-1)%len(served)]
		return response, nil
	}
}

func TestServedJudgeChangeIsDetectedAfterRouteRename(t *testing.T) {
	f := newFixture(t)
	f.stubServedJudges("june")
	before, _ := f.runSuite(roles + formatJudgedCases(2))
	f.options.Select.Shard = record.Shard{Index: 1, Count: 2}
	first, _ := f.runPlan(f.planSuite(roles+formatJudgedCases(2)), "first", harness.RunOptions{})
	f.options = harness.Options{Providers: f.options.Providers, Overrides: []string{"budget.tokens=1"}}
	_, err := f.planSuite(roles+formatJudgedCases(2)).Run(t.Context(), f.resolvePath("resumed"), harness.RunOptions{})
	require.ErrorIs(t, err, harness.ErrBudget)

	f.stubServedJudges("july")
	f.options.Overrides = []string{"routes.renamed={provider: anthropic, base_url: 'http://127.0.0.1/'}", "evaluation.route=renamed"}
	after, _ := f.runPlan(f.planSuite(roles+formatJudgedCases(2)), "after", harness.RunOptions{})
	result, err := compare.Runs(compare.Side{Run: before}, compare.Side{Run: after})
	require.NoError(t, err)
	assert.Equal(t, []string{"the served judge model changed between the runs: pinned was served by june, then by july"}, result.Warnings)

	resumed, _ := f.runPlan(f.planSuite(roles+formatJudgedCases(2)), "resumed", harness.RunOptions{Resume: true})
	f.options.Select.Shard = record.Shard{Index: 2, Count: 2}
	second, _ := f.runPlan(f.planSuite(roles+formatJudgedCases(2)), "second", harness.RunOptions{})
	merged, err := record.Merge(f.resolvePath("merged"), first.Dir, second.Dir)
	require.NoError(t, err)
	for _, run := range []*record.Run{resumed, merged} {
		assert.True(t, run.ServedJudgeChanged)
		assert.Equal(t, []string{"the served judge model changed during the run: pinned on claude and renamed was served by july and june"}, run.Warnings)
	}
}

func TestServedModelsAreTrackedPerEndpoint(t *testing.T) {
	for _, other := range []string{"{provider: anthropic, base_url: 'http://127.0.0.1/other'}", "{provider: openai, base_url: 'http://127.0.0.1'}"} {
		f := newFixture(t)
		f.stubServedJudges("here", "there")
		f.options.Overrides = []string{"routes.other=" + other}
		run, _ := f.runSuite(roles + formatTask(judgedCriterion+", {type: llm_judge, rubric: r, judge: {route: other, model: pinned}}"))
		result, err := compare.Runs(compare.Side{Run: run}, compare.Side{Run: new(*run)})
		require.NoError(t, err)
		assert.Len(t, run.Served, 2)
		assert.Empty(t, result.Warnings)
	}
}
