package judgeerror

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/intent"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

const (
	rangeAdvice      = "return an error for a score outside the scale"
	unboundedMessage = "%s is never compared with its scale, so a judge that replies on another scale distorts the results; " + rangeAdvice
)

// checkRanges reports a parsed score that function clamps or leaves unchecked, once for each function.
func (c *checker) checkRanges(function *codeindex.Function) {
	// A general clamp helper has other callers, so the finding is at the call.
	if isClampFunction(function) || lexicon.ParseName(function.Name).HasWord("confidence") {
		return
	}
	if clamp, score := c.findClamp(function); clamp != nil {
		// A clamp in a caller or a callee is of the same score, and has the same fix.
		isCovered := func(neighbor *codeindex.Function) bool {
			return c.clampingFunctions[neighbor] || c.rejectsHighScore(neighbor)
		}
		isReportable := !slices.ContainsFunc(c.listNeighbors(function), isCovered) && !c.isClampIntended(clamp)
		c.clampingFunctions[function] = true
		if isReportable {
			c.reportAt(checkRange, clamp, "%s is clamped, so a judge that replies on another scale gives the maximum score; %s", types.ExprString(score), rangeAdvice)
		}
		return
	}
	for _, call := range function.Calls() {
		if (c.model.OriginOf(call).Stage == evalmodel.Parse || c.model.IsJudgeCall(call)) && c.checkUnboundedScore(call) {
			return
		}
	}
	c.checkUnboundedSum(function)
}

// checkUnboundedSum reports a loop that adds up the scores in a list or a map of the reply, if the package states a scale and never checks it.
func (c *checker) checkUnboundedSum(function *codeindex.Function) {
	file := c.pass.Fset.File(function.Body.Pos())
	for _, write := range function.Writes() {
		sum, ok := write.Cursor.Node().(*ast.AssignStmt)
		if !ok || sum.Tok != token.ADD_ASSIGN || !codeindex.IsInLoop(write.Cursor) {
			continue
		}
		score := goast.StripIndirection(c.stripConversion(write.Value))
		source := cmp.Or(c.index.FieldOf(score), c.index.VariableOf(score))
		if source == nil || c.reportedFields[source] || !c.isParsedScore(write.Value) {
			continue
		}
		isScore := evalmodel.NameOf(score).IsScore() || !source.IsField() && slices.ContainsFunc(c.index.WritesTo(source), func(element *codeindex.Write) bool {
			return element.Kind == codeindex.RangeValue && evalmodel.NameOf(element.Value).EndsWith(lexicon.RequiredListNouns)
		})
		if isScore && !c.unboundedFiles[file] && c.contract().hasScale && len(c.rangeCheckers()) == 0 && !c.mayBoundBySchema(function) {
			c.unboundedFiles[file] = true
			c.reportAt(checkRange, sum, unboundedMessage, types.ExprString(score))
		}
	}
}

// isClampIntended reports whether a comment gives a reason for clamp, or a schema enforces the bound before it.
func (c *checker) isClampIntended(clamp ast.Node) bool {
	return c.contract().hasSchema && c.contract().hasMaximum || clampTopic.IsStatedAt(c.index, clamp, c.findCallee(clamp)) ||
		slices.ContainsFunc(c.index.CommentsAt(clamp.Pos(), clamp.End()), intent.IsJustification)
}

func isClampFunction(function *codeindex.Function) bool {
	parameters := function.Signature.Params()
	return lexicon.ClampVerbs.MatchesAnyWord(function.Name) && parameters.Len() > 0 && !evalmodel.IsVerdictType(parameters.At(0).Type())
}

// isParsedScore reports whether expr is a number from the judge's reply, other than metadata such as a confidence.
func (c *checker) isParsedScore(expr ast.Expr) bool {
	if address, ok := expr.(*ast.UnaryExpr); ok && address.Op == token.AND { // as in clamp(&reply.Score)
		expr = address.X
	}
	return evalmodel.HasBasicInfo(c.info.TypeOf(expr), types.IsNumeric) && c.model.IsParsedValue(expr) &&
		!evalmodel.NameOf(c.stripConversion(expr)).Has(lexicon.MetadataNouns)
}

