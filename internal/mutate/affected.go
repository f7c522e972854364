package mutate

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
	"github.com/evalvet/evalvet/internal/settings"
)

// listChangedPaths returns the absolute old and new paths of the changed files.
func (s *session) listChangedPaths() []string {
	var paths []string
	for _, file := range s.Change.Files {
		for _, name := range []string{file.OldPath, file.Path} {
			if name != "" && path.Base(name) != settings.FileName {
				paths = append(paths, s.Change.Abs(name))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// findAffectedModules returns the directories of the requested modules whose tests the change may
// affect: those that contain a changed file, or that build with the local copy of one that does.
func (s *session) findAffectedModules(ctx context.Context) ([]string, error) {
	changedPaths := s.listChangedPaths()
	if len(changedPaths) == 0 {
		return nil, nil
	}
	files, err := change.ListFiles(ctx, s.Dir)
	if err != nil {
		return nil, err
	}
	candidates := map[string]bool{gomodule.FindRoot(s.Dir): true}
	addCandidate := func(dir string) {
		if _, isKnown := candidates[dir]; !isKnown {
			candidates[dir] = s.findOmissionReason(filepath.Join(dir, "go.mod")) == ""
		}
	}
	for _, name := range files {
		if path.Base(name) == "go.mod" {
			addCandidate(filepath.Join(s.Dir, path.Dir(name)))
		}
	}
	isChanged, affectsAll := map[string]bool{}, false
	for _, changed := range changedPaths {
		moduleDir := gomodule.FindRoot(filepath.Dir(changed))
		addCandidate(moduleDir)
		// The tests of an enclosing module may use a nested one as a fixture.
		for dir := moduleDir; dir != "" && !isChanged[dir]; dir = gomodule.FindRoot(filepath.Dir(dir)) {
			isChanged[dir] = true
		}
		affectsAll = affectsAll || moduleDir == "" && filepath.Ext(changed) != ".md" || strings.HasPrefix(filepath.Base(changed), "go.work")
	}
	var affected []string
	for _, dir := range slices.Sorted(maps.Keys(candidates)) {
		if dir == "" || !candidates[dir] {
			continue
		}
		// A module that cannot be read fails later, with the go command's message, if it is affected.
		l, _ := readLayout(gotool.Env{GOMOD: filepath.Join(dir, "go.mod"), GOWORK: gomodule.FindWorkspace(dir)})
		usesChangedModule := slices.ContainsFunc(slices.Concat(l.modules, l.replaced), func(other string) bool { return isChanged[other] })
		if affectsAll || isChanged[dir] || usesChangedModule {
			affected = append(affected, dir)
		}
	}
	return affected, nil
}

// testWithAffectedPackages is testMutants for a run that also requires the affected tests to pass.
func (r *moduleRun) testWithAffectedPackages(ctx context.Context, mutants []*mutant.Mutant, entries map[*mutant.Mutant]*mutationreport.Mutant) (err error) {
	r.affectedTests, err = r.findAffectedTests(ctx)
	if err != nil || len(mutants)+len(r.affectedTests) == 0 {
		return err
	}
	if err := r.testMutants(ctx, mutants, entries); err != nil {
		return err
	}
	var importPaths []string
	for _, pkg := range r.affectedTests {
		importPaths = append(importPaths, pkg.ImportPath)
	}
	r.OnTestsPassed(importPaths)
	return nil
}

// findAffectedTests returns the packages whose tests the change may affect: the requested ones,
// and any that a change to the requested ones affects.
func (r *moduleRun) findAffectedTests(ctx context.Context) ([]*gotool.Package, error) {
	if err := r.graph.Widen(ctx); err != nil {
		return nil, err
	}
	isRequested := func(buildDir string) bool {
		_, matches := r.patterns.matchDirectory(r.sandbox.RestorePaths(buildDir))
		return matches || len(r.patterns.importPatterns) > 0
	}
	var inside, outside []string
	for _, changed := range r.listChangedPaths() {
		if buildPath := r.sandbox.BuildPath(changed); isRequested(filepath.Dir(buildPath)) {
			inside = append(inside, buildPath)
		} else {
			outside = append(outside, buildPath)
		}
	}
	analysis := &impactAnalysis{graph: r.graph, sources: map[string][]byte{}}
	fromInside, fromOutside := analysis.findTests(inside), analysis.findTests(outside)
	return slices.DeleteFunc(slices.Clone(r.graph.Main), func(pkg *gotool.Package) bool {
		isAffected := fromInside[pkg] || fromOutside[pkg] && isRequested(pkg.Dir)
		return !isAffected || len(pkg.Tests()) == 0
	}), nil
}

// An impactAnalysis maps changed files to the tests that may behave differently. Imports decide for
// compiled files. For files that tests may read, it errs toward running a test.
type impactAnalysis struct {
	graph *gotool.Graph
	// sources caches file contents by path.
	sources map[string][]byte
}

func (a *impactAnalysis) findTests(changedPaths []string) map[*gotool.Package]bool {
	affected := map[*gotool.Package]bool{}
	if len(changedPaths) == 0 {
		return affected
	}
	importPaths := a.findRecompiledPackages(changedPaths)
	changesCode := len(importPaths) > 0
	for _, pkg := range a.graph.Main {
		// A test runs in its package's directory, so it reaches the files below by relative paths.
		containsChange := slices.ContainsFunc(changedPaths, func(changed string) bool {
			isPackageFile := filepath.Ext(changed) == ".go" && !strings.Contains(filepath.ToSlash(changed), "/testdata/")
			return filepath.Dir(changed) == pkg.Dir || !isPackageFile && sandbox.Contains(pkg.Dir, changed)
		})
		affected[pkg] = containsChange || slices.ContainsFunc(changedPaths, isModuleFile) || a.mayUse(pkg.Tests(), pkg.Dir, changedPaths, changesCode)
		// A helper package may find fixtures or build programs for the tests that import it.
		if a.mayUse(pkg.Sources(), pkg.Dir, changedPaths, changesCode) || containsChange && a.containsAny(pkg.Sources(), "runtime.Caller") {
			importPaths = append(importPaths, pkg.ImportPath)
		}
	}
	for pkg := range a.graph.DependentTests(importPaths...) {
		affected[pkg] = true
	}
	return affected
}

// isModuleFile reports whether path selects the versions of dependencies.
func isModuleFile(path string) bool {
	isFixture := strings.Contains(filepath.ToSlash(path), "/testdata/")
	return !isFixture && slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"}, filepath.Base(path))
}

var compiledFile = regexp.MustCompile(`\.(go|c|cc|cpp|cxx|m|h|hh|hpp|hxx|f|F|for|f90|s|S|sx|swig|swigcxx|syso)$`)

// findRecompiledPackages returns the import paths of the packages that compile or embed a changed file.
func (a *impactAnalysis) findRecompiledPackages(changedPaths []string) []string {
	var importPaths []string
	compiledDirs, modulePaths := map[string]bool{}, map[string]string{}
	for _, changed := range changedPaths {
		if compiledFile.MatchString(changed) && !strings.HasSuffix(changed, "_test.go") {
			compiledDirs[filepath.Dir(changed)] = true
		}
	}
	for _, pkg := range a.graph.ByPath {
		if pkg.Module == nil {
			continue
		}
		modulePaths[pkg.Module.Dir] = pkg.Module.Path
		// cgo can include files from subdirectories.
		readsSubdirectories := slices.Contains(pkg.Imports, "embed") || len(pkg.CgoFiles) > 0
		containsData := readsSubdirectories && slices.ContainsFunc(changedPaths, func(changed string) bool {
			return filepath.Ext(changed) != ".go" && sandbox.Contains(pkg.Dir, changed)
		})
		if compiledDirs[pkg.Dir] || containsData {
			importPaths = append(importPaths, pkg.ImportPath)
		}
	}
	// A deleted package is known only by the imports that it leaves unresolved.
	for dir := range compiledDirs {
		for moduleDir, modulePath := range modulePaths {
			if moduleDir != "" && sandbox.Contains(moduleDir, dir) {
				importPaths = append(importPaths, modulePath+filepath.ToSlash(strings.TrimPrefix(dir, moduleDir)))
			}
		}
	}
	return importPaths
}

// mayUse reports whether the code in files, which are in dir, may read one of changedPaths from
// outside dir or, if changesCode is set, may build the changed code with the go command.
func (a *impactAnalysis) mayUse(files []string, dir string, changedPaths []string, changesCode bool) bool {
	if changesCode && a.containsAny(files, "exec") && a.containsAny(files, `"go"`, `"make"`, `"go build`, `"go run`, `"go install`) {
		return true
	}
	if !a.containsAny(files, `".."`, `"../`, `/../`, "`../", "runtime.Caller", "rev-parse", `"go.mod"`) {
		return false
	}
	if a.containsAny(files, `.."`, `../"`) && a.containsAny(files, ".Walk", "packages.Load") {
		return true
	}
	// A path from dir to a file names the element at which the two diverge.
	elements := map[string]bool{}
	for _, changed := range changedPaths {
		relative, _ := filepath.Rel(dir, changed)
		relative = filepath.ToSlash(relative)
		if !strings.HasPrefix(relative, "../") {
			continue
		}
		for strings.HasPrefix(relative, "../") {
			relative = relative[len("../"):]
		}
		element, _, _ := strings.Cut(relative, "/")
		elements[element] = true
	}
	for element := range elements {
		if a.containsAny(files, `"`+element+`"`, `"`+element+`/`, `../`+element, `"/`+element) {
			return true
		}
	}
	return false
}

func (a *impactAnalysis) containsAny(files []string, texts ...string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		if _, isRead := a.sources[file]; !isRead {
			a.sources[file], _ = os.ReadFile(file) // the build reports an unreadable file
		}
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(a.sources[file], []byte(text)) })
	})
}
