package ruletest

import (
	"cmp"
	"crypto/rand"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// analyzeProject runs the linter's driver over a copy of the fixture.
func (f *Fixture) analyzeProject(passes analyze.Passes) (*rule.Project, []analyze.Diagnostic) {
	require.NoError(f.t, analysis.Validate(slices.Concat(passes.Reporters, passes.Summaries)))
	root := f.t.TempDir()
	require.NoError(f.t, os.CopyFS(root, f.files))

	project := &rule.Project{FS: f.files}
	var importPaths []string
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		switch path.Ext(name) {
		case ".go":
			if f.isSelected(name) && !slices.Contains(importPaths, path.Dir(name)) {
				importPaths = append(importPaths, path.Dir(name))
			}
		case ".json":
			project.JSONFiles = append(project.JSONFiles, name)
		case ".md":
			document, err := markdown.New(name, f.files[name].Data)
			require.NoError(f.t, err)
			project.Docs = append(project.Docs, document)
		default:
			project.OtherFiles = append(project.OtherFiles, name)
		}
	}

	// A unique key, because a test may run two analyzers with one name.
	passes.Key = cache.NewHasher(rand.Text()).Sum()
	results, err := analyze.Run(f.t.Context(), listPackages(root, importPaths, f.hasTypedTests), analyze.Config{
		Root: root, Store: &sharedStore, WorkerCount: 1,
		PassesFor: func(string) analyze.Passes { return passes },
	})
	require.NoError(f.t, err)
	var diagnostics []analyze.Diagnostic
	for _, result := range results {
		for _, err := range result.Errors {
			_, isPanic := err.(*analyze.PanicError)
			require.True(f.t, f.allowsLoadErrors && !isPanic, "%v", err)
		}
		result.AddTo(project)
		diagnostics = append(diagnostics, result.Diagnostics...)
	}
	slices.SortFunc(project.Packages, func(a, b *rule.Package) int { return cmp.Compare(a.Path, b.Path) })
	return project, diagnostics
}

// sharedStore saves each test from type-checking the standard library again.
var sharedStore memoryStore

type memoryStore struct{ entries sync.Map }

func (s *memoryStore) Put(key cache.Key, data []byte) { s.entries.Store(key, data) }

func (s *memoryStore) Get(key cache.Key) ([]byte, bool) {
	entry, isStored := s.entries.Load(key)
	data, _ := entry.([]byte)
	return data, isStored
}
