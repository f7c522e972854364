package harness_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
)

func formatRowsTask(keys, criteria string) string {
	return "\ntasks: [{id: t, dataset: rows.jsonl, " + keys + ", criteria: [" + criteria + "]}]"
}

func TestRecordedAnswersAreGradedWithoutSubjectCalls(t *testing.T) {
	f := newFixture(t)
	f.writeFile("rows.jsonl", `{"q": "hi", "old": {"text": "<think>hello?</think>bye"}, "new": "hello"}`+"\n"+`{"q": "hi", "old": {"text": null}, "new": 42}`)
	run, trials := f.runSuite(roles + `
budget: {tokens: 999}
variants: [{id: old, subject: {recorded: "{{.old.text}}"}}, {id: new, subject: {recorded: "{{.new}}", model: m}}]` + formatRowsTask("prompt: '{{.q}}'", containsHello+", "+judgedCriterion))
	assert.Equal(t, "failed passed failed failed", joinOutcomes(trials))
	assert.Equal(t, []string{"hi|bye", "hi|hello", "hi|", "hi|42"}, []string{joinContents(trials[0].Transcript), joinContents(trials[1].Transcript), joinContents(trials[2].Transcript), joinContents(trials[3].Transcript)})
	assert.Empty(t, f.requestsFor("open"))
	assert.Equal(t, []string{"q"}, run.Columns["t"], "runs with different answers must still be paired")
	assert.Equal(t, "recorded", run.Routes[record.Subject].Provider)
}

func TestRecordedAnswersOfSeveralTurns(t *testing.T) {
	f := newFixture(t)
	f.writeFile("rows.jsonl", `{"turns": ["a", "b"], "answers": ["1", "2"]}`+"\n"+`{"turns": "[\"c\", \"d\"]", "answers": "[\"3\", \"4\"]"}`)
	_, trials := f.runSuite("\nsubject: {recorded: '{{.answers}}'}" + formatRowsTask("messages: '{{.turns}}'", containsHello))
	assert.Equal(t, []string{"a|1|b|2", "c|3|d|4"}, []string{joinContents(trials[0].Transcript), joinContents(trials[1].Transcript)})
}

func TestFixedTurnsAndExamples(t *testing.T) {
	f := newFixture(t)
	f.stubReplies("open", "one", "two", "three")
	f.writeFile("rows.jsonl", `{"turns": ["b", {"role": "user", "content": "c"}], "shot": "x"}`)
	trial := f.runSingleTrial(roles + "\nprompt: replaced" + formatRowsTask(
		`messages: [{role: system, content: s}, "{{.shot}}", {role: assistant, content: hello}, a, {from: "{{.turns}}"}]`,
		"{type: contains, value: hello, reply: any, negate: true}, {type: equals, value: three}"))
	assert.Equal(t, record.Passed, trial.Outcome, "an example is not the subject's reply")
	assert.Equal(t, "s|x|hello|a|one|b|two|c|three", joinContents(trial.Transcript))
	assert.Equal(t, "s|x|hello|a", joinContents(f.requestsFor("open")[0].Messages))
	assert.Len(t, f.requests, 3)
}

func TestExampleIsNotOutputOfFailedSubject(t *testing.T) {
	f := newFixture(t)
	f.stubError("open", 503)
	assert.Empty(t, f.runSingleTrial(roles+"\ntasks: [{id: t, messages: [a, {role: assistant, content: hello}, b], criteria: ["+containsHello+"]}]").Output)
}

func TestStoredTranscriptFormats(t *testing.T) {
	expected := []chat.Message{
		{Role: chat.User, Content: "hi"},
		{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "1", Name: "f", Arguments: `{"a":1}`, Result: "ok"}}},
		{Role: chat.Assistant, Content: "hello"},
	}
	for name, messages := range map[string]string{
		"results.jsonl":    `[{"role": "user", "content": "hi"}, {"role": "assistant", "content": "", "tool_calls": [{"id": "1", "name": "f", "arguments": "{\"a\":1}", "result": "ok"}]}, {"role": "assistant", "content": "hello"}]`,
		"Chat Completions": `{"messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}, {"role": "assistant", "content": null, "tool_calls": [{"id": "1", "type": "function", "function": {"name": "f", "arguments": "{\"a\":1}"}}]}, {"role": "tool", "tool_call_id": "1", "content": "ok"}, {"role": "assistant", "content": "hello", "tool_calls": null}]}`,
		"Messages":         `[{"role": "user", "content": "hi"}, {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f", "input": {"a": 1}}]}, {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "ok"}]}]}, {"from": "gpt", "value": "hello"}]`,
	} {
		f := newFixture(t)
		f.writeFile("rows.jsonl", `{"log": `+messages+"}")
		trial := f.runSingleTrial(roles + formatRowsTask("transcript: '{{.log}}'", containsHello+", {type: tool_called, tool: f, arguments: {a: 1}}"))
		assert.Equal(t, expected, trial.Transcript, name)
		assert.Equal(t, record.Passed, trial.Outcome, name)
		assert.Empty(t, f.requests)
	}
}

func TestPlanRejectsInvalidConversations(t *testing.T) {
	const transcript, messages = "transcript: '{{.log}}'", "messages: '{{.log}}'"
	for _, c := range [][3]string{
		{transcript, `"hello"`, `tasks[0].transcript: expected a JSON list of messages, found "hello" (rows.jsonl:1)`},
		{transcript, `[]`, "at least one message"},
		{transcript, `["hi"]`, "has no assistant message to grade"},
		{transcript, `[{"role": "robot", "content": "x"}]`, `message 1: the role is "robot"`},
		{transcript, `[{"role": "assistant", "text": "x"}]`, "message 1: content is missing"},
		{transcript, `["hi", {"role": "tool", "content": "x"}]`, "message 2: the tool result"},
		{transcript, `[{"role": "user", "content": [{"type": "image_url"}]}]`, `"image_url" is not supported`},
		{transcript + ", subject: {route: gateway, model: m}", `[]`, "subject.route: does not apply to a stored transcript"},
		{transcript + ", prompt: hi", `[]`, "set only one of prompt, messages and transcript"},
		{messages, `["hi", {"role": "assistant", "content": "x"}]`, "must end with a user message"},
		{messages + ", simulation: {goal: g}", `["a"]`, "messages: does not apply to a task with a simulation"},
		{messages + ", subject: {recorded: x}", `["a", "b"]`, "an answer for each of the 2 turns"},
		{"messages: [{role: tool, content: x}]", `[]`, "messages[0].role: must be one of system, user, assistant"},
		{"subject: {recorded: x, model: pinned}", `[]`, "the judge would be pinned"},
	} {
		f := newFixture(t)
		f.writeFile("rows.jsonl", `{"log": `+c[1]+"}")
		require.Contains(t, f.getPlanError(roles+formatRowsTask(c[0], judgedCriterion)), c[2])
	}
}
