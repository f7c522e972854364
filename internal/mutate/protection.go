package mutate

import (
	"context"
	"maps"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
)

// reasonDestructive is the status reason of a mutant that a test reaches and that static protection does not run.
const reasonDestructive = "could remove or overwrite files, or signal processes"

func (r *moduleRun) getProtection() mutationreport.Protection {
	switch {
	case r.isConfined:
		return mutationreport.KernelProtection
	case r.moduleSettings.Mutate.Destructive:
		return mutationreport.NoProtection
	}
	return mutationreport.StaticProtection
}

// addAnalyzedPackages returns targets and, under static protection, the other packages of the
// module that can be linked with one, since a mutated value may reach a destructive call in any of them.
func (r *moduleRun) addAnalyzedPackages(ctx context.Context, targets []*gotool.Package) ([]*gotool.Package, error) {
	var targetPaths []string
	for _, target := range targets {
		targetPaths = append(targetPaths, target.ImportPath)
	}
	if len(targets) == 0 || r.getProtection() != mutationreport.StaticProtection {
		return targets, nil
	}
	if err := r.graph.Widen(ctx); err != nil {
		return nil, err
	}
	roots := slices.Collect(maps.Keys(r.graph.Dependents(targetPaths...)))
	for pkg := range r.graph.DependentTests(targetPaths...) {
		roots = slices.Concat(roots, []string{pkg.ImportPath}, pkg.TestImports, pkg.XTestImports)
	}
	isLinked := collectImports(r.graph, roots)
	for _, pkg := range r.graph.Main {
		if isLinked[pkg.ImportPath] && !slices.Contains(targetPaths, pkg.ImportPath) && pkg.Err() == nil && len(pkg.Sources()) > 0 {
			targets = append(targets, pkg)
		}
	}
	return targets, nil
}
