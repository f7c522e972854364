package taint

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// listModelSelectors returns the expressions that decide which model answers call.
func (c *checker) listModelSelectors(call *codeindex.Call) []ast.Expr {
	selectors := c.model.ModelSelectors(call)
	if selectors == nil && call.Callee == nil {
		selectors = []ast.Expr{call.Expr.Fun}
	}
	return slices.DeleteFunc(selectors, func(selector ast.Expr) bool {
		variable, isVariable := c.resolveObject(selector).(*types.Var)
		return !isStringType(c.info.TypeOf(selector)) && !(isVariable && c.determinesModel(variable))
	})
}

// checkJudgeRequests checks the model of each request whose reply decides a score,
// whatever the names around it. It returns the sinks that these models come from.
func (c *checker) checkJudgeRequests() (sinks []sinkSummary) {
	for _, request := range c.model.JudgeCalls() {
		if !c.model.IsModelCall(request) || !c.model.IsMeasurement(request.Function) || !c.gradesAnswer(request) {
			continue
		}
		key := sinkKey{Consumer: lexicon.Judge.String(), Inferred: true, IsStructural: true}
		for _, selector := range c.listModelSelectors(request) {
			sink := sinkSummary{key, newTraceStep(formatExpr(request.Expr))}
			// A judge's own field is checked where it is set, also in other packages.
			if field := c.findReceiverField(selector); field != nil && !c.names.subjectRoutes[field] && !c.names.hasEvaluatorSibling(field) {
				sink.Key.Symbol, sink.Trace = c.symbols.Key(field), newTraceStep(c.symbols.Display(field))
				sinks = append(sinks, sink)
				continue
			}
			sinks = append(sinks, c.checkInferredTransfer(inferredSink{value: value{expr: selector}, node: selector}, sink)...)
		}
	}
	return sinks
}

// gradesAnswer reports whether request is given another model's reply, or its function takes the subject's
// output or has a name for grading. In other code, a reply with a score in it may be the subject's own.
func (c *checker) gradesAnswer(request *codeindex.Call) bool {
	function := request.Function.Outermost()
	name := lexicon.ParseName(function.Name + " " + codec.Name(function.ReceiverType()))
	name = slices.DeleteFunc(name, lexicon.WholeEvalNouns.Contains) // a whole eval includes the subject
	if name.IsEvaluation() || name.IsMetric() {
		return true
	}
	// A product's critic reads the product's own draft.
	return !c.model.IsProductPackage() && (takesSubjectOutput(function) || c.findInputRequests(request.Expr, map[*types.Var]bool{}) != nil)
}

// overridesCopiedRequest reports whether w sets the model of a judge's request that is a copy of a parameter.
func (c *checker) overridesCopiedRequest(w *write) bool {
	if w.root == nil || w.root.Kind() != types.LocalVar || !w.path.hasKind(fieldKind) || !c.isModelString(c.getWriteTarget(w).(*types.Var)) {
		return false
	}
	definitions := c.code.WritesTo(w.root)
	if len(definitions) == 0 || definitions[0].Kind != codeindex.Assign {
		return false
	}
	original := c.code.VariableOf(goast.StripIndirection(definitions[0].Value))
	return original != nil && original.Kind() == types.ParamVar && slices.ContainsFunc(definitions[0].Function.Calls(), func(request *codeindex.Call) bool {
		return c.model.IsJudgeCall(request) && c.code.Mentions(request.Expr, func(object types.Object) bool { return object == w.root })
	})
}

func takesSubjectOutput(function *codeindex.Function) bool {
	return slices.ContainsFunc(listParameters(function.Signature), func(parameter *types.Var) bool { return isSubjectOutput(parameter) })
}

func isSubjectOutput(object types.Object) bool {
	variable, ok := object.(*types.Var)
	return ok && variable.Kind() != types.LocalVar && lexicon.ParseName(variable.Name()).IsSubjectOutput()
}

