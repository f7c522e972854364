package route_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/route"
	"github.com/evalvet/evalvet/harness/suite"
)

func newTable(spec suite.Route) *route.Table {
	return route.NewTable(&suite.Suite{Routes: map[string]suite.Route{"r": spec}})
}

var model = suite.Evaluator{Route: "r", Model: "m"}

// recordAttempts starts one call at each of starts, against a client that returns errs
// in order. It returns the time of each attempt and the error of the first call.
func recordAttempts(t *testing.T, spec suite.Route, starts []time.Duration, errs ...error) (times []time.Duration, firstCallErr error) {
	synctest.Test(t, func(t *testing.T) {
		spec.Provider = chat.OpenAI
		var mu sync.Mutex
		routes, start := newTable(spec), time.Now()
		require.Empty(t, routes.Connect(t.Context(), "r", chat.Dialers{chat.OpenAI: func(context.Context, chat.Endpoint) (chat.Client, error) {
			return func(ctx context.Context, _ chat.Request) (_ chat.Response, err error) {
				mu.Lock()
				defer mu.Unlock()
				if times = append(times, time.Since(start)); len(times) <= len(errs) {
					err = errs[len(times)-1]
				}
				if err == context.DeadlineExceeded {
					<-ctx.Done()
				}
				return chat.Response{}, err
			}, nil
		}}))
		var calls sync.WaitGroup
		for i, after := range starts {
			calls.Go(func() {
				time.Sleep(after)
				if _, _, err := routes.Evaluation(model).Call(t.Context(), chat.Request{}); i == 0 {
					firstCallErr = err
				}
			})
		}
		calls.Wait()
	})
	return times, firstCallErr
}

const second = time.Second

var singleCall = []time.Duration{0}

func TestRetryAfterDelaysEveryCall(t *testing.T) {
	times, err := recordAttempts(t, suite.Route{}, []time.Duration{0, second}, &chat.CallError{Status: 429, RetryAfter: 90 * second})
	require.NoError(t, err)
	assert.Equal(t, []time.Duration{0, 90 * second, 90 * second}, times)
}

func TestTransientErrorsAreRetriedWithBackoff(t *testing.T) {
	errs := []error{&chat.CallError{Status: 500}, &chat.CallError{}, &chat.CallError{Status: 408}, &chat.CallError{Status: 409, Message: "last"}}
	times, err := recordAttempts(t, suite.Route{}, singleCall, errs...)
	assert.EqualError(t, err, "HTTP 409: last")
	require.Len(t, times, 4)
	for i, maxDelay := range []time.Duration{second / 2, second, 2 * second} {
		assert.InDelta(t, maxDelay*3/4, times[i+1]-times[i], float64(maxDelay/4))
	}
	for _, permanentErr := range []error{&chat.CallError{Status: 400}, errors.New("not JSON"), &chat.CallError{Status: 429, RetryAfter: time.Hour}} {
		times, err = recordAttempts(t, suite.Route{}, singleCall, permanentErr)
		assert.Equal(t, permanentErr, err)
		assert.Len(t, times, 1)
	}
	times, err = recordAttempts(t, suite.Route{MaxRetries: new(1), Timeout: suite.Duration(second)}, singleCall, context.DeadlineExceeded, context.DeadlineExceeded)
	assert.EqualError(t, err, "no response within the timeout of 1s")
	assert.Len(t, times, 2)
}

func TestRequestsAreRateLimited(t *testing.T) {
	times, _ := recordAttempts(t, suite.Route{RequestsPerMinute: new(30.0)}, []time.Duration{0, 0, 0})
	assert.Equal(t, []time.Duration{0, 2 * second, 4 * second}, times)
}

func TestRedactionSkipsPlaceholders(t *testing.T) {
	for key, expected := range map[string]string{"sk-1234": "a [redacted] b", "secretword": "a [redacted] b", "anything": "a anything b", "12345": "a 12345 b"} {
		t.Setenv("KEY", key+"\n")
		assert.Equal(t, expected, newTable(suite.Route{APIKeyEnv: "KEY"}).Redact("a "+key+" b"))
	}
	t.Setenv("ID", "key-12")
	t.Setenv("SECRET", "key-1234")
	assert.Equal(t, "[redacted]", newTable(suite.Route{AccessKeyIDEnv: "ID", SecretAccessKeyEnv: "SECRET"}).Redact("key-1234"))
}

