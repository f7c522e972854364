//go:build linux

package process

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary act as a host program or as a socket client.
func TestMain(m *testing.M) {
	if script := os.Getenv("TEST_HOST_SCRIPT"); script != "" {
		if _, err := Start(exec.Command("sh", "-c", script), Options{}); err != nil {
			panic(err)
		}
		fmt.Println("started")
		time.Sleep(time.Minute)
		return
	}
	if address := os.Getenv("TEST_DIAL_ADDRESS"); address != "" {
		_, err := net.Dial("unix", address)
		fmt.Print(err == nil)
		return
	}
	m.Run()
}

func TestTreeIsKilledWhenHostDies(t *testing.T) {
	host := exec.Command(os.Args[0])
	host.Dir, host.Env = createFIFODirectory(t), append(os.Environ(), "TEST_HOST_SCRIPT="+descendantScript+"wait")
	stdout, err := host.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, host.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	assertDescendantIsKilled(t, host.Dir, func() {
		require.NoError(t, host.Process.Kill())
		assert.Error(t, host.Wait())
	})
}

func TestKillDaemonsIn(t *testing.T) {
	command := newShellCommand("env -i setsid " + descendantScript)
	command.Dir = createFIFODirectory(t)
	done := make(chan error)
	go func() {
		_, err := Run(t.Context(), command)
		done <- err
	}()
	assertDescendantIsKilled(t, command.Dir, func() {
		require.NoError(t, <-done)
		KillDaemonsIn(filepath.Dir(command.Dir))
	})
}

func newTestRuleset(t testing.TB, policy Policy) *Ruleset {
	if !ProbeConfinement().Signals {
		t.Skip("the kernel lacks Landlock signal scoping")
	}
	ruleset, err := NewRuleset(policy)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, ruleset.Close()) })
	return ruleset
}

// assertAccess runs each script in directory, and checks whether it succeeds.
func assertAccess(t *testing.T, ruleset *Ruleset, directory string, scripts map[string]bool) {
	t.Helper()
	for script, expected := range scripts {
		command := newShellCommand(script)
		command.Dir, command.Ruleset = directory, ruleset
		result, err := Run(t.Context(), command)
		require.NoError(t, err)
		assert.Equal(t, expected, result.ExitCode == 0, "%s: %s", script, result.Stderr)
	}
}

func createFiles(t *testing.T, names ...string) (directory string) {
	directory = t.TempDir()
	for _, name := range names {
		path := filepath.Join(directory, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte("content"), 0o644))
	}
	return directory
}

func TestRulesetRestrictsWrites(t *testing.T) {
	directory := createFiles(t, "inside/file", "outside/file", "single")
	require.NoError(t, os.Symlink("../outside", filepath.Join(directory, "inside/link")))
	ruleset := newTestRuleset(t, Policy{WritablePaths: []string{directory + "/inside", directory + "/single", directory + "/missing"}})
	assertAccess(t, ruleset, directory, map[string]bool{
		"mkdir inside/new && echo x >inside/new/a && ln inside/new/a inside/b && rm -r inside/new": true,
		"echo x >single && echo x >/dev/null && echo x >/dev/stderr && cat outside/file":           true,
		"echo x >>outside/file":       false,
		"echo x >inside/link/file":    false,
		"echo x >outside/new":         false,
		"rm outside/file":             false,
		"mv outside/file inside/":     false,
		"ln outside/file inside/hard": false,
	})
	content, err := os.ReadFile(filepath.Join(directory, "outside/file"))
	require.NoError(t, err)
	assert.Equal(t, "content", string(content))
	assert.NoError(t, os.WriteFile(filepath.Join(directory, "outside/host"), nil, 0o644), "the host must stay unconfined")
}

