package deadknob

import (
	_ "embed"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports the options that set an unexported field, and ignored parameters.
var Analyzer = &analysis.Analyzer{
	Name:             "deadknob",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{usageAnalyzer},
	Run:              run,
	RunDespiteErrors: true,
}

// Rule adds exported fields, which any package may read.
var Rule = rule.Rule{
	Analyzer:      Analyzer,
	Category:      rule.Hygiene,
	Checks:        checks,
	ProjectPasses: []rule.ProjectPass{{Summaries: []*analysis.Analyzer{summaryAnalyzer, configtype.Analyzer}, Run: checkProject}},
}

func run(pass *analysis.Pass) (any, error) {
	u := getUsage(pass)
	flags := newFlagIndex(u.flags, nil)
	for _, option := range u.options {
		isReadByName := option.flagName != "" && flags.isFlagRead(option.flagName)
		if !option.field.Exported() && !u.isRead(option.field) && !isReadByName {
			message := formatDeadOption(option.label, option.field.Name())
			if u.isNilTested[option.field.Var] {
				message = option.label + " has no effect: it sets " + option.field.Name() + ", which is only compared with nil"
			}
			pass.Report(analysis.Diagnostic{Pos: option.pos, Category: selectUnreadCheck(optionsCheck, option.isEval, option.label, option.field.Name()), Message: message})
		}
	}
	for _, function := range u.Functions() {
		u.reportIgnoredParameters(pass, function)
	}
	return nil, nil
}

func formatDeadOption(label, fieldName string) string {
	return label + " has no effect: it sets " + fieldName + ", which nothing reads"
}
