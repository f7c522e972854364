package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A tracer finds the origins of values, backwards and on demand. Each trace method
// takes an access path, and returns the origins of that part of its operand.
type tracer struct {
	*index
	*solver
	pass        *analysis.Pass
	annotations *annotation.Annotations
	imports     *importedSummaries
	names       *nameClassifier
	// isFullyIndexed is false in a package that has no sinks. Its functions are then
	// traced only to summarize what they pass through.
	isFullyIndexed bool

	routeSearch   *typeSearch
	nonEscaping   map[*types.Var]bool
	methodsByName map[string][]*types.Func
	indirectCalls []*call
}

func newTracer(pass *analysis.Pass, annotations *annotation.Annotations, imports *importedSummaries) *tracer {
	t := &tracer{solver: newSolver(), pass: pass, annotations: annotations, imports: imports, nonEscaping: map[*types.Var]bool{}}
	t.index = newIndex(codeindex.Of(pass), &annotation.Of(pass).Symbols)
	t.names = newNameClassifier(t.index, t.annotations)
	t.names.isInEvalPackage = lexicon.MeasurementWords.MatchesAnyWord(pass.Pkg.Path())
	t.routeSearch = t.newTypeSearch(func(m member) bool { return t.isRouteType(m.typ) })
	return t
}

func (t *tracer) indexPackage(files []*ast.File) {
	t.isFullyIndexed = true
	for _, file := range files {
		for _, declaration := range file.Decls {
			t.addDeclaration(declaration)
		}
	}
	t.collectIndirectCalls()
	t.collectMethods()
}

func (t *tracer) isRouteType(typ types.Type) bool { return t.annotations.Type(typ).IsRoute }

// isDeclaredSource reports whether expr names or calls an object that has a subject or evaluation directive.
func (t *tracer) isDeclaredSource(expr ast.Expr) bool {
	return t.annotations.Object(t.resolveObject(expr)).IsSource()
}

func (t *tracer) traceValue(v value, path accessPath) originSet {
	v.expr, path = ast.Unparen(v.expr), v.subpath+path
	switch {
	case path.length() > maxPathLength:
		return nil
	case !t.consumeBudget(1):
		return newLimitExceededSet()
	case path == "" && t.isUnset(v.expr):
		return newOriginSet(fromNil, "", formatExpr(v.expr))
	case t.info.Types[v.expr].IsNil():
		return nil
	}
	typ := t.getType(v)
	var origins originSet
	if first, rest := path.cutFirst(); first.hasKind(methodKind) && typ != nil && !types.IsInterface(typ) {
		origins = t.traceConcreteMethod(value{expr: v.expr, resultIndex: v.resultIndex}, typ, first, rest)
	} else {
		origins = t.traceSyntax(v.expr, v.resultIndex, path)
	}
	if named := symbol.Named(typ); named != nil && !t.isDeclaredSource(v.expr) {
		origins = t.applyAnnotation(named.Obj(), origins)
	}
	t.consumeBudget(len(origins))
	return origins.widenUnboundParameters(path)
}

func (t *tracer) traceExpr(expr ast.Expr, path accessPath) originSet {
	return t.traceValue(value{expr: expr}, path)
}

// applyAnnotation overrides the origins of object's value with those that its directive declares.
func (t *tracer) applyAnnotation(object types.Object, origins originSet) originSet {
	declared := t.annotations.Object(object)
	// A consumer field is checked where it is written, so its readers get an evaluation route.
	isConsumerField := declared.Consumers != nil && !hasCoreType[*types.Signature](object.Type())
	switch {
	case declared.SourceKind == directive.Subject:
		return newOriginSet(fromSubject, declared.Key, t.symbols.Display(object)).union(origins.applyFlags(overridden))
	case declared.IsRouteFilter:
		return origins.applyFlags(assignedEvaluator).overrideAsEvaluation(declared.Key, t.symbols.Display(object))
	case declared.SourceKind == directive.Evaluation, isConsumerField:
		return origins.overrideAsEvaluation(declared.Key, t.symbols.Display(object))
	}
	return origins
}

