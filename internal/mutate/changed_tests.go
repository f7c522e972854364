package mutate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/revision"
	"github.com/evalvet/evalvet/internal/mutate/runner"
)

// A change can weaken a test without touching the code that it covers. To find that, a nested
// session restores the merge base in its sandbox, and runs the base's versions of the changed tests
// against the mutants of the code that they link. The mutants that those kill are then tested again,
// and the report keeps only the ones that are no longer detected.

// A baseRevision makes a session test the merge base.
type baseRevision struct {
	// overrides turn a copy of the working tree into the base.
	overrides map[string][]byte
	// testsByDir holds the names of the tests to run, by the directory of their package.
	testsByDir map[string][]string
	// change and comparison locate the base's code in the working tree.
	change     *change.Change
	comparison *revision.Comparison
	// lostKills, if not nil, limits the session to the mutants with these IDs, and makes it confirm their kills.
	lostKills map[string]bool
}

// A baseKill is a mutant that a changed test killed in the base.
type baseKill struct {
	runner.Result
	// id is the mutant's ID in the base.
	id string
	// entry is the current mutant in the report. It is nil if the change has removed or edited its code.
	entry *mutationreport.Mutant
}

// compareChangedTests tests the mutants that the changed tests killed in the base, except those on the new lines of changedFiles.
func (s *session) compareChangedTests(ctx context.Context, changedFiles map[string]change.File) error {
	if s.ID != "" {
		return nil
	}
	testsByDir, err := s.findWeakenedTests(ctx)
	if err != nil || len(testsByDir) == 0 {
		return err
	}
	summary := &mutationreport.ChangedTests{}
	for _, dir := range slices.Sorted(maps.Keys(testsByDir)) {
		summary.Count += len(testsByDir[dir])
		fmt.Fprintf(s.digest, "%q %q\n", s.formatPath(dir), testsByDir[dir])
	}
	s.report.Run.ChangedTests = summary
	if s.List {
		return nil
	}
	base, err := s.readBaseRevision(ctx, testsByDir)
	if err != nil {
		return err
	}
	if s.Progress != nil {
		fmt.Fprintf(s.Progress, "mutate: finding what the changed tests (%d) killed in the base\n", summary.Count)
	}
	if s.baseKills, err = s.findBaseKills(ctx, base); err != nil {
		return err
	}
	s.pass = comparisonPass
	s.unlistedFiles, s.diffs, s.OnTestsPassed = map[string]change.File{}, nil, nil
	for key := range s.baseKills {
		s.unlistedFiles[key.path] = changedFiles[key.path]
	}
	if len(s.unlistedFiles) == 0 {
		return nil
	}
	if err := s.testSelectedFiles(ctx); err != nil {
		return err
	}
	return s.confirmLostKills(ctx, base)
}

// confirmLostKills removes the undetected mutants from the report whose single failure in the base does not recur,
// as in code that a test reaches only in some runs.
func (s *session) confirmLostKills(ctx context.Context, base *baseRevision) error {
	base.lostKills = map[string]bool{}
	isUnconfirmed := map[*mutationreport.Mutant]bool{}
	for _, kill := range s.baseKills {
		if !kill.IsConfirmed && kill.entry != nil && (kill.entry.Status == runner.Survived || kill.entry.Status == runner.NoCoverage) {
			base.lostKills[kill.id], isUnconfirmed[kill.entry] = true, true
		}
	}
	if len(base.lostKills) == 0 {
		return nil
	}
	uncomparedCount := len(s.report.Run.ChangedTests.NotCompared)
	confirmedKills, err := s.findBaseKills(ctx, base)
	// A test that could not run again has refuted nothing.
	if err != nil || len(s.report.Run.ChangedTests.NotCompared) > uncomparedCount {
		return err
	}
	for key := range confirmedKills {
		if kill := s.baseKills[key]; kill != nil {
			delete(isUnconfirmed, kill.entry)
		}
	}
	s.report.DeleteMutants(func(m *mutationreport.Mutant) bool { return isUnconfirmed[m] })
	return nil
}

