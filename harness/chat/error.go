package chat

import (
	"fmt"
	"net/http"
	"time"
)

// A CallError is a call that the endpoint rejected or did not answer.
type CallError struct {
	// Status is the HTTP status, or 0 if the connection failed.
	Status int
	// Code is the provider's name for the error, such as "insufficient_quota".
	Code    string
	Message string
	// RetryAfter is the delay that the endpoint requested, or 0.
	RetryAfter time.Duration
	// Retry overrides the retry policy that Status implies.
	Retry RetryAdvice
	// TimedOut is set if the route's timeout ended the attempt.
	TimedOut bool
	// MayBeBilled is set if the model may have run, so that the cost is unknown.
	MayBeBilled bool
}

// RetryAdvice is what a response says about repeating the call.
type RetryAdvice int8

// The zero RetryAdvice leaves the decision to the status.
const (
	ShouldRetry RetryAdvice = iota + 1
	ShouldNotRetry
)

func (e *CallError) Error() string {
	if e.Status == 0 {
		return e.Message
	}
	return fmt.Sprintf("HTTP %d: %s", e.Status, e.Message)
}

// Transient reports whether the same call may succeed later.
func (e *CallError) Transient() bool {
	if e.Retry != 0 {
		return e.Retry == ShouldRetry
	}
	switch e.Status {
	case 0, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return e.Status >= http.StatusInternalServerError
}
