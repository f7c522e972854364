package rule

import (
	"go/token"
	"path/filepath"
	"strings"
)

// A Position is a source position in the project. File is relative to the
// project's root, with forward slashes. Line and Column (in bytes) count from 1.
type Position struct {
	File         string
	Line, Column int
}

// PositionOf converts pos to the form that summaries store.
func PositionOf(fset *token.FileSet, pos token.Pos) Position {
	position := fset.PositionFor(pos, false)
	// Only in cgo's output does a //line comment lead to the file that the user wrote.
	isCgoOutput := !strings.HasSuffix(position.Filename, ".go") || strings.HasSuffix(position.Filename, ".cgo1.go")
	if isCgoOutput {
		position = fset.Position(pos)
		position.Filename = filepath.ToSlash(position.Filename)
	}
	return Position{position.Filename, position.Line, position.Column}
}
