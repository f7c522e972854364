package taint

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
)

// findArguments returns what this package passes for one parameter of the function
// with that key, and whether it calls that function at all.
func (t *tracer) findArguments(key symbol.Key, parameterIndex int, path accessPath) (arguments []transfer, isCalled bool) {
	for _, c := range t.callsByCallee[key] {
		arguments = append(arguments, c.listTransfers(t.info, parameterIndex, path)...)
		isCalled = true
	}
	isUsedAsValue := t.functionValues[key] || t.imports.functionValues[key]
	for _, c := range t.indirectCalls {
		isInterfaceCall := c.callee == nil && c.receiver.expr != nil
		switch {
		case isInterfaceCall && goast.LastName(c.Fun) != key.Name(), !isInterfaceCall && !isUsedAsValue:
		case c.callee != nil:
			callbackArguments := t.findCallbackArguments(c, key, parameterIndex, path)
			arguments = append(arguments, callbackArguments...)
			isCalled = isCalled || callbackArguments != nil
		case (parameterIndex != receiverIndex || isInterfaceCall) && t.mayBeFunction(c.Fun, key):
			arguments = append(arguments, c.listTransfers(t.info, parameterIndex, path)...)
			isCalled = true
		}
	}
	return arguments, isCalled
}

// findCallbackArguments assumes that a function of another package may call a
// callback with any part of its other arguments that has the parameter's type.
func (t *tracer) findCallbackArguments(c *call, key symbol.Key, parameterIndex int, path accessPath) (arguments []transfer) {
	for _, callback := range c.arguments {
		signature, ok := getCoreType(t.info.TypeOf(callback)).(*types.Signature)
		if !ok || parameterIndex < 0 || parameterIndex >= signature.Params().Len() || !t.mayBeFunction(callback, key) {
			continue
		}
		sameType := t.newTypeSearch(func(m member) bool { return types.Identical(m.typ, signature.Params().At(parameterIndex).Type()) })
		for _, other := range c.arguments {
			if other == callback {
				continue
			}
			for _, prefix := range sameType.findPaths(t.info.TypeOf(other)) {
				arguments = append(arguments, transfer{value: value{expr: other}, path: prefix + path, node: other})
			}
		}
	}
	return arguments
}

// mayBeFunction reports whether the value of expr may be the function with that key.
func (t *tracer) mayBeFunction(expr ast.Expr, key symbol.Key) bool {
	if f := t.functionsByKey[key]; f != nil {
		signature, ok := getCoreType(t.info.TypeOf(expr)).(*types.Signature)
		if !ok || !areSignaturesCompatible(signature, f.Signature) {
			return false
		}
	}
	targets := t.solveQuery(queryKey{target: expr, kind: methodKind}, func() originSet { return t.resolveParameters(t.traceExpr(expr, "")) })
	return slices.ContainsFunc(targets, func(o origin) bool { return o.Kind == fromFunction && o.Key == key })
}

// areSignaturesCompatible is a cheap approximation of assignability in which a type parameter matches any type.
func areSignaturesCompatible(a, b *types.Signature) bool {
	if a.Params().Len() != b.Params().Len() || a.Results().Len() != b.Results().Len() {
		return false
	}
	getTypeName := func(t types.Type) *types.TypeName {
		if named := symbol.Named(t); named != nil {
			return named.Obj()
		}
		return nil
	}
	for i := range a.Params().Len() {
		typeA, typeB := a.Params().At(i).Type(), b.Params().At(i).Type()
		if !isTypeParameter(typeA) && !isTypeParameter(typeB) && getTypeName(typeA) != getTypeName(typeB) {
			return false
		}
	}
	return true
}

// collectIndirectCalls finds the calls that may run a function without naming it:
// dynamic calls, and calls that pass a callback to another package.
func (t *tracer) collectIndirectCalls() {
	isCallback := func(argument ast.Expr) bool { return hasCoreType[*types.Signature](t.info.TypeOf(argument)) }
	for _, c := range t.calls {
		if c.callee == nil || c.callee.Pkg() != t.pass.Pkg && slices.ContainsFunc(c.arguments, isCallback) {
			t.indirectCalls = append(t.indirectCalls, c)
		}
	}
}

// resolveParameters adds the origins of this package's arguments for each parameter
// in set. The parameters remain, because importers may pass other arguments.
func (t *tracer) resolveParameters(set originSet) originSet {
	origins := set
	for _, o := range set {
		if o.Kind == fromParameter && t.isFullyIndexed {
			origins = origins.union(t.traceArguments(o.Key, o.Index, o.Path).applyFlags(o.Flags).extendTraces(o.Trace))
		}
	}
	return origins
}

func (t *tracer) traceArguments(key symbol.Key, parameterIndex int, path accessPath) originSet {
	return t.solveQuery(queryKey{target: key, index: parameterIndex, path: path}, func() (origins originSet) {
		arguments, isCalled := t.findArguments(key, parameterIndex, path)
		var calleeStep *flowTrace
		if !path.hasKind(fieldKind) {
			calleeStep = newTraceStep(key.Local())
		}
		for _, argument := range arguments {
			suffix := newTransferStep(argument.site()).concat(calleeStep)
			origins = origins.union(t.resolveParameters(t.traceTransfer(argument).extendTraces(suffix)))
		}
		f := t.functionsByKey[key]
		if !isCalled && (f != nil || parameterIndex == receiverIndex) {
			origins = t.resolveParameters(t.traceAnyInstance(path))
			if isLiteral := f != nil && f.Object == nil; isLiteral && origins == nil && !path.hasKind(fieldKind) {
				origins = newOriginSet(fromUnknown, "", "the caller of a function literal")
			}
		}
		return origins.applyFlags(contextFree)
	})
}
