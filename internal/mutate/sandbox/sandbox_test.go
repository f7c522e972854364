//go:build unix

package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evalvet/evalvet/internal/change"
)

// A fixture is a checkout in a temporary directory, beside the directories "outside" and "tmp".
type fixture struct {
	*testing.T
	parent, root string
	sandbox      *Sandbox
	worker       *Worker
}

// newFixture creates a git repository and runs the shell script setup in it.
func newFixture(t *testing.T, setup string) *fixture {
	parent, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	f := &fixture{T: t, parent: parent, root: filepath.Join(parent, "repo")}
	t.Setenv("TMPDIR", filepath.Join(parent, "tmp"))
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	cmd := exec.Command("sh", "-ec", `mkdir repo tmp outside; cd repo; git init -q -b main
		commit() { git add -A; git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m commit; }
		`+setup)
	cmd.Dir, cmd.Env = parent, change.Environ()
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, os.WriteFile(filepath.Join(parent, "shell"), []byte("#!/bin/sh\neval \"$1\"\n"), 0o755))
	return f
}

func (f *fixture) open(config Config) *fixture {
	config.Roots, config.Environ = []string{f.root}, append(config.Environ, "PATH="+os.Getenv("PATH"), "LC_ALL=C")
	var err error
	f.sandbox, err = New(f.Context(), config)
	require.NoError(f, err)
	f.worker = f.sandbox.NewWorker(0)
	f.Cleanup(func() {
		f.worker.Close()
		assert.NoError(f, f.sandbox.Close())
		assert.Empty(f, readFirstEntries(filepath.Join(f.parent, "tmp"), 10))
	})
	return f
}

func (f *fixture) newCommand(script string) Command {
	return Command{Binary: filepath.Join(f.parent, "shell"), Args: []string{script}, Dir: f.sandbox.BuildPath(f.root), Timeout: time.Minute, MemoryLimit: 1 << 30}
}

func (f *fixture) run(script string) Result {
	result, err := f.worker.Run(f.Context(), f.newCommand(script))
	require.NoError(f, err)
	return result
}

// output runs a script that must succeed.
func (f *fixture) output(script string) string {
	result := f.run(script)
	require.Equal(f, Passed, result.Status, "%s: %s", script, result.Output)
	return strings.TrimSpace(string(result.Output))
}

func (f *fixture) readOriginal(name string) string {
	content, err := os.ReadFile(filepath.Join(f.root, name))
	require.NoError(f, err)
	return string(content)
}

func requireConfinement(t *testing.T) {
	if !IsConfined() {
		t.Skip("the kernel lacks Landlock")
	}
}

func TestCopyIsRestoredAfterRandomWrites(t *testing.T) {
	f := newFixture(t, `mkdir -p a/b c; echo 1 >a/b/f; echo 2 >c/f; echo 3 >f; ln -s a link; echo 4 >../outside/f; mkdir ../outside/b; rm -rf .git`).open(Config{})
	const describe = `find . "$HOME" "$TMPDIR" -exec ls -ld {} + | cut -c1-10 | sort; find . "$HOME" "$TMPDIR" | sort; cat a/b/f c/f f`
	expected := f.output(describe)
	path := rapid.SampledFrom([]string{"a", "a/b", "a/b/f", "c", "c/f", "f", "link", "new", "a/new", "$HOME/new", "$TMPDIR/new"})
	operation := rapid.SampledFrom([]string{"rm -rf %[1]s", "echo x >%[1]s", "mkdir -p %[1]s/d", "mv %[1]s %[2]s", "chmod 500 %[1]s", "rm -rf %[1]s; ln -s $HOME %[1]s"})
	scripts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf(operation.Draw(t, "operation"), path.Draw(t, "first"), path.Draw(t, "second"))
	}), 1, 5)
	for seed := range 40 {
		script := strings.Join(scripts.Example(seed), "; ")
		f.run(script)
		require.Equal(t, expected, f.output(describe), script)
	}
	f.output("rm -rf a; ln -s " + f.parent + "/outside a")
	assert.Equal(t, expected, f.output(describe))
	assert.DirExists(t, filepath.Join(f.parent, "outside/b"), "restoring must not follow a link that a test created")
}

