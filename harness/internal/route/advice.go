package route

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/protocol"
)

var (
	schemaRejection     = regexp.MustCompile(`(?i)output_config|output.?format|response.?format|text\.format|schema|structured`)
	responsesOnlyModel  = regexp.MustCompile(`(?i)/responses|responses api`)
	missingAzureVersion = regexp.MustCompile(`(?i)api.version`)
)

// addAdvice adds the route key that avoids err, if the endpoint rejected a feature of request.
func (t target) addAdvice(err error, request chat.Request) error {
	callErr, isCallError := errors.AsType[*chat.CallError](err)
	if !isCallError || callErr.Transient() {
		return err
	}
	provider, baseURL := protocol.Lookup(t.spec.Provider), t.spec.BaseURL
	needsAzureVersion := strings.Contains(baseURL, "/openai/deployments/") || missingAzureVersion.MatchString(callErr.Message)
	switch {
	case request.Schema != nil && schemaRejection.MatchString(callErr.Message):
		return fmt.Errorf("%w; if %s does not accept a JSON Schema, set structured_output: false on the route %s", err, t.model, t.name)
	case slices.Contains(provider.RouteKeys, "api") && t.spec.API != chat.Responses && responsesOnlyModel.MatchString(callErr.Message):
		return fmt.Errorf("%w; set api: responses on the route %s", err, t.name)
	case provider.AcceptsAPIVersion && needsAzureVersion && !strings.Contains(baseURL, "?"):
		return fmt.Errorf("%w; for Azure, end the base_url of the route %s with ?api-version=VERSION", err, t.name)
	}
	return err
}

// describeFinish says why a message is incomplete, and which key prevents it.
func describeFinish(finish chat.FinishReason) string {
	switch finish {
	case chat.TokenLimit:
		return "the answer reached the token limit, which includes reasoning; raise max_tokens"
	case chat.Refusal:
		return "the model or a content filter refused the request"
	}
	return ""
}
