package operator

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
	"github.com/evalvet/evalvet/internal/mutate/revision"
)

// A variant is a type-checked copy of a declaration with a revert applied. The exclusions
// and the prover then decide about the restored code as they would about any other.
type variant struct {
	*scanner
	// restored are the outermost nodes of the restored code.
	restored []inspector.Cursor
}

// checkEdit type-checks a copy of the declaration that has code in span. It returns the
// copy's file and the position of code in it, or nil if the copy does not compile.
func (s *scanner) checkEdit(span revision.Span, code revision.Code) (*load.File, token.Pos) {
	prefix, suffix, ok := s.formatBlankDeclaration(s.file.Tokens.Pos(span.Start), s.file.Tokens.Pos(span.End))
	if !ok {
		return nil, token.NoPos
	}
	header := "package " + s.file.Syntax.Name.Name
	for _, spec := range s.file.Syntax.Imports {
		header += "; import " + s.file.Text(spec)
	}
	for _, restored := range code.Imports {
		header += formatImport(restored)
	}
	prefix = header + "\n" + prefix + " "
	file, unusedNames, err := s.file.Package.CheckVariant([]byte(prefix + code.Text + " " + suffix))
	if err != nil {
		return nil, token.NoPos
	}
	start, end := file.Tokens.Pos(len(prefix)), file.Tokens.Pos(len(prefix)+len(code.Text))
	if slices.ContainsFunc(unusedNames, func(pos token.Pos) bool { return start <= pos && pos < end }) {
		return nil, token.NoPos
	}
	return file, start
}

// checkVariant returns the variant that has code in span, or nil if that does not compile.
func (s *scanner) checkVariant(span revision.Span, code revision.Code) *variant {
	file, start := s.checkEdit(span, code)
	if file == nil {
		return nil
	}
	end := start + token.Pos(len(code.Text))
	declaration, _ := file.Cursor.LastChild()
	v := &variant{scanner: newScanner(s.finder, file, s.filter.ForFile(file), declaration)}
	declaration.Inspect(nil, func(cursor inspector.Cursor) bool {
		node := cursor.Node()
		isRestored := start <= node.Pos() && node.End() <= end && !syntax.Is[*ast.EmptyStmt](node)
		if isRestored {
			v.restored = append(v.restored, cursor)
		}
		return !isRestored
	})
	if len(v.restored) == 0 {
		return nil
	}
	return v
}

// getRestoredExpr returns the restored expression, without the parentheses or the statement around it.
func (v *variant) getRestoredExpr() (inspector.Cursor, bool) {
	cursor := v.restored[0]
	for syntax.Is[*ast.ExprStmt](cursor.Node()) || syntax.Is[*ast.ParenExpr](cursor.Node()) {
		cursor, _ = cursor.FirstChild()
	}
	expr, ok := cursor.Node().(ast.Expr)
	return cursor, ok && !v.file.IsType(expr)
}

// formatBlankDeclaration returns the text before pos and after end of the top-level function or spec
// around them, with its names replaced by blanks so that it can be added to the package again.
func (s *scanner) formatBlankDeclaration(pos, end token.Pos) (prefix, suffix string, ok bool) {
	switch declaration := s.declaration.Node().(type) {
	case *ast.FuncDecl:
		if declaration.Body != nil && declaration.Body.Pos() < pos {
			prefix = s.file.TextRange(declaration.Pos(), declaration.Name.Pos()) + "_" + s.file.TextRange(declaration.Name.End(), pos)
			return prefix, s.file.TextRange(end, declaration.End()), true
		}
	case *ast.GenDecl:
		for _, spec := range declaration.Specs {
			spec, ok := spec.(*ast.ValueSpec)
			if ok && len(spec.Values) > 0 && spec.Values[0].Pos() <= pos && end <= spec.End() {
				blanks := "_" + strings.Repeat(", _", len(spec.Names)-1)
				prefix = declaration.Tok.String() + " " + blanks + s.file.TextRange(spec.Names[len(spec.Names)-1].End(), pos)
				return prefix, s.file.TextRange(end, spec.End()), true
			}
		}
	}
	return "", "", false
}

// formatImport returns an import declaration that can follow a package clause on its line.
func formatImport(restored revision.Import) string {
	return fmt.Sprintf("; import %s %q", restored.Alias, restored.Path)
}

// parseExpr returns the syntax of text, or nil.
func parseExpr(text string) ast.Expr {
	expr, err := parser.ParseExpr(text)
	if err != nil {
		return nil
	}
	return expr
}

// losesLastUse reports whether replacing node with the restored code of v leaves a variable, an import or a label unused.
func (s *scanner) losesLastUse(node ast.Node, v *variant) bool {
	restoredNames := map[string]bool{}
	for _, cursor := range v.restored {
		for object := range v.file.CollectUsedObjects(cursor.Node()) {
			restoredNames[object.Name()] = restoredNames[object.Name()] || v.mustBeUsed(object)
		}
	}
	for object := range s.listLastUses(node, nil) {
		if !restoredNames[object.Name()] {
			return true
		}
	}
	return false
}
