package verdictmatch

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// checkSubstrings reports the first search in function for a label that decides a verdict.
func (c *checker) checkSubstrings(function *codeindex.Function) {
	if c.excludesOtherLabel(function) || c.separatesNegation(function) {
		return
	}
	for cursor := range function.Cursor.Preorder((*ast.CallExpr)(nil), (*ast.BinaryExpr)(nil)) {
		test, ok := c.parseSearch(cursor)
		if !ok || !test.IsSubstring && !test.IsSuffix || !c.model.IsJudgeText(test.Text) || !c.isAmbiguous(cursor, test) {
			continue
		}
		// A helper that returns the result of such a search returns a verdict, whatever its name.
		_, isReturned := cursor.Parent().Node().(*ast.ReturnStmt)
		if c.model.BecomesScore(cursor) || (isReturned || c.selectsLabel(cursor)) && c.model.IsVerdictOrChoice(test.Label) {
			c.report(checkSubstring, cursor.Node(),
				"the verdict is decided by finding %s anywhere in the judge's reply, which also matches a negation or the reasoning; compare a whole label or a JSON field",
				types.ExprString(test.Label))
			return
		}
	}
}

// parseSearch also accepts a helper such as containsAny(reply, "yes", "correct").
func (c *checker) parseSearch(cursor inspector.Cursor) (evalmodel.LabelTest, bool) {
	expr := cursor.Node().(ast.Expr)
	call := c.index.CallOf(expr)
	if call == nil || c.index.FunctionOf(call.Callee) == nil || lexicon.FirstWord(call.Callee.Name()) != "contains" || len(call.Expr.Args) < 2 {
		return c.model.ParseLabelTest(expr)
	}
	callsContains := slices.ContainsFunc(c.index.FunctionOf(call.Callee).Calls(), func(inner *codeindex.Call) bool { return code.IsCallTo(c.pass, inner.Expr, "strings.Contains") })
	for literal := range cursor.Preorder((*ast.BasicLit)(nil)) {
		if label := literal.Node().(ast.Expr); callsContains && c.model.IsVerdictLabel(label) {
			return evalmodel.LabelTest{Text: call.Expr.Args[0], Label: label, IsSubstring: true}, true
		}
	}
	return evalmodel.LabelTest{}, false
}

// selectsLabel reports whether the search at cursor is the condition of a branch that returns a constant label.
func (c *checker) selectsLabel(cursor inspector.Cursor) bool {
	switch parent := cursor.Parent().Node().(type) {
	case *ast.BinaryExpr:
		return c.selectsLabel(cursor.Parent())
	case *ast.AssignStmt:
		flag := c.index.VariableOf(parent.Lhs[0])
		return parent.Tok == token.DEFINE && flag != nil && slices.ContainsFunc(c.index.UsesOf(flag), c.selectsLabel)
	}
	_, body := goast.SplitBranch(cursor.Parent().Node())
	return slices.ContainsFunc(body, func(statement ast.Stmt) bool {
		exit, ok := statement.(*ast.ReturnStmt)
		return ok && len(exit.Results) > 0 && c.model.IsVerdictOrChoice(exit.Results[0])
	})
}

// excludesOtherLabel reports whether function accepts a label only if the reply lacks
// another, so that a reply with both decides nothing.
func (c *checker) excludesOtherLabel(function *codeindex.Function) bool {
	searchesReply := func(condition ast.Expr) bool {
		test, ok := c.model.ParseLabelTest(c.resolve(condition))
		return ok && test.IsSubstring && c.model.IsJudgeText(test.Text)
	}
	exclusionCount := 0
	for cursor := range function.Cursor.Preorder((*ast.BinaryExpr)(nil)) {
		both := cursor.Node().(*ast.BinaryExpr)
		switch negation, isUnary := both.Y.(*ast.UnaryExpr); {
		case !searchesReply(both.X):
		case both.Op == token.LAND && isUnary && searchesReply(negation.X):
			if !c.matchesOwnNegation(both.X, negation.X) {
				exclusionCount++
			}
		case (both.Op == token.EQL || both.Op == token.NEQ) && searchesReply(both.Y):
			return true
		}
	}
	return exclusionCount > 1
}

// matchesOwnNegation reports whether search is for a label such as "correct", and exclusion is not for "incorrect".
func (c *checker) matchesOwnNegation(search, exclusion ast.Expr) bool {
	getLabel := func(condition ast.Expr) string {
		test, _ := c.model.ParseLabelTest(c.resolve(condition))
		label, _ := code.ExprToString(c.pass, test.Label)
		return strings.ToLower(label)
	}
	return lexicon.NegatableLabels.Contains(getLabel(search)) && !strings.HasSuffix(getLabel(exclusion), getLabel(search))
}

// separatesNegation reports whether function searches for a negated label such as
// "incorrect" before the label itself, and fails if it finds neither.
func (c *checker) separatesNegation(function *codeindex.Function) bool {
	returns := function.Returns()
	if len(returns) == 0 {
		return false
	}
	results := returns[len(returns)-1].Node().(*ast.ReturnStmt).Results
	if len(results) == 0 || !evalmodel.IsErrorValue(c.pass.TypesInfo, results[len(results)-1]) {
		return false
	}
	var labels []string
	for _, call := range function.Calls() {
		test, ok := c.model.ParseLabelTest(call.Expr)
		if !ok || !test.IsSubstring {
			continue
		}
		label, _ := code.ExprToString(c.pass, test.Label)
		if pattern := c.model.FindPattern(test.Label); pattern != nil {
			label = evalmodel.FindLiteral(pattern)
		}
		label = strings.ToLower(label)
		if lexicon.NegatableLabels.Contains(label) {
			return slices.ContainsFunc(labels, func(earlier string) bool { return earlier != label && strings.HasSuffix(earlier, label) })
		}
		labels = append(labels, label)
	}
	return false
}

