package diagnostic_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/diagnostic"
)

func TestQuotedTextCannotStartAWorkflowCommand(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", "")
	t.Chdir(t.TempDir())
	run := diagnostic.Run{Findings: []diagnostic.Finding{{Rule: "r", File: "a:b,c.md", Line: 1, Column: 2, Message: "100%\r\n::warning::\x1b[2J"}}}
	for format, expected := range map[diagnostic.Format]string{
		diagnostic.Text:   "a:b,c.md:1:2: 100%  ::warning:: [2J (r)\n",
		diagnostic.GitHub: "::error file=a%3Ab%2Cc.md,line=1,col=2,title=evalvet r::100%25%0D%0A::warning::\x1b[2J\n",
	} {
		var out strings.Builder
		require.NoError(t, format.Write(&out, run))
		assert.Equal(t, expected, out.String())
	}
}
