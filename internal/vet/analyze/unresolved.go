package analyze

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/analysis"
)

// findUnresolvedNames returns the identifiers to which the type checker gave no object.
func findUnresolvedNames(pass *analysis.Pass) []string {
	names := map[string]bool{}
	for _, file := range pass.Files {
		for node := range ast.Preorder(file) {
			if ident, ok := node.(*ast.Ident); ok && ident != file.Name && pass.TypesInfo.ObjectOf(ident) == nil {
				names[ident.Name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// ScanNames returns the identifiers and struct tag words in the Go files at paths, which need not parse.
func ScanNames(paths []string) ([]string, error) {
	files := make([]file, len(paths))
	for i, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files[i] = file{path, content}
	}
	return scanNames(files), nil
}

func scanNames(files []file) []string {
	names := map[string]bool{}
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	for _, f := range files {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(f.name, -1, len(f.content)), f.content, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			isStructTag := kind == token.STRING && strings.Contains(text, `:"`)
			if kind == token.IDENT || isStructTag {
				for name := range strings.FieldsFuncSeq(text, isSeparator) {
					names[name] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// inferPackageName returns the name by which files refer to the package at
// importPath, which did not load: the longest qualifier that occurs in the last
// element of the path, such as "openai" for "github.com/openai/openai-go/v4".
func inferPackageName(importPath string, files []*ast.File) string {
	unversionedPath, _, _ := module.SplitPathVersion(importPath)
	lastElement := strings.ReplaceAll(strings.ToLower(path.Base(unversionedPath)), "-", "")
	name := ""
	for _, file := range files {
		if !slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == strconv.Quote(importPath) }) {
			continue
		}
		for node := range ast.Preorder(file) {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			if qualifier, ok := selector.X.(*ast.Ident); ok && len(qualifier.Name) > len(name) && strings.Contains(lastElement, qualifier.Name) {
				name = qualifier.Name
			}
		}
	}
	if name == "" {
		return lastElement
	}
	return name
}