func TestWritesOutsideCopyAreDenied(t *testing.T) {
	requireConfinement(t)
	f := newFixture(t, `echo original >../outside/data; echo original >own; ln -s ../outside link`)
	f.open(Config{WritablePaths: []string{f.parent + "/allowed", f.root + "/own"}})
	for script, expected := range map[string]string{
		"echo x >link/data":                   f.parent + "/outside/data",
		"rm " + f.parent + "/outside/data":    f.parent + "/outside/data",
		"mkdir '" + f.parent + "/with space'": f.parent + "/with space",
		"echo x >" + f.root + "/own":          f.root + "/own",
	} {
		result := f.run(script)
		assert.Equal(t, []string{expected}, f.sandbox.FindDeniedPaths(result.Output, f.sandbox.BuildPath(f.root)), "%s", result.Output)
	}
	f.output(`echo x >own && echo x >"$HOME/f" && echo x >"$TMPDIR/f" && echo x >` + f.parent + "/allowed/f")
	assert.Equal(t, "original\noriginal\n", f.readOriginal("link/data")+f.readOriginal("own"))
	assert.Equal(t, Failed, f.run("kill -0 $PPID").Status)
}

func TestParseDeniedPaths(t *testing.T) {
	for line, expected := range map[string][]string{
		"    a_test.go:9: failed to open cache: open /var/my cache/x: permission denied": {"/var/my cache/x"},
		"panic: mkdir runs/1: permission denied":                                         {"/dir/runs/1"},
		"rename /a /b: invalid cross-device link":                                        {"/a", "/b"},
		"listen unix /run/a.sock: bind: permission denied":                               {"/run/a.sock"},
		"PermissionError: [Errno 13] Permission denied: '/data/x'":                       {"/data/x"},
		"Error: EACCES: permission denied, open '/data/x'":                               {"/data/x"},
		`expected "permission denied", got nil`:                                          nil,
	} {
		assert.Equal(t, expected, parseDeniedPaths([]byte(line), "/dir"), line)
	}
}

func measureDiskUsage(t *testing.T, dir string) (bytes int64) {
	require.NoError(t, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return err
	}))
	return bytes
}

func TestLargeFilesAreSharedUntilWritten(t *testing.T) {
	requireConfinement(t)
	f := newFixture(t, `printf 'data\nmany\nwalked\n' >.gitignore; commit; mkdir -p data many/sub walked assets
		for name in data/large assets/embedded listed; do echo start >$name; dd if=/dev/null of=$name bs=1048576 seek=64; done
		echo small >data/small; echo old >many/sub/file; seq 1001 | (cd many; xargs touch); seq 1001 | (cd walked; xargs touch)
		printf 'package p\n//go:embed "all:assets"\nvar _ = filepath.WalkDir("walked", nil)\n' >p.go`)
	f.open(Config{WritablePaths: []string{f.root + "/listed"}})
	const listLinks = `find . -type l | sort | xargs`
	assert.Equal(t, "./data/large ./many", f.output(listLinks))
	assert.Equal(t, "start\nstart", f.output("head -n 1 data/large; head -n 1 assets/embedded; echo x >data/new; echo x >data/small"))
	assert.Less(t, measureDiskUsage(t, f.sandbox.dir), int64(8<<20), "sparse files must stay sparse")

	assert.Equal(t, "new", f.output("echo new >many/sub/file && echo x >many/created && echo x >data/large && cat many/sub/file"))
	assert.Equal(t, "old\nstart", f.output("test ! -e many/created && cat many/sub/file && head -n 1 data/large"))
	assert.Equal(t, "old\n", f.readOriginal("many/sub/file"))
	assert.True(t, strings.HasPrefix(f.readOriginal("data/large"), "start\n"))
	assert.NoFileExists(t, filepath.Join(f.root, "many/created"))
}

func TestWritableCheckoutIsNotShared(t *testing.T) {
	f := newFixture(t, `echo start >large; dd if=/dev/null of=large bs=1048576 seek=64`)
	f.open(Config{WritablePaths: []string{f.parent}})
	f.run("echo x >large")
	assert.True(t, strings.HasPrefix(f.readOriginal("large"), "start\n"))
}

func TestExclusionsAndOverrides(t *testing.T) {
	f := newFixture(t, `mkdir data code; touch data/a code/a.go code/data removed; echo old >edited; echo m >../outside/go.mod; ln -s ../outside module; rm -rf .git`)
	f.open(Config{
		IsExcluded:     func(path string) bool { return Contains(f.root+"/data", path) || Contains(f.root+"/code", path) },
		Overrides:      map[string][]byte{f.root + "/removed": nil, f.root + "/edited": []byte("new"), f.root + "/dir/added": {}, f.root + "/module/go.mod": []byte("x")},
		RewrittenFiles: []string{f.root + "/module/go.mod"},
	})
	assert.Equal(t, "./code/a.go ./dir/added ./edited ./module/go.mod\nnew", f.output("find . -type f | sort | xargs; cat edited"))
	assert.Equal(t, "m\n", f.readOriginal("module/go.mod"))
}

