// Package standalone adapts rules to drivers that know nothing of evalvet, such
// as go vet and golangci-lint.
package standalone

import (
	"go/token"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/settings"
)

// NewAnalyzers returns an analyzer for each rule that file enables. Each drops
// its own findings in excluded, generated or ignored code.
func NewAnalyzers(registry rule.Registry, file settings.File) ([]*analysis.Analyzer, error) {
	selection, err := registry.Select(file)
	if err != nil {
		return nil, err
	}
	a := adapter{selection: selection, suppressions: registry.Suppressions}
	var analyzers []*analysis.Analyzer
	for _, r := range selection.Rules {
		analyzer := r.Analyzer
		if r.Name() == rule.DirectiveRule {
			analyzer = a.addUnusedIgnores(analyzer, analyzers)
		}
		analyzers = append(analyzers, a.addSuppression(analyzer))
	}
	return analyzers, nil
}

type adapter struct {
	selection    *rule.Selection
	suppressions *analysis.Analyzer
}

func (a adapter) addSuppression(analyzer *analysis.Analyzer) *analysis.Analyzer {
	wrapper := *analyzer
	wrapper.Requires = append(slices.Clip(analyzer.Requires), a.suppressions)
	wrapper.Run = func(pass *analysis.Pass) (any, error) {
		suppressions := pass.ResultOf[a.suppressions].(*rule.Suppressions)
		filteredPass := *pass
		filteredPass.Report = func(diagnostic analysis.Diagnostic) {
			position := rule.PositionOf(pass.Fset, diagnostic.Pos)
			id := rule.NewID(analyzer.Name, diagnostic.Category)
			if !suppressions.Suppress(id, position) && a.selection.IsReported(id, filepath.FromSlash(position.File)) {
				pass.Report(diagnostic)
			}
		}
		return analyzer.Run(&filteredPass)
	}
	return &wrapper
}

// addUnusedIgnores makes the directive rule run after otherRules, and report the
// ignore directives that suppressed none of their findings.
func (a adapter) addUnusedIgnores(analyzer *analysis.Analyzer, otherRules []*analysis.Analyzer) *analysis.Analyzer {
	// Project passes do not run under these drivers, and one of them may need the directive.
	hasRunCompletely := func(ignore rule.Ignore) bool {
		r, isEnabled := a.selection.FindEnabled(ignore.ID)
		return isEnabled && len(r.ProjectPasses) == 0
	}
	wrapper := *analyzer
	wrapper.Requires = slices.Concat(analyzer.Requires, otherRules)
	wrapper.Run = func(pass *analysis.Pass) (any, error) {
		for _, diagnostic := range pass.ResultOf[a.suppressions].(*rule.Suppressions).FindUnused(hasRunCompletely) {
			pass.Report(analysis.Diagnostic{Pos: findComment(pass, diagnostic.Position), Message: diagnostic.Message})
		}
		return analyzer.Run(pass)
	}
	return &wrapper
}

func findComment(pass *analysis.Pass, position rule.Position) token.Pos {
	for _, file := range pass.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if rule.PositionOf(pass.Fset, comment.Pos()) == position {
					return comment.Pos()
				}
			}
		}
	}
	return token.NoPos
}
