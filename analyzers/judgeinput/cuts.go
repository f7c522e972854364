package judgeinput

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// minLimit is the smallest length that truncates prose. A shorter prefix is a hash, an ID or a date.
const minLimit = 65

// maxLimit is the smallest length that protects memory or storage, and that a text for a judge hardly reaches.
const maxLimit = 1 << 18

// A cutFact describes a truncation, or marks a function that returns its argument truncated.
type cutFact struct{ IsUnmarked, SplitsRunes bool }

func (*cutFact) AFact()           {}
func (f *cutFact) String() string { return fmt.Sprintf("cut%+v", *f) }

func (f cutFact) newDiagnostic(node ast.Node, subject string) analysis.Diagnostic {
	diagnostic := analysis.Diagnostic{Pos: node.Pos(), End: node.End(), Category: checkTruncation}
	switch {
	case !f.IsUnmarked:
		diagnostic.Category = checkUTF8
		diagnostic.Message = subject + " cuts the judge's input at a byte offset, which can split a UTF-8 sequence; cut at a rune boundary"
	case f.SplitsRunes:
		diagnostic.Message = subject + " cuts the judge's input at a byte offset with no marker, so the judge grades a part as if it were the whole; cut at a rune boundary and append a marker"
	default:
		diagnostic.Message = subject + " cuts the judge's input with no marker, so the judge grades a part as if it were the whole; append a marker"
	}
	return diagnostic
}

// exportCutFacts summarizes the exported functions of the form func(text string, ...) string.
func (c *checker) exportCutFacts() {
	for _, function := range c.index.Functions() {
		parameters := function.Signature.Params()
		if function.Object == nil || !function.Object.Exported() || parameters.Len() == 0 || function.Signature.Results().Len() != 1 ||
			!evalmodel.IsText(parameters.At(0).Type()) || !evalmodel.IsText(evalmodel.ValueType(function.Signature)) {
			continue
		}
		for _, statement := range function.Returns() {
			for cursor := range statement.Preorder((*ast.SliceExpr)(nil)) {
				if fact := c.describeCut(cursor); fact != (cutFact{}) {
					c.pass.ExportObjectFact(function.Object, &fact)
				}
			}
		}
	}
}

func (c *checker) checkImportedCut(cursor inspector.Cursor) {
	call := c.index.CallOf(cursor.Node().(ast.Expr))
	var fact cutFact
	if call == nil || call.CalleePackage() == "" || call.Callee.Pkg() == c.pass.Pkg || !c.pass.ImportObjectFact(call.Callee, &fact) || c.hasShortLimit(call) {
		return
	}
	fact.IsUnmarked = fact.IsUnmarked && !c.hasMarker(cursor)
	if fact != (cutFact{}) {
		c.reportOnce(call.Callee, fact.newDiagnostic(call.Expr, types.ExprString(call.Expr.Fun)))
	}
}

func (c *checker) hasShortLimit(call *codeindex.Call) bool {
	return slices.ContainsFunc(call.Expr.Args, func(argument ast.Expr) bool {
		limit, isConstant := code.ExprToInt(c.pass, argument)
		return isConstant && limit < minLimit
	})
}

func (c *checker) checkCut(cursor inspector.Cursor) {
	fact, function := c.describeCut(cursor), c.index.EnclosingFunction(cursor)
	if fact == (cutFact{}) || c.isGeneratedText(cursor.Node().(*ast.SliceExpr).X) {
		return
	}
	var calls []*codeindex.Call
	if function.Object != nil {
		calls = slices.DeleteFunc(slices.Clone(c.index.CallsTo(function.Object)), func(call *codeindex.Call) bool { return !c.model.IsPromptText(call.Expr) })
		cutsInput := func(call *codeindex.Call) bool {
			return !c.hasShortLimit(call) && !slices.ContainsFunc(call.Expr.Args, c.isJudgeReply)
		}
		if len(calls) > 0 && !slices.ContainsFunc(calls, cutsInput) {
			return
		}
		// If one caller of a helper adds the marker, the others usually only enforce an outer bound.
		if slices.ContainsFunc(calls, func(call *codeindex.Call) bool { return c.hasMarker(call.Cursor) }) {
			fact.IsUnmarked = false
		}
	}
	if isCatalogText(cursor.Node().(*ast.SliceExpr).X) || len(calls) > 0 && !slices.ContainsFunc(calls, func(call *codeindex.Call) bool { return !isCatalogText(call.Expr) }) {
		fact.IsUnmarked = false
	}
	if fact != (cutFact{}) && (!fact.IsUnmarked && c.model.IsJudgePackage() || c.isGradedText(cursor, calls)) {
		diagnostic := fact.newDiagnostic(cursor.Node(), types.ExprString(cursor.Node().(ast.Expr)))
		diagnostic.SuggestedFixes = c.suggestFix(cursor, fact)
		c.reportOnce(function, diagnostic)
	}
}

