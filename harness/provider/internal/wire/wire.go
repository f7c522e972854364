// Package wire contains the translation rules that every provider's client shares.
package wire

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/transport"
)

// NewTransport returns the HTTP client of an endpoint, which adds the route's headers.
func NewTransport(endpoint chat.Endpoint) transport.Client {
	client := transport.New()
	client.Header = endpoint.CloneHeader()
	return client
}

// GetServedModel returns the model that answered. LiteLLM writes the requested
// alias into the body, and names the deployment's model in a header.
func GetServedModel(response *http.Response, modelInBody string) string {
	if name := response.Header.Get("X-Litellm-Model-Name"); name != "" {
		return name
	}
	return modelInBody
}

// finishReasons lists the stop reasons after which a message is the model's own
// output. Gateways pass through those of other APIs, so all APIs share the table.
var finishReasons = map[string]chat.FinishReason{
	"stop": chat.Finished, "end_turn": chat.Finished, "completed": chat.Finished, "stop_sequence": chat.Finished,
	"eos": chat.Finished, "eos_token": chat.Finished,
	"tool_calls": chat.Finished, "tool_use": chat.Finished, "function_call": chat.Finished,

	"length": chat.TokenLimit, "max_tokens": chat.TokenLimit, "max_output_tokens": chat.TokenLimit,
	"model_length": chat.TokenLimit, "model_context_window_exceeded": chat.TokenLimit,

	"content_filter": chat.Refusal, "refusal": chat.Refusal, "safety": chat.Refusal, "guardrail_intervened": chat.Refusal,
}

// transientStopReasons report a failure of the server, which a retry may not repeat.
var transientStopReasons = []string{"abort", "error", "insufficient_system_resource"}

// SetFinish sets the finish reason of response, whose content must be set. It
// returns an error for a stop reason that is not in the table, so that a reason
// that a provider adds later is never graded as a complete answer.
func SetFinish(response *chat.Response, stopReason string) error {
	finish, isKnown := finishReasons[strings.ToLower(stopReason)]
	switch {
	case stopReason == "" && response.Text == "" && len(response.ToolCalls) == 0:
		return errors.New("the response has no content and no stop reason")
	case stopReason == "": // Some servers omit it.
	case slices.Contains(transientStopReasons, stopReason):
		return &chat.CallError{Message: fmt.Sprintf("the server ended generation with the stop reason %q", stopReason), MayBeBilled: true}
	case !isKnown:
		return fmt.Errorf("the stop reason %.100q does not indicate a complete answer", stopReason)
	}
	response.Finish, response.CutOff = finish, finish != chat.Finished
	if response.CutOff {
		response.Native = nil // It may end inside a tool call.
	}
	return nil
}

var (
	contentFilterCodes = []string{"content_filter", "content_policy_violation", "invalid_prompt", "bio_policy", "cyber_policy", "misalignment_policy_violation"}
	// Anthropic, LiteLLM and vLLM have no code for these errors, so they are matched by message.
	contentFilterMessage   = regexp.MustCompile(`(?i)content (filtering|management) policy|ContentPolicyViolation`)
	contextOverflowMessage = regexp.MustCompile(`(?i)(prompt|input) is too long|ContextWindowExceeded|^This model's maximum context length`)
	contextOverflowCodes   = []string{"context_length_exceeded", "exceed_context_size_error"}
)

// ConvertError returns a response in place of an error that the conversation's
// content caused. Providers report a content filter and a full context window
// either as a stop reason or as an error, and both must give the same outcome.
func ConvertError(err error) (chat.Response, error) {
	callErr, isCallError := errors.AsType[*chat.CallError](err)
	if !isCallError || callErr.Status >= http.StatusInternalServerError {
		return chat.Response{}, err
	}
	response := chat.Response{CutOff: true, FinishDetail: callErr.Error()}
	switch {
	case slices.Contains(contentFilterCodes, callErr.Code) || contentFilterMessage.MatchString(callErr.Message):
		response.Finish = chat.Refusal
	case slices.Contains(contextOverflowCodes, callErr.Code) || contextOverflowMessage.MatchString(callErr.Message):
		response.Finish = chat.TokenLimit
	default:
		return chat.Response{}, err
	}
	if !callErr.MayBeBilled {
		response.Usage = &chat.Usage{}
	}
	return response, nil
}

// ShouldReplay reports whether message is sent as the provider returned it. Tool
// loops need its signed reasoning. Without tools, some servers reject that field.
func ShouldReplay(request chat.Request, message chat.Message) bool {
	hasContent := len(message.ToolCalls) > 0 || strings.TrimSpace(message.Content) != ""
	return message.Native != nil && len(request.Tools) > 0 && hasContent
}
