package mutationreport

import (
	"fmt"
	"io"
	"strings"

	"github.com/evalvet/evalvet/internal/escape"
)

// WriteText writes the undetected mutants, the other sections, and last the headline.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	groups := r.groupUndetected()
	for _, group := range groups {
		if len(group.survivors) == 0 {
			continue
		}
		for _, e := range group.survivors {
			fmt.Fprintf(&text, "%s: %s\n    %s\n", e.formatPosition(), e.formatTitle(), strings.Join(r.formatSurvivors(e, "  "), "\n    "))
		}
		if tests := formatCoveringTests(group.survivors...); tests != "" {
			fmt.Fprintf(&text, "    run by %s\n", tests)
		}
		text.WriteString("\n")
	}
	for _, section := range append(buildUncoveredSection(groups), r.buildSections()...) {
		fmt.Fprintf(&text, "%s:\n    %s\n\n", section.Title, strings.Join(section.Lines, "\n    "))
	}
	for _, line := range append(r.formatNotes(), r.Headline()) {
		text.WriteString(line + "\n")
	}
	_, err := io.WriteString(w, escape.Text(text.String()))
	return err
}

// formatSurvivors returns the lines of the diffs of e. Each line that is not code starts with commentPrefix.
func (r *Report) formatSurvivors(e entry, commentPrefix string) []string {
	var lines []string
	shown, remainder := e.selectShown()
	for _, m := range shown {
		lines = append(lines, m.formatDiff()...)
		if hint := m.formatHint(); hint != "" {
			lines = append(lines, commentPrefix+hint)
		}
		lines = append(lines, commentPrefix+r.formatRerunCommand(m))
	}
	if remainder != "" {
		lines = append(lines, commentPrefix+remainder)
	}
	return lines
}

// WriteList writes one line for each mutant, and then the omissions.
func (r *Report) WriteList(w io.Writer) error {
	var text strings.Builder
	for m := range r.Mutants() {
		_, mutated := m.computeDiff()
		fmt.Fprintf(&text, "%s %s %s: %s\n", m.ID, m.formatPosition(), m.Operator, append(mutated, "(removed)")[0])
	}
	for _, line := range r.formatOmissions() {
		fmt.Fprintf(&text, "not mutated: %s\n", line)
	}
	if changed := r.Run.ChangedTests; changed != nil {
		fmt.Fprintf(&text, "not listed: the mutants that %s killed in the base, which only a run can find\n", formatCount(changed.Count, "changed test"))
	} else if len(r.Files) == 0 {
		text.WriteString(r.Headline() + "\n")
	}
	_, err := io.WriteString(w, escape.Text(text.String()))
	return err
}
