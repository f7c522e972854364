package change

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ListFiles returns the files under dir that are tracked, or untracked and not ignored, sorted, relative to
// dir and with forward slashes. Symbolic links are listed. Deleted files, submodules and nested repositories
// are not. The error wraps [ErrNoRepository] if dir is in no repository or is ignored, or if git is not
// installed.
func ListFiles(ctx context.Context, dir string) ([]string, error) {
	out, err := runCommand(newGitCommand(ctx, dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%s is %w: %w", dir, ErrNoRepository, err)
	} else if err != nil {
		return nil, wrapNoRepository(dir, err)
	}
	if len(out) == 0 && newGitCommand(ctx, dir, "check-ignore", "--quiet", ".").Run() == nil {
		return nil, fmt.Errorf("%s is ignored, so it is %w", dir, ErrNoRepository)
	}
	files := slices.DeleteFunc(splitRecords(out), func(path string) bool {
		info, err := os.Lstat(filepath.Join(dir, path))
		return strings.HasSuffix(path, "/") || err != nil || info.IsDir()
	})
	slices.Sort(files)
	return slices.Compact(files), nil // a conflicted file is listed once per stage
}

// ListIgnored returns the untracked paths under dir that git ignores, relative to dir. An ignored
// directory is listed without its content.
func ListIgnored(ctx context.Context, dir string) ([]string, error) {
	out, err := runCommand(newGitCommand(ctx, dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))
	return splitRecords(out), err
}

// Grep returns the non-test Go files that contain one of words, relative to the root. It reads the whole
// repository, so callers use it only when cheaper searches are inconclusive.
func (c *Change) Grep(ctx context.Context, words []string) ([]string, error) {
	cmd := newGitCommand(ctx, c.Root, "grep", "-z", "--files-with-matches", "--no-color", "--untracked", "--no-recurse-submodules",
		"--fixed-strings", "--word-regexp", "-f", "-", "--", "*.go", ":!*_test.go", ":!vendor/")
	cmd.Stdin = strings.NewReader(strings.Join(words, "\n"))
	out, err := runCommand(cmd)
	if isNegativeResult(err) {
		return nil, nil
	}
	return splitRecords(out), err
}
