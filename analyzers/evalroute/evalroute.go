package evalroute

import (
	_ "embed"
	"fmt"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/taint"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports the violations that a package and the facts of its imports show.
var Analyzer = &analysis.Analyzer{
	Name:     "evalroute",
	Doc:      rule.Doc(doc),
	Requires: []*analysis.Analyzer{taint.Analyzer},
	Run:      run,
}

// Rule is evalroute.
var Rule = rule.Rule{Analyzer: Analyzer, Category: rule.Integrity}

func run(pass *analysis.Pass) (any, error) {
	result := taint.Of(pass)
	if result == nil {
		return nil, nil
	}
	for _, flow := range result.Flows {
		if flow.IsViolation() {
			pass.Report(analysis.Diagnostic{Pos: flow.Pos(), Message: formatMessage(flow)})
		}
	}
	for _, unbound := range result.UnboundConsumers {
		pass.Reportf(unbound.Pos, "%s is marked as a consumer, but none of its parameters is known to be a route: name one, as in //evalvet:consumer %s PARAM",
			unbound.Function, unbound.Consumer)
	}
	return nil, nil
}

func formatMessage(flow taint.Flow) string {
	route := "the subject's route"
	switch flow.Source {
	case taint.Unset:
		route = "an unset route, which means whatever is in the environment"
	case taint.Unknown:
		route = "a route that is not known to be an evaluation route"
	}
	return fmt.Sprintf("the %s receives %s: %s", flow.Consumer, route, strings.Join(flow.Path, " → "))
}
