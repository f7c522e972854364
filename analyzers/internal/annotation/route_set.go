package annotation

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A RouteSet is a closed set of routes: the types of a package that implement an
// interface, or the constants of a type.
type RouteSet struct {
	// Name is pkg.Type.
	Name string
	// Members are sorted by name.
	Members []Member
}

// A Member is one route of a [RouteSet].
type Member struct {
	Name string
	// Value is the exact value of a constant, and empty for a type.
	Value string
}

// FindRouteSetWithMember returns the route set that has t as a member, or nil. Of
// several it returns the one with the lowest key, so that the result is deterministic.
func (a *Annotations) FindRouteSetWithMember(t types.Type) *RouteSet {
	named := symbol.Named(t)
	if named == nil || named.Obj().Pkg() == nil {
		return nil
	}
	var lowest Annotation
	for key, annotation := range a.byKey {
		hasMember := annotation.RouteSet != nil && key.Package() == named.Obj().Pkg().Path() &&
			slices.Contains(annotation.RouteSet.Members, Member{Name: named.Obj().Name()})
		if hasMember && (lowest.RouteSet == nil || key < lowest.Key) {
			lowest = annotation
		}
	}
	return lowest.RouteSet
}

func newRouteSet(pass *analysis.Pass, routeType types.Object) *RouteSet {
	set := &RouteSet{Name: routeType.Pkg().Name() + "." + routeType.Name()}
	sealedInterface, _ := routeType.Type().Underlying().(*types.Interface)
	baseTypeNames := map[string]bool{}
	scope := routeType.Pkg().Scope()
	for _, name := range scope.Names() {
		object := scope.Lookup(name)
		if source.IsTest(pass.Fset.Position(object.Pos()).Filename) {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			if types.Identical(object.Type(), routeType.Type()) && !isSentinel(object) {
				set.addConstant(object)
			}
		case *types.TypeName:
			isConcrete := !object.IsAlias() && !types.IsInterface(object.Type())
			if sealedInterface != nil && isConcrete && implements(object.Type(), sealedInterface) {
				set.Members = append(set.Members, Member{Name: name})
				addBaseTypeNames(baseTypeNames, object.Type())
			}
		}
	}
	set.Members = slices.DeleteFunc(set.Members, func(member Member) bool { return baseTypeNames[member.Name] })
	return set
}

// addConstant adds constant unless the set already has a member with its value.
func (s *RouteSet) addConstant(constant *types.Const) {
	value := constant.Val().ExactString()
	if !slices.ContainsFunc(s.Members, func(member Member) bool { return member.Value == value }) {
		s.Members = append(s.Members, Member{constant.Name(), value})
	}
}

// implements compares only method names for a generic type, for which
// types.Implements is unspecified.
func implements(t types.Type, sealedInterface *types.Interface) bool {
	if named := symbol.Named(t); named == nil || named.TypeParams().Len() == 0 {
		return types.Implements(t, sealedInterface) || types.Implements(types.NewPointer(t), sealedInterface)
	}
	for method := range sealedInterface.Methods() {
		if found, _, _ := types.LookupFieldOrMethod(t, true, method.Pkg(), method.Name()); found == nil {
			return false
		}
	}
	return true
}

// addBaseTypeNames adds the unexported types that member embeds. They implement
// the interface only to share its methods, and are not routes.
func addBaseTypeNames(names map[string]bool, member types.Type) {
	if structType, ok := member.Underlying().(*types.Struct); ok {
		for field := range structType.Fields() {
			if field.Embedded() && !field.Exported() {
				names[field.Name()] = true
			}
		}
	}
}

// isSentinel reports whether constant only counts the other constants, as numKinds does.
func isSentinel(constant *types.Const) bool {
	return !constant.Exported() && lexicon.EnumSentinelWords.MatchesAnyWord(constant.Name())
}
