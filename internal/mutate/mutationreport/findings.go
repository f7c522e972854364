package mutationreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/diagnostic"
)

// Findings returns one finding for each entry of undetected mutants.
func (r *Report) Findings() []diagnostic.Finding {
	var findings []diagnostic.Finding
	addFinding := func(e entry, message string) {
		first := e.mutants[0]
		prefix, _ := first.file.splitLine(first.getLocation().Start)
		findings = append(findings, diagnostic.Finding{Rule: "mutate", File: first.Path, Line: first.getLine(), Column: len(prefix) + 1, Message: message})
	}
	for _, group := range r.groupUndetected() {
		for _, e := range group.survivors {
			addFinding(e, e.formatFindingMessage())
		}
		for _, e := range group.uncovered {
			code := "this code"
			if e.region != "" {
				code = fmt.Sprintf("lines %d to %d", e.getFirstLine(), e.getLastLine())
			}
			addFinding(e, fmt.Sprintf("No test runs %s (%s).", code, formatCount(len(e.mutants), "mutant")))
		}
	}
	slices.SortStableFunc(findings, func(a, b diagnostic.Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return findings
}

func (e entry) formatFindingMessage() string {
	var sentences []string
	shown, remainder := e.selectShown()
	for _, m := range shown {
		sentence := fmt.Sprintf("The tests pass %s (mutant %s)", m.formatEdit(), m.ID)
		if m.getLine() != e.getFirstLine() {
			sentence += fmt.Sprintf(" on line %d", m.getLine())
		}
		if hint := m.formatHint(); hint != "" {
			sentence += ": " + hint
		}
		sentences = append(sentences, sentence+".")
	}
	if remainder != "" {
		sentences = append(sentences, "And"+strings.TrimPrefix(remainder, "and")+".")
	}
	return strings.Join(sentences, "\n")
}
