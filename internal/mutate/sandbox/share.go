package sandbox

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A symbolic link is not quite a file to a test, so data are copied while that is cheap.
const (
	// copyBudget is the number of bytes of data files in each copy. Larger files are shared first.
	copyBudget = 32 << 20
	// A larger file is shared whatever the budget.
	maxCopiedFileSize = 8 << 20
	// A tracked file up to this size is always copied.
	smallFileSize = 16 << 10
	// An ignored directory with more entries, at any depth, is shared as a whole.
	maxCopiedEntries = 1000
)

// canShare is false on Windows, where creating a symbolic link needs a privilege.
const canShare = runtime.GOOS != "windows"

// partitionFiles divides the listed files into those to copy and those to share.
func (c *copier) partitionFiles() (copied, shared []sourceFile) {
	var candidates []sourceFile
	for _, file := range c.files {
		isSmall := file.size <= smallFileSize && !file.isIgnored
		if !canShare || isSmall || isGoInput(file.path) {
			copied = append(copied, file)
		} else {
			candidates = append(candidates, file)
		}
	}
	// Tests are likelier to use tracked files than ignored ones.
	cost := func(file sourceFile) int64 {
		if file.isIgnored {
			return file.size + maxCopiedFileSize
		}
		return file.size
	}
	slices.SortStableFunc(candidates, func(a, b sourceFile) int { return cmp.Compare(cost(a), cost(b)) })
	remaining := int64(copyBudget)
	for _, file := range candidates {
		switch {
		case file.size <= min(remaining, maxCopiedFileSize):
			remaining -= file.size
			copied = append(copied, file)
		case anyContains(c.privatePaths, file.path) || c.sources.mayEmbed(file.path):
			copied = append(copied, file)
		default:
			shared = append(shared, file)
		}
	}
	return copied, shared
}

// isGoInput reports whether path is a Go source, which may be mutated, or a file that the go command may update.
func isGoInput(path string) bool {
	return slices.Contains([]string{".go", ".mod", ".sum", ".work"}, filepath.Ext(path))
}

// isShareableDirectory reports whether an ignored directory is large, and needs no copy. The go
// command does not look for packages behind a symbolic link, so one with Go files does.
func (c *copier) isShareableDirectory(directory string) bool {
	if !canShare || containsAny(directory, c.requiredPaths) || containsAny(directory, c.privatePaths) || anyContains(c.privatePaths, directory) {
		return false
	}
	name := filepath.Base(directory)
	mayHavePackages := name != "node_modules" && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_")
	entryCount := 0
	for queue := []string{directory}; len(queue) > 0 && entryCount <= maxCopiedEntries; queue = queue[1:] {
		for _, e := range readFirstEntries(queue[0], maxCopiedEntries+1) {
			if mayHavePackages && filepath.Ext(e.Name()) == ".go" {
				return false
			}
			entryCount++
			if e.IsDir() {
				queue = append(queue, filepath.Join(queue[0], e.Name()))
			}
		}
	}
	return entryCount > maxCopiedEntries
}

// readFirstEntries returns up to limit entries of directory, without the cost of listing the rest.
func readFirstEntries(directory string, limit int) []fs.DirEntry {
	file, err := os.Open(directory)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(limit)
	return entries
}

// share makes the copy of path a symbolic link. It leads to the original only if the kernel keeps
// tests from writing that. Otherwise it leads to one read-only copy for all workers.
func (s *Sandbox) share(ctx context.Context, path string) error {
	target := path
	if !IsConfined() || anyContains(s.writablePaths, path) {
		target = filepath.Join(s.dir, "shared", path)
		if err := copyReadOnly(ctx, path, target); err != nil {
			return err
		}
	}
	s.sharedPaths[path] = target
	return os.Symlink(target, s.BuildPath(path))
}

func copyReadOnly(ctx context.Context, from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return filepath.WalkDir(from, func(path string, e fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return cmp.Or(ignoreUnreadable(err), ctx.Err())
		}
		target := to + strings.TrimPrefix(path, from)
		switch {
		case e.IsDir():
			return os.Mkdir(target, 0o755)
		case e.Type() == fs.ModeSymlink:
			link, err := os.Readlink(path)
			return cmp.Or(err, os.Symlink(link, target))
		case e.Type().IsRegular():
			info, err := e.Info()
			if err != nil {
				return ignoreUnreadable(err)
			}
			return cmp.Or(copyFile(path, target), ignoreUnreadable(os.Chmod(target, info.Mode().Perm()&^0o222)))
		}
		return nil
	})
}
