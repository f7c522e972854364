package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// tempRecordSuffix marks a file in the sandbox that has the inode and the path of a worker's
// temporary directory. With it, the next run can remove what a killed run left.
const tempRecordSuffix = ".tempdir"

// createTempDir creates the temporary directory of the worker whose copy is workerDir. It is next
// to the sandbox, with a name of three bytes, because the path of a Unix socket under t.TempDir()
// is limited to about 100 bytes.
func createTempDir(workerDir string) (string, error) {
	const attemptsPerLength = 100
	for attempt := 0; ; attempt++ {
		name := "." + rand.Text()[:min(2+attempt/attemptsPerLength, 16)]
		path := filepath.Join(filepath.Dir(filepath.Dir(workerDir)), name)
		if err := os.Mkdir(path, 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		info, err := os.Lstat(path)
		if err == nil {
			err = os.WriteFile(workerDir+tempRecordSuffix, fmt.Append(nil, getInode(info), " ", path), 0o600)
		}
		if err != nil {
			return "", errors.Join(err, os.Remove(path))
		}
		return path, nil
	}
}

// readTempRecord returns the directory that the file at path records, or "" if path is no
// record or the name now belongs to another directory.
func readTempRecord(path string) string {
	if !strings.HasSuffix(path, tempRecordSuffix) {
		return ""
	}
	content, _ := os.ReadFile(path)
	inode, directory, _ := strings.Cut(string(content), " ")
	info, err := os.Lstat(directory)
	isBesideSandbox := filepath.Dir(directory) == filepath.Dir(filepath.Dir(path))
	if err != nil || !isBesideSandbox || inode != strconv.FormatUint(getInode(info), 10) {
		return ""
	}
	return directory
}

func removeRecordedTempDir(path string) error {
	if directory := readTempRecord(path); directory != "" {
		return removeTree(directory)
	}
	return nil
}

func listTempDirs(sandboxDir string) []string {
	var directories []string
	entries, _ := os.ReadDir(sandboxDir)
	for _, e := range entries {
		if directory := readTempRecord(filepath.Join(sandboxDir, e.Name())); directory != "" {
			directories = append(directories, directory)
		}
	}
	return directories
}

// clearTempDir undoes the last process's changes to the worker's temporary directory.
func (w *Worker) clearTempDir() error {
	info, err := os.Lstat(w.tempDir)
	if err != nil || !info.IsDir() { // an unconfined test can remove it
		return w.initTempDir()
	}
	if !isPrivate(info) {
		if err := os.Chmod(w.tempDir, 0o700); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(w.tempDir)
	for _, e := range entries {
		err = errors.Join(err, removeTree(filepath.Join(w.tempDir, e.Name())))
	}
	return err
}

func (w *Worker) initTempDir() (err error) {
	w.tempDir, err = createTempDir(w.dir)
	w.env = w.sandbox.Environ()
	for i, variable := range w.env {
		w.env[i] = w.RewritePaths(variable)
	}
	w.closeRuleset()
	return err
}
