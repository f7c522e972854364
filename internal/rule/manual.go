package rule

import (
	"fmt"
	"go/doc/comment"
	"strings"
)

// ParseManual returns the rule's documentation, followed by its category and checks.
func (r Rule) ParseManual() *comment.Doc {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s\n", r.Name(), r.Analyzer.Doc)
	if len(r.Checks) == 0 {
		fmt.Fprintf(&text, "Category: %s.\n", r.Category)
	} else {
		text.WriteString("Its checks, with their categories:\n\n")
	}
	for _, check := range r.Checks {
		fmt.Fprintf(&text, "  - %s (%s): %s\n", NewID(r.Name(), check.Name), r.CategoryOf(check.Name), check.Summary)
	}
	return new(comment.Parser).Parse(text.String())
}
