package evalmodel_test

import (
	"go/ast"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

// newRule returns a rule whose findings are what describe says about the model.
func newRule(describe func(*analysis.Pass, *evalmodel.Model)) rule.Rule {
	return rule.Rule{Category: rule.Integrity, Analyzer: &analysis.Analyzer{
		Name:     "describe",
		Doc:      "describes the model",
		Requires: []*analysis.Analyzer{codeindex.Analyzer, evalmodel.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			describe(pass, evalmodel.Of(pass))
			return nil, nil
		},
	}}
}

func TestModelCallsAndJudges(t *testing.T) {
	ruletest.Archive(t, "calls").Check(newRule(func(pass *analysis.Pass, model *evalmodel.Model) {
		for _, call := range codeindex.Of(pass).Calls() {
			var selectors []string
			switch {
			case model.IsJudgeCall(call):
				for _, selector := range model.ModelSelectors(call) {
					selectors = append(selectors, types.ExprString(selector))
				}
				pass.Reportf(call.Expr.Pos(), "judge call on %s", strings.Join(selectors, ", "))
			case model.IsModelCall(call):
				pass.Reportf(call.Expr.Pos(), "model call")
			}
		}
	}))
}

func TestPromptSlice(t *testing.T) {
	ruletest.Archive(t, "prompts").Check(newRule(func(pass *analysis.Pass, model *evalmodel.Model) {
		for _, cursor := range model.PromptExprs() {
			if literal, ok := cursor.Node().(*ast.BasicLit); ok {
				pass.Reportf(literal.Pos(), "in prompt")
			}
		}
	}))
}
