package route

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

const (
	defaultRetries = 3
	defaultTimeout = 10 * time.Minute
	initialBackoff = 500 * time.Millisecond
	maxBackoff     = 30 * time.Second
	// maxRetryAfter is the longest delay to wait for. Beyond it, the call fails so that the
	// run can be resumed later.
	maxRetryAfter = 10 * time.Minute
)

// A Client calls one route. All roles that use the route share its rate limit.
type Client struct {
	name         string
	spec         suite.Route
	endpointHash string
	credentials  []credential
	header       http.Header
	client       chat.Client
	limiter      *rate.Limiter

	mu          sync.Mutex
	pausedUntil time.Time
}

func newClient(name string, spec suite.Route) *Client {
	limit := rate.Inf
	if spec.RequestsPerMinute != nil {
		limit = rate.Limit(*spec.RequestsPerMinute / 60)
	}
	hash := record.Hash(string(spec.Provider), normalizeBaseURL(spec), spec.Region)
	header, headerCredentials := readHeaders(spec)
	credentials := append(readCredentials(spec), headerCredentials...)
	return &Client{name: name, spec: spec, endpointHash: hash, credentials: credentials, header: header, limiter: rate.NewLimiter(limit, 1)}
}

// Attempts counts what a call took beyond its last attempt's response.
type Attempts struct {
	RetryCount int
	// UnmeteredCount counts the failed attempts that the provider may have billed.
	UnmeteredCount int
}

// Retry calls send until it succeeds or fails permanently, within the route's rate
// limit, timeout and max_retries. Only a transient [*chat.CallError] is retried. The
// SDKs do not retry, so that one Retry-After delays every worker.
func (c *Client) Retry(ctx context.Context, send func(context.Context) error) (Attempts, error) {
	var attempts Attempts
	for backoff := initialBackoff; ; backoff = min(2*backoff, maxBackoff) {
		err := c.sendOnce(ctx, send)
		callErr, isCallError := errors.AsType[*chat.CallError](err)
		if isCallError && callErr.MayBeBilled {
			attempts.UnmeteredCount++
		}
		if !isCallError || !callErr.Transient() || callErr.RetryAfter > maxRetryAfter {
			return attempts, err
		}
		c.extendPause(callErr.RetryAfter)
		if attempts.RetryCount == c.MaxRetries() {
			return attempts, err
		}
		if callErr.RetryAfter == 0 && sleep(ctx, backoff/2+rand.N(backoff/2)) != nil {
			return attempts, err
		}
		attempts.RetryCount++
	}
}

func (c *Client) sendOnce(ctx context.Context, send func(context.Context) error) error {
	if err := c.Wait(ctx); err != nil {
		return err
	}
	timeout := c.spec.Timeout.Or(defaultTimeout)
	attemptCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := send(attemptCtx)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case attemptCtx.Err() != nil:
		return &chat.CallError{Message: fmt.Sprintf("no response within the timeout of %v", timeout), TimedOut: true, MayBeBilled: true}
	}
	return err
}

// MaxRetries returns how often a call is retried after a transient error.
func (c *Client) MaxRetries() int { return suite.Or(c.spec.MaxRetries, defaultRetries) }

// Wait returns when the route may be called.
func (c *Client) Wait(ctx context.Context) error {
	for {
		if err := errors.Join(sleep(ctx, c.extendPause(0)), c.limiter.Wait(ctx)); err != nil || c.extendPause(0) <= 0 {
			return err
		}
	}
}

// extendPause delays all calls by at least d, and returns the remaining delay.
func (c *Client) extendPause(d time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if until := now.Add(d); until.After(c.pausedUntil) {
		c.pausedUntil = until
	}
	return c.pausedUntil.Sub(now)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
