package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/defaultvalue"
)

// A guard records whether a value is set or zero on the branch that contains a statement.
type guard struct {
	expr  ast.Expr
	isSet bool
}

// parseGuards returns the guards of the branch on which condition evaluates to outcome.
func (x *index) parseGuards(condition ast.Expr, outcome bool) (guards []guard) {
	switch test := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		if test.Op == token.NOT {
			return x.parseGuards(test.X, !outcome)
		}
	case *ast.BinaryExpr:
		if test.Op == token.LAND || test.Op == token.LOR {
			return append(x.parseGuards(test.X, outcome), x.parseGuards(test.Y, outcome)...)
		}
	case *ast.Ident:
		if lookup := x.findCommaOkLookup(test); lookup != nil {
			guards = append(guards, guard{x.unwrap(lookup.Value), outcome})
			// In "v, ok := m[k]", ok describes v too.
			if assignment, ok := lookup.Cursor.Node().(*ast.AssignStmt); ok {
				guards = append(guards, guard{assignment.Lhs[0], outcome})
			}
			return guards
		}
	}
	for _, test := range defaultvalue.FindZeroTests(x.info, condition) {
		guards = append(guards, guard{x.unwrap(test.Value), outcome != test.IsUnset})
	}
	return guards
}

// findCommaOkLookup returns the last statement before name that assigns it the second
// result of a map lookup, a type assertion or a call such as os.LookupEnv. It returns nil if there is none.
func (x *index) findCommaOkLookup(name *ast.Ident) *codeindex.Write {
	variable := x.code.VariableOf(name)
	if variable == nil {
		return nil
	}
	for _, w := range slices.Backward(x.code.WritesTo(variable)) {
		if w.Target.Pos() >= name.Pos() {
			continue
		}
		if w.Kind == codeindex.Assign && w.ValueIndex == 1 {
			return w
		}
		break
	}
	return nil
}

// parseCaseGuards returns the guards of one clause of statement.
func (x *index) parseCaseGuards(statement *ast.SwitchStmt, clause *ast.CaseClause) (guards []guard) {
	addTests := func(tests []ast.Expr, outcome bool) {
		for _, test := range tests {
			if statement.Tag == nil {
				guards = append(guards, x.parseGuards(test, outcome)...)
			} else if x.isZero(test) {
				guards = append(guards, guard{x.unwrap(statement.Tag), !outcome})
			}
		}
	}
	if clause.List != nil {
		addTests(clause.List, true)
		return guards
	}
	for _, other := range statement.Body.List {
		addTests(other.(*ast.CaseClause).List, false)
	}
	return guards
}

func (x *index) hasGuard(w *write, expected guard) bool {
	return slices.ContainsFunc(w.guards, func(g guard) bool {
		return g.isSet == expected.isSet && types.ExprString(g.expr) == types.ExprString(x.unwrap(expected.expr))
	})
}
