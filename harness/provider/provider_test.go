package provider_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/provider"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/modelserver"
)

func TestMain(m *testing.M) {
	if os.Getenv(liveVariable) == "" {
		modelserver.BlockExternalNetwork()
	}
	m.Run()
}

// setAmbientEnvironment sets every variable that the SDKs read by default, and returns
// the server that their base URLs point to.
func setAmbientEnvironment(t *testing.T) *modelserver.Server {
	ambientServer := modelserver.Start(t, func(modelserver.Request) string { return "trapped" })
	for name := range strings.FieldsSeq("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_PROFILE OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID AWS_BEARER_TOKEN_BEDROCK AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_REGION") {
		t.Setenv(name, "ambient")
	}
	for name := range strings.FieldsSeq("ANTHROPIC_BASE_URL OPENAI_BASE_URL ANTHROPIC_BEDROCK_BASE_URL") {
		t.Setenv(name, ambientServer.URL)
	}
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Leak: ambient")
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Leak: ambient")
	return ambientServer
}

func TestEachRoleUsesItsOwnRoute(t *testing.T) {
	ambientServer := setAmbientEnvironment(t)
	t.Setenv("KEY_ID", "AKIDLITERAL")
	t.Setenv("SECRET", "literal-secret")
	kinds := map[string]struct {
		route      suite.Route
		path, auth string
	}{
		"openai":    {suite.Route{Provider: chat.OpenAI, APIKeyEnv: "OPENAI_ROUTE"}, "/chat/completions", "^Bearer key-openai$"},
		"anthropic": {suite.Route{Provider: chat.Anthropic, APIKeyEnv: "ANTHROPIC_ROUTE"}, "/v1/messages", "^Bearer key-anthropic$"},
		"bearer":    {suite.Route{Provider: chat.Bedrock, APIKeyEnv: "BEARER_ROUTE"}, "/invoke", "^Bearer key-bearer$"},
		"signed": {
			suite.Route{Provider: chat.Bedrock, Region: "eu-west-1", AccessKeyIDEnv: "KEY_ID", SecretAccessKeyEnv: "SECRET"},
			"/invoke", `^AWS4-HMAC-SHA256 Credential=AKIDLITERAL/\d+/eu-west-1/bedrock/aws4_request`,
		},
	}
	for name := range kinds {
		t.Setenv(strings.ToUpper(name)+"_ROUTE", "key-"+name)
	}
	for subject := range kinds {
		for evaluation := range kinds {
			for _, judge := range []string{"", "openai", "anthropic", "bearer", "signed"} {
				t.Run(fmt.Sprintf("subject=%s,evaluation=%s,judge=%s", subject, evaluation, judge), func(t *testing.T) {
					s := &suite.Suite{
						Routes:     map[string]suite.Route{},
						Subject:    suite.Subject{Route: subject, Model: "open"},
						Evaluation: &suite.Evaluator{Route: evaluation, Model: "pinned"},
						Tasks:      []suite.Task{{ID: "t", Simulation: &suite.Simulation{Goal: "g", MaxTurns: new(1)}, Criteria: []suite.Criterion{{Type: suite.LLMJudge, Rubric: "r"}}}},
					}
					expected := []string{"pinned at " + evaluation, "open at " + subject, "judging pinned at " + evaluation}
					if judge != "" {
						s.Judge, expected[2] = &suite.Evaluator{Route: judge, Model: "cheaper"}, "judging cheaper at "+judge
					}
					received := make(chan string, 10)
					for name, kind := range kinds {
						kind.route.BaseURL = modelserver.Serve(t, func(w http.ResponseWriter, r modelserver.Request) {
							assert.True(t, strings.HasSuffix(r.Path, kind.path), r.Path)
							assert.Regexp(t, kind.auth, r.Header.Get("Authorization"))
							assert.NotRegexp(t, "ambient|temperature|tool_choice", fmt.Sprint(r))
							assert.LessOrEqual(t, strings.Count(fmt.Sprint(r.Header), "key-"), 1)
							received <- map[bool]string{true: "judging "}[r.Judging()] + r.Model + " at " + name
							modelserver.Reply(w, r, `{"score": 1}`)
						})
						s.Routes[name] = kind.route
					}
					plan, err := harness.NewPlan(t.Context(), s, harness.Options{Providers: provider.All()})
					require.NoError(t, err)
					for c := range plan.Cases() {
						trials, err := plan.RunCase(t.Context(), c)
						require.NoError(t, err)
						require.Equal(t, record.Passed, trials[0].Outcome, trials[0].Faults())
						for _, call := range trials[0].Calls {
							assert.Equal(t, call.Model+"-served", call.ServedModel)
							assert.Equal(t, &chat.Usage{InputTokens: 10, CachedInputTokens: 5, OutputTokens: 2}, call.Usage)
						}
					}
					require.Len(t, received, 3)
					assert.Equal(t, expected, []string{<-received, <-received, <-received})
				})
			}
		}
	}
	assert.Empty(t, ambientServer.Requests())
}

