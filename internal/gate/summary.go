package gate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/escape"
)

// GitHub drops a job's summary that is over 1 MiB.
const (
	maxLines     = 200
	maxLineRunes = 600
)

// Summary returns the result as Markdown that also reads well in a terminal. The verdict comes last, where a log ends.
func (r *Result) Summary() string {
	var text strings.Builder
	fmt.Fprintf(&text, "## evalvet gate: changes since %s\n", escape.Markdown(r.base))
	if len(r.measurementChanges) > 0 {
		var lines []string
		for _, finding := range r.measurementChanges {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", finding.File, finding.Line, finding.Message))
		}
		fmt.Fprintf(&text, "\n### what measures the eval\n\nScores from before this change cannot be compared with later ones:\n\n%s\n", formatCodeBlock(lines))
	}
	for _, s := range r.steps {
		if details := s.formatDetails(); details != "" {
			fmt.Fprintf(&text, "\n### %s\n\n%s\n", s.name, details)
		}
	}
	const row = "| %-13s | %-13s | %s |\n"
	fmt.Fprintf(&text, "\n"+row+row, "check", "verdict", "result", "---", "---", "---")
	for _, s := range r.steps {
		fmt.Fprintf(&text, row, s.name, s.status, escape.Markdown(cmp.Or(s.headline, "see above")))
	}
	conclusion := map[Status]string{Passed: "passed", Failed: "failed", Unchecked: "failed: a check could not run"}
	fmt.Fprintf(&text, "\n**The gate %s.**\n", conclusion[r.Status()])
	return text.String()
}

// formatDetails puts everything that may quote user text in a code block, where it is not interpreted.
func (s step) formatDetails() string {
	var failure []string
	if s.err != nil {
		failure = strings.Split("Could not run: "+strings.TrimSpace(s.err.Error()), "\n")
	}
	if s.markdown != "" {
		return strings.TrimSpace(strings.TrimSpace(s.markdown) + "\n\n" + formatCodeBlock(failure))
	}
	return formatCodeBlock(formatFindings(s.findings), s.notes, failure)
}

func formatFindings(findings []diagnostic.Finding) []string {
	var lines []string
	for _, finding := range findings {
		lines = append(lines, finding.String())
	}
	return lines
}

// formatCodeBlock returns the truncated paragraphs as one code block, or "" if all are empty.
func formatCodeBlock(paragraphs ...[]string) string {
	var lines []string
	for _, paragraph := range paragraphs {
		if len(paragraph) > 0 && len(lines) > 0 {
			lines = append(lines, "")
		}
		for _, line := range paragraph[:min(len(paragraph), maxLines)] {
			lines = append(lines, fmt.Sprintf("%.*s", maxLineRunes, line))
		}
		if len(paragraph) > maxLines {
			lines = append(lines, fmt.Sprintf("and %d more lines", len(paragraph)-maxLines))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.TrimSpace(escape.CodeBlock("text", lines))
}
