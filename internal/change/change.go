// Package change runs all of evalvet's git commands. It compares a merge base with the working tree, and
// writes nothing to the repository but the objects that a partial clone lacks.
package change

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// A Change is the difference between a merge base and the working tree.
type Change struct {
	// Root is the absolute path of the repository's top-level directory, with symbolic links resolved.
	Root string
	// Base is the requested revision, or the default branch that was chosen.
	Base string
	// MergeBase is the hash of the commit that the working tree is compared with.
	MergeBase string
	// Files are the changed files of the whole repository and its submodules, ordered by path.
	Files []File

	// prefix is the path from Root to the directory passed to Since.
	prefix string
	index  index
	// sparseSiblings lists the files outside a sparse checkout, by directory, where a file changed.
	sparseSiblings map[string][]string
	// submodules has the changed submodules by path.
	submodules map[string]*Change
}

// Status is the kind of change to a file.
type Status string

// An untracked file is Added, or Renamed if it is similar to a deleted one.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Renamed  Status = "renamed"
	Deleted  Status = "deleted"
)

// A File is one changed file. Its paths are relative to the root, with forward slashes.
type File struct {
	// Path is the path in the working tree or, for a deleted file, in the merge base.
	Path string
	// OldPath is the path in the merge base. It is empty for an added file.
	OldPath string
	Status  Status
	// Binary is also set for a data file over 4 MiB. A binary file has no Lines.
	Binary bool
	// Lines are the added and edited lines of the working tree's file, in order.
	// A line that only gained or lost a carriage return is not among them.
	Lines []Range
	// Unavailable says why the file is not in the working tree although it is not deleted,
	// as a predicate with a remedy. It is usually empty.
	Unavailable string
	// IsSubmodule marks a submodule whose files cannot be listed. It is always Unavailable.
	IsSubmodule bool
}

// A Range is the lines from First to Last, both included, counted from 1.
type Range struct{ First, Last int }

// Touches reports whether any line from first to last is changed.
func (f File) Touches(first, last int) bool {
	i, _ := slices.BinarySearchFunc(f.Lines, first, func(r Range, line int) int { return r.Last - line })
	return i < len(f.Lines) && f.Lines[i].First <= last
}

// Since compares the merge base of base and HEAD with the working tree of the
// repository that contains dir, untracked files included. An empty base means the
// CI's base branch, else the repository's default branch.
func Since(ctx context.Context, dir, base string) (*Change, error) {
	c, err := loadChange(ctx, dir, base)
	if ctx.Err() != nil { // a killed git command can look like a missing base
		return nil, context.Cause(ctx)
	}
	return c, err
}

func loadChange(ctx context.Context, dir, base string) (*Change, error) {
	repo, err := openRepository(ctx, dir)
	if err != nil {
		return nil, err
	}
	c := &Change{Root: repo.root, prefix: repo.prefix}
	c.Base, c.MergeBase, err = repo.findMergeBase(ctx, base)
	if err != nil {
		return nil, err
	}
	if err := c.compare(ctx, repo); err != nil {
		return nil, err
	}
	return c, nil
}

// compare sets c.Files, given c.Root and c.MergeBase.
func (c *Change) compare(ctx context.Context, repo repository) (err error) {
	c.index, err = repo.readIndex(ctx)
	if err != nil {
		return err
	}
	if err := c.prefetch(ctx, repo); err != nil {
		return err
	}
	c.Files, err = repo.listChangedFiles(ctx, c.MergeBase)
	if err != nil {
		return err
	}
	c.markSparseFiles()
	if err := c.addSubmodules(ctx); err != nil {
		return err
	}
	c.addLinkedFiles()
	slices.SortStableFunc(c.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

// Abs returns the absolute form of a path that is relative to the root.
func (c *Change) Abs(path string) string { return filepath.Join(c.Root, filepath.FromSlash(path)) }

// Prefix returns the path from the root to the directory passed to [Since], with
// forward slashes. It is "." for the root.
func (c *Change) Prefix() string { return c.prefix }

// Rel turns a path relative to the root into one relative to the directory passed
// to [Since], as reports show it.
func (c *Change) Rel(path string) string {
	relative, _ := filepath.Rel(c.Abs(c.prefix), c.Abs(path)) // both are absolute, on one volume
	return filepath.ToSlash(relative)
}
