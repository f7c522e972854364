package sandbox

import (
	"path/filepath"
	"slices"
)

// Contains reports whether path is dir or is under it.
func Contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Resolve returns the absolute form of a path that may be relative to dir.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func anyContains(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Contains(dir, path) })
}

func containsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return Contains(dir, path) })
}
