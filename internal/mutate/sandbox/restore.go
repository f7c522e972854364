package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An entry is the expected state of a file, symbolic link or directory in a worker's copy.
type entry struct {
	// source is the path that the entry was read from.
	source   string
	mode     fs.FileMode
	size     int64
	modified time.Time
	link     string
	children map[string]*entry
}

func readEntry(path string) (*entry, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	e := &entry{source: path, mode: info.Mode(), size: info.Size(), modified: info.ModTime()}
	if info.Mode().Type() == fs.ModeSymlink {
		e.link, err = os.Readlink(path)
	}
	return e, err
}

func scanTree(path string) (*entry, error) {
	e, err := readEntry(path)
	if err != nil || !e.mode.IsDir() {
		return e, err
	}
	children, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	e.children = make(map[string]*entry, len(children))
	for _, child := range children {
		e.children[child.Name()], err = scanTree(filepath.Join(path, child.Name()))
		if err != nil {
			return nil, err
		}
	}
	return e, nil
}

// lookupEntry returns the entry for a path in the worker's copy, or nil.
func (w *Worker) lookupEntry(path string) *entry {
	e := w.manifest
	for name := range strings.SplitSeq(strings.TrimPrefix(path, w.dir), string(filepath.Separator)) {
		if name != "" && e != nil {
			e = e.children[name]
		}
	}
	return e
}

// unlimitedDepth never counts down to zero.
const unlimitedDepth = -1

// restoreTree undoes the last process's changes to the worker's copy.
func (w *Worker) restoreTree() error {
	changed, isKnown := w.watcher.listChanged()
	var err error
	if !isKnown {
		err = w.restoreAll()
	}
	// A parent sorts before its children.
	for _, dir := range slices.Sorted(maps.Keys(changed)) {
		if wasReplaced := changed[dir]; wasReplaced {
			err = errors.Join(err, w.removeFromCopy(dir)) // a new directory of the same name would not be watched
		}
		if expected := w.lookupEntry(dir); expected != nil {
			err = errors.Join(err, w.restore(dir, expected, 1))
		}
	}
	w.watcher.discardEvents()
	return err
}

// removeFromCopy removes path, unless a test made one of its ancestors a link that leads elsewhere.
func (w *Worker) removeFromCopy(path string) error {
	if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err != nil || parent != filepath.Dir(path) {
		return nil
	}
	return removeTree(path)
}

// restoreAll compares the whole copy with the manifest. If directories can be watched, it recreates
// the copy, because the watcher adds each directory as it is created.
func (w *Worker) restoreAll() error {
	if w.watcher.restart() {
		clear(w.binaries)
		if err := removeTree(w.dir); err != nil {
			return err
		}
	}
	startTime := time.Now()
	err := w.restore(w.dir, w.manifest, unlimitedDepth)
	w.copyDuration = cmp.Or(w.copyDuration, time.Since(startTime))
	return explainFullDisk(err)
}

// restore makes path match expected. It descends into existing directories only to depth.
func (w *Worker) restore(path string, expected *entry, depth int) error {
	info, err := os.Lstat(path)
	exists := err == nil
	if exists && !w.matches(path, info, expected) {
		if err := removeTree(path); err != nil {
			return fmt.Errorf("restoring the worker's copy: %w", err)
		}
		exists = false
	}
	switch {
	case exists && (!expected.mode.IsDir() || depth == 0):
		return nil
	case expected.mode.Type() == fs.ModeSymlink:
		return os.Symlink(w.RewritePaths(expected.link), path)
	case !expected.mode.IsDir():
		return copyFile(expected.source, path)
	case exists:
		err = w.removeUnexpected(path, expected)
	default:
		err, depth = w.createDirectory(path, expected.mode), unlimitedDepth
	}
	if err != nil {
		return err
	}
	for name, child := range expected.children {
		if err := w.restore(filepath.Join(path, name), child, depth-1); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) createDirectory(path string, mode fs.FileMode) error {
	if path == w.dir {
		w.closeRuleset()
	}
	if err := os.Mkdir(path, mode.Perm()); err != nil {
		return err
	}
	w.watcher.add(path)
	return nil
}

func (w *Worker) removeUnexpected(dir string, expected *entry) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if expected.children[e.Name()] == nil && !(dir == w.dir && isWorkerFile(e.Name())) {
			err = errors.Join(err, removeTree(filepath.Join(dir, e.Name())))
		}
	}
	return err
}

func (w *Worker) matches(path string, info fs.FileInfo, expected *entry) bool {
	switch {
	case expected.mode.Type() == fs.ModeSymlink:
		target, _ := os.Readlink(path)
		return target == w.RewritePaths(expected.link)
	case expected.mode.IsDir():
		return info.Mode() == expected.mode
	}
	return info.Mode() == expected.mode && info.Size() == expected.size && info.ModTime().Equal(expected.modified)
}
