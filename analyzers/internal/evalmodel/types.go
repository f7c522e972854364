package evalmodel

import (
	"go/ast"
	"go/types"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

var errorInterface = types.Universe.Lookup("error").Type().Underlying().(*types.Interface)

// HasBasicInfo reports whether t is a basic type with one of the flags in info. t may be nil.
func HasBasicInfo(t types.Type, info types.BasicInfo) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// IsScalar reports whether t is a number or a bool, and so has no value that means "missing".
func IsScalar(t types.Type) bool { return HasBasicInfo(t, types.IsNumeric|types.IsBoolean) }

// IsText reports whether t is a string or a byte slice. t may be nil.
func IsText(t types.Type) bool {
	if t == nil {
		return false
	}
	if slice, ok := t.Underlying().(*types.Slice); ok {
		return types.Identical(slice.Elem(), types.Typ[types.Byte])
	}
	return HasBasicInfo(t, types.IsString)
}

// IsUnresolved reports whether t is missing or invalid, because an import did not load.
func IsUnresolved(t types.Type) bool {
	if t == nil {
		return true
	}
	return codec.Core(t).Underlying() == types.Typ[types.Invalid]
}

// IsError reports whether t is known to implement error. t may be nil.
func IsError(t types.Type) bool { return !IsUnresolved(t) && types.Implements(t, errorInterface) }

// IsErrorValue reports whether expr is an error, according to its name if its type is unresolved.
func IsErrorValue(info *types.Info, expr ast.Expr) bool {
	t := info.TypeOf(expr)
	return IsError(t) || IsUnresolved(t) && hasErrorName(expr)
}

func hasErrorName(expr ast.Expr) bool { return NameOf(expr).Has(lexicon.ErrorNouns) }

// IsMap reports whether t is a map or points to one.
func IsMap(t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := symbol.Deref(t).Underlying().(*types.Map)
	return ok
}

// IsFallible reports whether the last result of call is an error. If the callee is
// unresolved, the name of the variable that receives the result decides.
func IsFallible(call *codeindex.Call) bool {
	if call.Signature != nil {
		return returnsError(call.Signature)
	}
	targets := ListTargets(call)
	return len(targets) > 0 && hasErrorName(targets[len(targets)-1])
}

// ListTargets returns the left side of the assignment that receives the results of call.
func ListTargets(call *codeindex.Call) []ast.Expr {
	targets, values := goast.SplitAssignment(call.Cursor.Parent().Node())
	if i := call.Cursor.ParentEdgeIndex(); len(values) > 1 && i >= 0 && i < len(targets) {
		return targets[i : i+1]
	}
	return targets
}

func returnsError(signature *types.Signature) bool {
	if signature == nil || signature.Results().Len() == 0 {
		return false
	}
	return IsError(signature.Results().At(signature.Results().Len() - 1).Type())
}

// ValueType returns the type of the first result, or nil if there is none or it is an error.
func ValueType(signature *types.Signature) types.Type {
	if signature == nil || signature.Results().Len() == 0 || IsError(signature.Results().At(0).Type()) {
		return nil
	}
	return signature.Results().At(0).Type()
}

// TakesContext reports whether the first parameter is a context, which suggests I/O.
func TakesContext(signature *types.Signature) bool {
	return signature != nil && signature.Params().Len() > 0 && codec.Name(signature.Params().At(0).Type()) == "Context"
}
