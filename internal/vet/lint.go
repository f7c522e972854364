package vet

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

func (p *project) lint(ctx context.Context) ([]finding, []error, error) {
	rules := slices.SortedFunc(maps.Values(p.rulesByName), func(a, b rule.Rule) int { return cmp.Compare(a.Name(), b.Name()) })
	summaries := []*analysis.Analyzer{p.options.Registry.Suppressions}
	for _, r := range rules {
		summaries = append(summaries, r.SummaryAnalyzers()...)
	}
	loaded, err := p.load(ctx, func(selection *rule.Selection) analyze.Passes {
		passes := analyze.Passes{Summaries: summaries}
		for _, r := range selection.Rules {
			passes.Reporters = append(passes.Reporters, r.Analyzer)
		}
		return passes
	})
	if err != nil {
		return nil, nil, err
	}

	projectFindings, ruleErrors := p.runProjectPasses(rules, loaded.Project)
	suppressions, err := p.collectSuppressions(loaded.Project)
	if err != nil {
		return nil, nil, err
	}
	findings := slices.DeleteFunc(append(loaded.findings, projectFindings...), func(f finding) bool {
		return suppressions.Suppress(f.ID(), f.projectPosition)
	})
	// In a partial project, rules omit findings that the missing code could make false.
	hasRunCompletely := func(ignore rule.Ignore) bool {
		_, isEnabled := p.findSelection(p.absolutePath(ignore.Position.File)).FindEnabled(ignore.ID)
		return isEnabled && len(loaded.errors) == 0 && len(ruleErrors) == 0 && ignore.ID != rule.DirectiveRule
	}
	for _, diagnostic := range suppressions.FindUnused(hasRunCompletely) {
		findings = append(findings, p.newFinding(p.rulesByName[rule.DirectiveRule], diagnostic))
	}
	return slices.DeleteFunc(findings, func(f finding) bool { return !p.isReported(f) }), loaded.errors.With(ruleErrors...), nil
}

func (p *project) isReported(f finding) bool {
	return p.isTargeted(f.File) && !p.isExcluded(f.File) && p.findSelection(f.File).IsReported(f.ID(), f.File)
}

// runProjectPasses returns the findings of the rules that succeed, and the errors of the others.
func (p *project) runProjectPasses(rules []rule.Rule, loaded *rule.Project) ([]finding, analyze.Errors) {
	findingsByRule, errs := make([][]finding, len(rules)), make([]error, len(rules))
	var group sync.WaitGroup
	for i, r := range rules {
		group.Go(func() {
			errs[i] = analyze.CallWithRecover(r.Name(), func() error {
				diagnostics, err := r.RunProjectPasses(loaded)
				for _, diagnostic := range diagnostics {
					findingsByRule[i] = append(findingsByRule[i], p.newFinding(r, diagnostic))
				}
				return err
			})
		})
	}
	group.Wait()
	return slices.Concat(findingsByRule...), analyze.Errors{}.With(errs...)
}

func (p *project) collectSuppressions(loaded *rule.Project) (*rule.Suppressions, error) {
	summaries, err := rule.Summaries[rule.Suppressions](loaded, p.options.Registry.Suppressions)
	all := &rule.Suppressions{}
	for _, summary := range summaries {
		all.GeneratedFiles = append(all.GeneratedFiles, summary.Value.GeneratedFiles...)
		all.Ignores = append(all.Ignores, summary.Value.Ignores...)
	}
	for _, document := range loaded.Docs {
		all.Ignores = append(all.Ignores, findIgnores(document)...)
	}
	return all, err
}

func (p *project) newFinding(r rule.Rule, diagnostic rule.Diagnostic) finding {
	position := diagnostic.Position
	f := finding{
		Rule: r.Name(), Category: r.CategoryOf(diagnostic.Check), Message: diagnostic.Message, projectPosition: position,
		File: p.absolutePath(position.File), Line: position.Line, Column: max(position.Column, 1),
	}
	if diagnostic.Check != "" {
		f.Check = rule.NewID(r.Name(), diagnostic.Check)
	}
	return f
}
