package evalmodel

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// IsModelCall reports whether call sends a request to some model, directly or through a wrapper.
func (m *Model) IsModelCall(call *codeindex.Call) bool { return m.modelCalls[call] }

// CallsModel reports whether callee, which this package calls or declares, returns a
// model's reply or a judge's verdict.
func (m *Model) CallsModel(callee *types.Func) bool {
	fact := m.summarize(callee)
	return fact.CallsModel || fact.IsJudge
}

// findModelCalls marks the direct requests, and then the calls of their wrappers.
func findModelCalls(functions []*function) {
	// The key is the callee's name, because a method shares it with its interfaces.
	callsByName := map[string][]*codeindex.Call{}
	var queue []*codeindex.Call
	for _, f := range functions {
		for _, call := range f.calls {
			if f.imported[call.Callee].CallsModel || f.isRequest(call) {
				f.modelCalls[call] = true
				queue = append(queue, call)
			} else if call.Callee != nil {
				callsByName[call.Callee.Name()] = append(callsByName[call.Callee.Name()], call)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		f := functions[0].functions[queue[0].Function.Outermost()]
		if f.callsModel || !f.returnsReplyOf(queue[0]) {
			continue
		}
		f.callsModel = true
		for _, call := range callsByName[f.Name] {
			if !f.modelCalls[call] && f.summarize(call.Callee).CallsModel {
				f.modelCalls[call] = true
				queue = append(queue, call)
			}
		}
	}
}

// returnsReplyOf reports whether f takes a prompt and returns the reply of call, unparsed or decoded into an argument.
func (f *function) returnsReplyOf(call *codeindex.Call) bool {
	value := ValueType(f.Signature)
	if value == nil && returnsError(f.Signature) {
		reply := f.traceResultOf(call)
		return slices.ContainsFunc(f.calls, func(other *codeindex.Call) bool {
			return f.decodesForCaller(other) && (other == call || reply.usesText(other.Expr))
		})
	}
	if value == nil || IsScalar(value) || IsVerdictType(value) || !isReplyType(value) || f.Signature.Params().Len() == 0 {
		return false
	}
	reply := f.traceResultOf(call)
	return slices.ContainsFunc(f.Returns(), func(cursor inspector.Cursor) bool {
		results := cursor.Node().(*ast.ReturnStmt).Results
		return len(results) > 0 && reply.isText(results[0])
	})
}

// decodesForCaller reports whether call decodes into a value whose type the caller of its function chooses.
func (m *Model) decodesForCaller(call *codeindex.Call) bool {
	decode, ok := m.DecodeOf(call)
	return ok && codec.IsAny(codec.Core(decode.Type)) && !IsMap(decode.Type)
}

// takesPrompt reports whether a text parameter of function is named as a prompt.
func takesPrompt(function *codeindex.Function) bool {
	return slices.ContainsFunc(slices.Collect(function.Signature.Params().Variables()), func(parameter *types.Var) bool {
		return IsText(parameter.Type()) && lexicon.PromptNouns.MatchesLastWord(parameter.Name())
	})
}

// isRequest reports whether call itself shows that it goes to a model.
func (m *Model) isRequest(call *codeindex.Call) bool {
	switch pkg := call.CalleePackage(); {
	case pkg == "net/http":
		return isHTTPSend(call) && m.buildsModelRequest(call.Function.Outermost())
	case pkg == "os/exec":
		return lexicon.CommandWaitMethods.Contains(call.Callee.Name()) && m.runsModelProgram(call.Function.Outermost())
	case len(call.Expr.Args) == 0:
		return false
	case isSDKPath(pkg), call.Signature == nil && importsSDK(call.Cursor):
		if lexicon.ModelSDKMethods.Contains(goast.LastName(call.Expr)) || isSDKServiceCall(call) {
			return true
		}
	}
	return m.yieldsReply(call) && (m.hasPromptArgument(call) || m.hasRequestName(call))
}

func isSDKPath(path string) bool {
	return slices.ContainsFunc(lexicon.ModelSDKPaths, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

func importsSDK(cursor inspector.Cursor) bool {
	for file := range cursor.Enclosing((*ast.File)(nil)) {
		return slices.ContainsFunc(file.Node().(*ast.File).Imports, func(spec *ast.ImportSpec) bool { return isSDKPath(spec.Path.Value[1:]) })
	}
	return false
}

// isSDKServiceCall recognizes the form client.Chat.Completions.New.
func isSDKServiceCall(call *codeindex.Call) bool {
	return NameOf(call.Receiver()).EndsWith(lexicon.SDKServiceNouns) && NameOf(call.Expr).StartsWith(lexicon.SDKServiceVerbs)
}

func isHTTPSend(call *codeindex.Call) bool {
	name := call.Callee.Name()
	return name == "Do" || name == "Post" || name == "PostForm"
}

// buildsModelRequest reports whether function names the URL of a model API, sets a
// request's model, takes a prompt, or is a method of a client for one model.
func (m *Model) buildsModelRequest(function *codeindex.Function) bool {
	if receiver := function.ReceiverType(); hasField(receiver, "model") || hasField(receiver, "Model") || takesPrompt(function) {
		return true
	}
	for node := range ast.Preorder(function.Body) {
		switch node := node.(type) {
		case *ast.KeyValueExpr:
			if strings.EqualFold(goast.KeyName(node.Key), "model") {
				return true
			}
		case *ast.BasicLit, *ast.Ident:
			text, _ := code.ExprToString(m.pass, node.(ast.Expr))
			if slices.ContainsFunc(lexicon.ModelAPIPaths, func(path string) bool { return strings.Contains(text, path) }) {
				return true
			}
		}
	}
	return false
}

// runsModelProgram reports whether function starts a model's command-line program, according
// to the program's name, to a flag that only such a program has, or to a prompt among the parameters.
func (m *Model) runsModelProgram(function *codeindex.Function) bool {
	isModelProgram := takesPrompt(function) || slices.ContainsFunc(function.Calls(), func(call *codeindex.Call) bool {
		return call.CalleePackage() == "os/exec" && slices.ContainsFunc(call.Expr.Args[:min(2, len(call.Expr.Args))], func(argument ast.Expr) bool {
			program, _ := code.ExprToString(m.pass, argument)
			return lexicon.ModelPrograms.Contains(program)
		})
	})
	for cursor := range function.Cursor.Preorder((*ast.BasicLit)(nil)) {
		argument, _ := code.ExprToString(m.pass, cursor.Node().(ast.Expr))
		if argument == "--version" {
			return false
		}
		isModelProgram = isModelProgram || lexicon.ModelProgramFlags.Contains(argument)
	}
	return isModelProgram
}

// yieldsReply reports whether call has a result, an output argument or a callback that could receive a reply.
func (m *Model) yieldsReply(call *codeindex.Call) bool {
	if call.Signature == nil {
		return IsFallible(call)
	}
	return ValueType(call.Signature) != nil || TakesContext(call.Signature) && (m.findOutputArgument(call) != nil || findCallback(call) != nil)
}

// findCallback returns the function literal that is the last argument of call, or nil.
func findCallback(call *codeindex.Call) *ast.FuncLit {
	if len(call.Expr.Args) == 0 {
		return nil
	}
	callback, _ := call.Expr.Args[len(call.Expr.Args)-1].(*ast.FuncLit)
	return callback
}

// hasPromptArgument reports whether call does I/O with a prompt, chat messages or a request that has them.
func (m *Model) hasPromptArgument(call *codeindex.Call) bool {
	if call.Signature != nil && (!TakesContext(call.Signature) || !IsFallible(call)) {
		return false
	}
	// The body of a local function shows whether it is a wrapper.
	usesShape := m.index.FunctionOf(call.Callee) == nil && isReplyType(ValueType(call.Signature))
	hasPrompt := slices.ContainsFunc(call.Expr.Args, func(argument ast.Expr) bool {
		// A helper that runs any program receives the prompt in a list of arguments.
		if list, ok := cmp.Or(m.FindLastValue(argument), argument).(*ast.CompositeLit); ok && IsText(codec.Core(m.info.TypeOf(list))) && slices.ContainsFunc(list.Elts, isPromptVariable) {
			return true
		}
		return isPromptVariable(argument) || usesShape && isPromptType(m.info.TypeOf(argument))
	})
	return hasPrompt && !NameOf(call.Expr).IsSetup()
}

func isPromptVariable(expr ast.Expr) bool {
	_, isIdent := ast.Unparen(expr).(*ast.Ident)
	return isIdent && NameOf(expr).EndsWith(lexicon.PromptNouns)
}

// isPromptType reports whether t is a list of chat messages, or a request with a model and a prompt.
func isPromptType(t types.Type) bool {
	if IsUnresolved(t) {
		return false
	}
	if list, ok := t.Underlying().(*types.Slice); ok {
		return isMessageType(list.Elem())
	}
	return hasField(t, "Model") && slices.ContainsFunc(lexicon.PromptFieldNames, func(name string) bool { return hasField(t, name) })
}

func isMessageType(t types.Type) bool {
	return hasField(t, "Role") && (hasField(t, "Content") || hasField(t, "Parts"))
}

func hasField(t types.Type, name string) bool {
	if fields := codeindex.StructOf(t); fields != nil {
		for field := range fields.Fields() {
			if field.Name() == name {
				return true
			}
		}
	}
	return false
}

// hasRequestName reports whether the names in call are those of a request to a model.
func (m *Model) hasRequestName(call *codeindex.Call) bool {
	name, receiver := NameOf(call.Expr), call.Receiver()
	switch {
	case name.IsCompletion():
		return !name.EndsWith(lexicon.GeneratedArtifactNouns) || name.HasWord("from")
	case call.Callee == nil && name.Has(lexicon.ModelFunctionWords) && IsText(ValueType(call.Signature)), isSDKServiceCall(call):
		return true
	case !name.IsInvocation():
		return false
	case name.EndsWith(lexicon.ModelNouns):
		return true
	}
	// Any API has a client, so for a local method its body decides.
	return receiver != nil && m.index.FunctionOf(call.Callee) == nil && (lexicon.IsRouteName(goast.LastName(receiver)) || lexicon.IsRouteName(codec.Name(m.info.TypeOf(receiver))))
}

// hasRouteArgument reports whether call is given a model or a client whose name hasRole accepts.
func hasRouteArgument(call *codeindex.Call, hasRole func(lexicon.Name) bool) bool {
	for _, argument := range call.Expr.Args {
		for node := range ast.Preorder(argument) {
			if expr, ok := node.(ast.Expr); ok && lexicon.IsRouteName(goast.LastName(expr)) && HasNameInChain(expr, hasRole) {
				return true
			}
		}
	}
	return false
}

// ModelSelectors returns the expressions that select the model of call: arguments
// that name a model, and values that its function gives to a "model" field or key
// of the request. If there are none, the receiver has the model, and is returned.
func (m *Model) ModelSelectors(call *codeindex.Call) []ast.Expr {
	var selectors []ast.Expr
	isModelName := func(name string) bool { return lexicon.IsRouteName(name) && lexicon.ParseName(name).HasWord("model") }
	for i, argument := range call.Expr.Args {
		isModelParameter := call.Signature != nil && i < call.Signature.Params().Len() && isModelName(call.Signature.Params().At(i).Name())
		if isModelParameter || isModelName(goast.LastName(argument)) {
			selectors = append(selectors, argument)
		}
	}
	for _, cursor := range m.slicePromptOf(call).nodes {
		if literal, ok := cursor.Node().(*ast.CompositeLit); ok && !lexicon.IsOutcomeName(codec.Name(m.info.TypeOf(literal))) {
			for _, element := range literal.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok && isModelName(goast.KeyName(pair.Key)) {
					selectors = append(selectors, pair.Value)
				}
			}
		}
	}
	if len(selectors) == 0 && call.Receiver() != nil && m.index.RootVariable(call.Receiver()) != nil {
		selectors = append(selectors, call.Receiver())
	}
	return selectors
}
