package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The install test unpacks the host's archive, which is seldom this one.
func TestTheWindowsArchiveUnpacks(t *testing.T) {
	content, err := zipOf([]member{{"LICENSE", 0o644, []byte("text")}, {"evalvet.exe", 0o755, []byte("program")}})
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	program, err := fs.ReadFile(archive, "evalvet.exe")
	require.NoError(t, err)
	assert.Equal(t, "program", string(program))
}
