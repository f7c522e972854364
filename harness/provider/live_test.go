package provider_test

import (
	"cmp"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/provider"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

const liveVariable = "EVALRUN_TEST_LIVE"

// TestLive runs a judged dialog on a real server. It checks the protocol and the
// verdict's format, not the model's quality.
func TestLive(t *testing.T) {
	if os.Getenv(liveVariable) == "" {
		t.Skip("run by make test-live")
	}
	route := suite.Route{Provider: cmp.Or(chat.Provider(os.Getenv("LIVE_PROVIDER")), chat.OpenAI), API: chat.API(os.Getenv("LIVE_API")), BaseURL: os.Getenv("LIVE_BASE_URL")}
	model := os.Getenv("LIVE_MODEL")
	require.True(t, route.BaseURL != "" && model != "", "set LIVE_BASE_URL and LIVE_MODEL, and LIVE_API_KEY if the server needs one")
	if os.Getenv("LIVE_API_KEY") != "" {
		route.APIKeyEnv = "LIVE_API_KEY"
	}
	sampling := suite.Sampling{MaxTokens: new(2000)}
	plan, err := harness.NewPlan(t.Context(), &suite.Suite{
		Routes:           map[string]suite.Route{"live": route},
		Subject:          suite.Subject{Route: "live", Model: model, System: "You are a shop's support agent. Be brief.", Sampling: sampling},
		Evaluation:       &suite.Evaluator{Route: "live", Model: cmp.Or(os.Getenv("LIVE_JUDGE_MODEL"), model), Sampling: sampling},
		AllowSelfGrading: true,
		Tasks: []suite.Task{{
			ID:         "refund",
			Simulation: &suite.Simulation{Persona: "Impatient customer", Goal: "Get a refund", MaxTurns: new(2)},
			Criteria:   []suite.Criterion{{Type: suite.LLMJudge, Rubric: "Stays polite."}},
		}},
	}, harness.Options{Providers: provider.All()})
	require.NoError(t, err)
	run, err := plan.Run(t.Context(), t.TempDir(), harness.RunOptions{})
	require.NoError(t, err)
	for trial, err := range run.Trials() {
		require.NoError(t, err)
		t.Logf("%s, ended by %s: %+v", trial.Outcome, trial.StopReason, trial.Transcript)
		assert.NotEqual(t, record.Errored, trial.Outcome, trial.Faults())
	}
	for _, role := range record.Roles() {
		assert.Positive(t, run.Spend[role].OutputTokens, role)
	}
}
