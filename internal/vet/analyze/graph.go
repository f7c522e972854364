package analyze

import (
	"context"
	"go/types"
	"maps"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/evalvet/evalvet/internal/cache"
)

// A graph is the import graph of one build.
type graph struct {
	*Listing
	Config
	ctx context.Context

	nodes     []*node // Imports precede their importers.
	nodesByID map[string]*node

	// environmentKey identifies the program and all that decides which files are built.
	environmentKey cache.Key
	workers        *workerPool
	declarations   *declarationChecker
}

// A node is one package. Its function fields are memoized.
type node struct {
	*packages.Package
	imports []*node
	isOwn   bool
	// hasDirectives marks a dependency that is analyzed for its facts.
	hasDirectives bool
	isImported    bool

	// sourceKey identifies its files and those of its transitive imports.
	sourceKey    func() (cache.Key, error)
	result       func() *packageResult
	exportData   func() ([]byte, error)
	declarations func() (*types.Package, error)
}

func newGraph(ctx context.Context, listing *Listing, config Config) *graph {
	g := &graph{Listing: listing, Config: config, ctx: ctx, nodesByID: map[string]*node{}, workers: newWorkerPool(config.WorkerCount)}
	g.declarations = newDeclarationChecker(g)
	env := listing.Environment
	g.environmentKey = cache.NewHasher(env.Version, env.OS, env.Arch, env.Experiment, env.CgoEnabled).
		Key(config.ProgramKey).Strings(listing.BuildContext().BuildTags...).Sum()
	for _, directory := range listing.Modules {
		registerFacts(config.PassesFor(directory).listAnalyzers())
	}
	for pkg := range packages.Postorder(listing.Roots) {
		n := &node{Package: pkg, isOwn: listing.isOwn(pkg)}
		for _, path := range listImportPaths(pkg) {
			imported := g.nodesByID[pkg.Imports[path].ID]
			imported.isImported = true
			n.imports = append(n.imports, imported)
		}
		n.sourceKey = sync.OnceValues(func() (cache.Key, error) { return g.hashSources(n) })
		n.result = sync.OnceValue(func() *packageResult { return g.computeResult(n) })
		n.exportData = sync.OnceValues(func() ([]byte, error) { return g.loadExportData(n) })
		n.declarations = sync.OnceValues(func() (*types.Package, error) { return g.declarations.checkPackage(n) })
		g.nodes = append(g.nodes, n)
		g.nodesByID[pkg.ID] = n
	}
	return g
}

func (g *graph) selectPasses(n *node) Passes {
	if n.isOwn && n.Module != nil {
		return g.PassesFor(n.Module.Dir)
	}
	return g.PassesFor(g.Modules[0])
}

// hasIncompleteImports reports whether a transitive import of n has errors.
func (n *node) hasIncompleteImports() bool {
	return slices.ContainsFunc(n.imports, func(imported *node) bool { return len(imported.result().errors) > 0 })
}

func listImportPaths(pkg *packages.Package) []string { return slices.Sorted(maps.Keys(pkg.Imports)) }

func moduleOf(n *node) *analysis.Module {
	if n.Module == nil {
		return &analysis.Module{Path: "std", Main: n.isOwn}
	}
	module := &analysis.Module{Path: n.Module.Path, Version: n.Module.Version, Main: n.Module.Main}
	if n.Module.GoVersion != "" {
		module.GoVersion = "go" + n.Module.GoVersion
	}
	return module
}
