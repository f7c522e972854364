// Package evaltest distinguishes the test files that run an eval from unit tests, whose judges are stubs.
package evaltest

import (
	"go/ast"
	"go/build/constraint"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/lexicon"
)

// IsEval reports whether the test file at path runs an eval. codePaths are the Go files of its directory that are not tests.
//
// file needs its comments. If it is parsed only up to its imports, the result is true for every file for which it may be.
func IsEval(path string, file *ast.File, codePaths []string) bool {
	stem := strings.TrimSuffix(filepath.Base(path), "_test.go")
	isEvalName := lexicon.EvalTestWords.MatchesLastWord(stem)
	isEvalDirectory := lexicon.IsEvalTag(filepath.Base(filepath.Dir(path)))
	switch {
	case hasEvalTag(file):
		return true
	case declaresStub(file):
		return false
	case len(codePaths) == 0:
		return isEvalName || isEvalDirectory
	}
	// In an eval's own package, and beside eval.go, eval_test.go tests the eval's code.
	return isEvalName && !isEvalDirectory && !slices.ContainsFunc(codePaths, func(code string) bool { return filepath.Base(code) == stem+".go" })
}

func declaresStub(file *ast.File) bool {
	return slices.ContainsFunc(file.Decls, func(declaration ast.Decl) bool {
		group, ok := declaration.(*ast.GenDecl)
		return ok && slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool {
			declared, isType := spec.(*ast.TypeSpec)
			return isType && lexicon.StubTypeWords.MatchesAnyWord(declared.Name.Name)
		})
	})
}

// hasEvalTag reports whether file is built only with some tag, and a tag that names an eval is enough.
func hasEvalTag(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() > file.Package {
				return false
			}
			if expression, err := constraint.Parse(comment.Text); err == nil {
				return expression.Eval(lexicon.IsEvalTag) && !expression.Eval(func(string) bool { return false })
			}
		}
	}
	return false
}
