package equivalence

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// maxSkippedStatements bounds the work of skipNoOps.
const maxSkippedStatements = 24

// isNegationEquivalent reports whether negating the condition at cursor has no effect whenever
// assumption holds: another operand decides the result, or both branches do the same.
func (p *Prover) isNegationEquivalent(cursor inspector.Cursor, assumption pathCondition) bool {
	if !p.file.IsPure(cursor.Node()) {
		return false
	}
	// remaining holds the cases in which the negation still changes the value at cursor.
	for remaining := p.getPathCondition(cursor).and(assumption); len(remaining) > 0; cursor = cursor.Parent() {
		switch parent := cursor.Parent().Node().(type) {
		case *ast.ParenExpr, *ast.UnaryExpr:
		case *ast.BinaryExpr:
			if parent.Op != token.LAND && parent.Op != token.LOR {
				return false
			}
			if parent.X != cursor.Node() {
				continue
			}
			if !syntax.All(remaining, func(c conjunction) bool { return p.isSafeToEvaluate(c, parent.Y) }) {
				return false
			}
			remaining = remaining.and(p.splitCondition(parent.Y, writeSet{}).when(parent.Op == token.LAND))
		case *ast.IfStmt:
			return syntax.All(remaining, func(c conjunction) bool { return p.areBranchesEquivalent(c, cursor.Parent()) })
		default:
			return false
		}
	}
	return true
}

// areBranchesEquivalent reports whether both branches of the if statement have the same effect under c.
func (p *Prover) areBranchesEquivalent(c conjunction, ifStatement inspector.Cursor) bool {
	c, thenTarget := p.skipNoOps(c, ifStatement.ChildAt(edge.IfStmt_Body, -1))
	c, elseTarget := p.skipNoOps(c, findElseTarget(ifStatement))
	if thenTarget == elseTarget {
		return true
	}
	a, b := asReturn(thenTarget), asReturn(elseTarget)
	if a == nil || b == nil || len(a.Results) != len(b.Results) {
		return false
	}
	declared := p.file.EnclosingResults(ifStatement)
	for i := range a.Results {
		if p.isSameExpr(a.Results[i], b.Results[i]) {
			continue
		}
		if declared.Len() != len(a.Results) || !p.isSameValue(c, a.Results[i], b.Results[i], declared.At(i).Type()) {
			return false
		}
	}
	return true
}

// asReturn returns the return statement at cursor, a bare one if cursor is a function, and otherwise nil.
func asReturn(cursor inspector.Cursor) *ast.ReturnStmt {
	if isFunction(cursor.Node()) {
		return &ast.ReturnStmt{}
	}
	statement, _ := cursor.Node().(*ast.ReturnStmt)
	return statement
}

// skipNoOps follows control flow from cursor to the first statement that may have an effect under c, and adds
// the declarations on the way to c. A function represents its implicit return, and a loop's body its next iteration.
func (p *Prover) skipNoOps(c conjunction, cursor inspector.Cursor) (conjunction, inspector.Cursor) {
	for range maxSkippedStatements {
		switch node := cursor.Node().(type) {
		case *ast.BlockStmt:
			if isLoopBody(cursor) {
				return c, cursor
			}
			if first, ok := cursor.FirstChild(); ok {
				cursor = first
				continue
			}
		case *ast.BranchStmt:
			if node.Tok == token.CONTINUE && node.Label == nil {
				for !isLoopBody(cursor) {
					cursor = cursor.Parent()
				}
			}
			return c, cursor
		case *ast.IfStmt:
			inner := c
			if node.Init != nil {
				if !p.isNoOpUnder(c, node.Init) {
					return c, cursor
				}
				inner = p.addDeclaration(c, cursor.ChildAt(edge.IfStmt_Init, -1))
			}
			switch split := p.splitCondition(node.Cond, writeSet{}); {
			case !p.isSafeToEvaluate(inner, node.Cond):
				return c, cursor
			case inner.refutes(split.whenTrue):
				c, cursor = inner, findElseTarget(cursor)
			case inner.refutes(split.whenFalse):
				c, cursor = inner, cursor.ChildAt(edge.IfStmt_Body, -1)
			default:
				return c, cursor
			}
			continue
		default:
			if !p.isNoOpUnder(c, node) {
				return c, cursor
			}
			c = p.addDeclaration(c, cursor)
		}
		cursor = findSuccessor(cursor)
	}
	return c, cursor
}

