package analyzers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
	"github.com/evalvet/evalvet/internal/settings"
	"github.com/evalvet/evalvet/internal/vet/standalone"
)

func TestSettingsSelectRules(t *testing.T) {
	registry := analyzers.Registry()
	listNames := func(s settings.Settings) (all []string) {
		selection, err := registry.Select(settings.File{Settings: s})
		require.NoError(t, err)
		for _, r := range selection.Rules {
			all = append(all, r.Name())
		}
		return all
	}
	assert.Equal(t, []string{"evalroute", "directive"},
		listNames(settings.Settings{Enable: []string{"narration", "evalroute", "directive"}, Disable: []string{"narration"}}))
	assert.Len(t, listNames(settings.Settings{Disable: []string{"narration"}}), len(registry.DefaultRules())-1)

	_, err := registry.Select(settings.File{Disable: []string{"directive"}})
	assert.ErrorContains(t, err, "cannot be disabled")
	_, err = registry.Select(settings.File{Disable: []string{"narrator"}})
	assert.ErrorContains(t, err, `unknown rule "narrator"`)
	_, err = standalone.NewAnalyzers(analyzers.Registry(), settings.File{Enable: []string{"evalrout"}})
	assert.ErrorContains(t, err, `unknown rule "evalrout"; the rules are evalroute, `)
}

func TestStandaloneAnalyzersDropSuppressedFindings(t *testing.T) {
	all, err := standalone.NewAnalyzers(analyzers.Registry(), settings.File{Exclude: []settings.Glob{"excluded"}, Dir: "."})
	require.NoError(t, err)
	var rules []rule.Rule
	for _, analyzer := range all {
		rules = append(rules, rule.Rule{Analyzer: analyzer})
	}
	ruletest.Archive(t, "suppressed").Check(rules...)
	assert.NoError(t, analysis.Validate(all))
}

func TestEveryRuleHasACategoryAndDocumentation(t *testing.T) {
	for _, r := range analyzers.Registry().DefaultRules() {
		assert.Contains(t, []rule.Category{rule.Integrity, rule.Hygiene}, r.Category, r.Name())
		assert.True(t, strings.HasPrefix(r.Analyzer.Doc, "reports "), r.Name())
	}
}
