package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/settings"
)

// A Selection is the rules and checks that a settings file enables.
type Selection struct {
	settings.File
	// Rules are those with an enabled check. The last is [DirectiveRule].
	Rules []Rule
}

// Select returns the rules that file enables, or an error if it names an unknown rule or check.
func (r Registry) Select(file settings.File) (*Selection, error) {
	rules := r.NewRules(file.Settings)
	disabledIDs := slices.Concat(file.Disable, slices.Sorted(maps.Keys(file.ExcludeRules)))
	if slices.Contains(disabledIDs, DirectiveRule) {
		return nil, fmt.Errorf("the %s rule cannot be disabled: fix the directives that it reports", DirectiveRule)
	}
	for _, id := range slices.Concat(file.Enable, disabledIDs) {
		if _, err := Find(rules, ID(id)); err != nil {
			return nil, err
		}
	}
	selection := &Selection{File: file}
	selection.Rules = slices.DeleteFunc(rules, func(rule Rule) bool { return !slices.ContainsFunc(rule.ListIDs(), selection.IsEnabled) })
	return selection, nil
}

// Find returns the rule that id names, or an error that lists the valid names.
func Find(rules []Rule, id ID) (Rule, error) {
	var names []string
	for _, rule := range rules {
		if rule.Name() != id.RuleName() {
			names = append(names, rule.Name())
			continue
		}
		if slices.ContainsFunc(rule.ListIDs(), id.Covers) {
			return rule, nil
		}
		if len(rule.Checks) == 0 {
			return Rule{}, fmt.Errorf("unknown check %q; %s has no separate checks", id, rule.Name())
		}
		var checkIDs []string
		for _, checkID := range rule.ListIDs() {
			checkIDs = append(checkIDs, string(checkID))
		}
		return Rule{}, fmt.Errorf("unknown check %q; the checks of %s are %s", id, rule.Name(), strings.Join(checkIDs, ", "))
	}
	return Rule{}, fmt.Errorf("unknown rule %q; the rules are %s", id, strings.Join(names, ", "))
}

// IsEnabled reports whether findings with the given ID are reported anywhere.
func (s *Selection) IsEnabled(id ID) bool {
	covers := func(configured string) bool { return ID(configured).Covers(id) }
	if id == DirectiveRule {
		return true
	}
	return !slices.ContainsFunc(s.Disable, covers) && (len(s.Enable) == 0 || slices.ContainsFunc(s.Enable, covers))
}

// IsReported reports whether findings with the given ID are reported in the file at the absolute path.
func (s *Selection) IsReported(id ID, path string) bool {
	for configured, globs := range s.ExcludeRules {
		if ID(configured).Covers(id) && s.MatchesAny(globs, path) {
			return false
		}
	}
	return s.IsEnabled(id) && !s.Excludes(path)
}

// FindEnabled returns the enabled rule that runs the check, or any of the checks, that id names.
func (s *Selection) FindEnabled(id ID) (Rule, bool) {
	rule, err := Find(s.Rules, id)
	if err != nil {
		return Rule{}, false
	}
	return rule, slices.ContainsFunc(rule.ListIDs(), func(checkID ID) bool { return id.Covers(checkID) && s.IsEnabled(checkID) })
}
