package change

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type fixture struct {
	*testing.T
	dir string
}

func newTestRepository(t *testing.T, files map[string]string) fixture {
	for _, name := range []string{"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_DEFAULT_BRANCH"} {
		t.Setenv(name, "")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := fixture{t, t.TempDir()}
	r.runGit("init", "-q", "-b", "main")
	r.commit("start", files)
	return r
}

func (r fixture) runGit(args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Dir, cmd.Env = r.dir, Environ()
	out, err := cmd.CombinedOutput()
	require.NoError(r, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (r fixture) writeFiles(files map[string]string) {
	for name, content := range files {
		name = filepath.Join(r.dir, name)
		require.NoError(r, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(r, os.WriteFile(name, []byte(content), 0o644))
	}
}

func (r fixture) commit(message string, files map[string]string) {
	r.writeFiles(files)
	r.runGit("add", "-A")
	r.runGit("commit", "-q", "--allow-empty", "-m", message)
}

func (r fixture) loadChange(base string) *Change {
	c, err := Since(r.Context(), r.dir, base)
	require.NoError(r, err)
	return c
}

// readGitDirectory returns every file of .git with its content.
func (r fixture) readGitDirectory() map[string]string {
	files := map[string]string{}
	require.NoError(r, filepath.WalkDir(filepath.Join(r.dir, ".git"), func(name string, _ os.DirEntry, err error) error {
		content, _ := os.ReadFile(name)
		files[name] = string(content)
		return err
	}))
	return files
}

func formatNumberedLines(word string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, word, i+1)
	}
	return text.String()
}

func TestSinceReportsChangedLines(t *testing.T) {
	r := newTestRepository(t, map[string]string{
		".gitattributes": "*.pb.go -diff\n", ".gitignore": "*.log\n",
		"sub/é b.go": formatNumberedLines("a", 9), "old.go": formatNumberedLines("old", 20), "gone.go": formatNumberedLines("gone", 3), "same.go": "same\n",
		"crlf.go": "a\nb\nc\n", "image": "\x00a", "x.pb.go": "a\nb\n", "dashes.sql": "-- a\nkeep\nb\n", "shorter.go": "a\nb\nc\n",
		"mode.sh": "a\n", "moved image": "\x00moved",
	})
	require.NoError(t, os.Remove(filepath.Join(r.dir, "old.go")))
	require.NoError(t, os.Chmod(filepath.Join(r.dir, "mode.sh"), 0o755))
	r.runGit("mv", "moved image", "sub/moved é")
	r.runGit("rm", "-q", "gone.go")
	r.writeFiles(map[string]string{
		"sub/é b.go":  strings.NewReplacer("a 2", "x", "a 4", "y").Replace(formatNumberedLines("a", 9)),
		"new name.go": strings.Replace(formatNumberedLines("old", 20), "old 7", "z", 1), "same.go": "same\n",
		"crlf.go": "a\r\nB\r\nc\r\n", "image": "\x00b", "x.pb.go": "a\nB\n", "dashes.sql": "++ b\nkeep\nc\n", "shorter.go": "a\nc\n",
		"un \"tracked\".go": "one\ntwo", "empty.go": "", "ignored.log": "a\n", "nested/a.go": "a\n",
	})
	r.runGit("init", "-q", "nested")
	expected := []File{
		{Path: "crlf.go", OldPath: "crlf.go", Status: Modified, Lines: []Range{{2, 2}}},
		{Path: "dashes.sql", OldPath: "dashes.sql", Status: Modified, Lines: []Range{{1, 1}, {3, 3}}},
		{Path: "empty.go", Status: Added},
		{Path: "gone.go", OldPath: "gone.go", Status: Deleted},
		{Path: "image", OldPath: "image", Status: Modified, Binary: true},
		{Path: "mode.sh", OldPath: "mode.sh", Status: Modified},
		{Path: "new name.go", OldPath: "old.go", Status: Renamed, Lines: []Range{{7, 7}}},
		{Path: "shorter.go", OldPath: "shorter.go", Status: Modified},
		{Path: "sub/moved é", OldPath: "moved image", Status: Renamed, Binary: true},
		{Path: "sub/é b.go", OldPath: "sub/é b.go", Status: Modified, Lines: []Range{{2, 2}, {4, 4}}},
		{Path: "un \"tracked\".go", Status: Added, Lines: []Range{{1, 2}}},
		{Path: "x.pb.go", OldPath: "x.pb.go", Status: Modified, Lines: []Range{{2, 2}}},
	}
	assert.Equal(t, expected, r.loadChange("HEAD").Files)

	for key, value := range map[string]string{
		"diff.noprefix": "true", "diff.mnemonicPrefix": "true", "diff.external": "false", "color.ui": "always",
		"diff.relative": "true", "diff.renames": "false", "diff.interHunkContext": "9", "diff.context": "9",
		"diff.autoRefreshIndex": "false", "diff.orderFile": "missing", "core.quotePath": "false", "core.splitIndex": "true",
	} {
		r.runGit("config", key, value)
	}
	for name, value := range map[string]string{"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index", "GIT_DIFF_OPTS": "-u5"} {
		t.Setenv(name, value)
	}
	before := r.readGitDirectory()
	c, err := Since(t.Context(), filepath.Join(r.dir, "sub"), "HEAD")
	require.NoError(t, err)
	assert.Equal(t, expected, c.Files, "from a subdirectory, in a hook, under the user's config")
	assert.Equal(t, "../crlf.go", c.Rel("crlf.go"))
	assert.Equal(t, before, r.readGitDirectory())
}

func TestTouches(t *testing.T) {
	file := File{Lines: []Range{{3, 4}, {8, 8}}}
	for lines, expected := range map[Range]bool{{1, 2}: false, {1, 3}: true, {4, 4}: true, {5, 7}: false, {5, 9}: true, {9, 9}: false} {
		assert.Equal(t, expected, file.Touches(lines.First, lines.Last), lines)
	}
}

// newDivergedRepository has a branch "topic", and branches "main" and "release" that diverged from it.
func newDivergedRepository(t *testing.T) fixture {
	r := newTestRepository(t, map[string]string{"a": "a\n"})
	r.runGit("branch", "topic")
	r.commit("on main", map[string]string{"main": "main\n"})
	r.runGit("branch", "release")
	r.runGit("checkout", "-q", "topic")
	r.commit("fix: one\n\nRemoves-test: TestA - long\n  reason\n\nBREAKING CHANGE: yes", map[string]string{"topic": "topic\n"})
	return r
}

func TestSinceComparesWithMergeBase(t *testing.T) {
	r := newDivergedRepository(t)
	expected := []File{{Path: "topic", Status: Added, Lines: []Range{{1, 1}}}}
	assert.Equal(t, expected, r.loadChange("").Files)

	r.runGit("checkout", "-q", "--detach", "main")
	r.runGit("merge", "-q", "--no-ff", "-m", "merge", "topic")
	t.Setenv("GITHUB_BASE_REF", "release")
	c := r.loadChange("")
	assert.Equal(t, "release", c.Base)
	assert.Equal(t, expected, c.Files, "on a CI merge commit")

	commits, err := c.Commits(t.Context())
	require.NoError(t, err)
	require.Len(t, commits, 2)
	assert.Equal(t, "fix: one", commits[0].Subject())
	assert.Equal(t, []string{"TestA - long reason"}, commits[0].Trailers("removes-test"))
	assert.Equal(t, []string{"yes"}, commits[0].Trailers("BREAKING CHANGE"))
}

func TestShallowCloneErrorSuggestsWorkingFetch(t *testing.T) {
	origin := newDivergedRepository(t)
	for _, base := range []string{"main", "origin/main", "HEAD~1", origin.runGit("rev-parse", "main")} {
		clone := fixture{t, t.TempDir()}
		clone.runGit("clone", "-q", "--depth=1", "--branch=topic", "file://"+filepath.ToSlash(origin.dir), ".")
		_, err := Since(t.Context(), clone.dir, base)
		require.ErrorContains(t, err, "shallow")
		clone.runGit(strings.Fields(regexp.MustCompile(`run: git (.*)`).FindStringSubmatch(err.Error())[1])...)
		assert.Len(t, clone.loadChange(base).Files, 1, base)
	}
}

func TestBaseIsNotParsedAsFlag(t *testing.T) {
	_, err := Since(t.Context(), newDivergedRepository(t).dir, "--all")
	assert.EqualError(t, err, `the base "--all" is not a commit of this repository`)
}

func TestMergeBaseIsReadWithoutFilters(t *testing.T) {
	r := newTestRepository(t, map[string]string{".gitattributes": "* export-ignore\n", "d/é *.go": "old\n", "d/empty": "", "d/e/f": "f"})
	require.NoError(t, os.Symlink("d/e/f", filepath.Join(r.dir, "link")))
	r.commit("link", nil)
	r.writeFiles(map[string]string{"d/é *.go": "new\n", "added": "a"})
	c := r.loadChange("HEAD")

	contents, err := c.ReadBase(t.Context(), []string{"d/é *.go", "added", "d/empty", "d/e", "link"})
	require.NoError(t, err)
	assert.Equal(t, map[string][]byte{"d/é *.go": []byte("old\n"), "d/empty": {}, "link": []byte("f")}, contents)

	dir := filepath.Join(t.TempDir(), "base")
	require.NoError(t, c.WriteBase(t.Context(), dir))
	for name, expected := range map[string]string{"d/é *.go": "old\n", "link": "f"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, expected, string(content))
	}
	assert.NoFileExists(t, filepath.Join(dir, "added"))
}

func TestListFiles(t *testing.T) {
	r := newTestRepository(t, map[string]string{".gitignore": "*.log\nout/\n", "d/é.md": "", "d/gone": "", "top": ""})
	r.writeFiles(map[string]string{"d/e/new": "", "d/a.log": "", "out/a": ""})
	require.NoError(t, os.Remove(filepath.Join(r.dir, "d/gone")))
	files, err := ListFiles(t.Context(), filepath.Join(r.dir, "d"))
	require.NoError(t, err)
	assert.Equal(t, []string{"e/new", "é.md"}, files)

	for _, dir := range []string{t.TempDir(), filepath.Join(r.dir, "out")} {
		_, err = ListFiles(t.Context(), dir)
		assert.ErrorIs(t, err, ErrNoRepository)
	}
}
