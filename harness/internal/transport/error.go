package transport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evalvet/evalvet/harness/chat"
)

// quotaCodes come with status 429, but last until the account's owner acts.
var quotaCodes = []string{"insufficient_quota", "billing_hard_limit_reached", "budget_exceeded"}

// gatewayTimeouts are the statuses of a gateway that stopped waiting for the model.
var gatewayTimeouts = []int{http.StatusRequestTimeout, http.StatusGatewayTimeout, 524}

// errorDetail is the "error" member of a response.
type errorDetail struct {
	Message, Type string
	// Code is a name at OpenAI, and an HTTP status at OpenRouter, LiteLLM and llama.cpp.
	Code json.RawMessage
}

// parseErrorDetail returns the zero errorDetail if body has none.
func parseErrorDetail(body []byte) errorDetail {
	var envelope struct{ Error json.RawMessage }
	var detail errorDetail
	if json.Unmarshal(body, &envelope) != nil {
		return errorDetail{}
	}
	if json.Unmarshal(envelope.Error, &detail) != nil && json.Unmarshal(envelope.Error, &detail.Message) != nil {
		return errorDetail{}
	}
	return detail
}

func (d errorDetail) getCode() string {
	if string(d.Code) == "null" {
		return ""
	}
	return strings.Trim(string(d.Code), `"`)
}

func containsError(body []byte) bool {
	if !bytes.Contains(body, []byte(`"error"`)) {
		return false
	}
	detail := parseErrorDetail(body)
	return detail.Message != "" || detail.Type != "" || detail.getCode() != ""
}

func newCallError(response *http.Response, body []byte) *chat.CallError {
	detail := parseErrorDetail(body)
	err := &chat.CallError{
		Status:      response.StatusCode,
		Code:        cmp.Or(detail.getCode(), detail.Type),
		Message:     cmp.Or(Excerpt(detail.Message), Excerpt(string(body)), http.StatusText(response.StatusCode)),
		RetryAfter:  parseRetryAfter(response.Header),
		MayBeBilled: slices.Contains(gatewayTimeouts, response.StatusCode),
	}
	statusInBody, parseErr := strconv.Atoi(err.Code)
	if parseErr == nil {
		err.Code = detail.Type
	}
	if location := response.Header.Get("Location"); location != "" {
		err.Message = "a redirect to " + location + " is not followed; correct the route's base_url"
	}
	if response.StatusCode < http.StatusMultipleChoices {
		// The gateway had sent its status before the model failed.
		err.MayBeBilled, err.Retry = true, chat.ShouldRetry
		if statusInBody >= http.StatusBadRequest {
			err.Status, err.Retry = statusInBody, 0
		}
	}
	advice := response.Header.Get("X-Should-Retry")
	switch {
	case advice == "true":
		err.Retry = chat.ShouldRetry
	case advice == "false" || slices.Contains(quotaCodes, err.Code) || slices.Contains(quotaCodes, detail.Type):
		err.Retry = chat.ShouldNotRetry
	}
	return err
}

// Excerpt shortens a response for an error. It keeps whole words, because a key
// that was cut in two would escape redaction.
func Excerpt(text string) string {
	const maxLength = 1000
	if len(text) > maxLength {
		text = text[:max(0, strings.LastIndexAny(text[:maxLength], " \n\","))] + "…"
	}
	return strings.TrimSpace(text)
}

func parseRetryAfter(header http.Header) time.Duration {
	const maxDelay = float64(24 * time.Hour) // It keeps the conversion from overflowing.
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && milliseconds > 0 {
		return time.Duration(min(milliseconds*float64(time.Millisecond), maxDelay))
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds*float64(time.Second), maxDelay))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}
