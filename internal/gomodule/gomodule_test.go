package gomodule_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/gomodule"
)

func TestFindAndRead(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		"go.work":      {Data: []byte("use ./app\nreplace example.com/a => ./a\n")},
		"app/go.mod":   {Data: []byte("module example.com/app\ngo 1.27\nreplace example.com/b => ../b\nreplace example.com/c => example.com/d v1.0.0\n")},
		"app/sub/x.go": {},
	}))
	app := filepath.Join(root, "app")
	assert.Equal(t, app, gomodule.FindRoot(filepath.Join(app, "sub")))
	assert.Empty(t, gomodule.FindAncestor(app, "no-such-file"))

	module, err := gomodule.Read(app)
	require.NoError(t, err)
	assert.Equal(t, gomodule.Module{Directory: app, Path: "example.com/app", GoVersion: "1.27", Replacements: []string{filepath.Join(root, "b")}}, module)

	workFile := filepath.Join(root, "go.work")
	for configured, expected := range map[string]string{"": workFile, "auto": workFile, "off": "", "/other/go.work": "/other/go.work"} {
		t.Setenv("GOWORK", configured)
		assert.Equal(t, expected, gomodule.FindWorkspace(app))
	}
	workspace, err := gomodule.ReadWorkspace(workFile)
	require.NoError(t, err)
	assert.Equal(t, gomodule.Workspace{Modules: []string{app}, Replacements: []string{filepath.Join(root, "a")}}, workspace)
}
