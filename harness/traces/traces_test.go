package traces_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/traces"
)

type attributes = map[string]any

type span struct {
	traceNumber byte
	attributes  attributes
}

type row struct {
	ID, Prompt, Answer, Model, Service, Error string
	Transcript                                []chat.Message
}

const (
	question     = `{"role": "user", "parts": [{"type": "text", "content": "Weather in Paris?"}, {"type": "uri", "uri": "map.png"}]}`
	toolCall     = `{"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "get_weather", "arguments": {"city":"Paris"}}]}`
	toolResponse = `{"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "rain"}]}`
	answer       = `{"role": "assistant", "parts": [{"type": "reasoning", "content": "It says rain."}, {"type": "text", "content": "It rains."}]}`
)

var expectedTranscript = []chat.Message{
	{Role: chat.System, Content: "Be brief."},
	{Role: chat.User, Content: "Weather in Paris?\n[uri]"},
	{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "c1", Name: "get_weather", Arguments: `{"city":"Paris"}`, Result: "rain"}}},
	{Role: chat.Assistant, Content: "It rains.", Reasoning: "It says rain."},
}

func newCall(traceNumber byte, operation, output string, input ...string) span {
	return span{traceNumber, attributes{
		"gen_ai.operation.name": operation, "gen_ai.request.model": "alias", "gen_ai.response.model": "served",
		"gen_ai.system_instructions": `[{"type": "text", "content": "Be brief."}]`,
		"gen_ai.input.messages":      "[" + strings.Join(input, ",") + "]", "gen_ai.output.messages": "[" + output + "]",
	}}
}

// encodeSpans writes one line for each span, as the Collector's file exporter does for each batch.
func encodeSpans(t require.TestingT, spans ...span) string {
	var lines strings.Builder
	for i, s := range spans {
		batch := ptrace.NewTraces()
		resource := batch.ResourceSpans().AppendEmpty()
		resource.Resource().Attributes().PutStr("service.name", "support")
		encoded := resource.ScopeSpans().AppendEmpty().Spans().AppendEmpty()
		encoded.SetTraceID(pcommon.TraceID{s.traceNumber})
		encoded.SetSpanID(pcommon.SpanID{byte(i + 1)})
		require.NoError(t, encoded.Attributes().FromRaw(s.attributes))
		line, err := new(ptrace.JSONMarshaler).MarshalTraces(batch)
		require.NoError(t, err)
		lines.Write(append(line, '\n'))
	}
	return lines.String()
}

func importText(t *testing.T, text string) ([]row, traces.Counts, error) {
	path := filepath.Join(t.TempDir(), "traces.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	var output strings.Builder
	counts, err := traces.Import(t.Context(), &output, path)
	var rows []row
	for line := range strings.Lines(output.String()) {
		var r row
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		rows = append(rows, r)
	}
	return rows, counts, err
}

func TestToolLoopIsOneConversationInAnySpanOrder(t *testing.T) {
	spans := []span{
		newCall(1, "invoke_agent", answer, question),
		newCall(1, "chat", "", question), // It failed, and was retried.
		newCall(1, "chat", toolCall, question),
		newCall(1, "chat", answer, question, toolCall, toolResponse),
		newCall(1, "chat", answer, question, toolCall, toolResponse), // It was exported twice.
		{1, attributes{"gen_ai.operation.name": "execute_tool"}},
		{1, attributes{"http.request.method": "GET"}},
	}
	rapid.Check(t, func(r *rapid.T) {
		rows, counts, err := importText(t, encodeSpans(r, rapid.Permutation(spans).Draw(r, "spans")...))
		require.NoError(r, err)
		require.Equal(r, traces.Counts{Conversations: 1}, counts)
		assert.Equal(r, row{
			ID: rows[0].ID, Prompt: "Weather in Paris?\n[uri]", Answer: "It rains.", Model: "served", Service: "support", Transcript: expectedTranscript,
		}, rows[0])
	})
}

func TestConversationIDJoinsTraces(t *testing.T) {
	spans := []span{newCall(1, "chat", answer, question), newCall(2, "chat", answer, question, answer, question)}
	rows, _, err := importText(t, encodeSpans(t, spans...))
	require.NoError(t, err)
	assert.Len(t, rows, 2)

	for _, s := range spans {
		s.attributes["gen_ai.conversation.id"] = "c"
	}
	rows, _, err = importText(t, encodeSpans(t, spans...))
	require.NoError(t, err)
	require.Len(t, rows, 1)
	assert.Len(t, rows[0].Transcript, 5)
}

func TestFailedCallIsKeptWithAnEmptyAnswer(t *testing.T) {
	failed := newCall(1, "chat", "", question, answer, question)
	failed.attributes["error.type"] = "timeout"
	rows, counts, err := importText(t, encodeSpans(t, failed, newCall(2, "chat", ""), newCall(3, "invoke_agent", answer, question)))
	require.NoError(t, err)
	assert.Equal(t, traces.Counts{Conversations: 2, Failed: 1, WithoutContent: 1}, counts)
	assert.Equal(t, [2]string{"timeout", ""}, [2]string{rows[0].Error, rows[0].Answer})
	assert.Equal(t, [2]string{"", "It rains."}, [2]string{rows[1].Error, rows[1].Answer})
}

func TestStructuredAndIndexedAttributes(t *testing.T) {
	structured := newCall(1, "chat", answer, question, toolCall, toolResponse)
	var input []any
	require.NoError(t, json.Unmarshal([]byte(structured.attributes["gen_ai.input.messages"].(string)), &input))
	structured.attributes["gen_ai.input.messages"] = input
	indexed := span{2, attributes{
		"gen_ai.prompt.0.role": "system", "gen_ai.prompt.0.content": "Be brief.",
		"gen_ai.prompt.1.role": "user", "gen_ai.prompt.1.content": "Weather in Paris?\n[uri]",
		"gen_ai.prompt.2.role": "assistant", "gen_ai.prompt.2.tool_calls.0.id": "c1",
		"gen_ai.prompt.2.tool_calls.0.name": "get_weather", "gen_ai.prompt.2.tool_calls.0.arguments": `{"city":"Paris"}`,
		"gen_ai.prompt.3.role": "tool", "gen_ai.prompt.3.tool_call_id": "c1", "gen_ai.prompt.3.content": "rain",
		"gen_ai.completion.0.content": "It rains.",
	}}
	rows, _, err := importText(t, "\uFEFF"+encodeSpans(t, structured, indexed))
	require.NoError(t, err)
	require.Len(t, rows, 2)
	assert.Equal(t, expectedTranscript, rows[0].Transcript)
	assert.Equal(t, slices.Concat(expectedTranscript[:3], []chat.Message{{Role: chat.Assistant, Content: "It rains."}}), rows[1].Transcript)
}

func TestInvalidInputWritesNothing(t *testing.T) {
	valid := newCall(1, "chat", answer, question)
	for expected, text := range map[string]string{
		"traces.json:2: span 0200000000000000: gen_ai.input.messages is malformed": encodeSpans(t, valid, newCall(2, "chat", answer, question[:30])),
		"traces.json:2: invalid JSON":                         encodeSpans(t, valid) + `{"resourceSpans": [`,
		"traces.json:1: invalid OTLP JSON":                    `{"resourceSpans": 1}`,
		"found no GenAI spans":                                `{"spans": []}`,
		"none of the 1 model calls has gen_ai.input.messages": encodeSpans(t, newCall(1, "chat", "")),
	} {
		rows, _, err := importText(t, text)
		assert.ErrorContains(t, err, expected)
		assert.Empty(t, rows)
	}
}
