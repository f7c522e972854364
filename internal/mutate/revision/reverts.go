package revision

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// A RevertKind is the kind of edit that a [Revert] undoes.
type RevertKind int

const (
	// ChangedValue is another constant, variable, field or callee.
	ChangedValue RevertKind = iota
	// ChangedOperator is another operator between the same operands, or a string predicate in place of one.
	ChangedOperator
	// DroppedOperation is an expression that was replaced with one of its operands, or with a constant.
	DroppedOperation
	// ChangedJump is a return, break or continue that was replaced with another kind of jump.
	ChangedJump
	// DroppedCondition is an if statement that was replaced with one of its branches.
	DroppedCondition
	// DroppedErrorCheck is a call and the check of its error, which were replaced with the call alone.
	DroppedErrorCheck
	// DeletedStatements are statements of a block, clauses of a switch, or an else branch.
	DeletedStatements
	// DeletedElement is an element of a composite literal, an argument, or a value of a case.
	DeletedElement
	// AddedElement is such an element that is new, except in a composite literal if it is a literal or has a key,
	// since other operators mutate those. Its revert has no Code.
	AddedElement
)

// A Span is a range of byte offsets in a file of the head.
type Span struct{ Start, End int }

// A Revert is an edit of the head that restores one piece of the base. It may not compile, and may have no effect.
type Revert struct {
	Kind RevertKind
	// Span is the range to replace. It is empty for a deletion.
	Span Span
	// Node is the range of the replaced node, the first of several, or the parent of the deleted code.
	Node Span
	// Role is the position of the restored code in its parent.
	Role edge.Kind
	// KeptRole is the position in the restored code of the operand or branch that the head still has, if any.
	KeptRole edge.Kind
	// IsLast is set for a deletion if nothing follows it in its list.
	IsLast bool
	// Code holds the restored code. Only DeletedStatements has several, which may have to be restored together.
	Code []Code
	// Successors are the ranges of the statements that the head has in place of DeletedStatements.
	Successors []Span
	// Additions are the ranges of all new code in the same declaration.
	Additions []Span
}

// A candidate is a Revert whose code has not been formatted yet.
type candidate struct {
	Revert
	removed []*node
	// kept is the part of removed that the head still has, or nil.
	kept *node
	// replacement is the expression that the head has in place of removed, or nil.
	replacement *node
}

func (n *node) getSpan() Span {
	return Span{n.file.getOffset(n.syntax.Pos()), n.file.getOffset(n.syntax.End())}
}

// addReplacementCandidate adds a candidate if head is an elementary edit of base. Any other
// replacement is as likely to be a refactoring, whose revert no test could detect.
func (p *declarationPair) addReplacementCandidate(base, head *node) {
	isOtherMember := head.role == edge.SelectorExpr_Sel
	if isOtherMember {
		base, head = base.parent, head.parent
	}
	c := candidate{Revert: Revert{Span: head.getSpan(), Node: head.getSpan()}, removed: []*node{base}, replacement: head}
	hasSameOperands := len(head.children) > 0 && base.hasSameType(head) &&
		slices.EqualFunc(base.children, head.children, haveSameHash)
	switch {
	case isJump(base) && isJump(head):
		c.Kind = ChangedJump
	case hasSameOperands && base.label != token.DEFINE.String() && head.label != token.DEFINE.String():
		c.Kind = ChangedOperator
	case !is[ast.Expr](head.syntax):
		return
	case isOtherStringComparison(base, head):
		c.Kind = ChangedOperator
	case isOtherMember || isSimpleValue(base) && isSimpleValue(head):
		c.Kind = ChangedValue
	case findOperand(base, head) != nil:
		c.Kind, c.kept = DroppedOperation, findOperand(base, head)
	case isLiteral(head):
		c.Kind = DroppedOperation
	default:
		return
	}
	p.addCandidate(c)
}

