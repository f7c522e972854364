package evalmodel

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// rolePattern matches the sentence that makes a model a judge.
var rolePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(you are|act as) ((an?|the) [\w ,-]{0,40}\b(judge|grader|evaluator|grading)|grading|judging|scoring|evaluating|comparing)\b|` +
		`\byou (judge|grade)\b|你是.{0,20}(评委|裁判|评测|评分)`)
})

// findRoleInstructions returns the uses, in eval code, of a string which tells a model that it is a judge.
func (m *Model) findRoleInstructions() (instructions []inspector.Cursor) {
	for cursor := range m.index.Root().Preorder((*ast.BasicLit)(nil)) {
		text := cursor.Node().(*ast.BasicLit).Value
		mayMatch := strings.Contains(text, "You ") || strings.Contains(text, "you are ") || strings.Contains(text, "ct as ") || strings.Contains(text, "你是")
		if !mayMatch || !rolePattern().MatchString(text) {
			continue
		}
		uses := []inspector.Cursor{cursor}
		for declaration := range cursor.Enclosing((*ast.ValueSpec)(nil)) {
			uses = m.index.UsesOf(m.info.Defs[declaration.Node().(*ast.ValueSpec).Names[0]])
		}
		for _, use := range uses {
			if function := m.index.EnclosingFunction(use); function != nil && m.IsEvalCode(function) {
				instructions = append(instructions, use)
			}
		}
	}
	return instructions
}

// visitPromptAround visits the prompt that the role instruction at cursor is a part of: the result of a function
// that only builds text, or else the request, the buffer or the variable in the statement of cursor.
func (s *promptSlice) visitPromptAround(cursor inspector.Cursor) {
	if function := s.index.EnclosingFunction(cursor).Outermost(); IsText(ValueType(function.Signature)) && !slices.ContainsFunc(function.Calls(), s.IsModelCall) {
		s.visitResults(function, nil)
	}
	for isExpr(cursor.Parent().Node()) {
		cursor = cursor.Parent()
	}
	call := s.index.CallOf(cursor.Node().(ast.Expr))
	switch kind, i := cursor.ParentEdge(); {
	case call != nil && s.passesContext(call):
		s.visitRequest(call)
	case kind == edge.ExprStmt_X && call != nil && len(call.Expr.Args) > 0:
		s.visitVariable(s.index.RootVariable(call.Receiver()), nil)
	case kind == edge.AssignStmt_Rhs:
		targets := cursor.Parent().Node().(*ast.AssignStmt).Lhs
		s.visitVariable(s.index.RootVariable(targets[min(i, len(targets)-1)]), nil)
	default:
		s.visit(cursor, nil)
	}
}

func isExpr(node ast.Node) bool {
	_, ok := node.(ast.Expr)
	return ok
}