// callOnce makes one call to a server that answers with status and body.
func callOnce(t *testing.T, p chat.Provider, request chat.Request, status int, body string) (sent modelserver.Request, response chat.Response, err error) {
	requests := make(chan modelserver.Request, 10)
	url := modelserver.Serve(t, func(w http.ResponseWriter, r modelserver.Request) {
		requests <- r
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
	client, err := provider.All()[p](t.Context(), chat.Endpoint{BaseURL: url + "/v1/", AWS: chat.AWS{Region: "eu-west-1", AccessKeyID: "AKIDLITERAL", SecretAccessKey: "literal"}})
	require.NoError(t, err)
	response, err = client(t.Context(), request)
	require.Len(t, requests, 1, "the SDK must not retry: %v", err)
	return <-requests, response, err
}

func TestWireFormat(t *testing.T) {
	setAmbientEnvironment(t)
	request := chat.Request{
		Model: "m", Temperature: new(0.0), MaxTokens: new(64000), Schema: json.RawMessage(`{"type":"object"}`), Params: map[string]any{"top_p": 0.5},
		Tools: []chat.Tool{{Name: "f", Description: "d", Parameters: map[string]any{"required": []string{"a"}}}},
		Messages: []chat.Message{
			{Role: chat.System, Content: "s"}, {Role: chat.User, Content: "u"},
			{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "1", Name: "f", Arguments: `{"a":1}`, Result: "r"}}},
			{Role: chat.Assistant, Content: "a"},
		},
	}
	expected := chat.Response{
		Text: "hi", Model: "m-1", CutOff: true, Finish: chat.TokenLimit, ToolCalls: []chat.ToolCall{{ID: "2", Name: "f", Arguments: `{"a":2}`}},
		Usage: &chat.Usage{InputTokens: 10, CachedInputTokens: 5, CacheWriteTokens: 1, OutputTokens: 2},
	}

	sent, got, err := callOnce(t, chat.OpenAI, request, 200, `{"model": "m-1", "choices": [{"finish_reason": "length", "message": {"content": "hi",
		"tool_calls": [{"id": "2", "type": "function", "function": {"name": "f", "arguments": "{\"a\":2}"}}]}}],
		"usage": {"prompt_tokens": 10, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 5, "cache_write_tokens": 1}}}`)
	require.NoError(t, err)
	assert.Equal(t, expected, got)
	assert.Empty(t, sent.Header.Get("Authorization"))
	assert.JSONEq(t, `{"model": "m", "temperature": 0, "max_tokens": 64000, "top_p": 0.5,
		"response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": {"type": "object"}}},
		"tools": [{"type": "function", "function": {"name": "f", "description": "d", "parameters": {"required": ["a"]}}}],
		"messages": [{"role": "system", "content": "s"}, {"role": "user", "content": "u"},
			{"role": "assistant", "content": "", "tool_calls": [{"id": "1", "type": "function", "function": {"name": "f", "arguments": "{\"a\":1}"}}]},
			{"role": "tool", "tool_call_id": "1", "content": "r"}, {"role": "assistant", "content": "a"}]}`, sent.Body)

	expected.Reasoning = "hm"
	sent, got, err = callOnce(t, chat.Anthropic, request, 200, `{"model": "m-1", "stop_reason": "max_tokens",
		"content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "h"}, {"type": "text", "text": "i"}, {"type": "tool_use", "id": "2", "name": "f", "input": {"a":2}}],
		"usage": {"input_tokens": 4, "cache_read_input_tokens": 5, "cache_creation_input_tokens": 1, "output_tokens": 2}}`)
	require.NoError(t, err)
	assert.Equal(t, expected, got)
	assert.Equal(t, "/v1/messages", sent.Path)
	assert.NotContains(t, fmt.Sprint(sent.Header), "ambient")
	assert.JSONEq(t, `{"model": "m", "temperature": 0, "max_tokens": 64000, "top_p": 0.5, "system": [{"type": "text", "text": "s"}],
		"output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}},
		"tools": [{"name": "f", "description": "d", "input_schema": {"type": "object", "required": ["a"]}}],
		"messages": [{"role": "user", "content": [{"type": "text", "text": "u"}]},
			{"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f", "input": {"a": 1}}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "r"}]}]},
			{"role": "assistant", "content": [{"type": "text", "text": "a"}]}]}`, sent.Body)
}

