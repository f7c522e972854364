package gotool

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A Graph is the packages of the main modules and all that they import.
type Graph struct {
	// Main lists the packages of the main modules, each after those that it imports.
	// In a narrow graph it contains only one.
	Main   []*Package
	ByPath map[string]*Package

	importers  map[string][]string
	tool       *Go
	moduleDirs []string
	// focusDir is the directory of the one package of a narrow graph.
	focusDir string
}

// Graph lists the modules in moduleDirs, without the packages that only tests import, which [Graph.AddTestImports] adds.
// Given the directory of one package in focusDir, it may be narrow, which in a large module is much faster.
func (g *Go) Graph(ctx context.Context, moduleDirs []string, focusDir string) (*Graph, error) {
	graph := &Graph{ByPath: map[string]*Package{}, importers: map[string][]string{}, tool: g, moduleDirs: moduleDirs}
	if err := graph.list(ctx, focusDir); err != nil || !graph.IsNarrow() || len(graph.Main) == 1 && graph.Main[0].Error == nil {
		return graph, err
	}
	return graph, graph.list(ctx, "")
}

// IsNarrow reports whether the modules have packages that [Graph.Widen] has yet to list.
func (g *Graph) IsNarrow() bool { return g.focusDir != "" }

// Widen lists all packages of the modules. Those that were listed before stay the same values.
func (g *Graph) Widen(ctx context.Context) error {
	if !g.IsNarrow() {
		return nil
	}
	wide := *g
	if err := wide.list(ctx, ""); err != nil {
		return err
	}
	if err := wide.AddTestImports(ctx, func() error { return nil }); err != nil {
		return err
	}
	*g = wide
	return nil
}

func (g *Graph) list(ctx context.Context, focusDir string) error {
	args := []string{"-deps", focusDir}
	if focusDir == "" {
		args = args[:1]
		for _, dir := range g.moduleDirs {
			args = append(args, filepath.Join(dir, "..."))
		}
	}
	listed, err := g.tool.List(ctx, args...)
	g.add(listed)
	g.focusDir, g.Main = focusDir, nil
	for _, pkg := range listed {
		if !pkg.DepOnly && pkg.Module != nil {
			g.Main = append(g.Main, g.ByPath[pkg.ImportPath])
		}
	}
	return err
}

// AddTestImports lists the packages that only tests import, because those may import a mutated
// one in turn, or run the go command. It calls concurrently, which may read the graph, during the listing.
func (g *Graph) AddTestImports(ctx context.Context, concurrently func() error) error {
	args := []string{"-deps"}
	for _, pkg := range g.Main {
		for _, path := range slices.Concat(pkg.TestImports, pkg.XTestImports) {
			if g.ByPath[path] == nil && !slices.Contains(args, path) && !g.tool.IsStandard(path) {
				args = append(args, path)
			}
		}
	}
	var testImports []*Package
	var group errgroup.Group
	if len(args) > 1 {
		group.Go(func() (err error) {
			testImports, err = g.tool.List(ctx, args...)
			return err
		})
	}
	err := cmp.Or(concurrently(), group.Wait())
	g.add(testImports)
	return err
}

// IsStandard reports whether path is an import path of the standard library.
func (g *Go) IsStandard(path string) bool {
	_, err := os.Stat(filepath.Join(g.Env.GOROOT, "src", path))
	return err == nil
}

func (g *Graph) add(packages []*Package) {
	for _, pkg := range packages {
		if g.ByPath[pkg.ImportPath] != nil {
			continue
		}
		g.ByPath[pkg.ImportPath] = pkg
		for _, path := range pkg.Imports {
			g.importers[path] = append(g.importers[path], pkg.ImportPath)
		}
	}
}

// ListTestDependencies returns pkg and the other packages that its test binary links, apart from
// the standard library. It reports false if one of them is not in the graph.
func (g *Graph) ListTestDependencies(pkg *Package) (packages []*Package, isComplete bool) {
	seen := map[string]bool{}
	for queue := slices.Concat([]string{pkg.ImportPath}, pkg.TestImports, pkg.XTestImports); len(queue) > 0; queue = queue[1:] {
		dependency := g.ByPath[queue[0]]
		switch {
		case seen[queue[0]] || queue[0] == "C":
		case dependency == nil && !g.tool.IsStandard(queue[0]):
			return nil, false
		case dependency != nil && !dependency.Standard:
			packages, queue = append(packages, dependency), append(queue, dependency.Imports...)
		}
		seen[queue[0]] = true
	}
	return packages, true
}

// Dependents returns the packages that import the ones given, at any depth, with the
// number of imports between them. Those given are at distance 0.
func (g *Graph) Dependents(paths ...string) map[string]int {
	distance := map[string]int{}
	for _, path := range paths {
		distance[path] = 0
	}
	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		for _, importer := range g.importers[queue[0]] {
			if _, seen := distance[importer]; !seen {
				distance[importer] = distance[queue[0]] + 1
				queue = append(queue, importer)
			}
		}
	}
	return distance
}

// DependentTests is [Graph.Dependents] for the test binaries of the main modules.
func (g *Graph) DependentTests(paths ...string) map[*Package]int {
	dependents, tests := g.Dependents(paths...), map[*Package]int{}
	for _, pkg := range g.Main {
		if len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) == 0 {
			continue
		}
		nearest, linked := dependents[pkg.ImportPath]
		for _, path := range slices.Concat(pkg.TestImports, pkg.XTestImports) {
			if distance, ok := dependents[path]; ok && (!linked || distance+1 < nearest) {
				nearest, linked = distance+1, true
			}
		}
		if linked {
			tests[pkg] = nearest
		}
	}
	return tests
}
