package route

import (
	"cmp"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/protocol"
	"github.com/evalvet/evalvet/harness/suite"
)

// A credential is a variable of a route, with its value.
type credential struct {
	protocol.Credential
	value string
	// isPublic is set for a header's value that is not redacted, such as a team's name.
	isPublic bool
}

func readCredentials(spec suite.Route) []credential {
	variables := slices.DeleteFunc([]protocol.Credential{
		{Key: protocol.APIKeyEnv, Variable: spec.APIKeyEnv},
		{Key: protocol.AccessKeyIDEnv, Variable: spec.AccessKeyIDEnv},
		{Key: protocol.SecretAccessKeyEnv, Variable: spec.SecretAccessKeyEnv},
		{Key: protocol.SessionTokenEnv, Variable: spec.SessionTokenEnv},
	}, func(named protocol.Credential) bool { return named.Variable == "" })
	if len(variables) == 0 && !usesAWSConfig(spec) {
		variables = protocol.Lookup(spec.Provider).DefaultCredentials
	}
	var credentials []credential
	for _, named := range variables {
		credentials = append(credentials, credential{Credential: named, value: strings.TrimSpace(os.Getenv(named.Variable))})
	}
	return credentials
}

func usesAWSConfig(spec suite.Route) bool { return spec.Profile != "" || spec.DefaultChain }

func (c *Client) getCredential(key string) string {
	for _, credential := range c.credentials {
		if credential.Key == key {
			return credential.value
		}
	}
	return ""
}

func (c *Client) hasCredential(variable, value string) bool {
	return slices.ContainsFunc(c.credentials, func(own credential) bool {
		return !own.isPublic && (own.Variable == variable || isSecret(own.value) && strings.Contains(value, own.value))
	})
}

func (c *Client) buildEndpoint() chat.Endpoint {
	endpoint := chat.Endpoint{BaseURL: c.spec.BaseURL, API: c.spec.API, APIKey: c.getCredential(protocol.APIKeyEnv), AWS: chat.AWS{
		Region: c.spec.Region, Profile: c.spec.Profile, DefaultChain: c.spec.DefaultChain,
		AccessKeyID: c.getCredential(protocol.AccessKeyIDEnv), SecretAccessKey: c.getCredential(protocol.SecretAccessKeyEnv), SessionToken: c.getCredential(protocol.SessionTokenEnv),
	}}
	if len(c.header) > 0 {
		endpoint.Header = new(c.Header())
	}
	return endpoint
}

// sendsCredentialsUnencrypted reports whether a credential would cross a network in plain text.
func (c *Client) sendsCredentialsUnencrypted() bool {
	parsed, err := url.Parse(c.spec.BaseURL)
	if err != nil || parsed.Scheme != "http" {
		return false
	}
	address, err := netip.ParseAddr(parsed.Hostname())
	isLoopback := err == nil && address.IsLoopback() || strings.EqualFold(parsed.Hostname(), "localhost")
	return !isLoopback && (len(c.credentials) > 0 || usesAWSConfig(c.spec))
}

// ServesCommands reports whether environment variables can direct a command to the
// route. An AWS profile is stored in a home directory that commands cannot read.
func (c *Client) ServesCommands() bool {
	return protocol.Lookup(c.spec.Provider).CommandEnv != nil && !usesAWSConfig(c.spec)
}

// Env returns the variables that direct a command to this route and no other.
func (t target) Env() []string {
	variables := map[string]string{}
	if commandEnv := protocol.Lookup(t.spec.Provider).CommandEnv; commandEnv != nil {
		variables = commandEnv(t.buildEndpoint(), t.model)
	}
	variables["EVALRUN_MODEL"], variables["EVALRUN_BASE_URL"] = t.model, t.spec.BaseURL
	for _, c := range t.credentials {
		variables[c.Variable] = c.value
	}
	var env []string
	for name, value := range variables {
		if name != "" && value != "" {
			env = append(env, name+"="+value)
		}
	}
	slices.Sort(env)
	return env
}

var secretName = regexp.MustCompile(`(?i)key|token|secret|password|credential`)

// listPassedSecrets returns the keys that commands get through pass_env.
func listPassedSecrets(s *suite.Suite) []string {
	var names, secrets []string
	for i, task := range s.Tasks {
		for _, layered := range s.Layer(i) {
			for _, program := range append(layered.Subject.ToolPrograms(), layered.Subject.Program) {
				names = append(names, program.PassEnv...)
			}
		}
		for _, criterion := range task.Criteria {
			names = append(names, criterion.PassEnv...)
		}
	}
	for _, name := range names {
		if secretName.MatchString(name) {
			secrets = append(secrets, os.Getenv(name))
		}
	}
	return secrets
}

// listProxyPasswords returns the passwords in the proxy settings, which agents inherit.
func listProxyPasswords() []string {
	var passwords []string
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"} {
		if proxy, err := url.Parse(os.Getenv(name)); err == nil && proxy.User != nil {
			password, _ := proxy.User.Password()
			_, encodedPassword, _ := strings.Cut(proxy.User.String(), ":")
			passwords = append(passwords, password, encodedPassword)
		}
	}
	return passwords
}

// placeholder matches the dummy keys of servers that require none, such as EMPTY or
// ollama. Redacting such a word from an answer would change its grade.
var placeholder = regexp.MustCompile(`^(.{0,5}|[A-Za-z]{0,8})$`)

func isSecret(value string) bool { return !placeholder.MatchString(value) }

func newRedactor(values []string) *strings.Replacer {
	// Longer keys come first, because one key may be a prefix of another.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if isSecret(value) {
			pairs = append(pairs, value, "[redacted]")
		}
	}
	return strings.NewReplacer(pairs...)
}
