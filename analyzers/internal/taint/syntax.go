package taint

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// resolveLocation returns the location that expr denotes, and whether it is behind a reference.
func (x *index) resolveLocation(expr ast.Expr) (result location, isIndirect bool) {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		if variable := x.code.VariableOf(expr); variable != nil {
			return location{root: variable}, false
		}
	case *ast.SelectorExpr:
		selection := x.info.Selections[expr]
		if selection == nil {
			return x.resolveLocation(expr.Sel)
		}
		if field, ok := selection.Obj().(*types.Var); ok {
			result, isIndirect = x.resolveLocation(expr.X)
			result.path += x.buildEmbeddingPath(selection.Recv(), selection.Index()) + x.newStep(field).toPath()
			return result, isIndirect || selection.Indirect()
		}
	case *ast.IndexExpr:
		result, isIndirect = x.resolveLocation(expr.X)
		result.path += x.newElementStep(expr.Index).toPath()
		return result, isIndirect || !hasCoreType[*types.Array](x.info.TypeOf(expr.X))
	case *ast.StarExpr:
		result, _ = x.resolveLocation(expr.X)
	case *ast.SliceExpr:
		result, _ = x.resolveLocation(expr.X)
	case *ast.TypeAssertExpr:
		result, _ = x.resolveLocation(expr.X)
	}
	return result, true
}

// resolveObject returns the object that expr names or statically calls, or nil.
func (x *index) resolveObject(expr ast.Expr) types.Object {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return x.info.ObjectOf(expr)
	case *ast.SelectorExpr:
		return x.info.Uses[expr.Sel]
	case *ast.CallExpr:
		if c := x.callsByExpr[expr]; c != nil && c.callee != nil {
			return c.callee
		}
	}
	return nil
}

// newStep returns the step that selects a field or a method.
func (x *index) newStep(member types.Object) step {
	s := newMethodStep(x.symbols.Key(member))
	if _, isField := member.(*types.Var); isField {
		s = newFieldStep(s.key())
	}
	x.stepObjects[s] = member
	return s
}

func (x *index) newElementStep(key ast.Expr) step {
	if constantKey := x.info.Types[key].Value; constantKey != nil {
		return anyElement + step(constantKey.ExactString())
	}
	return anyElement
}

// buildEmbeddingPath returns the embedded fields that a selection on owner passes
// through. indices is the result of [types.Selection.Index].
func (x *index) buildEmbeddingPath(owner types.Type, indices []int) (path accessPath) {
	for _, i := range indices[:len(indices)-1] {
		structType, ok := getCoreType(symbol.Deref(owner)).(*types.Struct)
		if !ok {
			break
		}
		path += x.newStep(structType.Field(i)).toPath()
		owner = structType.Field(i).Type()
	}
	return path
}

func (x *index) buildFieldPath(fields []*types.Var) (path accessPath) {
	for _, field := range fields {
		path += x.newStep(field).toPath()
	}
	return path
}

// structElements yields each element of a struct literal, with the field that it
// sets after any embedded fields that a promoted key passes through.
func (x *index) structElements(literal *ast.CompositeLit) iter.Seq2[[]*types.Var, ast.Expr] {
	return func(yield func([]*types.Var, ast.Expr) bool) {
		structType, ok := getCoreType(symbol.Deref(x.info.TypeOf(literal))).(*types.Struct)
		if !ok {
			return
		}
		for i, element := range literal.Elts {
			if fields := symbol.SetBy(x.info, structType, i, element); len(fields) > 0 && !yield(fields, element) {
				return
			}
		}
	}
}

// getEmbeddedType returns the type of the part of literal that the embedded fields select.
func (x *index) getEmbeddedType(literal *ast.CompositeLit, embedded []*types.Var) types.Type {
	if len(embedded) == 0 {
		return x.info.TypeOf(literal)
	}
	return embedded[len(embedded)-1].Type()
}

func getElementValue(element ast.Expr) ast.Expr {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		return pair.Value
	}
	return element
}

// stripAddressOperator returns x and true for &x, and otherwise expr and false.
func stripAddressOperator(expr ast.Expr) (ast.Expr, bool) {
	expr = ast.Unparen(expr)
	if address, ok := expr.(*ast.UnaryExpr); ok && address.Op == token.AND {
		return address.X, true
	}
	return expr, false
}

// getBuiltinName returns the name of the builtin function that call calls, or "".
func (x *index) getBuiltinName(call *ast.CallExpr) string {
	if builtin, ok := typeutil.Callee(x.info, call).(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// isUnset reports whether expr is nil or an empty string.
func (x *index) isUnset(expr ast.Expr) bool {
	operand := x.info.Types[expr]
	return operand.IsNil() || operand.Value != nil && operand.Value.Kind() == constant.String && constant.StringVal(operand.Value) == ""
}

func (x *index) isZero(expr ast.Expr) bool {
	literal, isLiteral := ast.Unparen(expr).(*ast.CompositeLit)
	constantValue := x.info.Types[expr].Value
	return x.isUnset(expr) || isLiteral && len(literal.Elts) == 0 || constantValue != nil && constantValue.ExactString() == "0"
}

// isFailureReturn reports whether the last result is an error or false, in which
// case callers do not use the other results.
func (x *index) isFailureReturn(statement *ast.ReturnStmt) bool {
	last := x.info.Types[statement.Results[len(statement.Results)-1]]
	if last.Value != nil {
		return last.Value.ExactString() == "false"
	}
	return len(statement.Results) > 1 && !last.IsNil() && last.Type != nil && types.Implements(last.Type, errorType.Underlying().(*types.Interface))
}

// unwrap removes the operations that only normalize or measure a value: *p, v.(T), len(s), strings.TrimSpace(s).
func (x *index) unwrap(expr ast.Expr) ast.Expr {
	switch wrapper := ast.Unparen(expr).(type) {
	case *ast.StarExpr:
		return x.unwrap(wrapper.X)
	case *ast.TypeAssertExpr:
		return x.unwrap(wrapper.X)
	case *ast.CallExpr:
		isTransparent := x.getBuiltinName(wrapper) == "len" || x.info.Types[wrapper.Fun].IsType() ||
			getPackagePath(typeutil.Callee(x.info, wrapper)) == "strings"
		if isTransparent && len(wrapper.Args) == 1 {
			return x.unwrap(wrapper.Args[0])
		}
	}
	return ast.Unparen(expr)
}

// getType returns the type of v, ignoring its subpath.
func (x *index) getType(v value) types.Type {
	exprType := x.info.TypeOf(v.expr)
	if tuple, ok := exprType.(*types.Tuple); ok && v.resultIndex < tuple.Len() {
		return tuple.At(v.resultIndex).Type()
	}
	return exprType
}

func getPackagePath(object types.Object) string {
	if object == nil || object.Pkg() == nil {
		return ""
	}
	return object.Pkg().Path()
}

// formatExpr returns expr as it appears in a message.
func formatExpr(expr ast.Expr) string {
	if call, ok := expr.(*ast.CallExpr); ok {
		return formatExpr(call.Fun) + "()"
	}
	const maxRuneCount = 48
	runes := []rune(types.ExprString(expr))
	if len(runes) > maxRuneCount {
		runes = append(runes[:maxRuneCount], '…')
	}
	return strings.Join(strings.Fields(string(runes)), " ")
}
