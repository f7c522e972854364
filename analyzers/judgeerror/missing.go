package judgeerror

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/go/ast/astutil"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// checkMissingVerdict reports call if it decodes the reply into a number or a bool,
// so that a missing verdict reads as 0 or false.
func (c *checker) checkMissingVerdict(call *codeindex.Call) {
	decode, ok := c.model.DecodeOf(call)
	if !ok || !c.model.UsesReply(call.Expr) && !c.model.IsJudgeCall(call) || c.checksPresence(call) {
		return
	}
	function := call.Function.Outermost()
	if key, valueType := c.findUncheckedEntry(function, decode); key != "" {
		c.reportMissing(call.Expr.Pos(), key, formatZero(valueType), "look the key up with a second result, and treat its absence as an error")
	}
	fields := c.findScalarVerdicts(function, decode.Type)
	if len(fields) == 0 {
		fields = c.findNestedVerdicts(function, decode.Type)
	}
	if len(fields) == 0 {
		fields = c.listScoresBesideLabel(decode.Type)
	}
	fields = c.removeUnusedFields(fields, decode.Type)
	// A check of one number rejects a reply with no verdict at all, but not one that has only the number.
	if slices.ContainsFunc(fields, c.rejectsZero) {
		fields = slices.DeleteFunc(fields, func(field *types.Var) bool {
			return !evalmodel.HasBasicInfo(field.Type(), types.IsBoolean) || len(c.index.ReadsOf(field)) == 0 || c.rejectsZero(field)
		})
	}
	// Several attempts to decode one reply have one fix.
	if len(fields) == 0 || c.reportedFields[fields[0]] || c.presetsSentinel(call, decode) || c.isRequiredOfJudge(function, fields[0]) {
		return
	}
	c.reportedFields[fields[0]] = true
	if omissionTopic.IsStatedIn(slices.Concat(c.index.CommentsAround(call.Expr), c.index.CommentsOf(fields[0]))...) {
		return
	}
	var names []string
	for _, field := range fields {
		if !slices.Contains(names, field.Name()) {
			names = append(names, field.Name())
		}
	}
	advice := "decode into a pointer, and treat nil as an error"
	if c.sendsAdvisorySchema(function) {
		advice += ", since a tool's schema is not enforced without strict mode"
	}
	c.reportMissing(c.locateMissingVerdict(call, decode, fields[0]), strings.Join(names, " or "), formatZero(fields[0].Type()), advice)
}

// removeUnusedFields returns fields without those that decide nothing, because the
// package reads another score of the private type t in their place.
func (c *checker) removeUnusedFields(fields []*types.Var, t types.Type) []*types.Var {
	isRead := func(field *types.Var) bool { return len(c.index.ReadsOf(field)) > 0 }
	if token.IsExported(codec.Name(t)) || !slices.ContainsFunc(evalmodel.ScoreFields(t), isRead) {
		return fields
	}
	return slices.DeleteFunc(fields, func(field *types.Var) bool { return !isRead(field) })
}

// locateMissingVerdict returns the position of call or, if field belongs to the named type of
// a list's elements, which call does not show, that of field.
func (c *checker) locateMissingVerdict(call *codeindex.Call, decode codec.Call, field *types.Var) token.Pos {
	isElementField := slices.ContainsFunc(evalmodel.ListFields(codec.Core(decode.Type)), func(parent *types.Var) bool {
		_, isList := parent.Type().Underlying().(*types.Slice)
		return isList && codec.Name(parent.Type()) != "" && slices.Contains(evalmodel.ListFields(codec.Core(parent.Type())), field)
	})
	if isElementField && field.Pkg() == c.pass.Pkg && !isLocal(field, call.Function.Outermost()) {
		return field.Pos()
	}
	return call.Expr.Pos()
}

func formatZero(scalar types.Type) string {
	if evalmodel.HasBasicInfo(scalar, types.IsBoolean) {
		return "false"
	}
	return "0"
}

func (c *checker) reportMissing(position token.Pos, verdict, zero, advice string) {
	c.pass.Report(analysis.Diagnostic{
		Pos: position, Category: checkMissing,
		Message: fmt.Sprintf("a judge's reply that leaves out %s decodes without an error and reads as %s; %s", verdict, zero, advice),
	})
}

