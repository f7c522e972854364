package taint

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// traceVariable traces a read of variable at readPos.
func (t *tracer) traceVariable(variable *types.Var, readPos token.Pos, path accessPath) (origins originSet) {
	writes := slices.DeleteFunc(slices.Clone(t.writesByRoot[variable]), func(w *write) bool {
		_, writesEnclosing := path.cutPrefix(w.path)
		_, writesPart := w.path.cutPrefix(path)
		return !writesEnclosing && !writesPart
	})
	if symbol.IsGlobal(variable) {
		return t.traceGlobal(variable, writes, path)
	}
	writes, readsInitial := t.findReachingWrites(variable, writes, path, readPos)
	mayBeAliased := readsInitial
	for _, w := range writes {
		origins = origins.union(t.traceWriteAtRoot(w, path))
		mayBeAliased = mayBeAliased || w.path == ""
	}
	if readsInitial {
		origins = origins.union(t.traceParameter(variable, path))
	}
	if mayBeAliased {
		isPrivateStruct := hasCoreType[*types.Struct](variable.Type()) && !slices.ContainsFunc(t.writesByRoot[variable], (*write).isEscape)
		origins = origins.union(t.traceAliasedWrites(path, isPrivateStruct))
	}
	return origins
}

// traceParameter returns the initial value of variable if it is a parameter, and otherwise nil.
func (t *tracer) traceParameter(variable *types.Var, path accessPath) originSet {
	owner := t.declaringFunction[variable]
	if owner == nil {
		return nil
	}
	index, ok := owner.findParameterIndex(variable)
	if !ok {
		return nil
	}
	origins := originSet{{Kind: fromParameter, Key: owner.key, Index: index, Path: path}}
	if t.isConsumerParameter(owner.Object, index) { // its arguments are checked at each call
		return origins.overrideAsEvaluation(owner.key, owner.displayName)
	}
	return origins
}

func (t *tracer) traceGlobal(variable *types.Var, writes []*write, path accessPath) originSet {
	key := t.symbols.Key(variable)
	if !t.isAnalyzed(key.Package()) {
		return newOriginSet(fromUnknown, "", t.symbols.Display(variable))
	}
	return t.solveQuery(queryKey{target: variable, path: path}, func() (origins originSet) {
		for _, w := range writes {
			origins = origins.union(t.traceWriteAtRoot(w, path))
		}
		imported, _ := t.imports.lookupOrigins(key, "", path)
		origins = origins.union(imported).union(t.traceAliasedWrites(path, false))
		if variable.Exported() {
			origins = origins.union(originSet{{Kind: fromImporter, Key: key, Path: path}})
		}
		return origins.applyFlags(contextFree)
	})
}

// traceWriteAtRoot is [tracer.traceWrite] for a path that starts at w.root.
func (t *tracer) traceWriteAtRoot(w *write, path accessPath) originSet {
	if rest, ok := path.cutPrefix(w.path); ok {
		return t.traceWrite(w, rest)
	}
	// w sets one field of a value that is read as a whole.
	field, ok := t.stepObjects[w.path.findLast(fieldKind)].(*types.Var)
	if !ok || w.isEscape() || w.path.length() != path.length()+1 {
		return nil
	}
	if flags, isComponent := t.names.classifyComponent(field); isComponent || t.isRouteType(w.root.Type()) || t.isRouteType(field.Type()) {
		return t.traceWrite(w, "").applyFlags(flags | component)
	}
	return nil
}

// traceWrite traces what w assigns. path starts at w.location.
func (t *tracer) traceWrite(w *write, path accessPath) originSet {
	switch {
	case w.alias != nil:
		return t.traceIndirectWrites(w.alias, path)
	case w.escapeCall != nil:
		return t.solveQuery(queryKey{target: w, path: path}, func() originSet { return t.traceCallEffect(w, path) })
	}
	return t.traceStoredValue(w.value, path).extendTraces(newTransferStep(w.value.expr))
}

// traceStoredValue traces a value that is stored, passed or returned. If it is a
// reference to a local variable, later writes to that variable are included.
func (t *tracer) traceStoredValue(stored value, path accessPath) originSet {
	origins := t.traceValue(stored, path)
	expr, isAddressTaken := stripAddressOperator(stored.expr)
	if !isAddressTaken && !isReferenceType(t.info.TypeOf(expr)) {
		return origins
	}
	referent, _ := t.resolveLocation(expr)
	path = referent.path + stored.subpath + path
	isLocal := t.declaringFunction[referent.root] != nil
	if !isLocal || path.length() > maxPathLength || t.isDeclaredSource(expr) || t.annotations.Type(t.info.TypeOf(expr)).IsSource() {
		return origins
	}
	return origins.union(t.solveQuery(queryKey{target: expr, kind: effectKind, path: path}, func() (later originSet) {
		for _, w := range t.writesByRoot[referent.root] {
			rest, overlaps := path.cutPrefix(w.path)
			writesReferent := isAddressTaken || w.isIndirect && (w.path == "" || w.path.length() > referent.path.length())
			if overlaps && writesReferent && w.target.Pos() > expr.End() {
				later = later.union(t.traceWrite(w, rest))
			}
		}
		return later
	}))
}

// traceIndirectWrites traces the writes to the value that variable refers to.
func (t *tracer) traceIndirectWrites(variable *types.Var, path accessPath) originSet {
	return t.solveQuery(queryKey{target: variable, kind: effectKind, path: path}, func() (origins originSet) {
		for _, w := range t.writesByRoot[variable] {
			if rest, ok := path.cutPrefix(w.path); ok && w.isIndirect {
				origins = origins.union(t.traceWrite(w, rest))
			}
		}
		return origins
	})
}
