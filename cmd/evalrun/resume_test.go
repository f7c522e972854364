//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/internal/modelserver"
)

// writeSuite writes a suite of so many cases, each with these criteria.
func writeSuite(t testing.TB, url string, cases int, criteria string) string {
	modelserver.BlockExternalNetwork()
	dir := t.TempDir()
	var rows strings.Builder
	rows.WriteString("country,capital\n")
	for i := range cases {
		fmt.Fprintf(&rows, "France in the year %d,Paris\n", i)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cases.csv"), []byte(rows.String()), 0o666))
	path := filepath.Join(dir, "suite.yaml")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `
routes: {local: {provider: openai, base_url: %q}}
subject: {route: local, model: open}
evaluation: {route: local, model: pinned}
tasks: [{id: t, dataset: cases.csv, prompt: "What is the capital of {{.country}}?", criteria: [%s]}]`, url, criteria), 0o666))
	return path
}

const containsCapital = `{type: contains, value: "{{.capital}}"}`

func openRun(t *testing.T, dir string) *record.Run {
	run, err := record.Open(dir)
	require.NoError(t, err)
	return run
}

func TestKilledRunResumesWithoutLossOrDuplicates(t *testing.T) {
	var calls atomic.Int32
	reached, release := make(chan struct{}), make(chan struct{})
	suite := writeSuite(t, modelserver.Serve(t, func(w http.ResponseWriter, r modelserver.Request) {
		if n := calls.Add(1); n == 3 || n == 6 || n == 9 {
			reached <- struct{}{}
			<-release
		}
		modelserver.Reply(w, r, generateReply(r))
	}), 10, containsCapital)
	dir := t.TempDir()
	resume := func() *exec.Cmd {
		return exec.Command("evalrun", "run", "--out", dir, "--resume", "--concurrency", "1", suite)
	}

	for i, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM} {
		cmd := resume()
		require.NoError(t, cmd.Start())
		<-reached
		output, err := resume().CombinedOutput()
		assert.Equal(t, 2, getExitCode(err))
		assert.Contains(t, string(output), "another process is writing")
		require.NoError(t, cmd.Process.Signal(signal))
		assert.Equal(t, []int{-1, -1, 3}[i], getExitCode(cmd.Wait()))
		release <- struct{}{}
		assert.Equal(t, record.Counts{Passed: 2 * (i + 1)}, openRun(t, dir).Counts)
	}
	require.NoError(t, resume().Run())
	assert.EqualValues(t, 10+3, calls.Load(), "only the calls in flight are made again")

	whole := t.TempDir()
	require.NoError(t, exec.Command("evalrun", "run", "--out", whole, suite).Run())
	assert.Equal(t, openRun(t, whole).Summary, openRun(t, dir).Summary)
}

func TestFullDiskStopsResumableRun(t *testing.T) {
	suite, dir := writeSuite(t, modelserver.Start(t, generateReply).URL, 100, containsCapital), t.TempDir()
	// A limit on the size of files fails a write midway, as a full disk does.
	output, err := exec.Command("sh", "-c", `ulimit -f 20; exec evalrun run --out "$0" "$1"`, dir, suite).CombinedOutput()
	assert.Equal(t, 3, getExitCode(err))
	assert.Contains(t, string(output), "the run stopped early: write")
	assert.Positive(t, openRun(t, dir).Counts.Passed)
	require.NoError(t, exec.Command("evalrun", "run", "--out", dir, "--resume", suite).Run())
	assert.Equal(t, record.Counts{Passed: 100}, openRun(t, dir).Counts)
}
