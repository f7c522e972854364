package harness_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
)

// pairwiseVariants answer with the columns a and b, given the stubs of newPairwiseFixture.
const pairwiseVariants = roles + `
variants: [{id: a, prompt: "{{.a}}"}, {id: b, prompt: "{{.b}}", subject: {model: other}}]`

const pairwiseCriterion = `{type: pairwise_judge, rubric: Is higher.}`

func formatPairs(criteria string, pairs ...string) string {
	var cases []string
	for _, pair := range pairs {
		a, b, _ := strings.Cut(pair, " ")
		cases = append(cases, fmt.Sprintf("{a: %s, b: %s}", a, b))
	}
	return pairwiseVariants + "\ntasks: [{id: t, cases: [" + strings.Join(cases, ", ") + "], criteria: [" + criteria + "]}]"
}

var assistantSection = regexp.MustCompile(`<(?:first|second)_assistant-\w+>\n(.*)`)

// newPairwiseFixture has a judge that prefers the higher answer, and the first of two equal ones.
func newPairwiseFixture(t *testing.T) *fixture {
	f := newFixture(t)
	for _, model := range []string{"open", "other"} {
		f.stubs[model] = func(request chat.Request) (chat.Response, error) {
			if getLastMessage(request) == "refuse" {
				return chat.Response{Finish: chat.Refusal}, nil
			}
			return newResponse(getLastMessage(request)), nil
		}
	}
	f.stubs["pinned"] = func(request chat.Request) (chat.Response, error) {
		answers, winner := assistantSection.FindAllStringSubmatch(getLastMessage(request), -1), "first"
		if answers[1][1] > answers[0][1] {
			winner = "second"
		}
		return newResponse(`{"reason": "Higher.", "winner": "` + winner + `"}`), nil
	}
	return f
}

func getWinCounts(run *record.Run, variantIndex int) [3]int {
	winRate := run.Variants[variantIndex].Tasks[0].WinRates["pairwise_judge"]
	return [3]int{winRate.Wins, winRate.Ties, winRate.Losses}
}

func TestPairwiseJudgeAsksInBothOrders(t *testing.T) {
	f := newPairwiseFixture(t)
	run, trials := f.runSuite(formatPairs(pairwiseCriterion, "1 2", "1 3", "2 1", "5 5", "refuse 1", "refuse refuse"))
	assert.Equal(t, "failed passed failed passed passed failed passed passed failed passed failed failed", joinOutcomes(trials))
	assert.Len(t, f.requestsFor("pinned"), 8, "a failed subject loses with no judge")
	assert.Equal(t, &record.PairwiseVerdict{Preference: record.Tie, WhenFirst: record.Win, WhenSecond: record.Loss}, trials[6].Criteria[0].Pairwise)
	assert.Equal(t, [2][3]int{{1, 2, 3}, {3, 2, 1}}, [2][3]int{getWinCounts(run, 0), getWinCounts(run, 1)})
	winRate := run.Variants[1].Tasks[0].WinRates["pairwise_judge"]
	assert.Equal(t, []float64{stats.Round(4.0 / 6), 0.75, 1}, []float64{winRate.Rate.Value, winRate.OrderConsistency.Value, winRate.FirstPosition.Value})
	assert.Equal(t, record.Refusal, trials[8].FailureReason)
}

func TestPairwiseErrorIsNoPreferenceAndIsRetried(t *testing.T) {
	for name, injectError := range map[string]func(*fixture){
		"judge is down":      func(f *fixture) { f.stubError("pinned", 500) },
		"second order fails": func(f *fixture) { f.stubReplies("pinned", `{"winner": "first"}`, `{"winner": "both"}`) },
		"provider is down":   func(f *fixture) { f.stubError("other", 500) },
	} {
		f := newPairwiseFixture(t)
		workingJudge, workingSubject := f.stubs["pinned"], f.stubs["other"]
		injectError(f)
		body := formatPairs(pairwiseCriterion, "1 2")
		run, _ := f.runSuite(body)
		assert.Equal(t, record.Counts{Errored: 2}, run.Counts, name)
		assert.Empty(t, run.Variants[0].Tasks[0].WinRates, name)

		f.stubs["pinned"], f.stubs["other"] = workingJudge, workingSubject
		run, trials := f.runPlan(f.planSuite(body), "run", harness.RunOptions{RetryErrored: true})
		assert.Equal(t, "failed passed", joinOutcomes(trials), name)
		assert.Equal(t, 2, run.Retries.Trials, name)
		assert.Len(t, f.requestsFor("open"), 1, name)
	}
}

func TestResumeJudgesPairAgainIfOneTrialWasLost(t *testing.T) {
	f := newPairwiseFixture(t)
	body := formatPairs(pairwiseCriterion, "1 2")
	f.runSuite(body)
	firstLine, _, _ := strings.Cut(f.readFile("run/"+record.LogFile), "\n")
	f.writeFile("run/"+record.LogFile, firstLine+"\n")
	f.stubReplies("other", "0")
	run, trials := f.runPlan(f.planSuite(body), "run", harness.RunOptions{Resume: true})
	assert.Equal(t, "passed failed", joinOutcomes(trials))
	assert.Len(t, f.requestsFor("open"), 1)
	assert.Zero(t, run.Retries)
}

func TestRegradeAddsAndReusesPairwiseVerdicts(t *testing.T) {
	f := newPairwiseFixture(t)
	pairs := []string{"1 2", "4 3", "5 6"}
	source, _ := f.runSuite("\nrepeats: 2" + formatPairs(containsHello, pairs...))
	f.writeFile("suite.yaml", routes+"\nrepeats: 2"+formatPairs(pairwiseCriterion, pairs...))
	regraded, _ := f.runRegrade(source, "regraded")
	assert.Equal(t, [3]int{4, 0, 2}, getWinCounts(regraded, 1))

	f.options.ReuseVerdicts = true
	reused, _ := f.runRegrade(regraded, "reused")
	assert.Equal(t, [3]int{4, 0, 2}, getWinCounts(reused, 1))
	assert.Len(t, f.requestsFor("pinned"), 12)
}

func TestPairwiseJudgeNeedsPairs(t *testing.T) {
	assert.Contains(t, newFixture(t).getPlanError(roles+formatTask(pairwiseCriterion)), "needs exactly 2 variants, not 1")
	assert.Contains(t, newFixture(t).getPlanError(roles+"\nvariants: [{id: a}, {id: b, repeats: 2}]"+formatTask(pairwiseCriterion)), "the same repeats")
}

func TestPairwiseJudgeIsInTheFingerprint(t *testing.T) {
	f := newFixture(t)
	parts := f.planSuite(formatPairs(pairwiseCriterion, "1 2")).Manifest().Instrument.Tasks["t"]
	assert.Equal(t, "pinned", parts["criteria[pairwise_judge].judge.model"])
	require.Equal(t, "9a2cf231337e503a", parts["criteria[pairwise_judge].prompt_hash"], "a changed prompt makes stored runs incomparable")
}
