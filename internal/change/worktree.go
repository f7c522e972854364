package change

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
)

// ReadFile returns the current content of a file, whose path is relative to the root.
// It reads a file outside a sparse checkout from git.
func (c *Change) ReadFile(ctx context.Context, path string) (content []byte, err error) {
	entry, isSparse := c.index.sparse[path]
	if !isSparse {
		return os.ReadFile(c.Abs(path))
	}
	err = c.readBlobs(ctx, []treeEntry{entry}, func(_ treeEntry, blob io.Reader) (err error) {
		content, err = io.ReadAll(blob)
		return err
	})
	return content, err
}

// ListDirectory returns the current files of dir, relative to the root and in no order. Outside a sparse
// checkout it lists only directories with a changed file, because a partial clone lacks the others.
func (c *Change) ListDirectory(dir string) ([]string, error) {
	entries, err := os.ReadDir(c.Abs(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, err
	}
	paths := slices.Clone(c.sparseSiblings[dir])
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink && isRegularFile(c.Abs(name)) {
			paths = append(paths, name)
		}
	}
	return paths, nil
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (c *Change) markSparseFiles() {
	c.sparseSiblings = map[string][]string{}
	changedDirectories := map[string]bool{}
	for i, file := range c.Files {
		changedDirectories[path.Dir(file.Path)], changedDirectories[path.Dir(file.OldPath)] = true, true
		if _, isSparse := c.index.sparse[file.Path]; isSparse {
			c.Files[i].Unavailable = "is outside the sparse checkout; run: git sparse-checkout add " + path.Dir(file.Path)
		}
	}
	for name := range c.index.sparse {
		if dir := path.Dir(name); changedDirectories[dir] {
			c.sparseSiblings[dir] = append(c.sparseSiblings[dir], name)
		}
	}
}

// addLinkedFiles treats a symbolic link as changed where its target is. Git compares only the link's text,
// but the go command compiles the target. All lines of a new or redirected link to Go code are changed.
func (c *Change) addLinkedFiles() {
	indexByPath := map[string]int{}
	for i, file := range c.Files {
		indexByPath[file.Path] = i
		if path.Ext(file.Path) != ".go" || file.Status == Deleted {
			continue
		}
		if _, isLink := c.resolveLink(file.Path); isLink {
			content, _ := os.ReadFile(c.Abs(file.Path)) // whoever reads the file reports the error
			c.Files[i].Lines = []Range{{1, bytes.Count(content, []byte("\n")) + 1}}
		}
	}
	for _, link := range c.index.links {
		target, isLink := c.resolveLink(link.path)
		_, isListed := indexByPath[link.path]
		if i, isTargetChanged := indexByPath[target]; isLink && isTargetChanged && !isListed {
			c.Files = append(c.Files, File{Path: link.path, OldPath: link.path, Status: Modified, Binary: c.Files[i].Binary, Lines: c.Files[i].Lines})
		}
	}
}

// resolveLink returns the root-relative target of name, if that is a valid symbolic link.
func (c *Change) resolveLink(name string) (target string, isLink bool) {
	if info, err := os.Lstat(c.Abs(name)); err != nil || info.Mode().Type() != fs.ModeSymlink {
		return "", false
	}
	resolved, err := filepath.EvalSymlinks(c.Abs(name))
	relative, _ := filepath.Rel(c.Root, resolved)
	return filepath.ToSlash(relative), err == nil
}
