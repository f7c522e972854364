// Package gomodule finds Go modules and workspaces on disk without running the go command.
package gomodule

import (
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// A Module is a parsed go.mod file.
type Module struct {
	// Directory contains the go.mod file.
	Directory string
	// Path is the module path.
	Path string
	// GoVersion is the argument of its go directive, if it has one.
	GoVersion string
	// Replacements are the directories that its replace directives name.
	Replacements []string
	// HasIgnoreDirective is set if package patterns skip some of its directories.
	HasIgnoreDirective bool
}

// FindRoot returns the nearest directory at or above directory that contains a go.mod file, or "".
func FindRoot(directory string) string { return FindAncestor(directory, "go.mod") }

// FindAncestor returns the nearest directory at or above directory that contains fileName, or "".
func FindAncestor(directory, fileName string) string {
	for {
		if _, err := os.Stat(filepath.Join(directory, fileName)); err == nil {
			return directory
		}
		parent := filepath.Dir(directory)
		if parent == directory {
			return ""
		}
		directory = parent
	}
}

// Read parses the go.mod file in directory.
func Read(directory string) (Module, error) {
	path := filepath.Join(directory, "go.mod")
	content, err := os.ReadFile(path)
	if err != nil {
		return Module{}, err
	}
	file, err := modfile.Parse(path, content, nil)
	if err != nil {
		return Module{}, err
	}
	module := Module{
		Directory: directory, Path: modfile.ModulePath(content),
		Replacements: listLocalReplacements(directory, file.Replace), HasIgnoreDirective: len(file.Ignore) > 0,
	}
	if file.Go != nil {
		module.GoVersion = file.Go.Version
	}
	return module, nil
}

func listLocalReplacements(directory string, replacements []*modfile.Replace) []string {
	var directories []string
	for _, replacement := range replacements {
		if replacement.New.Version == "" {
			directories = append(directories, resolvePath(directory, replacement.New.Path))
		}
	}
	return directories
}

func resolvePath(directory, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(directory, path)
}
