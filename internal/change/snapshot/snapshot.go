// Package snapshot gives the guards the Go syntax of both revisions of a change. A directory is parsed on
// first use, and an unchanged file only once.
package snapshot

import (
	"context"
	"errors"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/diagnostic"
)

// Kind selects the Go files of a snapshot.
type Kind int

// The two kinds do not overlap.
const (
	Code Kind = iota
	Tests
)

// includes reports whether the go command would treat file as one of this kind.
func (k Kind) includes(file string) bool {
	return strings.HasSuffix(file, ".go") && strings.HasSuffix(file, "_test.go") == (k == Tests) &&
		!IsForeign(file) && !strings.Contains("/"+file, "/_") && !strings.HasPrefix(path.Base(file), ".")
}

// IsForeign reports whether file is a fixture or vendored.
func IsForeign(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(directory string) bool {
		return directory == "testdata" || directory == "vendor" || directory == "node_modules"
	})
}

// A File is a parsed Go file. Path is relative to the repository's root.
type File struct {
	Path string
	*ast.File
}

// Dir returns the file's directory.
func (f *File) Dir() string { return path.Dir(f.Path) }

// A Pair is the merge base and the working tree.
type Pair struct {
	Before, After *Tree
	// Directories are those in which a file of the pair's kind changed, sorted.
	Directories []string

	change    *change.Change
	kind      Kind
	fset      *token.FileSet
	unchanged map[string]*File
	readFile  func(file string) ([]byte, error)
	grep      func(words []string) ([]string, error)
	errs      []error
}

// Open reads the changed files of one kind.
func Open(ctx context.Context, c *change.Change, kind Kind) (*Pair, error) {
	if err := c.CheckSubmodules(); err != nil {
		return nil, err
	}
	p := &Pair{change: c, kind: kind, fset: token.NewFileSet(), unchanged: map[string]*File{}}
	p.readFile = func(file string) ([]byte, error) { return c.ReadFile(ctx, file) }
	p.grep = func(words []string) ([]string, error) { return c.Grep(ctx, words) }
	isRelevant := func(file string) bool { return kind.includes(file) || kind == Code && path.Base(file) == "go.mod" }
	var oldPaths []string
	before, after := map[string][]byte{}, map[string][]byte{}
	for _, file := range c.Files {
		if isRelevant(file.OldPath) {
			oldPaths = append(oldPaths, file.OldPath)
		}
		if isRelevant(file.Path) && file.Status != change.Deleted {
			content, err := c.ReadFile(ctx, file.Path)
			if err != nil {
				return nil, err
			}
			after[file.Path] = content
		}
	}
	baseContents, err := c.ReadBase(ctx, oldPaths)
	if err != nil {
		return nil, err
	}
	for _, file := range oldPaths {
		if _, exists := after[file]; !exists {
			after[file] = nil
		}
	}
	changedByDirectory := map[string][]string{}
	for file := range after {
		before[file] = baseContents[file]
		if kind.includes(file) {
			changedByDirectory[path.Dir(file)] = append(changedByDirectory[path.Dir(file)], file)
		}
	}
	p.Directories = slices.Sorted(maps.Keys(changedByDirectory))
	p.Before, p.After = newTree(p, before, changedByDirectory), newTree(p, after, changedByDirectory)
	return p, nil
}

// Err returns the read errors so far, and the syntax errors in the changed files of the working tree. Other
// files are used as far as they parse, since the change cannot fix the merge base.
func (p *Pair) Err() error { return errors.Join(p.errs...) }

func (p *Pair) addError(err error) {
	p.errs = append(p.errs, err)
}

// NewFinding returns a finding at a position in either revision.
func (p *Pair) NewFinding(rule string, pos token.Pos, message string) diagnostic.Finding {
	position := p.fset.PositionFor(pos, false)
	return diagnostic.Finding{Rule: rule, File: p.change.Rel(position.Filename), Line: position.Line, Column: position.Column, Message: message}
}

// Path returns the root-relative path of the file that contains pos.
func (p *Pair) Path(pos token.Pos) string { return p.fset.File(pos).Name() }
