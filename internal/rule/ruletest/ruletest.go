// Package ruletest runs a rule over fixtures with the evalvet command's driver,
// project passes included. It starts no process, so a test takes
// milliseconds and the mutation gate can afford one run for each mutant.
//
// A line of any file may end in a comment that has a regular expression for each
// finding on it. The rule does not see that comment.
//
//	judge.New(subject) // want `the subject's route`
//
// A package's import path is its directory.
package ruletest

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/txtar"

	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// A Fixture is a project, and the findings that are expected in it.
type Fixture struct {
	t            *testing.T
	files        fstest.MapFS
	expectations []expectation
	// selectedDirectories are those whose findings are compared. If it is empty, all are.
	selectedDirectories []string
	hasTypedTests       bool
	allowsLoadErrors    bool
}

type expectation struct {
	file    string
	line    int
	message *regexp.Regexp
}

// Packages returns the named packages of testdata/src, which may import the others.
func Packages(t *testing.T, paths ...string) *Fixture {
	return New(t, os.DirFS("testdata/src"), paths...)
}

// Archive returns the project in testdata/NAME.txtar.
func Archive(t *testing.T, name string) *Fixture {
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	require.NoError(t, err)
	files, err := txtar.FS(archive)
	require.NoError(t, err)
	return New(t, files)
}

// New returns the named packages among the files or, with none named, all.
func New(t *testing.T, files fs.FS, paths ...string) *Fixture {
	f := &Fixture{t: t, files: fstest.MapFS{}, selectedDirectories: paths}
	require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		f.addFile(name, string(content))
		return err
	}))
	return f
}

var quotedPattern = regexp.MustCompile("`[^`]*`" + `|"(\\.|[^"])*"`)

func (f *Fixture) addFile(name, content string) {
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		code, patterns, found := strings.Cut(line, "// want ")
		if !found {
			continue
		}
		lines[i] = strings.TrimRight(code, " \t")
		if !f.isSelected(name) || strings.HasSuffix(name, goldenSuffix) {
			continue
		}
		literals := quotedPattern.FindAllString(patterns, -1)
		require.NotEmpty(f.t, literals, "%s:%d: want has no quoted pattern", name, i+1)
		for _, literal := range literals {
			pattern, err := strconv.Unquote(literal)
			require.NoError(f.t, err)
			f.expectations = append(f.expectations, expectation{name, i + 1, regexp.MustCompile(pattern)})
		}
	}
	f.files[name] = &fstest.MapFile{Data: []byte(strings.Join(lines, "\n"))}
}

func (f *Fixture) isSelected(file string) bool {
	return len(f.selectedDirectories) == 0 || slices.ContainsFunc(f.selectedDirectories, func(root string) bool { return strings.HasPrefix(file, root+"/") })
}

// WithTypedTests type-checks the test files, as go vet and golangci-lint do: with
// their package or, if they are external, as a separate package.
func (f *Fixture) WithTypedTests() *Fixture {
	f.hasTypedTests = true
	return f
}

// WithLoadErrors allows unresolved imports and packages that do not compile.
func (f *Fixture) WithLoadErrors() *Fixture {
	f.allowsLoadErrors = true
	return f
}

// Project returns the project with the results of the summary analyzers.
func (f *Fixture) Project(summaries ...*analysis.Analyzer) *rule.Project {
	project, _ := f.analyzeProject(analyze.Passes{Summaries: summaries})
	return project
}

// Check fails the test unless the rules report exactly the expected findings.
func (f *Fixture) Check(rules ...rule.Rule) {
	var diagnostics []analyze.Diagnostic
	for _, r := range rules {
		diagnostics = append(diagnostics, f.RunRule(r)...)
	}
	f.assertFindings(diagnostics)
}

// CheckWithFixes also applies the suggested fixes. A file must then equal
// NAME.golden or, if there is none, be unchanged.
func (f *Fixture) CheckWithFixes(r rule.Rule) {
	diagnostics := f.RunRule(r)
	f.assertFindings(diagnostics)
	f.assertFixes(diagnostics)
}

// RunRule returns the rule's findings without comparing them to the expected ones.
func (f *Fixture) RunRule(r rule.Rule) []analyze.Diagnostic {
	passes := analyze.Passes{Summaries: r.SummaryAnalyzers()}
	if r.Analyzer != nil {
		passes.Reporters = []*analysis.Analyzer{r.Analyzer}
	}
	project, diagnostics := f.analyzeProject(passes)
	projectDiagnostics, err := r.RunProjectPasses(project)
	require.NoError(f.t, err)
	for _, diagnostic := range projectDiagnostics {
		diagnostics = append(diagnostics, analyze.Diagnostic{Diagnostic: diagnostic})
	}
	for _, diagnostic := range diagnostics {
		isDeclared := slices.ContainsFunc(r.Checks, func(check rule.Check) bool { return check.Name == diagnostic.Check })
		assert.True(f.t, isDeclared || len(r.Checks) == 0, "check %q is not in the rule's Checks: %s", diagnostic.Check, diagnostic.Message)
	}
	return diagnostics
}

func (f *Fixture) assertFindings(diagnostics []analyze.Diagnostic) {
	var mismatches []string
	missing := slices.Clone(f.expectations)
	for _, diagnostic := range diagnostics {
		position := diagnostic.Position
		assert.Positive(f.t, position.Column, diagnostic.Message)
		index := slices.IndexFunc(missing, func(e expectation) bool {
			return e.file == position.File && e.line == position.Line && e.message.MatchString(diagnostic.Message)
		})
		if index >= 0 {
			missing = slices.Delete(missing, index, index+1)
		} else if f.isSelected(position.File) || position.File == "" {
			mismatches = append(mismatches, fmt.Sprintf("%s:%d: unexpected: %s", position.File, position.Line, diagnostic.Message))
		}
	}
	for _, e := range missing {
		mismatches = append(mismatches, fmt.Sprintf("%s:%d: missing: %s", e.file, e.line, e.message))
	}
	if len(mismatches) > 0 {
		f.t.Error("\n" + strings.Join(mismatches, "\n"))
	}
}
