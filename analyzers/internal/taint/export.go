package taint

import (
	"go/types"
	"iter"
	"maps"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// An exporter precomputes the queries that importers may make.
type exporter struct {
	*tracer
	// candidateSearch finds the parts of a type that are routes or have a route's name.
	candidateSearch *typeSearch
}

func (t *tracer) summarizePackage(sinks []sinkSummary) (exported exportedSummaries) {
	e := &exporter{t, t.newTypeSearch(t.mayBeRoute)}
	summary := packageSummary{Path: t.pass.Pkg.Path(), HasDirectives: t.annotations.HasDirectives(), Sinks: sinks}
	for _, key := range slices.Sorted(maps.Keys(t.declarations)) {
		switch object := t.declarations[key].Object; {
		case !object.Exported():
		case object.Signature().Recv() == nil:
			exported.Functions = append(exported.Functions, e.summarizeFunction(object)...)
		default:
			summary.Entries = append(summary.Entries, e.summarizeFunction(object)...)
		}
	}
	if summary.HasDirectives {
		summary.Entries = append(summary.Entries, e.summarizeWrites()...)
	}
	exported.Packages = []packageSummary{summary}
	for _, path := range slices.Sorted(maps.Keys(t.imports.packages)) {
		if imported := t.imports.packages[path]; imported.HasDirectives {
			exported.Packages = append(exported.Packages, imported)
		}
	}
	return exported
}

func (t *tracer) mayBeRoute(m member) bool {
	if t.isRouteType(m.typ) || isTypeParameter(m.typ) && hasCoreType[*types.Interface](symbol.Deref(m.typ)) {
		return true
	}
	if named := symbol.Named(m.typ); named != nil && t.names.classifyName(named.Obj().Name()).selectsModel() {
		return true
	}
	if m.step == "" {
		interfaceType, isInterface := getCoreType(m.typ).(*types.Interface)
		return isStringType(m.typ) || isInterface && interfaceType.Empty()
	}
	return isStringType(m.typ) && t.names.classifyName(m.fieldName).selectsModel()
}

// candidatePaths yields the paths in root to summarize, and whether each is certainly
// a route. It sets the solver's budget for each, because most strings are not routes.
func (e *exporter) candidatePaths(root member) iter.Seq2[accessPath, bool] {
	return func(yield func(accessPath, bool) bool) {
		var routePaths []accessPath
		if e.annotations.HasDirectives() {
			routePaths = e.routeSearch.findPaths(root.typ)
		}
		if e.hasRouteParameter(root.typ) { // importers need to know which function it is
			routePaths = append(slices.Clip(routePaths), "")
		}
		for _, path := range routePaths {
			e.budget = routeBudget
			if !yield(path, true) {
				return
			}
		}
		for _, path := range e.candidateSearch.findPathsFrom(root, maxSearchDepth) {
			e.budget = candidateBudget
			if !slices.Contains(routePaths, path) && !yield(path, false) {
				return
			}
		}
	}
}

// hasRouteParameter reports whether typ is a function type that takes a route, and so may be a consumer.
func (t *tracer) hasRouteParameter(typ types.Type) bool {
	signature, ok := getCoreType(typ).(*types.Signature)
	return ok && slices.ContainsFunc(listParameters(signature), func(parameter *types.Var) bool { return t.isRouteType(parameter.Type()) })
}

func listParameters(signature *types.Signature) []*types.Var {
	return slices.Collect(signature.Params().Variables())
}

func (e *exporter) summarizeFunction(object *types.Func) (entries []summaryEntry) {
	signature, target := object.Signature(), e.newCallee(object)
	addOutput := func(output step, typ types.Type) {
		for path, isRoute := range e.candidatePaths(member{typ: typ}) {
			origins, _ := e.traceOutput(target, output, path)
			if e.names.returnsEvaluatorRoute(object) { // its return statements are checked in this package
				origins = origins.applyFlags(assignedEvaluator)
			}
			isRoute = isRoute || isGeneric(signature)
			origins = e.toExportable(origins, isRoute)
			if isRoute && (output.hasKind(resultKind) || origins != nil) || e.mayPropagateRoute(origins) {
				entries = append(entries, summaryEntry{target.key, output, path, origins})
			}
		}
	}
	for i := range signature.Results().Len() {
		addOutput(newResultStep(i), signature.Results().At(i).Type())
	}
	for i := receiverIndex; i < signature.Params().Len(); i++ {
		if parameter := getParameter(signature, i); parameter != nil && isReferenceType(parameter.Type()) {
			addOutput(newEffectStep(i), parameter.Type())
		}
	}
	return entries
}

// mayPropagateRoute keeps facts small: importers need the summary of a string result
// only if it may be a route.
func (e *exporter) mayPropagateRoute(origins originSet) bool {
	return slices.ContainsFunc(origins, func(o origin) bool {
		if o.Kind == fromParameter {
			field := o.Path.findLast(fieldKind)
			return o.Flags&component == 0 && (field == "" || e.names.isRouteName(field.key().Name()))
		}
		return o.Kind == fromEvaluation || o.Kind.isSubject() && o.Kind != possibleSubject
	})
}

// summarizeWrites summarizes this package's writes to fields and to exported variables.
func (e *exporter) summarizeWrites() (entries []summaryEntry) {
	isSummarized := map[types.Object]bool{}
	addObject := func(object types.Object, trace func(accessPath) originSet) {
		if isSummarized[object] {
			return
		}
		isSummarized[object] = true
		for path, isRoute := range e.candidatePaths(member{step: anyElement, typ: object.Type(), fieldName: object.Name()}) {
			if !isRoute && !e.annotations.HasStringRoutes() {
				continue
			}
			if origins := e.toExportable(trace(path).applyFlags(contextFree), isRoute); origins != nil {
				entries = append(entries, summaryEntry{Key: e.symbols.Key(object), Path: path, Origins: origins})
			}
		}
	}
	for _, w := range e.writes {
		if w.root != nil && symbol.IsGlobal(w.root) && w.root.Exported() {
			addObject(w.root, func(path accessPath) originSet { return e.traceVariable(w.root, 0, path) })
		}
		for _, s := range w.path.steps() {
			if field, ok := e.stepObjects[s].(*types.Var); ok {
				addObject(field, func(path accessPath) originSet { return e.traceFieldWrites(s, path) })
			}
		}
	}
	return entries
}

// toExportable converts set for use in other packages. It resolves context-free
// parameters, because importers cannot see this package's calls.
func (e *exporter) toExportable(set originSet, isRoute bool) (exportable originSet) {
	for _, unresolved := range set {
		resolved := originSet{unresolved}
		if unresolved.Kind == fromParameter && unresolved.Flags&contextFree != 0 {
			if !isRoute && !e.annotations.HasStringRoutes() {
				exportable = exportable.union(newOriginSet(fromUnknown, "", unresolved.Key.Local()))
				continue
			}
			resolved = e.resolveParameters(resolved)
		}
		for _, o := range resolved {
			isUnexported := (o.Kind == fromParameter && o.UnboundDepth == 0 || o.Kind == fromFunction) && !isExportedKey(o.Key)
			isUnrelatedField := o.Kind == viaField && !isRoute && !e.names.isRouteName(o.Key.Name())
			if !isUnexported && !isUnrelatedField {
				o.Trace = o.Trace.flatten()
				exportable = exportable.union(originSet{o})
			}
		}
	}
	return exportable
}