func (s *session) readBaseRevision(ctx context.Context, testsByDir map[string][]string) (*baseRevision, error) {
	base := &baseRevision{overrides: map[string][]byte{}, testsByDir: testsByDir, change: s.Change, comparison: s.comparison}
	var oldPaths []string
	for _, file := range s.Change.Files {
		if file.Path != file.OldPath {
			base.overrides[s.Change.Abs(file.Path)] = nil
		}
		if file.OldPath != "" {
			oldPaths = append(oldPaths, file.OldPath)
		}
	}
	contents, err := s.Change.ReadBase(ctx, oldPaths)
	for name, content := range contents {
		base.overrides[s.Change.Abs(name)] = append([]byte{}, content...) // nil would omit an empty file
	}
	return base, err
}

// mayHaveMoved reports whether the file at buildPath is a changed one of the base. Whether its code is in scope then depends on where that is now.
func (r *moduleRun) mayHaveMoved(buildPath string) bool {
	return r.pass == basePass && r.base.overrides[r.sandbox.RestorePaths(buildPath)] != nil
}

// findBaseKills runs a session on base, which adds the tests that it cannot compare to the report of s.
func (s *session) findBaseKills(ctx context.Context, base *baseRevision) (map[mutantKey]*baseKill, error) {
	options := s.Options
	options.Change, options.OnTestsPassed = nil, nil
	nested := &session{
		Options:  options,
		settings: s.settings, patterns: s.patterns, isConfined: s.isConfined, digest: sha256.New(),
		report: mutationreport.New(mutationreport.Run{ChangedTests: s.report.Run.ChangedTests}), pass: basePass, base: base,
		baseKills: map[mutantKey]*baseKill{},
	}
	return nested.baseKills, nested.runBaseModules(ctx)
}

func (s *session) runBaseModules(ctx context.Context) error {
	pending := maps.Clone(s.base.testsByDir)
	for len(pending) > 0 {
		moduleDir := gomodule.FindRoot(slices.Min(slices.Collect(maps.Keys(pending))))
		// From the working directory, a workspace's modules are tested together.
		r, err := s.newModuleRun(ctx, s.Dir)
		if err != nil || !slices.Contains(r.moduleDirs, moduleDir) {
			r, err = s.newModuleRun(ctx, moduleDir)
		}
		if err != nil {
			return err
		}
		r.baseTests = map[string][]string{}
		for dir, tests := range pending {
			if root := gomodule.FindRoot(dir); root == moduleDir || slices.Contains(r.moduleDirs, root) {
				r.baseTests[dir] = tests
				delete(pending, dir)
			}
		}
		err = r.run(ctx)
		if ctx.Err() != nil {
			r.addUncomparedTests(slices.Concat(slices.Collect(maps.Values(s.base.testsByDir))...), "the run was stopped")
			return context.Cause(ctx)
		}
		// Tests that do not build in the base killed nothing there, and the change may be what fixes them.
		if err != nil {
			firstLine, _, _ := strings.Cut(err.Error(), "\n")
			r.addUncomparedTests(slices.Concat(slices.Collect(maps.Values(r.baseTests))...), firstLine)
		}
	}
	return nil
}

func (s *session) addUncomparedTests(tests []string, reason string) {
	summary := s.report.Run.ChangedTests
	if line := strings.Join(slices.Sorted(slices.Values(tests)), ", ") + ": " + reason; !slices.Contains(summary.NotCompared, line) {
		summary.NotCompared = append(summary.NotCompared, line)
	}
}

// listBaseTestPackages returns the packages that have r.baseTests.
func (r *moduleRun) listBaseTestPackages() []*gotool.Package {
	return slices.DeleteFunc(slices.Clone(r.graph.Main), func(pkg *gotool.Package) bool { return len(r.baseTests[r.sandbox.RestorePaths(pkg.Dir)]) == 0 })
}

// findLinkedPackages returns the import paths of the packages that the test binaries of r.baseTests link.
func (r *moduleRun) findLinkedPackages() map[string]bool {
	var queue []string
	for _, pkg := range r.listBaseTestPackages() {
		queue = slices.Concat(queue, []string{pkg.ImportPath}, pkg.TestImports, pkg.XTestImports)
	}
	return collectImports(r.graph, queue)
}

