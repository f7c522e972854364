package openai

import (
	"encoding/json"
	"fmt"

	"github.com/evalvet/evalvet/harness/internal/transport"
)

// messageContent is the text of a message, by kind.
type messageContent struct{ text, reasoning, refusal string }

// A contentPart is an element of a content array, in either API.
type contentPart struct {
	Type, Text, Refusal string
	// Thinking is a string or, at Mistral, an array of parts.
	Thinking json.RawMessage
	// Summary holds the parts of a reasoning part.
	Summary []contentPart
}

// addParts adds a JSON array of content parts.
func (c *messageContent) addParts(array string) error {
	var parts []contentPart
	if err := json.Unmarshal([]byte(array), &parts); err != nil {
		return fmt.Errorf("the message's content is not an array of parts: %s", transport.Excerpt(array))
	}
	c.add(parts)
	return nil
}

// add skips parts without text, such as citations.
func (c *messageContent) add(parts []contentPart) {
	for _, part := range parts {
		switch part.Type {
		case "text", "output_text":
			c.text += part.Text
		case "refusal":
			c.refusal += part.Refusal
		case "thinking", "reasoning":
			c.reasoning += part.getReasoning()
		}
	}
}

func (p contentPart) getReasoning() string {
	var thinking string
	var nestedParts []contentPart
	if json.Unmarshal(p.Thinking, &thinking) != nil && json.Unmarshal(p.Thinking, &nestedParts) != nil {
		nestedParts = p.Summary
	}
	for _, nested := range nestedParts {
		thinking += nested.Text
	}
	return p.Text + thinking
}
