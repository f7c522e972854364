package verdictmatch

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/errorpath"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

const firstMatchAdvice = "which may be in the reasoning or the scale; match a key or the whole reply, or ask for JSON"

// checkFirstMatches reports the first search in function that takes any number or label as the verdict.
func (c *checker) checkFirstMatches(function *codeindex.Function) {
	name := lexicon.ParseName(function.Name)
	isParser := name.Has(lexicon.ParseVerbs) && (name.IsGrading() || name.Has(lexicon.VerdictNouns))
	if !isParser && !c.model.ReturnsVerdict(function) && !slices.ContainsFunc(function.Writes(), func(write *codeindex.Write) bool { return c.model.IsScoreTarget(write.Target) }) {
		return
	}
	if loop := c.findDigitScan(function); loop != nil {
		c.report(checkFirst, loop.X, "the score is the first number in the judge's reply, %s", firstMatchAdvice)
		return
	}
	for _, call := range function.Calls() {
		if len(call.Expr.Args) == 0 || !c.isWholeReply(call.Expr.Args[0]) {
			continue
		}
		switch {
		case c.findsFirstMatch(call) && !c.limitsReply(call.Cursor):
			c.report(checkFirst, call.Expr, "the verdict is the first match of %s in the judge's reply, %s", types.ExprString(call.Receiver()), firstMatchAdvice)
			return
		case c.findsLastNumber(call), c.callsLastNumberScan(call):
			c.report(checkFirst, call.Expr, "the score is the last number in the judge's reply, %s", firstMatchAdvice)
			return
		case c.findsFirstLabel(call):
			c.report(checkFirst, call.Expr, "the verdict is read at the first %s in the judge's reply, %s", types.ExprString(call.Expr.Args[1]), firstMatchAdvice)
			return
		case c.scansForFirstNumber(call), c.findsFirstDigit(call):
			c.report(checkFirst, call.Expr, "the score is the first number in the judge's reply, %s", firstMatchAdvice)
			return
		}
	}
}

// findsFirstMatch reports whether call is a regexp search for a bare number or label.
func (c *checker) findsFirstMatch(call *codeindex.Call) bool {
	name := evalmodel.NameOf(call.Expr)
	if call.CalleePackage() != "regexp" || !name.HasWord("find") || name.HasWord("all") && !c.usesOnlyFirstElement(call) {
		return false
	}
	pattern := c.model.FindPattern(call.Receiver())
	return pattern != nil && !hasContext(pattern) && matchesVerdict(pattern)
}

// findsLastNumber reports whether call is the function's only regexp search, and its last bare number is used: "3/5" reads as 5.
func (c *checker) findsLastNumber(call *codeindex.Call) bool {
	isOtherSearch := func(other *codeindex.Call) bool { return other != call && other.CalleePackage() == "regexp" }
	if call.CalleePackage() != "regexp" || !evalmodel.NameOf(call.Expr).HasWord("all") || slices.ContainsFunc(call.Function.Calls(), isOtherSearch) {
		return false
	}
	pattern, targets := c.model.FindPattern(call.Receiver()), evalmodel.ListTargets(call)
	if pattern == nil || hasContext(pattern) || !strings.Contains(pattern.String(), "0-9") || strings.Contains(pattern.String(), "/") || len(targets) == 0 {
		return false
	}
	lastIndex := "len(" + types.ExprString(targets[0]) + ") - 1"
	for cursor := range call.Function.Cursor.Preorder((*ast.IndexExpr)(nil)) {
		if types.ExprString(cursor.Node().(*ast.IndexExpr).Index) == lastIndex {
			return true
		}
	}
	return false
}

// callsLastNumberScan reports whether call names a helper such as lastNumber that scans the text without a pattern, and ignores fractions.
func (c *checker) callsLastNumberScan(call *codeindex.Call) bool {
	name, helper := evalmodel.NameOf(call.Expr), c.index.FunctionOf(call.Callee)
	if helper == nil || !name.HasWord("last") || !evalmodel.HasBasicInfo(evalmodel.ValueType(call.Signature), types.IsNumeric) || name.HasWord("index") {
		return false
	}
	for literal := range helper.Cursor.Preorder((*ast.BasicLit)(nil)) {
		if strings.ContainsAny(literal.Node().(*ast.BasicLit).Value, "/\\") { // a fraction, or a selection of lines
			return false
		}
	}
	callsPackage := func(path string) bool {
		return slices.ContainsFunc(helper.Calls(), func(inner *codeindex.Call) bool { return inner.CalleePackage() == path })
	}
	return callsPackage("strconv") && !callsPackage("regexp")
}

