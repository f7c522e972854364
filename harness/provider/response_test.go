package provider_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/provider"
	"github.com/evalvet/evalvet/internal/modelserver"
)

var simpleRequest = chat.Request{Model: "m", Messages: []chat.Message{{Role: chat.User, Content: "u"}}}

// A wireAPI is one of the protocols that the providers implement.
type wireAPI struct {
	provider chat.Provider
	api      chat.API
}

var (
	completionsAPI = wireAPI{provider: chat.OpenAI}
	responsesAPI   = wireAPI{chat.OpenAI, chat.Responses}
	messagesAPI    = wireAPI{provider: chat.Anthropic}
	bedrockAPI     = wireAPI{provider: chat.Bedrock}
)

// dialFixed returns a client of a server that always sends status and body, and the requests that it receives.
func dialFixed(t *testing.T, api wireAPI, status int, body string) (chat.Client, chan modelserver.Request) {
	requests := make(chan modelserver.Request, 10)
	url := modelserver.Serve(t, func(w http.ResponseWriter, r modelserver.Request) {
		requests <- r
		w.Header().Set("X-Litellm-Model-Name", r.Header.Get("X-Serve-As"))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
	endpoint := chat.Endpoint{BaseURL: url, APIKey: "dummy-key", API: api.api, Header: &http.Header{"X-Serve-As": {"deployed-model"}}}
	client, err := provider.All()[api.provider](t.Context(), endpoint)
	require.NoError(t, err)
	return client, requests
}

func parseBody(t *testing.T, api wireAPI, body string) (chat.Response, error) {
	client, _ := dialFixed(t, api, http.StatusOK, body)
	return client(t.Context(), simpleRequest)
}

func formatStoppedBody(api wireAPI, stopReason string) string {
	switch api {
	case completionsAPI:
		return `{"model": "alias", "choices": [{"message": {"content": "a"}, "finish_reason": "` + stopReason + `"}]}`
	case responsesAPI:
		return `{"model": "alias", "status": "incomplete", "incomplete_details": {"reason": "` + stopReason + `"}, "output": []}`
	}
	return `{"model": "alias", "content": [{"type": "text", "text": "a"}], "stop_reason": "` + stopReason + `"}`
}

func TestOnlyListedStopReasonsGiveAResponse(t *testing.T) {
	for _, api := range []wireAPI{completionsAPI, responsesAPI, messagesAPI, bedrockAPI} {
		for stopReason, expected := range map[string]chat.FinishReason{
			"stop": chat.Finished, "end_turn": chat.Finished, "eos_token": chat.Finished,
			"length": chat.TokenLimit, "max_output_tokens": chat.TokenLimit, "refusal": chat.Refusal, "content_filter": chat.Refusal,
		} {
			response, err := parseBody(t, api, formatStoppedBody(api, stopReason))
			require.NoError(t, err, stopReason)
			assert.Equal(t, expected, response.Finish, stopReason)
			assert.Equal(t, expected != chat.Finished, response.CutOff, stopReason)
			assert.Equal(t, "deployed-model", response.Model, "the route's header is sent, and the gateway's header names the model")
		}
		for _, stopReason := range []string{"abort", "pause_turn", "schema_enforcement_failed", "added_next_year"} {
			_, err := parseBody(t, api, formatStoppedBody(api, stopReason))
			assert.ErrorContains(t, err, stopReason)
		}
	}
	_, err := parseBody(t, completionsAPI, `{"choices": [{"message": {"content": null}}]}`)
	assert.EqualError(t, err, "the response has no content and no stop reason")
}

func TestContentErrorsBecomeResponses(t *testing.T) {
	for _, api := range []wireAPI{completionsAPI, responsesAPI, messagesAPI} {
		for detail, expected := range map[string]chat.FinishReason{
			`{"code": "content_filter", "message": "filtered"}`:                                          chat.Refusal,
			`{"type": "invalid_request_error", "message": "Output blocked by content filtering policy"}`: chat.Refusal,
			`{"code": 400, "type": "exceed_context_size_error", "message": "too long"}`:                  chat.TokenLimit,
			`{"code": 400, "message": "This model's maximum context length is 8 tokens. However, ..."}`:  chat.TokenLimit,
			`{"code": "context_length_exceeded", "message": "too long"}`:                                 chat.TokenLimit,
			`{"type": "invalid_request_error", "message": "prompt is too long: 9 tokens > 8 maximum"}`:   chat.TokenLimit,
		} {
			client, _ := dialFixed(t, api, http.StatusBadRequest, `{"error": `+detail+`}`)
			response, err := client(t.Context(), simpleRequest)
			require.NoError(t, err, detail)
			assert.Equal(t, expected, response.Finish, detail)
			assert.Contains(t, response.FinishDetail, "HTTP 400")
		}
	}
}

func TestReasoningIsSeparateFromText(t *testing.T) {
	for body, api := range map[string]wireAPI{
		`{"choices": [{"message": {"content": "ab", "reasoning_content": "r"}}]}`: completionsAPI,
		`{"choices": [{"message": {"content": "ab", "reasoning": "r"}}]}`:         completionsAPI,
		`{"choices": [{"message": {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "r"}]},
			{"type": "text", "text": "a"}, {"type": "reference"}, {"type": "text", "text": "b"}]}}]}`: completionsAPI,
		`{"choices": [{"message": {"content": [{"type": "thinking", "thinking": "r"}, {"type": "text", "text": "ab"}]}}]}`: completionsAPI,
		`{"content": [{"type": "thinking", "thinking": "r"}, {"type": "text", "text": "ab"}]}`:                             messagesAPI,
		`{"output": [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "r"}]},
			{"type": "message", "content": [{"type": "output_text", "text": "ab"}]}]}`: responsesAPI,
		`{"output": [{"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "r"}]},
			{"type": "message", "phase": "final_answer", "content": [{"type": "output_text", "text": "ab"}]}]}`: responsesAPI,
	} {
		response, err := parseBody(t, api, body)
		require.NoError(t, err, body)
		assert.Equal(t, []string{"ab", "r"}, []string{response.Text, response.Reasoning}, body)
	}
}

func TestToolLoopSendsAssistantMessageUnchanged(t *testing.T) {
	const (
		message = `{"role":"assistant","content":null,"reasoning_content":"r","tool_calls":[{"id":"c1","type":"function","function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"s"}}}]}`
		blocks  = `[{"type":"thinking","thinking":"r","signature":"s"},{"type":"redacted_thinking","data":"d"},{"type":"tool_use","id":"c1","name":"f","input":{}}]`
		items   = `{"type":"reasoning","id":"rs","summary":[],"encrypted_content":"e"},{"type":"function_call","id":"fc","call_id":"c1","name":"f","arguments":"{}"}`
	)
	for api, c := range map[wireAPI]struct{ body, expectedMessage, expectedResult string }{
		completionsAPI: {`{"choices": [{"finish_reason": "tool_calls", "message": ` + message + `}]}`, message, `"tool_call_id":"c1"`},
		messagesAPI:    {`{"stop_reason": "tool_use", "content": ` + blocks + `}`, blocks, `"tool_use_id":"c1"`},
		bedrockAPI:     {`{"stop_reason": "tool_use", "content": ` + blocks + `}`, blocks, `"tool_use_id":"c1"`},
		responsesAPI:   {`{"status": "completed", "output": [` + items + `]}`, items, `{"call_id":"c1","output":"12:00","type":"function_call_output"}`},
	} {
		client, requests := dialFixed(t, api, http.StatusOK, c.body)
		request := simpleRequest
		request.Tools = []chat.Tool{{Name: "f"}}
		response, err := client(t.Context(), request)
		require.NoError(t, err, api)
		require.Equal(t, []chat.ToolCall{{ID: "c1", Name: "f", Arguments: "{}"}}, response.ToolCalls)
		response.ToolCalls[0].Result = "12:00"
		request.Messages = []chat.Message{request.Messages[0], response.Message()}
		_, err = client(t.Context(), request)
		require.NoError(t, err, api)
		<-requests
		sent := <-requests
		assert.Contains(t, sent.Body, c.expectedMessage, api)
		assert.Contains(t, sent.Body, c.expectedResult, api)
	}
}

func TestResponsesRequest(t *testing.T) {
	client, requests := dialFixed(t, responsesAPI, http.StatusOK, `{"status": "completed", "error": null, "output": [],
		"usage": {"input_tokens": 10, "input_tokens_details": {"cached_tokens": 5}, "output_tokens": 7, "output_tokens_details": {"reasoning_tokens": 4}, "total_tokens": 17}}`)
	response, err := client(t.Context(), chat.Request{
		Model: "m", Temperature: new(0.0), MaxTokens: new(9), Schema: json.RawMessage(`{"type":"object"}`), Tools: []chat.Tool{{Name: "f", Description: "d"}},
		Params: map[string]any{"text": map[string]any{"verbosity": "low"}, "tools": []any{map[string]any{"type": "web_search"}}},
		Messages: []chat.Message{
			{Role: chat.System, Content: "s"}, {Role: chat.User, Content: "u"},
			{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "1", Name: "f", Arguments: "{}", Result: "r"}}},
		},
	})
	require.NoError(t, err)
	assert.Equal(t, &chat.Usage{InputTokens: 10, CachedInputTokens: 5, OutputTokens: 7}, response.Usage)
	sent := <-requests
	assert.Equal(t, "/responses", sent.Path)
	assert.JSONEq(t, `{"model": "m", "temperature": 0, "max_output_tokens": 9, "store": false, "include": ["reasoning.encrypted_content"],
		"text": {"verbosity": "low", "format": {"type": "json_schema", "name": "answer", "strict": true, "schema": {"type": "object"}}},
		"tools": [{"type": "function", "name": "f", "description": "d", "strict": false, "parameters": {"type": "object", "properties": {}}}, {"type": "web_search"}],
		"input": [{"type": "message", "role": "system", "content": "s"}, {"type": "message", "role": "user", "content": "u"},
			{"type": "function_call", "call_id": "1", "name": "f", "arguments": "{}"}, {"type": "function_call_output", "call_id": "1", "output": "r"}]}`, sent.Body)
}

