package narration_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/narration"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
	"github.com/evalvet/evalvet/internal/settings"
)

func TestDefaultPhrases(t *testing.T) {
	ruletest.Packages(t, "comments", "forge").Check(narration.New(settings.Narration{}))
}

func TestWideAndCustomPhrases(t *testing.T) {
	rule := narration.New(settings.Narration{Wide: true, Patterns: []settings.Pattern{`(?i)phase \d+`}})
	ruletest.Packages(t, "wide").Check(rule)
}

func TestSentenceBoundaries(t *testing.T) {
	ruletest.Archive(t, "layout").Check(narration.New(settings.Narration{}))
}

func TestDiagnosticPositionIsStartOfPhrase(t *testing.T) {
	fset := token.NewFileSet()
	const code = "package p\n\n//   New in this  \n// PR.\n"
	file, err := parser.ParseFile(fset, "p.go", code, parser.ParseComments)
	require.NoError(t, err)
	var found []string
	_, err = narration.Analyzer.Run(&analysis.Pass{
		Fset: fset, ResultOf: map[*analysis.Analyzer]any{source.Analyzer: &source.Files{Code: []*ast.File{file}}},
		Report: func(d analysis.Diagnostic) { found = append(found, fset.Position(d.Pos).String()) },
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"p.go:3:13"}, found)
}

func TestInvalidPatternIsAnError(t *testing.T) {
	bad := narration.New(settings.Narration{Patterns: []settings.Pattern{`(`}})
	_, err := bad.Analyzer.Run(&analysis.Pass{ResultOf: map[*analysis.Analyzer]any{source.Analyzer: &source.Files{}}})
	assert.ErrorContains(t, err, "missing closing )")
}

func TestPhraseWithLiteralMeaningIsNotReported(t *testing.T) {
	ruletest.Archive(t, "context").Check(narration.New(settings.Narration{}))
}
