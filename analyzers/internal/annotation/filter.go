package annotation

import (
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/defaultvalue"
)

// isRouteFilter reports whether function takes a route of the type that it returns,
// and does not use that route as the default of another. function may be nil.
func isRouteFilter(index *codeindex.Index, function *codeindex.Function) bool {
	if function == nil || function.Signature.Results().Len() == 0 {
		return false
	}
	routeType := function.Signature.Results().At(0).Type()
	isRouteParameter := func(object types.Object) bool {
		variable, ok := object.(*types.Var)
		return ok && (variable.Kind() == types.ParamVar || variable.Kind() == types.RecvVar) && types.Identical(variable.Type(), routeType)
	}
	isFallbackToParameter := func(match defaultvalue.Match) bool { return index.Mentions(match.Default, isRouteParameter) }
	return index.Mentions(function.Body, isRouteParameter) && !slices.ContainsFunc(defaultvalue.Find(index.Info, function.Body), isFallbackToParameter)
}
