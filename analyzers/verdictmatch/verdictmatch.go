package verdictmatch

import (
	_ "embed"
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/intent"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports verdicts that are found by searching the judge's reply.
var Analyzer = &analysis.Analyzer{
	Name:             "verdictmatch",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, evalmodel.Analyzer},
	Run:              run,
	RunDespiteErrors: true,
}

// The names of the checks.
const (
	checkSubstring = "substring"
	checkFirst     = "first"
)

// Rule has no project-wide pass.
var Rule = rule.Rule{Analyzer: Analyzer, Category: rule.Integrity, Checks: []rule.Check{
	{Name: checkSubstring, Summary: "a label that may match anywhere in the judge's reply"},
	{Name: checkFirst, Summary: "a score that is the first number or label, or the last number, in the judge's reply"},
}}

type checker struct {
	pass  *analysis.Pass
	index *codeindex.Index
	model *evalmodel.Model
}

func run(pass *analysis.Pass) (any, error) {
	c := &checker{pass: pass, index: codeindex.Of(pass), model: evalmodel.Of(pass)}
	for _, function := range c.index.Functions() {
		if c.model.HasReply(function) && c.model.IsMeasurement(function) {
			c.checkSubstrings(function)
			c.checkFirstMatches(function)
		}
	}
	return nil, nil
}

// searchTopic is a search of the reply that is chosen, or that follows a published protocol.
var searchTopic = intent.NewTopic(`\b(anywhere|substring|scan\w*|(first|last)\s+(\w+\s+)?(number|integer|digit|float|match)|official|upstream)\b`,
	`\b(official|upstream|paper|reference\s+implementation)\b`)

// limitsReply reports whether a request in the file around cursor allows too few tokens for any reasoning.
func (c *checker) limitsReply(cursor inspector.Cursor) bool {
	for file := range cursor.Enclosing((*ast.File)(nil)) {
		for _, call := range c.index.CallsIn(file) {
			for i, argument := range call.Expr.Args {
				if call.Signature != nil && i < call.Signature.Params().Len() && c.isLabelTokenLimit(lexicon.ParseName(call.Signature.Params().At(i).Name()), argument) {
					return true
				}
			}
		}
		return slices.ContainsFunc(c.index.WritesIn(file), func(write *codeindex.Write) bool {
			return write.Value != nil && write.Kind != codeindex.Update && c.isLabelTokenLimit(evalmodel.NameOf(write.Target), write.Value)
		})
	}
	return false
}

// isLabelTokenLimit reports whether name is that of a limit on tokens, and value allows little more than a label.
func (c *checker) isLabelTokenLimit(name lexicon.Name, value ast.Expr) bool {
	const maxLabelTokenCount = 16
	if !name.HasWord("max") || !name.HasWord("tokens") {
		return false
	}
	if wrapper, ok := value.(*ast.CallExpr); ok && len(wrapper.Args) == 1 { // as in new(16)
		value = wrapper.Args[0]
	}
	limit, isConstant := code.ExprToInt(c.pass, value)
	return isConstant && 0 < limit && limit <= maxLabelTokenCount
}

func (c *checker) report(check string, node ast.Node, format string, arguments ...any) {
	if searchTopic.IsStatedAt(c.index, node) {
		return
	}
	c.pass.Report(analysis.Diagnostic{Pos: node.Pos(), End: node.End(), Category: check, Message: fmt.Sprintf(format, arguments...)})
}
