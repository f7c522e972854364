package analyze

import (
	"bytes"
	"cmp"
	"errors"
	"go/format"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// An Edit replaces the bytes from Start up to End in a file.
type Edit struct {
	File       string
	Start, End int
	Text       string
}

func convertFix(fset *token.FileSet, diagnostic analysis.Diagnostic) []Edit {
	if len(diagnostic.SuggestedFixes) == 0 {
		return nil
	}
	var edits []Edit
	for _, edit := range diagnostic.SuggestedFixes[0].TextEdits {
		file := fset.File(edit.Pos)
		if !strings.HasSuffix(file.Name(), ".go") {
			return nil // Offsets in cgo's output do not apply to its input.
		}
		edits = append(edits, Edit{file.Name(), file.Offset(edit.Pos), file.Offset(max(edit.Pos, edit.End)), string(edit.NewText)})
	}
	return edits
}

// ApplyEdits returns the Go source content with edits applied; identical edits
// apply once. It formats the result, but keeps the byte-order mark and line endings.
func ApplyEdits(content []byte, edits []Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var edited []byte
	offset := 0
	for _, edit := range slices.Compact(edits) {
		if edit.Start < offset || edit.End > len(content) {
			return nil, errors.New("the edits overlap or exceed the file")
		}
		edited = append(append(edited, content[offset:edit.Start]...), edit.Text...)
		offset = edit.End
	}
	formatted, err := format.Source(append(edited, content[offset:]...))
	if bytes.Contains(content, []byte("\r\n")) {
		formatted = bytes.ReplaceAll(formatted, []byte("\n"), []byte("\r\n"))
	}
	if byteOrderMark := []byte("\uFEFF"); bytes.HasPrefix(content, byteOrderMark) {
		formatted = append(byteOrderMark, formatted...)
	}
	return formatted, err
}
