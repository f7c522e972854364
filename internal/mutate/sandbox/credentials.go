package sandbox

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/lexicon"
)

// credentialValue matches the key formats of common providers, which are secrets under any name.
var credentialValue = regexp.MustCompile(`^["']?(Bearer )?(sk-|sk_live_|gsk_|xai-|hf_|gh[pousr]_|github_pat_|glpat-|AIza)[\w-]{20,}`)

// isCredential reports whether a variable looks like a secret. With one, a test might call a paid
// model once per mutant, and a mutant might use it for anything that it permits.
func isCredential(name, value string) bool {
	if strings.Trim(value, "\"' \t\r") == "" {
		return false
	}
	words := lexicon.Split(name)
	for i, word := range words {
		hasOtherMeaning := i > 0 && lexicon.NonCredentialQualifiers.Contains(words[i-1])
		isProperty := i+1 < len(words) && lexicon.NonCredentialSuffixes.Contains(words[i+1])
		if lexicon.CredentialNouns.Contains(word) && !hasOtherMeaning && !isProperty {
			return true
		}
	}
	return credentialValue.MatchString(value)
}

// withholdCredential reports whether tests must not get the variable, and records its name if so.
func (s *Sandbox) withholdCredential(name, value string) bool {
	if !isCredential(name, value) || slices.Contains(s.config.PassEnv, name) {
		return false
	}
	s.WithheldCredentials = append(s.WithheldCredentials, name)
	return true
}

// isDotenv reports whether tests may load the user's own keys from a file, as opposed to a fixture.
// path is relative to its root.
func isDotenv(path string, isIgnored bool) bool {
	name := filepath.Base(path)
	isConventional := name == ".env" || strings.HasPrefix(name, ".envrc") || strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-")
	if !isConventional && filepath.Ext(name) != ".env" {
		return false
	}
	// A file that git ignores is the user's own, wherever it is.
	isFixture := strings.Contains("/"+filepath.ToSlash(path), "/testdata/") || lexicon.TemplateFileWords.MatchesAnyWord(name)
	return isIgnored || isConventional && !isFixture
}

// dotenvAssignment matches a line that sets a variable. A quoted value may span lines.
var dotenvAssignment = regexp.MustCompile(`(?m)^[\x{feff} \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*((?:"(?:\\.|[^"\\])*"|'[^']*')?.*)$`)

// redactDotenv returns the content of a dotenv file without its credentials.
func (s *Sandbox) redactDotenv(content []byte) []byte {
	return dotenvAssignment.ReplaceAllFunc(content, func(assignment []byte) []byte {
		match := dotenvAssignment.FindSubmatch(assignment)
		if s.withholdCredential(string(match[1]), string(match[2])) {
			return nil
		}
		return assignment
	})
}