func TestRulesetRestrictsMetadataChanges(t *testing.T) {
	if !CanGuardMetadata() {
		t.Skip("seccomp notifications are unavailable")
	}
	directory := createFiles(t, "inside/file", "inside-sibling/file", "outside/file")
	require.NoError(t, os.Symlink("../outside/file", filepath.Join(directory, "inside/link")))
	require.NoError(t, os.Symlink("../inside/file", filepath.Join(directory, "outside/link")))
	before, err := os.Stat(filepath.Join(directory, "outside/file"))
	require.NoError(t, err)
	ruleset := newTestRuleset(t, Policy{WritablePaths: []string{directory + "/inside"}, DenyMetadataChanges: true})
	assertAccess(t, ruleset, directory, map[string]bool{
		"chmod 600 inside/file $PWD/inside/file outside/link && touch -d 2001-01-01 inside/file": true,
		"chmod -R u+w inside && chown -h $(id -u) inside/link && touch -h inside/link":           true,
		"chmod 600 /proc/self/fd/3 3<inside/file":                                                true,
		"touch -c inside/missing": true,
		"for i in $(seq 50); do chmod 600 inside/file & done; wait; cp -p inside/file inside/copy": true,
		"chmod 600 outside/file":                   false,
		"chmod 600 $PWD/outside/file":              false,
		"chmod 600 inside/link":                    false,
		"chmod 600 inside-sibling/file":            false,
		"cd inside && chmod 600 ../outside/file":   false,
		"chmod -R go-r outside":                    false,
		"chmod 600 /proc/self/fd/3 3<outside/file": false,
		"chown $(id -u) outside/file":              false,
		"chown -h $(id -u) outside/link":           false,
		"touch -d 2001-01-01 outside/file":         false,
		"touch -d 2001-01-01 - 1<outside/file":     false,
	})
	after, err := os.Stat(filepath.Join(directory, "outside/file"))
	require.NoError(t, err)
	assert.Equal(t, before.Mode(), after.Mode())
	assert.Equal(t, before.ModTime(), after.ModTime())
	assert.Eventually(t, func() bool { return countListeners(t) == 0 }, time.Minute, time.Millisecond, "each listener must close after its process tree")
}

func countListeners(t *testing.T) (count int) {
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	assert.NoError(t, err)
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); target == "anon_inode:seccomp notify" {
			count++
		}
	}
	return count
}

func TestRulesetRestrictsReads(t *testing.T) {
	directory := createFiles(t, "suite/agent.py", "suite/dataset", "runs/other/file", "runs/own/file", "runs/shared/file", "runs/shared/key", "real/key")
	require.NoError(t, os.Symlink("dataset", filepath.Join(directory, "suite/alias")))
	require.NoError(t, os.Symlink("real", filepath.Join(directory, "link")))
	ruleset := newTestRuleset(t, Policy{
		WritablePaths:   []string{directory + "/runs/own"},
		ReadablePaths:   []string{directory + "/runs/shared"},
		DeniedReadPaths: []string{directory + "/suite/dataset", directory + "/runs", directory + "/runs/shared/key", directory + "/link/key", directory + "/suite/later"},
	})
	require.NoError(t, os.WriteFile(filepath.Join(directory, "suite/later"), nil, 0o644))
	assertAccess(t, ruleset, directory, map[string]bool{
		"ls suite && cat suite/agent.py runs/shared/file /proc/self/environ": true,
		"echo x >runs/own/new && cat runs/own/new runs/own/file":             true,
		"cat suite/dataset":              false,
		"cat suite/alias":                false,
		"cat suite/later":                false,
		"cat runs/other/file":            false,
		"cat runs/shared/key":            false,
		"cat real/key":                   false,
		"ln suite/dataset runs/own/hard": false,
		"cat /proc/$PPID/environ":        false,
	})
}

func TestRulesetRestrictsSignals(t *testing.T) {
	ruleset := newTestRuleset(t, Policy{})
	other := exec.Command("sleep", "60")
	tree, err := Start(other, Options{Ruleset: ruleset})
	require.NoError(t, err)
	assertAccess(t, ruleset, "", map[string]bool{
		"sleep 60 & kill $!":                      true,
		"kill -0 $PPID":                           false,
		fmt.Sprint("kill -0 ", other.Process.Pid): false,
	})
	tree.Kill()
	assert.EqualError(t, other.Wait(), "signal: killed")
}

func TestRulesetRestrictsUnixSockets(t *testing.T) {
	address := fmt.Sprintf("@evalvet-test-%d", os.Getpid())
	listener, err := net.Listen("unix", address)
	require.NoError(t, err)
	defer listener.Close()
	for _, deny := range []bool{false, true} {
		result, err := Run(t.Context(), Command{
			Args: os.Args[:1], Env: []string{"TEST_DIAL_ADDRESS=" + address}, Timeout: time.Minute, MaxOutput: 1 << 10,
			Ruleset: newTestRuleset(t, Policy{DenyUnixSockets: deny}),
		})
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(!deny), result.Stdout)
	}
}

func BenchmarkStart(b *testing.B) {
	b.Run("exec", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, exec.Command("/bin/true").Run())
		}
	})
	for name, ruleset := range map[string]*Ruleset{"tree": nil, "confined": newTestRuleset(b, Policy{WritablePaths: []string{b.TempDir()}}),
		"metadata": newTestRuleset(b, Policy{WritablePaths: []string{b.TempDir()}, DenyMetadataChanges: true})} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, RunCmd(b.Context(), exec.Command("/bin/true"), Options{Ruleset: ruleset}))
			}
		})
	}
}
