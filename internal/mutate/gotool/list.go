package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// A Package is the output of go list for one package.
type Package struct {
	ImportPath, Dir, Name, Export                        string
	Standard, DepOnly                                    bool
	GoFiles, CgoFiles, IgnoredGoFiles                    []string
	InvalidGoFiles                                       []string
	SFiles, HFiles, SysoFiles                            []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
	TestGoFiles, XTestGoFiles                            []string
	Imports, TestImports, XTestImports                   []string
	ImportMap                                            map[string]string
	Module                                               *Module
	Error                                                *struct{ Pos, Err string }
}

// A Module is the module that contains a package.
type Module struct {
	Path, Dir, GoVersion string
	Main                 bool
}

// Sources returns the paths of the files that are built into the package.
func (p *Package) Sources() []string { return p.paths(p.GoFiles, p.CgoFiles) }

// Unbuilt returns the paths of the other files, which build constraints exclude or which do not parse.
func (p *Package) Unbuilt() []string {
	return slices.DeleteFunc(p.paths(p.IgnoredGoFiles, p.InvalidGoFiles), func(path string) bool { return strings.HasSuffix(path, "_test.go") })
}

// Tests returns the paths of its test files.
func (p *Package) Tests() []string { return p.paths(p.TestGoFiles, p.XTestGoFiles) }

// ListBuildInputs returns the paths of all files that the package is built from, if it does not use cgo.
func (p *Package) ListBuildInputs() []string {
	return append(p.paths(p.GoFiles, p.SFiles, p.HFiles, p.SysoFiles), p.listEmbeddedFiles(p.EmbedPatterns)...)
}

// ListTestInputs returns the paths of the files that its test binary adds to those.
func (p *Package) ListTestInputs() []string {
	return append(p.Tests(), p.listEmbeddedFiles(slices.Concat(p.TestEmbedPatterns, p.XTestEmbedPatterns))...)
}

// listEmbeddedFiles returns a superset of the files that go:embed patterns select. go list resolves those of tests only with -test.
func (p *Package) listEmbeddedFiles(patterns []string) (paths []string) {
	dir := os.DirFS(p.Dir)
	for _, pattern := range patterns {
		// A pattern or a file that cannot be read fails the build.
		matches, _ := fs.Glob(dir, strings.TrimPrefix(pattern, "all:"))
		for _, match := range matches {
			_ = fs.WalkDir(dir, match, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					paths = append(paths, filepath.Join(p.Dir, name))
				}
				return nil
			})
		}
	}
	return paths
}

// InternalTests returns the paths of the test files in the package itself.
func (p *Package) InternalTests() []string { return p.paths(p.TestGoFiles) }

// ExternalTests returns the paths of the test files in the _test package.
func (p *Package) ExternalTests() []string { return p.paths(p.XTestGoFiles) }

func (p *Package) paths(lists ...[]string) []string {
	names := slices.Concat(lists...)
	for i, name := range names {
		names[i] = filepath.Join(p.Dir, name)
	}
	return names
}

// Err returns why the package could not be listed or built.
func (p *Package) Err() error {
	if p.Error == nil {
		return nil
	}
	return errors.New(strings.TrimPrefix(p.ImportPath+": ", ": ") + strings.TrimSpace(p.Error.Pos+" "+p.Error.Err))
}

// binaryName is the go command's name for the package's binary, which omits a major version.
func (p *Package) binaryName() string {
	if prefix, _, ok := module.SplitPathVersion(p.ImportPath); ok && !strings.HasPrefix(p.ImportPath, "gopkg.in/") {
		return path.Base(prefix)
	}
	return path.Base(p.ImportPath)
}

func listFieldNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Name)
	}
	return names
}

// List runs go list with the arguments. It compiles nothing unless they include -export.
func (g *Go) List(ctx context.Context, args ...string) ([]*Package, error) {
	out, err := g.run(ctx, slices.Concat([]string{"list", "-e", "-json=" + strings.Join(listFieldNames[Package](), ",")}, g.Flags.Build, args)...)
	if err != nil {
		return nil, err
	}
	var packages []*Package
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		pkg := new(Package)
		if err := decoder.Decode(pkg); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}
