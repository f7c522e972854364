package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/internal/conversation"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/suite"
)

// bindMessages renders the prompt, the fixed messages or the stored transcript.
func (v *Variant) bindMessages(renderer *render.Renderer) []chat.Message {
	switch {
	case v.Transcript != "":
		messages := parseConversation(renderer, "transcript", v.Transcript)
		if len(chat.Replies(messages)) == 0 {
			renderer.AddError("transcript", errors.New("has no assistant message to grade; to have the subject answer it, use messages"))
		}
		return messages
	case v.Prompt != "":
		return []chat.Message{{Role: chat.User, Content: renderer.NonEmpty("prompt", v.Prompt)}}
	case len(v.Messages) > 0:
		return v.bindFixedMessages(renderer)
	}
	return nil
}

func (v *Variant) bindFixedMessages(renderer *render.Renderer) []chat.Message {
	var messages []chat.Message
	for _, spec := range v.Messages {
		if spec.From != "" {
			messages = append(messages, parseConversation(renderer, "messages", spec.From)...)
		} else {
			messages = append(messages, chat.Message{Role: cmp.Or(spec.Role, chat.User), Content: renderer.NonEmpty("messages", spec.Content)})
		}
	}
	if len(messages) == 0 || messages[len(messages)-1].Role != chat.User {
		renderer.AddError("messages", errors.New("must end with a user message for the subject to answer; to grade a stored conversation, use transcript"))
		return nil
	}
	for i, message := range messages {
		isAnswered := i+1 < len(messages) && messages[i+1].Role == chat.Assistant
		messages[i].IsExample = message.Role == chat.Assistant || message.Role == chat.User && isAnswered
		if messages[i].IsExample && v.Subject.Preset != "" {
			renderer.AddError("messages", fmt.Errorf("the preset %s cannot be given assistant messages", v.Subject.Preset))
		}
	}
	return messages
}

func parseConversation(renderer *render.Renderer, key suite.Key, source string) []chat.Message {
	messages, err := conversation.Parse(renderer.Value(key, source))
	renderer.AddError(key, err)
	return messages
}

// NeedsReply reports whether the subject answers one of [BoundSubject.Messages].
func NeedsReply(message chat.Message) bool { return message.Role == chat.User && !message.IsExample }

// insertRecordedAnswers completes messages with the stored answer of each turn.
func (v *Variant) insertRecordedAnswers(renderer *render.Renderer, messages []chat.Message) []chat.Message {
	const key = "subject.recorded"
	turnCount := len(slices.DeleteFunc(slices.Clone(messages), func(message chat.Message) bool { return !NeedsReply(message) }))
	value := renderer.Value(key, v.Subject.Recorded)
	if turnCount <= 1 {
		return append(messages, chat.Message{Role: chat.Assistant, Content: fmt.Sprint(value)})
	}
	if text, isText := value.(string); isText {
		value, _ = conversation.DecodeJSON(text) // reported below
	}
	answers, _ := value.(dataset.List)
	if len(answers) != turnCount {
		renderer.AddError(key, fmt.Errorf("must be a JSON list with an answer for each of the %d turns", turnCount))
		return nil
	}
	var transcript []chat.Message
	for _, message := range messages {
		transcript = append(transcript, message)
		if NeedsReply(message) {
			transcript, answers = append(transcript, chat.Message{Role: chat.Assistant, Content: fmt.Sprint(answers[0])}), answers[1:]
		}
	}
	return transcript
}
