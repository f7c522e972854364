package chat_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/harness/chat"
)

func TestLengthCountsCharactersOfAllButTheSystemPrompt(t *testing.T) {
	assert.Equal(t, 1+2+4+8, chat.Length([]chat.Message{
		{Role: chat.System, Content: "unseen"},
		{Role: chat.User, Content: "é"},
		{Role: chat.Assistant, Content: "éé", ToolCalls: []chat.ToolCall{{Name: "f", Arguments: "éééé", Result: "éééééééé"}}},
	}))
}
