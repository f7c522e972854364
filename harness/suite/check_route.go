package suite

import (
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/protocol"
)

const maxRetries = 100

var commonRouteKeys = []string{"provider", "requests_per_minute", "max_retries", "timeout"}

var azureVersionQuery = regexp.MustCompile(`\?api-version=[\w.-]+$`)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (c *validator) checkRoute(key Key, r Route) {
	if !checkEnum(c, key.Dot("provider"), r.Provider, chat.Providers()...) {
		return
	}
	if len(r.Replies) == 0 {
		r.Replies = nil // An empty list counts as unset.
	}
	provider, keys := protocol.Lookup(r.Provider), listSetKeys(r)
	if problem := provider.Validate(keys); problem != "" {
		c.addProblem(key, "%s", problem)
	}
	c.rejectKeys(key.Dot, "the provider "+string(r.Provider), without(keys, slices.Concat(provider.RouteKeys, commonRouteKeys)))
	// Neither message repeats the value, which may be a key pasted in by mistake.
	baseURL := r.BaseURL
	if provider.AcceptsAPIVersion {
		baseURL = azureVersionQuery.ReplaceAllString(baseURL, "")
	}
	if r.BaseURL != "" && !isValidBaseURL(baseURL) {
		c.addProblem(key.Dot("base_url"), "must be an http:// or https:// address with no password, and no query other than Azure's api-version")
	}
	if r.API != "" {
		checkEnum(c, key.Dot("api"), r.API, chat.ChatCompletions, chat.Responses)
	}
	c.checkHeaders(key.Dot("headers"), r.Headers)
	for name, variable := range map[string]string{"api_key_env": r.APIKeyEnv, "access_key_id_env": r.AccessKeyIDEnv, "secret_access_key_env": r.SecretAccessKeyEnv, "session_token_env": r.SessionTokenEnv} {
		if variable != "" && !variableName.MatchString(variable) {
			c.addProblem(key.Dot(name), "must be the name of an environment variable, not its value")
		}
	}
	for i, reply := range r.Replies {
		if _, err := regexp.Compile(reply.Match); err != nil {
			c.addProblem(key.At("replies", i).Dot("match"), "%v", err)
		}
	}
	checkRange(c, key.Dot("requests_per_minute"), r.RequestsPerMinute, 0.01, math.MaxFloat64)
	checkRange(c, key.Dot("max_retries"), r.MaxRetries, 0, maxRetries)
}

var (
	headerName = regexp.MustCompile(`^[\w!#$%&'*+.^|~-]+$`)
	// unexpandedReference matches $NAME, a malformed ${…} and a template, each of which would be sent literally.
	unexpandedReference = regexp.MustCompile(`\$[A-Z_]{2}|\$\{[^A-Za-z_]|\$\{\w*([^\w}]|$)|\{\{`)
)

// checkHeaders never repeats a value, which may be a credential.
func (c *validator) checkHeaders(key Key, headers map[string]string) {
	for name, value := range headers {
		switch {
		case !headerName.MatchString(name):
			c.addProblem(key.Dot(name), "is not a valid header name")
		case strings.ContainsFunc(value, unicode.IsControl):
			c.addProblem(key.Dot(name), "must be one line, with no control characters")
		case unexpandedReference.MatchString(value):
			c.addProblem(key.Dot(name), "an environment variable is written ${NAME}")
		}
	}
}

func isValidBaseURL(baseURL string) bool {
	parsed, err := url.Parse(baseURL)
	if err != nil {
		return false
	}
	isHTTP := parsed.Scheme == "http" || parsed.Scheme == "https"
	return isHTTP && parsed.Host != "" && parsed.User == nil && !strings.ContainsAny(baseURL, "?#")
}

func without(names, excluded []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(excluded, name) })
}
