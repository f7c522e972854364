package routeseam

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/internal/goast"
)

// A stringSwitch is a switch statement or a chain of ifs that compares one string with constants.
type stringSwitch struct {
	tag      ast.Expr
	branches []branch
	// defaultBody is nil if there is no default clause or final else.
	defaultBody []ast.Stmt
	node        ast.Stmt
	// before and after are the other statements of the enclosing block.
	before, after []ast.Stmt
}

type branch struct {
	values []string
	body   []ast.Stmt
}

// findStringSwitches returns the string switches among statements. Consecutive
// statements with the same tag, such as ifs that each return, form one switch.
func (c *checker) findStringSwitches(statements []ast.Stmt) (switches []*stringSwitch) {
	for i := 0; i < len(statements); i++ {
		current := c.parseStringSwitch(statements[i])
		if current == nil {
			continue
		}
		current.before = statements[:i]
		for ; current.defaultBody == nil && i+1 < len(statements); i++ {
			next := c.parseStringSwitch(statements[i+1])
			if next == nil || types.ExprString(next.tag) != types.ExprString(current.tag) {
				break
			}
			current.branches = append(current.branches, next.branches...)
			current.defaultBody = next.defaultBody
		}
		current.after = statements[i+1:]
		switches = append(switches, current)
	}
	return switches
}

// parseStringSwitch returns nil if statement is not a string switch.
func (c *checker) parseStringSwitch(statement ast.Stmt) *stringSwitch {
	parsed := &stringSwitch{node: statement}
	switch statement := statement.(type) {
	case *ast.SwitchStmt:
		parsed.tag = statement.Tag
		for i, clause := range statement.Body.List {
			values, body := clause.(*ast.CaseClause).List, expandFallthrough(statement.Body.List[i:])
			if values == nil {
				parsed.defaultBody = append([]ast.Stmt{}, body...)
			} else if !c.addBranch(parsed, values, body, statement.Tag != nil) {
				return nil
			}
		}
	case *ast.IfStmt:
		for link := statement; link != nil; link, _ = link.Else.(*ast.IfStmt) {
			if !c.addBranch(parsed, []ast.Expr{link.Cond}, link.Body.List, false) {
				return nil
			}
			if block, ok := link.Else.(*ast.BlockStmt); ok {
				parsed.defaultBody = append([]ast.Stmt{}, block.List...)
			}
		}
	}
	if len(parsed.branches) == 0 {
		return nil
	}
	return parsed
}

// expandFallthrough returns the statements of the first clause and of those that it falls through to.
func expandFallthrough(clauses []ast.Stmt) []ast.Stmt {
	body := clauses[0].(*ast.CaseClause).Body
	if len(body) == 0 || len(clauses) == 1 {
		return body
	}
	if last, ok := body[len(body)-1].(*ast.BranchStmt); ok && last.Tok == token.FALLTHROUGH {
		return slices.Concat(body[:len(body)-1], expandFallthrough(clauses[1:]))
	}
	return body
}

// addBranch adds a branch to target, and reports whether all of tests compare its tag
// with constant strings. If isTagged is set, tests are case values and not conditions.
func (c *checker) addBranch(target *stringSwitch, tests []ast.Expr, body []ast.Stmt, isTagged bool) bool {
	added := branch{body: body}
	for ; len(tests) > 0; tests = tests[1:] {
		tag, operand := target.tag, tests[0]
		if !isTagged {
			if disjunction, ok := ast.Unparen(operand).(*ast.BinaryExpr); ok && disjunction.Op == token.LOR {
				tests = append(slices.Clip(tests), disjunction.X, disjunction.Y)
				continue
			}
			tag, operand = c.splitEquality(operand)
		}
		value, isConstant := c.getConstantString(operand)
		if !isConstant || target.tag != nil && types.ExprString(target.tag) != types.ExprString(tag) {
			return false
		}
		target.tag = tag
		added.values = append(added.values, value)
	}
	target.branches = append(target.branches, added)
	return true
}

// splitEquality returns the operands of == or EqualFold, with a constant last. Both are nil for any other condition.
func (c *checker) splitEquality(condition ast.Expr) (left, right ast.Expr) {
	switch test := ast.Unparen(condition).(type) {
	case *ast.BinaryExpr:
		if test.Op == token.EQL {
			left, right = test.X, test.Y
		}
	case *ast.CallExpr:
		if len(test.Args) == 2 && goast.LastName(test.Fun) == "EqualFold" {
			left, right = test.Args[0], test.Args[1]
		}
	}
	if c.info.Types[left].Value != nil {
		return right, left
	}
	return left, right
}
