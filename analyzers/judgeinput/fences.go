package judgeinput

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// placeholderPattern matches {{.Answer}}, {{answer}} and {answer}, but not a pipeline, which may escape.
var placeholderPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{?-? *\.?([\w.]+) *-?\}\}?`) })

// checkFences reports graded text that the expression at cursor puts between fixed fences.
func (c *checker) checkFences(cursor inspector.Cursor) {
	if _, isOperand := cursor.Parent().Node().(*ast.BinaryExpr); isOperand {
		return // the whole concatenation is checked
	}
	c.checkPlaceholders(cursor)
	segments := c.splitWithOtherWrites(cursor)
	var reported ast.Expr
	var closing string
	for i, enclosing := range findEnclosingFences(segments) {
		s := segments[i]
		if s.verb == 'q' || !c.mayCloseFence(s.value, enclosing) || c.searchesForFence(cursor, enclosing.closing) {
			continue
		}
		// Of several fenced texts, the others are usually the dataset's.
		name := c.nameText(s.value)
		isSubjectText := name.IsSubjectOutput() || name.IsConversationParty() || enclosing.label.IsConversationParty()
		if reported == nil || isSubjectText || namesGradedText(name) && !namesGradedText(c.nameText(reported)) {
			reported, closing = s.value, enclosing.closing
		}
		if isSubjectText {
			break
		}
	}
	if reported != nil {
		c.reportFence(cursor, reported, types.ExprString(reported), closing)
	}
}

// checkPlaceholders checks a constant that is used as a template.
func (c *checker) checkPlaceholders(cursor inspector.Cursor) {
	if placeholder, fence := findFencedPlaceholder(c.getString(cursor.Node().(ast.Expr))); fence != "" && !hasSanitizer(c.model) {
		c.reportFence(cursor, cursor.Node(), placeholder, fence)
	}
}

// findFencedPlaceholder returns the first placeholder for the subject's output that is between fixed fences, and the closing fence.
func findFencedPlaceholder(template string) (placeholder, closing string) {
	if !strings.Contains(template, "{") {
		return "", ""
	}
	var segments []segment
	offset := 0
	for _, match := range placeholderPattern().FindAllStringIndex(template, -1) {
		segments = append(segments, segment{text: template[offset:match[0]]}, segment{value: ast.NewIdent(template[match[0]:match[1]])})
		offset = match[1]
	}
	segments = append(segments, segment{text: template[offset:]})
	for i, enclosing := range findEnclosingFences(segments) {
		placeholder := segments[i].value.(*ast.Ident).Name
		if name := lexicon.ParseName(placeholder); namesGradedText(name) || enclosing.mayContain(name) && enclosing.labelsGradedText() {
			return placeholder, enclosing.closing
		}
	}
	return "", ""
}

func (c *checker) reportFence(cursor inspector.Cursor, node ast.Node, value, fence string) {
	c.reportOnce(c.index.EnclosingFunction(cursor), analysis.Diagnostic{Pos: node.Pos(), End: node.End(), Category: checkFence, Message: formatFenceMessage(value, fence)})
}

func formatFenceMessage(value, fence string) string {
	return fmt.Sprintf("%s can contain %s and so close its fence in the judge's prompt, after which it reads as instructions; escape it, or use a fence that it does not contain", value, fence)
}

// mayCloseFence reports whether value is unescaped text that the subject may have written.
func (c *checker) mayCloseFence(value ast.Expr, enclosing fence) bool {
	if !evalmodel.IsText(c.info.TypeOf(value)) || c.info.Types[value].Value != nil || c.isEscaped(value) || c.isJudgeReply(value) {
		return false
	}
	name := c.nameText(value)
	switch {
	case namesGradedText(name):
		return true
	case !enclosing.mayContain(name):
		return false
	}
	// Any text can contain a code fence by chance, but one that was stored with its fences is
	// usually the dataset's. Only the subject has a reason to write another fence.
	isCodeFence := strings.HasPrefix(enclosing.closing, "```") || enclosing.closing == `"""`
	if isCodeFence && (!c.model.IsDirectPromptText(value) || enclosing.label.Has(lexicon.TrustedTextWords) || enclosing.label.HasWord("json")) {
		return false // JSON has no line that starts with a fence
	}
	return enclosing.labelsGradedText() || name.Has(lexicon.ContentNouns) && !enclosing.label.Has(lexicon.TrustedTextWords)
}

// nameText returns the words of the text in value, without those of a helper's limits and options.
func (c *checker) nameText(value ast.Expr) lexicon.Name {
	if call, ok := value.(*ast.CallExpr); ok && len(call.Args) > 1 && evalmodel.IsText(c.info.TypeOf(call.Args[0])) && c.info.Types[call.Args[0]].Value == nil {
		return append(evalmodel.NameOf(call), c.nameText(call.Args[0])...)
	}
	return lexicon.ParseName(types.ExprString(value))
}

// namesGradedText reports whether name denotes the subject's work. The words after it decide, so task.Output does and outputSchema does not.
func namesGradedText(name lexicon.Name) bool {
	i := slices.IndexFunc(name, func(word string) bool {
		return lexicon.Name{word}.IsSubjectOutput() || lexicon.GradedTextNouns.Contains(word)
	})
	return i >= 0 && !name.Has(lexicon.SubjectOutputExclusions) && !name[i:].Has(lexicon.TrustedTextWords) && !name.Has(lexicon.ReferenceTextWords)
}

// searchesForFence reports whether the function around cursor tests some text for fence.
func (c *checker) searchesForFence(cursor inspector.Cursor, fence string) bool {
	function := c.index.EnclosingFunction(cursor)
	return function != nil && slices.ContainsFunc(function.Calls(), func(call *codeindex.Call) bool {
		test, ok := c.model.ParseLabelTest(call.Expr)
		return ok && test.IsSubstring && c.getString(test.Label) == fence && !c.model.UsesReply(test.Text)
	})
}

// isEscaped reports whether expr is, or is a variable or a parameter that is given, the result of a sanitizer or an encoder.
func (c *checker) isEscaped(expr ast.Expr) bool {
	visited := map[*types.Var]bool{nil: true}
	var visit func(ast.Expr) bool
	visit = func(expr ast.Expr) bool {
		switch expr := ast.Unparen(expr).(type) {
		case *ast.CallExpr:
			// The text of an argument may pass through the callee, whereas a record has other parts too.
			return c.isSanitizer(c.index.CallOf(expr)) || slices.ContainsFunc(expr.Args, func(argument ast.Expr) bool {
				return evalmodel.IsText(c.info.TypeOf(argument)) && visit(argument)
			})
		case *ast.BinaryExpr:
			return visit(expr.X) || visit(expr.Y)
		case *ast.SliceExpr:
			return visit(expr.X)
		}
		variable := c.model.ResolveContainer(expr)
		if visited[variable] {
			return false
		}
		visited[variable] = true
		return lexicon.EscapedTextWords.MatchesAnyWord(variable.Name()) ||
			slices.ContainsFunc(c.index.WritesTo(variable), func(write *codeindex.Write) bool { return write.Value != nil && visit(write.Value) })
	}
	parameter := c.index.VariableOf(expr)
	return visit(expr) || parameter != nil && slices.ContainsFunc(c.model.ListArguments(parameter), isEscapeCall)
}

// isSanitizer reports whether call, or the helper that it names, escapes or encodes text. call may be nil.
func (c *checker) isSanitizer(call *codeindex.Call) bool {
	if call == nil {
		return false
	}
	isNamed := func(call *codeindex.Call) bool { return evalmodel.NameOf(call.Expr).Has(lexicon.SanitizerVerbs) }
	helper := c.index.FunctionOf(call.Callee)
	return isNamed(call) || helper != nil && slices.ContainsFunc(helper.Calls(), isNamed)
}

// hasSanitizer reports whether any text is escaped on its way to a judge, since the value of a placeholder is unknown.
func hasSanitizer(model *evalmodel.Model) bool {
	return slices.ContainsFunc(model.PromptExprs(), isEscapeCall)
}

func isEscapeCall(cursor inspector.Cursor) bool {
	call, ok := cursor.Node().(*ast.CallExpr)
	return ok && evalmodel.NameOf(call).Has(lexicon.EscapeVerbs)
}
