package rule

import (
	"fmt"

	"golang.org/x/tools/go/analysis"
)

// A ProjectPass analyzes the whole project. It sees no syntax and no types, only
// the summaries of packages, so that an unchanged package is never loaded.
type ProjectPass struct {
	// Summaries are analyzers that report nothing and whose results encoding/gob
	// can store. [Summaries] returns those results.
	Summaries []*analysis.Analyzer
	Run       func(*Project) ([]Diagnostic, error)
}

// A Diagnostic is what a [ProjectPass] reports.
type Diagnostic struct {
	Position Position
	Message  string
	// Check is the name of one of the rule's checks, if it has any.
	Check string
}

// SummaryAnalyzers returns the analyzers whose results the rule's project passes read.
func (r Rule) SummaryAnalyzers() []*analysis.Analyzer {
	var analyzers []*analysis.Analyzer
	for _, pass := range r.ProjectPasses {
		analyzers = append(analyzers, pass.Summaries...)
	}
	return analyzers
}

// RunProjectPasses returns the diagnostics of all the rule's project passes.
func (r Rule) RunProjectPasses(project *Project) ([]Diagnostic, error) {
	var all []Diagnostic
	for _, pass := range r.ProjectPasses {
		diagnostics, err := pass.Run(project)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Name(), err)
		}
		all = append(all, diagnostics...)
	}
	return all, nil
}