// findUncheckedEntry returns the quoted key and the type of a verdict that function
// reads from a decoded map with no test that it is present.
func (c *checker) findUncheckedEntry(function *codeindex.Function, decode codec.Call) (key string, valueType types.Type) {
	if decode.Value == nil || !evalmodel.IsMap(decode.Type) {
		return "", nil
	}
	for cursor := range function.Cursor.Preorder((*ast.IndexExpr)(nil)) {
		entry := cursor.Node().(*ast.IndexExpr)
		if goast.LastName(entry.X) != goast.LastName(decode.Value) || !lexicon.ParseName(c.getString(entry.Index)).IsScore() {
			continue
		}
		value, parent := ast.Expr(entry), cursor.Parent()
		if assertion, ok := parent.Node().(*ast.TypeAssertExpr); ok && assertion.Type != nil {
			value, parent = assertion.Type, parent.Parent()
		}
		targets, values := goast.SplitAssignment(parent.Node())
		isCommaOK := len(targets) == 2 && len(values) == 1
		if isCommaOK && !astutil.IsBlank(targets[1]) {
			return "", nil
		}
		entryType := c.info.TypeOf(value)
		if pair, ok := entryType.(*types.Tuple); ok {
			entryType = pair.At(0).Type()
		}
		// An assertion with one result panics if the key is missing.
		if evalmodel.IsScalar(entryType) && (isCommaOK || value == entry) {
			key, valueType = strconv.Quote(c.getString(entry.Index)), entryType
		}
	}
	return key, valueType
}

// listVerdictFields returns the fields of the decoded type t that hold a verdict.
func (c *checker) listVerdictFields(t types.Type) []*types.Var {
	record := findDecodedStruct(t)
	if record == nil {
		return nil
	}
	fields, verdicts := slices.Collect(record.Fields()), evalmodel.ScoreFields(t)
	if len(verdicts) > 0 || slices.ContainsFunc(fields, isOptionalScalar) {
		return verdicts
	}
	// In a type named Grade, Accuracy and Clarity are scores.
	isGrade := evalmodel.IsVerdictType(t) || isJudgeReplyType(t) || slices.ContainsFunc(fields, evalmodel.IsRationaleField)
	return slices.DeleteFunc(fields, func(field *types.Var) bool {
		return lexicon.MetadataNouns.MatchesAnyWord(field.Name()) || !evalmodel.IsScalar(field.Type()) || !isGrade && !c.isRequestedByPrompt(field)
	})
}

// listScoresBesideLabel returns the numbers in t that become a score although its verdict is a label.
func (c *checker) listScoresBesideLabel(t types.Type) []*types.Var {
	if findDecodedStruct(t) != nil || codec.HasJSONUnmarshaler(codec.Core(t)) {
		return nil
	}
	becomesScore := func(read *codeindex.FieldRead) bool { return c.model.BecomesScore(read.Cursor) }
	return slices.DeleteFunc(evalmodel.ScoreFields(t), func(field *types.Var) bool {
		return !evalmodel.HasBasicInfo(field.Type(), types.IsNumeric) || !slices.ContainsFunc(c.index.ReadsOf(field), becomesScore)
	})
}

// findScalarVerdicts returns the fields of t, which function decodes, in which a missing verdict looks like a real one.
func (c *checker) findScalarVerdicts(function *codeindex.Function, t types.Type) []*types.Var {
	return slices.DeleteFunc(c.listVerdictFields(t), func(field *types.Var) bool {
		tag := findTag(t, field)
		isDecoded := field.Exported() && !strings.Contains(tag, `json:"-"`)
		isConfidence := strings.Contains(tag, `json:"confidence`)
		return !isDecoded || isConfidence || !evalmodel.IsScalar(field.Type()) || strings.Contains(tag, "required") || c.isRecomputed(function, field) || c.isRecomputedIfZero(field)
	})
}

func findTag(t types.Type, field *types.Var) string {
	record := codeindex.StructOf(codec.Core(t))
	return record.Tag(slices.Index(slices.Collect(record.Fields()), field))
}

// findNestedVerdicts is findScalarVerdicts for the records in the fields of t.
func (c *checker) findNestedVerdicts(function *codeindex.Function, t types.Type) (verdicts []*types.Var) {
	if codec.HasJSONUnmarshaler(codec.Core(t)) {
		return nil
	}
	// Beside a verdict of its own, a reply's parts are often only the reasons for it.
	hasVerdict := findDecodedStruct(t) == nil || len(c.listVerdictFields(t)) > 0
	for _, part := range evalmodel.ListFields(codec.Core(t)) {
		_, isRecord := part.Type().Underlying().(*types.Struct)
		isScores := lexicon.ParseName(part.Name()).EndsWith(lexicon.RequiredListNouns)
		switch nested := c.findScalarVerdicts(function, part.Type()); {
		case len(nested) == 0 && isScores && isRecord && findDecodedStruct(part.Type()) != nil:
			verdicts = append(verdicts, slices.DeleteFunc(evalmodel.ListFields(part.Type()), func(field *types.Var) bool {
				return !field.Exported() || !evalmodel.IsScalar(field.Type()) || c.isRecomputed(function, field)
			})...)
		case !hasVerdict || isScores || isRecord && len(evalmodel.ScoreFields(part.Type())) > 0 && len(evalmodel.ScoreFields(t)) == 0:
			verdicts = append(verdicts, nested...)
		}
	}
	return verdicts
}

