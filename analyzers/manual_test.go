package analyzers_test

import (
	"go/doc/comment"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/analyzers"
)

const manualPage = "../docs/rules.md"

func TestManualMatchesRuleDocumentation(t *testing.T) {
	var page strings.Builder
	page.WriteString("<!-- Generated from each rule's doc.go: UPDATE_GOLDEN=1 go test ./analyzers -->\n\n" +
		"# Rules\n\n`evalvet explain RULE` prints the same text. [The linter](linter.md) covers flags and directives.\n")
	printer := comment.Printer{HeadingID: func(*comment.Heading) string { return "" }}
	for _, r := range analyzers.Registry().DefaultRules() {
		page.WriteString("\n## " + r.Name() + "\n\n")
		page.Write(printer.Markdown(r.ParseManual()))
	}
	if os.Getenv("UPDATE_GOLDEN") != "" {
		require.NoError(t, os.WriteFile(manualPage, []byte(page.String()), 0o644))
	}
	current, err := os.ReadFile(manualPage)
	require.NoError(t, err)
	require.Equal(t, page.String(), string(current), "run UPDATE_GOLDEN=1 go test ./analyzers")
}