// usesOnlyFirstElement reports whether the list that call returns is only tested for being empty and indexed with 0.
func (c *checker) usesOnlyFirstElement(call *codeindex.Call) bool {
	targets := evalmodel.ListTargets(call)
	if len(targets) == 0 || c.index.VariableOf(targets[0]) == nil {
		return false
	}
	return !slices.ContainsFunc(c.index.UsesOf(c.index.VariableOf(targets[0])), func(use inspector.Cursor) bool {
		if element, ok := use.Parent().Node().(*ast.IndexExpr); ok {
			return !code.IsIntegerLiteral(c.pass, element.Index, constant.MakeInt64(0))
		}
		comparison, ok := use.Parent().Parent().Node().(*ast.BinaryExpr)
		return !ok || !code.IsIntegerLiteral(c.pass, comparison.Y, constant.MakeInt64(0))
	})
}

// findsFirstLabel recognizes strings.Index(reply, "correct"), where the label is also a part of its negation.
func (c *checker) findsFirstLabel(call *codeindex.Call) bool {
	if !code.IsCallTo(c.pass, call.Expr, "strings.Index") || len(evalmodel.ListTargets(call)) == 0 || len(call.Expr.Args) != 2 {
		return false
	}
	label, _ := code.ExprToString(c.pass, call.Expr.Args[1])
	return lexicon.NegatableLabels.Contains(strings.ToLower(label)) && !c.testsNegationFirst(call.Cursor, label)
}

// findsFirstDigit recognizes strings.IndexAny(reply, "12345").
func (c *checker) findsFirstDigit(call *codeindex.Call) bool {
	if !code.IsCallTo(c.pass, call.Expr, "strings.IndexAny") {
		return false
	}
	characters, _ := code.ExprToString(c.pass, call.Expr.Args[len(call.Expr.Args)-1])
	return characters != "" && strings.Trim(characters, "0123456789") == ""
}

// scansForFirstNumber reports whether call splits the reply for a loop that exits at
// the first word that is a number, or at the first line that starts with one.
func (c *checker) scansForFirstNumber(call *codeindex.Call) bool {
	if call.CalleePackage() != "strings" {
		return false
	}
	separator, _ := code.ExprToString(c.pass, call.Expr.Args[len(call.Expr.Args)-1])
	splitsWords := strings.HasPrefix(call.Callee.Name(), "Fields") || separator == " "
	for cursor := range call.Function.Cursor.Preorder((*ast.RangeStmt)(nil)) {
		loop := cursor.Node().(*ast.RangeStmt)
		if c.resolve(loop.X) == call.Expr && exitsAtMatch(loop) && slices.ContainsFunc(c.index.CallsIn(cursor), func(inner *codeindex.Call) bool {
			return c.model.OriginOf(inner).Stage == evalmodel.Parse && (splitsWords || c.scansLeadingNumber(inner, loop))
		}) {
			return true
		}
	}
	return false
}

// scansLeadingNumber reports whether call is fmt.Sscanf(line, "%f", ...) for the element of loop.
func (c *checker) scansLeadingNumber(call *codeindex.Call, loop *ast.RangeStmt) bool {
	if !code.IsCallTo(c.pass, call.Expr, "fmt.Sscanf") || c.isUnderKeyTest(call.Cursor) {
		return false
	}
	format, _ := code.ExprToString(c.pass, call.Expr.Args[1])
	line := c.index.VariableOf(c.resolve(call.Expr.Args[0]))
	return len(format) == len("%f") && line != nil && line.Pos() < loop.Body.Pos() && line.Pos() > loop.Pos()
}

func exitsAtMatch(loop *ast.RangeStmt) bool {
	return errorpath.EndsInExit(loop.Body) || slices.ContainsFunc(loop.Body.List, func(statement ast.Stmt) bool {
		test, ok := statement.(*ast.IfStmt)
		return ok && errorpath.EndsInExit(test.Body)
	})
}

// findDigitScan returns a loop over the characters of the reply that exits at the first digit, or nil.
func (c *checker) findDigitScan(function *codeindex.Function) *ast.RangeStmt {
	for cursor := range function.Cursor.Preorder((*ast.RangeStmt)(nil)) {
		loop := cursor.Node().(*ast.RangeStmt)
		if !evalmodel.IsText(c.pass.TypesInfo.TypeOf(loop.X)) || !c.isWholeReply(loop.X) || !exitsAtMatch(loop) {
			continue
		}
		for node := range ast.Preorder(loop.Body) {
			if isDigitOperation(node) {
				return loop
			}
		}
	}
	return nil
}

