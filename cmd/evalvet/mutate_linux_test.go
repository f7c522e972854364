package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With a mutant active, the test starts a daemon, writes both process IDs to a file, and sleeps.
const sleepingTest = `package m

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestDouble(t *testing.T) {
	if Double(3) != 6 {
		daemon := exec.Command("sleep", "60")
		daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		daemon.Start()
		os.WriteFile(%q, fmt.Append(nil, os.Getpid(), daemon.Process.Pid), 0o600)
		time.Sleep(time.Minute)
	}
}
`

func TestInterruptedMutateWritesPartialReportAndCleansUp(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir, temp, pidFile := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "pids")
			for name, content := range map[string]string{
				".evalvet.yaml": fmt.Sprintf("mutate: {writable_paths: [%q]}\n", filepath.Dir(pidFile)),
				"go.mod":        "module example.test/m\n", "m.go": "package m\n\nfunc Double(n int) int { return n + n }\n\nfunc Unused() bool { return true }\n", "m_test.go": fmt.Sprintf(sleepingTest, pidFile),
			} {
				require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
			}
			cmd := exec.Command("evalvet", "mutate", "--all", "--json", "report.json", "./...")
			var output strings.Builder
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(os.Environ(), "TMPDIR="+temp), &output, &output
			require.NoError(t, cmd.Start())
			var pids []string
			assert.Eventually(t, func() bool {
				content, _ := os.ReadFile(pidFile)
				pids = strings.Fields(string(content))
				return len(pids) == 2
			}, 2*time.Minute, 10*time.Millisecond)
			require.NoError(t, cmd.Process.Signal(signal))

			assert.EqualError(t, cmd.Wait(), "exit status 2")
			assert.Contains(t, output.String(), "1 not reached, 2 not tested")
			report, err := os.ReadFile(filepath.Join(dir, "report.json"))
			require.NoError(t, err)
			assert.Contains(t, string(report), `"status":"Pending"`)
			remaining, err := os.ReadDir(temp)
			require.NoError(t, err)
			assert.Empty(t, remaining)
			for _, pid := range pids {
				// A process that has ended has no command line, even before it is reaped.
				assert.Eventually(t, func() bool {
					command, _ := os.ReadFile("/proc/" + pid + "/cmdline")
					return len(command) == 0
				}, 10*time.Second, 10*time.Millisecond)
			}
		})
	}
}
