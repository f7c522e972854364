package route

import (
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// A Table holds a suite's routes. It reads the environment once, when it is made.
type Table struct {
	suite    *suite.Suite
	clients  map[string]*Client
	secrets  []string
	redactor *strings.Replacer
}

// NewTable calls nothing, and needs no key to be set until [Table.Connect].
func NewTable(s *suite.Suite) *Table {
	t := &Table{suite: s, clients: map[string]*Client{}}
	t.addSecrets(append(listPassedSecrets(s), listProxyPasswords()...))
	for name, spec := range s.Routes {
		t.clients[name] = t.addClient(name, spec)
	}
	return t
}

// AddEndpoint returns the client of an HTTP endpoint that is not a route, such as an
// HTTP subject, and its problems under key. Its credentials are redacted from then
// on. Call it only while planning: it is not safe for concurrent use.
func (t *Table) AddEndpoint(key suite.Key, spec suite.Route) (*Client, suite.Problems) {
	client := t.addClient("", spec)
	return client, t.checkClientCredentials(key, client)
}

func (t *Table) addClient(name string, spec suite.Route) *Client {
	client := newClient(name, spec)
	var secrets []string
	for _, credential := range client.credentials {
		if !credential.isPublic {
			secrets = append(secrets, credential.value)
		}
	}
	t.addSecrets(secrets)
	return client
}

func (t *Table) addSecrets(secrets []string) {
	t.secrets = append(t.secrets, secrets...)
	t.redactor = newRedactor(t.secrets)
}

// Subject returns the route of the model under test. A command or a function
// may have none, and its route then has no name.
func (t *Table) Subject(s suite.Subject) Subject {
	return Subject{t.resolveTarget(s.Route, s.Model, s.Sampling)}
}

// Evaluation returns the route of a judge or of a simulated user.
func (t *Table) Evaluation(e suite.Evaluator) Evaluation {
	return Evaluation{t.resolveTarget(e.Route, e.Model, e.Sampling)}
}

func (t *Table) resolveTarget(route, model string, sampling suite.Sampling) target {
	resolved := target{Client: t.clients[route], model: model, sampling: sampling, table: t}
	if resolved.Client == nil {
		resolved.Client = newClient("", suite.Route{})
	}
	// The fingerprint reports params that cannot be encoded.
	if encoded, err := json.Marshal(sampling); err == nil && string(encoded) != "{}" {
		resolved.samplingHash = record.Hash(t.Redact(string(encoded)))
	}
	for _, name := range []string{model, route + "/" + model} {
		if price, ok := t.suite.Prices[name]; ok {
			resolved.price = &price
		}
	}
	return resolved
}

// CheckCredentials returns a problem for each unset variable that the named route needs, and
// for credentials that it would send unencrypted.
func (t *Table) CheckCredentials(name string) suite.Problems {
	if client := t.clients[name]; client != nil {
		return t.checkClientCredentials(suite.Key("routes").Dot(name), client)
	}
	return nil
}

func (t *Table) checkClientCredentials(key suite.Key, client *Client) suite.Problems {
	var problems suite.Problems
	for _, credential := range client.credentials {
		if credential.value == "" && !credential.IsOptional {
			problems = append(problems, t.suite.Problem(key.Dot(credential.Key), "the environment variable %s is not set", maskVariableName(credential.Variable)))
		}
	}
	if client.sendsCredentialsUnencrypted() && !client.spec.AllowInsecureHTTP {
		problems = append(problems, t.suite.Problem(key, "credentials would be sent unencrypted to a host that is not loopback: use https://, or set allow_insecure_http: true if you trust the network"))
	}
	return problems
}

// maskVariableName keeps a key that was pasted instead of a variable's name out of CI
// logs.
func maskVariableName(variable string) string {
	const maxVariableNameLength = 24
	if variable != strings.ToUpper(variable) && (len(variable) > maxVariableNameLength || strings.Contains(variable, "-")) {
		return variable[:min(3, len(variable))] + "…"
	}
	return variable
}

// Connect makes the named route ready for calls from the harness.
func (t *Table) Connect(ctx context.Context, name string, dialers chat.Dialers) suite.Problems {
	c := t.clients[name]
	if c == nil || c.client != nil {
		return nil
	}
	dial := dialers[c.spec.Provider]
	if c.spec.Provider == chat.Scripted {
		dial = newScriptedDialer(c.spec)
	}
	key := suite.Key("routes").Dot(name)
	if dial == nil {
		return suite.Problems{t.suite.Problem(key.Dot("provider"), "harness.Options.Providers has no dialer for %q; provider.All() has every one", c.spec.Provider)}
	}
	var err error
	c.client, err = dial(ctx, c.buildEndpoint())
	if err != nil {
		return suite.Problems{t.suite.Problem(key, "%v", err)}
	}
	return nil
}

// FindCredentialOwner returns a route, other than own, whose credential the variable is or
// contains. It returns "" if there is none.
func (t *Table) FindCredentialOwner(variable, own string) string {
	hasCredential := func(c *Client) bool { return c != nil && c.hasCredential(variable, os.Getenv(variable)) }
	owner := ""
	for name, c := range t.clients {
		if hasCredential(c) && !hasCredential(t.clients[own]) {
			owner = max(owner, name)
		}
	}
	return owner
}

// Redact removes every route's credentials from text.
func (t *Table) Redact(text string) string { return t.redactor.Replace(text) }