// isCatalogText reports whether expr mentions a title or a description. A judge rates what that describes, and not whether it is complete.
func isCatalogText(expr ast.Expr) bool {
	name := lexicon.ParseName(types.ExprString(expr))
	return name.Has(lexicon.CatalogTextNouns) && !name.IsSubjectOutput()
}

// isGradedText reports whether the cut at cursor reaches the prompt directly, or else is named as the subject's
// output, there or in calls, those of its function. Other stored text may be the subject's working data.
func (c *checker) isGradedText(cursor inspector.Cursor, calls []*codeindex.Call) bool {
	return c.model.IsDirectPromptText(cursor.Node().(ast.Expr)) || namesOutput(cursor) ||
		slices.ContainsFunc(calls, func(call *codeindex.Call) bool { return namesOutput(call.Cursor) })
}

// namesOutput reports whether the field value or the statement around cursor names an output or a tool's result.
func namesOutput(cursor inspector.Cursor) bool {
	for enclosing := range cursor.Enclosing((*ast.KeyValueExpr)(nil), (*ast.AssignStmt)(nil), (*ast.ReturnStmt)(nil), (*ast.ExprStmt)(nil)) {
		for identifier := range enclosing.Preorder((*ast.Ident)(nil)) {
			if name := lexicon.ParseName(identifier.Node().(*ast.Ident).Name); name.IsSubjectOutput() || name.HasWord("result") {
				return true
			}
		}
		break
	}
	return false
}

// isGeneratedText reports whether expr is a local variable that starts as the program's own text, with at most numbers in it.
func (c *checker) isGeneratedText(expr ast.Expr) bool {
	if conversion, ok := expr.(*ast.CallExpr); ok && c.index.CallOf(conversion) == nil && len(conversion.Args) == 1 {
		expr = conversion.Args[0]
	}
	variable := c.index.VariableOf(expr)
	if variable == nil || variable.Kind() != types.LocalVar || len(c.index.WritesTo(variable)) == 0 {
		return false
	}
	format := c.index.CallOf(c.index.WritesTo(variable)[0].Value)
	return format != nil && code.IsCallTo(c.pass, format.Expr, "fmt.Sprintf") && len(format.Expr.Args) > 1 &&
		!slices.ContainsFunc(format.Expr.Args[1:], func(operand ast.Expr) bool { return !evalmodel.IsScalar(c.info.TypeOf(operand)) })
}

// describeCut returns what is wrong with the slice expression at cursor, if it truncates text.
func (c *checker) describeCut(cursor inspector.Cursor) cutFact {
	slice, function := cursor.Node().(*ast.SliceExpr), c.index.EnclosingFunction(cursor)
	operandType := c.info.TypeOf(slice.X)
	isBytes := evalmodel.IsText(operandType)
	isRunes := operandType != nil && types.Identical(operandType.Underlying(), types.NewSlice(types.Typ[types.Rune]))
	if function == nil || isWriteMethod(function) || !isBytes && !isRunes && !c.isSplitText(slice.X) {
		return cutFact{}
	}
	limit := findLimit(slice)
	if limit == nil || !c.isLimit(function, limit) {
		return cutFact{}
	}
	isString := evalmodel.HasBasicInfo(operandType, types.IsString)
	fact := cutFact{IsUnmarked: !c.hasMarker(cursor)}
	// Raw bytes, such as a process's output, need not be valid UTF-8 before the cut either.
	fact.SplitsRunes = (isString || isBytes && (fact.IsUnmarked || slice.High != nil)) &&
		!c.findsRuneBoundary(function, slice) && !evalmodel.NameOf(slice.X).EndsWith(lexicon.ASCIITextNouns)
	return fact
}

// isWriteMethod reports whether function implements io.Writer. It sees one chunk of a stream, and its owner records the cut.
func isWriteMethod(function *codeindex.Function) bool {
	return function.Name == "Write" && function.ReceiverType() != nil
}

// checkLimitReader reports a call of io.LimitReader that drops the end of a text unnoticed.
func (c *checker) checkLimitReader(cursor inspector.Cursor) {
	call := cursor.Node().(*ast.CallExpr)
	if !code.IsCallTo(c.pass, call, "io.LimitReader") || c.hasMarker(cursor) {
		return
	}
	limit, isConstant := code.ExprToInt(c.pass, call.Args[1])
	// Code that reads limit+1 bytes does so to detect the excess.
	sum, isOperation := ast.Unparen(call.Args[1]).(*ast.BinaryExpr)
	if isConstant && (!isOperation || sum.Op != token.ADD) && minLimit <= limit && limit < maxLimit {
		c.reportOnce(c.index.EnclosingFunction(cursor), cutFact{IsUnmarked: true, SplitsRunes: true}.newDiagnostic(call, "io.LimitReader"))
	}
}

