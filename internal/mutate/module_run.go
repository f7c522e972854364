package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/runner"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
	"github.com/evalvet/evalvet/internal/settings"
)

// A moduleRun mutates what the go command loads from one directory: a module, or the modules of a workspace.
type moduleRun struct {
	*session
	dir string
	// moduleSettings is the settings file that is nearest to dir.
	moduleSettings settings.File
	tool           *gotool.Go
	layout         layout
	// moduleDirs are the directories of the modules that go test ./... covers.
	moduleDirs []string
	// isOutsideWorkspace is set for a module that the enclosing go.work does not use.
	isOutsideWorkspace bool
	// isLast is set if no other moduleRun adds to the report after this one.
	isLast bool

	printer *progressPrinter
	sandbox *sandbox.Sandbox
	graph   *gotool.Graph
	// affectedTests are the packages whose tests must pass, if [Options.OnTestsPassed] is set.
	affectedTests []*gotool.Package
	// selectedFiles holds the files to mutate, by their paths in the build copy.
	selectedFiles map[string]change.File
	// matchedKills holds the elements of baseKills by current mutant.
	matchedKills map[*mutant.Mutant]*baseKill
	// baseTests is the part of base.testsByDir that is in these modules.
	baseTests map[string][]string
}

func (s *session) newModuleRun(ctx context.Context, dir string) (r *moduleRun, err error) {
	r = &moduleRun{session: s, dir: dir, selectedFiles: map[string]change.File{}, matchedKills: map[*mutant.Mutant]*baseKill{}}
	if r.moduleSettings, err = settings.Load(dir); err != nil {
		return nil, err
	}
	tags, testFlags := slices.Concat(r.moduleSettings.Tags, s.Tags), slices.Concat(r.moduleSettings.Mutate.TestFlags, s.TestFlags)
	if r.tool, err = gotool.New(ctx, dir, tags, testFlags); err != nil {
		return nil, err
	}
	if r.layout, err = readLayout(r.tool.Env); err != nil {
		return nil, err
	}
	moduleDir := filepath.Dir(r.tool.Env.GOMOD)
	r.isOutsideWorkspace = r.tool.Env.GOMOD != "" && !slices.Contains(r.layout.modules, moduleDir)
	if r.isOutsideWorkspace {
		// The go command refuses to test such a module in workspace mode.
		r.tool.Env.GOWORK = ""
		if r.layout, err = readLayout(r.tool.Env); err != nil {
			return nil, err
		}
	}
	r.moduleDirs = slices.DeleteFunc(slices.Clone(r.layout.modules), func(other string) bool {
		return other != moduleDir && !sandbox.Contains(dir, other)
	})
	return r, nil
}

// run adds the mutants of the modules and their results to the report.
func (r *moduleRun) run(ctx context.Context) (err error) {
	prefix := "mutate: "
	if r.pass == basePass {
		prefix += "in the base: "
	}
	r.printer = startProgressPrinter(cmp.Or(r.Progress, io.Discard), prefix)
	defer r.printer.stop()
	if r.sandbox, err = sandbox.New(ctx, r.newSandboxConfig()); err != nil {
		return err
	}
	if err = r.runInSandbox(ctx); err != nil {
		err = r.explainError(err)
	}
	return errors.Join(err, r.sandbox.Close())
}

func (r *moduleRun) runInSandbox(ctx context.Context) error {
	packages, err := r.loadPackages(ctx)
	if err != nil && r.dir != r.Dir {
		return fmt.Errorf("loading the module in %s: %w", r.formatPath(r.dir), err)
	}
	if err != nil {
		return err
	}
	mutants, err := r.findMutants(ctx, packages)
	if err != nil {
		return err
	}
	if r.pass == basePass {
		return r.testBaseMutants(ctx, mutants)
	}
	if r.pass == selectionPass {
		r.updateFingerprint(mutants)
	}
	var testable []*mutant.Mutant
	entries := map[*mutant.Mutant]*mutationreport.Mutant{}
	for _, m := range mutants {
		r.mutantCount++
		// A shard has selected its part of the base's kills already.
		if r.pass == selectionPass && !r.Shard.Contains(r.mutantCount-1) {
			continue
		}
		entries[m] = r.addReportEntry(m)
		if r.pass == comparisonPass {
			entries[m].KilledInBaseBy = cmp.Or(r.matchedKills[m].KilledBy, "a test")
			r.matchedKills[m].entry = entries[m]
		}
		if m.IgnoreReason == "" {
			testable = append(testable, m)
		}
	}
	// The runner expects the mutants of a package, and of a file, to be adjacent.
	slices.SortStableFunc(testable, func(a, b *mutant.Mutant) int {
		return cmp.Or(cmp.Compare(a.File.Package.ImportPath, b.File.Package.ImportPath), cmp.Compare(a.File.Path, b.File.Path))
	})
	r.report.Sort()
	if r.OnTestsPassed != nil {
		return r.testWithAffectedPackages(ctx, testable, entries)
	}
	if r.List || len(testable) == 0 {
		return nil
	}
	return r.testMutants(ctx, testable, entries)
}