// findClamp returns the first node of function that replaces a parsed score above a bound with that bound.
func (c *checker) findClamp(function *codeindex.Function) (clamp ast.Node, score ast.Expr) {
	for cursor := range function.Cursor.Preorder((*ast.IfStmt)(nil), (*ast.CaseClause)(nil), (*ast.CallExpr)(nil)) {
		if node, isCall := cursor.Node().(*ast.CallExpr); isCall {
			if score := c.findClampedArgument(node); score != nil && !isStoredAsMetadata(cursor) && !c.isStoredBesideVerdict(cursor) {
				return node, score
			}
			continue
		}
		_, body := goast.SplitBranch(cursor.Node())
		_, condition := findCondition(cursor)
		if score, bound := c.parseUpperBoundTest(condition); score != nil && c.replacesWithBound(body, score, bound) {
			return cursor.Node(), score
		}
	}
	return nil, nil
}

// isStoredAsMetadata reports whether the value at cursor is assigned to something such as a confidence.
func isStoredAsMetadata(cursor inspector.Cursor) bool {
	targets, _ := goast.SplitAssignment(cursor.Parent().Node())
	if pair, ok := cursor.Parent().Node().(*ast.KeyValueExpr); ok {
		targets = []ast.Expr{pair.Key}
	}
	return len(targets) > 0 && lexicon.MetadataNouns.MatchesAnyWord(strings.TrimSuffix(goast.LastName(targets[0]), "s"))
}

// isStoredBesideVerdict reports whether the value at cursor goes to a field of a record whose verdict is a label in another field.
func (c *checker) isStoredBesideVerdict(cursor inspector.Cursor) bool {
	return slices.ContainsFunc(c.index.WritesIn(cursor.Parent()), func(write *codeindex.Write) bool {
		record := c.model.FindRecordType(write)
		return record != nil && write.Field != nil && !lexicon.ParseName(write.Field.Name()).IsMetric() &&
			slices.ContainsFunc(evalmodel.ListFields(record), func(field *types.Var) bool {
				name := lexicon.ParseName(field.Name())
				return isString(field.Type()) && (name.IsScore() || name.EndsWith(lexicon.VerdictFieldNouns))
			})
	})
}

// findClampedArgument returns the parsed score in min(score, bound) or clamp(score), or nil.
func (c *checker) findClampedArgument(call *ast.CallExpr) ast.Expr {
	name := goast.LastName(call)
	isMinimum := strings.EqualFold(name, "min") && slices.ContainsFunc(call.Args, c.isUpperBound)
	if !isMinimum && !lexicon.ClampVerbs.MatchesAnyWord(name) {
		return nil
	}
	for _, argument := range call.Args {
		if inner, ok := argument.(*ast.CallExpr); ok && strings.EqualFold(goast.LastName(inner), "max") {
			if i := slices.IndexFunc(inner.Args, c.isParsedScore); i >= 0 {
				return inner.Args[i]
			}
		}
		if c.isParsedScore(argument) {
			return argument
		}
	}
	return nil
}

// parseUpperBoundTest returns the operands of "score > bound" or "bound < score", or nil.
func (c *checker) parseUpperBoundTest(condition ast.Expr) (score, bound ast.Expr) {
	comparison, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	if !ok {
		return nil, nil
	}
	score, bound = comparison.X, comparison.Y
	if comparison.Op == token.LSS {
		score, bound = bound, score
	} else if comparison.Op != token.GTR {
		return nil, nil
	}
	if !c.isParsedScore(score) || !c.isUpperBound(bound) {
		return nil, nil
	}
	return score, bound
}

// isUpperBound reports whether expr may be the top of a scale. A constant below 1 is a threshold.
func (c *checker) isUpperBound(expr ast.Expr) bool {
	value := c.info.Types[expr].Value
	if value == nil {
		return !c.model.IsParsedValue(expr) && !evalmodel.NameOf(expr).Has(lexicon.ThresholdWords)
	}
	return evalmodel.HasBasicInfo(c.info.TypeOf(expr), types.IsNumeric) && constant.Compare(value, token.GEQ, constant.MakeInt64(1))
}

func (c *checker) replacesWithBound(body []ast.Stmt, score, bound ast.Expr) bool {
	body = slices.DeleteFunc(slices.Clone(body), c.onlyLogs)
	if len(body) != 1 {
		return false
	}
	switch statement := body[0].(type) {
	case *ast.AssignStmt:
		return types.ExprString(statement.Lhs[0]) == types.ExprString(score) && c.isSameValue(statement.Rhs[0], bound)
	case *ast.ReturnStmt:
		results := statement.Results
		return len(results) > 0 && c.isSameValue(results[0], bound) && !c.isError(results[len(results)-1])
	}
	return false
}

