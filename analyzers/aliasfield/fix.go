package aliasfield

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/edit"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
)

// suggestFixes returns the fix that removes the alias, if that preserves behavior.
func (c *fieldCopy) suggestFixes() []analysis.SuggestedFix {
	if !c.isRemovable() {
		return nil
	}
	edits := []analysis.TextEdit{c.deleteLines(c.statement.Pos(), c.statement.End()), c.deleteDeclaration()}
	for _, use := range c.UsesOf(c.field) {
		selector := use.Parent().Node().(*ast.SelectorExpr) // a key in a literal would be a second write
		if selector == c.target {
			continue
		}
		// Through an embedding type, the source's name may denote something else.
		denoted, _, _ := types.LookupFieldOrMethod(c.Info.TypeOf(selector.X), true, c.pass.Pkg, c.source.Name())
		if denoted == nil || denoted.Pos() != c.source.Pos() || isInGeneratedFile(use) {
			return nil
		}
		edits = append(edits, edit.ReplaceWithString(selector.Sel, c.source.Name()))
	}
	testEdits, ok := c.renameInTests()
	if !ok {
		return nil
	}
	return []analysis.SuggestedFix{edit.Fix(fmt.Sprintf("Remove %s and read %s", c.field.Name(), c.source.Name()), append(edits, testEdits...)...)}
}

func (c *fieldCopy) isRemovable() bool {
	annotations := annotation.Of(c.pass)
	directives := annotations.Object(c.field)
	isWholeStatement := c.write.Cursor.ParentEdgeKind() == edge.BlockStmt_List && len(c.statement.Lhs) == 1
	isVisibleToReflection := c.field.Exported() || c.field.Embedded() || annotations.Symbols.Field(c.field).Tag != ""
	return c.isExact && isWholeStatement && !isVisibleToReflection && directives.SourceKind == "" && directives.Consumers == nil
}

func isInGeneratedFile(cursor inspector.Cursor) bool {
	for file := range cursor.Enclosing((*ast.File)(nil)) {
		return ast.IsGenerated(file.Node().(*ast.File))
	}
	return false
}

// deleteLines deletes a range, and its whole lines if they contain nothing else but a comment.
func (c *fieldCopy) deleteLines(from, to token.Pos) analysis.TextEdit {
	file := c.pass.Fset.File(from)
	content, err := c.pass.ReadFile(file.Name())
	firstLine, lastLine := file.PositionFor(from, false).Line, file.PositionFor(to, false).Line
	if err == nil && lastLine < file.LineCount() && len(content) == file.Size() {
		start, end := file.LineStart(firstLine), file.LineStart(lastLine+1)
		if isBlank(content[file.Offset(start):file.Offset(from)]) && isBlank(content[file.Offset(to):file.Offset(end)]) {
			from, to = start, end
		}
	}
	return edit.Delete(edit.Range{from, to})
}

func isBlank(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) == 0 || bytes.HasPrefix(text, []byte("//"))
}

func (c *fieldCopy) deleteDeclaration() analysis.TextEdit {
	for cursor := range c.Root().Preorder((*ast.Field)(nil)) {
		field := cursor.Node().(*ast.Field)
		switch i := slices.IndexFunc(field.Names, func(name *ast.Ident) bool { return name.Pos() == c.field.Pos() }); {
		case i < 0:
		case i > 0:
			return edit.Delete(edit.Range{field.Names[i-1].End(), field.Names[i].End()})
		case len(field.Names) > 1:
			return edit.Delete(edit.Range{field.Names[0].Pos(), field.Names[1].Pos()})
		case field.Doc != nil:
			return c.deleteLines(field.Doc.Pos(), field.End())
		default:
			return c.deleteLines(field.Pos(), field.End())
		}
	}
	panic("field " + c.field.Name() + " is not declared in the files of its package")
}
