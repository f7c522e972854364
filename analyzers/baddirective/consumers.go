package baddirective

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/analyzers/internal/taint"
	"github.com/evalvet/evalvet/internal/rule"
)

// unreachedConsumers reports each consumer directive at which evalroute checks nothing.
var unreachedConsumers = rule.ProjectPass{Summaries: []*analysis.Analyzer{taint.Analyzer}, Run: findUnreachedConsumers}

func findUnreachedConsumers(project *rule.Project) ([]rule.Diagnostic, error) {
	results, err := rule.Summaries[taint.Result](project, taint.Analyzer)
	if err != nil {
		return nil, err
	}
	isReached := map[symbol.Key]bool{}
	for _, result := range results {
		for _, key := range result.Value.ReachedSinks {
			isReached[key] = true
		}
	}
	var diagnostics []rule.Diagnostic
	for _, result := range results {
		for _, sink := range result.Value.DeclaredSinks {
			if isReached[sink.Key] || sink.IsTestedAPI || project.HasUnanalyzedCode || project.UnresolvedNames[sink.Key.Name()] {
				continue
			}
			diagnostics = append(diagnostics, rule.Diagnostic{
				Position: sink.Position,
				Message: fmt.Sprintf("no flow reaches the consumer %s, so nothing is checked there: "+
					"move //evalvet:consumer %s to a function or a field that this project's code passes the route to", sink.Name, sink.Role),
			})
		}
	}
	return diagnostics, nil
}
