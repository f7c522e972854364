package taint

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/internal/directive"
)

// findDeclaredSinks returns the sinks that the package's own consumer directives declare.
func (c *checker) findDeclaredSinks() (sinks []sinkSummary) {
	for _, object := range c.annotations.Declared {
		addSinks := func(key sinkKey, typ types.Type) {
			declared := DeclaredSink{Node{Role: key.Consumer, Name: c.symbols.Display(object), Position: c.getPosition(object.Pos())}, key.Symbol, c.isTestedAPI(object)}
			c.result.DeclaredSinks = slices.Compact(append(c.result.DeclaredSinks, declared))
			for _, path := range c.findRoutePaths(typ) {
				key.Path = path
				sinks = append(sinks, sinkSummary{key, newTraceStep(c.symbols.Display(object))})
			}
		}
		for _, consumer := range c.annotations.Object(object).Consumers {
			key := sinkKey{Consumer: consumer.Name, Symbol: c.symbols.Key(object)}
			signature, isFunction := getCoreType(object.Type()).(*types.Signature)
			if !isFunction {
				addSinks(key, object.Type())
				c.addFieldUse(FieldUse{Field: key.Symbol, Consumer: consumer.Name})
				continue
			}
			indices := c.findConsumerParameters(signature, consumer)
			if indices == nil && consumer.Parameter == "" {
				c.result.UnboundConsumers = append(c.result.UnboundConsumers, UnboundConsumer{object.Name(), consumer.Name, object.Pos()})
			}
			for _, index := range indices {
				key.IsParameter, key.Index = true, index
				addSinks(key, getParameter(signature, index).Type())
			}
		}
	}
	return sinks
}

func (c *checker) isTestedAPI(object types.Object) bool {
	if !object.Exported() || c.pass.Pkg.Name() == "main" || slices.Contains(strings.Split(c.pass.Pkg.Path(), "/"), "internal") {
		return false
	}
	return slices.ContainsFunc(source.Of(c.pass).Tests, func(file *ast.File) bool {
		for node := range ast.Preorder(file) {
			if name, ok := node.(*ast.Ident); ok && name.Name == object.Name() {
				return true
			}
		}
		return false
	})
}

// findRoutePaths returns the paths to the routes in a consumer's type. A type that
// contains no known route type is itself a route, or a collection of routes.
func (t *tracer) findRoutePaths(typ types.Type) []accessPath {
	if paths := t.routeSearch.findPaths(typ); paths != nil {
		return paths
	}
	if hasCoreType[*types.Slice](typ) || hasCoreType[*types.Map](typ) {
		return []accessPath{anyElement.toPath()}
	}
	return []accessPath{""}
}

// findConsumerParameters returns the indices of the parameters that a consumer
// directive applies to. If it names none, they are the first non-empty group of:
// routes, structs that contain routes, parameters with a route's name, the only
// parameter, a receiver that contains routes.
func (t *tracer) findConsumerParameters(signature *types.Signature, consumer annotation.Consumer) (indices []int) {
	parameters := listParameters(signature)
	if consumer.Parameter != "" {
		if i := slices.IndexFunc(parameters, func(parameter *types.Var) bool { return parameter.Name() == consumer.Parameter }); i >= 0 {
			return []int{i}
		}
		return nil
	}
	isRoute := func(parameter *types.Var) bool {
		return slices.ContainsFunc(t.routeSearch.findPaths(parameter.Type()), func(path accessPath) bool { return !path.hasKind(fieldKind) })
	}
	containsRoute := func(parameter *types.Var) bool { return t.routeSearch.findPaths(parameter.Type()) != nil }
	hasRouteName := func(parameter *types.Var) bool {
		return t.names.classifyObject(parameter).isRoute || t.names.describesRoute(parameter.Type())
	}
	isOnlyParameter := func(*types.Var) bool { return len(parameters) == 1 && signature.Recv() == nil }
	for _, predicate := range []func(*types.Var) bool{isRoute, containsRoute, hasRouteName, isOnlyParameter} {
		for i, parameter := range parameters {
			// A parameter of the subject's type tells the judge what it is grading.
			if predicate(parameter) && t.annotations.Type(parameter.Type()).SourceKind != directive.Subject {
				indices = append(indices, i)
			}
		}
		if indices != nil {
			return indices
		}
	}
	if signature.Recv() != nil && containsRoute(signature.Recv()) {
		return []int{receiverIndex}
	}
	return nil
}

