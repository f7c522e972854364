package judgeerror

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"honnef.co/go/tools/analysis/code"
	"honnef.co/go/tools/go/ast/astutil"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// isNil goes by the name, because an operand next to an unresolved one has no recorded type.
func (c *checker) isNil(expr ast.Expr) bool { return astutil.IsIdent(ast.Unparen(expr), "nil") }

func (c *checker) isError(expr ast.Expr) bool { return evalmodel.IsErrorValue(c.info, expr) }

// isZero reports whether expr is nil or a constant zero value.
func (c *checker) isZero(expr ast.Expr) bool {
	value := c.info.Types[expr].Value
	return c.isNil(expr) || value != nil && slices.Contains([]string{"0", "false", `""`}, value.ExactString())
}

// getString returns the value of a string constant, or "" for any other expression.
func (c *checker) getString(expr ast.Expr) string {
	text, _ := code.ExprToString(c.pass, expr)
	return text
}

// isSentinel reports whether expr can only mean that there is no verdict: NaN, a
// negative number, or a status such as "errored".
func (c *checker) isSentinel(expr ast.Expr) bool {
	if value := c.info.Types[expr].Value; value != nil && evalmodel.HasBasicInfo(c.info.TypeOf(expr), types.IsNumeric) {
		return constant.Sign(value) < 0
	}
	return c.isFailureStatus(expr) || goast.LastName(expr) == "NaN"
}

func (c *checker) isFailureStatus(expr ast.Expr) bool {
	text := c.getString(expr)
	return !strings.Contains(text, " ") && (lexicon.ParseName(text).IsFailure() || strings.EqualFold(text, "n/a"))
}

// isEnumeratedVerdict reports whether expr is a constant such as StatusFail, of a type that has one for a pass too.
func (c *checker) isEnumeratedVerdict(expr ast.Expr) bool {
	verdict, ok := c.info.Uses[findLastIdentifier(expr)].(*types.Const)
	if !ok || verdict.Pkg() == nil || codec.Name(verdict.Type()) == "" || !evalmodel.NameOf(expr).EndsWith(lexicon.EnumeratedVerdictWords) || evalmodel.NameOf(expr).IsFailure() {
		return false
	}
	scope := verdict.Pkg().Scope()
	return slices.ContainsFunc(scope.Names(), func(name string) bool {
		sibling, isConstant := scope.Lookup(name).(*types.Const)
		return isConstant && types.Identical(sibling.Type(), verdict.Type()) && strings.HasPrefix(lexicon.LastWord(name), "pass")
	})
}

// isTie reports whether expr is a constant such as "tie", which is a verdict whatever holds it.
func (c *checker) isTie(expr ast.Expr) bool {
	return lexicon.TieLabels.Contains(strings.ToLower(c.getString(expr)))
}

func (c *checker) mentionsTie(root ast.Node) bool {
	for node := range ast.Preorder(root) {
		if expr, ok := node.(ast.Expr); ok && c.isTie(expr) {
			return true
		}
	}
	return false
}

// findLastIdentifier returns f for both f and x.f, and nil for any other expression.
func findLastIdentifier(expr ast.Expr) *ast.Ident {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		return selector.Sel
	}
	identifier, _ := expr.(*ast.Ident)
	return identifier
}

func hasFallibleCall(function *codeindex.Function) bool {
	return slices.ContainsFunc(function.Calls(), evalmodel.IsFallible)
}

// formatCallee returns the last two names of a call, for a message.
func formatCallee(call *ast.CallExpr) string {
	switch receiver := goast.CallReceiver(call).(type) {
	case *ast.Ident, *ast.SelectorExpr:
		return goast.LastName(receiver) + "." + goast.LastName(call)
	}
	return cmp.Or(goast.LastName(call), "the call")
}

// formatValue returns expr for a message, without the arguments of a long call.
func formatValue(expr ast.Expr) string {
	const maxLength = 40
	text := types.ExprString(expr)
	if call, ok := expr.(*ast.CallExpr); ok && len(text) > maxLength {
		return formatCallee(call) + "(…)"
	}
	return text
}

func (c *checker) isConstant(expr ast.Expr) bool { return c.info.Types[expr].Value != nil }

// listNeighbors returns function, its callers in the package, and its callees there.
func (c *checker) listNeighbors(function *codeindex.Function) []*codeindex.Function {
	neighbors := append(c.index.CallersOf(function), function)
	for _, call := range function.Calls() {
		if callee := c.index.FunctionOf(call.Callee); callee != nil && c.model.HasReply(callee) {
			neighbors = append(neighbors, callee)
		}
	}
	return neighbors
}

// endsInFailure reports whether function returns a new error unless an earlier statement returns a result.
func (c *checker) endsInFailure(function *codeindex.Function) bool {
	statements := function.Body.List
	if len(statements) == 0 {
		return false
	}
	last, ok := statements[len(statements)-1].(*ast.ReturnStmt)
	if !ok || len(last.Results) < 2 {
		return false
	}
	result := last.Results[len(last.Results)-1]
	variable := c.index.VariableOf(result)
	return c.isError(result) && c.isZeroValue(last.Results[0]) && (variable == nil || variable.Kind() == types.PackageVar)
}

func (c *checker) isZeroValue(expr ast.Expr) bool { return c.isZero(expr) || isEmptyLiteral(expr) }