// findDecodedStruct returns the struct of t. It returns nil if t decodes itself, or
// if its verdict is a label, because an empty label shows that it is missing.
func findDecodedStruct(t types.Type) *types.Struct {
	record := codeindex.StructOf(codec.Core(t))
	if record == nil || codec.HasJSONUnmarshaler(codec.Core(t)) {
		return nil
	}
	hasScores := len(evalmodel.ScoreFields(t)) > 0
	for field := range record.Fields() {
		name := lexicon.ParseName(field.Name())
		if evalmodel.HasBasicInfo(field.Type(), types.IsString) && (name.IsScore() || name.EndsWith(lexicon.VerdictNouns) || !hasScores && name.EndsWith(lexicon.LabelNouns)) {
			return nil
		}
	}
	return record
}

func isJudgeReplyType(t types.Type) bool {
	name := evalmodel.NameOfType(t)
	return name.IsJudge() && name.EndsWith(lexicon.ReplyNouns)
}

// isOptionalScalar reports whether field points to a number or a bool, and so is probably the verdict.
func isOptionalScalar(field *types.Var) bool {
	pointer, ok := field.Type().(*types.Pointer)
	return ok && evalmodel.IsScalar(pointer.Elem())
}

// checksPresence reports whether the function around call validates the reply against a
// schema or has the provider do so, or also decodes it into a type that shows which keys it has.
func (c *checker) checksPresence(call *codeindex.Call) bool {
	function := call.Function.Outermost()
	if c.usesSchema(function) {
		return true
	}
	return slices.ContainsFunc(function.Calls(), func(other *codeindex.Call) bool {
		decode, ok := c.model.DecodeOf(other)
		if !ok || other == call || !c.model.UsesReply(other.Expr) {
			return false
		}
		return evalmodel.IsMap(decode.Type) || len(evalmodel.ScoreFields(decode.Type)) > 0 && len(c.findScalarVerdicts(function, decode.Type)) == 0
	})
}

// presetsSentinel reports whether a verdict is given an impossible value before call decodes into it.
func (c *checker) presetsSentinel(call *codeindex.Call, decode codec.Call) bool {
	return slices.ContainsFunc(call.Function.Outermost().Writes(), func(write *codeindex.Write) bool {
		isDecoded := write.Field != nil && slices.Contains(evalmodel.ListFields(codec.Core(decode.Type)), write.Field)
		return isDecoded && write.Value != nil && write.Value.Pos() < call.Expr.Pos() && evalmodel.NameOf(write.Target).IsScore() && c.isSentinel(write.Value)
	})
}

// rejectsZero reports whether the package treats 0 in field as no verdict, as on a scale from 1 to 5.
func (c *checker) rejectsZero(field *types.Var) bool {
	var readers []*codeindex.Function
	for _, read := range c.index.ReadsOf(field) {
		readers = append(readers, read.Function.Outermost())
	}
	return slices.ContainsFunc(slices.Compact(readers), func(reader *codeindex.Function) bool { return reader != nil && c.rejectsZeroIn(reader, field) })
}

// rejectsZeroIn reports whether function fails if score, or a variable that may be a copy of it, is 0.
func (c *checker) rejectsZeroIn(function *codeindex.Function, score *types.Var) bool {
	for cursor := range function.Cursor.Preorder((*ast.IfStmt)(nil)) {
		condition := cursor.Node().(*ast.IfStmt).Cond
		if c.excludesZero(condition, score) && c.endsInFailure(function) {
			return true
		}
		matchesZero := c.matchesZero(condition, score)
		isValidator := lexicon.ValidatorVerbs.MatchesAnyWord(function.Name) && c.usesField(condition, score)
		if matchesZero && (isValidator || c.isRangeCheck(function, condition)) || (matchesZero || c.testsLevel(condition, score)) && c.traceBranch(cursor).propagated {
			return true
		}
	}
	return false
}

