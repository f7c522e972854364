package vet

import (
	"context"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/evalvet/evalvet/internal/gomodule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// A target selects the findings to report: those in a file, in the files of a
// directory or, if it is recursive, in all files below the directory.
type target struct {
	pattern         string
	directory, file string
	isRecursive     bool
}

func (t target) containsFile(file string) bool {
	return t.file == file || t.file == "" && t.containsDirectory(filepath.Dir(file))
}

func (t target) containsDirectory(directory string) bool {
	return t.directory == directory || t.isRecursive && analyze.IsWithin(t.directory, directory)
}

// resolveTargets also returns the working directory in the form that the targets have.
func resolveTargets(ctx context.Context, options Options) (directory string, targets []target, err error) {
	directory, err = canonicalPath(options.Dir)
	if err != nil {
		return "", nil, err
	}
	patterns := options.Patterns
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	for _, pattern := range patterns {
		found, err := resolvePattern(ctx, directory, pattern, options.Tags)
		if err != nil {
			return "", nil, err
		}
		targets = append(targets, found...)
	}
	return directory, targets, nil
}

// canonicalPath returns the path on which git and the go command agree.
func canonicalPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func resolvePattern(ctx context.Context, directory, pattern string, tags []string) ([]target, error) {
	path, isRecursive := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
	isPath := build.IsLocalImport(path) || filepath.IsAbs(pattern) || strings.HasSuffix(path, ".go") && pathExists(filepath.Join(directory, path))
	if !isPath || strings.Contains(path, "...") {
		return listPattern(ctx, directory, pattern, tags)
	}
	if !filepath.IsAbs(pattern) {
		path = filepath.Join(directory, path)
	}
	info, err := os.Stat(path)
	if os.IsNotExist(err) {
		return nil, fmt.Errorf("%s: no such file or directory", pattern)
	}
	if err == nil {
		path, err = canonicalPath(path)
	}
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []target{{pattern: pattern, directory: filepath.Dir(path), file: path}}, nil
	}
	return []target{{pattern: pattern, directory: path, isRecursive: isRecursive}}, nil
}

// listPattern has the go command resolve import paths, wildcards and names such as std.
func listPattern(ctx context.Context, directory, pattern string, tags []string) ([]target, error) {
	config := &packages.Config{Context: ctx, Dir: directory, Mode: packages.NeedName | packages.NeedFiles, BuildFlags: analyze.TagFlags(tags)}
	listed, err := packages.Load(config, pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, analyze.TrimGoCommandError(err))
	}
	prefix, isRecursive := strings.CutSuffix(pattern, "/...")
	var targets []target
	for _, pkg := range listed {
		if pkg.Dir == "" && len(pkg.Errors) > 0 {
			return nil, fmt.Errorf("%s is neither a command (see evalvet help) nor a package: %s", pattern, pkg.Errors[0].Msg)
		}
		if strings.HasPrefix(pkg.PkgPath, "vendor/") || pkg.PkgPath == "unsafe" {
			continue // The pattern std matches these, which are not its own code.
		}
		t := target{pattern: pattern, directory: pkg.Dir}
		// Select the whole directory, if the path has one, so that its docs are checked too.
		if subpath, ok := strings.CutPrefix(pkg.PkgPath, prefix); ok && isRecursive {
			if prefixDirectory, ok := strings.CutSuffix(pkg.Dir, filepath.FromSlash(subpath)); ok && gomodule.FindRoot(prefixDirectory) != "" {
				t.directory, t.isRecursive = prefixDirectory, true
			}
		}
		t.directory, err = canonicalPath(t.directory)
		if err != nil {
			return nil, err
		}
		if len(targets) == 0 || targets[len(targets)-1] != t {
			targets = append(targets, t)
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s matches no packages", pattern)
	}
	return targets, nil
}

func pathExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
