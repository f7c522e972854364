package operator

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
)

// compilesAfterEdits reports whether the constant expression at root, which contains at least one
// of edits, still compiles in its context. The compiler checks constants for overflow, index range,
// division by zero, and duplicate cases and keys.
func compilesAfterEdits(root inspector.Cursor, edits []mutant.Edit) bool {
	expr := root.Node().(ast.Expr)
	file := edits[slices.IndexFunc(edits, func(edit mutant.Edit) bool { return expr.Pos() <= edit.Pos && edit.End <= expr.End() })].File
	text := mutant.ApplyEdits(file, expr, edits)
	if t := file.TypeOf(expr); load.HasBasicInfo(t, types.IsNumeric) && !load.HasBasicInfo(t, types.IsUntyped) {
		text = t.Underlying().String() + "(" + text + ")"
	}
	mutated, err := file.Eval(expr.Pos(), text)
	if err != nil || mutated.Value == nil {
		return false
	}
	isDuplicate := func(other ast.Expr) bool {
		return other != expr && areEqualConstants(file.ConstantValue(other), mutated.Value)
	}
	switch parent := root.Parent(); root.ParentEdgeKind() {
	case edge.CaseClause_List:
		return !slices.ContainsFunc(parent.Parent().Node().(*ast.BlockStmt).List, func(clause ast.Stmt) bool {
			return slices.ContainsFunc(clause.(*ast.CaseClause).List, isDuplicate)
		})
	case edge.KeyValueExpr_Key:
		return !slices.ContainsFunc(parent.Parent().Node().(*ast.CompositeLit).Elts, func(element ast.Expr) bool {
			pair, ok := element.(*ast.KeyValueExpr)
			return ok && isDuplicate(pair.Key)
		})
	case edge.AssignStmt_Rhs:
		op := parent.Node().(*ast.AssignStmt).Tok
		return op != token.QUO_ASSIGN && op != token.REM_ASSIGN || constant.Sign(mutated.Value) != 0
	case edge.CallExpr_Args:
		if file.BuiltinName(parent.Node().(*ast.CallExpr)) == "" {
			return true
		}
		fallthrough
	case edge.IndexExpr_Index, edge.IndexExpr_X, edge.SliceExpr_Low, edge.SliceExpr_High, edge.SliceExpr_Max, edge.SliceExpr_X, edge.BinaryExpr_Y:
		if _, err := file.Eval(expr.Pos(), mutant.ApplyEdits(file, parent.Node(), edits)); err != nil {
			// Without its context, even the original shift or call may fail to type-check.
			_, originalErr := file.Eval(expr.Pos(), file.Text(parent.Node()))
			return originalErr != nil
		}
	}
	return true
}

// areEqualConstants is like constant.Compare with ==, but accepts nil and values of different kinds.
func areEqualConstants(a, b constant.Value) bool {
	if a == nil || b == nil {
		return false
	}
	areComparable := (a.Kind() == constant.String) == (b.Kind() == constant.String) && (a.Kind() == constant.Bool) == (b.Kind() == constant.Bool)
	return areComparable && constant.Compare(a, token.EQL, b)
}
