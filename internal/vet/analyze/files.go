package analyze

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/cache"
)

// A file has a name that keeps cache entries independent of the checkout's
// location: its path from the root or, in a dependency, from the import path.
type file struct {
	name    string
	content []byte
}

func (g *graph) relativePath(absolutePath string) string {
	relativePath, err := filepath.Rel(g.Root, absolutePath)
	if err != nil {
		relativePath = absolutePath
	}
	return filepath.ToSlash(relativePath)
}

func (g *graph) portableName(n *node, absolutePath string) string {
	if n.isOwn {
		return g.relativePath(absolutePath)
	}
	return path.Join(n.PkgPath, filepath.Base(absolutePath))
}

func (b Build) readFile(absolutePath string) ([]byte, error) {
	if content, isReplaced := b.Overlay[absolutePath]; isReplaced {
		return content, nil
	}
	return os.ReadFile(absolutePath)
}

func (g *graph) readFiles(n *node, paths []string) ([]file, error) {
	files := make([]file, len(paths))
	for i, absolutePath := range paths {
		content, err := g.readFile(absolutePath)
		if err != nil {
			return nil, err
		}
		files[i] = file{g.portableName(n, absolutePath), content}
	}
	return files, nil
}

// packageFiles are all the files on which a package's result depends.
type packageFiles struct {
	code, tests []file
	// ignored is its code for other platforms and tags.
	ignored []file
	// nonGo includes the C headers that decide what cgo declares.
	nonGo []file
}

func (p packageFiles) listAll() []file { return slices.Concat(p.code, p.tests, p.ignored, p.nonGo) }

func (g *graph) readPackage(n *node) (packageFiles, error) {
	var errs []error
	readGroup := func(paths []string) []file {
		files, err := g.readFiles(n, paths)
		errs = append(errs, err)
		return files
	}
	files := packageFiles{code: readGroup(n.GoFiles), nonGo: readGroup(n.OtherFiles)}
	if n.isOwn {
		files.ignored = readGroup(slices.DeleteFunc(slices.Clone(n.IgnoredFiles), func(name string) bool {
			return !strings.HasSuffix(name, ".go") || isTestFile(name)
		}))
	}
	if n.isOwn && !g.HasTypedTests && !hasEvalTests(n.Package) {
		testPaths, err := listTestFiles(n.Dir)
		errs = append(errs, err)
		files.tests = readGroup(testPaths)
	}
	return files, errors.Join(errs...)
}

// listTestFiles returns the test files in directory, whatever their build
// constraints. Listing them with go/packages would load all that they import.
func listTestFiles(directory string) ([]string, error) {
	entries, err := os.ReadDir(directory)
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		// Editors leave links such as .#a_test.go, which the go command ignores.
		isHidden := name[0] == '.' || name[0] == '_'
		if isTestFile(name) && !isHidden && !entry.IsDir() {
			paths = append(paths, filepath.Join(directory, name))
		}
	}
	return paths, err
}

func (l *Listing) matchesBuildConstraints(f file) (bool, error) {
	context := l.BuildContext()
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(f.content)), nil }
	return context.MatchFile(path.Split(f.name))
}

func (g *graph) hashSources(n *node) (cache.Key, error) {
	hasher := cache.NewHasher("sources", n.PkgPath, moduleOf(n).GoVersion).Key(g.environmentKey)
	if g.isImmutable(n.Package) {
		hasher.Strings(strings.TrimPrefix(n.Dir, g.Environment.ModuleCache+string(filepath.Separator)))
		for _, name := range n.GoFiles {
			hasher.Strings(filepath.Base(name))
		}
	} else {
		files, err := g.readFiles(n, n.GoFiles)
		if err != nil {
			return cache.Key{}, err
		}
		hashFiles(hasher, files)
	}
	for _, imported := range n.imports {
		key, err := imported.sourceKey()
		if err != nil {
			return cache.Key{}, err
		}
		hasher.Key(key)
	}
	return hasher.Sum(), nil
}

func hashFiles(hasher cache.Hasher, files []file) {
	for _, f := range files {
		hasher.Strings(f.name).Bytes(f.content)
	}
}
