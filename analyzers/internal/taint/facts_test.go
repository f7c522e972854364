package taint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

// Each importer decodes the fact, so it must contain only what an importer can query.
func TestFactContainsOnlyExportedRoutes(t *testing.T) {
	var summaries []string
	spy := *Analyzer
	spy.Run = func(pass *analysis.Pass) (any, error) {
		result, err := run(pass)
		var both summaryFact
		pass.ImportPackageFact(pass.Pkg, &both)
		fact := cmp.Or(both.WithDirectives, &both.WithoutDirectives)
		for _, entry := range slices.Concat(fact.Functions, fact.Packages[0].Entries) {
			summaries = append(summaries, fmt.Sprint(entry.Key, " ", len(entry.Origins)))
		}
		for _, sink := range fact.Packages[0].Sinks {
			summaries = append(summaries, fmt.Sprint("sink ", sink.Key.Symbol))
		}
		for _, imported := range fact.Packages[1:] {
			summaries = append(summaries, pass.Pkg.Path()+" repeats "+imported.Path)
		}
		return result, err
	}
	ruletest.Archive(t, "facts").Check(rule.Rule{Analyzer: &spy})
	assert.ElementsMatch(t, []string{
		"plain:Agent 2", "plain:Model 3", "plain:Same 1", "plain:Either 4", "plain:Shared 4",
		"marked:Last 0", "marked:Literal 0", "marked:Unset 1",
		"marked:Pinned 1", "marked:Zero 0", "marked:Shared 2", "sink marked:Grade", "sink marked:Shared", "sink marked:Pass",
		"user repeats marked",
	}, summaries)
}

func TestPackageWithoutEvaluatorHasNoResult(t *testing.T) {
	for code, isAnalyzed := range map[string]bool{
		`var budget, gradient, similar = "a budget", 1, lib.Plan`:           false,
		`var _ = lib.Plan(1, 2)`:                                            false,
		`var _ = lib.Plan; var judge int`:                                   true,
		`var _, _ = lib.Plan, "JUDGE_MODEL"`:                                true,
		`var _ = lib.Ask("")`:                                               true,
		`var _, _ = lib.Plan, "judge` + strings.Repeat(" prose", 100) + `"`: false,
	} {
		project := ruletest.New(t, fstest.MapFS{
			"lib/lib.go": {Data: []byte("package lib\nfunc Plan(budget, size int) int\nfunc Ask(judgeModel string) int")},
			"p/p.go":     {Data: []byte("package p\nimport \"lib\"\n" + code)},
		}).Project(Analyzer)
		assert.Equal(t, isAnalyzed, len(project.Packages[1].Summaries) > 0, code)
	}
}
