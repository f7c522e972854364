package evalmodel

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// classifyOpaqueCalls finds the judge calls of f that show no model behind them, as with
// an agent session or a client that did not load.
func (f *function) classifyOpaqueCalls() {
	var parsers []*codeindex.Call
	for _, call := range f.Calls() {
		if f.summarize(call.Callee).ParsesReply {
			parsers = append(parsers, call)
		}
	}
	mayCallJudge := len(parsers) > 0 || lexicon.ParseName(f.Name+" "+codec.Name(f.ReceiverType())).IsEvaluation() || f.isInJudgePackage()
	for _, call := range f.calls {
		if mayCallJudge && f.isOpaqueJudgeCall(call, parsers) {
			f.setOrigin(call, requestOrigin)
		} else if f.isScorerCall(call) {
			f.setOrigin(call, Origin{Stage: Scoring, YieldsVerdict: true})
		}
	}
}

// isOpaqueJudgeCall reports whether the result of call goes to one of parsers, which read
// the judge's reply, or call asks for a grade and its result is read as one.
func (f *function) isOpaqueJudgeCall(call *codeindex.Call, parsers []*codeindex.Call) bool {
	name := NameOf(call.Expr)
	if !f.passesContext(call) || len(call.Expr.Args) < 2 || name.IsSetup() || name.Has(lexicon.LookupVerbs) || IsScalar(ValueType(call.Signature)) {
		return false
	}
	result := f.traceResultOf(call)
	if slices.ContainsFunc(parsers, func(parser *codeindex.Call) bool { return result.usesText(parser.Expr) }) {
		value := ValueType(call.Signature)
		return (isReplyType(value) || hasErrorField(value) || f.hasGradingInstruction(call)) && !f.isPartyCall(call)
	}
	if !f.readsScore(result) && !f.parsesGrade(result) || f.isPartyCall(call) {
		return false
	}
	isJudgeRequest := lexicon.ParseName(f.Name).IsJudge() && (name.StartsWith(lexicon.RequestVerbs) || name.Has(lexicon.PromptNouns))
	return isJudgeRequest || f.hasJudgePrompt(call) || f.hasGradingInstruction(call)
}

// passesContext is [TakesContext] for a callee that may be unresolved.
func (m *Model) passesContext(call *codeindex.Call) bool {
	return len(call.Expr.Args) > 0 && (TakesContext(call.Signature) || codec.Name(m.info.TypeOf(call.Expr.Args[0])) == "Context")
}

// isScorerCall reports whether call asks an abstract scorer of an eval for its score. An
// implementation in an importing package may be a judge, and any error means that there is no score.
func (f *function) isScorerCall(call *codeindex.Call) bool {
	value := ValueType(call.Signature)
	return call.Callee != nil && findInterface(call.Callee) != nil && TakesContext(call.Signature) && IsFallible(call) &&
		f.isInEvalPackage() && NameOf(call.Expr).StartsWith(lexicon.ScoringVerbs) &&
		(len(ScoreFields(value)) > 0 || NameOfType(value).IsScore() || HasBasicInfo(value, types.IsFloat))
}

// hasErrorField reports whether t is a struct that reports a failure in a field, in place of an error result.
func hasErrorField(t types.Type) bool {
	return hasField(t, "Error") || hasField(t, "Err")
}

// IsReplyStatus reports whether expr is the field in which a judge's response reports
// its own failure, such as response.Error or response.StatusCode.
func (m *Model) IsReplyStatus(expr ast.Expr) bool {
	selector, ok := expr.(*ast.SelectorExpr)
	return ok && m.replies.text[m.index.VariableOf(selector.X)] && lexicon.ReplyStatusFields.Contains(selector.Sel.Name)
}