// collectImports returns importPaths and the packages that they import, directly or not.
func collectImports(graph *gotool.Graph, importPaths []string) map[string]bool {
	isImported := map[string]bool{}
	for queue := slices.Clone(importPaths); len(queue) > 0; queue = queue[1:] {
		if pkg := graph.ByPath[queue[0]]; pkg != nil && !isImported[pkg.ImportPath] {
			isImported[pkg.ImportPath], queue = true, append(queue, pkg.Imports...)
		}
	}
	return isImported
}

// testBaseMutants runs r.baseTests against mutants, and records the kills.
func (r *moduleRun) testBaseMutants(ctx context.Context, mutants []*mutant.Mutant) error {
	for _, dir := range slices.Sorted(maps.Keys(r.baseTests)) {
		if !slices.ContainsFunc(r.graph.Main, func(pkg *gotool.Package) bool { return r.sandbox.RestorePaths(pkg.Dir) == dir }) {
			r.addUncomparedTests(r.baseTests[dir], r.formatPath(dir)+" is in another module in the base, or is not built with these tags")
		}
	}
	keys := r.generateBaseKeys(mutants)
	// The mutants are not known in advance, so a shard takes them by ID and not by index.
	mutants = slices.DeleteFunc(mutants, func(m *mutant.Mutant) bool {
		// A build for each constant of every linked package would cost more than all the rest.
		isTooCostly := len(m.Switches) == 0 && r.baseTests[r.sandbox.RestorePaths(m.File.Package.Dir)] == nil
		isNeeded := len(keys[m]) > 0 && (r.base.lostKills == nil || r.base.lostKills[m.ID])
		return isTooCostly || !isNeeded || m.IgnoreReason != "" || m.IsDestructive || !r.Shard.Contains(int(sha256.Sum256([]byte(m.ID))[0]))
	})
	tests := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(r.baseTests))...))))
	topLevelPattern, subtestPattern, hasSubtests := strings.Cut(r.tool.Flags.Run, "/")
	if userSelection, err := regexp.Compile(topLevelPattern); err == nil {
		tests = slices.DeleteFunc(tests, func(name string) bool { return !userSelection.MatchString(name) })
	}
	for len(tests) > 0 && len(mutants) > 0 {
		r.tool.Flags.Run = "^(" + strings.Join(tests, "|") + ")$"
		if hasSubtests {
			r.tool.Flags.Run += "/" + subtestPattern
		}
		results, err := r.runJob(ctx, mutants)
		if err == nil {
			r.recordBaseKills(mutants, results, keys)
			return nil
		}
		// A test that fails on the base killed nothing there. The others still count.
		baseline, ok := errors.AsType[*runner.BaselineError](err)
		if !ok || !slices.ContainsFunc(baseline.Tests, func(name string) bool { return slices.Contains(tests, name) }) {
			return err
		}
		r.addUncomparedTests(baseline.Tests, "fails in the base, or needs other tests to run first")
		tests = slices.DeleteFunc(tests, func(name string) bool { return slices.Contains(baseline.Tests, name) })
	}
	return nil
}

// generateBaseKeys returns the keys that each of mutants may have in the working tree. A mutant has none if its declaration was deleted, or is now out of scope.
func (r *moduleRun) generateBaseKeys(mutants []*mutant.Mutant) map[*mutant.Mutant][]mutantKey {
	keys, renamed, unrenamed := map[*mutant.Mutant][]mutantKey{}, keyGenerator{}, keyGenerator{}
	for _, m := range mutants {
		name := makeRelative(r.base.change.Abs("."), r.sandbox.RestorePaths(m.File.Path))
		successor := r.base.comparison.FindSuccessor(name, m.File.Offset(m.Pos))
		if path := r.base.change.Abs(successor.Path); successor.Path != "" && r.findOmissionReason(path) == "" {
			// Renames are known only by name, so they may not apply to this code.
			keys[m] = append(renamed.generateKeys(m, path, successor), unrenamed.generateKeys(m, path, revision.Successor{})...)
		}
	}
	return keys
}

func (r *moduleRun) recordBaseKills(mutants []*mutant.Mutant, results []runner.Result, keys map[*mutant.Mutant][]mutantKey) {
	for i, m := range mutants {
		// A timeout does not depend on assertions.
		if results[i].Status != runner.Killed {
			continue
		}
		kill := &baseKill{Result: results[i], id: m.ID}
		for _, key := range keys[m] {
			r.baseKills[key] = kill
		}
	}
}