func TestKeyUsedAsVariableNameIsMasked(t *testing.T) {
	for _, key := range []string{"gsk-abc", "gsk_abcdefghijklmnopqrstuvwxyz"} {
		assert.EqualError(t, newTable(suite.Route{APIKeyEnv: key}).CheckCredentials("r"), "routes.r.api_key_env: the environment variable gsk… is not set")
	}
}

func TestCommandEnvironment(t *testing.T) {
	t.Setenv("KEY", "k")
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	t.Setenv("AWS_SESSION_TOKEN", "")
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "ambient")
	assert.Equal(t, []string{"ANTHROPIC_API_KEY=k", "ANTHROPIC_BASE_URL=u", "ANTHROPIC_MODEL=m", "EVALRUN_BASE_URL=u", "EVALRUN_MODEL=m", "KEY=k"},
		newTable(suite.Route{Provider: chat.Anthropic, BaseURL: "u", APIKeyEnv: "KEY"}).Evaluation(model).Env())
	bedrock := newTable(suite.Route{Provider: chat.Bedrock, Region: "eu"})
	assert.Empty(t, bedrock.CheckCredentials("r"))
	assert.Equal(t, []string{"ANTHROPIC_MODEL=m", "AWS_ACCESS_KEY_ID=id", "AWS_REGION=eu", "AWS_SECRET_ACCESS_KEY=secret", "CLAUDE_CODE_USE_BEDROCK=1", "EVALRUN_MODEL=m"},
		bedrock.Evaluation(model).Env())
	for _, spec := range []suite.Route{{Provider: chat.Scripted}, {Provider: chat.Bedrock, Profile: "p"}, {Provider: chat.Bedrock, DefaultChain: true}} {
		assert.False(t, newTable(spec).Evaluation(model).ServesCommands())
		assert.NotContains(t, newTable(spec).Evaluation(model).Env(), "AWS_ACCESS_KEY_ID=id")
	}
}

func TestBedrockCommandsGetEachCredentialUnderItsOwnName(t *testing.T) {
	t.Setenv("AWS_SESSION_TOKEN", "session")
	t.Setenv("ID", "id")
	t.Setenv("SECRET", "secret")
	assert.Contains(t, newTable(suite.Route{Provider: chat.Bedrock}).Evaluation(model).Env(), "AWS_SESSION_TOKEN=session")
	named := newTable(suite.Route{Provider: chat.Bedrock, AccessKeyIDEnv: "ID", SecretAccessKeyEnv: "SECRET"})
	assert.Subset(t, named.Evaluation(model).Env(), []string{"AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret"})
}

func TestScriptedRoute(t *testing.T) {
	modelReplies := []suite.Reply{{Model: "m", Match: "^hi", Text: "two words"}}
	routes := newTable(suite.Route{Provider: chat.Scripted, Replies: append([]suite.Reply{{Model: "other"}}, modelReplies...)})
	require.Empty(t, routes.Connect(t.Context(), "r", nil))
	evaluation := routes.Evaluation(model)
	response, _, err := evaluation.Call(t.Context(), chat.Request{Messages: []chat.Message{{Content: "a b"}, {Content: "hi"}}})
	require.NoError(t, err)
	assert.Equal(t, chat.Response{Text: "two words", Model: "m", Usage: &chat.Usage{InputTokens: 3, OutputTokens: 2}}, response)
	_, call, _ := evaluation.Call(t.Context(), chat.Request{Messages: []chat.Message{{Content: "hi"}, {Content: "bye"}}})
	assert.Equal(t, "HTTP 404: no scripted reply matches", call.Error)
	assert.Equal(t, &chat.Usage{}, call.Usage, "a refused call uses nothing")
	assert.Equal(t, modelReplies, evaluation.Identity().Replies)
}

