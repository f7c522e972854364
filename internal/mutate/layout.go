package mutate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// A layout lists the local directories and files that a build reads.
type layout struct {
	// modules are the directories of the main modules, and replaced the targets of replace directives.
	modules, replaced []string
	// files are the go.work and go.mod files that name these directories.
	files []string
}

func readLayout(env gotool.Env) (layout, error) {
	l := layout{modules: []string{filepath.Dir(env.GOMOD)}}
	if env.GOWORK != "" {
		workspace, err := gomodule.ReadWorkspace(env.GOWORK)
		if err != nil {
			return layout{}, err
		}
		l = layout{modules: workspace.Modules, replaced: workspace.Replacements, files: []string{env.GOWORK}}
	}
	for _, directory := range l.modules {
		module, err := gomodule.Read(directory)
		if err != nil {
			return layout{}, err
		}
		l.replaced = append(l.replaced, module.Replacements...)
		l.files = append(l.files, filepath.Join(directory, "go.mod"))
	}
	return l, nil
}

// roots returns the paths to copy: first the repository that contains directory, and then
// whatever a build needs from outside it.
func (l layout) roots(directory string) []string {
	candidates := slices.Concat(l.modules, l.replaced, l.files)
	if repository := findRepositoryRoot(directory); repository != "" {
		candidates = append(candidates, repository)
	}
	for _, file := range l.files {
		candidates = append(candidates, file+".sum", filepath.Join(filepath.Dir(file), "vendor"))
	}
	// Shorter paths come first, so that a directory precedes its descendants.
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	var roots []string
	for _, path := range candidates {
		_, err := os.Stat(path)
		isCovered := slices.ContainsFunc(roots, func(root string) bool { return sandbox.Contains(root, path) })
		switch {
		case err != nil || isCovered:
		case sandbox.Contains(path, directory):
			roots = slices.Insert(roots, 0, path)
		default:
			roots = append(roots, path)
		}
	}
	return roots
}

// findRepositoryRoot returns the top-level directory of the repository that contains directory, or "".
// A home directory or a file system root that is kept in git does not count.
func findRepositoryRoot(directory string) string {
	root := gomodule.FindAncestor(directory, ".git")
	home, _ := os.UserHomeDir()
	if root == home || root == filepath.Dir(root) {
		return ""
	}
	return root
}