func (c *checker) isSameValue(a, b ast.Expr) bool {
	if evalmodel.HasBasicInfo(c.info.TypeOf(a), types.IsNumeric) && c.isConstant(a) && c.isConstant(b) {
		return constant.Compare(c.info.Types[a].Value, token.EQL, c.info.Types[b].Value)
	}
	return types.ExprString(a) == types.ExprString(b)
}

// rejectsHighScore reports whether function fails for a parsed score above some bound.
func (c *checker) rejectsHighScore(function *codeindex.Function) bool {
	for branch := range function.Cursor.Preorder((*ast.IfStmt)(nil)) {
		for node := range ast.Preorder(branch.Node().(*ast.IfStmt).Cond) {
			if comparison, ok := node.(*ast.BinaryExpr); ok {
				if score, _ := c.parseUpperBoundTest(comparison); score != nil && c.traceBranch(branch).propagated {
					return true
				}
			}
		}
	}
	return false
}

// mayCheckRange accepts a check of any score of the package, since a score is often checked after it has been
// copied through records that are not followed. A check in the parser of another reply is for that reply.
func (c *checker) mayCheckRange(parser *codeindex.Function) bool {
	return slices.ContainsFunc(c.rangeCheckers(), func(function *codeindex.Function) bool {
		return slices.Contains(c.listNeighbors(parser), function) || !slices.ContainsFunc(function.Calls(), func(call *codeindex.Call) bool {
			_, isDecode := c.model.DecodeOf(call)
			return isDecode && c.model.OriginOf(call).Stage != evalmodel.Unrelated
		})
	})
}

// listRangeCheckers returns the functions that compare a score with an upper bound, or limit or validate it.
func (c *checker) listRangeCheckers() []*codeindex.Function {
	return slices.DeleteFunc(slices.Clone(c.index.Functions()), func(function *codeindex.Function) bool { return !c.checksRange(function) })
}

func (c *checker) checksRange(function *codeindex.Function) bool {
	isScore := func(expr ast.Expr) bool {
		expr = cmp.Or(c.findFirstListedValue(expr), expr)
		source := c.index.CallOf(c.model.FindLastValue(expr))
		isFromJudge := source != nil && c.model.OriginOf(source).Stage != evalmodel.Unrelated
		return c.isParsedScore(expr) || evalmodel.HasBasicInfo(c.info.TypeOf(expr), types.IsNumeric) && (isFromJudge || c.model.IsScoreTarget(goast.StripIndirection(expr)))
	}
	for cursor := range function.Cursor.Preorder((*ast.BinaryExpr)(nil), (*ast.CallExpr)(nil), (*ast.SwitchStmt)(nil)) {
		switch node := cursor.Node().(type) {
		case *ast.SwitchStmt:
			if node.Tag != nil && isScore(node.Tag) {
				return true
			}
		case *ast.BinaryExpr:
			if (node.Op == token.GTR || node.Op == token.LEQ || node.Op == token.NEQ) && isScore(node.X) && !isScore(node.Y) && c.isUpperBound(node.Y) ||
				(node.Op == token.LSS || node.Op == token.GEQ) && isScore(node.Y) && !isScore(node.X) && c.isUpperBound(node.X) {
				return true
			}
		case *ast.CallExpr:
			name := evalmodel.NameOf(node)
			isLimit := name.Has(lexicon.ClampVerbs) || name.Has(lexicon.ValidationVerbs) || name.Has(lexicon.MinimumWords) || name.HasWord("max")
			if isLimit && (slices.ContainsFunc(node.Args, c.model.IsParsedValue) || slices.ContainsFunc(node.Args, isScore) || c.model.IsParsedValue(node.Fun)) {
				return true
			}
		}
	}
	return false
}

// findFirstListedValue returns a for the variable of a loop over []int{a, b}, or nil.
func (c *checker) findFirstListedValue(expr ast.Expr) ast.Expr {
	if definition := c.model.FindDefinition(c.index.VariableOf(expr)); definition != nil && definition.Kind == codeindex.RangeValue {
		if list, ok := definition.Value.(*ast.CompositeLit); ok && len(list.Elts) > 0 {
			return list.Elts[0]
		}
	}
	return nil
}

