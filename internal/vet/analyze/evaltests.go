package analyze

import (
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/evalvet/evalvet/internal/evaltest"
)

// evalTestSuffix ends the ID of a package that includes its test files, because one of them runs an eval.
// No package imports it: the tests of two packages may import each other's code.
const evalTestSuffix = " [eval tests]"

func hasEvalTests(pkg *packages.Package) bool { return strings.HasSuffix(pkg.ID, evalTestSuffix) }

// A testPackage is the test files of one directory that have the same package clause.
type testPackage struct {
	underTest          *packages.Package
	name               string
	paths, importPaths []string
	hasEval            bool
}

// findEvalTests returns the test packages of the build that run an eval.
func (l *Listing) findEvalTests() ([]*testPackage, error) {
	var found []*testPackage
	for _, pkg := range l.Roots {
		if !l.isOwn(pkg) || pkg.Dir == "" {
			continue
		}
		tests, err := l.listTestPackages(pkg)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(tests, func(test *testPackage) bool { return !test.hasEval })...)
	}
	return found, nil
}

func (l *Listing) listTestPackages(pkg *packages.Package) (tests []*testPackage, err error) {
	paths, err := listTestFiles(pkg.Dir)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		content, err := l.readFile(path)
		if err != nil {
			return nil, err
		}
		// The analysis of pkg reports a test file that does not parse.
		header, parseErr := parser.ParseFile(token.NewFileSet(), path, content, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution)
		if isBuilt, _ := l.matchesBuildConstraints(file{path, content}); !isBuilt || parseErr != nil {
			continue
		}
		i := slices.IndexFunc(tests, func(test *testPackage) bool { return test.name == header.Name.Name })
		if i < 0 {
			i, tests = len(tests), append(tests, &testPackage{underTest: pkg, name: header.Name.Name})
		}
		test := tests[i]
		test.paths = append(test.paths, path)
		test.hasEval = test.hasEval || evaltest.IsEval(path, header, pkg.GoFiles)
		for _, spec := range header.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has validated the literal.
			test.importPaths = append(test.importPaths, importPath)
		}
	}
	return tests, nil
}

// addTestPackages adds tests to the roots, which must include all that they import.
func (l *Listing) addTestPackages(tests []*testPackage) {
	packagesByID := map[string]*packages.Package{}
	for pkg := range packages.Postorder(l.Roots) {
		packagesByID[pkg.ID] = pkg
	}
	for _, test := range tests {
		pkg := *test.underTest
		pkg.Name, pkg.Imports = test.name, map[string]*packages.Package{}
		for importPath, imported := range test.underTest.Imports {
			pkg.Imports[importPath] = packagesByID[imported.ID]
		}
		if strings.HasSuffix(test.name, "_test") && (test.name != test.underTest.Name || len(pkg.GoFiles) == 0) {
			pkg.PkgPath, pkg.GoFiles, pkg.OtherFiles, pkg.IgnoredFiles = pkg.PkgPath+"_test", nil, nil, nil
			clear(pkg.Imports)
		}
		pkg.ID, pkg.GoFiles = pkg.PkgPath+evalTestSuffix, slices.Concat(pkg.GoFiles, test.paths)
		for _, importPath := range test.importPaths {
			if imported := packagesByID[importPath]; imported != nil {
				pkg.Imports[importPath] = imported
			}
		}
		l.Roots = append(l.Roots, &pkg)
	}
}

// listEvalTestPaths returns the test files of n that run an eval. Unlike the listing, it reads their bodies.
func (g *graph) listEvalTestPaths(n *node) []string {
	testPaths := slices.DeleteFunc(slices.Clone(n.GoFiles), func(path string) bool { return !isTestFile(path) })
	codePaths := slices.DeleteFunc(slices.Clone(n.GoFiles), isTestFile)
	return slices.DeleteFunc(testPaths, func(path string) bool {
		content, _ := g.readFile(path) // The errors of n include those of its files.
		file, err := parser.ParseFile(token.NewFileSet(), path, content, parser.ParseComments|parser.SkipObjectResolution)
		return err != nil || !evaltest.IsEval(path, file, codePaths)
	})
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }
