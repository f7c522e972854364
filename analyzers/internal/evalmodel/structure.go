package evalmodel

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// isJudgeByStructure reports whether the reply of a model call decides a score.
//
// The subject's reply decides a score too, but by comparison with an expected
// value, whereas a judge's reply is itself the score or one of a few labels.
func (f *function) isJudgeByStructure(call *codeindex.Call) bool {
	isNamedEvaluation := lexicon.ParseName(f.Name + " " + codec.Name(f.ReceiverType())).IsEvaluation()
	receivesOutput := f.receivesSubjectOutput()
	switch {
	case f.hasControlName():
		return false
	case receivesOutput && isNamedEvaluation && f.returnsVerdict():
		return true // the subject has already answered
	case f.hasPromptMatch(call, rolePattern()) && !f.parsesOtherRecord(f.traceResultOf(call)):
		return true
	case !f.returnsStructuredVerdict(call) && !f.readsScore(f.traceResultOf(call)):
		// The subject may answer with a number and a rationale too, but it is not asked for a grade.
		return (isNamedEvaluation || f.hasScoringPath()) && f.parsesGrade(f.traceResultOf(call)) &&
			(NameOfType(f.ReceiverType()).Last().IsEvaluation() && f.returnsVerdict() || f.hasGradingInstruction(call))
	}
	// Programs also ask models to rate news, leads and search results.
	return receivesOutput || isNamedEvaluation || f.isInEvalPackage() || f.asksForGrade(call)
}

// mayGradeWith reports whether f may use call, which is named as a judge's, to get a verdict.
// A function that only sends a prompt to the judge's model also drafts and summarizes text.
func (f *function) mayGradeWith(call *codeindex.Call) bool {
	if !IsText(ValueType(call.Signature)) || call.Callee == nil || call.Callee.Signature().Recv() != nil || !NameOf(call.Expr).IsJudge() || !f.IsModelCall(call) {
		return true
	}
	reply := f.traceResultOf(call)
	return lexicon.ParseName(f.Name+" "+f.getFileName()).IsGrading() || f.isInJudgePackage() || f.returnsVerdict() ||
		f.readsScore(reply) || f.parsesGrade(reply) || f.hasJudgePrompt(call) || f.hasPromptMatch(call, rolePattern())
}

// returnsStructuredVerdict reports whether call itself decodes the reply into a verdict.
// A search returns records with scores too, so the call must have a prompt.
func (m *Model) returnsStructuredVerdict(call *codeindex.Call) bool {
	if _, isDecode := m.DecodeOf(call); !isDecode && m.findCallee(call) != nil && slices.ContainsFunc(m.findCallee(call).calls, m.IsModelCall) {
		return false // the callee's body shows whether it is a judge
	}
	return isStrictVerdictType(m.FindParsedType(call)) && (NameOf(call.Expr).IsCompletion() || m.hasPromptArgument(call))
}

// receivesSubjectOutput reports whether a parameter of f, or a field of one that f
// reads, is named as the text that is graded.
func (f *function) receivesSubjectOutput() bool {
	for parameter := range f.Signature.Params().Variables() {
		if isSubjectOutput(parameter) {
			return true
		}
	}
	return slices.ContainsFunc(f.index.FieldReadsIn(f.Cursor), func(read *codeindex.FieldRead) bool {
		root := f.index.RootVariable(read.Expr)
		return root != nil && root.Kind() == types.ParamVar && !lexicon.SubjectOutputExclusions.MatchesAnyWord(root.Name()) &&
			lexicon.ProducedOutputNouns.MatchesLastWord(read.Field.Name()) && isSubjectOutput(read.Field)
	})
}

func isSubjectOutput(variable *types.Var) bool {
	return IsText(variable.Type()) && lexicon.ParseName(variable.Name()).IsSubjectOutput()
}

// asksForGrade reports whether the prompt of call contains another model's reply or an instruction to grade.
func (f *function) asksForGrade(call *codeindex.Call) bool {
	prompt := f.slicePromptOf(call)
	return prompt.hasModelReply || f.hasGradingInstruction(call) || slices.ContainsFunc(prompt.nodes, func(cursor inspector.Cursor) bool {
		expr := cursor.Node().(ast.Expr)
		return f.info.Types[expr].Value == nil && IsText(f.info.TypeOf(expr)) && NameOf(expr).IsSubjectOutput()
	})
}

// gradingPattern matches a word that asks for a grade, in text of several words.
var gradingPattern = sync.OnceValue(func() *regexp.Regexp {
	const words = `(judg(e|ing)|grad(e|er|ing)|evaluat(e|or|ing)|rubric|rate|scor(e|ing)|assess)`
	return regexp.MustCompile(`(?is)\s.*\b` + words + `\b|\b` + words + `\b.*\s|评分|打分|评委|裁判|评判|评估|評価|採点|평가`)
})

func (f *function) hasGradingInstruction(call *codeindex.Call) bool {
	return f.hasPromptMatch(call, gradingPattern())
}

// hasPromptMatch reports whether pattern matches a constant in the prompt of call.
func (f *function) hasPromptMatch(call *codeindex.Call, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(f.slicePromptOf(call).nodes, func(cursor inspector.Cursor) bool {
		text, _ := code.ExprToString(f.pass, cursor.Node().(ast.Expr))
		return pattern.MatchString(text)
	})
}

// parsesGrade reports whether f, or a helper that it gives one of replies, parses it into something with the shape of a grade.
func (f *function) parsesGrade(replies *flow) bool {
	isGradeParser := func(call *codeindex.Call) bool { return f.IsParseCall(call) && hasGradeShape(f.FindParsedType(call)) }
	return slices.ContainsFunc(f.Calls(), func(call *codeindex.Call) bool {
		return replies.usesText(call.Expr) && (isGradeParser(call) && f.maySetScores(call) || slices.ContainsFunc(f.listHelpers(call), func(helper *function) bool {
			return slices.ContainsFunc(helper.calls, isGradeParser)
		}))
	})
}

