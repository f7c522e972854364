package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
	"github.com/evalvet/evalvet/internal/mutate/revision"
)

// applyRevert adds the mutants that undo one part of the change, if they compile and can have an effect.
func (s *scanner) applyRevert(revert revision.Revert) {
	cursor, found := s.findNode(revert.Node)
	if !found {
		return
	}
	switch revert.Kind {
	case revision.DeletedStatements:
		s.restoreStatements(cursor, revert)
	case revision.DeletedElement:
		s.restoreElement(cursor, revert)
	case revision.AddedElement:
		s.removeElement(syntax.OutermostParen(cursor), revert)
	case revision.ChangedJump, revision.DroppedCondition, revision.DroppedErrorCheck:
		s.revertStatement(findEnclosingStatement(cursor), revert)
	case revision.ChangedOperator:
		s.revertOperator(cursor, revert)
	default:
		s.revertExpr(cursor, revert)
	}
}

// findNode returns the innermost node that contains span.
func (s *scanner) findNode(span revision.Span) (inspector.Cursor, bool) {
	return s.file.Cursor.FindByPos(s.file.Tokens.Pos(span.Start), s.file.Tokens.Pos(span.End))
}

func findEnclosingStatement(cursor inspector.Cursor) inspector.Cursor {
	for !syntax.Is[ast.Stmt](cursor.Node()) {
		cursor = cursor.Parent()
	}
	return cursor
}

// newRevertMutant returns the mutant that writes code over the span of revert. compilableText is
// code.Text, or a form of it that keeps the names in the replaced code in use.
func (s *scanner) newRevertMutant(cursor inspector.Cursor, revert revision.Revert, code revision.Code, compilableText string) mutant.Mutant {
	pos, end := s.file.Tokens.Pos(revert.Span.Start), s.file.Tokens.Pos(revert.Span.End)
	m := mutant.Mutant{Edit: s.newEdit(cursor, pos, end, compilableText), Operator: mutant.Revert, DisplayText: code.DisplayText}
	if pos != end {
		m.DisplayText = s.separateTokens(pos, end, code.DisplayText)
	}
	for _, restored := range code.Imports {
		m.AddedImports += formatImport(restored)
	}
	// The instrumented file lacks the imports.
	if len(code.Imports) == 0 {
		m.Switches = []mutant.Edit{s.newEdit(cursor, pos, end, code.Text)}
	}
	return m
}

// addRevertMutant adds m, whose code is that of v, unless a reference in it would break the build.
func (s *scanner) addRevertMutant(m mutant.Mutant, v *variant) {
	for _, cursor := range v.restored {
		for object := range v.file.CollectUsedObjects(cursor.Node()) {
			if s.causesInitializationCycle(object, m.Cursor) {
				return
			}
		}
		m.IsDestructive = m.IsDestructive || s.finder.DestructiveSlice.IsDestructiveAddition(v.file, cursor, m.Cursor)
	}
	s.addMutant(m)
}

func (s *scanner) revertExpr(cursor inspector.Cursor, revert revision.Revert) {
	expr, isExpr := cursor.Node().(ast.Expr)
	if !isExpr || s.file.IsType(expr) || isDefinition(s.file, expr) {
		return
	}
	code := revert.Code[0]
	if s.revertNeedsParentheses(cursor, code.Text) {
		code.Text, code.DisplayText = "("+code.Text+")", "("+code.DisplayText+")"
	}
	v := s.checkVariant(revert.Span, code)
	if v == nil {
		return
	}
	restored, isValue := v.getRestoredExpr()
	if !isValue || !s.isObservableReplacement(cursor, v, restored, revert) {
		return
	}
	if root := s.file.OutermostConstant(cursor); isInConstDeclaration(root) {
		s.revertNamedConstant(root, s.newRevertMutant(cursor, revert, code, code.Text))
		return
	}
	compilableText := code.Text
	if s.losesLastUse(expr, v) {
		var ok bool
		compilableText, ok = s.formatKeepingUses(expr, code.Text, nil)
		if !ok {
			return
		}
		if s.checkVariant(revert.Span, revision.Code{Text: compilableText, Imports: code.Imports}) == nil {
			return
		}
	}
	m := s.newRevertMutant(cursor, revert, code, compilableText)
	// A switch has the type of the original expression.
	headType, baseType := s.file.Info().TypeOf(expr), v.file.Info().TypeOf(restored.Node().(ast.Expr))
	hasSameType := headType != nil && baseType != nil && types.Identical(types.Default(headType), types.Default(baseType))
	if !hasSameType && cursor.ParentEdgeKind() != edge.CallExpr_Fun {
		m.Switches = nil
	}
	s.addRevertMutant(m, v)
}

