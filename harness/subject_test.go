package harness_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

func TestChatModelCallsTools(t *testing.T) {
	const body = roles + `
tasks:
  - id: t
    cases: [{city: Oslo}]
    prompt: hi
    subject: {temperature: 0, max_tokens: 9, tools: [{name: weather, result: "rain in {{.city}}"}, {name: book}]}
    criteria: [{type: tool_called, tool: weather, arguments: {city: "{{.city}}"}, count: 1}, {type: llm_judge, rubric: tool_selection}]`
	calling := func(f *fixture, names ...string) {
		f.stubs["open"] = func(chat.Request) (chat.Response, error) {
			name := names[min(len(f.requestsFor("open")), len(names))-1]
			return chat.Response{ToolCalls: []chat.ToolCall{{ID: "1", Name: name, Arguments: `{"city": "Oslo"}`}}}, nil
		}
	}
	f := newFixture(t)
	calling(f, "weather", "book")
	assert.Equal(t, record.Passed, f.runSingleTrial(body).Outcome)
	require.Len(t, f.requestsFor("open"), 2, "a tool with no result ends the turn")
	second := f.requestsFor("open")[1]
	assert.Equal(t, "rain in Oslo", second.Messages[1].ToolCalls[0].Result)
	assert.Equal(t, []chat.Tool{{Name: "weather"}, {Name: "book"}}, second.Tools)
	assert.Equal(t, []any{new(0.0), new(9)}, []any{second.Temperature, second.MaxTokens})
	assert.Regexp(t, `(?s)<available_tool-\w+>\n\{"name":"book"\}.*<tool_call-\w+>\nweather \{"city": "Oslo"\}.*<tool_result-\w+>\nrain in Oslo`, getLastMessage(f.requestsFor("pinned")[0]))

	f = newFixture(t)
	calling(f, "weather")
	assert.Equal(t, record.Failed, f.runSingleTrial(body).Outcome)
	assert.Len(t, f.requestsFor("open"), 20)
}

func TestCommandGetsOnlyItsOwnCredentials(t *testing.T) {
	requireShell(t)
	t.Setenv("GATEWAY_KEY", "sk-subject-1")
	t.Setenv("OPENAI_API_KEY", "sk-judge-22")
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "ambient-333")
	t.Setenv("SEARCH_TOKEN", "passed-4444")
	t.Setenv("COPY", "Bearer sk-judge-22")
	f := newFixture(t)
	f.options.Overrides = []string{"routes.gateway.api_key_env=GATEWAY_KEY", "routes.claude.api_key_env=OPENAI_API_KEY"}
	body := func(passed string) string {
		return "\nsandbox: none\nsubject: {route: gateway, model: open, pass_env: [" + passed + `], env: {OUT: "{{suite_dir}}/env", OPENAI_MODEL: other}, command: [sh, -c, 'env | tee "$OUT"']}
evaluation: {route: claude, model: pinned}` + formatTask(judgedCriterion+`, {type: command, command: [sh, -c, 'env > "$0"', "{{suite_dir}}/check-env"]}`)
	}
	assert.Contains(t, f.getPlanError(body("OPENAI_API_KEY")), "subject.pass_env: OPENAI_API_KEY contains a credential of the route claude")
	assert.Contains(t, f.getPlanError(body("COPY")), "COPY contains a credential of the route claude")

	f.stubs["pinned"] = func(chat.Request) (chat.Response, error) {
		return chat.Response{}, &chat.CallError{Status: 401, Message: "bad key sk-judge-22"}
	}
	trial := f.runSingleTrial(body("SEARCH_TOKEN, GATEWAY_KEY"))
	assert.Subset(t, strings.Split(f.readFile("env"), "\n"), []string{
		"GATEWAY_KEY=sk-subject-1", "OPENAI_API_KEY=sk-subject-1", "OPENAI_BASE_URL=http://127.0.0.1/v1", "OPENAI_MODEL=open", "EVALRUN_MODEL=open", "SEARCH_TOKEN=passed-4444",
	})
	assert.NotRegexp(t, "sk-judge|ambient|EVALRUN_SYSTEM", f.readFile("env"))
	assert.NotContains(t, f.readFile("env"), "HOME="+os.Getenv("HOME")+"\n")
	assert.Contains(t, f.readFile("check-env"), "PATH=")
	assert.Contains(t, trial.Output, "GATEWAY_KEY=[redacted]")
	for _, text := range []string{f.readFile("run/results.jsonl"), f.readFile("run/run.json"), f.readFile("check-env"), getLastMessage(f.requestsFor("pinned")[0])} {
		assert.NotRegexp(t, "sk-subject|sk-judge|ambient-|passed-4", text)
	}
}

