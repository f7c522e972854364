package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/evalvet/evalvet/internal/process"
)

// isUnreadable reports whether err would also keep a test from reading the file.
func isUnreadable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
}

// copyFile preserves holes, the mode, and the modification time, by which a later write to the
// copy is detected. It skips an unreadable file.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if isUnreadable(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	return errors.Join(copyContent(target, source, info), target.Chmod(info.Mode().Perm()), target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

func writeFile(path, content string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// replaceFile writes a new file at path, which must be under copyDir even after resolving symbolic
// links: a link in a copy can lead to the user's files, and this process is not confined.
func replaceFile(copyDir, path string, content []byte) error {
	if parent := process.ResolveSymlinks(filepath.Dir(path)); !Contains(copyDir, parent) {
		return fmt.Errorf("cannot replace %s: a symbolic link leads out of the copy, to %s", filepath.Base(path), parent)
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeFile(path, string(content))
}

// removeTree is [os.RemoveAll] for directories that tests may have made read-only.
func removeTree(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(name, 0o700) // if this fails, so does the removal
		}
		return nil
	})
	return os.RemoveAll(path)
}
