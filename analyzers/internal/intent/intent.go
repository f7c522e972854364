// Package intent decides whether a comment says that the behaviour of some code was chosen.
// A rule does not report such code.
package intent

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
)

// A Topic is what a comment must be about.
type Topic struct{ subject, outcome func() *regexp.Regexp }

// NewTopic takes two regular expressions, which ignore case and are compiled on first use. Subject matches
// the situation, such as a failure. Outcome matches a description of the reported behaviour, such as
// "counts as 0". It may be empty, if a description alone is no evidence.
func NewTopic(subject, outcome string) Topic {
	topic := Topic{subject: NewPattern(subject)}
	if outcome != "" {
		topic.outcome = NewPattern(outcome)
	}
	return topic
}

// NewPattern returns a getter for pattern, which ignores case and is compiled on first use.
func NewPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) })
}

var (
	choicePattern = NewPattern(`\b(deliberate(ly)?|intentional(ly)?|intended\s(behaviou?r|result|outcome)|on\spurpose|purposely|by\s(design|choice)|` +
		`conservative(ly)?|fail(s|ing)?[-\s](open|closed|safe|soft)|(is|are|that.s)\s(fine|acceptable|harmless))\b|保守|故意|有意|刻意|意図的|의도적|намеренно|deliberadamente`)
	reasonPattern = NewPattern(`\b(rather\sthan|instead\sof|because|in\scase|so\s(that|it|the|we|a|an|one|they)|to\s(avoid|prevent|guard))\b|,\s(not|never|since|so)\s|` +
		`而不是|而非|避免|以免|防止|因为|不影响|不阻[断塞]`)
	// sentenceEndPattern does not match the dot in 0.5, or in "e.g. a".
	sentenceEndPattern = NewPattern(`(\w\w|\d|\W)[.!?]\s|。|\n\n`)
)

// IsStatedAt reports whether the author says that the behaviour of node is intended: a comment in or directly
// above node calls it deliberate, or [Topic.IsStatedIn] holds for the comments at or around node, or for the docs
// of the related fields, types or functions.
func (t Topic) IsStatedAt(index *codeindex.Index, node ast.Node, related ...types.Object) bool {
	comments := index.CommentsAt(node.Pos(), node.End())
	if slices.ContainsFunc(comments, choicePattern().MatchString) {
		return true
	}
	comments = append(comments, index.CommentsAround(node)...)
	for _, object := range related {
		comments = append(comments, index.CommentsOf(object)...)
	}
	return t.IsStatedIn(comments...)
}

// IsStatedIn reports whether a sentence of texts mentions the subject of t, and also describes its outcome,
// calls it deliberate or gives a reason. The texts may be comments, the help of a flag, or a manual.
func (t Topic) IsStatedIn(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return slices.ContainsFunc(SplitSentences(text), func(sentence string) bool {
			return t.subject().MatchString(sentence) && (t.outcome != nil && t.outcome().MatchString(sentence) || IsJustification(sentence))
		})
	})
}

// IsJustification reports whether text calls something deliberate or gives a reason, on any topic.
func IsJustification(text string) bool {
	return choicePattern().MatchString(text) || reasonPattern().MatchString(text)
}

// SplitSentences returns the sentences of text, with one space between words.
func SplitSentences(text string) (sentences []string) {
	start := 0
	for _, end := range append(sentenceEndPattern().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		if words := strings.Fields(text[start:end[1]]); len(words) > 0 {
			sentences = append(sentences, strings.Join(words, " "))
		}
		start = end[1]
	}
	return sentences
}