func TestParamsAreMergedWithTheSchema(t *testing.T) {
	const schema = `{"properties":{"z":{},"a":{}}}`
	send := func(api wireAPI, params string) string {
		client, requests := dialFixed(t, api, http.StatusOK, formatStoppedBody(api, "stop"))
		request := simpleRequest
		request.Schema = json.RawMessage(schema)
		require.NoError(t, json.Unmarshal([]byte(params), &request.Params))
		_, err := client(t.Context(), request)
		require.NoError(t, err)
		return (<-requests).Body
	}
	body := send(messagesAPI, `{"output_config": {"effort": "low"}}`)
	assert.Contains(t, body, `"output_config":{"effort":"low","format":{"schema":`+schema)
	body = send(completionsAPI, `{"response_format": {"json_schema": {"strict": false}}}`)
	assert.Contains(t, body, schema+`,"strict":false`)
	assert.Contains(t, send(completionsAPI, `{"response_format": {"type": "json_object"}}`), `"response_format":{"type":"json_object"}`)
}

func TestReasoningTokensAreCountedOnce(t *testing.T) {
	for usage, expected := range map[string]int64{
		`"completion_tokens": 50, "total_tokens": 60, "completion_tokens_details": {"reasoning_tokens": 40}`: 50,
		`"completion_tokens": 50, "total_tokens": 90, "completion_tokens_details": {"reasoning_tokens": 30}`: 80,
		`"completion_tokens": 5, "total_tokens": 55`:                                                         45,
		`"completion_tokens": 5, "completion_tokens_details": {"reasoning_tokens": 40}`:                      45,
	} {
		response, err := parseBody(t, completionsAPI, `{"choices": [{"message": {"content": "a"}}], "usage": {"prompt_tokens": 10, `+usage+`}}`)
		require.NoError(t, err)
		assert.Equal(t, expected, response.Usage.OutputTokens, usage)
	}
}

