package mutationreport_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/runner"
)

// Each line with a comment has one mutant with that status, which replaces its 1 with 2.
const annotatedSource = `package m

func NewConfig() Config {
	return Config{
		A: 1, // Survived
		B: 1, // Killed
		C: 1, // Survived
	}
}

func Unchecked() {
	a(1) // Survived
	b(1) // Survived
	c(1) // Survived
	d(1) // Survived
	e(1) // Survived
}

func (r *Run) Partial() {
	a(1) // Survived
	b(1) // Killed
	c(1) // Survived
	d(1) // NoCoverage
	e(1) // NoCoverage
}
`

func buildReport() *mutationreport.Report {
	report := mutationreport.New(mutationreport.Run{Scope: "the packages", MinScore: 100})
	file := &mutationreport.File{Source: annotatedSource}
	report.Files["m.go"] = file
	for i, line := range strings.Split(annotatedSource, "\n") {
		if _, status, ok := strings.Cut(line, "// "); ok {
			start := mutationreport.Position{Line: i + 1, Column: strings.Index(line, "1") + 1}
			end := mutationreport.Position{Line: start.Line, Column: start.Column + 1}
			file.Mutants = append(file.Mutants, &mutationreport.Mutant{
				ID: fmt.Sprint(i + 1), Replacement: "2", Status: runner.Status(status), CoveredBy: []string{"example.test/m/v2.TestAll"},
				Location: mutationreport.Location{Start: start, End: end},
			})
		}
	}
	return report
}

func TestTextGroupsUndetectedMutants(t *testing.T) {
	var text strings.Builder
	require.NoError(t, buildReport().WriteText(&text))
	var outline []string
	for line := range strings.Lines(text.String()) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, "//") && !strings.HasPrefix(line, "evalvet") {
			outline = append(outline, line)
		}
	}
	assert.Equal(t, []string{
		"m.go:5-7: 2 mutants survived in one Config literal",
		"run by m.TestAll",
		"m.go:12-16: 5 mutants survived in Unchecked",
		"and 2 more, on lines 15, 16",
		"run by m.TestAll",
		"m.go:20: 1 mutant survived",
		"m.go:22: 1 mutant survived",
		"run by m.TestAll",
		"No test reaches these lines:",
		"m.go:23-24: in Run.Partial (2 mutants)",
		"13 mutants in the packages: 2 killed, 9 survived, 2 not reached. Score 15.3%, and 100% is needed.",
	}, outline)
}

func TestFindingsFollowEntries(t *testing.T) {
	var lines []int
	for _, finding := range buildReport().Findings() {
		lines = append(lines, finding.Line)
	}
	assert.Equal(t, []int{5, 12, 20, 22, 23}, lines)
}

func TestHTMLOpensOnSurvivors(t *testing.T) {
	var page strings.Builder
	require.NoError(t, buildReport().WriteHTML(&page))
	excerpts, files, found := strings.Cut(page.String(), `<h2 id="files">`)
	require.True(t, found)
	assert.Contains(t, excerpts, "return Config{")
	assert.NotContains(t, excerpts, "package m")
	assert.Contains(t, files, `<details class="file">`)
	assert.Contains(t, files, "package m")
}
