package taint

import (
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

var errorType = types.Universe.Lookup("error").Type()

// getCoreType returns the underlying type of t, or the core type of a type parameter such as S ~[]E.
func getCoreType(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		for embedded := range parameter.Underlying().(*types.Interface).EmbeddedTypes() {
			union, isUnion := embedded.(*types.Union)
			switch {
			case isUnion && union.Len() == 1:
				return union.Term(0).Type().Underlying()
			case !isUnion && !types.IsInterface(embedded):
				return embedded.Underlying()
			}
		}
	}
	return t.Underlying()
}

func hasCoreType[T types.Type](t types.Type) bool {
	_, ok := getCoreType(t).(T)
	return ok
}

func isStringType(t types.Type) bool {
	basic, ok := getCoreType(symbol.Deref(t)).(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

func isTypeParameter(t types.Type) bool {
	_, ok := symbol.Deref(t).(*types.TypeParam)
	return ok
}

func isReferenceType(t types.Type) bool {
	switch getCoreType(t).(type) {
	case *types.Pointer, *types.Map, *types.Slice, *types.Chan:
		return true
	}
	return false
}

func isGeneric(signature *types.Signature) bool {
	return signature.TypeParams().Len()+signature.RecvTypeParams().Len() > 0
}

// canContainRoute excludes numbers, booleans and errors, which are most of the values in a program.
func canContainRoute(t types.Type) bool {
	if basic, ok := types.Unalias(t).(*types.Basic); ok {
		return basic.Info()&types.IsString != 0
	}
	return t != nil && t != errorType
}

// A member is a part of a type that one step selects.
type member struct {
	step      step
	typ       types.Type
	fieldName string
}

// listMembers returns the members of typ. A non-generic struct of a package that
// was not analyzed has none.
func (t *tracer) listMembers(typ types.Type) []member {
	typ = symbol.Deref(typ)
	var members []member
	switch core := getCoreType(typ).(type) {
	case *types.Struct:
		if named, ok := typ.(*types.Named); !ok || named.TypeArgs().Len() > 0 || t.isAnalyzed(getPackagePath(named.Obj())) {
			for field := range core.Fields() {
				members = append(members, member{t.newStep(field), field.Type(), field.Name()})
			}
		}
	case *types.Map:
		members = []member{{step: anyElement, typ: core.Elem()}, {step: anyKey, typ: core.Key()}}
	case interface{ Elem() types.Type }:
		members = []member{{step: anyElement, typ: core.Elem()}}
	case *types.Signature:
		if yielded := getYieldParameters(core); yielded != nil {
			members = []member{{step: anyElement, typ: yielded.At(yielded.Len() - 1).Type()}}
			if yielded.Len() == 2 {
				members = append(members, member{step: anyKey, typ: yielded.At(0).Type()})
			}
		}
		for i := range core.Results().Len() {
			members = append(members, member{step: newResultStep(i), typ: core.Results().At(i).Type()})
		}
		for i := range core.Params().Len() {
			if parameterType := core.Params().At(i).Type(); hasCoreType[*types.Pointer](parameterType) {
				members = append(members, member{step: newEffectStep(i), typ: parameterType})
			}
		}
	}
	return members
}

// getYieldParameters returns the parameters of an iterator's yield function, or nil
// if signature is not that of an iterator.
func getYieldParameters(signature *types.Signature) *types.Tuple {
	if signature.Params().Len() != 1 || signature.Results().Len() != 0 {
		return nil
	}
	yield, ok := getCoreType(signature.Params().At(0).Type()).(*types.Signature)
	if !ok || yield.Results().Len() != 1 || yield.Params().Len() == 0 {
		return nil
	}
	return yield.Params()
}

// A typeSearch finds, and memoizes, the access paths to the members of a type that match a predicate.
type typeSearch struct {
	tracer    *tracer
	predicate func(member) bool
	cache     map[typeSearchKey][]accessPath
}

type typeSearchKey struct {
	typ   types.Type
	depth int
}

// A route beyond these limits is traced only within its own package.
const (
	maxSearchDepth = 4
	maxSearchPaths = 64
)

func (t *tracer) newTypeSearch(predicate func(member) bool) *typeSearch {
	return &typeSearch{t, predicate, map[typeSearchKey][]accessPath{}}
}

// findPaths returns the paths to the matching parts of typ. The path is empty if typ itself matches.
func (s *typeSearch) findPaths(typ types.Type) []accessPath {
	return s.findPathsFrom(member{typ: typ}, maxSearchDepth)
}

func (s *typeSearch) findPathsFrom(start member, depth int) []accessPath {
	if s.predicate(start) {
		return []accessPath{""}
	}
	key := typeSearchKey{symbol.Deref(start.typ), depth}
	paths, isCached := s.cache[key]
	if isCached || depth == 0 {
		return paths
	}
	for _, child := range s.tracer.listMembers(start.typ) {
		for _, rest := range s.findPathsFrom(child, depth-1) {
			paths = append(paths, child.step.toPath()+rest)
		}
	}
	slices.SortStableFunc(paths, func(a, b accessPath) int { return a.length() - b.length() })
	s.cache[key] = slices.Clip(paths[:min(len(paths), maxSearchPaths)])
	return s.cache[key]
}
