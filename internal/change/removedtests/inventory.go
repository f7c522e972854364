package removedtests

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/token"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/goast"
)

// A kind is the name of a kind of test in findings.
type kind string

const (
	kindTest      kind = "test"
	kindExample   kind = "example"
	kindFuzz      kind = "fuzz target"
	kindSubtest   kind = "subtest"
	kindRow       kind = "table row"
	kindSpec      kind = "spec"
	kindContainer kind = "container"
)

// A test is anything with a name that go test runs.
type test struct {
	kind kind
	name string
	// directory and testifySuite distinguish top-level tests of the same name.
	directory, testifySuite string
	pos                     token.Pos
	body                    body
	// disabledReason says why the test does not run. It is empty if the test may run.
	disabledReason string

	parent   *test
	children []*test
	// counterpart is the same test in the other revision of the change.
	counterpart *test
}

const (
	reasonSkipped           = "is now skipped unconditionally"
	reasonPending           = "is now pending"
	reasonReturnsEarly      = "now returns before it checks anything"
	reasonUnreachable       = "can no longer be reached"
	reasonNeverBuilt        = "is now in a file that is never built"
	reasonNoOutput          = "no longer runs, since it has no Output comment"
	reasonNoRunInTestMain   = "no longer runs, since TestMain does not run the tests"
	reasonExitCodeDiscarded = "can no longer fail, since TestMain discards the exit code"
	reasonSuiteNotRun       = "no longer runs, since no test runs its suite"
)

// fullName returns the name that go test prints, but with spaces in place of underscores.
func (t *test) fullName() string {
	switch {
	case t.parent != nil:
		return t.parent.fullName() + "/" + t.name
	case t.testifySuite != "":
		return t.testifySuite + "." + t.name
	}
	return t.name
}

// An inventory is the tests of one revision, and the other functions of their files.
type inventory struct {
	tests     []*test
	functions map[string]*ast.BlockStmt
}

func (inv *inventory) addDirectory(directory string, files []*snapshot.File) error {
	packages := indexPackages(files)
	mainDisabledReason := findMainDisabledReason(files, packages)
	for _, file := range files {
		neverBuilt, pkg := file.IsNeverBuilt(), packages[file.Name.Name]
		for _, decl := range file.Decls {
			in := newInterpreter(pkg)
			tests := in.interpretSpecs(decl)
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				if classifyFunction(fn) != "" {
					tests = append(tests, in.interpretTest(file, fn))
				} else if fn.Recv == nil {
					inv.functions[fn.Name.Name] = fn.Body
				}
			}
			if in.steps > maxSteps {
				name := "a declaration"
				if len(tests) > 0 {
					name = tests[0].name
				}
				return fmt.Errorf("%s: %s takes over %d steps to interpret; split it", file.Path, name, maxSteps)
			}
			for _, t := range tests {
				t.directory = directory
				if neverBuilt {
					t.disabledReason = reasonNeverBuilt
				} else if mainDisabledReason != "" {
					t.disabledReason = mainDisabledReason
				}
			}
			inv.tests = append(inv.tests, tests...)
		}
	}
	return nil
}

func (in *interpreter) interpretTest(file *snapshot.File, fn *ast.FuncDecl) *test {
	t := &test{kind: classifyFunction(fn), name: fn.Name.Name, testifySuite: receiverType(fn), pos: fn.Name.Pos(), body: body{code: fn.Body}}
	in.runTest(t, value{function: newFunction(fn, in.pkg.scope)})
	switch {
	case t.kind == kindExample:
		t.disabledReason = findExampleDisabledReason(file, fn)
	case t.testifySuite != "" && !in.pkg.usesType(t.testifySuite):
		t.disabledReason = reasonSuiteNotRun
	}
	return t
}

// classifyFunction follows the go command's rules, and testify's for the methods of a suite.
func classifyFunction(fn *ast.FuncDecl) kind {
	switch name, params := fn.Name.Name, fn.Type.Params; {
	case fn.Recv != nil:
		if strings.HasPrefix(name, "Test") && fn.Type.Results == nil && (params.NumFields() == 0 || takesTestHandle(fn.Type)) {
			return kindTest
		}
	case hasWordPrefix(name, "Test") && params.NumFields() == 1 && goast.BaseName(params.List[0].Type) == "T":
		return kindTest
	case hasWordPrefix(name, "Fuzz") && params.NumFields() == 1:
		return kindFuzz
	case hasWordPrefix(name, "Example") && params.NumFields() == 0:
		return kindExample
	}
	return ""
}

func hasWordPrefix(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(next)
}

func findExampleDisabledReason(file *snapshot.File, fn *ast.FuncDecl) string {
	isolatedFile := &ast.File{Name: file.Name, Decls: []ast.Decl{fn}, Comments: file.Comments}
	for _, example := range doc.Examples(isolatedFile) {
		if example.Output != "" || example.EmptyOutput {
			return ""
		}
	}
	return reasonNoOutput
}
