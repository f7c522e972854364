package deadknob

import (
	"go/ast"
	"go/types"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/configtype"
)

// A fieldRef is a struct field as an expression refers to it. Var is nil if there is none.
type fieldRef struct {
	*types.Var
	id configtype.FieldID
	// ownerName is the name of the field's struct, or "".
	ownerName string
}

func (u *usage) getField(owner types.Type, index int) fieldRef {
	fields := codeindex.StructOf(owner)
	return fieldRef{fields.Field(index).Origin(), u.fieldIDs.Of(fields, index), codec.Name(owner)}
}

// getPromotedField follows the indices of embedded fields to the last index, which is the field's own.
func (u *usage) getPromotedField(owner types.Type, indices []int) fieldRef {
	for _, i := range indices[:len(indices)-1] {
		owner = codeindex.StructOf(owner).Field(i).Type()
	}
	return u.getField(owner, indices[len(indices)-1])
}

// resolveSelector returns the field that expr selects.
func (u *usage) resolveSelector(expr ast.Expr) fieldRef {
	selector, _ := ast.Unparen(expr).(*ast.SelectorExpr)
	selection := u.Info.Selections[selector]
	if selection == nil || selection.Kind() != types.FieldVal {
		return fieldRef{}
	}
	return u.getPromotedField(selection.Recv(), selection.Index())
}

// resolveKey returns the field that an element of a literal sets.
func (u *usage) resolveKey(literal *ast.CompositeLit, element *ast.KeyValueExpr) fieldRef {
	owner := u.Info.TypeOf(literal)
	key, _ := element.Key.(*ast.Ident)
	field, ok := u.Info.Uses[key].(*types.Var)
	if !ok || codeindex.StructOf(owner) == nil {
		return fieldRef{}
	}
	// Comparing objects is much faster than a lookup by name, which only a promoted key needs.
	fields := codeindex.StructOf(owner)
	for i := range fields.NumFields() {
		if fields.Field(i) == field {
			return u.getField(owner, i)
		}
	}
	_, indices, _ := types.LookupFieldOrMethod(fields, false, field.Pkg(), field.Name())
	if indices == nil {
		return fieldRef{}
	}
	return u.getPromotedField(owner, indices)
}

// resolveTarget returns the field that the left side of an assignment sets, or adds an entry to.
func (u *usage) resolveTarget(target ast.Expr) fieldRef {
	if entry, ok := target.(*ast.IndexExpr); ok {
		target = entry.X
	}
	return u.resolveSelector(target)
}

// resolveWrite returns the field that write sets, and the type through which it is set.
func (u *usage) resolveWrite(write *codeindex.Write) (field fieldRef, owner types.Type) {
	if write.Field == nil {
		return fieldRef{}, nil
	}
	if write.Literal == nil {
		return u.resolveSelector(write.Target), u.Info.TypeOf(ast.Unparen(write.Target).(*ast.SelectorExpr).X)
	}
	owner = u.Info.TypeOf(write.Literal)
	if pair, isKeyed := write.Cursor.Node().(*ast.KeyValueExpr); isKeyed {
		return u.resolveKey(write.Literal, pair), owner
	}
	return u.getField(owner, write.Cursor.ParentEdgeIndex()), owner
}

// A fieldWrite is an assignment to a field or to one of its entries, or a keyed element of a literal.
type fieldWrite struct {
	*codeindex.Write
	field fieldRef
}

func (u *usage) listFieldWrites(function *codeindex.Function) []fieldWrite {
	var writes []fieldWrite
	for _, write := range function.Writes() {
		var field fieldRef
		switch node := write.Cursor.Node().(type) {
		case *ast.AssignStmt:
			field = u.resolveTarget(write.Target)
		case *ast.KeyValueExpr:
			field = u.resolveKey(write.Literal, node)
		}
		if field.Var != nil && write.Value != nil {
			writes = append(writes, fieldWrite{write, field})
		}
	}
	return writes
}

// stripConversions returns value without its parentheses, conversions and dereferences.
func (u *usage) stripConversions(value ast.Expr) ast.Expr {
	switch outer := ast.Unparen(value).(type) {
	case *ast.StarExpr:
		return u.stripConversions(outer.X)
	case *ast.CallExpr:
		if u.Info.Types[outer.Fun].IsType() && len(outer.Args) == 1 {
			return u.stripConversions(outer.Args[0])
		}
	}
	return ast.Unparen(value)
}