// isDigitOperation recognizes r - '0' and r <= '5'.
func isDigitOperation(node ast.Node) bool {
	operation, ok := node.(*ast.BinaryExpr)
	if !ok {
		return false
	}
	operand := types.ExprString(operation.Y)
	return operation.Op == token.SUB && operand == "'0'" || operation.Op == token.LEQ && len(operand) == len("'9'") && "'1'" <= operand && operand <= "'9'"
}

// isWholeReply reports whether expr is the judge's reply, and not a part that was selected from it.
func (c *checker) isWholeReply(expr ast.Expr) bool {
	if !c.model.UsesReply(expr) {
		return false
	}
	switch source := c.resolve(expr).(type) {
	case *ast.Ident:
		variable := c.index.VariableOf(source)
		return variable != nil && variable.Kind() == types.ParamVar
	case *ast.SelectorExpr:
		return !evalmodel.NameOf(source).IsScore()
	case *ast.CallExpr:
		call := c.index.CallOf(source)
		getsText := len(source.Args) == 1 && evalmodel.NameOf(source).EndsWith(lexicon.MessageTextNouns) && c.isWholeReply(source.Args[0])
		return call != nil && (c.model.IsJudgeCall(call) || len(source.Args) == 0 || getsText) // response.Text()
	}
	return false
}

// resolve returns the expression that expr is a copy of, ignoring case, space and markup.
func (c *checker) resolve(expr ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(expr).(*ast.CallExpr); ok && len(call.Args) > 0 {
		if c.pass.TypesInfo.Types[call.Fun].IsType() || lexicon.TextNormalizers.Contains(goast.LastName(call)) || evalmodel.NameOf(call).StartsWith(lexicon.CleanupVerbs) {
			return c.resolve(call.Args[0])
		}
	}
	if variable := c.index.VariableOf(expr); variable != nil {
		for _, write := range slices.Backward(c.index.WritesTo(variable)) {
			if write.Value != nil && write.Value.End() <= expr.Pos() {
				if write.Kind != codeindex.Assign {
					return expr
				}
				if block, ok := write.Cursor.Parent().Node().(*ast.BlockStmt); ok && !codeindex.Encloses(block, expr) {
					continue // the earlier value may remain
				}
				return c.resolve(write.Value)
			}
		}
	}
	return expr
}

// hasContext reports whether every match of pattern needs an anchor, a key or a
// delimiter beside the value, which distinguishes the verdict from other text.
func hasContext(pattern *syntax.Regexp) bool {
	switch pattern.Op {
	case syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine:
		return true
	case syntax.OpLiteral:
		text := string(pattern.Rune)
		return !lexicon.VerdictLabels.Contains(strings.ToLower(text)) && strings.ContainsFunc(text, func(r rune) bool {
			return !unicode.IsDigit(r) && r != '.' && r != '-'
		})
	case syntax.OpConcat:
		// A key is no context if any text may come between it and the value.
		gap := slices.IndexFunc(pattern.Sub[:max(0, slices.IndexFunc(pattern.Sub, isCapture))], matchesProse)
		return slices.ContainsFunc(pattern.Sub[gap+1:], hasContext)
	case syntax.OpAlternate, syntax.OpPlus:
		return !slices.ContainsFunc(pattern.Sub, func(alternative *syntax.Regexp) bool { return !hasContext(alternative) })
	case syntax.OpCapture:
		return hasContext(pattern.Sub[0])
	}
	return false
}

func isCapture(pattern *syntax.Regexp) bool { return pattern.Op == syntax.OpCapture }

// matchesProse reports whether pattern repeats a class that has letters and spaces, as .* and \D+ do.
func matchesProse(pattern *syntax.Regexp) bool {
	if pattern.Op != syntax.OpStar && pattern.Op != syntax.OpPlus {
		return false
	}
	matchesText, _ := regexp.MatchString(`^(?:`+pattern.String()+`)$`, "a b")
	return matchesText
}

// matchesVerdict reports whether pattern looks for a number, a verdict label or the letter of a choice.
func matchesVerdict(pattern *syntax.Regexp) bool {
	switch pattern.Op {
	case syntax.OpLiteral:
		return lexicon.VerdictLabels.Contains(strings.ToLower(string(pattern.Rune)))
	case syntax.OpCharClass:
		if len(pattern.Rune) == 0 {
			return false
		}
		first, last := pattern.Rune[0], pattern.Rune[len(pattern.Rune)-1]
		return '-' <= first && last <= '9' || 'A' <= first && last <= 'F'
	}
	return slices.ContainsFunc(pattern.Sub, matchesVerdict)
}
