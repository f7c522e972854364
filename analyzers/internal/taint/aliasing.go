package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/goast"
)

// The targets of the queries that are about no particular value.
type (
	aliasedWritesQuery struct{ isPrivateRoot bool }
	anyInstanceQuery   struct{}
)

// traceAliasedWrites traces the writes to the fields on path through pointers with
// unknown targets. isPrivateRoot means that nothing points to the start of path.
func (t *tracer) traceAliasedWrites(path accessPath, isPrivateRoot bool) originSet {
	if !t.isFullyIndexed || !path.hasKind(fieldKind) {
		return nil
	}
	return t.solveQuery(queryKey{target: aliasedWritesQuery{isPrivateRoot}, path: path}, func() (origins originSet) {
		for _, s := range path.steps() {
			for _, w := range t.writesByField[s] {
				if rest, ok := t.cutAliasedPrefix(path, w, isPrivateRoot); ok && t.writesSharedMemory(w) {
					origins = origins.union(t.traceWrite(w, rest))
				}
			}
		}
		return origins.applyFlags(contextFree)
	})
}

// cutAliasedPrefix returns the rest of path after the location of w, assuming that
// w.root may point to any struct on path, or to one that contains its start.
func (t *tracer) cutAliasedPrefix(path accessPath, w *write, isPrivateRoot bool) (accessPath, bool) {
	field := w.path.findLast(fieldKind)
	fieldOffset := strings.LastIndex(string(w.path), string(field.toPath()))
	for offset, s := range path.steps() {
		isPrivateField := isPrivateRoot && offset == 0
		if s == field && !isPrivateField && t.mayAlias(path[:offset], w.path[:fieldOffset], isPrivateRoot) {
			return path[offset:].cutPrefix(w.path[fieldOffset:])
		}
	}
	return "", false
}

// mayAlias reports whether two paths with unknown roots may end at the same struct.
// Two pointers may be equal, unless they are different fields of one struct.
func (t *tracer) mayAlias(readPath, writtenPath accessPath, isPrivateRoot bool) bool {
	getOwnerKey := func(s step) string { return strings.TrimSuffix(string(s), s.key().Name()) }
	for readPath != "" && writtenPath != "" {
		var read, written step
		readPath, read = readPath.cutLast()
		writtenPath, written = writtenPath.cutLast()
		switch {
		case read == written && t.isPointerField(read):
			isPrivateRoot = false
		case read == written, read.hasKind(elementKind) && read.mayOverlap(written):
		default:
			return t.isPointerField(written) && getOwnerKey(read) != getOwnerKey(written)
		}
	}
	return !isPrivateRoot || readPath != ""
}

func (t *tracer) isPointerField(s step) bool {
	return t.stepObjects[s] != nil && hasCoreType[*types.Pointer](t.stepObjects[s].Type())
}

// writesSharedMemory reports whether w may change memory that is reachable other than from w.root.
func (t *tracer) writesSharedMemory(w *write) bool {
	parentPath, _ := w.path.cutLast()
	for _, s := range parentPath.steps() {
		if t.isPointerField(s) {
			return true
		}
	}
	return w.isIndirect && !t.isNonEscaping(w.root)
}

// traceAnyInstance traces path in an unknown value: it returns the origins of
// every write to the first field on path.
func (t *tracer) traceAnyInstance(path accessPath) originSet {
	return t.solveQuery(queryKey{target: anyInstanceQuery{}, path: path}, func() originSet {
		for offset, s := range path.steps() {
			_, rest := path[offset:].cutFirst()
			switch {
			case s.hasKind(fieldKind):
				return t.traceFieldInAllPackages(s, rest).applyFlags(contextFree)
			case s.hasKind(methodKind) && !rest.hasKind(effectKind):
				// The implementations of the project's own interfaces are checked in importers.
				origins := t.traceImplementations(s, rest)
				if origins == nil && rest != "" && !t.isAnalyzed(s.key().Package()) {
					return newOriginSet(fromUnknown, "", s.key().Local())
				}
				return origins
			}
		}
		return nil
	})
}

