package taint

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A callee is a function of any package. object is nil for a literal.
type callee struct {
	key    symbol.Key
	object *types.Func
}

func (t *tracer) newCallee(object *types.Func) callee {
	return callee{t.symbols.Key(object), object.Origin()}
}

// bindsParameter reports whether a direct call of the callee supplies the value of parameter.
func (c callee) bindsParameter(parameter origin) bool {
	return parameter.Key == c.key && parameter.Flags&contextFree == 0 && parameter.UnboundDepth == 0
}

// traceCall traces one result of a call, a conversion or a builtin.
func (t *tracer) traceCall(expr *ast.CallExpr, resultIndex int, path accessPath) originSet {
	c := t.callsByExpr[expr]
	switch {
	case t.info.Types[expr.Fun].IsType() && len(expr.Args) == 1:
		return t.traceExpr(expr.Args[0], path)
	case c == nil:
		return t.traceBuiltinCall(expr, path)
	case c.callee == nil:
		origins := t.traceExpr(expr.Fun, newResultStep(resultIndex).toPath()+path)
		return t.bindFunctionValueParameters(origins, c, path).extendTraces(newTraceStep(formatExpr(expr)))
	}
	target := t.newCallee(c.callee)
	origins, isKnown := t.traceOutput(target, newResultStep(resultIndex), path)
	if isKnown {
		origins = t.bindParameters(origins, c, target.bindsParameter)
	} else {
		origins = t.modelExternalCall(c, resultIndex, path)
	}
	declared := t.annotations.Object(c.callee)
	if !declared.IsSource() {
		if path == "" && origins.hasKind(fromUnknown) {
			origins = origins.union(t.traceConstructorArguments(c))
		}
		return origins.extendTraces(newTraceStep(formatExpr(expr))).union(t.names.inferSettingOrigins(expr))
	}
	// A route that is derived from the subject's is a new route: it did not pass through the subject's fields.
	if declared.SourceKind == directive.Evaluation && t.hasSubjectArgument(c) {
		origins = origins.withoutKinds(viaField, fromParameter)
	}
	if path == "" && !declared.IsRouteFilter {
		origins = origins.union(t.traceConstructorArguments(c).applyFlags(overridden))
	}
	return origins
}

// isEvaluatorClient reports whether expr has a type such as judgeClient. Every model of such a client is the evaluator's.
func (t *tracer) isEvaluatorClient(expr ast.Expr) bool {
	named := symbol.Named(t.info.TypeOf(expr))
	return named != nil && t.names.classifyName(named.Obj().Name()).isEvaluatorRoute()
}

func (t *tracer) hasSubjectArgument(c *call) bool {
	return slices.ContainsFunc(c.arguments, func(argument ast.Expr) bool {
		return t.resolveParameters(t.traceExpr(argument, "")).hasKind(fromSubject)
	})
}

func (t *tracer) traceBuiltinCall(expr *ast.CallExpr, path accessPath) (origins originSet) {
	switch t.getBuiltinName(expr) {
	case "append":
		_, elementPath := path.cutFirst()
		for i, argument := range expr.Args {
			if i == 0 || expr.Ellipsis.IsValid() {
				origins = origins.union(t.traceExpr(argument, path.widenIndex()))
			} else {
				origins = origins.union(t.traceExpr(argument, elementPath))
			}
		}
	case "new", "min", "max":
		for _, argument := range expr.Args {
			if !t.info.Types[argument].IsType() {
				origins = origins.union(t.traceExpr(argument, path))
			}
		}
	}
	return origins
}

// traceOutput traces a result or an effect of target, in terms of its parameters.
// isKnown is false if there is no body, summary or directive for it.
func (t *tracer) traceOutput(target callee, output step, path accessPath) (origins originSet, isKnown bool) {
	declared := t.loadFunction(target.key)
	isKnown = declared != nil
	switch {
	case declared == nil:
		origins, isKnown = t.imports.lookupOrigins(target.key, output, path)
	case output.hasKind(resultKind):
		key := queryKey{target: declared, index: output.index(), path: path}
		origins = t.solveQuery(key, func() originSet { return t.traceResult(declared, output.index(), path) })
	default:
		if parameter := getParameter(declared.Signature, output.index()); parameter != nil {
			origins = t.traceIndirectWrites(parameter, path)
		}
	}
	switch {
	case target.object == nil || output.hasKind(effectKind):
		return origins, isKnown
	case t.annotations.Object(target.object).IsSource():
		if t.annotations.Object(target.object).SourceKind == directive.Subject || t.names.classifyObject(target.object).role.IsEvaluator() {
			origins = t.names.addResultEvidence(target.object, path, origins)
		}
		return t.applyAnnotation(target.object, origins), true
	}
	return t.names.addResultEvidence(target.object, path, origins), isKnown
}

