// Package annotation resolves the route directives of a package, and of all its
// imports, to the objects that they annotate.
package annotation

import (
	"cmp"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/directive"
)

// An Annotation is the combined meaning of the directives on one object.
type Annotation struct {
	Key symbol.Key
	// SourceKind is directive.Subject, directive.Evaluation or empty.
	SourceKind directive.Kind
	Consumers  []Consumer
	// RouteSet is set on a type that has the evalvet:route directive.
	RouteSet *RouteSet
	// IsRoute is set on an annotated type, and on the value or result type of an annotated object.
	IsRoute bool
	// IsStringRoute is set if the object's value or result is a route of type string.
	IsStringRoute bool
	// IsRouteFilter is set on an evaluation function that takes a route and returns one,
	// other than as a fallback. A call of it is an explicit approval of its argument.
	IsRouteFilter bool
}

// IsSource reports whether the object has a subject or an evaluation directive.
func (a Annotation) IsSource() bool { return a.SourceKind != "" }

// IsSourceOrConsumer reports whether a directive declares the object's role.
func (a Annotation) IsSourceOrConsumer() bool { return a.IsSource() || a.Consumers != nil }

// A Consumer contains the arguments of one consumer directive. Parameter may be empty.
type Consumer struct{ Name, Parameter string }

// Annotations are the annotations that are visible in one package.
type Annotations struct {
	// Symbols is shared by the analyzers that need keys.
	Symbols symbol.Table
	// Declared lists the annotated objects that the package declares, in source order.
	Declared []types.Object

	byKey map[symbol.Key]Annotation
	// locals has the annotations of objects that have no unique key.
	locals map[types.Object]Annotation
	// names is a prefilter that avoids computing the key of most objects.
	names           map[string]bool
	hasConsumers    bool
	hasStringRoutes bool
}

// Of returns the annotations, for an analyzer that requires [Analyzer].
func Of(pass *analysis.Pass) *Annotations { return pass.ResultOf[Analyzer].(*Annotations) }

// HasDirectives reports whether the package or one of its imports has a route directive.
func (a *Annotations) HasDirectives() bool { return len(a.names) > 0 }

// HasConsumers reports whether a visible directive declares a consumer.
func (a *Annotations) HasConsumers() bool { return a.hasConsumers }

// HasStringRoutes reports whether a visible directive annotates a route of type string.
func (a *Annotations) HasStringRoutes() bool { return a.hasStringRoutes }

// Object returns the annotation of object, which may be nil.
func (a *Annotations) Object(object types.Object) Annotation {
	switch {
	case object == nil || !a.names[object.Name()]:
		return Annotation{}
	case a.isLocal(object):
		return a.locals[object]
	}
	return a.byKey[a.Symbols.Key(object)]
}

// Type returns the annotation of the named type that t is or points to.
func (a *Annotations) Type(t types.Type) Annotation {
	if named := symbol.Named(t); named != nil {
		return a.Object(named.Obj())
	}
	return Annotation{}
}

// isLocal reports whether object has no unique key.
func (a *Annotations) isLocal(object types.Object) bool {
	if variable, ok := object.(*types.Var); ok {
		return !symbol.IsGlobal(variable) && (!variable.IsField() || a.Symbols.Field(variable).Owner == nil)
	}
	return object.Parent() != nil && !symbol.IsGlobal(object)
}

// merge adds annotation to what is known of its key: two packages can each
// contribute part of a type's annotation.
func (a *Annotations) merge(annotation Annotation) {
	a.names[annotation.Key.Name()] = true
	a.hasConsumers = a.hasConsumers || len(annotation.Consumers) > 0
	a.hasStringRoutes = a.hasStringRoutes || annotation.IsStringRoute
	existing := a.byKey[annotation.Key]
	annotation.SourceKind = cmp.Or(annotation.SourceKind, existing.SourceKind)
	annotation.RouteSet = cmp.Or(annotation.RouteSet, existing.RouteSet)
	a.byKey[annotation.Key] = annotation
}
