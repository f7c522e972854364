package agent

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/program"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/suite"
)

func TestParseEvents(t *testing.T) {
	reply, err := parseEvents(`{"type": "tool_call", "name": "a", "arguments": {"n": 1}, "result": "ok"}
{"type": "usage", "input_tokens": 3, "cached_input_tokens": 1, "model": "m"}

{"type": "text", "text": "done"}
{"type": "usage", "input_tokens": 4, "output_tokens": 2}`)
	require.NoError(t, err)
	assert.Equal(t, Reply{
		Messages: []chat.Message{{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{Name: "a", Arguments: `{"n": 1}`, Result: "ok"}}}, {Role: chat.Assistant, Content: "done"}},
		Model:    "m", Usage: &chat.Usage{InputTokens: 7, CachedInputTokens: 1, OutputTokens: 2},
	}, reply)
	_, err = parseEvents(" \r\n" + `{"type": "txt"}`)
	assert.EqualError(t, err, `line 2 of the command's output: the type is "txt", not text, tool_call, usage or infrastructure_error`)
	_, err = parseEvents(`{"type": "tool_call"}`)
	assert.ErrorContains(t, err, "a tool_call needs a name")
}

const claudeWork = `{"type": "system", "subtype": "init", "model": "main"}
{"type": "assistant", "message": {"model": "main-20260101", "content": [{"type": "text", "text": "Looking."}, {"type": "tool_use", "id": "1", "name": "Read", "input": {"file_path": "a"}}]}}
{"type": "assistant", "parent_tool_use_id": "1", "message": {"model": "helper", "content": [{"type": "text", "text": "Aside."}]}}
{"type": "user", "message": {"content": "plain"}}
{"type": "assistant", "message": {"model": "main-20260101", "content": [{"type": "tool_use", "id": "2", "name": "Bash", "input": {}}]}}
{"type": "system", "subtype": "permission_denied", "tool_use_id": "2", "message": "needs approval"}
{"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": "text of a"}, {"type": "tool_result", "tool_use_id": "2", "content": "needs approval"}]}}
`

func TestParseClaude(t *testing.T) {
	reply, err := parseClaude(claudeWork+`{"type": "result", "result": "Done.", "usage": {"input_tokens": 1},`+
		`"modelUsage": {"helper": {"inputTokens": 50}, "main": {"inputTokens": 1, "cacheReadInputTokens": 2, "cacheCreationInputTokens": 4, "outputTokens": 8}},`+
		`"permission_denials": [{"tool_name": "Bash", "tool_use_id": "2", "tool_input": {}}]}`, new(Session))
	require.NoError(t, err)
	assert.Equal(t, Reply{
		Messages: []chat.Message{
			{Role: chat.Assistant, Content: "Looking.", ToolCalls: []chat.ToolCall{{ID: "1", Name: "Read", Arguments: `{"file_path": "a"}`, Result: "text of a"}}},
			{Role: chat.Assistant, Content: "Done."},
		},
		Model: "main-20260101", Usage: &chat.Usage{InputTokens: 7, CachedInputTokens: 2, CacheWriteTokens: 4, OutputTokens: 8},
		SubagentUsage: []ModelUsage{{"helper", chat.Usage{InputTokens: 50}}},
		DeniedCalls:   []chat.ToolCall{{ID: "2", Name: "Bash", Arguments: "{}", Result: "needs approval"}},
	}, reply)
	for _, result := range []string{"Looking.", ""} {
		reply, err = parseClaude(claudeWork+`{"type": "result", "result": "`+result+`"}`, new(Session))
		require.NoError(t, err)
		assert.Len(t, reply.Messages, 1)
	}
}

func TestClaudeUsageExcludesEarlierTurns(t *testing.T) {
	var session Session
	for _, turn := range []struct{ reportedTotal, tokenCount int64 }{{10, 10}, {30, 20}, {40, 40}} { // the counters of the last turn were reset
		reply, err := parseClaude(claudeWork+fmt.Sprintf(`{"type": "result", "usage": {"input_tokens": %d}, "modelUsage": {"main": {"inputTokens": %d}}}`, turn.tokenCount, turn.reportedTotal), &session)
		require.NoError(t, err)
		assert.Equal(t, turn.tokenCount, reply.Usage.InputTokens)
	}
}

