package codec

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// mayBeStrict reports whether a call to a library's decode function may reject unknown keys.
func (f *finder) mayBeStrict(call *codeindex.Call) bool {
	if f.hasStrictOption(call.Cursor) {
		return true
	}
	function := call.Function.Outermost()
	if function == nil {
		return false
	}
	decoder := call.Receiver()
	if call.Callee.Signature().Recv() == nil || call.Callee.Name() != "Decode" || Name(f.index.Info.TypeOf(decoder)) == "Node" {
		// The options may be in a variable. A TOML library returns the unknown keys, and mapstructure records them.
		hasIndirectOptions := call.Expr.Ellipsis.IsValid() || len(call.Expr.Args) > 2 || call.Callee.Signature().Results().Len() > 1
		return hasIndirectOptions && f.hasStrictOption(function.Cursor)
	}
	variable := f.index.VariableOf(decoder)
	if variable == nil {
		return !f.isLibraryCall(decoder)
	}
	writes := f.index.WritesTo(variable)
	if len(writes) != 1 || !f.isLibraryCall(writes[0].Value) {
		return true // other code created the decoder
	}
	if constructor := f.index.CallOf(writes[0].Value); len(constructor.Expr.Args) != 1 || constructor.Callee.Pkg().Name() == "mapstructure" {
		return f.hasStrictOption(function.Cursor)
	}
	for _, use := range f.index.UsesOf(variable) {
		switch use.Parent().Node().(type) {
		case *ast.BinaryExpr:
		case *ast.SelectorExpr:
			if f.hasStrictOption(use.Parent()) {
				return true
			}
		default:
			return true // other code may configure the decoder
		}
	}
	return call.Callee.Signature().Results().Len() > 1 && f.hasStrictOption(function.Cursor)
}

func (f *finder) isLibraryCall(expr ast.Expr) bool {
	call := f.index.CallOf(expr)
	if call == nil || call.Callee == nil {
		return false
	}
	_, isLibrary := OfPackage(call.Callee.Pkg())
	return isLibrary
}

// hasStrictOption reports whether the code at root uses a library's strict option, other than to turn it off.
func (f *finder) hasStrictOption(root inspector.Cursor) bool {
	for cursor := range root.Preorder((*ast.Ident)(nil)) {
		name := cursor.Node().(*ast.Ident)
		if lexicon.IsStrictDecodeOption(name.Name) && !isSetToFalse(cursor) {
			return true
		}
	}
	return false
}

func isSetToFalse(option inspector.Cursor) bool {
	if pair, ok := option.Parent().Node().(*ast.KeyValueExpr); ok {
		return goast.BaseName(pair.Value) == "false"
	}
	call, ok := option.Parent().Parent().Node().(*ast.CallExpr)
	return ok && len(call.Args) == 1 && types.ExprString(call.Args[0]) == "false"
}
