package mutate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"github.com/evalvet/evalvet/internal/mutate"
	"github.com/evalvet/evalvet/internal/mutate/runner"
)

// The source is saved as on Windows, and holds text that would do harm as markup.
const hostile = "\ufeffpackage m\r\n\r\nfunc Long(s string) bool {\r\n\treturn len(s+\"😀é</pre><script>alert(1)</script>```\\x1b\x1b\") > 99\r\n}\r\n"

const hostileTest = `package m

import "testing"

func TestLong(t *testing.T) {
	if Long("") {
		t.Fatal("long")
	}
}
`

func TestReportsHoldAnySourceAsText(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"go.mod": "module example.test/m\n", "m.go": hostile, "m_test.go": hostileTest} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	report, err := mutate.Run(t.Context(), mutate.Options{Dir: dir})
	require.NoError(t, err)
	require.False(t, report.Passed())
	require.Equal(t, 2, report.Counts()[runner.Killed])

	t.Run("JSON follows Stryker's schema", func(t *testing.T) {
		var encoded bytes.Buffer
		require.NoError(t, report.WriteJSON(&encoded))
		schema, err := jsonschema.NewCompiler().Compile("mutationreport/testdata/mutation-testing-report-schema.json")
		require.NoError(t, err)
		document, err := jsonschema.UnmarshalJSON(&encoded)
		require.NoError(t, err)
		assert.NoError(t, schema.Validate(document))
	})
	t.Run("columns count UTF-16 units", func(t *testing.T) {
		line, replaced := utf16.Encode([]rune(strings.Split(hostile, "\n")[3])), map[string]string{}
		for m := range report.Mutants() {
			replaced[m.Replacement] = string(utf16.Decode(line[m.Location.Start.Column-1 : m.Location.End.Column-1]))
		}
		assert.Equal(t, ">", replaced[">="])
		assert.Equal(t, "99", replaced["100"])
	})
	t.Run("HTML", func(t *testing.T) {
		var page bytes.Buffer
		require.NoError(t, report.WriteHTML(&page))
		assert.Contains(t, page.String(), "&lt;script&gt;")
		assert.NotContains(t, page.String(), "<script")
	})
	t.Run("Markdown", func(t *testing.T) {
		var page bytes.Buffer
		source := []byte(report.Markdown())
		require.NoError(t, html.New().Render(&page, source, parser.New().Parse(source)))
		assert.Contains(t, page.String(), "&lt;script&gt;")
		assert.NotContains(t, page.String(), "raw HTML omitted")
	})
	t.Run("terminal", func(t *testing.T) {
		var text bytes.Buffer
		require.NoError(t, report.WriteText(&text))
		assert.Contains(t, text.String(), "😀é")
		assert.NotContains(t, text.String(), "\x1b")
	})
}