// isConsumerParameter reports whether a consumer directive applies to the parameter
// at index. object is nil for a function literal.
func (t *tracer) isConsumerParameter(object *types.Func, index int) bool {
	return object != nil && slices.ContainsFunc(t.annotations.Object(object).Consumers, func(consumer annotation.Consumer) bool {
		return slices.Contains(t.findConsumerParameters(object.Signature(), consumer), index)
	})
}

// checkDeclaredTransfer checks one transfer to a declared consumer. It returns the
// parameters of this package that become sinks as a result.
func (c *checker) checkDeclaredTransfer(sink sinkSummary, tr transfer) []sinkSummary {
	derived, origins := c.splitForwardedParameters(sink, tr)
	isViolation := c.addWorstFinding(sink, tr, origins)
	for _, s := range tr.path.steps() {
		if s.hasKind(fieldKind) {
			c.addFieldUse(FieldUse{Field: s.key(), Consumer: sink.Key.Consumer})
		}
	}
	for _, o := range origins {
		// Importers must not repeat the violation that is reported here.
		if isViolation && (o.Kind == fromImporter || o.Path.hasKind(fieldKind)) {
			o.Flags = overridden
		}
		switch o.Kind {
		case viaField:
			c.addFieldUse(FieldUse{Field: o.Key, Consumer: sink.Key.Consumer})
		case fromImporter, fromParameter:
			c.exportSink(sink.propagateTo(o))
		}
	}
	return derived
}

// isForwardedParameter reports whether o is a whole parameter of a function that
// contains tr. That function is then a consumer too, and is checked at its calls.
func (c *checker) isForwardedParameter(o origin, tr transfer) bool {
	f := c.functionsByKey[o.Key]
	isWholeParameter := o.Kind == fromParameter && o.Flags&contextFree == 0 && !o.Path.hasKind(fieldKind) && !o.Path.hasKind(methodKind)
	if !isWholeParameter || f == nil || !f.containsPos(tr.node.Pos()) {
		return false
	}
	if f.Object != nil {
		return true
	}
	_, isCalled := c.findArguments(f.key, o.Index, o.Path)
	return isCalled
}

// addWorstFinding records the flow from the most severe of origins, and reports whether it is a violation.
func (c *checker) addWorstFinding(sink sinkSummary, tr transfer, origins originSet) bool {
	for _, level := range []struct {
		origin originKind
		source SourceKind
	}{{fromSubject, Subject}, {fromNil, Unset}, {fromUnknown, Unknown}, {fromEvaluation, Evaluation}} {
		if i := slices.IndexFunc(origins, func(o origin) bool { return o.Kind == level.origin }); i >= 0 {
			return c.addFinding(sink, tr, level.source, origins[i].Trace).IsViolation()
		}
	}
	return false
}

// checkCrossImportGlobals checks each variable that one import writes and another
// passes to a consumer. If no import sees both, this package is the first that does.
func (c *checker) checkCrossImportGlobals() {
	packageClause := source.Of(c.pass).Code[0].Name
	paths := slices.Sorted(maps.Keys(c.imports.packages))
	for _, reader := range paths {
		for _, sink := range c.imports.packages[reader].Sinks {
			isGlobal := !sink.Key.IsParameter && sink.Key.Symbol.Name() == sink.Key.Symbol.Local()
			if !isGlobal || sink.Key.Inferred {
				continue
			}
			for _, writer := range paths {
				seesBoth := func(visible []string) bool {
					return slices.Contains(visible, reader) && slices.Contains(visible, writer)
				}
				if slices.ContainsFunc(c.imports.visiblePackages, seesBoth) {
					continue
				}
				origins, _ := lookupOrigins(c.imports.packages[writer].Entries, sink.Key.Symbol, "", sink.Key.Path)
				if origins.hasKind(fromSubject) {
					c.addWorstFinding(sink, transfer{node: packageClause}, origins.applyFlags(sink.Key.Flags))
				}
			}
		}
	}
}
