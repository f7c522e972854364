package routeseam

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/goast"
)

// A registrySet contains the variables of a package's tests that have the evalvet:seams
// directive. It uses syntax only, because some drivers do not type-check tests.
type registrySet struct {
	pkg       *types.Package
	seamNames []string
	// testDeclarations has the package-level declarations of the tests, by name.
	testDeclarations map[string][]declaration
	registries       []declaration
	// isListed has the names of the functions that some registry lists.
	isListed    map[string]bool
	diagnostics []analysis.Diagnostic
}

type declaration struct {
	name *ast.Ident
	// value is a function's body, a type, or a variable's initializer. It may be nil.
	value ast.Node
	file  *ast.File
	// isReportable is set if this pass may report in file.
	isReportable bool
}

func loadRegistries(fset *token.FileSet, files *source.Files, pkg *types.Package, seamNames []string) (*registrySet, error) {
	r := &registrySet{pkg: pkg, seamNames: seamNames, testDeclarations: map[string][]declaration{}, isListed: map[string]bool{}}
	if seamNames == nil && !slices.ContainsFunc(files.Tests, func(file *ast.File) bool { return hasSeamsDirective(file.Comments...) }) {
		return r, nil
	}
	tests, err := files.AllTests()
	if err != nil {
		return nil, err
	}
	// Drivers list files in different orders, and messages name the first registry.
	tests = slices.SortedFunc(slices.Values(tests), func(a, b *ast.File) int {
		return cmp.Or(cmp.Compare(a.Name.Name, b.Name.Name), cmp.Compare(fset.Position(a.Package).Filename, fset.Position(b.Package).Filename))
	})
	for _, file := range tests {
		isReportable := slices.Contains(files.Tests, file)
		r.addDeclarations(file, isReportable)
		r.addRegistries(file, isReportable)
	}
	for _, registry := range r.registries {
		diagnostics := r.checkEntries(registry)
		if !r.isUsedByTest(registry) {
			diagnostics = append(diagnostics, analysis.Diagnostic{
				Pos:     registry.name.Pos(),
				Message: fmt.Sprintf("no test uses the registry %s: write one that drives each of its seams with every route", registry.name.Name),
			})
		}
		if registry.isReportable {
			r.diagnostics = append(r.diagnostics, diagnostics...)
		}
	}
	return r, nil
}

func hasSeamsDirective(comments ...*ast.CommentGroup) bool {
	return slices.ContainsFunc(directive.In(comments...), func(parsed directive.Directive) bool { return parsed.Kind == directive.Seams })
}

func (r *registrySet) addDeclarations(file *ast.File, isReportable bool) {
	addDeclaration := func(name *ast.Ident, value ast.Node) {
		r.testDeclarations[name.Name] = append(r.testDeclarations[name.Name], declaration{name, value, file, isReportable})
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Body != nil && (decl.Recv == nil || !slices.Contains(r.seamNames, decl.Name.Name)) {
				addDeclaration(decl.Name, decl.Body)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					addDeclaration(spec.Name, spec.Type)
				case *ast.ValueSpec:
					for i, name := range spec.Names {
						addDeclaration(name, getInitializer(spec, i))
					}
				}
			}
		}
	}
}

// addRegistries includes the registries that are local to a test function.
func (r *registrySet) addRegistries(file *ast.File, isReportable bool) {
	for node := range ast.Preorder(file) {
		group, ok := node.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && hasSeamsDirective(group.Doc, spec.Doc, spec.Comment) {
				r.registries = append(r.registries, declaration{spec.Names[0], getInitializer(spec, 0), file, isReportable})
			}
		}
	}
}

func getInitializer(spec *ast.ValueSpec, index int) ast.Node {
	if index < len(spec.Values) {
		return spec.Values[index]
	}
	return nil
}

// checkEntries records the functions that registry lists, and reports its stale entries.
func (r *registrySet) checkEntries(registry declaration) (diagnostics []analysis.Diagnostic) {
	initializer, _ := registry.value.(ast.Expr)
	for _, entry := range listEntries(initializer) {
		functions := r.findReferencedFunctions(entry, registry.file, map[ast.Node]bool{})
		hasSeam := false
		for _, name := range functions {
			r.isListed[name] = true
			hasSeam = hasSeam || slices.Contains(r.seamNames, name)
		}
		reason := "does not dispatch on a route"
		if undeclared := r.findUndeclaredName(entry, registry.file); undeclared != "" {
			functions, reason = []string{undeclared}, "does not exist"
		}
		if !hasSeam && len(functions) > 0 {
			diagnostics = append(diagnostics, analysis.Diagnostic{
				Pos:     entry.Pos(),
				Message: fmt.Sprintf("stale entry in %s: %s %s", registry.name.Name, functions[0], reason),
			})
		}
	}
	return diagnostics
}

// isUsedByTest reports whether a test function refers to registry, directly or through other declarations.
func (r *registrySet) isUsedByTest(registry declaration) bool {
	var queue []declaration
	visited := map[string]bool{}
	enqueue := func(name string) {
		if !visited[name] {
			visited[name] = true
			queue = append(queue, r.testDeclarations[name]...)
		}
	}
	for name := range r.testDeclarations {
		if strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Fuzz") || strings.HasPrefix(name, "Example") {
			enqueue(name)
		}
	}
	isUsed := false
	for ; len(queue) > 0 && !isUsed; queue = queue[1:] {
		if queue[0].value == nil {
			continue
		}
		ast.Inspect(queue[0].value, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.AssignStmt: // "_ = seams" only avoids a compile error
				return goast.LastName(node.Lhs[0]) != "_" || len(node.Lhs) > 1 || !isNode[*ast.Ident](node.Rhs[0])
			case *ast.Ident:
				isUsed = isUsed || node != registry.name && node.Name == registry.name.Name && node.Name != "_"
				enqueue(node.Name)
			}
			return true
		})
	}
	return isUsed
}
