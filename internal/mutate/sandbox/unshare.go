package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalvet/evalvet/internal/process"
)

// maxUnsharedFileSize keeps a mutant that writes to a model's weights from filling the disk.
const maxUnsharedFileSize = 1 << 30

// unshareDeniedPaths gives the worker its own copy of each shared file that a failed process could
// not write, as go test would have let it. It reports whether there was one, so that a rerun may pass.
func (w *Worker) unshareDeniedPaths(output []byte, dir string) (bool, error) {
	if len(w.sandbox.sharedPaths) == 0 {
		return false, nil
	}
	hasChanged := false
	for _, path := range parseDeniedPaths(output, dir) {
		path = process.ResolveSymlinks(path)
		for original, target := range w.sandbox.sharedPaths {
			if !Contains(target, path) {
				continue
			}
			workerPath := w.RewritePaths(w.sandbox.BuildPath(original))
			previous := w.lookupEntry(workerPath)
			unshared := unshareEntry(previous, splitPath(strings.TrimPrefix(path, target)))
			if unshared == previous {
				continue
			}
			// The process may have changed the ancestors of workerPath.
			if err := w.restoreTree(); err != nil {
				return false, err
			}
			w.manifest = replaceEntry(w.manifest, splitPath(strings.TrimPrefix(workerPath, w.dir)), unshared)
			if err := w.restore(workerPath, unshared, unlimitedDepth); err != nil {
				return false, explainFullDisk(err)
			}
			hasChanged = true
		}
	}
	return hasChanged, nil
}

func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == filepath.Separator })
}

// unshareEntry returns e with the links along the relative path replaced by real directories and a
// real file. Their siblings become links. It returns e itself if nothing can be replaced.
func unshareEntry(e *entry, path []string) *entry {
	if e == nil {
		return nil
	}
	if e.link != "" {
		expanded := expandLink(e.link)
		if expanded == nil {
			return e
		}
		e = expanded
	}
	if len(path) == 0 {
		return e
	}
	child := e.children[path[0]]
	if unshared := unshareEntry(child, path[1:]); unshared != child {
		return replaceEntry(e, path[:1], unshared)
	}
	return e
}

// expandLink returns the entry for a copy of the file target, or for a directory of links to the
// children of the directory target. It returns nil for anything else.
func expandLink(target string) *entry {
	e, err := readEntry(target)
	if err != nil {
		return nil
	}
	if e.mode.IsRegular() && e.size <= maxUnsharedFileSize {
		return e
	}
	children, err := os.ReadDir(target)
	if err != nil || !e.mode.IsDir() {
		return nil
	}
	e.mode, e.children = fs.ModeDir|0o700, map[string]*entry{}
	for _, child := range children {
		e.children[child.Name()] = &entry{mode: fs.ModeSymlink, link: filepath.Join(target, child.Name())}
	}
	return e
}

// replaceEntry returns a tree like root, with replacement at the relative path. It modifies no
// entry, because the workers share them.
func replaceEntry(root *entry, path []string, replacement *entry) *entry {
	if len(path) == 0 {
		return replacement
	}
	clone := *root
	clone.children = maps.Clone(root.children)
	clone.children[path[0]] = replaceEntry(root.children[path[0]], path[1:], replacement)
	return &clone
}
