package symbol

import (
	"go/ast"
	"go/types"
)

// SetBy returns the field that an element of a literal of owner sets, after the embedded
// fields that a promoted key passes through. An element with no key is matched by its
// position. The result is empty if the key did not resolve.
func SetBy(info *types.Info, owner *types.Struct, position int, element ast.Expr) []*types.Var {
	pair, isKeyed := element.(*ast.KeyValueExpr)
	if !isKeyed {
		if position >= owner.NumFields() {
			return nil
		}
		return []*types.Var{owner.Field(position)}
	}
	key, _ := pair.Key.(*ast.Ident)
	field := info.Uses[key]
	if field == nil {
		return nil
	}
	var path []*types.Var
	_, indices, _ := types.LookupFieldOrMethod(owner, false, field.Pkg(), field.Name())
	for _, i := range indices {
		path = append(path, owner.Field(i))
		owner, _ = owner.Field(i).Type().Underlying().(*types.Struct) // a key never passes through a pointer
	}
	return path
}
