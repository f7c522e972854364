package annotation

import (
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/directive"
)

// Analyzer returns the package's [*Annotations].
var Analyzer = &analysis.Analyzer{
	Name:       "evalvetannotations",
	Doc:        "resolves route directives to the objects that they annotate",
	Requires:   []*analysis.Analyzer{source.Analyzer, codeindex.Analyzer},
	Run:        run,
	FactTypes:  []analysis.Fact{new(annotationsFact)},
	ResultType: reflect.TypeFor[*Annotations](),
}

// annotationsFact includes the annotations of the package's imports, because
// go vet does not provide the package facts of indirect imports.
type annotationsFact struct{ Annotations []Annotation }

func (*annotationsFact) AFact()         {}
func (*annotationsFact) String() string { return "annotations" }

func run(pass *analysis.Pass) (any, error) {
	annotations := &Annotations{byKey: map[symbol.Key]Annotation{}, names: map[string]bool{}, locals: map[types.Object]Annotation{}}
	for _, imported := range source.Imports(pass) {
		var fact annotationsFact
		if pass.ImportPackageFact(imported, &fact) {
			for _, annotation := range fact.Annotations {
				annotations.merge(annotation)
			}
		}
	}
	for _, file := range source.Of(pass).Code {
		if len(directive.In(file.Comments...)) > 0 {
			annotations.addFile(pass, file)
		}
	}
	if len(annotations.byKey) > 0 {
		var fact annotationsFact
		for _, key := range slices.Sorted(maps.Keys(annotations.byKey)) {
			fact.Annotations = append(fact.Annotations, annotations.byKey[key])
		}
		pass.ExportPackageFact(&fact)
	}
	return annotations, nil
}

func (a *Annotations) addFile(pass *analysis.Pass, file *ast.File) {
	annotateNames := func(names []*ast.Ident, comments ...*ast.CommentGroup) {
		directives := directive.In(comments...)
		for _, name := range names {
			if object := pass.TypesInfo.Defs[name]; object != nil {
				a.addObject(pass, object, directives)
			}
		}
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			annotateNames([]*ast.Ident{node.Name}, node.Doc)
		case *ast.Field:
			annotateNames(listFieldNames(node), node.Doc, node.Comment)
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					annotateNames([]*ast.Ident{spec.Name}, node.Doc, spec.Doc, spec.Comment)
				case *ast.ValueSpec:
					annotateNames(spec.Names, node.Doc, spec.Doc, spec.Comment)
				}
			}
		}
	}
}

// listFieldNames returns the identifiers that can define field. An embedded field
// is defined by an identifier in its type.
func listFieldNames(field *ast.Field) []*ast.Ident {
	if field.Names != nil {
		return field.Names
	}
	var names []*ast.Ident
	for node := range ast.Preorder(field.Type) {
		if name, ok := node.(*ast.Ident); ok {
			names = append(names, name)
		}
	}
	return names
}

func (a *Annotations) addObject(pass *analysis.Pass, object types.Object, directives []directive.Directive) {
	_, isType := object.(*types.TypeName)
	if named := symbol.Named(object.Type()); isType && named != nil {
		object = named.Obj() // a directive on an alias annotates the aliased type
	}
	annotation := Annotation{IsRoute: isType}
	for _, parsed := range directives {
		switch {
		case parsed.Kind == directive.Subject || parsed.Kind == directive.Evaluation:
			annotation.SourceKind = parsed.Kind
		case parsed.Kind == directive.Consumer && !isType:
			consumer := Consumer{Name: parsed.Args[0]}
			if len(parsed.Args) > 1 {
				consumer.Parameter = parsed.Args[1]
			}
			annotation.Consumers = append(annotation.Consumers, consumer)
		case parsed.Kind == directive.Route && isType:
			annotation.RouteSet = newRouteSet(pass, object)
		}
	}
	if !annotation.IsSourceOrConsumer() && annotation.RouteSet == nil {
		return
	}
	if function, ok := object.(*types.Func); ok && annotation.SourceKind == directive.Evaluation {
		index := codeindex.Of(pass)
		annotation.IsRouteFilter = isRouteFilter(index, index.FunctionOf(function))
	}
	if routeType := findRouteType(object, annotation); routeType != nil {
		switch named := symbol.Named(routeType); {
		case named == nil:
			annotation.IsStringRoute = types.Identical(symbol.Deref(routeType), types.Typ[types.String]) || routeType == types.Typ[types.UntypedString]
		case named.Obj().Pkg() != nil && !a.isLocal(named.Obj()):
			a.merge(Annotation{Key: a.Symbols.Key(named.Obj()), IsRoute: true})
		}
	}
	a.Declared = append(a.Declared, object)
	if a.isLocal(object) {
		a.names[object.Name()] = true
		a.locals[object] = annotation
		return
	}
	annotation.Key = a.Symbols.Key(object)
	a.merge(annotation)
}

// findRouteType returns the type that annotation shows to be a route type, or nil.
func findRouteType(object types.Object, annotation Annotation) types.Type {
	signature, isFunction := object.Type().Underlying().(*types.Signature)
	switch {
	case !isFunction:
		return object.Type()
	case annotation.IsSource() && signature.Results().Len() > 0:
		return signature.Results().At(0).Type()
	}
	return nil
}
