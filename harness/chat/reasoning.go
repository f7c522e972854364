package chat

import (
	"encoding/json"
	"strings"
	"unicode"
)

// reasoningTags are the opening and closing tags that models write around their
// reasoning when the server does not return it in a separate field.
var reasoningTags = [...][2]string{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"[THINK]", "[/THINK]"},
}

// SplitReasoning separates the reasoning blocks at the start of text, such as
// <think>…</think>, from the answer. An unclosed block leaves no answer.
func SplitReasoning(text string) (answer, reasoning string) {
	if hasUnopenedBlock(text) {
		text = "<think>" + text
	}
	var blocks []string
	for {
		block, rest, found := cutReasoningBlock(text)
		if !found {
			return text, strings.TrimSpace(strings.Join(blocks, "\n\n"))
		}
		blocks, text = append(blocks, block), rest
	}
}

// hasUnopenedBlock reports whether text has only the closing tag, as it does if the
// chat template ends the prompt with <think>. A tag that is quoted, stands between
// words or is inside a JSON answer is ordinary text.
func hasUnopenedBlock(text string) bool {
	before, after, found := strings.Cut(text, "</think>")
	if !found || strings.Contains(before, "<think>") {
		return false
	}
	endsLine := strings.HasPrefix(strings.TrimPrefix(after, "\r"), "\n")
	isMentioned := strings.TrimRight(before, " \"'`") != before
	return endsLine || !isMentioned && !json.Valid([]byte(text))
}

func cutReasoningBlock(text string) (block, rest string, found bool) {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	for _, tags := range reasoningTags {
		if inside, isOpened := strings.CutPrefix(text, tags[0]); isOpened {
			block, rest, _ = strings.Cut(inside, tags[1])
			return strings.TrimSpace(block), strings.TrimLeftFunc(rest, unicode.IsSpace), true
		}
	}
	return "", "", false
}
