package harness_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
)

func formatDialogSuite(keys string) string {
	return roles + "\nsimulator: {route: claude, model: user}\ntasks: [{id: t, criteria: [{type: contains, value: refunded}], " + keys + "}]"
}

func joinContents(messages []chat.Message) string {
	var texts []string
	for _, message := range messages {
		texts = append(texts, message.Content)
	}
	return strings.Join(texts, "|")
}

func TestDialogStopReasons(t *testing.T) {
	for name, c := range map[string]struct {
		keys       string
		user       []string
		transcript string
		stop       record.StopReason
		outcome    record.Outcome
		err        string
	}{
		"text with the token is delivered": {"simulation: {goal: g}", []string{"a", "thanks [[GOAL_MET]]"}, "a|no|thanks|refunded", record.GoalMet, record.Passed, ""},
		"the token alone":                  {"simulation: {goal: g}", []string{"a", " [[GOAL_MET]]\n"}, "a|no", record.GoalMet, record.Failed, ""},
		"giving up":                        {"simulation: {goal: g}", []string{"a", "[[GAVE_UP]] bye"}, "a|no|bye|refunded", record.GaveUp, record.Passed, ""},
		"the turn limit":                   {"simulation: {goal: g, max_turns: 3}", []string{"a"}, "a|no|a|refunded|a|more", record.TurnLimit, record.Passed, ""},
		"the prompt opens":                 {"prompt: first, simulation: {goal: g, max_turns: 2}", []string{"a"}, "first|no|a|refunded", record.TurnLimit, record.Passed, ""},
		"the criteria pass":                {"simulation: {goal: g, stop_when_passed: true}", []string{"a"}, "a|no|a|refunded", record.CriteriaPassed, record.Passed, ""},
		"the last turn is graded anew":     {"simulation: {goal: g, stop_when_passed: true}", []string{"a", "b [[GAVE_UP]]"}, "a|no|b|refunded", record.GaveUp, record.Passed, ""},
		"its budget":                       {"simulation: {goal: g, budget: {tokens: 24}}", []string{"a"}, "a|no", record.OverBudget, record.Failed, ""},
		"an empty message":                 {"simulation: {goal: g, stop_when_passed: true}", []string{"a", " "}, "a|no", record.StoppedByError, record.Errored, "the simulated user failed: its message is empty"},
		"no message at all":                {"simulation: {goal: g}", []string{"[[GOAL_MET]]"}, "", record.StoppedByError, record.Errored, "the simulated user stopped before its first message"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.stubReplies("open", "no", "refunded", "more")
			f.stubReplies("user", c.user...)
			run, trials := f.runSuite(formatDialogSuite(c.keys))
			assert.Equal(t, c.transcript, joinContents(trials[0].Transcript))
			assert.Equal(t, c.outcome, trials[0].Outcome)
			assert.Equal(t, c.err, trials[0].Error)
			assert.Equal(t, map[record.StopReason]int{c.stop: 1}, run.Variants[0].Tasks[0].StopReasons)
		})
	}
}

func TestErrorEndsDialog(t *testing.T) {
	respond := func(response chat.Response) func(*fixture) {
		return func(f *fixture) { f.stubs["user"] = func(chat.Request) (chat.Response, error) { return response, nil } }
	}
	for expected, injectError := range map[string]func(*fixture){
		"the simulated user failed: HTTP 500: no":                                                   func(f *fixture) { f.stubError("user", 500) },
		"the subject failed: HTTP 400: no":                                                          func(f *fixture) { f.stubError("open", 400) },
		"the simulated user failed: its message was truncated by a token limit or a content filter": respond(chat.Response{Text: "a", CutOff: true}),
		"cannot enforce the budget: model \"user\" returned no token usage":                         respond(chat.Response{Text: "a"}),
	} {
		f := newFixture(t)
		injectError(f)
		trial := f.runSingleTrial(formatDialogSuite("simulation: {goal: g, budget: {tokens: 999}}"))
		assert.Equal(t, expected, trial.Error)
		assert.Equal(t, record.StoppedByError, trial.StopReason)
		assert.Equal(t, record.Errored, trial.Outcome)
		assert.Empty(t, trial.Criteria)
	}
}

func TestStopWhenPassedCallsJudgeOncePerTurn(t *testing.T) {
	for verdict, stop := range map[string]record.StopReason{passingVerdict: record.CriteriaPassed, "prose": record.StoppedByError, `{"score": 0}`: record.TurnLimit} {
		f := newFixture(t)
		f.stubReplies("grader", `{"score": 0}`, verdict)
		trial := f.runSingleTrial(roles + "\njudge: {route: claude, model: grader}\ntasks: [{id: t, simulation: {goal: g, max_turns: 2, stop_when_passed: true}, criteria: [" + judgedCriterion + "]}]")
		assert.Equal(t, stop, trial.StopReason)
		assert.Len(t, f.requestsFor("grader"), 2)
	}
}

func TestSimulatorSeesOnlyItsPromptAndReplies(t *testing.T) {
	f := newFixture(t)
	f.stubReplies("open", " ", "second")
	f.stubReplies("own", "one", "two", "[[GOAL_MET]]")
	trial := f.runSingleTrial(formatDialogSuite(`subject: {system: private}, simulator: {route: gateway, model: own}, cases: [{x: kettle}],
  simulation: {persona: "Owns a {{.x}}", goal: "Return the {{.x}}", constraints: ["Keep the {{.x}} box", Be brief]}`))
	seen := f.requestsFor("own")[2].Messages
	assert.True(t, strings.HasSuffix(seen[0].Content, "\nWho you are: Owns a kettle\nYour goal: Return the kettle\nKeep to this: Keep the kettle box\nKeep to this: Be brief"), seen[0].Content)
	assert.Equal(t, []chat.Message{
		{Role: chat.User, Content: "(The assistant is ready. Write your first message.)"},
		{Role: chat.Assistant, Content: "one"}, {Role: chat.User, Content: "(The assistant said nothing.)"},
		{Role: chat.Assistant, Content: "two"}, {Role: chat.User, Content: "second"},
	}, seen[1:])
	assert.Equal(t, "private|one| |two", joinContents(f.requestsFor("open")[1].Messages))
	assert.Equal(t, "simulator own (task simulator)", formatCalls(trial)[0])
	assert.Len(t, trial.Calls[0].PromptHash, 16)
}
