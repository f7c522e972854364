package judgeinput

import (
	"go/types"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evalvet/evalvet/internal/lexicon"
)

// A fence is a pair of fixed delimiters around a value in a prompt.
type fence struct {
	closing string
	// label is the words of the opening delimiter or, if it has none, of the heading before it.
	label lexicon.Name
	// isAdjacent is set if the value is all that the fence contains.
	isAdjacent bool
}

// mayContain reports whether the value of that name may be what the label of f describes.
func (f fence) mayContain(name lexicon.Name) bool {
	return !name.Has(lexicon.TrustedTextWords) && (f.isAdjacent || name.EndsWith(lexicon.ContentNouns))
}

func (f fence) labelsGradedText() bool {
	return namesGradedText(f.label) || f.label.IsConversationParty() && !f.label.Has(lexicon.TrustedTextWords)
}

// valueMark stands for a value in the text of a prompt.
const valueMark = "\x00"

// openingPattern matches, before a line end or a value, a code fence, triple quotes or
// a rule (group 1), a tag (group 2), <<< (group 3), or a line such as [BEGIN ANSWER].
var openingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?m)(?:(`{3,}|~{3,}|\"\"\"|^-{3,}$|^={3,}$)\\w*|<([\\w-]+)(?: [^<>]*)?>|(<<<)\\w*|(?:\\b(?:BEGIN|START|Start of)(?:\\b|_)|^[-=]{3,} \\w|^\\[\\w)[^\\n\\x00]*) *[\\n\\x00]")
})

var (
	beginPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`BEGIN|START|Start of`) })
	// endLinePattern matches a line such as [END ANSWER].
	endLinePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:[^\w\n\x00]*(?:The )?(?:END|End of)(?:\b|_)|\[/).*`)
	})
	// closingBracketsPattern matches >>> or ANSWER>>>.
	closingBracketsPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w*>>>`) })
)

// findEnclosingFences yields the index of each value among segments with each fence around it, outermost first.
func findEnclosingFences(segments []segment) iter.Seq2[int, fence] {
	return func(yield func(int, fence) bool) {
		var builder strings.Builder
		var valueIndices, valueOffsets []int
		for i, s := range segments {
			if s.value != nil {
				valueIndices, valueOffsets = append(valueIndices, i), append(valueOffsets, builder.Len())
				builder.WriteString(valueMark)
			}
			builder.WriteString(s.text)
		}
		if valueIndices == nil || len(segments) < 3 {
			return
		}
		text := builder.String()
		// closedUntil keeps a closing fence from being taken for the next opening one.
		closedUntil := 0
		for _, opening := range openingPattern().FindAllStringSubmatchIndex(text, -1) {
			start := opening[1] - 1
			closing, length := findClosingFence(text, opening)
			content := text[start : start+length]
			isAdjacent := strings.TrimSpace(content) == valueMark
			// A rule or a word in brackets may be only the heading of a section.
			delimiter := text[opening[0]:start]
			isHeading := strings.ContainsAny(delimiter[:1], "-=[") && !beginPattern().MatchString(delimiter)
			if opening[0] < closedUntil || closing == "" || isHeading && !isAdjacent || strings.Contains(closing, valueMark) {
				continue
			}
			if opening[2] >= 0 {
				closedUntil = start + length + len(closing)
			}
			enclosing := fence{closing, findLabel(text, opening), isAdjacent}
			first, _ := slices.BinarySearch(valueOffsets, start)
			end, _ := slices.BinarySearch(valueOffsets, start+length)
			// A value that is repeated at both ends is a random token of the delimiters.
			if end-first > 2 && types.ExprString(segments[valueIndices[first]].value) == types.ExprString(segments[valueIndices[end-1]].value) {
				continue
			}
			for _, valueIndex := range valueIndices[first:end] {
				if !yield(valueIndex, enclosing) {
					return
				}
			}
		}
	}
}

// findClosingFence returns the delimiter that closes opening, a match of openingPattern
// in text, and the length of the content between them. It returns "" if there is none.
func findClosingFence(text string, opening []int) (closing string, contentLength int) {
	rest, pattern := text[opening[1]-1:], endLinePattern()
	switch {
	case opening[2] >= 0:
		closing = text[opening[2]:opening[3]]
	case opening[4] >= 0:
		closing = "</" + text[opening[4]:opening[5]] + ">"
	case opening[6] >= 0:
		pattern = closingBracketsPattern()
	}
	if closing == "" {
		closing = pattern.FindString(rest)
	}
	if contentLength = strings.Index(rest, closing); contentLength < 0 {
		return "", 0
	}
	return closing, contentLength
}

// findLabel returns the [fence.label] of opening, a match of openingPattern in text.
func findLabel(text string, opening []int) lexicon.Name {
	// A longer line is a sentence, which may mention anything.
	const maxHeadingWordCount = 6
	if opening[4] >= 0 {
		return lexicon.ParseName(text[opening[4]:opening[5]])
	}
	before := strings.TrimSpace(text[:opening[0]])
	heading := lexicon.ParseName(before[strings.LastIndexByte(before, '\n')+1:])
	if len(heading) > maxHeadingWordCount {
		heading = nil
	}
	return append(heading, lexicon.ParseName(text[opening[0]:opening[1]])...)
}