// isSplitText reports whether expr is a variable that holds the lines or words of a text.
func (c *checker) isSplitText(expr ast.Expr) bool {
	variable := c.index.VariableOf(expr)
	return variable != nil && slices.ContainsFunc(c.index.WritesTo(variable), func(write *codeindex.Write) bool {
		return code.IsCallToAny(c.pass, write.Value, "strings.Split", "strings.SplitAfter", "strings.Fields")
	})
}

// findLimit returns n for s[:n], s[0:n] and s[len(s)-n:], or nil.
func findLimit(slice *ast.SliceExpr) ast.Expr {
	if slice.High != nil && (slice.Low == nil || types.ExprString(slice.Low) == "0") {
		return slice.High
	}
	if offset, ok := slice.Low.(*ast.BinaryExpr); ok && slice.High == nil && offset.Op == token.SUB && goast.LastName(offset.X) == "len" {
		return offset.Y
	}
	return nil
}

// isLimit distinguishes a maximum length from a position that was found in the text.
func (c *checker) isLimit(function *codeindex.Function, expr ast.Expr) bool {
	if length, isConstant := code.ExprToInt(c.pass, expr); isConstant {
		return minLimit <= length && length < maxLimit
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BinaryExpr:
		return c.isLimit(function, expr.X)
	case *ast.CallExpr:
		return goast.LastName(expr) != "len" && (goast.LastName(expr) == "min" || c.index.CallOf(expr) == nil) &&
			slices.ContainsFunc(expr.Args, func(argument ast.Expr) bool { return c.isLimit(function, argument) })
	}
	variable := c.index.VariableOf(expr)
	if evalmodel.NameOf(expr).Has(lexicon.LengthLimitWords) {
		definition := c.model.FindDefinition(variable)
		return definition == nil || definition.Kind != codeindex.Assign || !c.isShortLength(definition.Value)
	}
	if variable == nil || variable.Kind() == types.ParamVar {
		return c.isComparedWithLength(function, expr)
	}
	// As in "end := limit" before a search for a rune boundary.
	writes := c.index.WritesTo(variable)
	return len(writes) > 0 && writes[0].Kind == codeindex.Assign && writes[0].Value.End() < expr.Pos() && c.isLimit(function, writes[0].Value)
}

// isShortLength reports whether expr is a constant below minLimit, less any other terms.
func (c *checker) isShortLength(expr ast.Expr) bool {
	if length, isConstant := code.ExprToInt(c.pass, expr); isConstant {
		return length < minLimit
	}
	difference, ok := ast.Unparen(expr).(*ast.BinaryExpr)
	return ok && difference.Op == token.SUB && c.isShortLength(difference.X)
}

func (c *checker) isComparedWithLength(function *codeindex.Function, limit ast.Expr) bool {
	for cursor := range function.Cursor.Preorder((*ast.BinaryExpr)(nil)) {
		comparison := cursor.Node().(*ast.BinaryExpr)
		// "i < len(s)" in a loop is about a position.
		_, isInIf := cursor.Parent().Node().(*ast.IfStmt)
		if goast.LastName(comparison.X) == "len" && types.ExprString(comparison.Y) == types.ExprString(limit) ||
			isInIf && goast.LastName(comparison.Y) == "len" && types.ExprString(comparison.X) == types.ExprString(limit) {
			return true
		}
	}
	return false
}

// findsRuneBoundary reports whether function has code that keeps UTF-8 sequences whole,
// or that searches for a separator to which it can move cut.
func (c *checker) findsRuneBoundary(function *codeindex.Function, cut *ast.SliceExpr) bool {
	search := "Index"
	if cut.High != nil {
		search = "LastIndex"
	}
	isCutVariable := func(object types.Object) bool { return object == c.index.RootVariable(cut.X) }
	isFound := false
	ast.Inspect(function.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			isFound = isFound || strings.HasPrefix(goast.LastName(node), search) && node.End() > cut.Pos()
			// A helper such as truncateRunes may be for other text.
			if call := c.index.CallOf(node); call != nil && c.index.FunctionOf(call.Callee) != nil && node.End() < cut.Pos() {
				return c.index.Mentions(node, isCutVariable)
			}
		case *ast.Ident:
			isFound = isFound || lexicon.RuneWords.MatchesAnyWord(node.Name)
		case *ast.BinaryExpr:
			isFound = isFound || node.Op == token.AND // a test for a continuation byte
		}
		return !isFound
	})
	return isFound
}

// checkPrecision reports a verb such as %.500s in the formatting call at cursor.
func (c *checker) checkPrecision(cursor inspector.Cursor) {
	segments := c.splitWrite(cursor.Parent().Node())
	if segments == nil {
		segments = c.splitExpr(cursor.Node().(ast.Expr))
	}
	for i, s := range segments {
		if s.value != nil && s.verb == 's' && s.precision >= minLimit && !isMarker(joinText(segments[i+1:])) {
			c.reportOnce(c.index.EnclosingFunction(cursor), cutFact{IsUnmarked: true}.newDiagnostic(s.value, s.directive))
		}
	}
}