// parsesOtherRecord reports whether f parses one of replies into a struct with neither a grade nor a label in it.
func (f *function) parsesOtherRecord(replies *flow) bool {
	isLabel := func(field *types.Var) bool {
		return lexicon.VerdictFieldNouns.MatchesLastWord(field.Name()) || IsScalar(field.Type()) && !lexicon.MetadataNouns.MatchesAnyWord(field.Name())
	}
	return !f.parsesGrade(replies) && slices.ContainsFunc(f.Calls(), func(call *codeindex.Call) bool {
		if !replies.usesText(call.Expr) || !f.IsParseCall(call) || IsUnresolved(f.FindParsedType(call)) {
			return false
		}
		fields := ListFields(codec.Core(f.FindParsedType(call)))
		return len(fields) > 0 && !slices.ContainsFunc(fields, isLabel) || !f.maySetScores(call)
	})
}

// isStrictVerdictType is [IsVerdictType] without API envelopes such as {Success bool; Data any}.
func isStrictVerdictType(t types.Type) bool {
	if !IsVerdictType(t) {
		return false
	}
	fields := ScoreFields(t)
	return len(fields) != 1 || fields[0].Name() != "Success"
}

// readsScore reports whether f turns the text of replies into a score.
func (f *function) readsScore(replies *flow) bool {
	if replies.countVariables() == 0 {
		return false
	}
	for cursor := range f.Cursor.Preorder((*ast.CallExpr)(nil), (*ast.BinaryExpr)(nil), (*ast.IndexExpr)(nil), (*ast.SwitchStmt)(nil), (*ast.Ident)(nil)) {
		if f.isScoreRead(cursor, replies) {
			return true
		}
	}
	return false
}

func (f *function) isScoreRead(cursor inspector.Cursor, replies *flow) bool {
	switch node := cursor.Node().(type) {
	case *ast.Ident:
		if !replies.isParsed(node) {
			return false
		}
		for isSelection(cursor.Parent().Node()) {
			cursor = cursor.Parent()
		}
		return IsScalar(f.info.TypeOf(cursor.Node().(ast.Expr))) && f.BecomesScore(cursor)
	case *ast.IndexExpr:
		return IsMap(f.info.TypeOf(node.X)) && replies.isLabel(node.Index) && f.BecomesScore(cursor)
	case *ast.SwitchStmt:
		return node.Tag != nil && replies.isLabel(node.Tag) && HasBasicInfo(f.info.TypeOf(node.Tag), types.IsString) && f.setsScore(cursor)
	case *ast.CallExpr:
		if call := f.index.CallOf(node); call != nil && replies.usesText(node) {
			parsed := f.FindParsedType(call)
			isScore := isStrictVerdictType(parsed) && f.maySetScores(call) || NameOf(node).IsScore() || IsScalar(parsed) && f.BecomesScore(cursor)
			if isScore && (f.IsParseCall(call) || f.ParsesScore(call.Callee)) {
				return true
			}
		}
	}
	test, ok := f.ParseLabelTest(cursor.Node().(ast.Expr))
	return ok && replies.isLabel(test.Text) && f.IsVerdictLabel(test.Label) && f.BecomesScore(cursor)
}

// maySetScores is false if call returns a record whose scores its callee leaves for other code to set.
func (m *Model) maySetScores(call *codeindex.Call) bool {
	callee, scores := m.findCallee(call), ScoreFields(ValueType(call.Signature))
	if _, isDecode := m.DecodeOf(call); isDecode || callee == nil || len(scores) == 0 || !slices.ContainsFunc(callee.calls, m.IsParseCall) {
		return true
	}
	return slices.ContainsFunc(callee.Writes(), func(write *codeindex.Write) bool { return slices.Contains(scores, write.Field) }) ||
		slices.ContainsFunc(callee.calls, func(inner *codeindex.Call) bool { return IsVerdictType(m.FindParsedType(inner)) })
}

func isSelection(node ast.Node) bool {
	switch node.(type) {
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.TypeAssertExpr:
		return true
	}
	return false
}

// ParsesScore reports whether callee reads a score from its first text parameter. callee may be nil.
func (m *Model) ParsesScore(callee *types.Func) bool {
	if local := m.functions[m.index.FunctionOf(callee)]; local != nil {
		return local.parsesScore()
	}
	return m.imported[callee].ParsesScore
}

// parsesScore is computed on demand, and for every function before the model is shared.
func (f *function) parsesScore() bool {
	if f.isScoreParserKnown {
		return f.isScoreParser
	}
	f.isScoreParserKnown = true // a recursive call sees false
	if input := f.findParserInput(); input != nil {
		text := f.newFlow(func(*codeindex.Call) bool { return false })
		text.text[input] = true
		text.propagate(f.Function)
		f.isScoreParser = f.readsScore(text)
	}
	return f.isScoreParser
}

// findParserInput returns the only text parameter of a function that returns a verdict
// and does no I/O, or nil. With two, one is usually graded against the other.
func (f *function) findParserInput() *types.Var {
	var input *types.Var
	for parameter := range f.Signature.Params().Variables() {
		if IsText(parameter.Type()) {
			if input != nil {
				return nil
			}
			input = parameter
		}
	}
	gradesInput := lexicon.FirstWord(f.Name) == "grade" && f.Signature.Params().Len() > 1
	if input == nil || gradesInput || TakesContext(f.Signature) || !f.returnsVerdict() {
		return nil
	}
	return input
}
