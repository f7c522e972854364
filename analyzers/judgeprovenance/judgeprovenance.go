package judgeprovenance

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports the types that one package declares, fills with a judge's scores, and stores.
var Analyzer = &analysis.Analyzer{
	Name:             "judgeprovenance",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{summaryAnalyzer},
	Run:              run,
	RunDespiteErrors: true,
}

// Rule adds the types for which those steps are in different packages.
var Rule = rule.Rule{
	Analyzer:      Analyzer,
	ProjectPasses: []rule.ProjectPass{{Summaries: []*analysis.Analyzer{summaryAnalyzer}, Run: checkProject}},
	Category:      rule.Integrity,
}

func run(pass *analysis.Pass) (any, error) {
	if own := pass.ResultOf[summaryAnalyzer].(*summary); own != nil {
		if stored, ok := own.findLocalViolation(); ok {
			pass.Report(analysis.Diagnostic{Pos: pass.Pkg.Scope().Lookup(stored.Type.Name()).Pos(), Message: stored.formatMessage()})
		}
	}
	return nil, nil
}

func (s *summary) findLocalViolation() (store, bool) {
	stored, ok := newEvidence([]*summary{s}).findViolation(s, false)
	_, isDeclared := s.Declarations[stored.Type]
	return stored, ok && isDeclared
}

func checkProject(project *rule.Project) ([]rule.Diagnostic, error) {
	results, err := rule.Summaries[summary](project, summaryAnalyzer)
	if err != nil {
		return nil, err
	}
	var summaries []*summary
	declarations := map[symbol.Key]rule.Position{}
	for _, result := range results {
		summaries = append(summaries, result.Value)
		maps.Copy(declarations, result.Value.Declarations)
	}
	projectEvidence := newEvidence(summaries)
	if slices.ContainsFunc(summaries, hasLocalViolation) {
		return nil, nil
	}
	// A text report or a table is usually a view of the encoded results, if there are any.
	for _, isFormatted := range []bool{false, true} {
		// If one package stores a full report, the files of the others usually belong to it.
		if projectEvidence.hasFullReport(summaries, isFormatted) {
			break
		}
		var diagnostics []rule.Diagnostic
		for _, s := range summaries {
			stored, ok := projectEvidence.findViolation(s, isFormatted)
			if position, isDeclared := declarations[stored.Type]; ok && isDeclared {
				delete(declarations, stored.Type)
				diagnostics = append(diagnostics, rule.Diagnostic{Position: position, Message: stored.formatMessage()})
			}
		}
		if diagnostics != nil {
			return diagnostics, nil
		}
	}
	return nil, nil
}

func hasLocalViolation(s *summary) bool {
	_, ok := s.findLocalViolation()
	return ok
}

func (s store) formatMessage() string {
	return fmt.Sprintf("%s stores a judge's scores as %s, which does not record the judge's model: add a field for it, so that runs can be compared",
		s.Function, s.Type.Name())
}
