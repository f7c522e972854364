package golangci

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGlobsAreRelativeToTheNearestConfigInTheRepository(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		".golangci.yml": {}, "a/.golangci.yaml": {}, "b/.golangci.toml": {}, "c/.golangci.json": {}, "repository/.git": {},
	}))
	for from, expected := range map[string]string{"d/pkg": "", "a/pkg": "a", "b": "b", "c/pkg": "c", "repository/pkg": "repository/pkg"} {
		assert.Equal(t, filepath.Join(root, expected), findConfigDirectory(filepath.Join(root, from)))
	}
}
