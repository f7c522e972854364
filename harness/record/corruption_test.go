package record

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Unlike a missing permission, a directory at a file's path also fails for root.
func TestUnreadableFileIsAnError(t *testing.T) {
	for _, name := range []string{ManifestFile, LogFile} {
		dir := storeRun(t, newManifest(3), newTrial(0, Passed)).Dir
		require.NoError(t, os.Rename(filepath.Join(dir, name), filepath.Join(dir, "aside")))
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o777))
		_, err := Open(dir)
		assert.ErrorAs(t, err, new(*os.PathError), name)
		_, err = Merge(t.TempDir(), dir)
		assert.ErrorAs(t, err, new(*os.PathError), name)
	}
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, ManifestFile+".tmp"), 0o777))
	_, err := Create(dir, newManifest(3))
	assert.ErrorContains(t, err, ManifestFile+".tmp")

	writeFile(t, dir, "file", "")
	_, err = Create(filepath.Join(dir, "file"), newManifest(3))
	assert.ErrorContains(t, err, "mkdir")
}

func TestBlankLinesInALogAreSkipped(t *testing.T) {
	dir := storeRun(t, newManifest(3), newTrial(0, Passed)).Dir
	writeFile(t, dir, LogFile, "\n \r\n"+readFile(t, dir, LogFile))
	run, err := Open(dir)
	require.NoError(t, err)
	assert.Equal(t, Counts{Passed: 1}, run.Counts)
}

func TestRunWithoutLogOpens(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, ManifestFile, readFile(t, storeRun(t, newManifest(3)).Dir, ManifestFile))
	run, err := Open(dir)
	require.NoError(t, err)
	assert.Zero(t, run.Counts)
}

func TestWriterReturnsEncodingErrors(t *testing.T) {
	dir := t.TempDir()
	w, err := Create(dir, newManifest(3))
	require.NoError(t, err)
	assert.ErrorContains(t, w.Append(&Trial{Score: new(math.NaN())}), "NaN")
	require.NoError(t, w.Append(newTrial(3, Passed)))
	_, err = w.Close()
	assert.ErrorContains(t, err, "results.jsonl:1 is corrupt")
	_, err = w.Close()
	assert.ErrorIs(t, err, os.ErrClosed)
}

func TestMergeNeverOverwritesARun(t *testing.T) {
	completeRun := storeRun(t, newManifest(3), newTrial(0, Passed), newTrial(1, Passed), newTrial(2, Passed))
	_, err := Merge(completeRun.Dir, completeRun.Dir)
	assert.ErrorContains(t, err, "already contains a run")
}

func TestPlanWithoutVariantsIsInvalid(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, ManifestFile, `{"format_version": 1, "plan": {"shard": {"index": 1, "count": 1}}}`)
	_, err := Open(dir)
	assert.ErrorContains(t, err, "run.json is corrupt")
}

func TestLogRemovedAfterOpenIsAnError(t *testing.T) {
	run := storeRun(t, newManifest(3), newTrial(0, Passed))
	firstError := func() error {
		for _, err := range run.Trials() {
			return err
		}
		return nil
	}
	require.NoError(t, os.Rename(run.logPath(), filepath.Join(run.Dir, "aside")))
	assert.ErrorIs(t, firstError(), os.ErrNotExist)
	require.NoError(t, os.Mkdir(run.logPath(), 0o777))
	assert.ErrorAs(t, firstError(), new(*os.PathError))
}