func (t *tracer) traceFieldInAllPackages(field step, path accessPath) originSet {
	origins, _ := t.imports.lookupOrigins(field.key(), "", path)
	origins = origins.union(t.traceFieldWrites(field, path))
	if !token.IsExported(field.key().Name()) {
		return origins
	}
	lastField, ok := t.stepObjects[(field.toPath() + path).findLast(fieldKind)].(*types.Var)
	if ok && origins == nil && t.listConfigKeys(lastField) != nil {
		origins = newOriginSet(fromUnknown, "", "configuration")
	}
	return origins.union(originSet{{Kind: fromImporter, Key: field.key(), Path: path}})
}

// traceFieldWrites traces every write of this package to field.
func (t *tracer) traceFieldWrites(field step, path accessPath) (origins originSet) {
	for w, rest := range t.fieldWrites(field, path) {
		origins = origins.union(t.traceWrite(w, rest))
	}
	return origins
}

// fieldWrites yields each write to the part of field at subpath, with the rest of subpath after its location.
func (t *tracer) fieldWrites(field step, subpath accessPath) iter.Seq2[*write, accessPath] {
	return func(yield func(*write, accessPath) bool) {
		path := field.toPath() + subpath
		for offset, s := range path.steps() {
			for _, w := range t.writesByField[s] {
				// A write to a nested field counts only if its root may point into field.
				if offset > 0 && w.path.length() == 1 && !t.writesSharedMemory(w) {
					continue
				}
				if rest, ok := t.cutAliasedPrefix(path, w, false); ok && !yield(w, rest) {
					return
				}
			}
		}
	}
}

// isNonEscaping reports whether tracing values finds all writes through variable,
// so that they need not apply to every value of its type. That is true if it is
// only assigned new allocations, or is a parameter that only receives them.
func (t *tracer) isNonEscaping(variable *types.Var) bool {
	result, isCached := t.nonEscaping[variable]
	owner := t.declaringFunction[variable]
	if isCached || owner == nil {
		return result
	}
	t.nonEscaping[variable] = false // the result of a recursive query
	result = !slices.ContainsFunc(t.writesByRoot[variable], func(w *write) bool {
		assignsVariable := w.path == "" && !w.isIndirect && !w.isEscape()
		return assignsVariable && (w.value.subpath != "" || !t.isNewAllocation(w.value.expr))
	})
	if index, isParameter := owner.findParameterIndex(variable); isParameter && result {
		isSharedArgument := func(argument transfer) bool { return !t.isNewAllocation(argument.value.expr) }
		result = !slices.ContainsFunc(t.findPossibleCalls(owner), func(c *call) bool {
			return slices.ContainsFunc(c.listTransfers(t.info, index, ""), isSharedArgument)
		})
	}
	t.nonEscaping[variable] = result
	return result
}

// findPossibleCalls returns the calls whose callee may be f, according to types alone.
func (t *tracer) findPossibleCalls(f *function) []*call {
	calls := slices.Clone(t.callsByCallee[f.key])
	for _, c := range t.indirectCalls {
		isNameCompatible := c.receiver.expr == nil || f.Object != nil && f.Object.Name() == goast.LastName(c.Fun)
		if c.callee == nil && isNameCompatible && types.Identical(c.signature, f.Signature) {
			calls = append(calls, c)
		}
	}
	return calls
}

// isNewAllocation reports whether expr is not a copy of a pointer that other code may hold.
func (t *tracer) isNewAllocation(expr ast.Expr) bool {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.UnaryExpr:
		return expr.Op == token.AND
	case *ast.CallExpr:
		if target := t.resolveObject(expr); target != nil && isConstructor(target) || t.getBuiltinName(expr) != "" {
			return true
		}
	case *ast.Ident:
		if variable, ok := t.info.ObjectOf(expr).(*types.Var); ok && isReferenceType(variable.Type()) {
			return t.isNonEscaping(variable)
		}
	}
	return hasCoreType[*types.Struct](t.info.TypeOf(expr))
}
