package evalmodel

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// UsesReply reports whether node refers to the text of a judge's reply or to a part of it.
func (m *Model) UsesReply(node ast.Node) bool { return m.replies.usesText(node) }

// IsParsedValue reports whether expr is a number, a verdict, or a field of one, that
// was parsed from a judge's reply.
func (m *Model) IsParsedValue(expr ast.Expr) bool { return m.replies.isParsed(expr) }

// HasReply reports whether a variable of the top-level function declared holds a judge's reply.
func (m *Model) HasReply(declared *codeindex.Function) bool { return m.functions[declared].hasReply }

func (f *function) addReply(variable *types.Var) {
	f.replies.text[variable] = true
	f.hasReply = true
}

func (f *function) propagateReplies() {
	if !f.hasOrigin && !f.hasReply {
		return
	}
	count := f.replies.countVariables()
	f.replies.propagate(f.Function)
	f.hasReply = f.hasReply || f.replies.countVariables() > count
}

// propagateRepliesToHelpers marks the parameters through which f passes the reply
// or a parsed value to a helper, and returns the helpers that gained one.
func (f *function) propagateRepliesToHelpers() (changed []*function) {
	if !f.hasReply {
		return nil
	}
	for _, call := range f.Calls() {
		for _, helper := range f.listHelpers(call) {
			count := f.replies.countVariables()
			f.bindReplies(helper, call)
			if f.replies.countVariables() > count {
				helper.hasReply = true
				changed = append(changed, helper)
			}
		}
	}
	return changed
}

// listHelpers returns the functions of the package that call may run, unless it may do I/O.
func (m *Model) listHelpers(call *codeindex.Call) (helpers []*function) {
	if TakesContext(call.Signature) {
		return nil
	}
	if call.Callee == nil {
		return m.listAssignedFunctions(cmp.Or(m.index.FieldOf(call.Expr.Fun), m.index.VariableOf(call.Expr.Fun)))
	}
	if helper := m.findCallee(call); helper != nil {
		return []*function{helper}
	}
	if abstract := findInterface(call.Callee); abstract != nil && call.Callee.Pkg() == m.pass.Pkg {
		for _, method := range m.methodsByName[call.Callee.Name()] {
			if types.Implements(method.ReceiverType(), abstract) {
				helpers = append(helpers, method)
			}
		}
	}
	return helpers
}

// listAssignedFunctions returns the declared functions that the package assigns to variable, which may be nil.
func (m *Model) listAssignedFunctions(variable *types.Var) (assigned []*function) {
	if variable == nil {
		return nil
	}
	for _, write := range m.index.WritesTo(variable) {
		name, _ := write.Value.(*ast.Ident)
		object, _ := m.info.Uses[name].(*types.Func)
		if declared := m.functions[m.index.FunctionOf(object)]; declared != nil {
			assigned = append(assigned, declared)
		}
	}
	return assigned
}

func (f *function) bindReplies(helper *function, call *codeindex.Call) {
	if receiver := helper.Signature.Recv(); receiver != nil && IsText(receiver.Type()) && !codec.HasJSONUnmarshaler(receiver.Type()) && f.IsJudgeText(call.Receiver()) {
		f.replies.parsed[receiver] = true // a label with a method such as Score
	}
	for parameter, argument := range bindArguments(helper.Function, call) {
		if f.IsParsedValue(argument) {
			f.replies.parsed[parameter] = true
		}
		if !IsScalar(parameter.Type()) && f.UsesReply(argument) && helper.mayParseReply() {
			f.replies.text[parameter] = true
		}
	}
}

// mayParseReply excludes general helpers, such as those for logging, which also receive other text.
func (f *function) mayParseReply() bool {
	name := lexicon.ParseName(f.Name)
	return f.returnsVerdict() || IsScalar(ValueType(f.Signature)) || name.Has(lexicon.ParseVerbs) || name.HasWord("parser") || name.IsScore()
}