func TestDialerReceivesRouteCredentials(t *testing.T) {
	for _, name := range []string{"ID", "SECRET", "TOKEN"} {
		t.Setenv(name, name[:1])
	}
	routes := newTable(suite.Route{Provider: chat.Bedrock, BaseURL: "u", Region: "eu", Profile: "p", DefaultChain: true, AccessKeyIDEnv: "ID", SecretAccessKeyEnv: "SECRET", SessionTokenEnv: "TOKEN"})
	var dialed []chat.Endpoint
	for range 2 {
		require.Empty(t, routes.Connect(t.Context(), "r", chat.Dialers{chat.Bedrock: func(_ context.Context, e chat.Endpoint) (chat.Client, error) {
			dialed = append(dialed, e)
			return func(context.Context, chat.Request) (chat.Response, error) { return chat.Response{}, nil }, nil
		}}))
	}
	assert.Equal(t, []chat.Endpoint{{BaseURL: "u", AWS: chat.AWS{Region: "eu", Profile: "p", DefaultChain: true, AccessKeyID: "I", SecretAccessKey: "S", SessionToken: "T"}}}, dialed)
	assert.Subset(t, routes.Evaluation(model).Env(), []string{"AWS_SESSION_TOKEN=T", "ANTHROPIC_BEDROCK_BASE_URL=u"})
	assert.Equal(t, []string{"r", "", ""}, []string{routes.FindCredentialOwner("TOKEN", ""), routes.FindCredentialOwner("TOKEN", "r"), routes.FindCredentialOwner("PATH", "")})
}

func TestRetryAfterDelaysRateLimitedCall(t *testing.T) {
	spec := suite.Route{RequestsPerMinute: new(30.0), MaxRetries: new(0)}
	times, _ := recordAttempts(t, spec, []time.Duration{0, second / 2, second}, nil, &chat.CallError{Status: 429, RetryAfter: 90 * second})
	assert.Equal(t, []time.Duration{0, 2 * second, 92 * second}, times)
}

func TestCanceledCallReturnsImmediately(t *testing.T) {
	callErr := &chat.CallError{Status: 500}
	for name, c := range map[string]struct {
		client   chat.Client
		expected error
	}{
		"in flight": {func(ctx context.Context, _ chat.Request) (chat.Response, error) {
			<-ctx.Done()
			return chat.Response{}, &chat.CallError{Message: "connection closed"}
		}, context.Canceled},
		"in its backoff": {func(context.Context, chat.Request) (chat.Response, error) { return chat.Response{}, callErr }, callErr},
		"in a pause": {func(context.Context, chat.Request) (chat.Response, error) {
			return chat.Response{}, &chat.CallError{Status: 429, RetryAfter: time.Minute}
		}, context.Canceled},
		"in a scripted delay": {nil, context.Canceled},
	} {
		synctest.Test(t, func(t *testing.T) {
			spec := suite.Route{Provider: chat.OpenAI}
			if c.client == nil {
				spec = suite.Route{Provider: chat.Scripted, Delay: suite.Duration(second), Replies: []suite.Reply{{Text: "late"}}}
			}
			routes, start := newTable(spec), time.Now()
			require.Empty(t, routes.Connect(t.Context(), "r", chat.Dialers{chat.OpenAI: func(context.Context, chat.Endpoint) (chat.Client, error) { return c.client, nil }}))
			ctx, interrupt := context.WithCancel(t.Context())
			time.AfterFunc(time.Millisecond, interrupt)
			_, _, err := routes.Evaluation(model).Call(ctx, chat.Request{Messages: []chat.Message{{}}})
			assert.ErrorIs(t, err, c.expected, name)
			assert.Equal(t, time.Millisecond, time.Since(start), name)
		})
	}
}

func TestEachMissingCredentialIsNamedUnderItsKey(t *testing.T) {
	t.Setenv("UNSET", "")
	assert.EqualError(t, newTable(suite.Route{AccessKeyIDEnv: "UNSET", SecretAccessKeyEnv: "UNSET", SessionTokenEnv: "UNSET"}).CheckCredentials("r"),
		`routes.r.access_key_id_env: the environment variable UNSET is not set
routes.r.secret_access_key_env: the environment variable UNSET is not set
routes.r.session_token_env: the environment variable UNSET is not set`)
}

