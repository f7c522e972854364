package configkeys

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/internal/markdown"
)

// A finding is useless, and cannot be ignored, unless it points at its key.
func TestKeyPositionsPointAtKeys(t *testing.T) {
	blocks := []string{
		"```yaml\nmodel: é\nlimits: {é: 1, workers: 2}\n---\ntasks:\n  - rubric: |\n      a: b\n```",
		"```json\n{\"é\": \"\\/\", /* é */ \"model\": {\n\t\"id\": 1,\n\t...\n}}\n```",
		"| Key | Meaning |\n|---|---|\n| `model`, `steps` | é |\n| **seed** | x |",
	}
	rapid.Check(t, func(t *rapid.T) {
		var page strings.Builder
		chosen := rapid.SliceOfN(rapid.SampledFrom(blocks), 1, 4).Draw(t, "blocks")
		for _, block := range chosen {
			container := rapid.SampledFrom([][2]string{{"", ""}, {"> ", "> "}, {"1. Step\n\n   ", "   "}}).Draw(t, "container")
			page.WriteString("Text.\n\n" + container[0] + strings.ReplaceAll(block, "\n", "\n"+container[1]) + "\n\n")
		}
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		doc, err := markdown.New("README.md", []byte(strings.ReplaceAll(page.String(), "\n", lineEnd)))
		require.NoError(t, err)

		lines := strings.Split(page.String(), "\n")
		var checkPositions func(*node)
		checkPositions = func(n *node) {
			for _, e := range n.entries {
				text := strings.TrimPrefix(lines[e.position.Line-1][e.position.Column-1:], `"`)
				require.True(t, strings.HasPrefix(text, e.key), "%q is located at %q", e.key, text)
				checkPositions(e.value)
			}
			for _, item := range n.items {
				checkPositions(item)
			}
		}
		samples := extractSamples(doc, nil)
		require.GreaterOrEqual(t, len(samples), len(chosen))
		for _, s := range samples {
			require.NotEmpty(t, s.root.entries)
			checkPositions(s.root)
		}
	})
}

func TestIsManualPath(t *testing.T) {
	for _, name := range []string{"CHANGELOG.md", "docs/rfcs/a.md", "release-notes.md", "HISTORY.md", "test-plan.md", "PLAN.md", "docs/MVP.md", "STRATEGY_V2.md", "old-specs/a.md"} {
		require.False(t, isManualPath(name), name)
	}
	for _, name := range []string{"README.md", "release-process.md", "usage-notes.md", "chat-history.md", "plan.md", "strategy.md", "RETRY_STRATEGY.md", "docs/specs.md", "docs/a.md"} {
		require.True(t, isManualPath(name), name)
	}
}
