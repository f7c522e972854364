package vet

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
)

// A fileList is the files of a project that are needed without the go command.
// Names are sorted, and relative to the root with forward slashes.
type fileList struct{ moduleDirectories, docs, jsonFiles, goFiles, otherFiles []string }

func listFiles(ctx context.Context, root string) (fileList, error) {
	files, err := change.ListFiles(ctx, root)
	if errors.Is(err, change.ErrNoRepository) {
		files, err = walkFiles(root)
	}
	var list fileList
	for _, file := range files {
		directory, name := path.Split(file)
		extension := strings.ToLower(path.Ext(name))
		ancestors := strings.Split(directory, "/")
		switch {
		case slices.ContainsFunc(ancestors, isExcludedDirectory):
		case name == "go.mod" && slices.ContainsFunc(ancestors, isFixtureDirectory):
		case name == "go.mod" && !slices.ContainsFunc(ancestors, isIgnoredByGo):
			list.moduleDirectories = append(list.moduleDirectories, path.Clean(directory))
		case extension == ".md" || extension == ".mdx":
			list.docs = append(list.docs, file)
		case extension == ".go" && !slices.ContainsFunc(ancestors, isIgnoredByGo):
			list.goFiles = append(list.goFiles, file)
		case extension == ".json":
			list.jsonFiles = append(list.jsonFiles, file)
		case extension != ".go":
			list.otherFiles = append(list.otherFiles, file)
		}
	}
	return list, err
}

// isExcludedDirectory reports whether a directory contains fixtures, third-party files or tool state.
func isExcludedDirectory(name string) bool {
	isHidden := strings.HasPrefix(name, ".") && name != ".github"
	return isHidden || name == "testdata" || name == "vendor" || name == "third_party" || name == "node_modules"
}

// isFixtureDirectory reports whether the modules below a directory are the input of tests or of an eval's tasks, with faults on purpose.
func isFixtureDirectory(name string) bool { return name == "fixture" || name == "fixtures" }

func isIgnoredByGo(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}

func walkFiles(root string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			files = append(files, name)
		case name != "." && isExcludedDirectory(entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(files)
	return files, err
}
