package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A Tree is one revision of a change.
type Tree struct {
	pair *Pair
	// changed has this revision's content of every changed path, or nil if the file is absent.
	changed map[string][]byte
	// changedByDirectory lists the changed Go files of both revisions.
	changedByDirectory map[string][]string
	parsed             map[string]*File
	modules            map[string][]localModule
}

func newTree(p *Pair, changed map[string][]byte, changedByDirectory map[string][]string) *Tree {
	return &Tree{p, changed, changedByDirectory, map[string]*File{}, map[string][]localModule{}}
}

// IsChanged reports whether the change touches the file.
func (t *Tree) IsChanged(file string) bool {
	_, changed := t.changed[file]
	return changed
}

// ParseDirectory returns the sorted files of dir, regardless of their build constraints.
func (t *Tree) ParseDirectory(dir string) []*File {
	paths, err := t.pair.change.ListDirectory(dir)
	if err != nil {
		t.pair.addError(err)
	}
	return t.parseFiles(append(paths, t.changedByDirectory[dir]...))
}

// Search returns the sorted non-test files that may contain one of words. It searches the whole repository.
func (t *Tree) Search(words ...string) []*File {
	paths, err := t.pair.grep(words)
	if err != nil {
		t.pair.addError(err)
	}
	for file, content := range t.changed {
		if slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(content, []byte(word)) }) {
			paths = append(paths, file)
		}
	}
	return t.parseFiles(paths)
}

// parseFiles parses the paths that are of the pair's kind and exist in this revision.
func (t *Tree) parseFiles(paths []string) []*File {
	paths = slices.DeleteFunc(paths, func(file string) bool {
		return !t.pair.kind.includes(file) || t.IsChanged(file) && t.changed[file] == nil
	})
	slices.Sort(paths)
	paths = slices.Compact(paths)
	files, errs := make([]*File, len(paths)), make([]error, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range paths {
		files[i] = t.selectCache(file)[file]
		if files[i] == nil {
			group.Go(func() error {
				files[i], errs[i] = t.parseFile(file)
				return errs[i]
			})
		}
	}
	if group.Wait() != nil {
		t.pair.addError(errors.Join(errs...))
	}
	files = slices.DeleteFunc(files, func(f *File) bool { return f == nil })
	for _, file := range files {
		t.selectCache(file.Path)[file.Path] = file
	}
	return files
}

func (t *Tree) selectCache(file string) map[string]*File {
	if t.IsChanged(file) {
		return t.parsed
	}
	return t.pair.unchanged
}

func (t *Tree) readFile(file string) ([]byte, error) {
	if t.IsChanged(file) {
		return t.changed[file], nil
	}
	return t.pair.readFile(file)
}

func (t *Tree) parseFile(file string) (*File, error) {
	content, err := t.readFile(file)
	if err != nil {
		return nil, err
	}
	syntax, err := parser.ParseFile(t.pair.fset, file, content, parser.ParseComments|parser.SkipObjectResolution)
	parsed := &File{file, syntax}
	if err != nil && t.IsChanged(file) && t == t.pair.After && !parsed.IsNeverBuilt() {
		return parsed, fmt.Errorf("a changed file does not parse: %w", err)
	}
	return parsed, nil
}
