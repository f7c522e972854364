// Package changetest creates changes in temporary git repositories, for the guards' tests.
package changetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/guard"
)

// Run checks a guard against each archive in testdata. An archive's files are the merge base. Those named
// +PATH are the change, in which an empty file is deleted. The file "message" is the commit message, and
// "expected" lists the messages of the findings, waived or not, in any order.
func Run(t *testing.T, check func(*testing.T, *change.Change) (guard.Result, error)) {
	names, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			require.NoError(t, err)
			before, after := map[string]string{}, map[string]string{}
			for _, file := range archive.Files {
				if path, changed := strings.CutPrefix(file.Name, "+"); changed {
					after[path] = string(file.Data)
				} else {
					before[path] = string(file.Data)
				}
			}
			result, err := check(t, New(t, before, after, "fix: change\n\n"+before["message"]))
			require.NoError(t, err)
			assert.Equal(t, slices.Sorted(strings.Lines(before["expected"])), slices.Sorted(strings.Lines(FormatMessages(result))))
		})
	}
}

// FormatMessages returns the messages of the findings and then of the waived findings, one per line.
func FormatMessages(result guard.Result) string {
	var lines strings.Builder
	for _, finding := range append(result.Findings, result.Waived...) {
		lines.WriteString(finding.Message + "\n")
	}
	return lines.String()
}

// New commits the files of before, then those of after, and returns the second commit's change.
func New(t *testing.T, before, after map[string]string, message string) *change.Change {
	dir := t.TempDir()
	runGit := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
		cmd.Dir, cmd.Env = dir, append(change.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	runGit("init", "-q")
	for _, files := range []map[string]string{before, after} {
		for name, content := range files {
			name = filepath.Join(dir, name)
			if content == "" {
				require.NoError(t, os.RemoveAll(name))
				continue
			}
			require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
			require.NoError(t, os.WriteFile(name, []byte(content), 0o644))
		}
		runGit("add", "-A")
		runGit("commit", "-q", "--allow-empty", "-m", message)
	}
	c, err := change.Since(t.Context(), dir, "HEAD~1")
	require.NoError(t, err)
	return c
}
