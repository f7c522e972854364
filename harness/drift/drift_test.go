package drift_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/drift"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// A judgeFunc returns the judge's answer, given the number in the case's reference.
type judgeFunc func(reference int) string

func formatVerdict(isPassed bool) string {
	return fmt.Sprintf(`{"score": %d}`, map[bool]int{true: 1}[isPassed])
}

func passEven(reference int) string { return formatVerdict(reference%2 == 0) }

// newSuite has a concurrency of 1, so that a seeded judge is deterministic.
func newSuite(caseCount int) *suite.Suite {
	task := suite.Task{ID: "t", Prompt: "{{.id}}", Criteria: []suite.Criterion{{Type: suite.LLMJudge, Rubric: "r", Reference: "reference={{.reference}}"}}}
	for i := range caseCount {
		task.Cases = append(task.Cases, map[string]string{"id": fmt.Sprint(i), "reference": fmt.Sprint(i)})
	}
	return &suite.Suite{
		Routes: map[string]suite.Route{
			"subject": {Provider: chat.Scripted, Replies: []suite.Reply{{Text: "answer"}}},
			"judge":   {Provider: chat.OpenAI, BaseURL: "http://127.0.0.1"},
		},
		Subject: suite.Subject{Route: "subject", Model: "open"}, Evaluation: &suite.Evaluator{Route: "judge", Model: "pinned"},
		Concurrency: new(1), Tasks: []suite.Task{task},
	}
}

var referencePattern = regexp.MustCompile(`reference=(\d+)`)

func newOptions(judge judgeFunc) harness.Options {
	client := func(_ context.Context, request chat.Request) (chat.Response, error) {
		reference, err := strconv.Atoi(referencePattern.FindStringSubmatch(request.Messages[1].Content)[1])
		return chat.Response{Text: judge(reference)}, err
	}
	return harness.Options{Providers: chat.Dialers{chat.OpenAI: func(context.Context, chat.Endpoint) (chat.Client, error) { return client, nil }}}
}

func storeRun(t *testing.T, s *suite.Suite, judge judgeFunc) *record.Run {
	plan, err := harness.NewPlan(t.Context(), s, newOptions(judge))
	require.NoError(t, err)
	run, err := plan.Run(t.Context(), t.TempDir(), harness.RunOptions{})
	require.NoError(t, err)
	return run
}

func TestVerdicts(t *testing.T) {
	reverseFirst := func(count int) judgeFunc {
		return func(reference int) string { return formatVerdict(reference%2 == 0 != (reference < count)) }
	}
	run := storeRun(t, newSuite(20), passEven)
	for name, c := range map[string]struct {
		judge        judgeFunc
		verdict      drift.Verdict
		changedCount int
	}{
		"unchanged":             {passEven, drift.Stable, 0},
		"same rate, inverted":   {reverseFirst(20), drift.Drifted, 20},
		"three reversed":        {reverseFirst(3), drift.Drifted, 3},
		"too few to test":       {reverseFirst(2), drift.Inconclusive, 2},
		"errors are no verdict": {func(int) string { return "Looks good." }, drift.Inconclusive, 0},
	} {
		result, err := drift.Check(t.Context(), run, newSuite(20), newOptions(c.judge))
		require.NoError(t, err, name)
		assert.Equal(t, c.verdict, result.Verdict, name)
		assert.Len(t, result.Criteria[0].Changes, c.changedCount, name)
		assert.Equal(t, 40, result.Spend.Calls, name)
		assert.Empty(t, result.Warnings, name)
	}
}

func TestNoiseIsNotDrift(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	withNoise := func(isStrict bool) judgeFunc {
		return func(reference int) string {
			isPassed := reference%2 == 0 && !(isStrict && reference%4 == 0)
			return formatVerdict(isPassed != (random.Float64() < 0.15))
		}
	}
	run := storeRun(t, newSuite(200), withNoise(false))
	for isStrict, expected := range []drift.Verdict{drift.Stable, drift.Drifted} {
		result, err := drift.Check(t.Context(), run, newSuite(200), newOptions(withNoise(isStrict == 1)))
		require.NoError(t, err)
		assert.Equal(t, expected, result.Verdict)
		assert.InDelta(t, 2*0.15*0.85, result.Criteria[0].SelfDisagreement.Value, 0.08)
	}
}

func TestSampleUsesStoredCasesAndNamesSuiteChanges(t *testing.T) {
	run, edited := storeRun(t, newSuite(20), passEven), newSuite(20)
	for _, c := range edited.Tasks[0].Cases {
		c["reference"] = "1"
	}
	options := newOptions(passEven)
	options.Select.Sample, options.Overrides = 8, []string{"evaluation.model=newer"}
	result, err := drift.Check(t.Context(), run, edited, options)
	require.NoError(t, err)
	assert.Equal(t, drift.Stable, result.Verdict)
	assert.Equal(t, []int{8, 16}, []int{result.Criteria[0].Conversations, result.Spend.Calls})
	assert.Contains(t, result.Warnings[0], `judge.model: "pinned", then "newer"`)
}