func (p *declarationPair) addCandidate(c candidate) {
	c.Role = c.removed[0].role
	if c.kept != nil {
		c.KeptRole = c.kept.role
	}
	p.candidates = append(p.candidates, c)
}

// isSimpleValue reports whether n is a literal, a name, a field selection, or arithmetic on literals and qualified names.
func isSimpleValue(n *node) bool {
	switch n.syntax.(type) {
	case *ast.SelectorExpr:
		return n.name != "" || isSimpleValue(n.children[0])
	case *ast.UnaryExpr, *ast.BinaryExpr:
		return !slices.ContainsFunc(n.children, func(operand *node) bool { return !isLiteral(operand) && operand.importPath == "" })
	}
	return n.name != "" || isLiteral(n)
}

// isOtherStringComparison reports whether one of a and b is "x == y", and the other is a call such as strings.EqualFold(x, y).
func isOtherStringComparison(a, b *node) bool {
	if is[*ast.CallExpr](a.syntax) || a.label == token.NOT.String() {
		a, b = b, a
	}
	op := token.EQL
	if b.label == token.NOT.String() {
		op, b = token.NEQ, b.children[0]
	}
	return a.label == op.String() && is[*ast.CallExpr](b.syntax) && b.children[0].importPath == "strings" && slices.EqualFunc(a.children, b.children[1:], haveSameHash)
}

// isPlainJump reports whether n is a jump such as "return nil, err", whose names say nothing about where it went.
func isPlainJump(n *node) bool { return isJump(n) && n.size == 1+len(n.children) }

func isLiteral(n *node) bool {
	return is[*ast.BasicLit](n.syntax) || n.name == "nil" || n.name == "true" || n.name == "false"
}

func isPredeclared(n *node) bool { return !n.isMember() && types.Universe.Lookup(n.name) != nil }

// addUnguardedCandidate adds a candidate if added is exactly one branch of the if statement
// that removed starts with, and reports whether it is.
func (p *declarationPair) addUnguardedCandidate(removed []*node, added listRange) bool {
	nodes := added.getNodes()
	if len(removed) == 0 || len(nodes) == 0 || !is[*ast.IfStmt](removed[0].syntax) {
		return false
	}
	for _, role := range []edge.Kind{edge.IfStmt_Body, edge.IfStmt_Else} {
		branch := removed[0].getChild(role)
		if branch == nil {
			continue
		}
		statements := branch.children
		if !is[*ast.BlockStmt](branch.syntax) {
			statements = []*node{branch}
		}
		if slices.EqualFunc(statements, nodes, haveSameHash) {
			span := Span{nodes[0].getSpan().Start, nodes[len(nodes)-1].getSpan().End}
			p.addCandidate(candidate{Revert: Revert{Kind: DroppedCondition, Span: span, Node: nodes[0].getSpan()}, removed: removed, kept: branch})
			return true
		}
	}
	return false
}

// addUncheckedCandidate adds a candidate if removed is a call and an if statement that ends in a
// jump, and added is the same call with its last result discarded. It reports whether that is so.
func (p *declarationPair) addUncheckedCandidate(removed []*node, added listRange) bool {
	nodes := added.getNodes()
	if len(nodes) != 1 || len(removed) == 0 || !is[*ast.IfStmt](removed[len(removed)-1].syntax) {
		return false
	}
	check := removed[len(removed)-1]
	statements := slices.Concat(removed[:len(removed)-1], check.getChildren(edge.IfStmt_Init))
	body := check.getChild(edge.IfStmt_Body).children
	if len(statements) != 1 || len(body) == 0 || !isJump(body[len(body)-1]) {
		return false
	}
	call, baseCall := nodes[0].getChild(edge.ExprStmt_X), statements[0].getChild(edge.AssignStmt_Rhs)
	if targets := nodes[0].getChildren(edge.AssignStmt_Lhs); len(targets) > 0 && targets[len(targets)-1].name == "_" {
		call = nodes[0].getChild(edge.AssignStmt_Rhs)
	}
	if call == nil || baseCall == nil || call.hash != baseCall.hash || !is[*ast.CallExpr](call.syntax) {
		return false
	}
	p.addCandidate(candidate{Revert: Revert{Kind: DroppedErrorCheck, Span: nodes[0].getSpan(), Node: nodes[0].getSpan()}, removed: removed})
	return true
}

