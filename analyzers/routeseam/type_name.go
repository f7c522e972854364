package routeseam

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// checkTypeNameMatch reports the call at cursor if it formats the type of a provider
// or a route, and the result is compared with constants.
func (c *checker) checkTypeNameMatch(f *function, cursor inspector.Cursor) {
	operand := c.findFormattedOperand(cursor.Node().(*ast.CallExpr))
	if operand == nil {
		return
	}
	constants := c.findComparedConstants(f, cursor, true)
	routeSet := c.findRouteSet(operand)
	named := symbol.Named(c.info.TypeOf(operand))
	isProvider := named != nil && lexicon.LastWord(named.Obj().Name()) == "llm" || slices.ContainsFunc(constants, namesProvider)
	if len(constants) == 0 || routeSet == nil && !isProvider {
		return
	}
	f.routeSet, f.dispatchesOnProvider = cmp.Or(f.routeSet, routeSet), true
	f.problems = append(f.problems,
		fmt.Sprintf("matches the type of %s by its printed name (%s), which a rename or a wrapper silently changes: use a type switch or a method",
			types.ExprString(operand), c.formatPosition(cursor.Node())))
}

// findFormattedOperand returns x for calls such as fmt.Sprintf("%T", x) and reflect.TypeOf(x).String(), and otherwise nil.
func (c *checker) findFormattedOperand(call *ast.CallExpr) ast.Expr {
	switch goast.BaseName(call.Fun) {
	case "Sprintf":
		if len(call.Args) == 2 && code.IsCallTo(c.pass, call, "fmt.Sprintf") {
			if format, _ := c.getConstantString(call.Args[0]); strings.Contains(format, "%T") {
				return call.Args[1]
			}
		}
	case "String", "Name", "PkgPath":
		receiver := goast.CallReceiver(call)
		if receiver == nil || !code.IsOfTypeWithName(c.pass, receiver, "reflect.Type") {
			return nil
		}
		for node := range ast.Preorder(receiver) {
			if inner, ok := node.(*ast.CallExpr); ok && len(inner.Args) == 1 && code.IsCallToAny(c.pass, inner, "reflect.TypeOf", "reflect.ValueOf") {
				return inner.Args[0]
			}
		}
		return receiver
	}
	return nil
}

// findComparedConstants returns the constants with which the string at cursor is
// compared. If followsVariable is set, it includes the uses of a variable that is assigned the string.
func (c *checker) findComparedConstants(f *function, cursor inspector.Cursor, followsVariable bool) (constants []string) {
	cursor = cursor.UnparenEnclosing()
	var operands []ast.Expr
	switch parent := cursor.Parent().Node().(type) {
	case *ast.BinaryExpr:
		if parent.Op == token.EQL || parent.Op == token.NEQ {
			operands = []ast.Expr{parent.X, parent.Y}
		}
	case *ast.SwitchStmt:
		operands, _ = listCases(parent.Body)
	case *ast.CallExpr:
		if result, ok := getUnderlying(c.info.TypeOf(parent)).(*types.Basic); ok && result.Kind() == types.Bool {
			operands = parent.Args
		} else if call := c.index.CallOf(parent); call != nil && call.CalleePackage() == "strings" {
			return c.findComparedConstants(f, cursor.Parent(), followsVariable)
		}
	case *ast.AssignStmt:
		if kind, i := cursor.ParentEdge(); kind == edge.AssignStmt_Rhs && followsVariable && i < len(parent.Lhs) {
			for _, use := range c.index.UsesOf(c.resolveObject(parent.Lhs[i])) {
				if f.body.Contains(use) {
					constants = append(constants, c.findComparedConstants(f, use, false)...)
				}
			}
		}
	}
	for _, operand := range operands {
		if value, ok := c.getConstantString(operand); ok {
			constants = append(constants, value)
		}
	}
	return constants
}
