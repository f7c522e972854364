// Package modelname recognizes one model under the names that vendors, cloud
// platforms and gateways give it.
package modelname

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

var (
	// platformPrefix matches "openai/", an ARN's path, and Bedrock's "us.anthropic.".
	platformPrefix = regexp.MustCompile(`^(?:.*/)?(?:[a-z-]+\.)*([a-z])`)
	// aliasSuffix matches what selects a default version, a context size or a service tier.
	aliasSuffix = regexp.MustCompile(`([-:@]latest|@default|:(free|nitro|floor|online|thinking|\d+k)|\[\d+[km]\]|\.gguf|[-.]0)$`)
	// snapshotSuffix matches a date, in full or in part, and Google's "-002".
	snapshotSuffix = regexp.MustCompile(`[-@](\d{4}-\d\d-\d\d|\d\d-\d{4}|\d{8}|\d{4}|0\d\d)$`)
	revisionSuffix = regexp.MustCompile(`-v(\d+)(?::\d+)?$`)
	token          = regexp.MustCompile(`[a-z]+|\d[a-z\d]*|[^\x00-\x7f]+`)
)

// A name is a model's name without its platform's packaging.
type name struct {
	base string
	// snapshot and revision are empty in an alias, which may resolve to any of them.
	snapshot, revision string
}

// Equal reports whether a and b can name the same model. An alias equals each of
// its snapshots, and two different snapshots are different models.
func Equal(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	first, second := parseWithCache(a), parseWithCache(b)
	isSameSnapshot := strings.HasSuffix(first.snapshot, second.snapshot) || strings.HasSuffix(second.snapshot, first.snapshot)
	isSameRevision := first.revision == second.revision || first.revision == "" || second.revision == ""
	return first.base == second.base && isSameSnapshot && isSameRevision
}

var (
	parsedNames     sync.Map
	parsedNameCount atomic.Int64
)

// parseWithCache exists because every trial compares the same few served names.
func parseWithCache(text string) name {
	if parsed, isCached := parsedNames.Load(text); isCached {
		return parsed.(name)
	}
	const maxCachedNames = 1024 // A server may send another name with each response.
	parsed := parse(text)
	if parsedNameCount.Add(1) <= maxCachedNames {
		parsedNames.Store(text, parsed)
	}
	return parsed
}

func parse(text string) name {
	text = platformPrefix.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "$1")
	var parsed name
	for previous := ""; text != previous; {
		previous = text
		text = aliasSuffix.ReplaceAllString(text, "")
		text = cutSuffix(text, snapshotSuffix, &parsed.snapshot)
		text = cutSuffix(text, revisionSuffix, &parsed.revision)
	}
	// Version numbers go last, because gateways also write claude-sonnet-4-5 as claude-4.5-sonnet.
	tokens := token.FindAllString(text, -1)
	isNumber := func(token string) bool { return strings.Trim(token, "0123456789") == "" }
	words := slices.DeleteFunc(slices.Clone(tokens), isNumber)
	numbers := slices.DeleteFunc(tokens, func(token string) bool { return !isNumber(token) })
	parsed.base = strings.Join(append(words, numbers...), " ")
	return parsed
}

// cutSuffix moves the digits of suffix from text to value, unless value is already set.
func cutSuffix(text string, suffix *regexp.Regexp, value *string) string {
	match := suffix.FindStringSubmatch(text)
	if match == nil || *value != "" {
		return text
	}
	*value = strings.ReplaceAll(match[1], "-", "")
	return strings.TrimSuffix(text, match[0])
}