func TestCommandFilesNeverFollowLinksOutOfCopy(t *testing.T) {
	f := newFixture(t, `echo original >../outside/a.go; ln -s ../outside link`).open(Config{})
	command := f.newCommand("true")
	command.Files = map[string][]byte{f.sandbox.BuildPath(f.root + "/link/a.go"): []byte("mutant")}
	_, err := f.worker.Run(t.Context(), command)
	assert.ErrorContains(t, err, "leads out of the copy")
	assert.Equal(t, "original\n", f.readOriginal("link/a.go"))
}

func TestLinkedWorktreeKeepsItsHead(t *testing.T) {
	for _, format := range []string{"files", "reftable"} {
		t.Run(format, func(t *testing.T) {
			t.Setenv("GIT_DEFAULT_REF_FORMAT", format) // git before 2.45 ignores it
			f := newFixture(t, `commit; git config http.extraheader 'AUTHORIZATION: dummy'; git worktree add -q -b topic ../linked; cd ../linked; touch a; commit`)
			f.root = filepath.Join(f.parent, "linked")
			f.open(Config{})
			assert.Equal(t, "topic\n2\n1", f.output("git branch --show-current; git rev-list --count HEAD; git rev-list --count main; git status --porcelain; git config http.extraheader; git tag new"))
			assert.Empty(t, f.output("git tag"))
		})
	}
}

func TestTempDirIsShortAndRemovedAfterKilledRun(t *testing.T) {
	f := newFixture(t, "")
	killed, err := New(t.Context(), Config{Roots: []string{f.root}})
	require.NoError(t, err)
	worker := killed.NewWorker(0)
	require.NoError(t, worker.Prepare())
	worker.Close()
	require.NoError(t, killed.lock.Close())

	f.open(Config{})
	assert.NoDirExists(t, worker.tempDir)
	tempDir := f.output("echo $TMPDIR")
	assert.Len(t, tempDir, len(f.parent+"/tmp")+4)
	assert.Equal(t, f.sandbox.TempPath(), f.worker.ToBuildPaths(tempDir))
}

func TestLimits(t *testing.T) {
	requireConfinement(t)
	f := newFixture(t, "").open(Config{})
	sleeping, spinning := f.newCommand("sleep 60"), f.newCommand("while :; do :; done")
	sleeping.Timeout, spinning.CPUTimeout = time.Millisecond, 20*time.Millisecond
	for _, command := range []Command{sleeping, spinning} {
		result, err := f.worker.Run(t.Context(), command)
		require.NoError(t, err)
		assert.Equal(t, TimedOut, result.Status)
		assert.Less(t, result.CPUTime, 10*time.Second)
	}
	output := f.output("echo first; seq 200000")
	assert.Regexp(t, `(?s)^first\n.*\n200000$`, output)
	assert.Less(t, len(output), 4*outputLimit)
}

func TestIsCredential(t *testing.T) {
	for _, name := range strings.Fields(`ANTHROPIC_KEY LITELLM_MASTER_KEY GITHUB_TOKEN OPENAI_API_KEY_2 OPENAI_KEY_PROD openaiApiKey GROQ_APIKEY
		AWS_ACCESS_KEY_ID AWS_BEARER_TOKEN_BEDROCK AWS_WEB_IDENTITY_TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS AZURE_CLIENT_SECRET DB_PASSWORD GH_PAT`) {
		assert.True(t, isCredential(name, "dummy"), name)
		assert.False(t, isCredential(name, `""`), name)
	}
	for _, name := range strings.Fields("PATH PWD MAX_TOKENS TOKEN_LIMIT TOKENIZERS_PARALLELISM KEYBOARD SORT_KEY GIT_CONFIG_KEY_0 EOS_TOKEN AWS_REGION") {
		assert.False(t, isCredential(name, "dummy"), name)
	}
	assert.True(t, isCredential("JUDGE", "sk-"+strings.Repeat("0", 20)))
}

func TestCredentialsAreWithheldFromDotenvFiles(t *testing.T) {
	f := newFixture(t, `echo local.env >.gitignore; mkdir testdata
		for name in .env.test .envrc local.env .env.example testdata/.env fixture.env; do
			printf 'export A_KEY=dummy\r\nB_TOKEN="dummy\ndummy"\nPASSED_KEY=kept\n' >$name
		done`)
	f.open(Config{Environ: []string{"C_SECRET=dummy"}, PassEnv: []string{"PASSED_KEY"}})
	assert.Equal(t, ".env.example fixture.env testdata/.env", f.output("grep -l dummy .env* *.env testdata/.env | xargs; printf %s $C_SECRET"))
	assert.Equal(t, "PASSED_KEY=kept", f.output("cat .envrc"))
	assert.Equal(t, []string{"A_KEY", "B_TOKEN", "C_SECRET"}, f.sandbox.WithheldCredentials)
}
