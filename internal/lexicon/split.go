// Package lexicon holds the name heuristics that the rules and guards share: the
// identifier splitter, and every word list as a named [Table]. The tables contain
// the vocabulary of the field, never the identifiers of one repository.
package lexicon

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split splits an identifier, a config key or a sentence into lower-case words.
// "LLMJudgeModelID2", "llm_judge-model.id" and "LLM judge model ID" all give
// llm, judge, model, id. Digits are separators.
func Split(name string) []string {
	var words []string
	lowerCase := strings.ToLower(name)
	// Lower-casing ASCII keeps the byte offsets, so the words can share one allocation.
	isASCII := utf8.RuneCountInString(name) == len(name) && len(lowerCase) == len(name)
	start := 0
	appendWord := func(end, nextStart int) {
		switch {
		case start >= end:
		case isASCII:
			words = append(words, lowerCase[start:end])
		default:
			words = append(words, strings.ToLower(name[start:end]))
		}
		start = nextStart
	}
	var previous rune
	for offset := 0; offset < len(name); {
		current, size := utf8.DecodeRuneInString(name[offset:])
		switch {
		case !unicode.IsLetter(current):
			appendWord(offset, offset+size)
		case unicode.IsUpper(current) && (!unicode.IsUpper(previous) || continuesWord(name[offset+size:])):
			appendWord(offset, offset)
		}
		previous = current
		offset += size
	}
	appendWord(len(name), len(name))
	return words
}

// continuesWord reports whether the capital letter before suffix starts a word,
// as in "APIKey", and does not end an acronym. The "s" of "URLs" is a plural.
func continuesWord(suffix string) bool {
	first, size := utf8.DecodeRuneInString(suffix)
	second, _ := utf8.DecodeRuneInString(suffix[size:])
	return unicode.IsLower(first) && (first != 's' || unicode.IsLower(second))
}

// FirstWord returns the first word of name, or "" if it has none. In a function
// name it is usually the verb.
func FirstWord(name string) string {
	if words := Split(name); len(words) > 0 {
		return words[0]
	}
	return ""
}

// LastWord returns the last word of name, or "" if it has none. In a type or
// variable name it is usually the noun that says what the name denotes.
func LastWord(name string) string {
	if words := Split(name); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}
