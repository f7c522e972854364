package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/process"
)

func (s *Sandbox) resolveWritablePaths() error {
	for _, path := range s.config.WritablePaths {
		path = process.ResolveSymlinks(path)
		if anyContains(s.config.Roots, path) {
			s.privatePaths = append(s.privatePaths, path)
			continue
		}
		// A Landlock rule needs an existing path.
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			if err := os.MkdirAll(path, 0o777); err != nil {
				return fmt.Errorf("mutate.writable_paths: %w", err)
			}
		}
		s.writablePaths = append(s.writablePaths, path)
	}
	if buildCache := s.config.PinnedEnv["GOCACHE"]; filepath.IsAbs(buildCache) {
		s.writablePaths = append(s.writablePaths, process.ResolveSymlinks(buildCache))
	}
	return nil
}

// ensureRuleset creates the worker's ruleset, unless it exists or the kernel has no Landlock.
func (w *Worker) ensureRuleset() (err error) {
	if w.ruleset == nil && process.ProbeConfinement().Files {
		w.ruleset, err = process.NewRuleset(process.Policy{WritablePaths: append([]string{w.dir, w.tempDir}, w.sandbox.writablePaths...), DenyMetadataChanges: true})
	}
	return err
}

// closeRuleset must follow the recreation of a writable directory, because rules refer to inodes.
func (w *Worker) closeRuleset() {
	_ = w.ruleset.Close()
	w.ruleset = nil
}

// deniedPathPatterns capture the path in the permission errors of Go, of shells and coreutils, and of Python.
var deniedPathPatterns = []*regexp.Regexp{
	regexp.MustCompile(`\b(?:rename|link|symlink) (\S+) (\S+): (?:permission denied|invalid cross-device link)`),
	regexp.MustCompile(`.*\b(?:open|openat|mkdir|mkdirat|mkdirtemp|createtemp|remove|unlinkat|truncate|l?chown(?:at)?|chmod(?:at)?|chtimes(?:at)?|unix) (\S.*?): (?:bind: )?permission denied`),
	regexp.MustCompile(`['‘"]([^'’"]+)['’"]: Permission denied`),
	regexp.MustCompile(`([^\s'’"]+): Permission denied`),
	regexp.MustCompile(`[Pp]ermission denied(?::|, \w+) ['"]([^'"]+)['"]`),
}

// parseDeniedPaths returns the absolute paths in the permission errors that a process in dir printed.
// Landlock reports denials only to the audit log, which needs root.
func parseDeniedPaths(output []byte, dir string) []string {
	var paths []string
	for line := range bytes.Lines(output) {
		if !bytes.Contains(line, []byte("ermission denied")) && !bytes.Contains(line, []byte("cross-device")) {
			continue
		}
		for _, pattern := range deniedPathPatterns {
			if match := pattern.FindSubmatch(line); match != nil {
				for _, path := range match[1:] {
					paths = append(paths, Resolve(dir, string(path)))
				}
				break
			}
		}
	}
	return paths
}

// FindDeniedPaths returns the paths that a failed test could not write because of the confinement,
// as far as its output names them. output and dir, its working directory, have the paths of the build copy.
func (s *Sandbox) FindDeniedPaths(output []byte, dir string) []string {
	if !process.ProbeConfinement().Files {
		return nil
	}
	var denied []string
	for _, path := range parseDeniedPaths(output, dir) {
		path = process.ResolveSymlinks(path)
		if !Contains(s.dir, path) && !anyContains(s.writablePaths, path) && !slices.Contains(denied, path) {
			denied = append(denied, path)
		}
	}
	return denied
}

// DescribeRestrictions says how the sandbox may have caused a failure of unmutated code, given the
// result of [Sandbox.FindDeniedPaths]. It returns "" if there is no restriction.
func (s *Sandbox) DescribeRestrictions(deniedPaths []string) string {
	if len(deniedPaths) > 0 {
		return fmt.Sprintf("The tests were denied write access to %s. To allow it, list the path or its directory under mutate.writable_paths.", formatPathList(deniedPaths))
	}
	var sentences []string
	if process.ProbeConfinement().Files {
		sentences = append(sentences, "If go test passes, the test may write outside its copy, HOME and TMPDIR: list that path under mutate.writable_paths.")
	}
	if len(s.sharedPaths) > 0 {
		shared := formatPathList(slices.Sorted(maps.Keys(s.sharedPaths)))
		sentences = append(sentences, "Large files are read-only symbolic links unless mutate.writable_paths lists them: "+shared+".")
	}
	return strings.Join(sentences, " ")
}

func formatPathList(paths []string) string {
	const maxListed = 5
	if len(paths) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:maxListed], ", "), len(paths)-maxListed)
	}
	return strings.Join(paths, ", ")
}
