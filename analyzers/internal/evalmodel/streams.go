package evalmodel

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// findStreamReads follows the replies of judges into the wrappers and helpers that
// read them from a stream. It runs after the judges are known, because such a
// function may serve the subject too, and must not become a judge itself.
func (m *Model) findStreamReads() {
	visited := map[*function]bool{nil: true}
	var visit func(f *function, isWrapper bool)
	visit = func(f *function, isWrapper bool) {
		if visited[f] {
			return
		}
		visited[f], f.hasReply = true, true
		isSource := func(call *codeindex.Call) bool { return m.IsJudgeCall(call) || isWrapper && m.IsModelCall(call) }
		(&flow{model: m, isSource: isSource, text: m.replies.text, parsed: map[*types.Var]bool{}}).propagate(f.Function)
		for _, call := range f.Calls() {
			switch callee := m.findCallee(call); {
			case m.isStreamRead(call):
				m.origins[call] = Origin{Stage: StreamRead, YieldsVerdict: true}
			case callee == nil:
			case isSource(call) && callee.callsModel:
				visit(callee, true)
			case m.bindStream(callee, call):
				visit(callee, false)
			}
		}
	}
	for _, call := range m.JudgeCalls() {
		visit(m.functions[call.Function.Outermost()], false)
	}
}

// bindStream marks the parameter through which call passes a streamed reply to callee, and reports whether there is one.
func (m *Model) bindStream(callee *function, call *codeindex.Call) bool {
	for parameter, argument := range bindArguments(callee.Function, call) {
		if isStreamType(parameter.Type()) && m.UsesReply(argument) {
			m.replies.text[parameter] = true
			return true
		}
	}
	return false
}

func isStreamType(t types.Type) bool {
	_, isChannel := t.Underlying().(*types.Chan)
	return isChannel || !IsUnresolved(t) && slices.ContainsFunc(lexicon.StreamReadMethods, func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return method != nil
	})
}

func isIterator(t types.Type) bool { return codec.Name(t) == "Seq2" }

// isStreamRead reports whether call reads the next part of a reply, in a loop.
func (m *Model) isStreamRead(call *codeindex.Call) bool {
	if !lexicon.StreamReadMethods.Contains(goast.LastName(call.Expr)) || call.Receiver() == nil || !m.UsesReply(call.Receiver()) {
		return false
	}
	// A reader of text that is already in memory cannot fail.
	if reader := m.index.VariableOf(call.Receiver()); reader != nil && slices.ContainsFunc(m.index.WritesTo(reader), func(write *codeindex.Write) bool {
		return write.Value != nil && m.index.Mentions(write.Value, func(object types.Object) bool { return IsText(object.Type()) && m.isReplyVariable(object) })
	}) {
		return false
	}
	for range call.Cursor.Enclosing((*ast.ForStmt)(nil)) {
		return true
	}
	return false
}

func (m *Model) isReplyVariable(object types.Object) bool {
	variable, _ := object.(*types.Var)
	return m.replies.text[variable]
}
