package judgeinput

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/edit"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
)

// suggestFix repairs a prefix of a string. A marker is added only if no other reader gets the text,
// because it lengthens the text.
func (c *checker) suggestFix(cursor inspector.Cursor, fact cutFact) []analysis.SuggestedFix {
	slice := cursor.Node().(*ast.SliceExpr)
	if slice.High == nil || !types.Identical(c.info.TypeOf(slice), types.Typ[types.String]) {
		return nil
	}
	prefix, suffix := "", `, "")`
	if fact.SplitsRunes {
		if !c.canUseStrings(cursor) {
			return nil
		}
		prefix = "strings.ToValidUTF8("
	} else {
		suffix = ""
	}
	if fact.IsUnmarked {
		if !isWholeValue(cursor) || !c.dropsText(cursor) || c.hasOtherCallers(c.index.EnclosingFunction(cursor)) {
			return nil
		}
		suffix += ` + "\n[truncated]"`
	}
	return []analysis.SuggestedFix{edit.Fix("Cut at a rune boundary, with a marker",
		analysis.TextEdit{Pos: slice.Pos(), End: slice.Pos(), NewText: []byte(prefix)},
		analysis.TextEdit{Pos: slice.End(), End: slice.End(), NewText: []byte(suffix)})}
}

func isWholeValue(cursor inspector.Cursor) bool {
	_, isStatement := cursor.Parent().Node().(ast.Stmt)
	return isStatement
}

// hasOtherCallers reports whether function may return its text to code other than a judge's prompt.
func (c *checker) hasOtherCallers(function *codeindex.Function) bool {
	if function.Object == nil || slices.ContainsFunc(function.Calls(), c.model.IsJudgeCall) {
		return false
	}
	return function.Object.Exported() ||
		slices.ContainsFunc(c.index.CallsTo(function.Object), func(call *codeindex.Call) bool { return !c.model.IsPromptText(call.Expr) })
}

// canUseStrings reports whether the name strings denotes that package at cursor.
func (c *checker) canUseStrings(cursor inspector.Cursor) bool {
	position := cursor.Node().Pos()
	scope := c.pass.Pkg.Scope().Innermost(position)
	if scope == nil {
		return false
	}
	_, object := scope.LookupParent("strings", position)
	name, ok := object.(*types.PkgName)
	return ok && name.Imported().Path() == "strings"
}
