package route

import (
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/internal/protocol"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

var (
	variableReference = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)\}`)
	secretHeaderName  = regexp.MustCompile(`(?i)auth|key|token|secret|password|credential|cookie`)
)

// readHeaders expands each ${NAME} in the route's headers. It also returns the
// variables, and the literal values of headers that carry credentials.
func readHeaders(spec suite.Route) (http.Header, []credential) {
	// A value this long is not a word that an answer contains by chance.
	const minOpaqueLength = 16
	header := http.Header{}
	var credentials []credential
	for _, name := range slices.Sorted(maps.Keys(spec.Headers)) {
		template, key, isSecretHeader := spec.Headers[name], "headers."+name, secretHeaderName.MatchString(name)
		expanded := variableReference.ReplaceAllStringFunc(template, func(reference string) string {
			variable := variableReference.FindStringSubmatch(reference)[1]
			value := strings.TrimSpace(os.Getenv(variable))
			isPublic := !isSecretHeader && !secretName.MatchString(variable) && len(value) < minOpaqueLength
			credentials = append(credentials, credential{protocol.Credential{Key: key, Variable: variable}, value, isPublic})
			return value
		})
		if words := strings.Fields(template); isSecretHeader && expanded == template && len(words) > 0 {
			credentials = append(credentials, credential{Credential: protocol.Credential{Key: key}, value: words[len(words)-1]})
		}
		header.Set(name, expanded)
	}
	return header, credentials
}

// hashHeaders returns the part of the headers that can change an answer, such as
// a beta feature or a gateway's routing. Credentials and variables' values are
// left out, so that rotating a key does not change a fingerprint.
func hashHeaders(spec suite.Route) map[string]string {
	hashes := map[string]string{}
	for name, template := range spec.Headers {
		if !secretHeaderName.MatchString(name) {
			hashes[strings.ToLower(name)] = record.Hash(template)
		}
	}
	return hashes
}

// Header returns the route's headers, with their variables expanded.
func (c *Client) Header() http.Header { return c.header.Clone() }
