// Package source gives every rule the same view of a package's files, whichever
// driver runs it. go vet and golangci-lint type-check a package together with
// its tests; evalvet names the test files in Pass.OtherFiles, and analyzes the
// package a second time with them if one runs an eval.
package source

import (
	"go/ast"
	"go/build"
	"go/parser"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/evaltest"
)

// Analyzer yields the package's [*Files].
var Analyzer = &analysis.Analyzer{
	Name:       "evalvetsource",
	Doc:        "classifies a package's files into code and tests",
	Run:        classifyFiles,
	ResultType: reflect.TypeFor[*Files](),
}

// Files are the Go files of one package.
type Files struct {
	// Code is the type-checked files that are not tests. Generated ones are among
	// them, since values flow through them; findings in them are dropped. It is
	// empty for a dependency that has no directive, which no rule analyzes.
	Code []*ast.File
	// Tests is the test files in which this pass may report. Use their syntax
	// only: they are not type-checked under every driver.
	Tests []*ast.File
	// EvalTests is those of Tests that are type-checked, and run an eval.
	EvalTests []*ast.File

	allTests func() ([]*ast.File, error)
}

// Of returns the files of the package, for an analyzer that requires [Analyzer].
func Of(pass *analysis.Pass) *Files { return pass.ResultOf[Analyzer].(*Files) }

// AllTests returns the syntax of every test file in the package's directory. Under
// go vet and golangci-lint that is more than Tests, as the external test package
// has a pass of its own.
func (f *Files) AllTests() ([]*ast.File, error) { return f.allTests() }

// IsTest reports whether the file name is that of a test file.
func IsTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

func classifyFiles(pass *analysis.Pass) (any, error) {
	files := &Files{}
	files.allTests = func() ([]*ast.File, error) { return files.Tests, nil }
	if len(pass.Files) > 0 && isDependency(pass) && !slices.ContainsFunc(pass.Files, hasDirective) {
		return files, nil
	}
	var dir string
	var codePaths []string
	for _, file := range pass.Files {
		// A //line comment leads from cgo's output back to the package's directory.
		name := pass.Fset.Position(file.Package).Filename
		if IsTest(name) {
			files.Tests = append(files.Tests, file)
		} else {
			files.Code, codePaths = append(files.Code, file), append(codePaths, name)
		}
		if dir == "" && !strings.HasPrefix(filepath.Base(name), "_cgo") && strings.HasSuffix(name, ".go") {
			dir = filepath.Dir(name)
		}
	}
	files.EvalTests = slices.DeleteFunc(slices.Clone(files.Tests), func(file *ast.File) bool {
		return !evaltest.IsEval(pass.Fset.Position(file.Package).Filename, file, codePaths)
	})
	for _, name := range pass.OtherFiles {
		if !IsTest(name) {
			continue
		}
		content, err := pass.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(pass.Fset, name, content, parseMode)
		if err != nil {
			return nil, err
		}
		files.Tests = append(files.Tests, file)
	}
	// evalvet names a project's files relative to its root, and has named all its tests.
	if filepath.IsAbs(dir) {
		files.allTests = sync.OnceValues(func() ([]*ast.File, error) { return parseRemainingTests(pass, dir, files.Tests) })
	}
	return files, nil
}

const parseMode = parser.ParseComments | parser.SkipObjectResolution

func parseRemainingTests(pass *analysis.Pass, dir string, known []*ast.File) ([]*ast.File, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(known)
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		isKnown := func(file *ast.File) bool { return pass.Fset.Position(file.Package).Filename == name }
		if !IsTest(name) || slices.ContainsFunc(known, isKnown) {
			continue
		}
		isBuilt, err := build.Default.MatchFile(dir, entry.Name())
		if err != nil {
			return nil, err
		}
		if !isBuilt {
			continue
		}
		file, err := parser.ParseFile(pass.Fset, name, nil, parseMode)
		if err != nil {
			return nil, err
		}
		all = append(all, file)
	}
	return all, nil
}

// isDependency reports whether the package is in a versioned module or the
// standard library. go vet and golangci-lint visit those too, for their facts.
func isDependency(pass *analysis.Pass) bool {
	if pass.Module != nil && pass.Module.Path != "" {
		return pass.Module.Version != ""
	}
	// go vet names no module for the standard library, nor does GOPATH mode for
	// any package, so the path has to distinguish them.
	name := filepath.ToSlash(pass.Fset.Position(pass.Files[0].Package).Filename)
	first, _, _ := strings.Cut(pass.Pkg.Path(), "/")
	return !strings.Contains(first, ".") && strings.Contains(name, "/src/") && !strings.Contains(name, "/testdata/")
}

func hasDirective(file *ast.File) bool { return len(directive.In(file.Comments...)) > 0 }
