package mutate

import (
	"fmt"
	"go/build"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// patterns are the packages to mutate. Directory patterns are matched here, because the
// go command stops at a nested module, and rejects ./... at the root of a workspace.
type patterns struct {
	// Each of packageDirs matches one package, and each of treeDirs all packages in and below it.
	packageDirs, treeDirs []string
	// importPatterns are left to the go command.
	importPatterns []string
}

// parsePatterns parses the command-line arguments, which are relative to workingDir.
func parsePatterns(workingDir string, arguments []string) (patterns, error) {
	if len(arguments) == 0 {
		return patterns{treeDirs: []string{workingDir}}, nil
	}
	var parsed patterns
	for _, argument := range arguments {
		name, isRecursive := strings.CutSuffix(filepath.ToSlash(argument), "/...")
		isDirectory := (build.IsLocalImport(name) || filepath.IsAbs(name)) && !strings.Contains(name, "...") && !strings.HasSuffix(name, ".go")
		switch dir := sandbox.Resolve(workingDir, name); {
		case !isDirectory:
			parsed.importPatterns = append(parsed.importPatterns, argument)
		case !containsGoFiles(dir, isRecursive):
			return parsed, newNoMatchError(argument)
		case isRecursive:
			parsed.treeDirs = append(parsed.treeDirs, dir)
		default:
			parsed.packageDirs = append(parsed.packageDirs, dir)
		}
	}
	return parsed, nil
}

func newNoMatchError(pattern string) error {
	return fmt.Errorf("no package to mutate matches %s", pattern)
}

// matchDirectory returns the directory of the most specific pattern that matches the package in dir.
func (p patterns) matchDirectory(dir string) (patternDir string, found bool) {
	if slices.Contains(p.packageDirs, dir) {
		return dir, true
	}
	for _, treeDir := range p.treeDirs {
		if sandbox.Contains(treeDir, dir) && len(treeDir) > len(patternDir) {
			patternDir = treeDir
		}
	}
	return patternDir, patternDir != ""
}

func containsGoFiles(dir string, isRecursive bool) bool {
	for range listGoFiles(dir, isRecursive) {
		return true
	}
	return false
}

// listGoFiles yields the paths of the Go files in dir. It does not follow symbolic links.
func listGoFiles(dir string, isRecursive bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == ".": // the go command also skips unreadable directories
			case entry.IsDir() && (!isRecursive || isIgnoredName(entry.Name()) || isVendorName(entry.Name())):
				return fs.SkipDir
			case !entry.IsDir() && strings.HasSuffix(name, ".go") && !yield(filepath.Join(dir, name)):
				return fs.SkipAll
			}
			return nil
		})
	}
}

// isIgnoredName reports whether the go command ignores a file or directory with name.
func isIgnoredName(name string) bool {
	return name == "testdata" || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}

func isVendorName(name string) bool { return name == "vendor" || name == "node_modules" }
