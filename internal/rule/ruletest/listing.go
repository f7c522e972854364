package ruletest

import (
	"go/build"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// A lister builds the import graph of a fixture with go/build, in place of the go
// command, which would need a go.mod for each fixture and take longer than the test.
type lister struct {
	root          string
	hasTypedTests bool
	packages      map[string]*packages.Package
}

// listPackages returns the listing of the fixture's packages with the import paths.
func listPackages(root string, importPaths []string, hasTypedTests bool) *analyze.Listing {
	listing := &analyze.Listing{
		Modules: []string{root}, HasTypedTests: hasTypedTests,
		Environment: analyze.Environment{
			Version: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH,
			Root: build.Default.GOROOT, ModuleCache: filepath.Join(root, "no module cache"),
		},
	}
	l := &lister{root: root, hasTypedTests: hasTypedTests, packages: map[string]*packages.Package{}}
	for _, path := range importPaths {
		pkg := l.listPackage(path)
		listing.Roots = append(listing.Roots, pkg)
		if source, _ := readDirectory(pkg.Dir); hasTypedTests && len(source.XTestGoFiles) > 0 {
			listing.Roots = append(listing.Roots, l.newPackage(path+"_test", source.Name+"_test", source.Dir, source.XTestGoFiles, source.XTestImports))
		}
	}
	return listing
}

func (l *lister) listPackage(path string) *packages.Package {
	if l.packages[path] != nil {
		return l.packages[path]
	}
	source, err := readDirectory(filepath.Join(l.root, path))
	if source.Name == "" && len(source.IgnoredGoFiles) == 0 {
		return standardLibrary.listPackage(path)
	}
	files, imports := source.GoFiles, source.Imports
	if l.hasTypedTests {
		files, imports = slices.Concat(files, source.TestGoFiles), slices.Concat(imports, source.TestImports)
	}
	pkg := l.newPackage(path, source.Name, source.Dir, files, imports)
	pkg.IgnoredFiles = joinPaths(source.Dir, source.IgnoredGoFiles)
	if err != nil {
		pkg.Errors = []packages.Error{{Msg: err.Error()}}
	}
	l.packages[path] = pkg
	return pkg
}

func (l *lister) newPackage(path, name, directory string, files, imports []string) *packages.Package {
	modulePath, _, _ := strings.Cut(path, "/")
	pkg := &packages.Package{
		ID: path, PkgPath: path, Name: name, Dir: directory, GoFiles: joinPaths(directory, files),
		Module: &packages.Module{Path: modulePath, Main: true}, Imports: map[string]*packages.Package{},
	}
	for _, imported := range imports {
		pkg.Imports[imported] = l.listPackage(imported)
	}
	return pkg
}

func readDirectory(directory string) (*build.Package, error) {
	context := build.Default
	context.CgoEnabled = false
	return context.ImportDir(directory, 0)
}

func joinPaths(directory string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(directory, name)
	}
	return paths
}

// standardLibrary is listed once for all tests of a process.
var standardLibrary = &standardLister{packages: map[string]*packages.Package{}}

type standardLister struct {
	mutex    sync.Mutex
	packages map[string]*packages.Package
}

func (s *standardLister) listPackage(path string) *packages.Package {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.listLocked(path)
}

func (s *standardLister) listLocked(path string) *packages.Package {
	if s.packages[path] != nil {
		return s.packages[path]
	}
	pkg := &packages.Package{ID: path, PkgPath: path, Imports: map[string]*packages.Package{}}
	s.packages[path] = pkg
	source, err := readDirectory(filepath.Join(build.Default.GOROOT, "src", path))
	if err != nil {
		pkg.Errors = []packages.Error{{Msg: "the package is neither in the fixture nor in the standard library"}}
		return pkg
	}
	pkg.Name, pkg.Dir, pkg.GoFiles = source.Name, source.Dir, joinPaths(source.Dir, source.GoFiles)
	for _, imported := range source.Imports {
		id := imported
		if strings.HasPrefix(imported, "golang.org/") {
			id = "vendor/" + imported
		}
		pkg.Imports[imported] = s.listLocked(id)
	}
	return pkg
}