// isDefinition reports whether expr declares a name or is the blank identifier. Another name there changes no value.
func isDefinition(file *load.File, expr ast.Expr) bool {
	name, _ := expr.(*ast.Ident)
	return syntax.IsBlank(expr) || file.Info().Defs[name] != nil
}

// revertNamedConstant adds m, which edits value, the initializer of a constant.
func (s *scanner) revertNamedConstant(value inspector.Cursor, m mutant.Mutant) {
	if value.ParentEdgeKind() != edge.ValueSpec_Values || isRepeatedImplicitly(value.Parent()) || m.AddedImports != "" {
		return
	}
	name := value.Parent().Node().(*ast.ValueSpec).Names[value.ParentEdgeIndex()]
	if object, ok := s.file.Info().Defs[name].(*types.Const); ok && name.Name != "_" {
		m.Switches = nil
		s.replaceNamedConstant(m, object, value)
	}
}

func (s *scanner) revertOperator(cursor inspector.Cursor, revert revision.Revert) {
	if syntax.Is[ast.Stmt](cursor.Node()) {
		s.revertStatement(cursor, revert)
		return
	}
	binary, isBinary := cursor.Node().(*ast.BinaryExpr)
	restored, wasBinary := parseExpr(revert.Code[0].Text).(*ast.BinaryExpr)
	// The operators that replace this token have made some of these mutants already.
	isRedundant := isBinary && wasBinary && (s.hasOperatorMutant(binary.OpPos, binary.Op, restored.Op) || s.prover.IsEquivalentComparison(cursor, restored.Op))
	if (isBinary || wasBinary) && !isRedundant {
		s.revertExpr(cursor, revert)
	}
}

func (s *scanner) hasOperatorMutant(pos token.Pos, original, replacement token.Token) bool {
	end := pos + token.Pos(len(original.String()))
	return s.seen[editKey{pos, end, s.separateTokens(pos, end, replacement.String())}]
}

// revertStatement replaces the statements in the span of revert, of which cursor is the first.
func (s *scanner) revertStatement(cursor inspector.Cursor, revert revision.Revert) {
	code := revert.Code[0]
	v := s.checkVariant(revert.Span, code)
	if v == nil || !s.isObservableStatementReplacement(cursor, v, revert) {
		return
	}
	compilableText := code.Text
	if s.losesLastUse(cursor.Node(), v) {
		compilableText = "if false { " + s.file.Text(cursor.Node()) + " }; " + code.Text
	}
	m := s.newRevertMutant(cursor, revert, code, compilableText)
	// A switch would confine the variables that a restored call declares to a block.
	if m.End != cursor.Node().End() || revert.Kind == revision.DroppedErrorCheck {
		m.Switches = nil
	}
	s.addRevertMutant(m, v)
}

// maxRestoredRunLength is the number of deleted statements that are restored together if fewer do not compile.
const maxRestoredRunLength = 4

// restoreStatements adds a mutant for each deleted statement, or shortest run that declares what it uses. parent is their parent.
func (s *scanner) restoreStatements(parent inspector.Cursor, revert revision.Revert) {
	if s.isInExcludedFunction(parent) {
		return
	}
	for remaining := revert.Code; len(remaining) > 0; {
		consumed := 1
		for length := 1; length <= min(len(remaining), maxRestoredRunLength); length++ {
			code := s.formatStatementInsertion(revert, remaining[:length])
			v := s.checkVariant(revert.Span, code)
			if v == nil {
				continue
			}
			consumed = length
			if s.isObservableInsertion(v, revert) {
				m := s.newRevertMutant(parent, revert, code, code.Text)
				if revert.Role == edge.IfStmt_Else || syntax.IsClause(v.restored[0].Node()) {
					m.Switches = nil
				}
				s.addRevertMutant(m, v)
			}
			break
		}
		remaining = remaining[consumed:]
	}
}