func TestVariableNameIsNotMasked(t *testing.T) {
	for _, name := range []string{"my_key", "A_RATHER_LONG_NAME_OF_AN_UNSET_API_KEY"} {
		assert.ErrorContains(t, newTable(suite.Route{APIKeyEnv: name}).CheckCredentials("r"), name+" is not set")
	}
}

func TestBedrockReadsDefaultVariables(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	t.Setenv("AWS_SESSION_TOKEN", "session")
	var got chat.AWS
	require.Empty(t, newTable(suite.Route{Provider: chat.Bedrock}).Connect(t.Context(), "r", chat.Dialers{chat.Bedrock: func(_ context.Context, e chat.Endpoint) (chat.Client, error) {
		got = e.AWS
		return nil, nil
	}}))
	assert.Equal(t, chat.AWS{AccessKeyID: "id", SecretAccessKey: "secret", SessionToken: "session"}, got)
}

func TestOnlyThePassedVariablesThatAreKeysAreRedacted(t *testing.T) {
	t.Setenv("CHECK_TOKEN", "token-123")
	t.Setenv("PROJECT", "project-123")
	criterion := suite.Criterion{PassEnv: []string{"CHECK_TOKEN", "PROJECT"}}
	routes := route.NewTable(&suite.Suite{Tasks: []suite.Task{{Criteria: []suite.Criterion{criterion}}}})
	assert.Equal(t, "[redacted] project-123", routes.Redact("token-123 project-123"))
}

func TestPlaceholderIsNotACredential(t *testing.T) {
	t.Setenv("KEY", "ollama")
	t.Setenv("MODELS", "/var/ollama")
	assert.Empty(t, newTable(suite.Route{APIKeyEnv: "KEY"}).FindCredentialOwner("MODELS", ""))
}

func TestBackoffIsCapped(t *testing.T) {
	times, err := recordAttempts(t, suite.Route{MaxRetries: new(9)}, singleCall, slices.Repeat([]error{&chat.CallError{Status: 503}}, 9)...)
	require.NoError(t, err)
	assert.LessOrEqual(t, times[9]-times[8], 30*second)
}

func TestReplyWithoutModelMatchesEveryModel(t *testing.T) {
	replies := []suite.Reply{{Text: "anyone"}}
	routes := newTable(suite.Route{Provider: chat.Scripted, Replies: replies})
	require.Empty(t, routes.Connect(t.Context(), "r", nil))
	response, _, err := routes.Evaluation(model).Call(t.Context(), chat.Request{Messages: []chat.Message{{}}})
	require.NoError(t, err)
	assert.Equal(t, "anyone", response.Text)
	assert.Equal(t, replies, routes.Evaluation(model).Identity().Replies)
}

func TestCachedTokensArePricedOnce(t *testing.T) {
	routes := route.NewTable(&suite.Suite{Prices: map[string]suite.Price{"m": {Input: new(3.0), CachedInput: new(0.1), Output: new(0.0)}}})
	for _, input := range []int64{3, 0} {
		assert.Equal(t, new(0.0000003), routes.Evaluation(model).Record("", &chat.Usage{InputTokens: input, CachedInputTokens: 3}, nil).CostUSD)
	}
}

func TestUnusableResponseKeepsItsUsage(t *testing.T) {
	routes, usage := newTable(suite.Route{Provider: chat.OpenAI}), &chat.Usage{InputTokens: 7}
	require.Empty(t, routes.Connect(t.Context(), "r", chat.Dialers{chat.OpenAI: func(context.Context, chat.Endpoint) (chat.Client, error) {
		return func(context.Context, chat.Request) (chat.Response, error) {
			return chat.Response{Usage: usage}, errors.New("no choices")
		}, nil
	}}))
	_, call, _ := routes.Evaluation(model).Call(t.Context(), chat.Request{})
	assert.Equal(t, []any{usage, "no choices"}, []any{call.Usage, call.Error})
}