// addDeclaration returns c after statement, which is a no-op, with the constraints on any variables that it declares.
func (p *Prover) addDeclaration(c conjunction, statement inspector.Cursor) conjunction {
	if !isDeclaration(statement.Node()) {
		return c
	}
	// A declaration that is a no-op changes no other variable, except for a flag that it reuses.
	c = slices.DeleteFunc(slices.Clone(c), func(member constraint) bool { return p.mayReadTargets(member, statement.Node()) })
	if extended := (pathCondition{c}).and(p.deriveAssignmentConstraints(statement.Node(), p.getWriteSet(statement))); len(extended) == 1 {
		return extended[0]
	}
	return c
}

// mayReadTargets reports whether member depends on a variable that declaration assigns again.
func (p *Prover) mayReadTargets(member constraint, declaration ast.Node) bool {
	assignment, ok := declaration.(*ast.AssignStmt)
	return ok && slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool {
		variable, isReused := p.file.Info().Uses[target.(*ast.Ident)].(*types.Var)
		return isReused && (slices.Contains(member.x.inputs, variable) || slices.Contains(member.y.inputs, variable))
	})
}

func isLoopBody(cursor inspector.Cursor) bool {
	return cursor.ParentEdgeKind() == edge.ForStmt_Body || cursor.ParentEdgeKind() == edge.RangeStmt_Body
}

func isDeclaration(node ast.Node) bool {
	assignment, ok := node.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE || syntax.Is[*ast.DeclStmt](node)
}

// findElseTarget returns where control goes if the condition of ifStatement is false.
func findElseTarget(ifStatement inspector.Cursor) inspector.Cursor {
	if ifStatement.Node().(*ast.IfStmt).Else != nil {
		return ifStatement.ChildAt(edge.IfStmt_Else, -1)
	}
	return findSuccessor(ifStatement)
}

// findSuccessor returns where control goes after statement.
func findSuccessor(statement inspector.Cursor) inspector.Cursor {
	for ; !isLoopBody(statement) && !isFunction(statement.Node()); statement = statement.Parent() {
		if next, ok := statement.NextSibling(); ok && syntax.IsInStatementList(statement) && !syntax.IsClause(statement.Node()) {
			return next
		}
	}
	return statement
}

// isSameExpr reports whether a and b have the same text, and their identifiers denote the same objects.
func (p *Prover) isSameExpr(a, b ast.Expr) bool {
	listObjects := func(expr ast.Expr) (objects []types.Object) {
		for node := range ast.Preorder(expr) {
			if name, ok := node.(*ast.Ident); ok {
				objects = append(objects, p.file.Info().Uses[name])
			}
		}
		return objects
	}
	return p.file.Text(a) == p.file.Text(b) && slices.Equal(listObjects(a), listObjects(b))
}

// isSameValue reports whether a and b, converted to t, are equal under c, or are new errors that differ only in their text.
func (p *Prover) isSameValue(c conjunction, a, b ast.Expr, t types.Type) bool {
	causesOfA, isNewA := p.listWrappedErrors(a)
	causesOfB, isNewB := p.listWrappedErrors(b)
	if isNewA && isNewB && slices.EqualFunc(causesOfA, causesOfB, p.isSameExpr) && p.isSafeToEvaluate(c, a) && p.isSafeToEvaluate(c, b) {
		return true
	}
	return c.provesEqual(p.simplifyExpr(c, a, t), p.simplifyExpr(c, b, t))
}

// verbPattern matches a verb of package fmt, except for one with an explicit index or a variable width.
var verbPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+# \d.]*.`) })

// listWrappedErrors reports whether expr creates an error, and returns those that it wraps. Callers can identify it only by them and by its text.
func (p *Prover) listWrappedErrors(expr ast.Expr) (causes []ast.Expr, isNewError bool) {
	call, ok := expr.(*ast.CallExpr)
	if !ok {
		return nil, false
	}
	name := p.file.QualifiedCalleeName(call)
	if name != "fmt.Errorf" || !p.file.IsConstant(call.Args[0]) {
		return nil, name == "errors.New"
	}
	verbs := verbPattern().FindAllString(strings.ReplaceAll(p.file.ConstantString(call.Args[0]), "%%", ""), -1)
	if len(verbs) != len(call.Args)-1 || strings.ContainsAny(strings.Join(verbs, ""), "[*") {
		return nil, false
	}
	for i, verb := range verbs {
		if strings.HasSuffix(verb, "w") {
			causes = append(causes, call.Args[i+1])
		}
	}
	return causes, true
}