func (set originSet) overrideAsEvaluation(key symbol.Key, name string) originSet {
	evaluation := newOriginSet(fromEvaluation, key, name)
	if i := slices.IndexFunc(set, func(o origin) bool { return o.Kind == fromEvaluation && o.Key == key }); i >= 0 {
		evaluation = originSet{set[i]} // it has the longer trace
	}
	return evaluation.union(set.applyFlags(overridden))
}

func (t *tracer) traceSyntax(expr ast.Expr, resultIndex int, path accessPath) originSet {
	switch expr := expr.(type) {
	case *ast.Ident:
		return t.traceIdentifier(expr, expr, path)
	case *ast.SelectorExpr:
		return t.traceSelector(expr, path)
	case *ast.CallExpr:
		origins := t.solveQuery(queryKey{target: expr, index: resultIndex, path: path}, func() originSet { return t.traceCall(expr, resultIndex, path) })
		if method, ok := expr.Fun.(*ast.SelectorExpr); ok && t.isEvaluatorClient(method.X) {
			return origins.withoutKinds(namedSubject)
		}
		return origins
	case *ast.CompositeLit:
		return t.traceCompositeLiteral(expr, path)
	case *ast.FuncLit:
		if literal := t.literals[expr]; literal != nil {
			return t.traceFunctionValue(callee{key: literal.key}, path)
		}
	case *ast.StarExpr:
		return t.traceExpr(expr.X, path)
	case *ast.TypeAssertExpr:
		return t.traceExpr(expr.X, path)
	case *ast.SliceExpr:
		return t.traceExpr(expr.X, path.widenIndex())
	case *ast.IndexListExpr:
		return t.traceExpr(expr.X, path)
	case *ast.IndexExpr:
		if hasCoreType[*types.Signature](t.info.TypeOf(expr.X)) { // an instantiation
			return t.traceExpr(expr.X, path)
		}
		return t.traceExpr(expr.X, t.newElementStep(expr.Index).toPath()+path).union(t.names.inferEntryOrigins(expr))
	case *ast.UnaryExpr:
		if expr.Op == token.ARROW {
			path = anyElement.toPath() + path
		}
		return t.traceExpr(expr.X, path)
	case *ast.BinaryExpr:
		if expr.Op == token.ADD && t.info.Types[expr].Value == nil {
			return t.traceConcatenation([]ast.Expr{expr.X, expr.Y}, path)
		}
	}
	return newUnknownSet(expr)
}

func newUnknownSet(expr ast.Expr) originSet { return newOriginSet(fromUnknown, "", formatExpr(expr)) }

// traceConcatenation ignores unannotated constants, which are only prefixes and separators.
func (t *tracer) traceConcatenation(operands []ast.Expr, path accessPath) (origins originSet) {
	for _, operand := range operands {
		if t.info.Types[operand].Value == nil || t.isDeclaredSource(operand) {
			origins = origins.union(t.traceExpr(operand, path))
		}
	}
	return origins
}

// traceIdentifier traces name. expr is name with its package qualifier, if it has one.
func (t *tracer) traceIdentifier(name *ast.Ident, expr ast.Expr, path accessPath) originSet {
	switch object := t.info.ObjectOf(name).(type) {
	case *types.Var:
		origins := t.solveQuery(queryKey{target: name, path: path}, func() originSet { return t.traceVariable(object, name.Pos(), path) })
		if t.zeroChecks[zeroCheck{location{object, path}, t.declaringFunction[object].outermost()}] {
			origins = origins.applyFlags(zeroChecked)
		}
		displayName := formatExpr(expr)
		if !path.hasKind(fieldKind) {
			origins = origins.extendTraces(newTraceStep(displayName))
		}
		return t.applyAnnotation(object, t.names.addVariableEvidence(object, displayName, path, origins))
	case nil: // declared in a package that did not load, and perhaps annotated there
		return nil
	case *types.Func:
		return t.traceFunctionValue(t.newCallee(object), path)
	case *types.Const:
		return t.applyAnnotation(object, t.names.addVariableEvidence(object, formatExpr(expr), path, newUnknownSet(expr)))
	}
	return newUnknownSet(expr)
}

