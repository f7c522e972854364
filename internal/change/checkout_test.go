package change

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (r fixture) readBase(c *Change, path string) string {
	contents, err := c.ReadBase(r.Context(), []string{path})
	require.NoError(r, err)
	return string(contents[path])
}

func (r fixture) clone(args ...string) fixture {
	clone := fixture{r.T, r.TempDir()}
	clone.runGit(append(append([]string{"clone", "-q"}, args...), "file://"+filepath.ToSlash(r.dir), ".")...)
	return clone
}

func TestSubmoduleFilesAreCompared(t *testing.T) {
	library := newTestRepository(t, map[string]string{"a.go": "a\nb\n"})
	r := newTestRepository(t, nil)
	r.runGit("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.dir, "lib")
	r.commit("add", nil)
	assert.Contains(t, r.loadChange("HEAD~1").Files, File{Path: "lib/a.go", Status: Added, Lines: []Range{{1, 2}}})
	assert.Empty(t, r.loadChange("HEAD").Files)
	assert.Empty(t, r.clone().loadChange("HEAD").Files, "an unchanged submodule need not be checked out")

	fixture{t, filepath.Join(r.dir, "lib")}.commit("edit", map[string]string{"a.go": "a\nB\n"})
	r.commit("update", nil)
	c := r.loadChange("HEAD~1")
	assert.Equal(t, []File{{Path: "lib/a.go", OldPath: "lib/a.go", Status: Modified, Lines: []Range{{2, 2}}}}, c.Files)
	assert.Equal(t, "a\nb\n", r.readBase(c, "lib/a.go"))
	dir := t.TempDir()
	require.NoError(t, c.WriteBase(t.Context(), dir))
	content, err := os.ReadFile(filepath.Join(dir, "lib/a.go"))
	require.NoError(t, err)
	assert.Equal(t, "a\nb\n", string(content))

	assert.ErrorContains(t, r.clone().loadChange("HEAD~1").CheckSubmodules(), "lib is a changed submodule that is not checked out")
}

func TestLinkedGoFileHasLinesOfTarget(t *testing.T) {
	r := newTestRepository(t, map[string]string{"_shared/code": "a\nb\nc"})
	require.NoError(t, os.Symlink("_shared/code", filepath.Join(r.dir, "old.go")))
	r.commit("link", nil)
	require.NoError(t, os.Symlink("old.go", filepath.Join(r.dir, "new.go")))
	r.writeFiles(map[string]string{"_shared/code": "a\nB\nc"})
	c := r.loadChange("HEAD")
	assert.Equal(t, []File{
		{Path: "new.go", Status: Added, Lines: []Range{{1, 3}}},
		{Path: "old.go", OldPath: "old.go", Status: Modified, Lines: []Range{{2, 2}}},
	}, c.Files[1:])
	assert.Equal(t, "a\nb\nc", r.readBase(c, "old.go"))
}

func TestSparsePartialCloneFetchesOnce(t *testing.T) {
	origin := newTestRepository(t, map[string]string{
		"in/a.go": "a\n", "in/removed.go": "removed\n", "in/old.go": formatNumberedLines("moved", 20),
		"out/b.go": "b\n", "out/sibling.go": "sibling\n", "unrelated/c.go": "c\n",
	})
	origin.runGit("config", "uploadpack.allowFilter", "true")
	origin.runGit("rm", "-q", "in/removed.go", "in/old.go")
	origin.commit("edit", map[string]string{"in/a.go": "A\n", "out/b.go": "B\n", "in/new.go": formatNumberedLines("moved", 21)})
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	r := origin.clone("--filter=blob:none", "--sparse", "--origin=upstream")
	r.runGit("sparse-checkout", "set", "in")
	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", trace)

	c := r.loadChange("HEAD~1")
	require.Len(t, c.Files, 4)
	assert.Empty(t, c.Files[0].Unavailable)
	assert.Equal(t, "is outside the sparse checkout; run: git sparse-checkout add out", c.Files[3].Unavailable)
	paths, err := c.ListDirectory("out")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"out/b.go", "out/sibling.go"}, paths)
	for path, expected := range map[string]string{"out/b.go": "B\n", "out/sibling.go": "sibling\n"} {
		content, err := c.ReadFile(t.Context(), path)
		require.NoError(t, err)
		assert.Equal(t, expected, string(content))
	}
	assert.Equal(t, "b\n", r.readBase(c, "out/b.go"))
	require.NoError(t, c.WriteBase(t.Context(), t.TempDir()))

	log, err := os.ReadFile(trace)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(log), "built-in: git fetch "))
}

func TestNullBaseNamesNewBranch(t *testing.T) {
	_, err := Since(t.Context(), newTestRepository(t, nil).dir, strings.Repeat("0", 40))
	assert.ErrorContains(t, err, "first push of a new branch")
}

func TestLargeDataFilesAreNotCompared(t *testing.T) {
	large := strings.Repeat(strings.Repeat("x", 1023)+"\n", maxComparedSize/1024+1)
	r := newTestRepository(t, map[string]string{"edited.go": "a\n", "edited.jsonl": "a\n"})
	r.writeFiles(map[string]string{"edited.go": "a\n" + large, "edited.jsonl": large, "new.jsonl": large})
	assert.Equal(t, []File{
		{Path: "edited.go", OldPath: "edited.go", Status: Modified, Lines: []Range{{2, 4098}}},
		{Path: "edited.jsonl", OldPath: "edited.jsonl", Status: Modified, Binary: true},
		{Path: "new.jsonl", Status: Added, Binary: true},
	}, r.loadChange("HEAD").Files)
}
