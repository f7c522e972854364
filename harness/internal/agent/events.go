package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/program"
)

// An event is a line of a command whose output is jsonl.
type event struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Result    json.RawMessage `json:"result"`
	Model     string          `json:"model"`
	Message   string          `json:"message"`
	chat.Usage
}

func parseEvents(stdout string) (Reply, error) {
	var reply Reply
	var reportedErr error
	err := decodeLines(stdout, func(e event) error {
		switch e.Type {
		case "infrastructure_error":
			reportedErr = &program.InfrastructureError{Message: cmp.Or(e.Message, "the command reported an infrastructure error")}
		case "text":
			reply.appendText(e.Text)
		case "tool_call":
			if e.Name == "" {
				return errors.New("a tool_call needs a name")
			}
			reply.appendToolCall(chat.ToolCall{Name: e.Name, Arguments: unquoteJSON(e.Arguments), Result: unquoteJSON(e.Result)})
		case "usage":
			reply.Usage, reply.Model = cmp.Or(reply.Usage, &chat.Usage{}), cmp.Or(e.Model, reply.Model)
			reply.Usage.Add(e.Usage)
		default:
			return fmt.Errorf("the type is %q, not text, tool_call, usage or infrastructure_error", e.Type)
		}
		return nil
	})
	return reply, cmp.Or(reportedErr, err)
}

func decodeLines[Event any](stdout string, handle func(Event) error) error {
	for i, line := range strings.Split(stdout, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var e Event
		err := json.Unmarshal([]byte(line), &e)
		if err == nil {
			err = handle(e)
		}
		if err != nil {
			return &InvalidOutputError{fmt.Errorf("line %d of the command's output: %w", i+1, err)}
		}
	}
	return nil
}

// unquoteJSON returns a JSON string's text, and any other value as it is written.
func unquoteJSON(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