// addDeletionCandidates adds candidates for removed, in whose position the head has added.
func (p *declarationPair) addDeletionCandidates(removed []*node, added listRange) {
	if len(removed) == 0 {
		return
	}
	offset, ok := findInsertionOffset(removed[0].role, added)
	if !ok {
		return
	}
	revert := Revert{Span: Span{offset, offset}, Node: added.parent.getSpan(), IsLast: added.start == len(added.list)}
	if is[ast.Stmt](removed[0].syntax) {
		revert.Kind = DeletedStatements
		for _, successor := range added.getNodes() {
			revert.Successors = append(revert.Successors, successor.getSpan())
		}
		p.addCandidate(candidate{Revert: revert, removed: removed})
		return
	}
	// No token is new, but the list has changed.
	added.parent.file.markLine(added.parent.file.tokens.Pos(offset))
	if len(added.getNodes()) == 0 {
		revert.Kind = DeletedElement
		for _, element := range removed {
			p.addCandidate(candidate{Revert: revert, removed: []*node{element}})
		}
	}
}

// maxAddedNameCount is the number of adjacent new names and literals above which they are a table, which a test could only repeat.
const maxAddedNameCount = 4

// addAdditionCandidates adds a candidate for each element of added, which replace nothing, in a list that has others.
func (p *declarationPair) addAdditionCandidates(added listRange) {
	nodes := added.getNodes()
	isTable := len(nodes) > maxAddedNameCount && !slices.ContainsFunc(nodes, func(n *node) bool { return !isSimpleValue(n) })
	if isTable || len(nodes) == len(added.list) {
		return
	}
	for i := added.start; i < added.end; i++ {
		element := added.list[i]
		isListElement := element.role == edge.CaseClause_List || element.role == edge.CallExpr_Args || element.role == edge.CompositeLit_Elts
		if !isListElement || is[*ast.KeyValueExpr](element.syntax) || isLiteral(element) && element.role == edge.CompositeLit_Elts {
			continue
		}
		start, end := element.outer.Pos(), element.outer.End()
		if i+1 < len(added.list) {
			end = added.list[i+1].outer.Pos()
		} else {
			start = added.list[i-1].outer.End()
		}
		span := Span{element.file.getOffset(start), element.file.getOffset(end)}
		p.candidates = append(p.candidates, candidate{Revert: Revert{Kind: AddedElement, Span: span, Node: element.getSpan(), Role: element.role}})
	}
}

// findInsertionOffset returns where to insert a child with role before the elements of position.
func findInsertionOffset(role edge.Kind, position listRange) (offset int, ok bool) {
	var pos token.Pos
	switch parent := position.parent.syntax.(type) {
	case *ast.BlockStmt:
		pos = parent.Lbrace + 1
	case *ast.CompositeLit:
		pos, ok = parent.Lbrace+1, role == edge.CompositeLit_Elts
	case *ast.CallExpr:
		pos, ok = parent.Lparen+1, role == edge.CallExpr_Args
	case *ast.CaseClause:
		pos, ok = parent.Colon+1, len(position.list) > 0
	case *ast.CommClause:
		pos = parent.Colon + 1
	case *ast.IfStmt:
		pos, ok = parent.Body.End(), role == edge.IfStmt_Else
	}
	if position.start < len(position.list) {
		pos = position.list[position.start].outer.Pos()
	} else if len(position.list) > 0 {
		pos = position.list[len(position.list)-1].outer.End()
	}
	if !ok && !isStatementRole(role) {
		return 0, false
	}
	return position.parent.file.getOffset(pos), true
}