func TestClaudeFailures(t *testing.T) {
	const synthetic = `{"type": "assistant", "message": {"model": "<synthetic>", "content": [{"type": "text", "text": "API Error"}]}}` + "\n"
	const failed, succeeded = synthetic + `{"type": "result", "is_error": true, `, "\n" + `{"type": "result", "result": "ok"}`
	switched := &program.InfrastructureError{Message: "claude switched to another model than main: it was served by main-20260101"}
	for ending, expected := range map[string]error{
		"": errors.New("claude exited without a result event"),
		failed + `"subtype": "success", "result": "Invalid API key"}`:                            &program.InfrastructureError{Message: "claude failed: Invalid API key"},
		failed + `"subtype": "success", "stop_reason": "refusal", "result": "No"}`:               &StopError{Refused, "claude failed: No"},
		failed + `"subtype": "success", "terminal_reason": "prompt_too_long", "result": "Long"}`: &StopError{OutOfTokens, "claude failed: Long"},
		failed + `"subtype": "error_max_turns", "errors": ["Reached 2"]}`:                        &StopError{OutOfTurns, "claude failed: Reached 2"},
		failed + `"subtype": "error_during_execution"}`:                                          &StopError{Crashed, "claude failed: error_during_execution"},
		`{"type": "system", "subtype": "api_retry", "error": "overloaded"}`:                      &program.InfrastructureError{Message: "claude was still retrying an API error: overloaded"},
		`{"type": "system", "subtype": "api_retry", "error": "overloaded"}` + succeeded:          nil,
		`{"type": "system", "subtype": "model_refusal_fallback"}` + succeeded:                    switched,
		`{"type": "assistant", "message": {"model": "other"}}` + succeeded:                       &program.InfrastructureError{Message: switched.Message + " and other"},
	} {
		reply, err := parseClaude(claudeWork+ending, new(Session))
		assert.Equal(t, expected, err, ending)
		assert.NotRegexp(t, "synthetic|API Error", fmt.Sprint(reply))
	}
	_, err := parseClaude(claudeWork+"oops", new(Session))
	assert.ErrorContains(t, err, "line 8 of the command's output")
}

func TestBuildClaudeArgs(t *testing.T) {
	const always = "claude --print --output-format stream-json --verbose --permission-mode acceptEdits --disable-slash-commands"
	user := chat.Message{Role: chat.User, Content: "u"}
	preset := Bind(suite.Program{Preset: suite.ClaudeCode}, new(render.Templates).NewRenderer(nil), "", sandbox.Subject)
	judgeTurn := Turn{Messages: []chat.Message{user}, IsJudge: true}
	assert.Equal(t, always+" --allowedTools=Bash --strict-mcp-config --setting-sources user", strings.Join(buildClaudeArgs(preset.Args, judgeTurn, true), " "))
	assert.NotContains(t, buildClaudeArgs(preset.Args, judgeTurn, false), "--allowedTools=Bash")
	later := Turn{Messages: []chat.Message{{Role: chat.System, Content: "s"}, user, {Role: chat.Assistant}, user}, Model: "m"}
	assert.Equal(t, always+" --append-system-prompt s --continue --max-turns 3 --model m", strings.Join(buildClaudeArgs([]string{"claude", "--max-turns", "3"}, later, true), " "))

	assert.Equal(t, []chat.Provider{chat.Anthropic, chat.Bedrock}, ListProviders(suite.Program{Command: []string{"/bin/claude", "-p"}}))
	assert.Equal(t, []chat.Provider{chat.OpenAI}, ListProviders(suite.Program{Command: []string{"claude"}, Providers: []chat.Provider{chat.OpenAI}}))
	assert.Nil(t, ListProviders(suite.Program{Command: []string{"other"}}))
	assert.True(t, ReportsUsage(preset.Spec) && ReportsUsage(suite.Program{Output: suite.JSONL}))
}

func TestProxyVariablesExemptLoopback(t *testing.T) {
	for _, name := range strings.Fields("HTTPS_PROXY HTTP_PROXY https_proxy http_proxy NO_PROXY no_proxy NODE_EXTRA_CA_CERTS SSL_CERT_FILE") {
		t.Setenv(name, "")
	}
	assert.Empty(t, listProxyVariables())
	t.Setenv("https_proxy", "http://127.0.0.1:3128")
	t.Setenv("NO_PROXY", "internal")
	assert.Subset(t, listProxyVariables(), []string{"HTTPS_PROXY=http://127.0.0.1:3128", "no_proxy=internal,localhost,127.0.0.1,::1"})
}
