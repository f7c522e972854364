// Package load parses and type-checks the packages to mutate. A package that a
// mutant would cause to be recompiled is checked from source. The others are
// read from export data, which the test build needs anyway.
package load

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/gcexportdata"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
)

type loader struct {
	tool    *gotool.Go
	fset    *token.FileSet
	sizes   types.Sizes
	targets map[*gotool.Package]bool
	// The other maps are keyed by import path.
	sourcePackages map[string]*Package
	exportPackages map[string]*gotool.Package
	typePackages   map[string]*types.Package
}

// Packages loads targets and returns them in the same order.
func Packages(ctx context.Context, tool *gotool.Go, graph *gotool.Graph, targets []*gotool.Package) ([]*Package, error) {
	l := &loader{
		tool: tool, fset: token.NewFileSet(), sizes: types.SizesFor("gc", tool.Env.GOARCH), targets: map[*gotool.Package]bool{},
		sourcePackages: map[string]*Package{}, exportPackages: map[string]*gotool.Package{}, typePackages: map[string]*types.Package{},
	}
	var targetPaths []string
	for _, target := range targets {
		l.targets[target] = true
		targetPaths = append(targetPaths, target.ImportPath)
	}
	exportPaths := l.partitionImports(graph, targetPaths)

	var group errgroup.Group
	group.Go(func() error { return l.buildExportData(ctx, exportPaths) })
	for _, pkg := range l.sourcePackages {
		group.Go(pkg.parseSources)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	packages := make([]*Package, len(targets))
	for i, path := range targetPaths {
		if _, err := l.importPackage(path); err != nil {
			return nil, err
		}
		packages[i] = l.sourcePackages[path]
	}
	return packages, nil
}

// partitionImports fills l.sourcePackages, and returns the import paths to read from export data.
func (l *loader) partitionImports(graph *gotool.Graph, targetPaths []string) []string {
	dependents := graph.Dependents(targetPaths...)
	exportPaths := map[string]bool{}
	for queue := slices.Clone(targetPaths); len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if _, isDependent := dependents[path]; !isDependent {
			exportPaths[path] = true
		} else if l.sourcePackages[path] == nil {
			l.sourcePackages[path] = &Package{Package: graph.ByPath[path], Fset: l.fset, loader: l}
			queue = append(queue, graph.ByPath[path].Imports...)
		}
	}
	delete(exportPaths, "C")
	delete(exportPaths, "unsafe")
	return slices.Sorted(maps.Keys(exportPaths))
}

func (l *loader) buildExportData(ctx context.Context, importPaths []string) error {
	if len(importPaths) == 0 {
		return nil
	}
	packages, err := l.tool.List(ctx, append([]string{"-export"}, importPaths...)...)
	for _, pkg := range packages {
		l.exportPackages[pkg.ImportPath] = pkg
	}
	return err
}

func (p *Package) parseSources() (err error) {
	if err := p.Err(); err != nil {
		return err
	}
	p.Files, err = p.readFiles(p.Sources())
	return err
}

// CheckTests type-checks the package's internal test files and sets p.TestFiles. It may be called once.
func (p *Package) CheckTests(ctx context.Context) error {
	if err := p.LoadImports(ctx, p.TestImports); err != nil {
		return err
	}
	files, err := p.readFiles(p.InternalTests())
	if err != nil {
		return err
	}
	if err := p.summarizeErrors(p.checkFiles(files)); err != nil {
		return err
	}
	p.TestFiles = files
	return nil
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func (l *loader) importPackage(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if imported := l.typePackages[path]; imported != nil && imported.Complete() {
		return imported, nil
	}
	pkg := l.sourcePackages[path]
	if pkg == nil {
		return l.readExportData(path)
	}
	// While the entry is absent, an import cycle ends in readExportData.
	delete(l.sourcePackages, path)
	defer func() { l.sourcePackages[path] = pkg }()
	var importErr error
	checkErr := pkg.Check(types.Config{
		Sizes:            l.sizes,
		IgnoreFuncBodies: !l.targets[pkg.Package],
		Importer: importerFunc(func(path string) (*types.Package, error) {
			imported, err := l.importPackage(cmp.Or(pkg.ImportMap[path], path))
			importErr = cmp.Or(importErr, err)
			return imported, err
		}),
	})
	l.typePackages[path] = pkg.Types
	return pkg.Types, cmp.Or(importErr, checkErr)
}

func (l *loader) readExportData(path string) (*types.Package, error) {
	pkg := l.exportPackages[path]
	switch {
	case pkg == nil:
		return nil, fmt.Errorf("%s is part of an import cycle", path)
	case pkg.Error != nil:
		return nil, pkg.Err()
	case pkg.Export == "":
		return nil, fmt.Errorf("%s does not compile; run go build %[1]s to see the errors", path)
	}
	file, err := os.Open(pkg.Export)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	//lint:ignore SA1019 go list -export still returns archives, which go/packages reads in the same way.
	data, err := gcexportdata.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("reading the export data of %s: %w", path, err)
	}
	return gcexportdata.Read(data, l.fset, l.typePackages, path)
}
