package judgeerror

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/errorpath"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

const countAdvice = "return an error unless there is one verdict for each item"

// checkVerdictCount reports where function scores a reply that has fewer verdicts than there are items.
func (c *checker) checkVerdictCount(function *codeindex.Function) {
	for cursor := range function.Cursor.Preorder((*ast.IfStmt)(nil), (*ast.ForStmt)(nil)) {
		switch statement := cursor.Node().(type) {
		case *ast.IfStmt:
			if c.comparesVerdictCount(statement.Cond) {
				c.checkShortListBranch(cursor)
			}
		case *ast.ForStmt:
			if c.evaluateForShortList(statement.Cond) == errorpath.True && c.padsList(cursor) {
				c.reportAt(checkMissing, statement, "the verdicts that the judge's reply leaves out are filled in, and read as real ones; %s", countAdvice)
			}
		}
	}
	if !slices.ContainsFunc(c.listNeighbors(function), func(neighbor *codeindex.Function) bool { return c.comparesVerdictCount(neighbor.Body) }) {
		c.checkUncountedVerdicts(function)
	}
}

func (c *checker) comparesVerdictCount(root ast.Node) bool {
	for node := range ast.Preorder(root) {
		if comparison, ok := node.(*ast.BinaryExpr); ok && c.evaluateForShortList(comparison) != errorpath.Unknown {
			return true
		}
	}
	return false
}

// padsList reports whether loop appends to the list of verdicts a value that does not record a failure.
func (c *checker) padsList(loop inspector.Cursor) bool {
	writes := c.index.WritesIn(loop)
	if len(writes) == 0 || goast.LastName(writes[0].Value) != "append" || !c.isVerdictList(writes[0].Target) {
		return false
	}
	for node := range ast.Preorder(writes[0].Value) {
		if expr, ok := node.(ast.Expr); ok && (c.isSentinel(expr) || evalmodel.NameOf(expr).IsFailure()) {
			return false
		}
	}
	return true
}

// evaluateForShortList returns the value of condition if the list of verdicts is shorter than its other operand.
func (c *checker) evaluateForShortList(condition ast.Expr) errorpath.Truth {
	comparison, ok := condition.(*ast.BinaryExpr)
	if !ok || c.isConstant(comparison.X) || c.isConstant(comparison.Y) {
		return errorpath.Unknown
	}
	isLeft, isRight := c.isVerdictCount(comparison.X), c.isVerdictCount(comparison.Y)
	if isLeft == isRight {
		return errorpath.Unknown
	}
	switch operator := comparison.Op; {
	case operator == token.NEQ, (operator == token.LSS || operator == token.LEQ) && isLeft, (operator == token.GTR || operator == token.GEQ) && isRight:
		return errorpath.True
	case operator == token.EQL, operator == token.LSS, operator == token.LEQ, operator == token.GTR, operator == token.GEQ:
		return errorpath.False
	}
	return errorpath.Unknown
}

// isVerdictCount reports whether expr is the length of a list of verdicts that was parsed from the reply.
func (c *checker) isVerdictCount(expr ast.Expr) bool {
	expr = cmp.Or(c.model.FindLastValue(expr), expr)
	list := stripLen(expr)
	return list != expr && c.isVerdictList(list)
}

func (c *checker) isVerdictList(expr ast.Expr) bool {
	t := c.info.TypeOf(expr)
	if evalmodel.IsUnresolved(t) || !c.model.IsParsedValue(expr) {
		return false
	}
	list, isSlice := t.Underlying().(*types.Slice)
	return isSlice && (evalmodel.IsVerdictType(t) || evalmodel.HasBasicInfo(list.Elem(), types.IsBoolean) || evalmodel.NameOf(expr).EndsWith(lexicon.VerdictListNouns))
}

