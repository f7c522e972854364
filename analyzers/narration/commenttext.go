package narration

import (
	"go/ast"
	"go/token"
	"regexp"
	"sort"
	"strings"
)

// A commentText is the text of a comment group joined into one line, so that a phrase is found
// however it was wrapped.
type commentText struct {
	text  string
	lines []line
}

type line struct {
	offset int // in the text
	pos    token.Pos
}

var (
	toolDirective = regexp.MustCompile(`^//[a-z]+:\S`)
	exampleOutput = regexp.MustCompile(`^(?i:(?:unordered )?output:)`)
	quoted        = regexp.MustCompile("\"[^\"]*\"|`[^`]*`|“[^”]*”")
)

// extractText omits directives, indented examples and an Example's output.
func extractText(fset *token.FileSet, group *ast.CommentGroup) commentText {
	var text strings.Builder
	var lines []line
	for _, comment := range group.List {
		if strings.HasPrefix(comment.Text, "//\t") || !strings.HasPrefix(comment.Text, "// ") && toolDirective.MatchString(comment.Text) {
			continue
		}
		start, body := comment.Pos()+2, comment.Text[2:]
		if comment.Text[1] == '*' {
			body = strings.TrimSuffix(body, "*/")
		}
		for i, raw := range strings.Split(body, "\n") {
			if i > 0 {
				// The parser drops carriage returns, so lengths do not give the position.
				file := fset.File(start)
				start = file.LineStart(file.PositionFor(start, false).Line + 1)
			}
			words := strings.TrimLeft(raw, " \t*")
			if len(lines) == 0 && exampleOutput.MatchString(words) {
				return commentText{}
			}
			lines = append(lines, line{text.Len(), start + token.Pos(len(raw)-len(words))})
			text.WriteString(strings.TrimRight(words, " \t"))
			text.WriteByte(' ')
		}
	}
	return commentText{text.String(), lines}
}

// findLine returns the line that contains an offset in the text.
func (c commentText) findLine(offset int) line {
	return c.lines[sort.Search(len(c.lines), func(i int) bool { return c.lines[i].offset > offset })-1]
}

// maskQuotations returns the text with quotations masked, at the same offsets.
func (c commentText) maskQuotations() string {
	return quoted.ReplaceAllStringFunc(c.text, func(s string) string { return strings.Repeat("_", len(s)) })
}

// findSentence returns the sentence around a match, up to maxContext bytes on each side.
func (c commentText) findSentence(start, end int) string {
	const maxContext = 200
	before, after := c.text[max(0, start-maxContext):start], c.text[end:min(len(c.text), end+maxContext)]
	if i := strings.LastIndex(before, ". "); i >= 0 {
		before = before[i+2:]
	}
	after, _, _ = strings.Cut(after, ". ")
	return strings.TrimSpace(before + c.text[start:end] + after)
}
