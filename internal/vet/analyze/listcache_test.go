package analyze

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/evalvet/evalvet/internal/cache"
)

// createBuild writes files below a new directory, and returns the module in its subdirectory app.
func createBuild(t *testing.T, files map[string]string) (Build, cache.Cache) {
	t.Setenv("EVALVET_CACHE", t.TempDir())
	t.Setenv("GOPROXY", "off")
	tree := fstest.MapFS{"app/go.mod": {Data: []byte("module example.com/app\ngo 1.27\n")}}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(root, tree))
	return Build{Modules: []string{filepath.Join(root, "app")}}, cache.Open("test")
}

func writeFile(t *testing.T, b Build, name, content string) {
	path := filepath.Join(b.Modules[0], name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

func describeRoots(roots []*packages.Package) []string {
	var lines []string
	for pkg := range packages.Postorder(roots) {
		line := fmt.Sprint(pkg.ID, pkg.Name, pkg.PkgPath, pkg.Dir, pkg.GoFiles, pkg.OtherFiles, pkg.IgnoredFiles, listImportPaths(pkg), pkg.Errors)
		lines = append(lines, line+fmt.Sprint(moduleOf(&node{Package: pkg})))
	}
	return lines
}

func assertListingIsCurrent(t *testing.T, b Build, store cache.Cache) {
	t.Helper()
	listing, err := List(t.Context(), b, store)
	require.NoError(t, err)
	expected := &Listing{Build: b, Environment: listing.Environment}
	require.NoError(t, expected.listRoots(t.Context()))
	assert.Equal(t, describeRoots(expected.Roots), describeRoots(listing.Roots))
}

func TestCachedListingEqualsFreshOneAfterRandomEdits(t *testing.T) {
	b, store := createBuild(t, map[string]string{"app/a.go": "package app\n"})
	names := []string{"a.go", "b.go", "b_test.go", "b_eval_test.go", "sub/c.go"}
	headers := []string{
		"package app\n", "package app\nimport _ \"unicode\"\n", "package app\nimport _ \"unicode\"\nimport _ \"cmp\"\n",
		"//go:build ignore\n\npackage app\n", "package app\nimport (\n",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 24 {
		name := names[random.IntN(len(names))]
		if random.IntN(4) == 0 {
			require.NoError(t, os.RemoveAll(filepath.Join(b.Modules[0], name)))
		} else {
			writeFile(t, b, name, fmt.Sprintf("%sconst c%d = 1\n", headers[random.IntN(len(headers))], i))
		}
		assertListingIsCurrent(t, b, store)
	}
}

func TestListingIsRefreshedWhenAnInputChanges(t *testing.T) {
	const importsUnicode = "package p\nimport _ \"unicode\"\n"
	editFile := func(name, content string) func(*testing.T, *Build) {
		return func(t *testing.T, b *Build) { writeFile(t, *b, name, content) }
	}
	tagged := map[string]string{"app/a.go": "package p\n", "app/b.go": "//go:build extra\n\npackage p\n"}
	for name, test := range map[string]struct {
		files  map[string]string
		change func(*testing.T, *Build)
	}{
		"tags":    {tagged, func(_ *testing.T, b *Build) { b.Tags = []string{"extra"} }},
		"GOFLAGS": {tagged, func(t *testing.T, _ *Build) { t.Setenv("GOFLAGS", "-tags=extra") }},
		"go.mod":  {tagged, editFile("go.mod", "module example.com/renamed\ngo 1.27\n")},
		"overlay": {tagged, func(_ *testing.T, b *Build) {
			b.Overlay = map[string][]byte{filepath.Join(b.Modules[0], "a.go"): []byte(importsUnicode)}
		}},
		"assembly file": {tagged, editFile("a.s", "\n")},
		"nested module": {map[string]string{"app/sub/a.go": "package p\n"}, editFile("sub/go.mod", "module example.com/sub\n")},
		"package in testdata": {
			map[string]string{"app/a.go": "package p\nimport _ \"example.com/app/testdata/p\"\n", "app/testdata/p/p.go": "package p\n"},
			editFile("testdata/p/p.go", importsUnicode),
		},
		"replaced module": {
			map[string]string{
				"app/go.mod": "module example.com/app\ngo 1.27\nrequire example.com/lib v1.0.0\nreplace example.com/lib => ../lib\n",
				"app/a.go":   "package p\nimport _ \"example.com/lib\"\n", "lib/go.mod": "module example.com/lib\n", "lib/p.go": "package p\n",
			},
			editFile("../lib/p.go", importsUnicode),
		},
	} {
		t.Run(name, func(t *testing.T) {
			b, store := createBuild(t, test.files)
			before, err := List(t.Context(), b, store)
			require.NoError(t, err)
			test.change(t, &b)
			after, err := List(t.Context(), b, store)
			require.NoError(t, err)
			assert.NotEqual(t, describeRoots(before.Roots), describeRoots(after.Roots))
		})
	}
}

func TestListingIsReusedAfterAnEditBelowTheImports(t *testing.T) {
	b, store := createBuild(t, map[string]string{"app/a.go": "package app\nimport _ \"unicode\"\n"})
	expected, err := List(t.Context(), b, store)
	require.NoError(t, err)
	writeFile(t, b, "a.go", "package app\nimport _ \"unicode\"\n\nfunc Added() {}\n")

	// A driver on PATH replaces go list, so any new listing would fail.
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "gopackagesdriver"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	t.Setenv("PATH", directory+string(filepath.ListSeparator)+os.Getenv("PATH"))
	_, err = runGoList(t.Context(), b, nil)
	require.Error(t, err)

	actual, err := List(t.Context(), b, store)
	require.NoError(t, err)
	assert.Equal(t, describeRoots(expected.Roots), describeRoots(actual.Roots))
}
