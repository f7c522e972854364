// Package syntax has the untyped AST predicates that the operators, the
// exclusions and the equivalence prover share.
package syntax

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// Is reports whether the dynamic type of value is T.
func Is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// All reports whether predicate is true for every element of list.
func All[T any](list []T, predicate func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !predicate(element) })
}

// Contains reports whether the range of outer includes that of inner. outer may be nil.
func Contains(outer, inner ast.Node) bool {
	return outer != nil && outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// OutermostParen returns the outermost parentheses around cursor, or cursor if there are none.
func OutermostParen(cursor inspector.Cursor) inspector.Cursor {
	for cursor.ParentEdgeKind() == edge.ParenExpr_X {
		cursor = cursor.Parent()
	}
	return cursor
}

// IsInStatementList reports whether cursor is an element of a block or of a clause's body.
func IsInStatementList(cursor inspector.Cursor) bool {
	kind := cursor.ParentEdgeKind()
	return kind == edge.BlockStmt_List || kind == edge.CaseClause_Body || kind == edge.CommClause_Body
}

// IsClause reports whether node is a clause of a switch or select statement.
func IsClause(node ast.Node) bool { return Is[*ast.CaseClause](node) || Is[*ast.CommClause](node) }

// EndsInJump reports whether the last statement of block is a return, break, continue or goto.
func EndsInJump(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	last := block.List[len(block.List)-1]
	return Is[*ast.ReturnStmt](last) || Is[*ast.BranchStmt](last)
}

// IsBlank reports whether expr is the blank identifier.
func IsBlank(expr ast.Expr) bool {
	name, ok := expr.(*ast.Ident)
	return ok && name.Name == "_"
}

// IsInStatementHeader reports whether cursor lies between the keyword of a statement and
// its block, where the brace of a composite literal would be parsed as the block's.
func IsInStatementHeader(cursor inspector.Cursor) bool {
	for outer := range cursor.Enclosing((*ast.BlockStmt)(nil), (*ast.IfStmt)(nil), (*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.SwitchStmt)(nil)) {
		return !Is[*ast.BlockStmt](outer.Node())
	}
	return false
}
