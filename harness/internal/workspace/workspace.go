// Package workspace manages the temporary directories of a trial.
package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/evalvet/evalvet/harness/internal/sandbox"
)

const maxFileBytes = 16 << 20

// TemporaryDirectoryName is the directory for temporary files inside each home.
const TemporaryDirectoryName = "tmp"

// A Workspace is a temporary working directory and a private home directory.
type Workspace struct {
	Dir, Home string
	// Sandbox confines the commands that run in the workspace. It may be nil.
	Sandbox       *sandbox.Sandbox
	rootDirectory string
}

// An InvalidFileError reports a file that the subject created and that cannot be
// graded: one that is too large or unreadable, or a link out of the workspace.
type InvalidFileError struct{ error }

// New creates a workspace with a copy of the template directory, unless template is empty.
func New(template string) (*Workspace, error) {
	rootDirectory, err := os.MkdirTemp("", "evalrun-")
	if err != nil {
		return nil, err
	}
	w := &Workspace{Dir: filepath.Join(rootDirectory, "work"), Home: filepath.Join(rootDirectory, "home"), rootDirectory: rootDirectory}
	err = errors.Join(os.Mkdir(w.Dir, 0o777), os.Mkdir(w.Home, 0o700))
	if err == nil && template != "" {
		err = copyDirectory(w.Dir, template)
	}
	if err != nil {
		w.Remove()
		return nil, fmt.Errorf("creating the workspace: %w", err)
	}
	return w, nil
}

// Copy creates another workspace with the same files and sandbox, and a new home.
func (w *Workspace) Copy() (*Workspace, error) {
	copied, err := New(w.Dir)
	if err != nil {
		return nil, err
	}
	copied.Sandbox = w.Sandbox
	return copied, nil
}

// PrepareHome returns home or, if that is empty, a new home directory. Either has a directory for temporary files.
func (w *Workspace) PrepareHome(home string) (string, error) {
	if home == "" {
		var err error
		home, err = os.MkdirTemp(w.rootDirectory, "home-")
		if err != nil {
			return "", err
		}
	}
	err := os.Mkdir(filepath.Join(home, TemporaryDirectoryName), 0o700)
	if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return home, err
}

// WriteHomeJSON writes value to a file in the home directory, and returns its path. It
// first removes what is there, since a command may have replaced the file with a link.
func (w *Workspace) WriteHomeJSON(name string, value any) (string, error) {
	content, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(w.Home)
	if err != nil {
		return "", err
	}
	defer root.Close()
	return filepath.Join(w.Home, name), errors.Join(root.RemoveAll(name), root.WriteFile(name, content, 0o600))
}

// Keep moves the working directory to destination. The workspace must still be removed.
func (w *Workspace) Keep(destination string) error {
	if err := os.MkdirAll(filepath.Dir(destination), 0o700); err != nil {
		return err
	}
	if os.Rename(w.Dir, destination) == nil {
		return nil
	}
	return copyDirectory(destination, w.Dir) // it is on another file system
}

// Remove deletes the workspace on a best-effort basis: remaining files affect no result.
//
//evalvet:ignore mutate a mutant could remove files that are not the workspace's
func (w *Workspace) Remove() {
	if os.RemoveAll(w.rootDirectory) == nil {
		return
	}
	// Some tools, such as the go command, create read-only directories.
	_ = filepath.WalkDir(w.rootDirectory, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(w.rootDirectory)
}

// Exists reports whether the workspace has a file or directory of this name.
func (w *Workspace) Exists(name string) (bool, error) {
	_, found, err := w.readFile(name, false)
	return found, err
}

// Read returns the text of a file, and whether there is such a file.
func (w *Workspace) Read(name string) (text string, found bool, err error) {
	return w.readFile(name, true)
}

// ReadRequired is [Workspace.Read] for a file whose absence is an [*InvalidFileError].
func (w *Workspace) ReadRequired(name string) (string, error) {
	text, found, err := w.Read(name)
	if err == nil && !found {
		err = &InvalidFileError{fmt.Errorf("file %s not found in the workspace", name)}
	}
	return text, err
}

// readFile uses an [os.Root], because the subject could create a symbolic link to
// the reference, or to a secret that a judge would then be shown.
func (w *Workspace) readFile(name string, needsContent bool) (text string, found bool, err error) {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return "", false, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return "", false, nil
	case err != nil:
		return "", false, &InvalidFileError{err}
	case !needsContent:
		return "", true, nil
	case !info.Mode().IsRegular():
		return "", false, nil
	case info.Size() > maxFileBytes:
		return "", true, &InvalidFileError{fmt.Errorf("%s exceeds the limit of %d MiB", name, maxFileBytes>>20)}
	}
	data, err := root.ReadFile(name)
	if errors.Is(err, fs.ErrPermission) {
		err = &InvalidFileError{err}
	}
	return string(data), true, err
}

func copyDirectory(destination, source string) error {
	return os.CopyFS(destination, regularFS{os.DirFS(source).(fs.ReadLinkFS)})
}

// regularFS hides sockets, pipes and devices, which [os.CopyFS] rejects.
type regularFS struct{ fs.ReadLinkFS }

func (f regularFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.ReadLinkFS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 }), err
}
