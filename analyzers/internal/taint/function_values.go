package taint

import (
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// traceFunctionValue traces a function that is used as a value.
func (t *tracer) traceFunctionValue(target callee, path accessPath) originSet {
	output, rest := path.cutFirst()
	declared := t.loadFunction(target.key)
	switch {
	case path == "":
		return originSet{{Kind: fromFunction, Key: target.key}}
	case output.hasKind(resultKind) || output.hasKind(effectKind):
		summary, isKnown := t.traceOutput(target, output, rest)
		if !isKnown && target.object != nil {
			return newOriginSet(fromUnknown, "", t.symbols.Display(target.object))
		}
		var origins originSet
		for _, o := range summary {
			if o.Kind == fromParameter && target.bindsParameter(o) {
				o.UnboundDepth = rest.length() + 1
			}
			origins = append(origins, o)
		}
		return origins
	case declared != nil && getYieldParameters(declared.Signature) != nil:
		return t.traceYieldedValues(declared, output, rest)
	}
	return nil
}

// traceYieldedValues traces the keys of iterator if output is anyKey, and otherwise its elements.
func (t *tracer) traceYieldedValues(iterator *function, output step, path accessPath) (origins originSet) {
	for _, indexed := range iterator.Calls() {
		arguments := indexed.Expr.Args
		if len(arguments) == 0 || t.resolveObject(indexed.Expr.Fun) != getParameter(iterator.Signature, 0) {
			continue
		}
		yielded := arguments[len(arguments)-1]
		if output == anyKey {
			yielded = arguments[0]
		}
		origins = origins.union(t.traceExpr(yielded, path))
	}
	return origins
}

func (t *tracer) traceMethodValue(receiver value, method *types.Func, path accessPath) originSet {
	if !types.IsInterface(method.Signature().Recv().Type()) {
		target := t.newCallee(method)
		return t.bindParameters(t.traceFunctionValue(target, path), &call{receiver: receiver}, func(o origin) bool {
			return o.Key == target.key && o.Index == receiverIndex && o.UnboundDepth > 0
		})
	}
	if path != "" && t.annotations.Object(method).IsSource() {
		return t.applyAnnotation(method, nil)
	}
	methodStep := t.newStep(method)
	origins := t.traceValue(receiver, methodStep.toPath()+path)
	if origins.hasKind(fromUnknown) {
		if implementations := t.traceImplementations(methodStep, path); implementations != nil {
			origins = origins.withoutKinds(fromUnknown).union(implementations)
		}
	}
	if output, rest := path.cutFirst(); output.hasKind(resultKind) {
		return t.names.addResultEvidence(method, rest, origins)
	}
	return origins
}

// traceConcreteMethod traces an interface method on a receiver whose concrete type is known.
func (t *tracer) traceConcreteMethod(receiver value, receiverType types.Type, methodStep step, path accessPath) originSet {
	pkg := t.pass.Pkg
	if named := symbol.Named(receiverType); named != nil {
		pkg = named.Obj().Pkg()
	}
	object, indices, _ := types.LookupFieldOrMethod(receiverType, true, pkg, methodStep.key().Name())
	method, ok := object.(*types.Func)
	if !ok {
		return nil
	}
	receiver.subpath = t.buildEmbeddingPath(receiverType, indices)
	return t.traceMethodValue(receiver, method, path)
}

// traceImplementations traces an interface method whose receiver's concrete type is
// unknown, in every implementation that this package and its imports declare.
func (t *tracer) traceImplementations(methodStep step, path accessPath) (origins originSet) {
	abstractMethod, ok := t.stepObjects[methodStep].(*types.Func)
	if !ok || !t.isFullyIndexed {
		return nil
	}
	interfaceType := abstractMethod.Signature().Recv().Type().Underlying().(*types.Interface)
	for _, method := range t.methodsByName[abstractMethod.Name()] {
		owner := symbol.Named(method.Signature().Recv().Type())
		if owner != nil && (owner.TypeParams().Len() > 0 || types.Implements(types.NewPointer(owner), interfaceType)) {
			origins = origins.union(t.traceFunctionValue(t.newCallee(method), path))
		}
	}
	origins = slices.Clone(origins)
	for i, o := range origins {
		if o.Kind == fromParameter && o.Index == receiverIndex { // the receiver may be any value of its type
			origins[i] = o.toContextFree()
		}
	}
	return origins
}

// collectMethods indexes by name the concrete methods of the package and of its annotated imports.
func (t *tracer) collectMethods() {
	t.methodsByName = map[string][]*types.Func{}
	addMethod := func(method *types.Func) {
		t.methodsByName[method.Name()] = append(t.methodsByName[method.Name()], method)
	}
	for _, f := range t.functions {
		if f.Signature.Recv() != nil {
			addMethod(f.Object)
		}
	}
	for _, pkg := range source.Imports(t.pass) {
		if !t.imports.packages[pkg.Path()].HasDirectives {
			continue
		}
		for _, name := range pkg.Scope().Names() {
			typeName, ok := pkg.Scope().Lookup(name).(*types.TypeName)
			if !ok || typeName.IsAlias() || !typeName.Exported() {
				continue
			}
			if named, ok := typeName.Type().(*types.Named); ok {
				for method := range named.Methods() {
					addMethod(method)
				}
			}
		}
	}
}