// loadPackages type-checks the packages that have files to mutate, in the build copy.
func (r *moduleRun) loadPackages(ctx context.Context) (packages []*load.Package, err error) {
	tempDir, err := r.sandbox.MkdirTemp()
	if err != nil {
		return nil, err
	}
	r.tool = r.tool.InCopy(r.sandbox.BuildPath, tempDir)
	targets, err := r.selectTargets(ctx)
	if err != nil {
		return nil, err
	}
	targets, err = r.addAnalyzedPackages(ctx, targets)
	if err != nil {
		return nil, err
	}
	err = r.graph.AddTestImports(ctx, func() (err error) {
		packages, err = load.Packages(ctx, r.tool, r.graph, targets)
		return err
	})
	return packages, err
}

// testMutants runs the tests against mutants, and stores each result in the mutant's element of entries.
func (r *moduleRun) testMutants(ctx context.Context, mutants []*mutant.Mutant, entries map[*mutant.Mutant]*mutationreport.Mutant) error {
	results, err := r.runJob(ctx, mutants)
	for i, result := range results {
		entry := entries[mutants[i]]
		entry.Status, entry.Reason, entry.CoveredBy = result.Status, result.Reason, result.CoveredBy
		if result.Status == runner.Ignored {
			entry.Reason = reasonDestructive
		}
		if result.KilledBy != "" {
			entry.KilledBy = []string{result.KilledBy}
		}
	}
	return err
}

// runJob returns a result for each of mutants.
func (r *moduleRun) runJob(ctx context.Context, mutants []*mutant.Mutant) ([]runner.Result, error) {
	job := runner.Job{
		Tool: r.tool, Graph: r.graph, Sandbox: r.sandbox, Mutants: mutants, RequiredTests: r.affectedTests,
		Workers: r.Workers, MaxIOWorkers: r.Workers, Progress: new(runner.Progress),
		Timeout:     time.Duration(cmp.Or(r.Timeout, r.moduleSettings.Mutate.Timeout)),
		SharesFiles: !sandbox.IsConfined() || len(r.moduleSettings.Mutate.WritablePaths) > 0,
	}
	// The results for a change, or for one mutant, are always confirmed.
	if r.Change == nil && r.pass != basePass && r.ID == "" {
		job.CanPass, job.AllowsSharedRuns = r.canPass, true
	}
	if r.pass == basePass {
		job.KillerPackages = r.listBaseTestPackages()
	} else {
		job.OnSurvivor = func(m *mutant.Mutant) { r.printer.printSurvivor(r.report, m.ID) }
	}
	if r.pass == basePass && r.base.lostKills == nil {
		// The base only supplies candidates, so its kills need no rerun yet, and its timeouts need not run to the full limit.
		job.CanPass = func(int, int) bool { return false }
	}
	if r.pass == comparisonPass {
		job.EarlierKills = map[*mutant.Mutant]runner.Result{}
		for _, m := range mutants {
			job.EarlierKills[m] = r.matchedKills[m].Result
		}
	}
	if !r.NoCache {
		job.Cache = cache.Open("mutate")
	}
	if r.Workers == 0 {
		cpuCount := runtime.GOMAXPROCS(0)
		job.Workers, job.MaxIOWorkers = cpuCount, min(4*cpuCount, max(32, cpuCount))
	}
	r.report.Run.Protection = r.getProtection()
	withheld := r.sandbox.WithheldCredentials
	r.report.Run.Withheld = slices.Compact(slices.Sorted(slices.Values(append(r.report.Run.Withheld, withheld...))))

	r.printer.startJob(job.Progress, len(mutants))
	return runner.Run(ctx, job)
}

// canPass reports whether the gate may pass if the run adds the given counts of mutants to the report.
func (r *moduleRun) canPass(detectedCount, undetectedCount int) bool {
	counts := r.report.Counts()
	detectedCount, scoredCount := counts.Detected()+detectedCount, counts.Scored()+detectedCount+undetectedCount
	// Below 100%, the mutants of other modules or shards can still raise the score.
	mayRise := r.report.Run.MinScore < 100 && (!r.isLast || r.Shard.Count > 0)
	return mayRise || 100*float64(detectedCount) >= r.report.Run.MinScore*float64(scoredCount)
}
