package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
)

func newPass(t *testing.T, path, content string, names ...string) *analysis.Pass {
	pass := &analysis.Pass{Fset: token.NewFileSet(), Pkg: types.NewPackage(path, "p")}
	for _, name := range names {
		file, err := parser.ParseFile(pass.Fset, name, content, parseMode)
		require.NoError(t, err)
		pass.Files = append(pass.Files, file)
	}
	return pass
}

func classify(t *testing.T, pass *analysis.Pass) *Files {
	files, err := classifyFiles(pass)
	require.NoError(t, err)
	return files.(*Files)
}

func TestADependencyIsAnalyzedOnlyIfItHasADirective(t *testing.T) {
	const plain, annotated = "package p", "package p\n//evalvet:route\ntype R int"
	for _, c := range []struct {
		module              *analysis.Module
		path, file, content string
		isAnalyzed          bool
	}{
		{&analysis.Module{Path: "a"}, "a", "/src/a/a.go", plain, true},
		{&analysis.Module{Path: "a", Version: "v1.0.0"}, "a", "a.go", plain, false},
		{&analysis.Module{Path: "a", Version: "v1.0.0"}, "a", "a.go", annotated, true},
		{&analysis.Module{}, "net/http", "/go/src/net/http/a.go", plain, false},
		{nil, "net/http", "/go/src/net/http/a.go", plain, false},
		{nil, "example.test/a", "/go/src/example.test/a/a.go", plain, true},
		{nil, "a", "/home/a/a.go", plain, true},
		{nil, "a", "/testdata/src/a/a.go", plain, true},
	} {
		pass := newPass(t, c.path, c.content, c.file)
		pass.Module = c.module
		assert.Equal(t, c.isAnalyzed, classify(t, pass).Code != nil, "%+v", c)
	}
}

// go vet gives the external tests a pass of their own.
func TestAllTestsAddsThoseOfTheDirectoryThatBuild(t *testing.T) {
	dir := t.TempDir()
	file := &fstest.MapFile{Data: []byte("package p")}
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"a.go": file, "a_plan9_test.go": file, "a_test.go": file, "external_test.go": file}))
	pass := newPass(t, "example.test/p", "package p", filepath.Join(dir, "a.go"), filepath.Join(dir, "a_test.go"))
	names := func(files []*ast.File) (all []string) {
		for _, file := range files {
			all = append(all, filepath.Base(pass.Fset.Position(file.Package).Filename))
		}
		return all
	}
	files := classify(t, pass)
	all, err := files.AllTests()
	require.NoError(t, err)
	assert.Equal(t, []string{"a.go"}, names(files.Code))
	assert.Equal(t, []string{"a_test.go"}, names(files.Tests))
	assert.Equal(t, []string{"a_test.go", "external_test.go"}, names(all))

	require.NoError(t, os.WriteFile(filepath.Join(dir, "broken_test.go"), []byte("package p\nfunc"), 0o666))
	_, err = classify(t, pass).AllTests()
	assert.ErrorContains(t, err, "broken_test.go")
}

func TestTheDirectoryIsNotThatOfCgosOwnFiles(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "external_test.go"), []byte("package p_test"), 0o666))
	cacheDirectory := filepath.Join(dir, "cache")
	pass := newPass(t, "example.test/p", "package p",
		filepath.Join(cacheDirectory, "_cgo_gotypes.go"), filepath.Join(cacheDirectory, "0a1b-d"), filepath.Join(dir, "a.go"), filepath.Join(cacheDirectory, "b.go"))
	all, err := classify(t, pass).AllTests()
	require.NoError(t, err)
	assert.Len(t, all, 1)
}

func TestAFileThatCannotBeReadIsAnError(t *testing.T) {
	newPassWithFiles := func(other, ignored string) *analysis.Pass {
		pass := newPass(t, "example.test/p", "package p", "a.go")
		pass.ReadFile = fstest.MapFS{"broken_test.go": {Data: []byte("package")}}.ReadFile
		pass.OtherFiles, pass.IgnoredFiles = []string{other}, []string{ignored}
		return pass
	}
	_, err := classifyFiles(newPassWithFiles("missing_test.go", ""))
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = classifyFiles(newPassWithFiles("broken_test.go", ""))
	assert.ErrorContains(t, err, "broken_test.go")
	_, err = InUnbuiltFiles(newPassWithFiles("", "missing_plan9.go"), "name")
	assert.ErrorIs(t, err, fs.ErrNotExist)

	_, err = classifyFiles(newPassWithFiles("missing.s", ""))
	assert.NoError(t, err, "only Go files are read")
	_, err = InUnbuiltFiles(newPassWithFiles("", "missing_plan9.s"), "name")
	assert.NoError(t, err, "only Go files are read")

	dir := t.TempDir()
	_, err = classify(t, newPass(t, "example.test/p", "package p", filepath.Join(dir, "missing", "a.go"))).AllTests()
	assert.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a_test.go"), []byte("//go:build (\n\npackage p"), 0o666))
	_, err = classify(t, newPass(t, "example.test/p", "package p", filepath.Join(dir, "a.go"))).AllTests()
	assert.ErrorContains(t, err, "a_test.go")
}
