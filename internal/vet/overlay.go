package vet

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
)

// An Overlay is the new content of files, by absolute path.
type Overlay map[string][]byte

func (o Overlay) readFile(path string) ([]byte, error) {
	if content, isReplaced := o[path]; isReplaced {
		return content, nil
	}
	return os.ReadFile(path)
}

// WriteDiff writes the changes as a unified diff that "git apply" and "patch -p1"
// accept in the working directory.
func (o Overlay) WriteDiff(w io.Writer) error {
	workingDirectory, err := canonicalPath(".")
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(o)) {
		name := relativePath(workingDirectory, path)
		oldName := "a/" + name
		oldContent, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			oldName = "/dev/null"
		} else if err != nil {
			return err
		}
		if _, err := w.Write(diff.Diff(oldName, oldContent, "b/"+name, o[path])); err != nil {
			return err
		}
	}
	return nil
}

// Write replaces the existing files. It writes all contents to temporary files before
// it renames any, so that a full disk loses no source and leaves no fix partly applied.
func (o Overlay) Write() error {
	destinations := map[string]string{}
	defer func() {
		for temporaryPath := range destinations {
			_ = os.Remove(temporaryPath) // It has been renamed, unless a step failed.
		}
	}()
	for path, content := range o {
		path, err := filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		temporary, err := os.CreateTemp(filepath.Dir(path), ".evalvet-fix-")
		if err != nil {
			return err
		}
		destinations[temporary.Name()] = path
		_, err = temporary.Write(content)
		if err := errors.Join(err, temporary.Chmod(info.Mode()), temporary.Close()); err != nil {
			return err
		}
	}
	for temporaryPath, path := range destinations {
		if err := os.Rename(temporaryPath, path); err != nil {
			return err
		}
	}
	return nil
}
