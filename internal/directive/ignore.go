package directive

import (
	"go/ast"
	"go/token"
)

// A Suppression is one rule of an [Ignore] directive, with the lines that it covers.
type Suppression struct {
	Directive
	Rule                string
	FirstLine, LastLine int
}

// Covers reports whether s applies to the line.
func (s Suppression) Covers(line int) bool { return s.FirstLine <= line && line <= s.LastLine }

// Suppressions returns the ignore directives of a file. One that follows code
// covers that line. One on a line of its own covers its comment and the
// declaration below it, or the statement below it up to its first block.
// Lines are those of the file itself, whatever its //line directives say.
func Suppressions(fset *token.FileSet, file *ast.File) []Suppression {
	var all []Suppression
	var lines *codeLines
	for _, group := range file.Comments {
		for _, d := range In(group) {
			if d.Kind != Ignore {
				continue
			}
			if lines == nil {
				lines = indexLines(fset.File(file.FileStart), file)
			}
			line := lines.lineOf(d.Pos)
			s := Suppression{Directive: d, FirstLine: line, LastLine: line}
			if !lines.hasCode[line] {
				s.FirstLine, s.LastLine = lines.lineOf(group.Pos()), lines.lineOf(group.End())
				if node := lines.outermost[s.LastLine+1]; node != nil {
					s.LastLine = lines.lineOf(findScopeEnd(node))
				}
			}
			for _, s.Rule = range d.Rules() {
				all = append(all, s)
			}
		}
	}
	return all
}

type codeLines struct {
	file      *token.File
	hasCode   map[int]bool
	outermost map[int]ast.Node // by the line on which it starts
}

func (c *codeLines) lineOf(pos token.Pos) int { return c.file.PositionFor(pos, false).Line }

func indexLines(tokens *token.File, file *ast.File) *codeLines {
	c := &codeLines{tokens, map[int]bool{}, map[int]ast.Node{}}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node.(type) {
		case nil, *ast.CommentGroup:
			return false
		case *ast.File:
			return true
		}
		start := c.lineOf(node.Pos())
		c.hasCode[start], c.hasCode[c.lineOf(node.End())] = true, true
		if c.outermost[start] == nil {
			c.outermost[start] = node
		}
		return true
	})
	return c
}

// findScopeEnd returns the end of the code that a directive above node covers.
func findScopeEnd(node ast.Node) token.Pos {
	end := node.End()
	switch node := node.(type) {
	case ast.Decl, ast.Spec, *ast.Field:
		return end
	case *ast.CaseClause:
		return node.Colon
	case *ast.CommClause:
		return node.Colon
	}
	for inner := range ast.Preorder(node) {
		if block, ok := inner.(*ast.BlockStmt); ok {
			return block.Lbrace
		}
	}
	return end
}