// bindArguments yields each parameter of callee with its argument in call.
func bindArguments(callee *codeindex.Function, call *codeindex.Call) iter.Seq2[*types.Var, ast.Expr] {
	return func(yield func(*types.Var, ast.Expr) bool) {
		parameters := callee.Signature.Params()
		for i, argument := range call.Expr.Args {
			if parameters.Len() == 0 || !yield(parameters.At(min(i, parameters.Len()-1)), argument) {
				return
			}
		}
	}
}

// DecidesVerdict distinguishes a judge call that a verdict depends on from one for a remark or a summary.
func (m *Model) DecidesVerdict(call *codeindex.Call) bool {
	value := ValueType(call.Signature)
	if value == nil && call.Signature != nil || IsScalar(value) || IsVerdictType(value) || NameOf(call.Expr).IsEvaluation() {
		return true
	}
	if targets := ListTargets(call); len(targets) == 0 || NameOf(targets[0]).IsScore() {
		return true
	}
	f := m.functions[call.Function.Outermost()]
	derived := f.traceResultOf(call)
	for node := range ast.Preorder(f.Body) {
		if m.isDecision(node) && derived.usesText(node) {
			return true
		}
	}
	return false
}

// isDecision reports whether node parses, compares or returns its operands.
func (m *Model) isDecision(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.CallExpr:
		call := m.index.CallOf(node)
		if call == nil {
			return false
		}
		value := ValueType(call.Signature)
		return m.IsParseCall(call) || IsVerdictType(value) || IsScalar(value) && !m.IsLogCall(call)
	case *ast.BinaryExpr:
		label, _ := code.ExprToString(m.pass, node.Y)
		return label != "" && HasBasicInfo(m.info.TypeOf(node), types.IsBoolean)
	case *ast.ReturnStmt:
		return true
	}
	return false
}

// IsLogCall reports whether call logs or prints its arguments.
func (m *Model) IsLogCall(call *codeindex.Call) bool {
	if IsError(m.info.TypeOf(call.Expr)) {
		return false
	}
	if NameOf(call.Expr).StartsWith(lexicon.LogCallVerbs) {
		return true
	}
	isLogger := func(name lexicon.Name) bool { return name.EndsWith(lexicon.LoggerNouns) }
	receiver := call.Receiver()
	return receiver != nil && (HasNameInChain(receiver, isLogger) || isLogger(NameOfType(m.info.TypeOf(receiver))))
}

// IsParseCall reports whether call converts text to a value.
func (m *Model) IsParseCall(call *codeindex.Call) bool {
	_, decodes := m.DecodeOf(call)
	name := NameOf(call.Expr)
	return decodes || name.Has(lexicon.ParseVerbs) || name.Has(lexicon.NumberParsers)
}

// FindParsedType returns the type that a parse call fills or returns, or nil.
func (m *Model) FindParsedType(call *codeindex.Call) types.Type {
	if decode, ok := m.DecodeOf(call); ok {
		return decode.Type
	}
	if target := m.findOutputArgument(call); target != nil {
		return m.info.TypeOf(target)
	}
	return ValueType(call.Signature)
}

// findOutputArgument returns the argument through which call stores its result, without &, or nil.
func (m *Model) findOutputArgument(call *codeindex.Call) ast.Expr {
	if decode, ok := m.DecodeOf(call); ok && decode.Value != nil {
		return goast.StripIndirection(decode.Value)
	}
	if arguments := call.Expr.Args; len(arguments) > 1 {
		// A call that returns a value takes its request by pointer, not its result.
		address, ok := arguments[len(arguments)-1].(*ast.UnaryExpr)
		if ok && address.Op == token.AND && (ValueType(call.Signature) == nil || NameOf(call.Expr).Has(lexicon.NumberParsers) || endsInAny(call.Signature)) {
			return address.X
		}
	}
	return nil
}

// endsInAny reports whether the last parameter accepts any value, and the first result is a count or a flag, not a reply.
func endsInAny(signature *types.Signature) bool {
	parameters := signature.Params()
	return parameters.Len() > 0 && codec.IsAny(parameters.At(parameters.Len()-1).Type()) && IsScalar(ValueType(signature))
}
