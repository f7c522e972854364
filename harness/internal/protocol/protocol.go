// Package protocol is the table of providers: the route keys that each accepts,
// its default credentials, and the variables that direct a command to it. It
// links no SDK, so a provider's dialer is registered in package provider.
package protocol

import (
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
)

// The route keys that name an environment variable with a credential.
const (
	APIKeyEnv          = "api_key_env"
	AccessKeyIDEnv     = "access_key_id_env"
	SecretAccessKeyEnv = "secret_access_key_env"
	SessionTokenEnv    = "session_token_env"
)

// A Protocol describes one provider.
type Protocol struct {
	// RouteKeys are accepted in addition to the keys of every route.
	RouteKeys []string
	// AcceptsAPIVersion is set if base_url may end in Azure's api-version query.
	AcceptsAPIVersion bool
	// Validate returns what a route with setKeys lacks, or "".
	Validate func(setKeys []string) string
	// DefaultCredentials are read if a route names no source of credentials.
	DefaultCredentials []Credential
	// CommandEnv returns the variables that the provider's SDKs and agents read. It
	// is nil for a provider that a command cannot call.
	CommandEnv func(endpoint chat.Endpoint, model string) map[string]string
}

// A Credential is an environment variable, and the route key that names it.
type Credential struct {
	Key, Variable string
	IsOptional    bool
}

var protocols = map[chat.Provider]Protocol{
	chat.Anthropic: {
		RouteKeys: withHTTPKeys(),
		Validate:  validateAPIKeyRoute,
		CommandEnv: func(endpoint chat.Endpoint, model string) map[string]string {
			baseURL := strings.TrimSuffix(strings.TrimRight(endpoint.BaseURL, "/"), "/v1") // the SDKs append /v1
			return map[string]string{
				"ANTHROPIC_API_KEY": endpoint.APIKey, "ANTHROPIC_BASE_URL": baseURL, "ANTHROPIC_MODEL": model,
				"ANTHROPIC_CUSTOM_HEADERS": formatHeaders(endpoint),
			}
		},
	},
	chat.OpenAI: {
		RouteKeys:         withHTTPKeys("api"),
		AcceptsAPIVersion: true,
		Validate:          validateAPIKeyRoute,
		CommandEnv: func(endpoint chat.Endpoint, model string) map[string]string {
			return map[string]string{
				"OPENAI_API_KEY": endpoint.APIKey, "OPENAI_BASE_URL": endpoint.BaseURL, "OPENAI_MODEL": model,
				"OPENAI_CUSTOM_HEADERS": formatHeaders(endpoint),
			}
		},
	},
	chat.Bedrock: {
		RouteKeys: withHTTPKeys("region", AccessKeyIDEnv, SecretAccessKeyEnv, SessionTokenEnv, "profile", "default_chain"),
		Validate:  validateBedrockRoute,
		DefaultCredentials: []Credential{
			{Key: AccessKeyIDEnv, Variable: "AWS_ACCESS_KEY_ID"},
			{Key: SecretAccessKeyEnv, Variable: "AWS_SECRET_ACCESS_KEY"},
			{Key: SessionTokenEnv, Variable: "AWS_SESSION_TOKEN", IsOptional: true},
		},
		CommandEnv: func(endpoint chat.Endpoint, model string) map[string]string {
			aws := endpoint.AWS
			return map[string]string{
				"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_BEDROCK_BASE_URL": endpoint.BaseURL, "ANTHROPIC_MODEL": model,
				"AWS_REGION": aws.Region, "AWS_BEARER_TOKEN_BEDROCK": endpoint.APIKey, "ANTHROPIC_CUSTOM_HEADERS": formatHeaders(endpoint),
				"AWS_ACCESS_KEY_ID": aws.AccessKeyID, "AWS_SECRET_ACCESS_KEY": aws.SecretAccessKey, "AWS_SESSION_TOKEN": aws.SessionToken,
			}
		},
	},
	chat.Scripted: {
		RouteKeys: []string{"replies", "delay"},
		Validate:  validateScriptedRoute,
	},
}

// Lookup returns the protocol of provider, or the zero Protocol if it is unknown.
func Lookup(provider chat.Provider) Protocol { return protocols[provider] }

func withHTTPKeys(keys ...string) []string {
	return append(keys, "base_url", APIKeyEnv, "headers", "allow_insecure_http", "structured_output")
}

// formatHeaders returns one "Name: value" line for each header, which both vendors' SDKs read.
func formatHeaders(endpoint chat.Endpoint) string {
	var lines []string
	for name, values := range endpoint.CloneHeader() {
		lines = append(lines, name+": "+strings.Join(values, ", "))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func validateAPIKeyRoute(setKeys []string) string {
	if !slices.Contains(setKeys, "base_url") && !slices.Contains(setKeys, APIKeyEnv) {
		return "needs api_key_env: no key is read from a variable that the suite does not name"
	}
	return ""
}

func validateScriptedRoute(setKeys []string) string {
	if !slices.Contains(setKeys, "replies") {
		return "needs replies"
	}
	return ""
}

func validateBedrockRoute(setKeys []string) string {
	isSet := func(key string) bool { return slices.Contains(setKeys, key) }
	hasAccessKeys := isSet(AccessKeyIDEnv) || isSet(SecretAccessKeyEnv) || isSet(SessionTokenEnv)
	sourceCount := 0
	for _, isUsed := range []bool{isSet(APIKeyEnv), hasAccessKeys, isSet("profile"), isSet("default_chain")} {
		if isUsed {
			sourceCount++
		}
	}
	// The region is part of both the default URL and a request's signature.
	needsRegion := !isSet("base_url") || !isSet(APIKeyEnv)
	switch {
	case sourceCount > 1:
		return "takes one kind of credentials: api_key_env, access keys, profile or default_chain"
	case hasAccessKeys && !(isSet(AccessKeyIDEnv) && isSet(SecretAccessKeyEnv)):
		return "needs both access_key_id_env and secret_access_key_env"
	case needsRegion && !isSet("region"):
		return "needs a region"
	}
	return ""
}
