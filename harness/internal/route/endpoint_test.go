package route_test

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/route"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// connectClient returns the model m, at $1 per input token, on an OpenAI route that calls client.
func connectClient(t *testing.T, spec suite.Route, client chat.Client) route.Evaluation {
	spec.Provider = chat.OpenAI
	table := route.NewTable(&suite.Suite{Routes: map[string]suite.Route{"r": spec}, Prices: map[string]suite.Price{"m": {Input: new(1e6), Output: new(0.0)}}})
	dial := func(context.Context, chat.Endpoint) (chat.Client, error) { return client, nil }
	require.Empty(t, table.Connect(t.Context(), "r", chat.Dialers{chat.OpenAI: dial}))
	return table.Evaluation(model)
}

func TestCredentialsOverRemoteHTTPAreRejected(t *testing.T) {
	t.Setenv("KEY", "k")
	for baseURL, isRejected := range map[string]bool{
		"http://gateway.example/v1": true, "HTTP://10.0.0.1": true, "http://127.0.0.1.example": true, "http://localhost.example": true,
		"https://gateway.example": false, "http://127.0.0.2:1": false, "http://[::1]:1": false, "http://localhost:1": false,
	} {
		for _, spec := range []suite.Route{
			{APIKeyEnv: "KEY"}, {Headers: map[string]string{"X-Team": "${KEY}"}}, {Headers: map[string]string{"Authorization": "Bearer k"}}, {Profile: "p"},
		} {
			spec.BaseURL = baseURL
			assert.Equal(t, isRejected, len(newTable(spec).CheckCredentials("r")) > 0, "%+v", spec)
			spec.AllowInsecureHTTP = true
			assert.Empty(t, newTable(spec).CheckCredentials("r"))
		}
		assert.Empty(t, newTable(suite.Route{BaseURL: baseURL, Headers: map[string]string{"X-Team": "evals"}}).CheckCredentials("r"), "it has no credentials")
	}
}

func TestHeadersExpandVariablesAndRedactSecrets(t *testing.T) {
	t.Setenv("GATEWAY", "secret-1")
	t.Setenv("TEAM", "engineering")
	t.Setenv("UNSET", "")
	spec := suite.Route{Provider: chat.Anthropic, Headers: map[string]string{"authorization": "Bearer ${GATEWAY}", "X-Team": "${TEAM}", "X-Key": "literal-2"}}
	table := newTable(spec)
	evaluation := table.Evaluation(model)
	assert.Equal(t, "Bearer secret-1", evaluation.Header().Get("Authorization"))
	assert.Equal(t, "[redacted] engineering [redacted]", table.Redact("secret-1 engineering literal-2"))
	assert.Equal(t, map[string]string{"x-team": record.Hash("${TEAM}")}, evaluation.Identity().Headers)
	assert.Contains(t, evaluation.Env(), "ANTHROPIC_CUSTOM_HEADERS=Authorization: Bearer secret-1\nX-Key: literal-2\nX-Team: engineering")
	assert.Equal(t, []string{"r", ""}, []string{table.FindCredentialOwner("GATEWAY", ""), table.FindCredentialOwner("TEAM", "")})

	t.Setenv("AGENT_TOKEN", "secret-3")
	_, problems := table.AddEndpoint("subject.http", suite.Route{Headers: map[string]string{"A": "${AGENT_TOKEN}", "B": "${UNSET}"}})
	assert.EqualError(t, problems, "subject.http.headers.B: the environment variable UNSET is not set")
	assert.Equal(t, "[redacted] [redacted]", table.Redact("secret-1 secret-3"))
}

func TestTimeoutMakesCostUnknown(t *testing.T) {
	for maxRetries, expectedKnownCost := range []float64{0, 3} {
		synctest.Test(t, func(t *testing.T) {
			isFirstAttempt := true
			evaluation := connectClient(t, suite.Route{MaxRetries: &maxRetries}, func(ctx context.Context, _ chat.Request) (chat.Response, error) {
				if isFirstAttempt {
					isFirstAttempt = false
					<-ctx.Done()
					return chat.Response{}, ctx.Err()
				}
				return chat.Response{Usage: &chat.Usage{InputTokens: 3}}, nil
			})
			_, call, _ := evaluation.Call(t.Context(), chat.Request{})
			var spend record.Spend
			spend.Add(call)
			assert.Nil(t, spend.CostUSD)
			assert.Equal(t, []any{1, maxRetries, expectedKnownCost}, []any{spend.Unmetered, spend.Retries, spend.KnownCostUSD})
		})
	}
}

func TestErrorNamesTheKeyThatFixesIt(t *testing.T) {
	for message, expected := range map[string]string{
		"output_config.format: Extra inputs are not permitted": "set structured_output: false on the route r",
		"Function tools are supported only in /v1/responses":   "set api: responses on the route r",
		"Missing api-version": "?api-version=VERSION",
	} {
		evaluation := connectClient(t, suite.Route{}, func(context.Context, chat.Request) (chat.Response, error) {
			return chat.Response{}, &chat.CallError{Status: 400, Message: message}
		})
		_, _, err := evaluation.Call(t.Context(), chat.Request{Schema: json.RawMessage("{}")})
		assert.ErrorContains(t, err, expected)
	}
}

func TestSchemaIsOmittedAndInlineReasoningIsSplit(t *testing.T) {
	evaluation := connectClient(t, suite.Route{StructuredOutput: new(false)}, func(_ context.Context, request chat.Request) (chat.Response, error) {
		assert.Nil(t, request.Schema)
		return chat.Response{Text: "<think>r", CutOff: true}, nil
	})
	response, _, err := evaluation.Call(t.Context(), chat.Request{Schema: json.RawMessage("{}")})
	require.NoError(t, err)
	assert.Equal(t, []any{"", "r", chat.TokenLimit}, []any{response.Text, response.Reasoning, response.Finish})
	assert.Contains(t, response.FinishDetail, "raise max_tokens")
	assert.True(t, evaluation.Identity().OmitsSchema)
}