func (t *tracer) traceSelector(expr *ast.SelectorExpr, path accessPath) originSet {
	selection := t.info.Selections[expr]
	if selection == nil {
		return t.traceIdentifier(expr.Sel, expr, path)
	}
	base := value{expr: expr.X, subpath: t.buildEmbeddingPath(selection.Recv(), selection.Index())}
	switch object := selection.Obj().(type) {
	case *types.Var:
		fieldStep := t.newStep(object)
		origins := t.traceValue(base, fieldStep.toPath()+path)
		if !path.hasKind(fieldKind) {
			origins = origins.extendTraces(newTraceStep(formatExpr(expr)))
		}
		origins = t.applyAnnotation(object, t.names.addFieldEvidence(object, expr, path, origins))
		// Docs do not describe the consumers of a field that is several steps from the route.
		if path.length() > 1 && path.hasKind(fieldKind) {
			return origins
		}
		return origins.union(originSet{{Kind: viaField, Key: fieldStep.key()}})
	case *types.Func:
		if selection.Kind() == types.MethodExpr {
			return newUnknownSet(expr)
		}
		return t.traceMethodValue(base, object, path)
	}
	return nil
}

func (t *tracer) traceCompositeLiteral(literal *ast.CompositeLit, path accessPath) (origins originSet) {
	if path == "" {
		return t.traceWholeLiteral(literal, nil)
	}
	for fields, element := range t.structElements(literal) {
		elementPath := t.buildFieldPath(fields)
		if rest, ok := path.cutPrefix(elementPath); ok {
			return t.traceElement(element, rest)
		}
		if _, isPromoted := elementPath.cutPrefix(path); isPromoted {
			return t.traceWholeLiteral(literal, fields[:path.length()])
		}
	}
	first, rest := path.cutFirst()
	nextIndex := 0
	for _, element := range literal.Elts {
		elementStep := anyElement + step(strconv.Itoa(nextIndex))
		nextIndex++
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			elementStep = t.newElementStep(pair.Key)
			nextIndex = elementStep.index() + 1
			if first == anyKey {
				origins = origins.union(t.traceExpr(pair.Key, rest))
			}
		}
		if first.mayOverlap(elementStep) {
			origins = origins.union(t.traceElement(element, rest))
		}
	}
	return origins
}

// traceElement traces the value of an element of a composite literal.
func (t *tracer) traceElement(element ast.Expr, path accessPath) originSet {
	expr := getElementValue(element)
	return t.traceStoredValue(value{expr: expr}, path).extendTraces(newTransferStep(expr))
}

// traceWholeLiteral traces a literal as a whole, or the embedded struct that it
// fills through promoted keys. A struct that wraps routes has their origins.
func (t *tracer) traceWholeLiteral(literal *ast.CompositeLit, embedded []*types.Var) originSet {
	var wrapped, components originSet
	for fields, element := range t.structElements(literal) {
		if len(fields) <= len(embedded) || !slices.Equal(fields[:len(embedded)], embedded) {
			continue
		}
		field := fields[len(fields)-1]
		if t.isRouteType(field.Type()) {
			wrapped = wrapped.union(t.traceElement(element, ""))
		} else if flags, ok := t.names.classifyComponent(field); ok || t.isRouteType(t.getEmbeddedType(literal, embedded)) {
			components = components.union(t.traceElement(element, "").applyFlags(flags | component))
		}
	}
	if wrapped == nil {
		wrapped = newUnknownSet(literal)
	}
	return wrapped.union(components)
}
