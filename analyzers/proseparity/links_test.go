package proseparity_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/proseparity"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestLinks(t *testing.T) {
	ruletest.Packages(t, "links").Check(proseparity.Rule)
}

func TestLinkSyntax(t *testing.T) {
	ruletest.Archive(t, "links").Check(proseparity.Rule)
}

func TestDiagnosticPositionIsStartOfLink(t *testing.T) {
	var positions []string
	spy := *proseparity.Analyzer
	spy.Run = func(pass *analysis.Pass) (any, error) {
		pass.Report = func(d analysis.Diagnostic) { positions = append(positions, pass.Fset.Position(d.Pos).String()) }
		return proseparity.Analyzer.Run(pass)
	}
	const code = "/*\nPackage p has\nno [Judge].\n*/\npackage p\n"
	ruletest.New(t, fstest.MapFS{"p/p.go": {Data: []byte(code)}}).Check(rule.Rule{Analyzer: &spy})
	assert.Equal(t, []string{"p/p.go:3:4"}, positions)
}

func TestLinkToTestOnlySymbolIsBroken(t *testing.T) {
	ruletest.Archive(t, "tests").Check(proseparity.Rule)
	ruletest.Archive(t, "tests").WithTypedTests().Check(proseparity.Rule)
}

func TestUnresolvedPackagesAndPlaceholdersAreNotReported(t *testing.T) {
	ruletest.Archive(t, "partial").WithLoadErrors().Check(proseparity.Rule)
}
