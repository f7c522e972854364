package mutate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/runner"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// A comment in app.go gives the status of a mutant on its line. Every path is relative, so each call acts on the test's copy.
const destructiveModule = `
-- go.mod --
module example.test/m
-- store/store.go --
package store

import "os"

type Remover interface{ Remove(path string) error }

type Disk struct{}

func (Disk) Remove(path string) error { return os.RemoveAll(path) }

func Save(path string, data []byte) error { return os.WriteFile(path, data, 0o600) }
-- app.go --
package m

import "example.test/m/store"

func Reset(remover store.Remover, name string, isOld bool) {
	if isOld { // Ignored
		name += ".old" // Ignored
	}
	_ = remover.Remove(name)
}

func Export(data []byte, dryRun bool) int {
	count := len(data) + 1 // Killed
	if dryRun { // Ignored
		return count
	}
	_ = store.Save("export.txt", data)
	return 0
}

func Untested(name string, isTemporary bool) {
	if isTemporary { // NoCoverage
		name += ".tmp" // NoCoverage
	}
	_ = store.Disk{}.Remove(name)
}
-- app_test.go --
package m

import (
	"testing"

	"example.test/m/store"
)

func TestApp(t *testing.T) {
	Reset(store.Disk{}, "missing", true)
	if Export([]byte("ab"), true) != 3 {
		t.Fatal("unexpected count")
	}
}
`

func TestStaticProtectionTracesThroughModule(t *testing.T) {
	files, err := txtar.FS(txtar.Parse([]byte(destructiveModule)))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))

	report, err := runSession(t.Context(), Options{Dir: dir, Patterns: []string{"."}}, false)
	require.NoError(t, err)
	assert.Equal(t, mutationreport.StaticProtection, report.Run.Protection)
	lines, checkedLines := strings.Split(report.Files["app.go"].Source, "\n"), map[int]bool{}
	for m := range report.Mutants() {
		if _, status, ok := strings.Cut(lines[m.Location.Start.Line-1], "// "); ok {
			assert.Equal(t, runner.Status(status), m.Status, "line %d: %s", m.Location.Start.Line, m.Replacement)
			checkedLines[m.Location.Start.Line] = true
		}
	}
	assert.Len(t, checkedLines, 6)
	var text strings.Builder
	require.NoError(t, report.WriteText(&text))
	assert.Contains(t, text.String(), "Protection: static exclusion")
	assert.Contains(t, text.String(), reasonDestructive)
}

const metadataModule = `
-- go.mod --
module example.test/m
-- app.go --
package m

import "os"

func Lock(path string, dryRun bool) error {
	if dryRun {
		return nil
	}
	return os.Chmod(path, 0o400)
}
-- app_test.go --
package m

import (
	"os"
	"testing"
)

func TestLock(t *testing.T) {
	if err := Lock(os.Getenv("OUTSIDE_FILE"), true); err != nil {
		t.Fatal(err)
	}
}
`

func TestMutantsCannotChangeModesOutsideTheCopy(t *testing.T) {
	for isConfined, expected := range map[bool]runner.Status{false: runner.Ignored, true: runner.Killed} {
		if isConfined && !sandbox.IsConfined() {
			continue
		}
		files, err := txtar.FS(txtar.Parse([]byte(metadataModule)))
		require.NoError(t, err)
		dir, outsideFile := t.TempDir(), filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.CopyFS(dir, files))
		require.NoError(t, os.WriteFile(outsideFile, nil, 0o600))
		t.Setenv("OUTSIDE_FILE", outsideFile)

		report, err := runSession(t.Context(), Options{Dir: dir, Patterns: []string{"."}, NoCache: true}, isConfined)
		require.NoError(t, err)
		var statuses []runner.Status
		for m := range report.Mutants() {
			if m.Location.Start.Line == 6 && m.Replacement == "false" {
				statuses = append(statuses, m.Status)
			}
		}
		assert.Equal(t, []runner.Status{expected}, statuses)
		info, err := os.Stat(outsideFile)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	}
}
