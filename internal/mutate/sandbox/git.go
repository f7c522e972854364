package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	// worktreeSetting matches the settings that bind a repository to its own working tree.
	worktreeSetting = regexp.MustCompile(`(?im)^\s*(worktree|bare)\s*=.*$`)
	// gitAuthHeader matches the setting in which CI checkouts store their token.
	gitAuthHeader = regexp.MustCompile(`(?im)^\s*extraheader\s*=.*$`)
	// copiedGitFile matches the refs, the index and the other small state of a git directory.
	copiedGitFile = regexp.MustCompile(`^(refs|reftable|info|packed-refs|shallow|HEAD|index|sharedindex\..*)($|/)`)
)

// A copy preserves only a file's size and modification time. Without these settings git status, which
// go build runs, would open every file, and each test binary that builds would seem to read them all.
const minimalStatConfig = "\n[core]\n\tcheckStat = minimal\n\ttrustctime = false\n"

// copyRepository creates a git directory that has its own refs and index and borrows the objects,
// which git never modifies. from is a .git directory, or a file that names one.
func copyRepository(from, to string) (isRepository bool, err error) {
	gitDir := readPathFile(from, "gitdir:", from)
	commonDir := readPathFile(filepath.Join(gitDir, "commondir"), "", gitDir)
	if _, err := os.Stat(filepath.Join(commonDir, "config")); err != nil {
		return false, nil
	}
	commonCopy := to
	if commonDir != gitDir {
		// A linked worktree stays one: in the reftable format its HEAD is in a table of its own,
		// which cannot be merged with the common one by copying files.
		commonCopy = filepath.Join(to, "common")
		err = errors.Join(writeFile(filepath.Join(to, "commondir"), "common\n"), copyGitDirectory(gitDir, to))
	}
	alternates := filepath.ToSlash(filepath.Join(commonDir, "objects")) + "\n"
	return true, errors.Join(err, writeFile(filepath.Join(commonCopy, "objects", "info", "alternates"), alternates), copyGitDirectory(commonDir, commonCopy))
}

// readPathFile returns the path that file contains after prefix, or fallback if it cannot be read.
func readPathFile(file, prefix, fallback string) string {
	content, err := os.ReadFile(file)
	if err != nil {
		return fallback
	}
	return Resolve(filepath.Dir(file), strings.TrimSpace(strings.TrimPrefix(string(content), prefix)))
}

func copyGitDirectory(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, e fs.DirEntry, err error) error {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		switch {
		case err != nil || name == ".":
			return err
		case name == "config" || name == "config.worktree":
			config, err := os.ReadFile(source)
			config = gitAuthHeader.ReplaceAll(worktreeSetting.ReplaceAll(config, nil), nil)
			return errors.Join(err, writeFile(target, string(config)+minimalStatConfig))
		case copiedGitFile.MatchString(name) && e.IsDir():
			return os.MkdirAll(target, 0o755)
		case copiedGitFile.MatchString(name):
			return copyFile(source, target)
		case e.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}
