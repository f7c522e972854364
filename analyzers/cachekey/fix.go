package cachekey

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
)

// suggestFixes prepends the model to the operand of hash([]byte(text)), if that is the key's only hash
// and the model is a string that is in scope there and is never reassigned.
func (c *checker) suggestFixes(key *keySlice, judgeCall *codeindex.Call) []analysis.SuggestedFix {
	if len(key.hashCalls) != 1 || key.hashCalls[0].Function != judgeCall.Function || len(key.hashCalls[0].Expr.Args) != 1 {
		return nil
	}
	conversion, ok := key.hashCalls[0].Expr.Args[0].(*ast.CallExpr)
	if !ok || !c.info.Types[conversion.Fun].IsType() || len(conversion.Args) != 1 || !c.isString(conversion.Args[0]) {
		return nil
	}
	for _, selector := range c.model.ModelSelectors(judgeCall) {
		root := c.index.RootVariable(selector)
		isParameter := root != nil && (root.Kind() == types.ParamVar || root.Kind() == types.RecvVar)
		if !isParameter || !c.isString(selector) || c.index.WritesTo(root) != nil || !evalmodel.NameOf(selector).HasWord("model") {
			continue
		}
		pos, model := conversion.Args[0].Pos(), types.ExprString(selector)
		return []analysis.SuggestedFix{{
			Message:   "Add " + model + " to the key",
			TextEdits: []analysis.TextEdit{{Pos: pos, End: pos, NewText: []byte(model + ` + "\x00" + `)}},
		}}
	}
	return nil
}

func (c *checker) isString(expr ast.Expr) bool { return c.info.TypeOf(expr) == types.Typ[types.String] }
