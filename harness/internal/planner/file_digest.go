package planner

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evalvet/evalvet/harness/record"
)

// A fileDigest is an order-independent hash of the contents of a set of files
// and directories. It omits their locations, because shards run in different checkouts.
type fileDigest struct {
	// hashes contains the content hash of each path.
	hashes map[string]string
}

// String returns the digest, or "" if the set is empty.
func (d *fileDigest) String() string {
	if len(d.hashes) == 0 {
		return ""
	}
	var sum uint64
	for _, hash := range d.hashes {
		sum += hash64(hash)
	}
	return fmt.Sprintf("%016x", sum)
}

func (d *fileDigest) addFile(path string) error { return d.addPath(path, hashFile) }

func (d *fileDigest) addDirectory(path string) error { return d.addPath(path, hashDirectory) }

func (d *fileDigest) addPath(path string, computeHash func(path string) (string, error)) error {
	if _, isHashed := d.hashes[path]; isHashed {
		return nil
	}
	hash, err := computeHash(path)
	if err != nil {
		return err
	}
	if d.hashes == nil {
		d.hashes = map[string]string{}
	}
	d.hashes[path] = hash
	return nil
}

// A FileChangedError reports a script, reference or schema that differs from its fingerprint.
type FileChangedError struct{ Path string }

func (e *FileChangedError) Error() string {
	return e.Path + " was changed or removed during the run: restore it, and use --retry-errored"
}

// CheckFilesUnchanged returns a [*FileChangedError] unless the files have the
// content that planning hashed. It reads them, since a command can forge a modification time.
func (c *Criterion) CheckFilesUnchanged(paths []string) error {
	for _, path := range paths {
		plannedHash, isPlanned := c.fileDigest.hashes[path]
		if hash, err := hashFile(path); err != nil || isPlanned && hash != plannedHash {
			return &FileChangedError{path}
		}
	}
	return nil
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return record.Hash(filepath.Base(path), string(hash.Sum(nil))), err
}

// hashDirectory skips git metadata and stored runs, which change without an edit.
func hashDirectory(directory string) (hash string, err error) {
	err = fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		var content string
		switch path := filepath.Join(directory, name); {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || record.IsRun(path)):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			content, err = os.Readlink(path)
		case entry.Type().IsRegular() && entry.Name() != ".git":
			content, err = hashFile(path)
		default:
			return nil
		}
		hash = record.Hash(hash, name, content)
		return err
	})
	return hash, err
}

// isInsideDirectory reports whether path is in directory, after resolving symbolic links in both.
func isInsideDirectory(path, directory string) bool {
	if directory == "" {
		return false
	}
	resolvedPath, pathErr := filepath.EvalSymlinks(path)
	resolvedDirectory, directoryErr := filepath.EvalSymlinks(directory)
	if pathErr != nil || directoryErr != nil {
		return false
	}
	relativePath, err := filepath.Rel(resolvedDirectory, resolvedPath)
	return err == nil && filepath.IsLocal(relativePath)
}