func (c *checker) checkShortListBranch(branch inspector.Cursor) {
	test := branch.Node().(*ast.IfStmt)
	t := &tracer{checker: c, failure: errorpath.Assuming(c.index, branch.Child(test.Cond), c.evaluateForShortList)}
	result := t.trace()
	if result.isHandled() {
		return
	}
	if result.score == nil && t.failure.Evaluate(test.Cond) == errorpath.True {
		for _, write := range c.index.WritesIn(branch.Child(test.Body)) {
			if write.Kind == codeindex.Update && c.model.IsScoreCounter(write.Target) {
				result.score, result.scoreText = write.Cursor.Node(), "part of "+types.ExprString(write.Target)
			}
		}
	}
	if result.score != nil {
		result.branch = test
		c.report(checkMissing, result, "a verdict that the judge's reply leaves out becomes %s, which reads as a real verdict; %s", result.scoreText, countAdvice)
	} else if result.logged && result.continues && !result.reported {
		c.reportAt(checkMissing, test, "a reply that leaves out verdicts is only logged, and is then scored; %s", countAdvice)
	}
}

// checkUncountedVerdicts reports a loop that scores a list of verdicts whose length is never compared with that of the items.
func (c *checker) checkUncountedVerdicts(function *codeindex.Function) {
	inputs := slices.Collect(function.Signature.Params().Variables())
	for _, call := range function.Calls() {
		for _, argument := range call.Expr.Args {
			if items := c.index.VariableOf(argument); items != nil && c.model.IsJudgeCall(call) { // such as claims from an earlier request
				inputs = append(inputs, items)
			}
		}
	}
	for _, read := range c.index.FieldReadsIn(function.Cursor) {
		if root := c.index.RootVariable(read.Expr); root != nil && (root.Kind() == types.ParamVar || root.Kind() == types.RecvVar) && !c.model.IsParsedValue(read.Expr) {
			inputs = append(inputs, read.Field)
		}
	}
	i := slices.IndexFunc(inputs, func(input *types.Var) bool {
		_, isSlice := input.Type().Underlying().(*types.Slice)
		return isSlice && !evalmodel.IsVerdictType(input.Type()) && lexicon.GradedItemNouns.MatchesLastWord(input.Name())
	})
	if i < 0 {
		return
	}
	for cursor := range function.Cursor.Preorder((*ast.RangeStmt)(nil)) {
		loop, writes := cursor.Node().(*ast.RangeStmt), c.index.WritesIn(cursor)
		// A loop that stores verdicts by key or index leaves the items to drive the scoring.
		storesByKey := slices.ContainsFunc(writes, func(write *codeindex.Write) bool {
			element, isElement := write.Target.(*ast.IndexExpr)
			return isElement && (loop.Key == nil || c.index.VariableOf(element.Index) != c.index.VariableOf(loop.Key) || c.index.VariableOf(loop.Key) == nil)
		})
		scores := slices.ContainsFunc(writes, func(write *codeindex.Write) bool {
			name := evalmodel.NameOf(write.Target)
			isCounter := c.model.IsScoreCounter(write.Target) || write.Kind == codeindex.Update && name.IsScore() || name.Has(lexicon.FailureCounterNouns)
			return isCounter && write.Kind != codeindex.LiteralField && write.Kind != codeindex.RangeValue
		})
		// A judge that lists the claims itself owes no verdict for each of the inputs.
		listsOwnItems := evalmodel.NameOf(loop.X).EndsWith(lexicon.ExtractedItemNouns) && !strings.EqualFold(goast.LastName(loop.X), inputs[i].Name())
		if c.isVerdictList(loop.X) && scores && !storesByKey && !listsOwnItems {
			c.reportAt(checkMissing, loop, "the length of %s is never compared with that of the given %s, so a reply that leaves out verdicts changes the score; %s",
				types.ExprString(loop.X), inputs[i].Name(), countAdvice)
			return
		}
	}
}

// stripConversion returns x for T(x), and otherwise expr.
func (c *checker) stripConversion(expr ast.Expr) ast.Expr {
	if conversion, ok := ast.Unparen(expr).(*ast.CallExpr); ok && c.info.Types[conversion.Fun].IsType() && len(conversion.Args) == 1 {
		return conversion.Args[0]
	}
	return expr
}
