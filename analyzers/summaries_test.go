package analyzers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/analyzers/routemap"
	"github.com/evalvet/evalvet/internal/rule"
)

func TestCorruptSummaryIsAnError(t *testing.T) {
	newCorruptProject := func(summary *analysis.Analyzer) *rule.Project {
		return &rule.Project{Packages: []*rule.Package{{Path: "a", Summaries: map[string][]byte{summary.Name: {1}}}}}
	}
	for _, r := range analyzers.Registry().DefaultRules() {
		for _, pass := range r.ProjectPasses {
			for _, summary := range pass.Summaries {
				_, err := pass.Run(newCorruptProject(summary))
				assert.ErrorContains(t, err, "reading the "+summary.Name+" summary of a", r.Name())
			}
		}
	}
	for _, summary := range routemap.Summaries() {
		_, err := routemap.New(newCorruptProject(summary), nil)
		assert.ErrorContains(t, err, "reading the "+summary.Name+" summary of a")
	}
}
