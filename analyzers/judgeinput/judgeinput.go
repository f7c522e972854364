package judgeinput

import (
	_ "embed"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports text that is damaged or unsafely quoted in a judge's prompt.
var Analyzer = &analysis.Analyzer{
	Name:             "judgeinput",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, evalmodel.Analyzer},
	FactTypes:        []analysis.Fact{new(cutFact)},
	Run:              run,
	RunDespiteErrors: true,
}

// The names of the checks.
const (
	checkTruncation = "truncation"
	checkUTF8       = "utf8"
	checkFence      = "fence"
)

// Rule adds the templates that are embedded from files.
var Rule = rule.Rule{Analyzer: Analyzer, ProjectPasses: []rule.ProjectPass{templateFilesPass}, Category: rule.Integrity, Checks: []rule.Check{
	{Name: checkTruncation, Summary: "text for a judge that is cut with no marker"},
	{Name: checkUTF8, Summary: "text for a judge that is cut at a byte offset, with a marker", Category: rule.Hygiene},
	{Name: checkFence, Summary: "graded text between fixed fences or tags that it can close"},
}}

type checker struct {
	pass  *analysis.Pass
	info  *types.Info
	index *codeindex.Index
	model *evalmodel.Model
	// reported holds what has a finding, so that one cause has one.
	reported map[findingKey]bool
	// splitBuffers holds the buffers whose writes have been checked for fences.
	splitBuffers map[bufferKey]bool
}

type findingKey struct {
	check string
	// scope is the enclosing function, or an imported helper.
	scope any
}

func run(pass *analysis.Pass) (any, error) {
	c := &checker{pass: pass, info: pass.TypesInfo, index: codeindex.Of(pass), model: evalmodel.Of(pass), reported: map[findingKey]bool{}, splitBuffers: map[bufferKey]bool{}}
	c.exportCutFacts()
	for _, cursor := range c.model.PromptExprs() {
		switch cursor.Node().(type) {
		case *ast.SliceExpr:
			c.checkCut(cursor)
		case *ast.CallExpr:
			c.checkImportedCut(cursor)
			c.checkPrecision(cursor)
			c.checkLimitReader(cursor)
		}
		c.checkFences(cursor)
	}
	return nil, nil
}

func (c *checker) reportOnce(scope any, diagnostic analysis.Diagnostic) {
	if key := (findingKey{diagnostic.Category, scope}); !c.reported[key] {
		c.reported[key] = true
		c.pass.Report(diagnostic)
	}
}

// isJudgeReply reports whether expr is the judge's own unparsed reply, which returns to it only to be repaired.
func (c *checker) isJudgeReply(expr ast.Expr) bool {
	return c.model.IsJudgeText(expr) && !c.model.IsParsedValue(expr)
}

// getString returns the value of a string constant, or "" for any other expression.
func (c *checker) getString(expr ast.Expr) string {
	text, _ := code.ExprToString(c.pass, expr)
	return text
}
