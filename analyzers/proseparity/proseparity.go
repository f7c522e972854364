package proseparity

import (
	_ "embed"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/proseparity/configkeys"
	"github.com/evalvet/evalvet/analyzers/proseparity/receivers"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports what one package shows.
var Analyzer = &analysis.Analyzer{
	Name:             "proseparity",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{source.Analyzer},
	Run:              checkLinks,
	RunDespiteErrors: true,
}

// Rule adds the checks that need the whole project.
var Rule = rule.Rule{
	Analyzer: Analyzer,
	Category: rule.Hygiene,
	Checks: []rule.Check{
		{Name: receivers.CheckName, Summary: "a sentence that names a consumer which does not receive the route"},
		{Name: configkeys.CheckName, Summary: "a key in an example, a table or a schema that the config structs do not have, or one that is missing"},
		{Name: linksCheck, Summary: "a link in a doc comment to a symbol that does not exist"},
	},
	ProjectPasses: []rule.ProjectPass{
		receivers.Check,
		configkeys.Check,
	},
}
