package load

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/evalvet/evalvet/internal/lexicon"
)

// HasEffect reports whether evaluating node may do more than yield a value or panic.
func (f *File) HasEffect(node ast.Node) bool {
	found := false
	ast.Inspect(node, func(inner ast.Node) bool {
		found = found || f.IsEffect(inner)
		_, isFunction := inner.(*ast.FuncLit)
		return !found && !isFunction
	})
	return found
}

// IsEffect reports whether node itself is a receive, or a call that may have a side effect.
func (f *File) IsEffect(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.UnaryExpr:
		return node.Op == token.ARROW
	case *ast.CallExpr:
		switch f.BuiltinName(node) {
		case "len", "cap", "min", "max", "make", "new":
			return false
		}
		return !f.IsType(node.Fun)
	}
	return false
}

// IsPure reports whether node contains no effect other than calls for which [File.IsPureCall] is true.
func (f *File) IsPure(node ast.Node) bool {
	for inner := range ast.Preorder(node) {
		if f.IsImpureEffect(inner) {
			return false
		}
	}
	return true
}

// IsImpureEffect is like [File.IsEffect], but false for a call for which [File.IsPureCall] is true.
func (f *File) IsImpureEffect(node ast.Node) bool {
	call, isCall := node.(*ast.CallExpr)
	return f.IsEffect(node) && (!isCall || !f.IsPureCall(call))
}

// IsPureCall reports whether call invokes a standard function that has no side effect and accepts any arguments.
func (f *File) IsPureCall(call *ast.CallExpr) bool {
	for _, argument := range call.Args {
		argumentType := f.TypeOf(argument)
		if argumentType == nil {
			return false
		}
		if _, isCallback := argumentType.Underlying().(*types.Signature); isCallback {
			return false
		}
	}
	if f.Receiver(call) != nil {
		return false
	}
	packagePath, name := f.CalleeName(call)
	if lexicon.PurePackages.Contains(packagePath) {
		return !lexicon.PanickingStringFunctions.Contains(name)
	}
	return lexicon.PureFunctions.Contains(packagePath + "." + name)
}