func (t *tracer) traceResult(f *function, resultIndex int, path accessPath) (origins originSet) {
	if resultIndex >= f.Signature.Results().Len() {
		return nil
	}
	result := f.Signature.Results().At(resultIndex)
	for _, w := range f.returns {
		if w.root == result {
			origins = origins.union(t.traceWrite(w, path))
		}
	}
	for _, pos := range f.bareReturns {
		origins = origins.union(t.traceVariable(result, pos, path))
	}
	for _, w := range t.writesByRoot[result] {
		if w.function != f { // a deferred function can overwrite any returned value
			origins = origins.union(t.traceWriteAtRoot(w, path))
		}
	}
	return origins
}

// traceCallEffect traces what a call writes to a location that escapes to it.
func (t *tracer) traceCallEffect(escape *write, path accessPath) originSet {
	c, effect := escape.escapeCall, newEffectStep(escape.parameterIndex)
	if c.callee == nil {
		origins := t.traceExpr(c.Fun, effect.toPath()+path).withoutKinds(fromUnknown, fromEvaluation, viaField)
		return t.bindFunctionValueParameters(origins, c, path)
	}
	target := t.newCallee(c.callee)
	origins, isKnown := t.traceOutput(target, effect, path)
	if !isKnown {
		return t.modelExternalEffect(escape, path)
	}
	return t.bindParameters(origins, c, target.bindsParameter)
}

// bindParameters replaces each parameter origin that satisfies isBound with the origins of its argument in c.
func (t *tracer) bindParameters(summary originSet, c *call, isBound func(origin) bool) originSet {
	isReplaced := func(o origin) bool { return o.Kind == fromParameter && isBound(o) }
	origins := slices.DeleteFunc(slices.Clone(summary), isReplaced)
	for _, parameter := range summary {
		if !isReplaced(parameter) {
			continue
		}
		for _, argument := range c.listTransfers(t.info, parameter.Index, parameter.Path) {
			suffix := newTransferStep(argument.site()).concat(parameter.Trace)
			origins = origins.union(t.traceStoredValue(argument.value, argument.path).applyFlags(parameter.Flags).extendTraces(suffix))
		}
	}
	return origins
}

// bindFunctionValueParameters binds the parameters of the function value that c
// calls. If that value is itself a parameter, it is only flagged as alreadyCalled:
// its own parameters become known in a caller, where c is not visible.
func (t *tracer) bindFunctionValueParameters(summary originSet, c *call, path accessPath) originSet {
	summary = slices.Clone(summary)
	for i, o := range summary {
		if o.Kind == fromParameter && o.Path.length() > path.length() {
			summary[i].Flags |= alreadyCalled
		}
	}
	return t.bindParameters(summary, c, func(o origin) bool { return o.UnboundDepth == path.length()+1 })
}

// traceConstructorArguments traces the routes from which a constructor builds a client.
func (t *tracer) traceConstructorArguments(c *call) (origins originSet) {
	if !isConstructor(c.callee) {
		return nil
	}
	for i := range c.signature.Params().Len() {
		name := c.signature.Params().At(i).Name()
		hasOwnRole := t.names.inferParameterRole(c.callee, i).IsEvaluator() || lexicon.RoleOfName(name) == lexicon.Subject ||
			t.names.inferFunctionRole(c.callee).IsEvaluator() && lexicon.AnsweringRouteQualifiers.MatchesAnyWord(name)
		if hasOwnRole {
			continue
		}
		for _, argument := range c.listTransfers(t.info, i, "") {
			_, isNestedCall := argument.value.expr.(*ast.CallExpr)
			_, isLiteral := goast.StripIndirection(argument.value.expr).(*ast.CompositeLit)
			if isNestedCall || isLiteral || t.names.isRouteParameter(c.callee, i) || t.isRouteType(t.getType(argument.value)) {
				origins = origins.union(t.traceTransfer(argument).applyFlags(component).extendTraces(newTransferStep(argument.site())))
			}
		}
	}
	return origins
}
