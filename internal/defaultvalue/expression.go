package defaultvalue

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"

	"github.com/evalvet/evalvet/internal/goast"
)

// A ZeroTest is a condition that compares Value with its zero value.
type ZeroTest struct {
	// Value is the result of [Unwrap].
	Value ast.Expr
	// IsUnset is set if the condition is true when Value is zero.
	IsUnset bool
}

// FindZeroTests returns the tests for an unset value among the operands of
// condition: x == "", "" != x, len(x) < 1, x > 0, x == (T{}), !x.IsZero() and the like.
func FindZeroTests(info *types.Info, condition ast.Expr) []ZeroTest {
	switch condition := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		if condition.Op == token.NOT {
			tests := FindZeroTests(info, condition.X)
			for i := range tests {
				tests[i].IsUnset = !tests[i].IsUnset
			}
			return tests
		}
	case *ast.CallExpr:
		receiver, method := goast.CallReceiver(condition), goast.BaseName(condition.Fun)
		if receiver != nil && len(condition.Args) == 0 && (method == "IsZero" || method == "IsEmpty") {
			return []ZeroTest{{Unwrap(info, receiver), true}}
		}
	case *ast.BinaryExpr:
		if condition.Op == token.LAND || condition.Op == token.LOR {
			return append(FindZeroTests(info, condition.X), FindZeroTests(info, condition.Y)...)
		}
		if tests := matchComparison(info, condition.X, condition.Op, condition.Y); tests != nil {
			return tests
		}
		return matchComparison(info, condition.Y, swapOperands(condition.Op), condition.X)
	}
	return nil
}

func matchComparison(info *types.Info, operand ast.Expr, operator token.Token, bound ast.Expr) []ZeroTest {
	literal, isLiteral := ast.Unparen(bound).(*ast.CompositeLit)
	isZero := IsZero(info, bound) || isLiteral && len(literal.Elts) == 0
	isOne := types.ExprString(bound) == "1"
	switch {
	case isZero && (operator == token.EQL || operator == token.LEQ), isOne && operator == token.LSS:
		return []ZeroTest{{Unwrap(info, operand), true}}
	case isZero && (operator == token.NEQ || operator == token.GTR), isOne && operator == token.GEQ:
		return []ZeroTest{{Unwrap(info, operand), false}}
	}
	return nil
}

// swapOperands returns the operator that gives the same result with its operands exchanged.
func swapOperands(operator token.Token) token.Token {
	switch operator {
	case token.LSS:
		return token.GTR
	case token.GTR:
		return token.LSS
	case token.LEQ:
		return token.GEQ
	case token.GEQ:
		return token.LEQ
	}
	return operator
}

// IsZero reports whether expr is nil, an empty string, 0, or the variable "zero" of generic code.
func IsZero(info *types.Info, expr ast.Expr) bool {
	var value constant.Value
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BasicLit:
		value = constant.MakeFromLiteral(expr.Value, expr.Kind, 0)
	case *ast.Ident:
		if expr.Name == "nil" || expr.Name == "zero" {
			return true
		}
	}
	if value == nil && info != nil {
		value = info.Types[expr].Value
	}
	return value != nil && (value.ExactString() == `""` || value.ExactString() == "0")
}

// transparentFunction matches the one-argument functions and conversions whose result is unset if their argument is.
var transparentFunction = regexp.MustCompile(`(?i)^(len|TrimSpace|new|to|ref|duration|string|bool|u?int\d*|float\d*|\w*(ptr|pointer)(to|of)?)$`)

// Unwrap returns expr without its indirections, conversions, and calls such as len and strings.TrimSpace.
func Unwrap(info *types.Info, expr ast.Expr) ast.Expr {
	expr = goast.StripIndirection(expr)
	call, ok := expr.(*ast.CallExpr)
	if !ok || len(call.Args) != 1 {
		return expr
	}
	if info != nil && info.Types[call.Fun].IsType() || transparentFunction.MatchString(goast.BaseName(call.Fun)) {
		return Unwrap(info, call.Args[0])
	}
	return expr
}

// coalescingFunction matches cmp.Or and the helpers that projects write in its place.
var coalescingFunction = regexp.MustCompile(`(?i)^(or|coalesce\w*|first(Non\w+|Of|Set)?|\w*or(default|else)|\w*withDefault|default(if\w+|str(ing)?|int)|deref(or)?)$`)

// MatchCall returns the defaults of a call such as cmp.Or(a, b, c): each argument is the default of the one before.
func MatchCall(info *types.Info, call *ast.CallExpr) []Match {
	if len(call.Args) < 2 || !coalescingFunction.MatchString(goast.BaseName(call.Fun)) {
		return nil
	}
	var matches []Match
	for i, fallback := range call.Args[1:] {
		matches = append(matches, Match{Value: Unwrap(info, call.Args[i]), Default: fallback, Node: call})
	}
	return matches
}
