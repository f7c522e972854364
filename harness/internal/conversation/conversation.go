// Package conversation reads the messages that a dataset stores: in the format
// of results.jsonl, of Chat Completions or of the Messages API.
package conversation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/dataset"
)

var roles = map[string]chat.Role{
	"system": chat.System, "developer": chat.System,
	"user": chat.User, "human": chat.User,
	"assistant": chat.Assistant, "ai": chat.Assistant, "gpt": chat.Assistant, "model": chat.Assistant,
}

// Parse converts a value of a row: a list of messages, an object with such a
// list under "messages", or either as JSON text. A string in the list is a user message.
func Parse(value any) ([]chat.Message, error) {
	if text, isText := value.(string); isText {
		var err error
		value, err = DecodeJSON(text)
		if err != nil {
			return nil, fmt.Errorf("expected a JSON list of messages, found %.60q", text)
		}
	}
	if object, isObject := value.(dataset.Row); isObject {
		value = object["messages"]
	}
	list, isList := value.(dataset.List)
	if !isList || len(list) == 0 {
		return nil, errors.New("expected a JSON list with at least one message")
	}
	var p parser
	for i, item := range list {
		if err := p.addMessage(item); err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return p.messages, nil
}

// DecodeJSON decodes the JSON in a table's cell to the value that a JSON dataset would have.
func DecodeJSON(text string) (any, error) {
	var wrapper dataset.Row
	err := wrapper.UnmarshalJSON([]byte(`{"value":` + text + "}"))
	return wrapper["value"], err
}

type parser struct {
	messages []chat.Message
	// pendingCalls are the tool calls that have no result yet.
	pendingCalls []*chat.ToolCall
}

func (p *parser) addMessage(item any) error {
	if text, isText := item.(string); isText {
		p.messages = append(p.messages, chat.Message{Role: chat.User, Content: text})
		return nil
	}
	fields, isObject := item.(dataset.Row)
	if !isObject {
		return errors.New("expected text, or an object with role and content")
	}
	// from and value are ShareGPT's names.
	roleName := strings.ToLower(cmp.Or(fields.Text("role"), fields.Text("from")))
	content := fields["content"]
	if content == nil {
		content = fields["value"]
	}
	if roleName == "tool" {
		return p.addToolResult(fields.Text("tool_call_id"), content)
	}
	message := chat.Message{Role: roles[roleName], Reasoning: cmp.Or(fields.Text("reasoning"), fields.Text("reasoning_content")), IsExample: fields["example"] == true}
	toolCalls, _ := fields["tool_calls"].(dataset.List)
	if message.Role == "" {
		return fmt.Errorf("the role is %q, not system, user, assistant or tool", roleName)
	}
	if content == nil && toolCalls == nil {
		return errors.New("content is missing")
	}
	hasToolResult, err := p.addContent(&message, content)
	if err != nil || hasToolResult && message.Content == "" {
		return err
	}
	for _, toolCall := range toolCalls {
		call, _ := toolCall.(dataset.Row)
		function, isNested := call["function"].(dataset.Row)
		if !isNested {
			function = call
		}
		message.ToolCalls = append(message.ToolCalls, chat.ToolCall{ID: call.Text("id"), Name: function.Text("name"), Arguments: function.Text("arguments"), Result: call.Text("result")})
	}
	if len(message.ToolCalls) > 0 {
		p.pendingCalls = nil
	}
	for i, call := range message.ToolCalls {
		if call.Name == "" {
			return errors.New("a tool call needs a name")
		}
		p.pendingCalls = append(p.pendingCalls, &message.ToolCalls[i])
	}
	p.messages = append(p.messages, message)
	return nil
}

// addContent reads text, or a list of parts.
func (p *parser) addContent(message *chat.Message, content any) (hasToolResult bool, err error) {
	parts, isList := content.(dataset.List)
	if !isList {
		if content != nil {
			message.Content = fmt.Sprint(content)
		}
		return false, nil
	}
	var texts []string
	for _, item := range parts {
		part, _ := item.(dataset.Row)
		switch partType := part.Text("type"); partType {
		case "text", "input_text", "output_text":
			texts = append(texts, part.Text("text"))
		case "thinking", "redacted_thinking":
			message.Reasoning += part.Text("thinking")
		case "tool_use":
			message.ToolCalls = append(message.ToolCalls, chat.ToolCall{ID: part.Text("id"), Name: part.Text("name"), Arguments: part.Text("input")})
		case "tool_result":
			hasToolResult = true
			if err := p.addToolResult(part.Text("tool_use_id"), part["content"]); err != nil {
				return false, err
			}
		default:
			return false, fmt.Errorf("content of the type %q is not supported, only text and tool calls", partType)
		}
	}
	message.Content = strings.Join(texts, "\n")
	return hasToolResult, nil
}

// addToolResult answers the pending call with this ID or, if there is no ID, the first.
func (p *parser) addToolResult(callID string, content any) error {
	index := slices.IndexFunc(p.pendingCalls, func(call *chat.ToolCall) bool { return callID == "" || call.ID == callID })
	if index < 0 {
		return fmt.Errorf("the tool result %q answers no tool call", callID)
	}
	call := p.pendingCalls[index]
	p.pendingCalls = slices.Delete(p.pendingCalls, index, index+1)
	var result chat.Message
	if _, err := new(parser).addContent(&result, content); err != nil {
		result.Content = fmt.Sprint(content) // a tool may return any JSON list
	}
	call.Result = result.Content
	return nil
}
