package judgeerror

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
)

// maxValueDepth limits how many operands, variables and helpers are followed to a constant.
const maxValueDepth = 8

// isComputedValue reports whether the score in node may vary with the case, as that of
// a second scorer does. A constant, a zero value and a configured default do not.
func (t *tracer) isComputedValue(node ast.Node, depth int) bool {
	if expr, ok := node.(ast.Expr); ok {
		if t.isConstant(expr) || t.failure.UsesError(expr) && evalmodel.HasBasicInfo(t.info.TypeOf(expr), types.IsBoolean) {
			return false
		}
		node = goast.StripIndirection(expr)
	}
	if depth > maxValueDepth {
		return true
	}
	isComputed := func(expr ast.Expr) bool { return t.isComputedValue(expr, depth+1) }
	switch node := node.(type) {
	case *ast.ReturnStmt:
		return len(node.Results) > 0 && isComputed(node.Results[0])
	case *ast.AssignStmt:
		return isComputed(node.Rhs[0])
	case *ast.BinaryExpr:
		return isComputed(node.X) || isComputed(node.Y)
	case *ast.SelectorExpr:
		return evalmodel.IsVerdictType(t.info.TypeOf(node.X)) && isComputed(node.X)
	case *ast.CompositeLit:
		return slices.ContainsFunc(node.Elts, func(element ast.Expr) bool {
			pair, ok := element.(*ast.KeyValueExpr)
			return ok && evalmodel.NameOf(pair.Key).IsScore() && isComputed(pair.Value)
		})
	case *ast.CallExpr:
		return t.isComputedResult(node, isComputed)
	case *ast.Ident:
		return t.isComputedVariable(node, isComputed)
	}
	return false
}

// isComputedResult reports whether expr calls a scorer, not a constructor of a constant verdict.
func (t *tracer) isComputedResult(expr *ast.CallExpr, isComputed func(ast.Expr) bool) bool {
	call := t.index.CallOf(expr)
	if call != nil && (call == t.call || slices.ContainsFunc(expr.Args, t.isError)) {
		return false
	}
	if call != nil && call.Signature != nil && evalmodel.TakesContext(call.Signature) {
		return true
	}
	if evalmodel.IsScalar(t.info.TypeOf(expr)) && slices.ContainsFunc(expr.Args, func(argument ast.Expr) bool { return !t.isConstant(argument) }) {
		return true
	}
	var callee *codeindex.Function
	if call != nil {
		callee = t.index.FunctionOf(call.Callee)
	}
	if callee == nil {
		return slices.ContainsFunc(expr.Args, func(argument ast.Expr) bool {
			return evalmodel.IsScalar(t.info.TypeOf(argument)) && isComputed(argument)
		})
	}
	returns := callee.Returns()
	if len(returns) != 1 {
		return len(returns) > 1
	}
	return slices.ContainsFunc(returns[0].Node().(*ast.ReturnStmt).Results, isComputed)
}

// isComputedVariable reports whether use is a parameter of the failing function, or a local
// variable that is assigned a computed score or one of several values above it.
func (t *tracer) isComputedVariable(use *ast.Ident, isComputed func(ast.Expr) bool) bool {
	variable := t.index.VariableOf(use)
	if variable == nil || variable.Kind() == types.PackageVar {
		return false
	}
	if variable.Kind() == types.ParamVar && isLocal(variable, t.failure.Function) {
		return true
	}
	valueCount := 0
	for _, write := range t.index.WritesTo(variable) {
		if write.Value == nil || write.Cursor.Node().End() > use.Pos() || t.call != nil && write.Value == t.call.Expr {
			continue
		}
		if valueCount++; valueCount > 1 || isComputed(write.Value) {
			return true
		}
	}
	return slices.ContainsFunc(t.failure.Function.Writes(), func(write *codeindex.Write) bool {
		return write.Kind == codeindex.Assign && write.Field != nil && write.Cursor.Node().End() <= use.Pos() &&
			t.index.RootVariable(write.Target) == variable && evalmodel.IsScoreField(write.Field) && isComputed(write.Value)
	})
}

// hasOptionalScore reports whether verdictType has a score field, such as a pointer, that can be left unset.
func hasOptionalScore(verdictType types.Type) bool {
	fields := evalmodel.ScoreFields(verdictType)
	hasPlainNumber := slices.ContainsFunc(fields, func(field *types.Var) bool { return evalmodel.HasBasicInfo(field.Type(), types.IsNumeric) })
	return slices.ContainsFunc(fields, func(field *types.Var) bool {
		switch field.Type().Underlying().(type) {
		case *types.Map, *types.Slice:
			return !hasPlainNumber // the number is their total, and reads as 0
		}
		return !evalmodel.IsScalar(field.Type())
	})
}
