package mutate

import (
	"bytes"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"strings"

	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/revision"
)

// A mutantKey identifies a mutant in both revisions. Unlike the ID, it outlasts a move or a
// rename of its declaration, and the insertion of an identical edit on another line.
type mutantKey struct {
	// path is that of the current file in the checkout.
	path     string
	operator mutant.Operator
	// tokens has the declaration's name, the edit, and the line or the statement around it.
	tokens        string
	isByStatement bool
	// index counts the earlier mutants whose other fields are equal.
	index int
}

// A keyGenerator must be given all mutants of a declaration, in order.
type keyGenerator map[mutantKey]int

// generateKeys returns the keys of m, whose declaration is now in the file at path, with the names of successor.
// The key by line outlasts an edit elsewhere in the statement, and the key by statement outlasts new line breaks.
func (g keyGenerator) generateKeys(m *mutant.Mutant, path string, successor revision.Successor) []mutantKey {
	// maxContextBytes bounds the work on a very long line or statement.
	const maxContextBytes = 512
	file, offset := m.File, m.File.Offset(m.Pos)
	fileScope := file.Package.Types.Scope().Innermost(file.Syntax.Package)
	generateKey := func(start, end int, isByStatement bool) mutantKey {
		key := mutantKey{path: path, operator: m.Operator, isByStatement: isByStatement}
		for _, code := range []string{m.DeclarationName, string(file.Source[start:offset]), string(file.Source[offset:end]), m.OriginalText(), m.DisplayText} {
			key.tokens += normalizeTokens(code, fileScope, successor) + "\n"
		}
		g[key]++
		key.index = g[key] - 1
		return key
	}
	start, end := max(0, offset-maxContextBytes), min(len(file.Source), offset+maxContextBytes)
	restOfLine, _, _ := bytes.Cut(file.Source[offset:end], []byte("\n"))
	keys := []mutantKey{generateKey(start+bytes.LastIndexByte(file.Source[start:offset], '\n')+1, offset+len(restOfLine), false)}
	for cursor := range m.Cursor.Enclosing() {
		if statement, ok := cursor.Node().(ast.Stmt); ok && statement.Pos() <= m.Pos && m.Pos < statement.End() {
			return append(keys, generateKey(max(start, file.Offset(statement.Pos())), min(end, file.Offset(statement.End())), true))
		}
	}
	return keys
}

// normalizeTokens returns the tokens of code with the names of successor, and without the package qualifiers of fileScope, which a move changes.
func normalizeTokens(code string, fileScope *types.Scope, successor revision.Successor) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	var words []string
	for previous := token.ILLEGAL; ; {
		_, kind, literal := s.Scan()
		switch {
		case kind == token.EOF:
			return strings.Join(words, " ")
		case kind == token.SEMICOLON || kind == token.COMMA || kind == token.PERIOD:
		case kind != token.IDENT:
			words = append(words, kind.String()+literal)
		case previous == token.PERIOD || !isPackageName(fileScope, literal):
			words = append(words, successor.GetName(literal, previous == token.PERIOD))
		}
		previous = kind
	}
}

func isPackageName(fileScope *types.Scope, name string) bool {
	_, isPackage := fileScope.Lookup(name).(*types.PkgName)
	return isPackage
}