// formatStatementInsertion joins statements, and adds what separates them from the code around the span of revert.
func (s *scanner) formatStatementInsertion(revert revision.Revert, statements []revision.Code) revision.Code {
	var joined revision.Code
	var texts, displayTexts []string
	for _, statement := range statements {
		texts, displayTexts = append(texts, statement.Text), append(displayTexts, statement.DisplayText)
		for _, restored := range statement.Imports {
			if !slices.Contains(joined.Imports, restored) {
				joined.Imports = append(joined.Imports, restored)
			}
		}
	}
	lineBreak := s.formatLineBreak(revert.Span.Start)
	joined.Text, joined.DisplayText = strings.Join(texts, "; "), strings.Join(displayTexts, lineBreak)
	switch {
	case revert.Role == edge.IfStmt_Else:
		joined.Text, joined.DisplayText = " else "+joined.Text, " else "+joined.DisplayText
		return joined
	case len(statements) > 1:
		// In the instrumented build, the declarations are in a block of their own too.
		joined.Text = "{ " + joined.Text + " }"
	}
	if !revert.IsLast {
		joined.Text, joined.DisplayText = joined.Text+"; ", joined.DisplayText+lineBreak
		return joined
	}
	if previous := s.file.Source[revert.Span.Start-1]; previous != '{' {
		joined.Text = "; " + joined.Text
	}
	joined.DisplayText = lineBreak + joined.DisplayText
	return joined
}

// restoreElement inserts a deleted element into the literal, the call or the case clause at parent.
func (s *scanner) restoreElement(parent inspector.Cursor, revert revision.Revert) {
	code := revert.Code[0]
	displaySeparator := ", "
	if strings.Contains(s.file.Text(parent.Node()), "\n") && syntax.Is[*ast.CompositeLit](parent.Node()) {
		displaySeparator = "," + s.formatLineBreak(revert.Span.Start)
	}
	switch previous := s.file.Source[revert.Span.Start-1]; {
	case !revert.IsLast:
		code.Text, code.DisplayText = code.Text+", ", code.DisplayText+displaySeparator
	case previous != '{' && previous != '(':
		code.Text, code.DisplayText = ", "+code.Text, displaySeparator+code.DisplayText
	}
	v := s.checkVariant(revert.Span, code)
	if v == nil || s.isInExcludedFunction(parent) || !v.isObservableElement() {
		return
	}
	m := s.newRevertMutant(parent, revert, code, code.Text)
	if syntax.IsClause(parent.Node()) {
		m.Switches = nil
	}
	s.addRevertMutant(m, v)
}

// removeElement deletes an added element from its literal, call or case clause.
func (s *scanner) removeElement(element inspector.Cursor, revert revision.Revert) {
	parent := element.Parent()
	if s.isMessageArgument(element) || s.filter.IsWithinExcluded(element) || s.filter.IsDisplayText(element) || s.containsLastUse(element.Node(), nil) {
		return
	}
	if file, _ := s.checkEdit(revert.Span, revision.Code{}); file == nil {
		return
	}
	m := s.newRevertMutant(parent, revert, revision.Code{}, "")
	if syntax.IsClause(parent.Node()) {
		m.Switches = nil
	}
	m.IsDestructive = s.finder.DestructiveSlice.IsDestructiveAddition(s.file, element, element)
	s.addMutant(m)
}

// formatLineBreak returns a newline and the indentation of the line that contains offset.
func (s *scanner) formatLineBreak(offset int) string {
	prefix := string(s.file.Source[:offset][s.file.Offset(s.file.Tokens.LineStart(s.file.Line(s.file.Tokens.Pos(offset)))):])
	return "\n" + strings.TrimSuffix(prefix, strings.TrimLeft(prefix, " \t"))
}

// revertNeedsParentheses reports whether text may parse differently in the position of cursor.
func (s *scanner) revertNeedsParentheses(cursor inspector.Cursor, text string) bool {
	replacement := parseExpr(text)
	binary, isBinary := replacement.(*ast.BinaryExpr)
	switch parent := cursor.Parent().Node().(type) {
	case *ast.BinaryExpr:
		if !isBinary {
			return false
		}
		isAssociative := binary.Op == parent.Op && (parent.Op == token.LAND || parent.Op == token.LOR)
		return binary.Op.Precedence() < parent.Op.Precedence() || binary.Op.Precedence() == parent.Op.Precedence() && cursor.Node() == parent.Y && !isAssociative
	case *ast.UnaryExpr, *ast.StarExpr:
		return isBinary
	}
	switch cursor.ParentEdgeKind() {
	case edge.SelectorExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.TypeAssertExpr_X, edge.CallExpr_Fun:
		return isBinary || syntax.Is[*ast.UnaryExpr](replacement) || syntax.Is[*ast.StarExpr](replacement)
	}
	return false
}