// checkUnboundedScore reports the number that call parses from the reply, if the package
// never checks its range. It returns whether it reported.
func (c *checker) checkUnboundedScore(call *codeindex.Call) bool {
	variable, name := c.findParsedScore(call)
	if variable == nil || c.mayCheckRange(call.Function.Outermost()) || c.hasUserDefinedScale(call) || c.mayBoundBySchema(call.Function.Outermost()) {
		return false
	}
	// The fix belongs before the first use of the score, or in the loop that searches for it.
	uses := c.index.UsesOf(variable)
	i := slices.IndexFunc(uses, func(use inspector.Cursor) bool { return use.Node().Pos() > call.Expr.End() && c.isScoreUse(use, name) })
	if i < 0 {
		return false
	}
	// The parsers of one file are usually alternatives, which one check covers.
	file := c.pass.Fset.File(call.Expr.Pos())
	if c.unboundedFiles[file] {
		return true
	}
	c.unboundedFiles[file] = true
	position := uses[i].Node()
	if codeindex.IsInLoop(call.Cursor) && !codeindex.IsInLoop(uses[i]) {
		position = call.Expr
	}
	c.reportAt(checkRange, position, unboundedMessage, name)
	return true
}

// findParsedScore returns the variable that call fills, and the name of the number in it that is a score.
func (c *checker) findParsedScore(call *codeindex.Call) (*types.Var, string) {
	if decode, ok := c.model.DecodeOf(call); ok {
		if decode.Value == nil || !c.model.UsesReply(call.Expr) && !c.model.IsJudgeCall(call) {
			return nil, ""
		}
		for _, field := range append(c.listVerdictFields(decode.Type), c.listScoresBesideLabel(decode.Type)...) {
			tag := findTag(decode.Type, field)
			isScore := slices.Contains(evalmodel.ScoreFields(decode.Type), field) || c.contract().hasScale && !c.reportedFields[field]
			hasConstraint := strings.Contains(tag, "max") || strings.Contains(tag, "lte") || strings.Contains(tag, "enum")
			isIndex := lexicon.ParseName(field.Name()).HasWord("winner")
			if isScore && !isIndex && evalmodel.HasBasicInfo(codec.Core(field.Type()), types.IsNumeric) && !hasConstraint && !c.isRecomputed(call.Function.Outermost(), field) {
				return c.index.VariableOf(goast.StripIndirection(decode.Value)), field.Name()
			}
		}
		return nil, ""
	}
	targets := evalmodel.ListTargets(call)
	if call.CalleePackage() == "fmt" { // Sscanf
		targets = []ast.Expr{goast.StripIndirection(call.Expr.Args[len(call.Expr.Args)-1])}
	} else if call.CalleePackage() != "strconv" {
		return nil, ""
	}
	if len(targets) == 0 || !c.model.OriginOf(call).YieldsVerdict || !c.isParsedScore(targets[0]) {
		return nil, ""
	}
	// With a total from the same reply, any scale gives the same ratio.
	if slices.ContainsFunc(c.index.UsesOf(c.index.VariableOf(targets[0])), c.isInParsedRatio) {
		return nil, ""
	}
	// A pattern may admit only the digits of the scale.
	if slices.ContainsFunc(call.Function.Calls(), c.mayMatchOnlyScale) {
		return nil, ""
	}
	return c.index.VariableOf(targets[0]), goast.LastName(targets[0])
}

// isInParsedRatio reports whether use is an operand of a division of one number from the reply by another.
func (c *checker) isInParsedRatio(use inspector.Cursor) bool {
	for operation := range use.Enclosing((*ast.BinaryExpr)(nil)) {
		ratio := operation.Node().(*ast.BinaryExpr)
		return ratio.Op == token.QUO && c.model.IsParsedValue(ratio.X) && c.model.IsParsedValue(ratio.Y)
	}
	return false
}

// isScoreUse reports whether use passes on the score of that name, alone or in its record.
func (c *checker) isScoreUse(use inspector.Cursor, name string) bool {
	if use.ParentEdgeKind() == edge.SelectorExpr_X {
		if use = use.Parent(); goast.LastName(use.Node().(ast.Expr)) != name {
			return false
		}
	}
	if use.ParentEdgeKind() == edge.AssignStmt_Lhs {
		return false
	}
	switch statement := findStatement(use).(type) {
	case *ast.ReturnStmt:
		return !c.isError(statement.Results[len(statement.Results)-1])
	case *ast.AssignStmt:
		call := c.index.CallOf(statement.Rhs[0])
		return call == nil || !c.model.IsParseCall(call)
	}
	return false
}
