package taint

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// modelExternalCall approximates a result of a function that has no body and no summary.
func (t *tracer) modelExternalCall(c *call, resultIndex int, path accessPath) originSet {
	signature := c.callee.Signature()
	if resultIndex >= signature.Results().Len() {
		return nil
	}
	if origins, ok := t.traceTypeParameter(c, signature.Results().At(resultIndex).Type(), path, nil); ok {
		return origins
	}
	packagePath := getPackagePath(c.callee)
	switch {
	case len(c.arguments) == 0 || signature.Recv() != nil:
	case packagePath == "strings":
		return t.traceExpr(c.arguments[0], "")
	case packagePath == "path" || packagePath == "net/url" || packagePath == "fmt" && strings.HasPrefix(c.callee.Name(), "Sprint"):
		if origins := t.traceConcatenation(c.arguments, ""); origins != nil {
			return origins
		}
	}
	// A route deeper than maxSearchDepth has no summary entry, but its field may have one.
	if t.imports.packages[packagePath].HasDirectives && path.hasKind(fieldKind) {
		if origins := t.traceAnyInstance(path); origins.hasKind(fromSubject) || origins.hasKind(fromEvaluation) {
			return origins
		}
	}
	return newUnknownSet(c.CallExpr).union(t.traceAliasedWrites(path, false))
}

// traceTypeParameter relies on parametricity: a generic function cannot create a
// T, so each T that it outputs is one of its inputs. If path leads from typ to a type
// parameter, it traces the arguments of that type, except the one that escapes in excluded.
func (t *tracer) traceTypeParameter(c *call, typ types.Type, path accessPath, excluded *write) (origins originSet, ok bool) {
	signature := c.callee.Signature()
	if !isGeneric(signature) {
		return nil, false
	}
	for path != "" {
		first, rest := path.cutFirst()
		members := t.listMembers(typ)
		i := slices.IndexFunc(members, func(m member) bool { return m.step.mayOverlap(first) })
		if i < 0 {
			break
		}
		typ, path = members[i].typ, rest
	}
	if !isTypeParameter(typ) {
		return nil, false
	}
	if signature.Recv() != nil && excluded == nil {
		// The receiver is a container, such as an atomic.Pointer.
		origins, ok = t.traceValue(c.receiver, anyElement.toPath()+path), true
	}
	sameType := t.newTypeSearch(func(m member) bool { return symbol.Deref(m.typ) == symbol.Deref(typ) })
	for i := range signature.Params().Len() {
		if excluded != nil && excluded.parameterIndex == i {
			continue
		}
		for _, prefix := range sameType.findPaths(signature.Params().At(i).Type()) {
			if !prefix.hasKind(effectKind) {
				origins, ok = origins.union(t.traceGenericArguments(c, i, prefix+path)), true
			}
		}
	}
	return origins, ok
}

func (t *tracer) traceGenericArguments(c *call, parameterIndex int, path accessPath) (origins originSet) {
	arguments := c.listTransfers(t.info, parameterIndex, path)
	for i, argument := range arguments {
		var flags flowFlags
		if i < len(arguments)-1 && returnsFirstNonZero(c.callee) {
			flags = zeroChecked
		}
		origins = origins.union(t.traceTransfer(argument).applyFlags(flags).extendTraces(newTransferStep(argument.site())))
	}
	return origins
}

// modelExternalEffect approximates what a function that has no body and no summary
// writes to a location that escapes to it.
func (t *tracer) modelExternalEffect(escape *write, path accessPath) (origins originSet) {
	c := escape.escapeCall
	signature, packagePath := c.callee.Signature(), getPackagePath(c.callee)
	isDecoder := lexicon.PointerFillVerbs.MatchesAnyWord(c.callee.Name())
	isReceiver := escape.parameterIndex == receiverIndex
	first, rest := path.cutFirst()
	switch {
	case t.isAnalyzed(packagePath) && !isDecoder:
	case isReceiver && first.hasKind(elementKind):
		for typeParameter := range signature.RecvTypeParams().TypeParams() {
			stored, _ := t.traceTypeParameter(c, typeParameter, rest, escape)
			origins = origins.union(stored)
		}
	case packagePath == "slices" || packagePath == "sort": // elements may be reordered
		origins = t.traceExpr(escape.target, path.widenIndex())
	case packagePath == "maps" && escape.parameterIndex == 0:
		origins, _ = t.traceTypeParameter(c, signature.Params().At(0).Type(), path, escape)
	case isDecoder && !isReceiver && t.isDecodable(path):
		origins = newUnknownSet(c.CallExpr)
	}
	return origins
}

// isDecodable reports whether a decoder sets the part of its destination at path. An
// untagged field that the package assigns itself is assumed not to be decoded.
func (t *tracer) isDecodable(path accessPath) bool {
	fieldStep := path.findLast(fieldKind)
	field, ok := t.stepObjects[fieldStep].(*types.Var)
	if !ok {
		return fieldStep == "" || token.IsExported(fieldStep.key().Name())
	}
	isAssignedByCode := t.symbols.Field(field).Owner != nil && t.writesByField[fieldStep] != nil
	return t.listConfigKeys(field) != nil || field.Exported() && !types.IsInterface(field.Type()) && !isAssignedByCode
}