// findReceiverField returns f if expr is r.f for the receiver r of a method, and otherwise nil.
func (c *checker) findReceiverField(expr ast.Expr) *types.Var {
	selector, ok := c.unwrap(expr).(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if base := c.code.VariableOf(selector.X); base == nil || base.Kind() != types.RecvVar {
		return nil
	}
	return c.code.FieldOf(selector)
}

// recordGradedRequests records as the subject's the model of each request whose reply is passed to a judge.
func (c *checker) recordGradedRequests() {
	// A wrapper that the judge calls too belongs to neither role.
	visited := map[*codeindex.Function]bool{}
	for _, judgeCall := range c.model.JudgeCalls() {
		c.visitRequests(judgeCall, visited, func(*codeindex.Call) {})
	}
	isTraced := map[*types.Var]bool{}
	for _, judgeCall := range c.model.CallsReachingJudge() {
		for _, request := range c.findInputRequests(judgeCall.Expr, map[*types.Var]bool{}) {
			if c.isJudgeStep(request) {
				continue
			}
			c.visitRequests(request, visited, func(subjectCall *codeindex.Call) {
				for _, selector := range c.listModelSelectors(subjectCall) {
					c.recordSubjectSources(selector, isTraced)
				}
			})
		}
	}
}

// isJudgeStep reports whether request is an earlier step of a judge, such as one that
// splits the answer into claims: the subject has already answered, or its function is a metric.
func (c *checker) isJudgeStep(request *codeindex.Call) bool {
	function := request.Function.Outermost()
	if takesSubjectOutput(function) || c.code.Mentions(request.Expr, isSubjectOutput) {
		return true
	}
	name, owner := lexicon.ParseName(function.Name), evalmodel.NameOfType(function.ReceiverType())
	isMetric := func(name lexicon.Name) bool { return name.IsMetric() || name.IsEvaluation() }
	return (isMetric(name) || isMetric(owner)) && !name.Has(lexicon.WholeCaseWords)
}

// visitRequests visits request, and the model calls in the functions of this package that it leads to.
func (c *checker) visitRequests(request *codeindex.Call, visited map[*codeindex.Function]bool, visit func(*codeindex.Call)) {
	visit(request)
	callee := c.code.FunctionOf(request.Callee)
	if callee == nil || visited[callee] {
		return
	}
	visited[callee] = true
	for _, inner := range callee.Calls() {
		if c.model.IsModelCall(inner) {
			c.visitRequests(inner, visited, visit)
		}
	}
}

// findInputRequests returns the model calls, other than a judge's, whose replies node uses through local variables.
func (c *checker) findInputRequests(node ast.Node, visited map[*types.Var]bool) (requests []*codeindex.Call) {
	for child := range ast.Preorder(node) {
		name, _ := child.(*ast.Ident)
		variable, ok := c.info.Uses[name].(*types.Var)
		if !ok || variable.Kind() != types.LocalVar || visited[variable] || evalmodel.IsError(variable.Type()) {
			continue
		}
		visited[variable] = true
		for _, use := range c.code.UsesOf(variable) {
			if send, ok := use.Parent().Node().(*ast.SendStmt); ok && send.Chan == use.Node() {
				requests = append(requests, c.findInputRequests(send.Value, visited)...)
			}
		}
		for _, definition := range c.code.WritesTo(variable) {
			switch request := c.code.CallOf(definition.Value); {
			case definition.Value == nil, request != nil && c.model.IsJudgeCall(request):
			case request != nil && c.model.IsModelCall(request):
				requests = append(requests, request)
			default:
				requests = append(requests, c.findInputRequests(definition.Value, visited)...)
			}
		}
	}
	return requests
}

// recordSubjectSources records expr as the subject's route, and each variable or field that is copied to it.
func (c *checker) recordSubjectSources(expr ast.Expr, visited map[*types.Var]bool) {
	variable, ok := c.resolveObject(c.unwrap(expr)).(*types.Var)
	if !ok || visited[variable] || !c.names.mayBeSubject(variable) || variable.IsField() && !c.names.hasOneRole(variable) {
		return
	}
	visited[variable] = true
	c.names.subjectRoutes[variable.Origin()] = true
	for _, definition := range c.code.WritesTo(variable) {
		if definition.Kind == codeindex.Assign || definition.Kind == codeindex.LiteralField {
			c.recordSubjectSources(goast.StripIndirection(definition.Value), visited)
		}
	}
	for _, argument := range c.model.ListArguments(variable) {
		c.recordSubjectSources(argument.Node().(ast.Expr), visited)
	}
}

// selectsJudgeModel reports whether the package may name a model for its judge, who can then share the subject's client.
func (c *checker) selectsJudgeModel() bool {
	for _, object := range c.info.Defs {
		if variable, ok := object.(*types.Var); ok && lexicon.MayNameEvaluator(variable.Name()) && c.isModelString(variable) && c.names.classifyObject(variable).role.IsEvaluator() {
			return true
		}
	}
	return slices.ContainsFunc(c.model.JudgeCalls(), func(request *codeindex.Call) bool {
		return slices.ContainsFunc(c.model.ModelSelectors(request), func(selector ast.Expr) bool { return isStringType(c.info.TypeOf(selector)) })
	})
}

// hasOneRole reports whether field has the same role in every value of its type. That
// is not so in a client or its settings, of which each role has its own instance.
func (n *nameClassifier) hasOneRole(field *types.Var) bool {
	owner := n.symbols.Field(field).Owner
	if owner == nil || symbol.Named(owner.Type()) == nil {
		return false
	}
	if n.isRunSettingsField(field) {
		return !n.isRouteName(owner.Pkg().Name()) && lexicon.FindProvider(owner.Pkg().Name()) == ""
	}
	return !n.isRouteName(owner.Name()) && !lexicon.IsSettingsName(owner.Name()) && !lexicon.IsRecordName(owner.Name())
}
