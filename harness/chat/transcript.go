package chat

import "unicode/utf8"

// Replies returns the assistant's answer in each turn: the last text that it
// wrote before the user spoke again. What it said between tool calls is left out.
func Replies(transcript []Message) []string {
	var replies []string
	for i, message := range transcript {
		if message.Role != Assistant || message.IsExample {
			continue
		}
		if i == 0 || transcript[i-1].Role != Assistant || transcript[i-1].IsExample {
			replies = append(replies, "")
		}
		if message.Content != "" {
			replies[len(replies)-1] = message.Content
		}
	}
	return replies
}

// LastReply returns the last of [Replies], or "" if there is none.
func LastReply(transcript []Message) string {
	replies := Replies(transcript)
	if len(replies) == 0 {
		return ""
	}
	return replies[len(replies)-1]
}

// Length counts the characters of what the user, the assistant and its tools wrote.
func Length(transcript []Message) int {
	length := 0
	for _, message := range transcript {
		if message.Role != System {
			length += utf8.RuneCountInString(message.Content)
		}
		for _, call := range message.ToolCalls {
			length += utf8.RuneCountInString(call.Arguments) + utf8.RuneCountInString(call.Result)
		}
	}
	return length
}
