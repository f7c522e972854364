// Package defaultvalue finds the code that substitutes a default for an unset
// value. The lint rules and the merge guards share it, so that they agree on the
// idioms. Type information is optional: with it, named constants count as zero
// values and any conversion is recognized.
package defaultvalue

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/goast"
)

// A Match says that Default is used when Value is unset.
type Match struct {
	// Value has no conversions, indirections or calls such as len around it.
	Value   ast.Expr
	Default ast.Expr
	// Target is the variable or field that is assigned Default. It is nil if Node is a return or a call.
	Target ast.Expr
	// Node applies Default: an *ast.AssignStmt, *ast.ValueSpec, *ast.ReturnStmt or *ast.CallExpr.
	Node ast.Node
}

// Find returns the defaults in a function body, nested function literals included.
// info may be nil or incomplete. The idioms are:
//
//	if c.X == 0 { c.X = v }          x := v; if c.X != 0 { x = c.X }
//	if c.X == 0 { return v }; ...    if c.X != 0 { return c.X }; return v
//	cmp.Or(c.X, v)
//
// with the branches in either order, as an if or a switch, and with any test that [FindZeroTests] accepts.
func Find(info *types.Info, body *ast.BlockStmt) []Match {
	finder := &finder{info: info, assignments: map[string][]assignment{}}
	ast.PreorderStack(body, nil, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt, *ast.ValueSpec:
			finder.recordAssignment(node, stack)
		case *ast.BlockStmt:
			// The init statement of an if or a switch has been recorded by now.
			for _, branch := range listBranches(node, stack) {
				finder.matchBranch(branch)
			}
		case *ast.CallExpr:
			finder.matches = append(finder.matches, MatchCall(info, node)...)
		}
		return true
	})
	return finder.matches
}

type finder struct {
	info *types.Info
	// assignments are those visited so far, by the text of their target.
	assignments map[string][]assignment
	matches     []Match
}

type assignment struct {
	target, value ast.Expr
	node          ast.Node
	// scopeEnd is where the statements that always follow the assignment end.
	scopeEnd token.Pos
}

func (f *finder) recordAssignment(node ast.Node, stack []ast.Node) {
	scopeEnd := token.NoPos
	for _, ancestor := range slices.Backward(stack) {
		switch ancestor.(type) {
		case *ast.DeclStmt, *ast.GenDecl:
			continue
		}
		scopeEnd = ancestor.End()
		break
	}
	targets, values := goast.SplitAssignment(node)
	if len(targets) != len(values) {
		return
	}
	for i, target := range targets {
		key := f.formatOperand(target)
		f.assignments[key] = append(f.assignments[key], assignment{target, values[i], node, scopeEnd})
	}
}

// findPreviousAssignment returns the last assignment to target that precedes it on every path.
func (f *finder) findPreviousAssignment(target ast.Expr) (assignment, bool) {
	for _, previous := range slices.Backward(f.assignments[f.formatOperand(target)]) {
		if target.Pos() < previous.scopeEnd {
			return previous, true
		}
	}
	return assignment{}, false
}

func (f *finder) matchBranch(b branch) {
	for _, test := range FindZeroTests(f.info, b.condition) {
		whenUnset, whenSet := b.whenTrue, b.whenFalse
		if !test.IsUnset {
			whenUnset, whenSet = whenSet, whenUnset
		}
		f.matchAssignments(test.Value, whenUnset, whenSet)
		f.matchReturns(test.Value, findReturn(whenUnset, b.laterReturn), findReturn(whenSet, b.laterReturn))
	}
}

func (f *finder) matchAssignments(value ast.Expr, whenUnset, whenSet []ast.Stmt) {
	defaults, copies := listAssignments(whenUnset), listAssignments(whenSet)
	copies = slices.DeleteFunc(copies, func(a assignment) bool { return !f.isSameOperand(a.value, value) })
	assignsTarget := func(candidates []assignment, target ast.Expr) bool {
		return slices.ContainsFunc(candidates, func(a assignment) bool { return f.isSameOperand(a.target, target) })
	}
	for _, candidate := range defaults {
		previous, hasPrevious := f.findPreviousAssignment(candidate.target)
		name := goast.KeyName(value)
		standsForValue := f.isSameOperand(candidate.target, value) ||
			name != "" && strings.EqualFold(goast.KeyName(candidate.target), name) ||
			hasPrevious && f.isSameOperand(previous.value, value) ||
			assignsTarget(copies, candidate.target)
		if standsForValue {
			f.addMatch(Match{value, candidate.value, candidate.target, candidate.node})
		}
	}
	for _, override := range copies {
		previous, hasPrevious := f.findPreviousAssignment(override.target)
		if hasPrevious && !assignsTarget(defaults, override.target) {
			f.addMatch(Match{value, previous.value, previous.target, previous.node})
		}
	}
}

func (f *finder) matchReturns(value ast.Expr, whenUnset, whenSet *ast.ReturnStmt) {
	if fallback := getReturnedValue(whenUnset); fallback != nil && f.isSameOperand(getReturnedValue(whenSet), value) {
		f.addMatch(Match{Value: value, Default: fallback, Node: whenUnset})
	}
}

func (f *finder) addMatch(match Match) {
	if !IsZero(f.info, match.Default) && !f.isSameOperand(match.Default, match.Value) {
		f.matches = append(f.matches, match)
	}
}

func (f *finder) formatOperand(expr ast.Expr) string { return types.ExprString(Unwrap(f.info, expr)) }

func (f *finder) isSameOperand(a, b ast.Expr) bool {
	return a != nil && f.formatOperand(a) == f.formatOperand(b)
}

func listAssignments(statements []ast.Stmt) []assignment {
	var assignments []assignment
	for _, statement := range statements {
		if assign, ok := statement.(*ast.AssignStmt); ok && assign.Tok == token.ASSIGN && len(assign.Lhs) == 1 {
			assignments = append(assignments, assignment{target: assign.Lhs[0], value: assign.Rhs[0], node: assign})
		}
	}
	return assignments
}

// findReturn returns the return statement that ends statements, or else fallback.
func findReturn(statements []ast.Stmt, fallback *ast.ReturnStmt) *ast.ReturnStmt {
	if len(statements) > 0 {
		if last, ok := statements[len(statements)-1].(*ast.ReturnStmt); ok {
			return last
		}
	}
	return fallback
}

// getReturnedValue returns x for "return x" and "return x, nil", and nil otherwise.
func getReturnedValue(statement *ast.ReturnStmt) ast.Expr {
	if statement == nil {
		return nil
	}
	if results := statement.Results; len(results) == 1 || len(results) == 2 && goast.BaseName(results[1]) == "nil" {
		return results[0]
	}
	return nil
}
