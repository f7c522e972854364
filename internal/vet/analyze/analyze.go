// Package analyze runs go/analysis passes over a build without compiling it.
//
// A package is type-checked against the export data of its imports, as under go
// vet, so results do not depend on what was cached. The export data of a
// dependency comes from its declarations alone. A package is analyzed again only
// when its files, or the types or facts of its imports, have changed.
package analyze

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/rule"
)

// A Config selects the analyzers to run.
type Config struct {
	// Root is the directory to which file names are relative.
	Root string
	// PassesFor returns the passes for the packages of one module. Dependencies
	// with directives get those of the build's first module.
	PassesFor func(moduleDirectory string) Passes
	Store     Store
	// ProgramKey identifies the code of the analyzers and of the type checker.
	ProgramKey cache.Key
	// WorkerCount is the number of packages that are analyzed at once.
	WorkerCount int
	// OnPackageDone, if set, is called concurrently, once for each of the build's own packages.
	OnPackageDone func()
}

// A Store caches export data and results. It must be safe for concurrent use.
type Store interface {
	Get(cache.Key) ([]byte, bool)
	Put(cache.Key, []byte)
}

// Passes are the analyzers to run on a package.
type Passes struct {
	// Reporters have their diagnostics stored, and Summaries their results.
	Reporters, Summaries []*analysis.Analyzer
	// Key identifies the analyzers and their settings.
	Key cache.Key
}

func (p Passes) listAnalyzers() []*analysis.Analyzer { return slices.Concat(p.Reporters, p.Summaries) }

// A Result is what the passes found in one of the build's own packages.
type Result struct {
	rule.Package
	Diagnostics []Diagnostic
	// Errors say why the package, or one that it imports, did not load.
	Errors Errors
	// IsAnalyzed is set if every pass ran. A package is analyzed despite errors
	// in its imports, whose declarations then have invalid types.
	IsAnalyzed bool
	// UnresolvedNames is the package's part of [rule.Project.UnresolvedNames].
	UnresolvedNames []string
	// HasEvalTests is set for a package together with its tests. Its other files have a Result of their own.
	HasEvalTests bool
	// FailedEvalTests are the absolute paths of the tests that run an eval, if there are Errors.
	FailedEvalTests []string
}

// AddTo adds the package to project.
func (r *Result) AddTo(project *rule.Project) {
	if r.HasEvalTests {
		return
	}
	if r.IsAnalyzed {
		project.Packages = append(project.Packages, &r.Package)
	}
	if len(r.Errors) > 0 {
		project.MarkPartial(r.UnresolvedNames)
		project.HasUnanalyzedCode = project.HasUnanalyzedCode || !r.IsAnalyzed
	}
}

// A Diagnostic is an [analysis.Diagnostic] that is independent of a file set.
type Diagnostic struct {
	Rule string
	rule.Diagnostic
	// Fix is the edits of its first suggested fix.
	Fix []Edit
}

// Run analyzes the listed build's own packages.
func Run(ctx context.Context, listing *Listing, config Config) ([]Result, error) {
	g := newGraph(ctx, listing, config)
	if err := g.findAnnotatedDependencies(); err != nil {
		return nil, err
	}
	// A package that uses cgo asks for these while it holds a worker, so they must not need one.
	for _, path := range cgoImports {
		if n := g.nodesByID[path]; n != nil {
			n.result()
		}
	}
	ownNodes := slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return !n.isOwn })
	results := make([]Result, len(ownNodes))
	var group sync.WaitGroup
	for i, n := range ownNodes {
		group.Go(func() {
			results[i] = g.newResult(n)
			if config.OnPackageDone != nil {
				config.OnPackageDone()
			}
		})
	}
	group.Wait()
	return results, ctx.Err()
}

func (g *graph) newResult(n *node) Result {
	result := n.result()
	var failedEvalTests []string
	if hasEvalTests(n.Package) && len(result.errors) > 0 {
		failedEvalTests = g.listEvalTestPaths(n)
	}
	return Result{
		Path: n.PkgPath, Name: n.Name, Dir: g.relativePath(n.Dir), Module: moduleOf(n).Path,
		Imports: listImportPaths(n.Package), Summaries: result.Summaries,
		Diagnostics: result.Diagnostics, Errors: result.errors,
		IsAnalyzed: result.IsAnalyzed, UnresolvedNames: result.UnresolvedNames,
		HasEvalTests: hasEvalTests(n.Package), FailedEvalTests: failedEvalTests,
	}
}
