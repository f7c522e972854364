// Package analyzers lists evalvet's rules.
package analyzers

import (
	"github.com/evalvet/evalvet/analyzers/aliasfield"
	"github.com/evalvet/evalvet/analyzers/baddirective"
	"github.com/evalvet/evalvet/analyzers/bakeddefault"
	"github.com/evalvet/evalvet/analyzers/cachekey"
	"github.com/evalvet/evalvet/analyzers/deadknob"
	"github.com/evalvet/evalvet/analyzers/evalroute"
	"github.com/evalvet/evalvet/analyzers/judgeerror"
	"github.com/evalvet/evalvet/analyzers/judgeinput"
	"github.com/evalvet/evalvet/analyzers/judgeprovenance"
	"github.com/evalvet/evalvet/analyzers/narration"
	"github.com/evalvet/evalvet/analyzers/proseparity"
	"github.com/evalvet/evalvet/analyzers/routeseam"
	"github.com/evalvet/evalvet/analyzers/scoreaggregate"
	"github.com/evalvet/evalvet/analyzers/strictdecode"
	"github.com/evalvet/evalvet/analyzers/verdictmatch"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/settings"
)

// Registry returns the rules in the form that a driver takes.
func Registry() rule.Registry {
	return rule.Registry{NewRules: newRules, Suppressions: suppressionsAnalyzer}
}

// newRules returns the rules in the order of the manual.
func newRules(s settings.Settings) []rule.Rule {
	rules := []rule.Rule{
		evalroute.Rule,
		aliasfield.Rule,
		routeseam.Rule,
		proseparity.Rule,
		judgeerror.Rule,
		verdictmatch.Rule,
		judgeinput.Rule,
		strictdecode.Rule,
		scoreaggregate.Rule,
		cachekey.Rule,
		judgeprovenance.Rule,
		deadknob.Rule,
		bakeddefault.Rule,
		narration.New(s.Narration),
	}
	return append(rules, baddirective.New(rules))
}
