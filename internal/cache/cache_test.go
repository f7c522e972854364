package cache

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCorruptEntryIsAMiss(t *testing.T) {
	t.Setenv("EVALVET_CACHE", t.TempDir())
	c, key := Open("test"), NewHasher("a").Sum()
	c.Put(key, []byte("content"))
	actual, ok := c.Get(key)
	require.True(t, ok)
	require.Equal(t, "content", string(actual))

	for _, size := range []int64{8, 2, 0} {
		require.NoError(t, os.Truncate(c.entryPath(key), size))
		_, ok = c.Get(key)
		assert.False(t, ok, "truncated to %d bytes", size)
	}
}

func TestTrimRemovesOnlyItsOwnUnusedEntries(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("EVALVET_CACHE", dir)
	c, used, unused := Open("test"), NewHasher("used").Sum(), NewHasher("unused").Sum()
	c.Put(used, nil)
	c.Put(unused, nil)
	unrelatedFile := filepath.Join(dir, "notes.txt")
	require.NoError(t, os.WriteFile(unrelatedFile, nil, 0o600))
	for _, name := range []string{c.entryPath(used), c.entryPath(unused), unrelatedFile} {
		require.NoError(t, os.Chtimes(name, time.Time{}, time.Now().Add(-2*maxUnusedAge)))
	}
	c.Get(used)

	c.Trim()
	assert.FileExists(t, c.entryPath(used))
	assert.NoFileExists(t, c.entryPath(unused))
	assert.FileExists(t, unrelatedFile)
}

func TestPartBoundariesAffectTheKey(t *testing.T) {
	assert.NotEqual(t, NewHasher("ab", "c").Sum(), NewHasher("a", "bc").Sum())
}
