// Package revision compares two revisions of Go code as syntax trees, so that reformatted,
// moved and renamed code is not new. It needs no type information, because the base is not built.
//
// It matches the top-level declarations of all changed files, derives the renames, aligns
// each matched pair, and finally detects the statements that moved between declarations.
package revision

import (
	"maps"
	"slices"
)

// A Source is one file of a revision.
type Source struct {
	// Path is slash-separated, and relative to the same directory in both revisions.
	Path    string
	Content []byte
}

// A Comparison is the difference between a base and a head revision.
type Comparison struct {
	headFiles        map[string]*file
	baseDeclarations []*declaration
	// baseDeclarationsByPath is built on demand.
	baseDeclarationsByPath map[string][]*declaration
	// pairs has an entry for each declaration whose text or names may have changed.
	pairs []*declarationPair
	// renames maps a new package-level, field or method name to its name in the base.
	renames map[string]string
	// headNames is the lazily built inverse of renames.
	headNames map[string]string
	// movedNames holds the base names of the declarations that moved to another package.
	movedNames map[string]bool
	// deleted holds the base's functions and constants that the head lacks.
	deleted map[declarationKey]*declaration
}

// A FileDiff is the difference in one file of the head.
type FileDiff struct {
	// NewLines are the lines with a new or changed token, or with a deletion within an expression, in order.
	NewLines []int
	// EditedStrings holds, for each of NewLines on which only string literals are new, the ranges of those.
	EditedStrings map[int][]Span
	// Reverts are the elementary edits that each undo one part of the change.
	Reverts []Revert
}

// Compare compares the changed files of two revisions. A file that does not parse is treated as absent.
func Compare(base, head []Source) *Comparison {
	c := &Comparison{headFiles: map[string]*file{}, renames: map[string]string{}, movedNames: map[string]bool{}, deleted: map[declarationKey]*declaration{}}
	headFiles := parseFiles(head)
	for _, f := range headFiles {
		c.headFiles[f.path] = f
	}
	c.baseDeclarations = listDeclarations(parseFiles(base))
	c.matchDeclarations(c.baseDeclarations, listDeclarations(headFiles))
	for _, pair := range c.pairs {
		c.alignPair(pair)
	}
	c.markMovedStatements()
	additions := newAdditionIndex(c.pairs)
	for _, pair := range c.pairs {
		if pair.head != nil {
			pair.markNewLines()
			c.collectReverts(pair, additions)
		}
	}
	return c
}

// GetFileDiff returns the difference in the head's file with path, or nil if that file was not compared.
func (c *Comparison) GetFileDiff(path string) *FileDiff {
	f := c.headFiles[path]
	if f == nil {
		return nil
	}
	diff := &FileDiff{NewLines: slices.Collect(maps.Keys(f.newLines)), EditedStrings: map[int][]Span{}, Reverts: f.reverts}
	for line, spans := range f.newStrings {
		if !f.newLines[line] {
			diff.NewLines, diff.EditedStrings[line] = append(diff.NewLines, line), spans
		}
	}
	slices.Sort(diff.NewLines)
	return diff
}