// excludesZero reports whether condition requires that field is not 0.
func (c *checker) excludesZero(condition ast.Expr, field *types.Var) bool {
	return slices.ContainsFunc(evalmodel.SplitConjunction(condition), func(operand ast.Expr) bool {
		test, ok := operand.(*ast.BinaryExpr)
		if !ok || c.index.FieldOf(test.X) != field || !c.isConstant(test.Y) || !evalmodel.HasBasicInfo(field.Type(), types.IsNumeric) {
			return false
		}
		return (test.Op == token.NEQ || test.Op == token.GTR) && c.isZero(test.Y) || test.Op == token.GEQ && c.info.Types[test.Y].Value.ExactString() == "1"
	})
}

// testsLevel reports whether condition passes the integer field to a function or looks it up
// in a map. The levels of such a scale usually start at 1.
func (c *checker) testsLevel(condition ast.Expr, field *types.Var) bool {
	if !evalmodel.HasBasicInfo(field.Type(), types.IsInteger) {
		return false
	}
	for node := range ast.Preorder(condition) {
		expr, _ := node.(ast.Expr)
		switch test := cmp.Or(c.model.FindLastValue(expr), expr).(type) {
		case *ast.IndexExpr:
			if c.index.FieldOf(test.Index) == field {
				return true
			}
		case *ast.CallExpr:
			if c.index.CallOf(test) != nil && slices.ContainsFunc(test.Args, func(argument ast.Expr) bool { return c.index.FieldOf(argument) == field }) {
				return true
			}
		}
	}
	return false
}

// matchesZero reports whether condition has a comparison that 0 satisfies, of field
// or of a variable that may be a copy of it.
func (c *checker) matchesZero(condition ast.Expr, field *types.Var) bool {
	for node := range ast.Preorder(condition) {
		test, ok := node.(*ast.BinaryExpr)
		if !ok || test.Op != token.LSS && test.Op != token.LEQ && test.Op != token.EQL || !evalmodel.HasBasicInfo(c.info.TypeOf(test.X), types.IsNumeric) {
			continue
		}
		if !c.usesField(test.X, field) && !c.mayCopy(c.index.VariableOf(test.X), field) {
			continue
		}
		bound := c.info.Types[test.Y].Value
		if bound == nil && evalmodel.NameOf(test.Y).Has(lexicon.MinimumWords) || bound != nil && constant.Compare(constant.MakeInt64(0), test.Op, bound) {
			return true
		}
	}
	return false
}

// mayCopy reports whether variable, which may be nil, is a parameter or an element of a list, or is computed from field.
func (c *checker) mayCopy(variable, field *types.Var) bool {
	return variable != nil && (variable.Kind() == types.ParamVar || slices.ContainsFunc(c.index.WritesTo(variable), func(write *codeindex.Write) bool {
		return write.Kind == codeindex.RangeValue || write.Value != nil && c.usesField(write.Value, field)
	}))
}

// isRecomputed reports whether function or a neighbor unconditionally overwrites field, whatever the judge replied.
func (c *checker) isRecomputed(function *codeindex.Function, field *types.Var) bool {
	return slices.ContainsFunc(c.index.WritesTo(field), func(write *codeindex.Write) bool {
		isUnconditional := write.Function != nil && write.Cursor.Parent().Node() == write.Function.Outermost().Body
		if !isUnconditional || write.Value == nil || c.usesField(write.Value, field) || c.isConstant(write.Value) || !slices.Contains(c.listNeighbors(function), write.Function.Outermost()) {
			return false
		}
		// A second parser of the text is a fallback, which a successful decode does not reach.
		return !c.index.Mentions(write.Value, func(object types.Object) bool { return evalmodel.IsText(object.Type()) }) || !c.model.UsesReply(write.Value)
	})
}

// isRecomputedIfZero reports whether the package tests field for 0 and then computes it from other values.
func (c *checker) isRecomputedIfZero(field *types.Var) bool {
	return slices.ContainsFunc(c.index.WritesTo(field), func(write *codeindex.Write) bool {
		if write.Value == nil || c.isConstant(write.Value) || c.usesField(write.Value, field) || c.index.FieldOf(write.Value) != nil {
			return false
		}
		block := write.Cursor.Parent()
		test, ok := block.Parent().Node().(*ast.IfStmt)
		return ok && test.Body == block.Node() && c.usesField(test.Cond, field) && c.matchesZero(test.Cond, field)
	})
}

func (c *checker) usesField(expr ast.Expr, field *types.Var) bool {
	return c.index.Mentions(expr, func(object types.Object) bool { return object == field })
}
