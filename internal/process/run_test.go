//go:build unix

package process

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newShellCommand(script string) Command {
	return Command{Args: []string{"sh", "-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")}, Timeout: time.Minute, MaxOutput: 1 << 20}
}

func TestRunDoesNotInheritEnvironment(t *testing.T) {
	t.Setenv("AMBIENT", "x")
	command := newShellCommand(`read line; echo "$AMBIENT$line"; echo 1234567 >&2; exit 4`)
	command.Env, command.Stdin, command.MaxOutput = nil, "in\n", 8
	result, err := Run(t.Context(), command)
	require.NoError(t, err)
	assert.Equal(t, Result{"in\n", "1234567\n", 4}, result)
}

func TestRunErrors(t *testing.T) {
	command := newShellCommand("echo 12345678 >&2")
	command.MaxOutput = 8
	result, err := Run(t.Context(), command)
	assert.EqualError(t, err, "output exceeded the limit of 8 bytes")
	assert.Equal(t, "12345678", result.Stderr)

	command = newShellCommand("sleep 60")
	command.Timeout = time.Millisecond
	_, err = Run(t.Context(), command)
	assert.EqualError(t, err, "timed out after 1ms")

	command.Args = []string{"./missing"}
	_, err = Run(t.Context(), command)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

// descendantScript holds the FIFO open, so a reader reaches EOF once it has been killed.
const descendantScript = `sh -c 'exec 3>fifo; : >ready; sleep 30; echo alive >&3' >/dev/null 2>&1 & until [ -e ready ]; do sleep 0.01; done; `

// assertDescendantIsKilled waits until descendantScript runs in directory, and then calls trigger.
func assertDescendantIsKilled(t *testing.T, directory string, trigger func()) {
	t.Helper()
	fifo, err := os.Open(filepath.Join(directory, "fifo"))
	require.NoError(t, err)
	defer fifo.Close()
	trigger()
	output, err := io.ReadAll(fifo)
	require.NoError(t, err)
	assert.Empty(t, string(output))
}

func createFIFODirectory(t *testing.T) string {
	directory := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(directory, "fifo"), 0o600))
	return directory
}

func TestRunKillsDescendants(t *testing.T) {
	launchers := map[string]string{"same group": "env -i "}
	if runtime.GOOS == "linux" {
		launchers["new session"] = "setsid "
		launchers["new group and environment"] = "env -i timeout 60 "
	}
	for name, launcher := range launchers {
		for lastCommand, expected := range map[string]error{"true": nil, "sleep 30": context.Canceled} {
			t.Run(name+"/"+lastCommand, func(t *testing.T) {
				if _, err := exec.LookPath("setsid"); err != nil && launcher == "setsid " {
					t.Skip(err)
				}
				command := newShellCommand(launcher + descendantScript + lastCommand)
				command.Dir = createFIFODirectory(t)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				done := make(chan error)
				go func() {
					_, err := Run(ctx, command)
					done <- err
				}()
				assertDescendantIsKilled(t, command.Dir, func() {
					if expected != nil {
						cancel()
					}
					assert.Equal(t, expected, <-done)
				})
			})
		}
	}
}
