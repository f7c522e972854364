package revision

import (
	"go/ast"
	"go/build"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/evalvet/evalvet/internal/lexicon"
)

// FindWeakenedTests returns the names of the base's tests that may detect less in the head, by
// directory. Those are the tests that were deleted or edited, or that use a declaration that was.
// A test that was only reformatted, moved, renamed or extended is not among them.
//
// editedData holds the paths of the files under testdata that lost content, by the directory that contains
// testdata, and relative to it. The tests there that name such a file, or a directory above it, count as edited.
//
// base and head must have all test code of those directories, of each one in which test code changed, and of the importers of changed helpers.
func FindWeakenedTests(base, head []Source, editedData map[string][]string) map[string][]string {
	c := Compare(base, head)
	isWeakened := map[declarationKey]bool{}
	hasNewSetup := map[string]bool{}
	for _, pair := range c.pairs {
		if pair.base != nil && pair.mayDetectLess() {
			isWeakened[pair.base.declarationKey] = true
		}
		if pair.base == nil && pair.head.isSetup() && pair.head.isInTestFile() {
			hasNewSetup[pair.head.dir] = true
		}
	}
	for _, d := range c.baseDeclarations {
		if headFile := c.headFiles[d.successor.Path]; hasNewSetup[d.dir] || headFile != nil && d.file.getConstraint() != headFile.getConstraint() {
			isWeakened[d.declarationKey] = true
		}
		if d.mayReadAny(editedData[d.dir]) {
			isWeakened[d.declarationKey] = true
		}
	}
	return findAffectedTests(c.baseDeclarations, isWeakened)
}

var buildConstraintPattern = regexp.MustCompile(`(?m)^//go:build [^\r\n]*`)

// A fileConstraint is what decides whether the go command builds a file.
type fileConstraint struct {
	directive string
	// isPathExcluded is set for a path such as a_windows_test.go on Linux, or _old/a_test.go.
	isPathExcluded bool
}

func (f *file) getConstraint() fileConstraint {
	context := build.Default
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	isMatch, _ := context.MatchFile("", path.Base(f.path)) // OpenFile cannot fail
	isIgnored := strings.Contains("/"+f.path, "/_") || strings.Contains("/"+f.path, "/.")
	return fileConstraint{string(buildConstraintPattern.Find(f.content[:f.getOffset(f.syntax.Package)])), !isMatch || isIgnored}
}

var testNamePattern = regexp.MustCompile(`^(Test|Example|Fuzz)(\P{Ll}|$)`)

func (d *declaration) isTest() bool {
	return d.isInTestFile() && d.keyword == token.FUNC && d.receiver == "" && d.name != "TestMain" && testNamePattern.MatchString(d.name)
}

// isSetup reports whether d runs before every test of its binary.
func (d *declaration) isSetup() bool {
	return d.receiver == "" && (d.name == "TestMain" || d.name == "init")
}

func (d *declaration) isInTestFile() bool { return strings.HasSuffix(d.file.path, "_test.go") }

// GetImportSuffix returns how the import path of the package in dir ends. It is empty for the root, whose name is not known.
func GetImportSuffix(dir string) string { return strings.TrimPrefix(path.Base(dir), ".") }

// mayReferTo reports whether d is in the directory of other, or may import it.
func (d *declaration) mayReferTo(other *declaration) bool {
	return d.dir == other.dir || !other.isInTestFile() && slices.ContainsFunc(d.file.syntax.Imports, func(spec *ast.ImportSpec) bool {
		return strings.HasSuffix(spec.Path.Value, GetImportSuffix(other.dir)+`"`)
	})
}

// mayDetectLess reports whether the change to a declaration of test code can let a mutant survive.
func (p *declarationPair) mayDetectLess() bool {
	if p.head == nil || p.base.isTest() && !p.head.isTest() {
		return true
	}
	if strings.HasPrefix(p.base.name, "Example") {
		return true // its text differs, and its assertion is a comment
	}
	if p.base.keyword == token.TYPE {
		return false
	}
	return slices.ContainsFunc(p.gaps, func(g gap) bool { return len(g.removed) > 0 || slices.ContainsFunc(g.added, mayBypassAssertions) })
}

// mayBypassAssertions reports whether adding n can disable existing assertions. A new table row or assertion cannot.
func mayBypassAssertions(n *node) bool {
	if !isStatementRole(n.role) {
		return n.role != edge.CompositeLit_Elts || is[*ast.KeyValueExpr](n.syntax) && n.children[0].name != ""
	}
	found := false
	n.walk(func(inner *node) bool {
		isAssignment := is[*ast.AssignStmt](inner.syntax) && inner.label != token.DEFINE.String()
		found = found || isJump(inner) || isAssignment || lexicon.TestExitFunctions.Contains(inner.name)
		// A subtest's control flow is its own, but a deferred function can recover.
		return !is[*ast.FuncLit](inner.syntax) || inner.role == edge.CallExpr_Fun
	})
	return found
}

// findAffectedTests returns the tests among declarations, by directory, that are weakened
// or refer to a weakened declaration, directly or not. References are resolved by name.
func findAffectedTests(declarations []*declaration, isWeakened map[declarationKey]bool) map[string][]string {
	testsByDir := map[string][]string{}
	queue := slices.DeleteFunc(slices.Clone(declarations), func(d *declaration) bool { return !isWeakened[d.declarationKey] })
	if len(queue) == 0 {
		return testsByDir
	}
	usersByName := map[string][]*declaration{}
	for _, d := range declarations {
		for cursor := range d.cursor.Preorder((*ast.Ident)(nil)) {
			name := cursor.Node().(*ast.Ident).Name
			usersByName[name] = append(usersByName[name], d)
		}
	}
	for isVisited := map[*declaration]bool{}; len(queue) > 0; queue = queue[1:] {
		d := queue[0]
		if isVisited[d] {
			continue
		}
		isVisited[d] = true
		if d.isTest() {
			testsByDir[d.dir] = append(testsByDir[d.dir], d.name)
		}
		// A method may be called through an interface or by reflection, as in a testify suite.
		users := slices.Concat(usersByName[d.name], usersByName[d.receiver])
		if d.isSetup() {
			users = declarations
		}
		for _, user := range users {
			if !isVisited[user] && user.mayReferTo(d) {
				queue = append(queue, user)
			}
		}
	}
	for dir, tests := range testsByDir {
		slices.Sort(tests)
		testsByDir[dir] = slices.Compact(tests)
	}
	return testsByDir
}
