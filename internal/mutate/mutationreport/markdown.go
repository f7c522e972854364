package mutationreport

import (
	"fmt"
	"strings"

	"github.com/evalvet/evalvet/internal/escape"
)

// maxListedEntries keeps the summary below 1 MiB, above which GitHub drops it.
const maxListedEntries = 100

// Markdown returns a summary with no heading, to go into a larger page. Its first line is the headline.
func (r *Report) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n", escape.Markdown(r.Headline()))
	groups := r.groupUndetected()
	entryCount := 0
	for _, group := range groups {
		for _, e := range group.survivors {
			entryCount++
			if entryCount <= maxListedEntries {
				fmt.Fprintf(&text, "\n**%s**: %s\n\n%s", escape.Markdown(e.formatPosition()), escape.Markdown(e.formatTitle()), escape.CodeBlock("diff", r.formatSurvivors(e, "# ")))
			}
		}
		if tests := formatCoveringTests(group.survivors...); tests != "" && entryCount <= maxListedEntries {
			fmt.Fprintf(&text, "\nRun by %s.\n", escape.Markdown(tests))
		}
	}
	if omittedCount := entryCount - maxListedEntries; omittedCount > 0 {
		fmt.Fprintf(&text, "\nMutants survived in %s.\n", formatCount(omittedCount, "more location"))
	}
	for _, section := range append(buildUncoveredSection(groups), r.buildSections()...) {
		if omittedCount := len(section.Lines) - maxListedEntries; omittedCount > 0 {
			section.Lines = append(section.Lines[:maxListedEntries:maxListedEntries], fmt.Sprintf("and %d more", omittedCount))
		}
		fmt.Fprintf(&text, "\n%s:\n\n%s", escape.Markdown(section.Title), escape.CodeBlock("text", section.Lines))
	}
	for _, note := range r.formatNotes() {
		fmt.Fprintf(&text, "\n%s\n", escape.Markdown(note))
	}
	return text.String()
}
