// Package escape keeps users' text from being interpreted by a terminal, a CI
// runner that reads the log, or a Markdown renderer.
package escape

import (
	"regexp"
	"strings"
	"unicode"
)

// Text returns multi-line text that is safe to print. Control characters other
// than newline and tab become U+FFFD, and no line is a CI command.
func Text(text string) string {
	return disableLogCommands(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text))
}

// Line returns text as one line that is safe to print. Each control character becomes a space.
func Line(text string) string {
	return disableLogCommands(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}

// CompactLine is like [Line], but collapses each run of white space into one space.
func CompactLine(text string) string {
	return strings.Join(strings.Fields(Line(text)), " ")
}

var workflowCommandPrefix = regexp.MustCompile(`(?m)^([\s\pZ]*):(:)`)

// disableLogCommands breaks up the markers of CI commands. GitHub Actions obeys
// "::" after a line's leading white space, and "##[" anywhere in a line; Azure
// Pipelines obeys "##vso[".
func disableLogCommands(text string) string {
	if strings.Contains(text, "::") {
		text = workflowCommandPrefix.ReplaceAllString(text, "$1: $2")
	}
	return inlineCommandReplacer.Replace(text)
}

var inlineCommandReplacer = strings.NewReplacer("##[", "## [", "##vso[", "## vso[")
