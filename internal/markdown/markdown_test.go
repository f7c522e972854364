package markdown_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/ast"
	"golang.org/x/text/encoding/unicode"

	"github.com/evalvet/evalvet/internal/markdown"
)

func onlyMark(t *testing.T, text string) (*markdown.Document, markdown.Directive) {
	t.Helper()
	document, err := markdown.New("a.md", []byte(text))
	require.NoError(t, err)
	marks := document.Directives()
	require.Len(t, marks, 1)
	return document, marks[0]
}

func textOf(document *markdown.Document, block ast.Node) string {
	start, end := markdown.Span(block)
	return string(document.Source[start:end])
}

func TestAMarkIsFoundHoweverTheFileWasSaved(t *testing.T) {
	const clean = "# Title\n\n<!-- evalvet:consumers a.B.c -->\n<!-- other -->\nThe judge\ncalls it.\n\n`<!-- evalvet:contract -->`\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM":             "\uFEFF" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          utf16,
		"no-break spaces": strings.ReplaceAll(clean, " ", "\u00A0"),
		"narrow spaces":   strings.ReplaceAll(clean, " ", "\u202F"),
		"figure spaces":   strings.ReplaceAll(clean, " ", "\u2007"),
		"MDX":             strings.Replace(clean, "<!-- evalvet:consumers a.B.c -->", "{/* evalvet:consumers a.B.c */}", 1),
	} {
		t.Run(name, func(t *testing.T) {
			document, mark := onlyMark(t, text)
			require.NoError(t, mark.Err)
			line, column := document.Position(mark.Offset)
			assert.Equal(t, [2]int{3, 1}, [2]int{line, column})
			assert.Equal(t, "The judge\ncalls it.", textOf(document, mark.Block()))
			assert.Equal(t, "Title", textOf(document, mark.Section()[0]))
		})
	}
}

func TestAMarkInsideAParagraphIsAnError(t *testing.T) {
	_, mark := onlyMark(t, "Text <!-- evalvet:contract --> more.\n")
	assert.ErrorContains(t, mark.Err, "a line of its own")
}

func TestSection(t *testing.T) {
	const mark = "<!-- evalvet:contract -->\n"
	for name, test := range map[string]struct{ text, first, last string }{
		"above its heading":             {"# A\n\na\n\n" + mark + "## B\n\nb\n\n### C\n\nc\n\n## D\n", "B", "c"},
		"under its heading":             {"## A\n" + mark + "### B\n\nb\n\n### C\n\nc\n\n## D\n", "A", "c"},
		"in its text":                   {"## A\n\na\n\n" + mark + "\nb\n\n# C\n", "A", "b"},
		"before the first heading":      {"a\n\n" + mark + "\nb\n\n### C\n", "a", "b"},
		"above a heading under a title": {"# A\n\n" + mark + "## B\n\nb\n\n## C\n", "B", "b"},
	} {
		t.Run(name, func(t *testing.T) {
			document, mark := onlyMark(t, test.text)
			section := mark.Section()
			assert.Equal(t, test.first, textOf(document, section[0]))
			assert.Equal(t, test.last, textOf(document, section[len(section)-1]))
		})
	}
}
