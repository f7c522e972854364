package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/tools/go/analysis"
)

var errNotLoaded = errors.New("the package did not load")

// typeCheck returns the fields that all passes over the package share, or nil
// if it does not parse. The errors are those that [analysis.Pass.TypeErrors]
// does not explain: syntax errors, and imports whose types could not be read.
func (g *graph) typeCheck(w *worker, n *node, code []file) (*analysis.Pass, Errors) {
	const mode = parser.ParseComments | parser.SkipObjectResolution
	files, err := parseFiles(w.fset, code, mode)
	if err == nil && usesCgo(files) {
		tests := slices.DeleteFunc(files, func(file *ast.File) bool { return !isTestFile(w.fset.File(file.Package).Name()) })
		files, err = g.parseCgo(w.fset, n, mode)
		files = append(files, tests...)
	}
	if err != nil {
		return nil, Errors{err}
	}
	namedImports := g.findNamedImports(n, files)
	prefetchExportData(namedImports)

	var importErrors Errors
	config := g.newTypesConfig(n, files, func(imported *node) (*types.Package, error) {
		if !imported.result().hasTypes() {
			return nil, errNotLoaded
		}
		if !namedImports[imported] && !imported.isOwn && !imported.hasDirectives {
			// A blank import needs no types, which for a database driver can take minutes of cgo.
			blank := types.NewPackage(imported.PkgPath, imported.Name)
			blank.MarkComplete()
			return blank, nil
		}
		pkg, err := w.importPackage(imported)
		if err != nil {
			importErrors = importErrors.With(err)
		}
		return pkg, err
	})
	pass := &analysis.Pass{
		Fset: w.fset, Files: files, Pkg: types.NewPackage(n.PkgPath, cmp.Or(n.Name, "unknown")),
		TypesInfo: newTypesInfo(), TypesSizes: config.Sizes, Module: moduleOf(n),
	}
	config.Error = func(err error) {
		if typeError, ok := errors.AsType[types.Error](err); ok {
			pass.TypeErrors = append(pass.TypeErrors, typeError)
		}
	}
	_ = types.NewChecker(config, w.fset, pass.Pkg, pass.TypesInfo).Files(files) // config.Error receives every error.
	return pass, importErrors
}

func newTypesInfo() *types.Info {
	return &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}

func (g *graph) findNamedImports(n *node, files []*ast.File) map[*node]bool {
	namedImports := map[*node]bool{}
	for _, file := range files {
		for _, spec := range file.Imports {
			if imported, name := g.resolveImportSpec(n, spec); imported != nil && name != "_" {
				namedImports[imported] = true
			}
		}
	}
	return namedImports
}

// prefetchExportData type-checks the uncached imports concurrently.
func prefetchExportData(imports map[*node]bool) {
	var group sync.WaitGroup
	for imported := range imports {
		if imported.PkgPath != "unsafe" {
			group.Go(func() { _, _ = imported.exportData() }) // The importer gets the memoized error.
		}
	}
	group.Wait()
}

func parseFiles(fset *token.FileSet, sources []file, mode parser.Mode) ([]*ast.File, error) {
	files := make([]*ast.File, len(sources))
	for i, source := range sources {
		parsed, err := parser.ParseFile(fset, source.name, source.content, mode)
		if err != nil {
			return nil, err
		}
		files[i] = parsed
	}
	return files, nil
}

func (g *graph) newTypesConfig(n *node, files []*ast.File, importNode func(*node) (*types.Package, error)) *types.Config {
	importPath := func(path string) (*types.Package, error) {
		imported := g.resolveImportPath(n, path)
		if imported == nil {
			return nil, fmt.Errorf("the go command did not list %s", path)
		}
		return importNode(imported)
	}
	return &types.Config{
		GoVersion: moduleOf(n).GoVersion,
		Sizes:     types.SizesFor("gc", g.Environment.Arch),
		Importer: importerFunc(func(path string) (*types.Package, error) {
			pkg, err := importPath(path)
			if err != nil {
				// Given a package with the error, go/types reports no error for its members.
				return types.NewPackage(path, inferPackageName(path, files)), err
			}
			return pkg, nil
		}),
	}
}

// resolveImportPath returns the package that path refers to in n, or nil.
func (g *graph) resolveImportPath(n *node, path string) *node {
	if imported, ok := n.Imports[path]; ok {
		return g.nodesByID[imported.ID]
	}
	if slices.Contains(cgoImports[:], path) {
		return g.nodesByID[path]
	}
	return nil
}

// resolveImportSpec returns the package that spec imports, and its name in the file.
func (g *graph) resolveImportSpec(n *node, spec *ast.ImportSpec) (*node, string) {
	path, _ := strconv.Unquote(spec.Path.Value) // The parser has validated the literal.
	imported := g.resolveImportPath(n, path)
	switch {
	case imported == nil:
		return nil, ""
	case spec.Name != nil:
		return imported, spec.Name.Name
	}
	return imported, imported.Name
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }
