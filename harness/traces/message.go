package traces

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/evalvet/evalvet/harness/chat"
)

// A message follows the schema of gen_ai.input.messages.
type message struct {
	Role  string `json:"role"`
	Parts []part `json:"parts"`
	// Content stands in for Parts in instrumentation that records a provider's own format.
	Content jsonText `json:"content"`
}

type partType string

const (
	textPart         partType = "text"
	reasoningPart    partType = "reasoning"
	toolCallPart     partType = "tool_call"
	toolResponsePart partType = "tool_call_response"
)

type part struct {
	Type      partType `json:"type"`
	Content   jsonText `json:"content"`
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Arguments jsonText `json:"arguments"`
	// Versions of the conventions differ in which of these contains a tool's response.
	Response jsonText `json:"response"`
	Result   jsonText `json:"result"`
}

// A jsonText is the value of a JSON string, or the text of any other JSON value.
type jsonText string

func (t *jsonText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = jsonText(data)
	return nil
}

// decodeAttribute accepts a JSON string and a structured value, as the conventions do.
func decodeAttribute[T any](attributes pcommon.Map, name string, destination *[]T) error {
	encoded := getString(attributes, name)
	if encoded == "" {
		return nil
	}
	if err := json.Unmarshal([]byte(encoded), destination); err != nil {
		return fmt.Errorf("%s is malformed, or was truncated by the exporter's attribute length limit: %w", name, err)
	}
	return nil
}

// readIndexedMessages reads attributes such as gen_ai.prompt.0.content, which
// instrumentation wrote before the conventions had gen_ai.input.messages.
func readIndexedMessages(attributes pcommon.Map, prefix string) []message {
	var messages []message
	for {
		get := func(key string) string {
			return getString(attributes, fmt.Sprintf("%s.%d.%s", prefix, len(messages), key))
		}
		m := message{Role: get("role"), Content: jsonText(get("content"))}
		if m.Role == "tool" {
			m.Parts, m.Content = []part{{Type: toolResponsePart, ID: get("tool_call_id"), Response: m.Content}}, ""
		}
		for index := 0; get(fmt.Sprintf("tool_calls.%d.name", index)) != ""; index++ {
			key := fmt.Sprintf("tool_calls.%d.", index)
			m.Parts = append(m.Parts, part{Type: toolCallPart, ID: get(key + "id"), Name: get(key + "name"), Arguments: jsonText(get(key + "arguments"))})
		}
		if m.Role == "" && m.Content == "" && m.Parts == nil {
			return messages
		}
		messages = append(messages, m)
	}
}

// joinText returns the text that a reader of m sees. An image or a file becomes its type in brackets.
func (m message) joinText() string {
	var texts []string
	if m.Content != "" {
		texts = append(texts, string(m.Content))
	}
	for _, p := range m.Parts {
		switch p.Type {
		case textPart:
			texts = append(texts, string(p.Content))
		case reasoningPart, toolCallPart, toolResponsePart:
		default:
			texts = append(texts, "["+string(p.Type)+"]")
		}
	}
	return strings.Join(texts, "\n")
}

// buildTranscript converts messages, with each tool's response moved into its
// call. The result ends with an assistant message, which is empty if the call failed.
func buildTranscript(systemInstructions []part, messages []message) []chat.Message {
	var transcript []chat.Message
	if len(systemInstructions) > 0 {
		transcript = append(transcript, chat.Message{Role: chat.System, Content: message{Parts: systemInstructions}.joinText()})
	}
	for _, m := range messages {
		converted := chat.Message{Role: convertRole(m.Role), Content: m.joinText()}
		hasToolResponse := false
		for _, p := range m.Parts {
			switch p.Type {
			case reasoningPart:
				converted.Reasoning += string(p.Content)
			case toolCallPart:
				converted.ToolCalls = append(converted.ToolCalls, chat.ToolCall{ID: p.ID, Name: p.Name, Arguments: string(p.Arguments)})
			case toolResponsePart:
				hasToolResponse = true
				setToolResult(transcript, p.ID, string(cmp.Or(p.Response, p.Result)))
			}
		}
		if m.Role == "tool" && !hasToolResponse {
			setToolResult(transcript, "", converted.Content)
		} else if converted.Content != "" || !hasToolResponse {
			transcript = append(transcript, converted)
		}
	}
	if len(transcript) == 0 || transcript[len(transcript)-1].Role != chat.Assistant {
		transcript = append(transcript, chat.Message{Role: chat.Assistant})
	}
	return transcript
}

func convertRole(role string) chat.Role {
	switch role {
	case "system", "developer":
		return chat.System
	case "assistant", "model":
		return chat.Assistant
	}
	return chat.User
}

// setToolResult stores result in the latest message's first call that has no
// result and has the given ID, or any ID if that is empty.
func setToolResult(transcript []chat.Message, id, result string) {
	for _, m := range slices.Backward(transcript) {
		for i, call := range m.ToolCalls {
			if call.Result == "" && (id == "" || call.ID == id) {
				m.ToolCalls[i].Result = result
				return
			}
		}
	}
}
