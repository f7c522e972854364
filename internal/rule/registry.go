package rule

import (
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/settings"
)

// A Registry gives a driver its rules.
type Registry struct {
	// NewRules returns every rule, configured by the settings, with [DirectiveRule] last.
	NewRules func(settings.Settings) []Rule
	// Suppressions is the analyzer whose result is a package's [*Suppressions].
	Suppressions *analysis.Analyzer
}

// DefaultRules returns every rule with its default settings.
func (r Registry) DefaultRules() []Rule { return r.NewRules(settings.Settings{}) }

// CollectDocs returns the documentation of each rule, by name.
func (r Registry) CollectDocs() map[string]string {
	docs := map[string]string{}
	for _, rule := range r.DefaultRules() {
		docs[rule.Name()] = rule.Analyzer.Doc
	}
	return docs
}
