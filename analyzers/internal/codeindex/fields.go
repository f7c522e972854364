package codeindex

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A FieldRead is a selection of a field, other than as the target of x.f = v.
// So x.f is read in x.f++, &x.f, x.f.g = v and x.f[i] = v.
type FieldRead struct {
	Cursor inspector.Cursor
	Expr   *ast.SelectorExpr
	Field  *types.Var
	// Function is the innermost enclosing function, or nil at package level.
	Function *Function
}

type fieldReadTable struct {
	all     []*FieldRead
	byField map[*types.Var][]*FieldRead
}

// FieldReads returns every read of a field in the package.
func (x *Index) FieldReads() []*FieldRead { return x.fieldReads().all }

// FieldReadsIn returns the field reads at or below root.
func (x *Index) FieldReadsIn(root inspector.Cursor) []*FieldRead {
	return selectSubtree(x.FieldReads(), root, func(read *FieldRead) inspector.Cursor { return read.Cursor })
}

// ReadsOf returns the reads of field.
func (x *Index) ReadsOf(field *types.Var) []*FieldRead { return x.fieldReads().byField[field.Origin()] }

// FieldOf returns the field that expr selects, uninstantiated, or nil.
func (x *Index) FieldOf(expr ast.Expr) *types.Var {
	selector, ok := ast.Unparen(expr).(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if field, ok := x.Info.Uses[selector.Sel].(*types.Var); ok && field.IsField() {
		return field.Origin()
	}
	return nil
}

// StructOf returns the struct that t is or points to. It returns nil otherwise, or if t is nil.
func StructOf(t types.Type) *types.Struct {
	if t == nil {
		return nil
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, _ := t.Underlying().(*types.Struct)
	return fields
}

func (x *Index) buildFieldReadTable() *fieldReadTable {
	table := &fieldReadTable{byField: map[*types.Var][]*FieldRead{}}
	for cursor := range x.Root().Preorder((*ast.SelectorExpr)(nil)) {
		expr := cursor.Node().(*ast.SelectorExpr)
		field := x.FieldOf(expr)
		if field == nil || isOverwritten(cursor) {
			continue
		}
		read := &FieldRead{Cursor: cursor, Expr: expr, Field: field, Function: x.EnclosingFunction(cursor)}
		table.all = append(table.all, read)
		table.byField[field] = append(table.byField[field], read)
	}
	return table
}

func isOverwritten(cursor inspector.Cursor) bool {
	cursor = cursor.UnparenEnclosing()
	switch cursor.ParentEdgeKind() {
	case edge.AssignStmt_Lhs:
		return cursor.Parent().Node().(*ast.AssignStmt).Tok == token.ASSIGN
	case edge.RangeStmt_Key, edge.RangeStmt_Value:
		return true
	}
	return false
}