func TestRejectedMaxTokensIsRenamedOnce(t *testing.T) {
	var requestCount atomic.Int32
	url := modelserver.Serve(t, func(w http.ResponseWriter, r modelserver.Request) {
		requestCount.Add(1)
		if !strings.Contains(r.Body, `"max_completion_tokens":9`) || strings.Contains(r.Body, "max_tokens") {
			http.Error(w, `{"error": {"message": "Unsupported parameter: 'max_tokens'"}}`, http.StatusBadRequest)
			return
		}
		modelserver.Reply(w, r, "a")
	})
	client, err := provider.All()[chat.OpenAI](t.Context(), chat.Endpoint{BaseURL: url})
	require.NoError(t, err)
	for range 2 {
		_, err = client(t.Context(), chat.Request{Model: "m", MaxTokens: new(9)})
		require.NoError(t, err)
	}
	assert.EqualValues(t, 3, requestCount.Load())

	client, requests := dialFixed(t, completionsAPI, http.StatusBadRequest, `{"error": {"message": "max_tokens is too large"}}`)
	_, err = client(t.Context(), chat.Request{Model: "m", MaxTokens: new(9)})
	assert.ErrorContains(t, err, "too large")
	assert.Len(t, requests, 1, "a server that ignores the new name would run with no limit")
}

func TestAzureVersionAndKeyAreSent(t *testing.T) {
	server := modelserver.Start(t, func(modelserver.Request) string { return "a" })
	client, err := provider.All()[chat.OpenAI](t.Context(), chat.Endpoint{BaseURL: server.URL + "/openai/deployments/d?api-version=2024-10-21", APIKey: "dummy-key"})
	require.NoError(t, err)
	_, err = client(t.Context(), simpleRequest)
	require.NoError(t, err)
	sent := server.Requests()[0]
	assert.Equal(t, []string{"/openai/deployments/d/chat/completions", "api-version=2024-10-21", "dummy-key"}, []string{sent.Path, sent.Query, sent.Header.Get("Api-Key")})
}