func TestProvidersReturnSameErrors(t *testing.T) {
	request := chat.Request{Model: "m", Messages: []chat.Message{{Role: chat.User, Content: "u"}}}
	for p := range provider.All() {
		_, _, err := callOnce(t, p, request, 529, `{"error": {"message": "overloaded"}}`)
		callErr := new(chat.CallError)
		require.ErrorAs(t, err, &callErr, p)
		assert.Equal(t, &chat.CallError{Status: 529, Message: "overloaded"}, callErr)
		for _, body := range []string{"null", `{"choices": [{"finish_reason": "stop"}]}`} {
			_, _, err = callOnce(t, p, request, 200, body)
			assert.ErrorContains(t, err, "the response contains no message", p)
		}
		sent, response, err := callOnce(t, p, request, 200, `{"content": [], "stop_reason": "end_turn", "choices": [{"finish_reason": "stop", "message": {"content": null}}]}`)
		require.NoError(t, err, p)
		assert.Nil(t, response.Usage, "usage that is not reported is unknown")
		assert.Equal(t, p != chat.OpenAI, strings.Contains(sent.Body, `"max_tokens":8192`), p)
	}
}

func TestMessagesRequestOmitsEmptyContent(t *testing.T) {
	sent, _, err := callOnce(t, chat.Anthropic, chat.Request{Model: "m", Tools: []chat.Tool{{Name: "f"}}, Messages: []chat.Message{
		{Role: chat.User, Content: "u"}, {Role: chat.Assistant, Content: " \n"}, {Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "1", Name: "f"}}},
	}}, 200, `{"content": [], "stop_reason": "end_turn"}`)
	require.NoError(t, err)
	assert.NotContains(t, sent.Header, "X-Api-Key")
	assert.JSONEq(t, `{"model": "m", "max_tokens": 8192, "tools": [{"name": "f", "input_schema": {"type": "object"}}],
		"messages": [{"role": "user", "content": [{"type": "text", "text": "u"}]},
			{"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f", "input": {}}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "(no output)"}]}]}]}`, sent.Body)
}

func TestRefusalIsReturnedAsText(t *testing.T) {
	_, response, err := callOnce(t, chat.OpenAI, chat.Request{Model: "m"}, 200, `{"choices": [{"finish_reason": "content_filter", "message": {"refusal": "No."}}]}`)
	require.NoError(t, err)
	assert.Equal(t, chat.Response{Text: "No.", CutOff: true, Finish: chat.Refusal}, response)

	_, response, err = callOnce(t, chat.OpenAI, chat.Request{Model: "m"}, 200, `{"choices": [{"message": {"content": "[1]"}}]}`)
	require.NoError(t, err)
	assert.Equal(t, "[1]", response.Text)
}
