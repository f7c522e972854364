package escape_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/internal/escape"
)

func TestEscapedForms(t *testing.T) {
	assert.Equal(t, "a\n\t : :error::x ## [group]\uFFFD[2J", escape.Text("a\n\t ::error::x ##[group]\x1b[2J"))
	assert.Equal(t, ": :a  std::b ## vso[c]", escape.Line("::a\r\nstd::b ##vso[c]"))
	assert.Equal(t, "a b", escape.CompactLine(" a\r\n\x00b "))
	assert.Equal(t, "100%25%0D%0Aa:b,c", escape.WorkflowMessage("100%\r\na:b,c"))
	assert.Equal(t, "a%3Ab%2Cc%0A", escape.WorkflowProperty("a:b,c\n"))
	assert.Equal(t, "````go\n```\nx\n````\n", escape.CodeBlock("go", []string{"```", "x"}))
}

func TestMarkdown(t *testing.T) {
	for text, expected := range map[string]string{
		"rate_limit.go HEAD~1 a@b.example": "rate_limit.go HEAD~1 a@b.example",
		"_a_ ~~b~~ *c* `d`":                "\\_a\\_ \\~\\~b\\~\\~ \\*c\\* \\`d\\`",
		"[a](b) <i> x|y\n# $z$ &amp;":      `\[a\](b) \<i\> x\|y \# \$z\$ \&amp;`,
		"@owner é\xff":                     "@&#8203;owner é\uFFFD",
	} {
		assert.Equal(t, expected, escape.Markdown(text))
	}
}

func TestNoOutputLineIsALogCommand(t *testing.T) {
	fragments := rapid.SampledFrom([]string{":", "::", "#", "##", "[", "vso[", " ", "\t", "\n", "\r", "\x1b", "\u00a0", "a"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(fragments).Draw(t, "fragments"), "")
		for _, output := range []string{escape.Text(text), escape.Line(text), escape.CompactLine(text), escape.Markdown(text)} {
			assert.NotContains(t, output, "##[")
			assert.NotContains(t, output, "##vso[")
			assert.False(t, strings.ContainsAny(output, "\r\x1b"), "control character in %q", output)
			for line := range strings.Lines(output) {
				assert.False(t, strings.HasPrefix(strings.TrimSpace(line), "::"), "command in %q", output)
			}
		}
	})
}
