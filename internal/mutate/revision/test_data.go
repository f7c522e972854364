package revision

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/evalvet/evalvet/internal/goast"
)

// LosesLines reports whether head lacks a line of base, so that a data file was not only extended.
func LosesLines(base, head []byte) bool {
	splitLines := func(content []byte) (lines []string) {
		for line := range strings.Lines(string(content)) {
			// In JSON, appending an element adds a comma to the line before it.
			lines = append(lines, strings.TrimSuffix(strings.TrimSpace(line), ","))
		}
		return lines
	}
	return slices.ContainsFunc(lcs.DiffLines(splitLines(base), splitLines(head)), func(edit lcs.Diff) bool { return edit.End > edit.Start })
}

// dataPathPattern matches the part of a path, a glob or a format under testdata that is literal.
var dataPathPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("testdata[^*?[%\"`\\s]*") })

// mayReadAny reports whether d names one of paths, which start with "testdata/", or a prefix of one.
func (d *declaration) mayReadAny(paths []string) bool {
	if len(paths) == 0 {
		return false
	}
	// The go command passes a fuzz target the files of its seed corpus.
	if d.isTest() && slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, "testdata/fuzz/"+d.name+"/") }) {
		return true
	}
	// Comments are not parsed, so any variable without a value may be the one that a directive of its file fills.
	if spec, ok := d.cursor.Node().(*ast.ValueSpec); ok && spec.Values == nil {
		for line := range strings.Lines(string(d.file.content)) {
			for _, pattern := range goast.ParseEmbedDirective(strings.TrimSpace(line)) {
				if slices.ContainsFunc(paths, func(path string) bool { return goast.MatchesEmbedPattern(pattern, path) }) {
					return true
				}
			}
		}
		return false
	}
	return slices.ContainsFunc(dataPathPattern().FindAllString(d.getText(), -1), func(prefix string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, prefix) })
	})
}
