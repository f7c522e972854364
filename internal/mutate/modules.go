package mutate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
)

// planModuleRuns returns runs that cover every module with code to mutate: one for the modules
// that the go command loads in the working directory, and one for each other module.
func (s *session) planModuleRuns(ctx context.Context) ([]*moduleRun, error) {
	uncovered, err := s.findSelectedModules()
	if err != nil {
		return nil, err
	}
	if s.OnTestsPassed != nil {
		affected, err := s.findAffectedModules(ctx)
		if err != nil {
			return nil, err
		}
		uncovered = slices.Compact(slices.Sorted(slices.Values(append(uncovered, affected...))))
	}
	// markCovered reports whether run covers any module that was uncovered.
	markCovered := func(run *moduleRun) bool {
		previousCount := len(uncovered)
		uncovered = slices.DeleteFunc(uncovered, func(dir string) bool { return slices.Contains(run.moduleDirs, dir) })
		return len(uncovered) < previousCount
	}
	var runs []*moduleRun
	hasImportPatterns := len(s.patterns.importPatterns) > 0
	// With --all and no selected module, a run is still needed to list the excluded files.
	onlyListsOmissions := len(uncovered) == 0 && s.Change == nil
	switch run, err := s.newModuleRun(ctx, s.Dir); {
	case errors.Is(err, gotool.ErrNoModule) && !hasImportPatterns && !onlyListsOmissions:
	case err != nil:
		return nil, err
	case markCovered(run) || hasImportPatterns || onlyListsOmissions:
		runs = append(runs, run)
	}
	for len(uncovered) > 0 {
		run, err := s.newModuleRun(ctx, uncovered[0])
		if err != nil {
			return nil, err
		}
		if !markCovered(run) {
			return nil, fmt.Errorf("the go command does not recognize %s as a module", uncovered[0])
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// findSelectedModules returns the directories of the modules that contain a file to mutate.
func (s *session) findSelectedModules() ([]string, error) {
	paths := slices.Sorted(maps.Keys(s.unlistedFiles))
	if s.Change == nil {
		for _, dir := range slices.Concat(s.patterns.packageDirs, s.patterns.treeDirs) {
			paths = slices.AppendSeq(paths, listGoFiles(dir, slices.Contains(s.patterns.treeDirs, dir)))
		}
	}
	moduleByDir := map[string]string{}
	for _, path := range paths {
		dir := filepath.Dir(path)
		if moduleByDir[dir] != "" || s.findOmissionReason(path) != "" {
			continue
		}
		moduleByDir[dir] = gomodule.FindRoot(dir)
		if moduleByDir[dir] == "" {
			return nil, fmt.Errorf("%s is in no Go module, so it cannot be tested: add a go.mod, or exclude it with --exclude", s.formatPath(path))
		}
	}
	return slices.Compact(slices.Sorted(maps.Values(moduleByDir))), nil
}
