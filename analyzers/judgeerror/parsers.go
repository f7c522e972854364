package judgeerror

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/errorpath"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
)

// A lenientParserFact marks a function that reads a score from text, and returns Default if it cannot.
// Only an importing package shows whether that text is a judge's reply.
type lenientParserFact struct{ Default string }

func (*lenientParserFact) AFact()           {}
func (f *lenientParserFact) String() string { return "parser with default " + f.Default }

func (c *checker) exportParserFact(function *codeindex.Function) {
	if function.Object == nil || !function.Object.Exported() || c.model.HasReply(function) || !c.model.ParsesScore(function.Object) {
		return
	}
	if result := c.findParserDefault(function); result.score != nil && !c.isIntended(result) {
		c.pass.ExportObjectFact(function.Object, &lenientParserFact{result.scoreText})
	}
}

// findParserDefault returns the effects of the first failure to parse or to match that parser scores with a constant.
func (c *checker) findParserDefault(parser *codeindex.Function) effects {
	var results []effects
	for cursor := range parser.Cursor.Preorder((*ast.IfStmt)(nil)) {
		test := cursor.Node().(*ast.IfStmt)
		comparison, ok := test.Cond.(*ast.BinaryExpr)
		if ok && c.model.IsSubmatch(stripLen(comparison.X)) && isAbsenceTest(comparison) && errorpath.EndsInExit(test.Body) {
			results = append(results, c.traceBranch(cursor))
		}
	}
	for _, call := range parser.Calls() {
		if evalmodel.IsFallible(call) && c.model.IsParseCall(call) {
			results = append(results, c.traceFailure(call))
		}
	}
	i := slices.IndexFunc(results, func(result effects) bool {
		return result.score != nil && !result.isHandled() && c.isConstantScore(result.score)
	})
	if i < 0 {
		return effects{}
	}
	return results[i]
}

// isAbsenceTest recognizes match == nil and len(match) < 2.
func isAbsenceTest(comparison *ast.BinaryExpr) bool {
	bound := types.ExprString(comparison.Y)
	return comparison.Op == token.LSS || comparison.Op == token.EQL && (bound == "nil" || bound == "0" || bound == `""`)
}

// checkImportedParsers reports the calls in function that give the judge's reply to a lenient parser of another package.
func (c *checker) checkImportedParsers(function *codeindex.Function) {
	for _, call := range function.Calls() {
		fact := new(lenientParserFact)
		if call.CalleePackage() != "" && call.Callee.Pkg() != c.pass.Pkg && c.model.UsesReply(call.Expr) && c.pass.ImportObjectFact(call.Callee, fact) {
			c.reportAt(checkScored, call.Expr, "a judge's reply that %s cannot read becomes %s, %s", formatCallee(call.Expr), fact.Default, malformedAdvice)
		}
	}
}

// addFinalDefault adds to result the constant that the function around parse returns at its end, after no attempt has succeeded.
func (c *checker) addFinalDefault(parse *codeindex.Call, result effects) effects {
	statements := parse.Function.Body.List
	last, ok := statements[len(statements)-1].(*ast.ReturnStmt)
	if ok && len(last.Results) > 0 && c.isConstant(last.Results[0]) && !c.isSentinel(last.Results[0]) && c.model.ReturnsVerdict(parse.Function) && parse.Function.Parent == nil &&
		(len(last.Results) == 1 || c.isNil(last.Results[len(last.Results)-1])) {
		result.branch, result.score, result.scoreText = last, last, types.ExprString(last.Results[0])
	}
	return result
}