func TestCommandRunsInFreshWorkspace(t *testing.T) {
	requireShell(t)
	temp := t.TempDir()
	f := newFixture(t)
	t.Setenv("TMPDIR", temp)
	f.writeFile("start/notes.txt", "start\n")
	f.writeFile("expected.txt", "start\r\nsetup\r\n$(boom); x\r\n")
	f.writeFile("agent.sh", `cat >> notes.txt
mkdir locked && touch locked/f && chmod 500 locked
echo '{"type": "tool_call", "name": "edit", "arguments": {"file": "notes.txt"}}'
echo '{"type": "text", "text": "done"}'
echo '{"type": "usage", "input_tokens": 7, "output_tokens": 3, "model": "agent-1"}'`)
	f.writeFile("judge.sh", `grep -q 'Edits well' && rm notes.txt && echo "I looked with $ANTHROPIC_MODEL." && echo "{\"score\": 1, \"reason\": \"$ANTHROPIC_MODEL\"}"`)
	run, trials := f.runSuite(`
subject: {command: [sh, agent.sh], output: jsonl}
evaluation: {route: claude, model: pinned}
repeats: 2
workspace: {template: start, setup: [[sh, -c, "echo setup >> notes.txt"]]}
tasks:
  - id: t
    prompt: $(boom); x
    criteria:
      - {type: agent_judge, rubric: Edits well., command: [sh, judge.sh]}
      - {type: reference, file: expected.txt, path: notes.txt}
      - {type: file_exists, path: expected.txt, negate: true}
      - {type: tool_called, tool: edit}
      - {type: command, command: [grep, -qx, done]}
      - {type: llm_judge, rubric: r, path: notes.txt}
      - {type: llm_judge, rubric: r, path: none.txt}`)
	assert.Equal(t, record.Counts{Passed: 2}, run.Counts, trials[0].Faults())
	assert.Equal(t, "pinned", trials[0].Criteria[0].Reason)
	assert.Equal(t, record.Call{Role: record.Subject, Provider: "command", Endpoint: trials[0].Calls[0].Endpoint, ServedModel: "agent-1", Usage: &chat.Usage{InputTokens: 7, OutputTokens: 3}}, trials[0].Calls[0])
	assert.Equal(t, record.Target{Provider: "command", Program: "sh"}, run.Routes[record.Subject].Target)
	assert.Contains(t, run.Instrument.Tasks["t"], "criteria[agent_judge].file_contents")
	var shown string
	for _, request := range f.requestsFor("pinned") {
		shown += getLastMessage(request)
	}
	assert.Contains(t, shown, "notes.txt:\nstart\nsetup\n$(boom); x")
	assert.Contains(t, shown, "There is no file none.txt.")
	assert.Equal(t, "start\n", f.readFile("start/notes.txt"))
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestWorkspacePersistsAcrossTurnsWithoutCriterionFiles(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	f.writeFile("agent", "#!/bin/sh\necho turn >> turns; echo $EVALRUN_SYSTEM $(ls) $(grep -o '\"user\"' \"$EVALRUN_TRANSCRIPT\" | wc -l)")
	trial := f.runSingleTrial(`
subject: {command: [./agent], system: brief}
evaluation: {route: claude, model: pinned}
tasks:
  - id: t
    simulation: {goal: g, stop_when_passed: true}
    criteria: [{type: command, command: [sh, -c, "touch hidden-test; test $(wc -l < turns) = 2"]}]`)
	assert.Equal(t, record.CriteriaPassed, trial.StopReason)
	assert.Equal(t, []string{"brief turns 1", "brief turns 2"}, chat.Replies(trial.Transcript))
}

func TestGoSubjectsAndCriteria(t *testing.T) {
	f := newFixture(t)
	f.options.Subjects = map[string]harness.SubjectFunc{"agent": func(_ context.Context, turn harness.Turn) (harness.Reply, error) {
		switch turn.Prompt() {
		case "fail":
			return harness.Reply{}, errors.New("down")
		case "panic":
			panic("oops")
		}
		err := os.WriteFile(filepath.Join(turn.Workspace, "out"), nil, 0o666)
		return harness.Reply{Text: turn.Variant + " " + turn.Model + " " + turn.Case.Name(), ToolCalls: []chat.ToolCall{{Name: "write"}}, Usage: &chat.Usage{InputTokens: 1e6}}, err
	}}
	f.options.Criteria = map[string]harness.CustomCriterion{"mine": {NeedsWorkspace: true, Version: "2", Check: func(_ context.Context, c suite.Criterion, a harness.Attempt) (harness.Verdict, error) {
		_, err := os.Stat(filepath.Join(a.Workspace, "out"))
		return harness.Verdict{Score: map[string]float64{"ok": 0.75, "nan": math.NaN(), "high": 1.5, "low": -1}[c.Value], Reason: c.Arguments["about"].(string)}, err
	}}}
	run, trials := f.runSuite(`
subject: {func: agent, model: m}
prices: {m: {input: 2, output: 0}}
tasks:
  - id: t
    cases: [{q: ok}, {q: fail}, {q: panic}, {q: nan}, {q: high}, {q: low}]
    prompt: "{{.q}}"
    criteria: [{type: custom, func: mine, value: "{{.q}}", arguments: {about: "is {{.q}}"}}, {type: tool_called, tool: write}]`)
	assert.Equal(t, "default m t/1", trials[0].Output)
	assert.Equal(t, record.Result{Name: "mine", Type: "custom", Outcome: record.Passed, Score: new(0.75), Weight: 1, Reason: "is ok"}, trials[0].Criteria[0])
	assert.Equal(t, new(2.0), trials[0].Calls[0].CostUSD)
	var messages []string
	for _, trial := range trials {
		messages = append(messages, trial.Faults()...)
	}
	assert.Equal(t, []string{
		"the subject failed: down", "the subject failed: panic: oops",
		"mine errored: mine returned the score NaN, which is outside the range 0 to 1", "mine errored: mine returned the score 1.5, which is outside the range 0 to 1",
		"mine errored: mine returned the score -1, which is outside the range 0 to 1",
	}, messages)
	assert.Equal(t, "agent with m", run.Routes[record.Subject].String())
	assert.Nil(t, run.Routes[record.Judge])
	assert.Equal(t, "2", run.Instrument.Tasks["t"]["criteria[mine].version"])
}

func TestDataIsNotParsedAsTemplate(t *testing.T) {
	f := newFixture(t)
	f.stubEcho("open")
	f.writeFile("rows.csv", "\uFEFFq,other\r\n\r\n{{.other}},x\r\n,\r\na|b,x\r\n\"two\r\nlines\",x\r\n")
	run, trials := f.runSuite(roles + `
tasks: [{id: t, dataset: rows.csv, prompt: "{{.q}}", criteria: [{type: equals, value: "{{.q}}"}, {type: regex, value: "^{{.q}}$"}]}]`)
	assert.Equal(t, record.Counts{Passed: 3}, run.Counts)
	assert.Equal(t, []string{"{{.other}}", "a|b", "two\nlines"}, []string{trials[0].Output, trials[1].Output, trials[2].Output})
}

func TestSystemPromptOfEachRole(t *testing.T) {
	f := newFixture(t)
	f.runSingleTrial(roles + "\njudge: {route: claude, model: grader}\ntasks: [{id: t, cases: [{s: kind}], subject: {system: 'Be {{.s}}.'}, simulation: {goal: g, max_turns: 1}, criteria: [" + judgedCriterion + "]}]")
	for model, opening := range map[string]string{"open": "Be kind.", "grader": "You are a judge.", "pinned": "You are playing a user"} {
		messages := f.requestsFor(model)[0].Messages
		require.Len(t, messages, 2)
		assert.Equal(t, []chat.Role{chat.System, chat.User}, []chat.Role{messages[0].Role, messages[1].Role}, model)
		assert.True(t, strings.HasPrefix(messages[0].Content, opening), model)
	}
}

func TestEmptyFuncReplyIsOneMessage(t *testing.T) {
	for _, text := range []string{"", "hello"} {
		f := newFixture(t)
		f.options.Subjects = map[string]harness.SubjectFunc{"f": func(_ context.Context, turn harness.Turn) (harness.Reply, error) {
			assert.Equal(t, text != "", filepath.IsAbs(turn.Workspace))
			return harness.Reply{Text: text}, nil
		}}
		if f.writeFile("start/file", ""); text != "" {
			f.options.Overrides = []string{"workspace.template=start"}
		}
		trial := f.runSingleTrial("\nsubject: {func: f}" + formatTask(containsHello))
		assert.Equal(t, []chat.Message{{Role: chat.User, Content: "hi"}, {Role: chat.Assistant, Content: text}}, trial.Transcript)
		assert.Empty(t, trial.Calls)
	}
}

func TestUnreadableWorkspaceFileFailsTrial(t *testing.T) {
	requireShell(t)
	const subject = "\nsubject: {command: [sh, -c, 'ln -s / out; mkfifo pipe']}\nevaluation: {route: claude, model: pinned}"
	f := newFixture(t)
	f.writeFile("judge.sh", `test -L out && echo '{"score": 1}'`)
	trial := f.runSingleTrial(subject + formatTask("{type: file_exists, path: out, negate: true}, {type: llm_judge, rubric: r, path: out}, {type: agent_judge, rubric: r, command: [sh, judge.sh]}"))
	assert.Equal(t, []record.Outcome{record.Failed, record.Failed, record.Passed}, listOutcomes(trial.Criteria))
	assertFailure(t, trial, record.Failed, record.InvalidOutput)
	assert.Empty(t, f.requests)

	f = newFixture(t)
	t.Setenv("TMPDIR", f.resolvePath("none"))
	assertFailure(t, f.runSingleTrial(subject+formatTask(containsHello)), record.Errored, record.SetupError)
}

func TestAgentJudgeFailureIsError(t *testing.T) {
	requireShell(t)
	for script, expected := range map[string]string{
		"exit 1":                       "sh exited with code 1",
		`echo '{"score": 1}'; echo ok`: `its answer is not a JSON verdict: "ok"`,
		"printf 'So:\n```json\n{\"score\": 1}\n```'": "",
		"printf '```json\n{\n\"score\": 1\n}\n```'":  "",
		"printf '{\n\"score\": 1\n}'":                "",
	} {
		f := newFixture(t)
		f.writeFile("judge.sh", script)
		trial := f.runSingleTrial(roles + formatTask("{type: agent_judge, rubric: r, command: [sh, judge.sh]}"))
		assert.Equal(t, expected, strings.TrimPrefix(trial.Criteria[0].Error, "the judge pinned on claude failed: "))
		assert.Equal(t, []string{"subject open", "judge pinned (evaluation)"}, formatCalls(trial))
	}
}

func TestClaudeCodePresetRunsProgram(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	f.writeFile("bin/claude", `#!/bin/sh
echo '{"type": "result", "result": "'"$(cat) $CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC $ANTHROPIC_BASE_URL ${UNSET_NAME-unset} $1 $9"'", "usage": {"output_tokens": 3}}'`)
	t.Setenv("PATH", f.resolvePath("bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	run, trials := f.runSuite("\nsubject: {preset: claude-code, route: claude, model: m, pass_env: [UNSET_NAME]}\nbudget: {tokens: 9}" + formatTask(containsHello))
	assert.Equal(t, "hi 1 http://127.0.0.1 unset --print m", trials[0].Output)
	assert.Equal(t, "claude-code with m on claude (anthropic http://127.0.0.1)", run.Routes[record.Subject].String())
	assert.EqualValues(t, 3, run.Spend[record.Subject].OutputTokens)
}

func TestClaudeCodeJudgeIgnoresWorkspaceSettings(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	f.writeFile("claude", `#!/bin/sh
printf '%s\n' '{"type": "result", "result": "{\"score\": 1, \"reason\": \"'"$*"'\"}"}'`)
	trial := f.runSingleTrial(roles + formatTask("{type: agent_judge, rubric: r, preset: claude-code, command: [./claude]}"))
	assert.Contains(t, trial.Criteria[0].Reason, "--setting-sources user --model pinned", trial.Faults())
}

func TestCallbacksGetCopies(t *testing.T) {
	t.Setenv("KEY", "sk-private")
	f := newFixture(t)
	f.options.Overrides = []string{"routes.gateway.api_key_env=KEY"}
	own := []chat.ToolCall{{Name: "f", Arguments: "sk-private", Result: "sk-private"}}
	f.options.Subjects = map[string]harness.SubjectFunc{"f": func(_ context.Context, turn harness.Turn) (harness.Reply, error) {
		turn.Messages[0].Content, turn.Case.Vars["a"], turn.Case.Tags[0] = "changed", "changed", "changed"
		return harness.Reply{ToolCalls: own}, nil
	}}
	f.options.Criteria = map[string]harness.CustomCriterion{"c": {Check: func(_ context.Context, _ suite.Criterion, a harness.Attempt) (harness.Verdict, error) {
		a.Transcript[1].ToolCalls[0].Name, a.Case.Vars["a"] = "changed", "changed"
		return harness.Verdict{}, nil
	}}}
	trial := f.runSingleTrial("\nsubject: {func: f}\ntasks: [{id: t, tags: [x], cases: [{a: b}], prompt: hi, criteria: [{type: custom, func: c}]}]")
	assert.Equal(t, record.Failed, trial.Outcome)
	assert.NotRegexp(t, "changed|sk-private", f.readFile("run/results.jsonl"))
	assert.Equal(t, "sk-private", own[0].Arguments)
	assert.Equal(t, []any{[]string{"x"}, chat.Assistant, 2}, []any{trial.Tags, trial.Transcript[1].Role, len(trial.Transcript)})
}

func TestTruncatedToolCallIsNotExecuted(t *testing.T) {
	f := newFixture(t)
	f.stubs["open"] = func(chat.Request) (chat.Response, error) {
		return chat.Response{ToolCalls: []chat.ToolCall{{Name: "f", Arguments: `{"a":`}}, CutOff: true}, nil
	}
	f.options.Overrides = []string{"subject.tools=[{name: f, description: d, parameters: {type: object}, result: ok}]"}
	f.runSingleTrial(roles + formatTask(containsHello))
	require.Len(t, f.requests, 1)
	assert.Equal(t, []chat.Tool{{Name: "f", Description: "d", Parameters: map[string]any{"type": "object"}}}, f.requests[0].Tools)
}

func TestSetupCanBuildSubjectProgram(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	f.writeFile("source", "#!/bin/sh\necho hello")
	trial := f.runSingleTrial("\nsubject: {command: [./built]}\nworkspace: {setup: [[cp, '{{suite_dir}}/source', built]]}" + formatTask(containsHello))
	assert.Equal(t, record.Passed, trial.Outcome, trial.Faults())
}

func TestCredentialInWorkspaceFileIsRedacted(t *testing.T) {
	t.Setenv("KEY", "sk-private")
	f := newFixture(t)
	f.writeFile("start/out.txt", "a sk-private b")
	f.options.Overrides = []string{"routes.gateway.api_key_env=KEY", "workspace.template=" + f.resolvePath("start")}
	f.runSingleTrial(roles + formatTask("{type: llm_judge, rubric: r, path: out.txt}"))
	assert.Contains(t, getLastMessage(f.requestsFor("pinned")[0]), "out.txt:\na [redacted] b")
}

func TestSetupRunsForChatModel(t *testing.T) {
	requireShell(t)
	assert.Contains(t, newFixture(t).runSingleTrial(roles+"\nworkspace: {setup: [['false']]}"+formatTask(containsHello)).Error, "setting up the workspace")
}

func TestCredentialInErrorOrVerdictIsRedacted(t *testing.T) {
	t.Setenv("KEY", "sk-private")
	f := newFixture(t)
	f.options.Overrides = []string{"routes.claude.api_key_env=KEY"}
	f.stubReplies("pinned", `{"score": 1, "reason": "I was sent sk-private"}`)
	f.stubs["open"] = func(request chat.Request) (chat.Response, error) {
		if getLastMessage(request) == "q1" {
			return chat.Response{}, &chat.CallError{Status: 401, Message: "bad key sk-private"}
		}
		return newResponse("hello"), nil
	}
	_, trials := f.runSuite(roles + formatJudgedCases(2))
	assert.Equal(t, "I was sent [redacted]", trials[0].Criteria[0].Reason)
	assert.Equal(t, "the subject failed: HTTP 401: bad key [redacted]", trials[1].Error)
	assert.NotContains(t, f.readFile("run/results.jsonl"), "sk-private")
}

func TestCallbacksGetCaseAndKeepTheirErrors(t *testing.T) {
	f := newFixture(t)
	f.options.Subjects = map[string]harness.SubjectFunc{"f": func(_ context.Context, turn harness.Turn) (harness.Reply, error) {
		return harness.Reply{Text: turn.Case.Vars.Text("city")}, nil
	}}
	f.options.Criteria = map[string]harness.CustomCriterion{"c": {Check: func(_ context.Context, _ suite.Criterion, a harness.Attempt) (harness.Verdict, error) {
		return harness.Verdict{Score: -1}, errors.New("no map of " + a.Case.Vars.Text("city"))
	}}}
	trial := f.runSingleTrial("\nsubject: {func: f}\ntasks: [{id: t, cases: [{city: Oslo}], prompt: hi, criteria: [{type: custom, func: c}]}]")
	assert.Equal(t, []string{"Oslo", "no map of Oslo"}, []string{trial.Output, trial.Criteria[0].Error})
}

func TestDeletedTemplateErrorsTrial(t *testing.T) {
	f := newFixture(t)
	f.writeFile("start/file", "")
	plan := f.planSuite(roles + "\nworkspace: {template: start}" + formatTask(containsHello))
	require.NoError(t, os.RemoveAll(f.resolvePath("start")))
	_, trials := f.runPlan(plan, "run", harness.RunOptions{})
	assert.Regexp(t, "^workspace.template: ", trials[0].Error)
	assert.Empty(t, f.requests)
}

func TestStopWhenPassedRemovesWorkspaceCopies(t *testing.T) {
	temp, f := t.TempDir(), newFixture(t)
	t.Setenv("TMPDIR", temp)
	trial := f.runSingleTrial(roles + "\ntasks: [{id: t, simulation: {goal: g, max_turns: 2, stop_when_passed: true}, criteria: [{type: file_exists, path: x}]}]")
	assert.Equal(t, record.TurnLimit, trial.StopReason)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestTruncatedAnswerIsGradedWithWarning(t *testing.T) {
	f := newFixture(t)
	f.stubs["open"] = func(chat.Request) (chat.Response, error) { return chat.Response{Text: "hello", CutOff: true}, nil }
	run, _ := f.runSuite(roles + formatTask(containsHello))
	assert.Equal(t, record.Counts{Passed: 1}, run.Counts)
	assert.Contains(t, strings.Join(run.Warnings, ""), "cut off the subject in 1 of the trials")
}
