package route

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/suite"
)

// newScriptedDialer returns the dialer of a scripted route, which counts a word as a token.
func newScriptedDialer(spec suite.Route) chat.Dialer {
	return func(context.Context, chat.Endpoint) (chat.Client, error) {
		patterns := make([]*regexp.Regexp, len(spec.Replies))
		for i, reply := range spec.Replies {
			var err error
			if patterns[i], err = regexp.Compile(reply.Match); err != nil {
				return nil, err
			}
		}
		return func(ctx context.Context, request chat.Request) (chat.Response, error) {
			if err := sleep(ctx, spec.Delay.Or(0)); err != nil {
				return chat.Response{}, err
			}
			var usage chat.Usage
			for _, message := range request.Messages {
				usage.InputTokens += countWords(message.Content)
			}
			lastMessage := request.Messages[len(request.Messages)-1]
			last := lastMessage.Content
			if calls := lastMessage.ToolCalls; len(calls) > 0 {
				last = calls[len(calls)-1].Result
			}
			for i, reply := range spec.Replies {
				if (reply.Model == "" || reply.Model == request.Model) && patterns[i].MatchString(last) {
					usage.OutputTokens = countWords(reply.Text)
					response := chat.Response{Text: reply.Text, Model: request.Model, Usage: &usage}
					if reply.Tool != "" {
						response.ToolCalls = []chat.ToolCall{{Name: reply.Tool, Arguments: reply.Arguments}}
					}
					return response, nil
				}
			}
			return chat.Response{}, &chat.CallError{Status: http.StatusNotFound, Message: "no scripted reply matches"}
		}, nil
	}
}

func countWords(text string) int64 { return int64(len(strings.Fields(text))) }
