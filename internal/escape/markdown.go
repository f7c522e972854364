package escape

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Markdown returns text as one line that renders literally, also in a table
// cell, and that mentions no user. Markdown is read in terminals too, so names
// such as rate_limit.go and HEAD~1, which are not markup, stay as they are.
func Markdown(text string) string {
	text = CompactLine(text)
	canStrikeThrough := strings.Count(text, "~") > 1
	var escaped strings.Builder
	var previous rune
	for offset, current := range text {
		next, _ := utf8.DecodeRuneInString(text[offset+utf8.RuneLen(current):])
		isInsideWord := isAlphanumeric(previous) && isAlphanumeric(next)
		isMarkup := strings.ContainsRune("\\`*[]<>|&$#", current) ||
			current == '_' && !isInsideWord ||
			current == '~' && canStrikeThrough
		if isMarkup {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(current)
		if current == '@' && !isInsideWord {
			escaped.WriteString("&#8203;") // A zero-width space prevents the mention.
		}
		previous = current
	}
	return escaped.String()
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// CodeBlock returns a fenced Markdown code block that none of lines can close.
func CodeBlock(language string, lines []string) string {
	body := Text(strings.Join(lines, "\n"))
	fence := "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + language + "\n" + body + "\n" + fence + "\n"
}
