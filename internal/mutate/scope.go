package mutate

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/settings"
)

// The reasons for which a file has no mutant.
const (
	reasonDeleted      = "deleted"
	reasonNoNewCode    = "only comments, formatting, imports, names or the position of code changed"
	reasonNoNewLines   = "no line was added or edited"
	reasonNoMutants    = "the changed lines hold nothing to mutate, such as declarations, comments, prose or logging"
	reasonNotRequested = "outside the requested packages"
	reasonExcluded     = "excluded"
	reasonVendored     = "vendored"
	reasonGenerated    = "generated"
	reasonNotBuilt     = "not built on this platform with these tags"
)

// formatPath returns the name in reports of path, which is in the checkout.
func (s *session) formatPath(path string) string { return makeRelative(s.Dir, path) }

// makeRelative returns path relative to dir, with forward slashes.
func makeRelative(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (s *session) addOmission(path, reason string) {
	s.report.Run.NotMutated = append(s.report.Run.NotMutated, mutationreport.Omission{File: s.formatPath(path), Reason: reason})
}

// checkFilesAvailable returns an error if the working tree lacks changed code that is in scope.
func (s *session) checkFilesAvailable() error {
	for _, file := range s.Change.Files {
		path := s.Change.Abs(file.Path)
		isCode := file.IsSubmodule || strings.HasSuffix(path, ".go")
		if file.Unavailable != "" && isCode && s.findOmissionReason(path) == "" {
			return fmt.Errorf("%s %s", s.formatPath(path), file.Unavailable)
		}
	}
	return nil
}

// findOmissionReason returns why the file at path is not mutated if the path alone decides that, else "".
func (s *session) findOmissionReason(path string) string {
	root, isRequested := s.patterns.matchDirectory(filepath.Dir(path))
	if !isRequested {
		return reasonNotRequested
	}
	for name := range strings.SplitSeq(makeRelative(root, path), "/") {
		if isVendorName(name) {
			return reasonVendored
		}
		if isIgnoredName(name) {
			return "the go command ignores " + name
		}
	}
	if s.isFilteredOut(path) {
		return reasonExcluded
	}
	return ""
}

// selectTargets lists the packages, fills r.selectedFiles, and returns the packages of those files.
func (r *moduleRun) selectTargets(ctx context.Context) (targets []*gotool.Package, err error) {
	var buildDirs []string
	for _, dir := range r.moduleDirs {
		buildDirs = append(buildDirs, r.sandbox.BuildPath(dir))
	}
	r.graph, err = r.tool.Graph(ctx, buildDirs, r.findSingleTargetDir())
	if err != nil {
		return nil, err
	}
	matchedPaths, err := r.matchImportPatterns(ctx)
	if err != nil {
		return nil, err
	}
	linkedPaths := r.findLinkedPackages()
	for _, pkg := range r.graph.Main {
		if r.pass == basePass && !linkedPaths[pkg.ImportPath] {
			continue
		}
		_, matchesDirectory := r.patterns.matchDirectory(r.sandbox.RestorePaths(pkg.Dir))
		isTarget, err := r.selectFiles(pkg, matchesDirectory || matchedPaths[pkg.ImportPath] || slices.ContainsFunc(pkg.Sources(), r.mayHaveMoved))
		if err != nil {
			return nil, err
		}
		if isTarget {
			targets = append(targets, pkg)
		}
	}
	return targets, nil
}

// selectFiles adds each file of pkg that is in scope to r.selectedFiles or to the omissions, and reports whether it selected any.
func (r *moduleRun) selectFiles(pkg *gotool.Package, isRequested bool) (isTarget bool, err error) {
	if r.Change == nil && !isRequested {
		return false, nil
	}
	if r.Change == nil && pkg.Err() != nil {
		return false, pkg.Err()
	}
	sources := pkg.Sources()
	for _, buildPath := range slices.Concat(sources, pkg.Unbuilt()) {
		path := r.sandbox.RestorePaths(buildPath)
		file, isChanged := r.unlistedFiles[path]
		if r.Change != nil && !isChanged {
			continue
		}
		delete(r.unlistedFiles, path)
		switch {
		case !isRequested:
			r.addOmission(path, reasonNotRequested)
		case !r.mayHaveMoved(buildPath) && (r.isFilteredOut(path) || isExcludedBySettings(r.moduleSettings, path)):
			r.addOmission(path, reasonExcluded)
		case pkg.Err() != nil:
			return false, pkg.Err()
		case !slices.Contains(sources, buildPath):
			r.addOmission(path, reasonNotBuilt)
		case isGenerated(buildPath):
			r.addOmission(path, reasonGenerated)
		default:
			r.selectedFiles[buildPath], isTarget = file, true
		}
	}
	return isTarget, nil
}

// findSingleTargetDir returns the build directory of the package to mutate if there
// is certainly only one, else "". The rest of the module can then be listed lazily.
func (r *moduleRun) findSingleTargetDir() string {
	// The fingerprint of a shard covers all packages.
	if len(r.patterns.importPatterns) > 0 || r.Change == nil && len(r.patterns.treeDirs) > 0 || r.Shard.Count > 0 || r.pass == basePass {
		return ""
	}
	dirs := r.patterns.packageDirs
	if r.Change != nil {
		dirs = nil
		for path := range r.unlistedFiles {
			dir := filepath.Dir(path)
			if !slices.Contains(dirs, dir) && r.findOmissionReason(path) == "" && slices.Contains(r.moduleDirs, gomodule.FindRoot(dir)) {
				dirs = append(dirs, dir)
			}
		}
	}
	if len(dirs) != 1 {
		return ""
	}
	return r.sandbox.BuildPath(dirs[0])
}

// matchImportPatterns returns the import paths that match the patterns that are not directories.
func (r *moduleRun) matchImportPatterns(ctx context.Context) (map[string]bool, error) {
	if len(r.patterns.importPatterns) == 0 || r.dir != r.Dir {
		return nil, nil
	}
	args := []string{"-find"}
	for _, pattern := range r.patterns.importPatterns {
		if filepath.IsAbs(pattern) {
			pattern = r.sandbox.BuildPath(pattern)
		}
		args = append(args, pattern)
	}
	packages, err := r.tool.List(ctx, args...)
	if err != nil {
		return nil, err
	}
	matchedPaths := map[string]bool{}
	for _, pkg := range packages {
		if err := pkg.Err(); err != nil {
			return nil, err
		}
		matchedPaths[pkg.ImportPath] = true
	}
	if !slices.ContainsFunc(r.graph.Main, func(pkg *gotool.Package) bool { return matchedPaths[pkg.ImportPath] }) {
		return nil, newNoMatchError(strings.Join(r.patterns.importPatterns, " "))
	}
	return matchedPaths, nil
}

func (s *session) isFilteredOut(path string) bool {
	return failsFilter(s.Include, s.Exclude, s.formatPath(path)) || isExcludedBySettings(s.settings, path)
}

func isExcludedBySettings(file settings.File, path string) bool {
	return failsFilter(file.Mutate.Include, file.Mutate.Exclude, makeRelative(file.Dir, path))
}

func failsFilter(include, exclude []settings.Glob, name string) bool {
	return len(include) > 0 && !settings.AnyMatches(include, name) || settings.AnyMatches(exclude, name)
}

func isGenerated(path string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(file)
}
