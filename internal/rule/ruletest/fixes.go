package ruletest

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/vet/analyze"
)

const goldenSuffix = ".golden"

func (f *Fixture) assertFixes(diagnostics []analyze.Diagnostic) {
	editsByFile := map[string][]analyze.Edit{}
	for _, diagnostic := range diagnostics {
		for _, edit := range diagnostic.Fix {
			editsByFile[edit.File] = append(editsByFile[edit.File], edit)
		}
	}
	for name, file := range f.files {
		if !f.isSelected(name) || strings.HasSuffix(name, goldenSuffix) {
			continue
		}
		goldenFile, hasGoldenFile := f.files[name+goldenSuffix]
		if !hasGoldenFile {
			assert.Empty(f.t, editsByFile[name], "%s has no golden file", name)
			continue
		}
		expected, err := analyze.ApplyEdits(goldenFile.Data, nil)
		require.NoError(f.t, err, name)
		actual, err := analyze.ApplyEdits(file.Data, editsByFile[name])
		require.NoError(f.t, err, name)
		assert.Equal(f.t, string(expected), string(actual), name)
	}
}
