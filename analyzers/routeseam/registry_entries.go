package routeseam

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
)

// listEntries returns the entries in a registry's initializer, which may be nil.
func listEntries(initializer ast.Expr) (entries []ast.Expr) {
	switch initializer := initializer.(type) {
	case nil:
	case *ast.CompositeLit:
		for _, element := range initializer.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
			}
			entries = append(entries, element)
		}
	case *ast.CallExpr:
		if len(initializer.Args) == 0 {
			return []ast.Expr{initializer}
		}
		for _, argument := range initializer.Args {
			entries = append(entries, listEntries(argument)...)
		}
	default:
		entries = []ast.Expr{initializer}
	}
	return entries
}

// findReferencedFunctions returns the functions of the package that entry refers
// to, directly or through the tests' own helpers and variables.
func (r *registrySet) findReferencedFunctions(entry ast.Node, file *ast.File, visited map[ast.Node]bool) (functions []string) {
	resolveName := func(name string) {
		for _, helper := range r.testDeclarations[name] {
			if helper.value != nil && !visited[helper.value] {
				visited[helper.value] = true
				functions = append(functions, r.findReferencedFunctions(helper.value, helper.file, visited)...)
			}
		}
		_, isFunction := r.pkg.Scope().Lookup(name).(*types.Func)
		if isFunction && r.testDeclarations[name] == nil || slices.Contains(r.seamNames, name) {
			functions = append(functions, name)
		}
	}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			resolveName(node.Name)
		case *ast.KeyValueExpr:
			ast.Inspect(node.Value, visit)
			return false
		case *ast.SelectorExpr:
			switch qualifier, isIdent := node.X.(*ast.Ident); {
			case isIdent && qualifier.Name == r.findImportName(file):
				resolveName(node.Sel.Name)
			case !isIdent || !hasImportNamed(file, qualifier.Name):
				functions = append(functions, r.resolveMethods(node)...)
				ast.Inspect(node.X, visit)
			}
			return false
		}
		return true
	}
	ast.Inspect(entry, visit)
	return functions
}

// resolveMethods returns the method that selector denotes if its syntax names the
// receiver's type, and otherwise every seam that is a method with that name.
func (r *registrySet) resolveMethods(selector *ast.SelectorExpr) []string {
	owner, ok := r.pkg.Scope().Lookup(getTypeName(selector.X)).(*types.TypeName)
	if ok && !types.IsInterface(owner.Type()) && r.testDeclarations[owner.Name()] == nil {
		member, _, _ := types.LookupFieldOrMethod(owner.Type(), true, r.pkg, selector.Sel.Name)
		if method, ok := member.(*types.Func); ok && method.Pkg() == r.pkg {
			if receiver := symbol.Named(method.Signature().Recv().Type()); receiver != nil {
				return []string{receiver.Obj().Name() + "." + method.Name()}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.seamNames), func(name string) bool { return !strings.HasSuffix(name, "."+selector.Sel.Name) })
}

// findUndeclaredName returns the name that entry consists of if nothing declares it, and otherwise "".
// Only the evalvet command analyzes a package whose tests do not compile.
func (r *registrySet) findUndeclaredName(entry ast.Expr, file *ast.File) string {
	ident, _ := entry.(*ast.Ident)
	if selector, ok := entry.(*ast.SelectorExpr); ok && goast.LastName(selector.X) == r.findImportName(file) {
		ident = selector.Sel
	}
	if ident == nil || hasImportNamed(file, ".") {
		return ""
	}
	if r.testDeclarations[ident.Name] != nil || r.pkg.Scope().Lookup(ident.Name) != nil || types.Universe.Lookup(ident.Name) != nil {
		return ""
	}
	return ident.Name
}

// findImportName returns the name under which file imports the package, or "_" if it does not.
func (r *registrySet) findImportName(file *ast.File) string {
	for _, spec := range file.Imports {
		if spec.Path.Value != strconv.Quote(r.pkg.Path()) {
			continue
		}
		if spec.Name != nil {
			return spec.Name.Name
		}
		return r.pkg.Name()
	}
	return "_"
}

func hasImportNamed(file *ast.File, name string) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		if spec.Name != nil {
			return spec.Name.Name == name
		}
		return spec.Path.Value == strconv.Quote(name) || strings.HasSuffix(spec.Path.Value, "/"+name+`"`)
	})
}

// getTypeName returns T for T, (*T), pkg.T, T[int], T{}, &T{} and new(T).
func getTypeName(expr ast.Expr) string {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.UnaryExpr:
		return getTypeName(expr.X)
	case *ast.CompositeLit:
		return goast.LastName(expr.Type)
	case *ast.CallExpr:
		if goast.LastName(expr.Fun) != "new" || len(expr.Args) != 1 {
			return ""
		}
		return goast.LastName(expr.Args[0])
	}
	return goast.LastName(expr)
}