// isAmbiguous reports whether test, at cursor, can match text that is not the verdict.
func (c *checker) isAmbiguous(cursor inspector.Cursor, test evalmodel.LabelTest) bool {
	if pattern := c.model.FindPattern(test.Label); pattern != nil {
		return !hasContext(pattern) && c.isWholeReply(test.Text)
	}
	label, isConstant := code.ExprToString(c.pass, test.Label)
	if !isConstant {
		return test.IsSubstring && evalmodel.IsText(c.pass.TypesInfo.TypeOf(test.Label)) && c.isLabelVariable(test.Label)
	}
	if !isBareLabel(label) || test.IsSuffix && strings.HasPrefix(label, " ") {
		return false
	}
	// In a field, a line or a short reply that holds only the verdict, a label is ambiguous only as a part of its negation.
	isIsolated := test.IsSuffix || c.model.IsParsedValue(c.resolve(test.Text)) || c.model.IsSubmatch(test.Text) || c.isExtractedVerdict(test.Text) || c.isUnderKeyTest(cursor) ||
		lexicon.AffirmativeWords.Contains(strings.ToLower(label)) && c.limitsReply(cursor)
	return !isIsolated || lexicon.NegatableLabels.MatchesLastWord(label) && !c.testsNegationFirst(cursor, label)
}

// isExtractedVerdict reports whether expr is a verdict field, or uses a variable that is assigned the content of a tag or the like.
func (c *checker) isExtractedVerdict(expr ast.Expr) bool {
	if field := c.index.FieldOf(c.resolve(expr)); field != nil && evalmodel.IsScoreField(field) {
		return true
	}
	return c.index.Mentions(expr, func(object types.Object) bool {
		variable, ok := object.(*types.Var)
		return ok && slices.ContainsFunc(c.index.WritesTo(variable), func(write *codeindex.Write) bool {
			slice, isSlice := c.resolve(write.Value).(*ast.SliceExpr)
			return isSlice && slice.Low != nil && slice.High != nil && evalmodel.NameOf(write.Target).EndsWith(lexicon.VerdictTypeNouns.With(lexicon.LabelNouns...))
		})
	})
}

// isBareLabel reports whether label is a word or two, with no key or punctuation.
func isBareLabel(label string) bool {
	const maxWordCount = 2
	name := lexicon.ParseName(label)
	isPunctuation := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" _-.", r)
	}
	return strings.Trim(label, " _-.") != "" && !strings.ContainsFunc(label, isPunctuation) && len(name) <= maxWordCount && !name.Has(lexicon.ReplySyntaxWords)
}

// isLabelVariable reports whether expr is an element of a list of labels, or is named as a label.
func (c *checker) isLabelVariable(expr ast.Expr) bool {
	if _, isConcatenation := expr.(*ast.BinaryExpr); isConcatenation {
		return false // a key and a label
	}
	return !c.model.IsJudgeText(expr) && c.index.Mentions(expr, func(object types.Object) bool {
		variable, ok := object.(*types.Var)
		return ok && (lexicon.LabelNouns.MatchesLastWord(variable.Name()) || slices.ContainsFunc(c.index.WritesTo(variable), func(write *codeindex.Write) bool {
			_, isLoopCounter := write.Cursor.Parent().Node().(*ast.ForStmt)
			return write.Kind == codeindex.RangeKey || write.Kind == codeindex.RangeValue || isLoopCounter
		}))
	})
}

// isUnderKeyTest reports whether cursor is in a branch that is selected by a key such as "VERDICT:".
func (c *checker) isUnderKeyTest(cursor inspector.Cursor) bool {
	for branch := range cursor.Enclosing((*ast.IfStmt)(nil), (*ast.CaseClause)(nil)) {
		for header := range branch.Children() {
			if header.Contains(cursor) {
				break
			}
			if c.containsString(header, func(text string) bool { return strings.HasSuffix(strings.TrimSpace(text), ":") }) {
				return true
			}
		}
	}
	return false
}

// testsNegationFirst reports whether the function mentions a longer label that ends in label before cursor.
func (c *checker) testsNegationFirst(cursor inspector.Cursor, label string) bool {
	for literal := range c.index.EnclosingFunction(cursor).Cursor.Preorder((*ast.BasicLit)(nil)) {
		text, _ := code.ExprToString(c.pass, literal.Node().(ast.Expr))
		if literal.Index() < cursor.Index() && len(text) > len(label) && strings.HasSuffix(text, label) && isBareLabel(text) {
			return true
		}
	}
	return false
}

func (c *checker) containsString(root inspector.Cursor, predicate func(string) bool) bool {
	for cursor := range root.Preorder((*ast.BasicLit)(nil), (*ast.Ident)(nil)) {
		if text, ok := code.ExprToString(c.pass, cursor.Node().(ast.Expr)); ok && predicate(text) {
			return true
		}
	}
	return false
}
