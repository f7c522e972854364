// Package anthropic calls the Messages API, at Anthropic or at a compatible gateway.
package anthropic

import (
	"context"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/provider/internal/messages"
)

// Dial is a [chat.Dialer].
func Dial(_ context.Context, e chat.Endpoint) (chat.Client, error) {
	var options []option.RequestOption
	if e.BaseURL != "" {
		// The SDK adds /v1, which is part of the address for OpenAI's.
		options = append(options, option.WithBaseURL(strings.TrimSuffix(strings.TrimRight(e.BaseURL, "/"), "/v1")))
	}
	if e.APIKey != "" {
		options = append(options, option.WithAPIKey(e.APIKey))
	}
	return messages.NewClient(e, options...), nil
}
