package codeindex

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// CommentsBetween returns the text of each comment that starts between two positions of one file.
func (x *Index) CommentsBetween(start, end token.Pos) []string {
	return formatComments(x.findComments(start, end)...)
}

// CommentsAt returns the text of each comment on the lines from start to end, or directly above them.
func (x *Index) CommentsAt(start, end token.Pos) []string {
	file := x.fset.File(start)
	if file == nil {
		return nil
	}
	findLine := func(position token.Pos) int { return file.PositionFor(position, false).Line }
	firstLine, lastLine := findLine(start), findLine(end)
	groups := x.findComments(file.Pos(0), file.Pos(file.Size()))
	groups = groups[sort.Search(len(groups), func(i int) bool { return findLine(groups[i].End()) >= firstLine-1 }):]
	groups = groups[:sort.Search(len(groups), func(i int) bool { return findLine(groups[i].Pos()) > lastLine })]
	if len(groups) > 0 && findLine(groups[0].End()) < firstLine && x.followsCode(groups[0], file.LineStart(findLine(groups[0].Pos()))) {
		groups = groups[1:]
	}
	return formatComments(groups...)
}

// followsCode reports whether a statement or field ends between lineStart and group, which is then about that code.
func (x *Index) followsCode(group *ast.CommentGroup, lineStart token.Pos) bool {
	parent, isFound := x.Root().FindByPos(group.Pos(), group.End())
	if !isFound {
		return false
	}
	for child := range parent.Children() {
		if end := child.Node().End(); lineStart < end && end <= group.Pos() {
			return true
		}
	}
	return false
}

// maxCommentDistance is the number of lines up to which a comment in a function's body may be about a node below it.
const maxCommentDistance = 10

// CommentsAround returns the text of the comments that may describe node from outside: those in the
// innermost branch or loop around it, or else shortly above it, those at the first line of each enclosing
// statement, and the docs of the enclosing field, type, variable or function.
func (x *Index) CommentsAround(node ast.Node) (comments []string) {
	cursor, isFound := x.Root().FindByPos(node.Pos(), node.End())
	if !isFound {
		return nil
	}
	for block := range cursor.Enclosing((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil), (*ast.CommClause)(nil)) {
		if block.Node() == node {
			continue
		}
		start, end := block.Node().Pos(), block.Node().End()
		if block.ParentEdgeKind() == edge.FuncDecl_Body {
			file := x.fset.File(start)
			start, end = max(start, file.LineStart(max(1, file.PositionFor(node.Pos(), false).Line-maxCommentDistance))), node.End()
		}
		comments = x.CommentsBetween(start, end)
		break
	}
	for enclosing := range cursor.Enclosing() {
		if statement, isStatement := enclosing.Node().(ast.Stmt); isStatement {
			comments = append(comments, x.CommentsAt(statement.Pos(), statement.Pos())...)
		}
	}
	return append(comments, listDocs(cursor)...)
}

// CommentsOf returns the text of the doc and line comments of the declaration of object, and of those
// that enclose it, such as the type of a field. It returns nil if object is nil or from another package.
func (x *Index) CommentsOf(object types.Object) []string {
	if object == nil {
		return nil
	}
	cursor, isFound := x.Root().FindByPos(object.Pos(), object.Pos()+1)
	if !isFound {
		return nil
	}
	return listDocs(cursor)
}

func listDocs(cursor inspector.Cursor) (comments []string) {
	for enclosing := range cursor.Enclosing() {
		switch node := enclosing.Node().(type) {
		case *ast.Field:
			comments = append(comments, formatComments(node.Doc, node.Comment)...)
		case *ast.TypeSpec:
			comments = append(comments, formatComments(node.Doc, node.Comment)...)
		case *ast.ValueSpec:
			comments = append(comments, formatComments(node.Doc, node.Comment)...)
		case *ast.GenDecl:
			comments = append(comments, formatComments(node.Doc)...)
		case *ast.FuncDecl:
			comments = append(comments, formatComments(node.Doc)...)
		}
	}
	return comments
}

func (x *Index) findComments(start, end token.Pos) []*ast.CommentGroup {
	i := slices.IndexFunc(x.files, func(file *ast.File) bool { return file.FileStart <= start && start <= file.FileEnd })
	if i < 0 {
		return nil
	}
	groups := x.files[i].Comments
	groups = groups[sort.Search(len(groups), func(i int) bool { return groups[i].Pos() >= start }):]
	return groups[:sort.Search(len(groups), func(i int) bool { return groups[i].Pos() >= end })]
}

// formatComments skips nil groups. It keeps a nolint directive, which [ast.CommentGroup.Text] omits.
func formatComments(groups ...*ast.CommentGroup) (comments []string) {
	for _, group := range groups {
		if group == nil {
			continue
		}
		text := group.Text()
		if first := group.List[0].Text; strings.HasPrefix(first, "//nolint:") {
			text += first
		}
		comments = append(comments, text)
	}
	return comments
}
