package render

import (
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/evalvet/evalvet/harness/dataset"
)

// optionalIndexFunction replaces the lookups that a template guards; see [makeGuardsOptional].
const optionalIndexFunction = "optional_index"

func (t *Templates) listFunctions() template.FuncMap {
	return template.FuncMap{
		"suite_dir":           func() string { return t.Dir },
		"index":               indexValue,
		optionalIndexFunction: indexOptionalValue,
		"extract": func(pattern string, text any) (string, error) {
			return t.extractText(pattern, fmt.Sprint(text))
		},
	}
}

// Extract returns the first group of the pattern's last match in text, or the
// whole match if the pattern has no group.
func Extract(pattern *regexp.Regexp, text string) (extracted string, found bool) {
	// With CRLF, a group such as (.+) would end in a carriage return.
	matches := pattern.FindAllStringSubmatch(strings.ReplaceAll(text, "\r\n", "\n"), -1)
	if len(matches) == 0 {
		return "", false
	}
	lastMatch := matches[len(matches)-1]
	return lastMatch[min(1, len(lastMatch)-1)], true
}

// CompilePattern compiles a regular expression of the suite once for all cases.
func (t *Templates) CompilePattern(source string) (*regexp.Regexp, error) {
	if pattern, isCached := t.patterns.Load(source); isCached {
		return pattern.(*regexp.Regexp), nil
	}
	pattern, err := regexp.Compile(source)
	// Patterns that come from a column differ for each case, and must not fill the memory.
	const maxCachedPatterns = 256
	if err == nil && t.patternCount.Add(1) <= maxCachedPatterns {
		t.patterns.Store(source, pattern)
	}
	return pattern, err
}

func (t *Templates) extractText(source, text string) (string, error) {
	pattern, err := t.CompilePattern(source)
	if err != nil {
		return "", err
	}
	extracted, found := Extract(pattern, text)
	if !found {
		return "", fmt.Errorf("pattern %q does not match %.100q", source, text)
	}
	return extracted, nil
}

// indexValue replaces the built-in index function, which prints "<no value>" for a missing column.
func indexValue(value any, keys ...any) (any, error) {
	for _, key := range keys {
		name, isName := key.(string)
		index, isIndex := key.(int)
		row, isRow := value.(dataset.Row)
		list, _ := value.(dataset.List)
		switch {
		case isRow && isName && row[name] == nil:
			return nil, fmt.Errorf("map has no entry for key %q", name)
		case isRow && isName:
			value = row[name]
		case isIndex && 0 <= index && index < len(list):
			value = list[index]
		default:
			return nil, fmt.Errorf("index %v not found", key)
		}
	}
	return value, nil
}

// indexOptionalValue is [indexValue], but yields "" for a missing key, as JSON's null does.
func indexOptionalValue(value any, keys ...any) any {
	for _, key := range keys {
		row, isRow := value.(dataset.Row)
		if name, isName := key.(string); isRow && isName {
			value = row.Value(name)
		} else {
			value, _ = indexValue(value, key) // nil after an error
		}
		if value == nil {
			return ""
		}
	}
	return value
}
