package operator

import (
	"go/ast"
	"go/constant"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

func (s *scanner) mutateResults(cursor inspector.Cursor, statement *ast.ReturnStmt) {
	declared := s.file.EnclosingResults(cursor)
	if len(statement.Results) != declared.Len() {
		return
	}
	for i, expr := range statement.Results {
		result, t := cursor.ChildAt(edge.ReturnStmt_Results, i), declared.At(i).Type()
		switch {
		case s.isExcludedResult(result, t):
		case load.IsErrorType(t):
			advice := "a case in which this returns an error, and that the caller gets it"
			s.replaceWithZero(mutant.Mutant{Operator: mutant.SwallowError, Advice: advice}, result, t)
		case load.HasBasicInfo(t, types.IsBoolean) && !s.file.IsConstant(expr):
			s.replaceCondition(mutant.ZeroReturn, result, false, "a case in which "+s.quoteNode(expr)+" is true")
			s.replaceCondition(mutant.ForceCondition, result, true, "a case in which "+s.quoteNode(expr)+" is false")
		case !syntax.Is[*ast.BasicLit](expr) || load.HasBasicInfo(t, types.IsString):
			s.replaceWithZero(mutant.Mutant{Operator: mutant.ZeroReturn}, result, t)
		}
	}
}

// isExcludedResult reports whether result, which has the declared type t, is not replaced as a whole.
func (s *scanner) isExcludedResult(result inspector.Cursor, t types.Type) bool {
	expr := result.Node().(ast.Expr)
	isConstant, isOneOfSeveral := s.file.IsConstant(expr), len(result.Parent().Node().(*ast.ReturnStmt).Results) > 1
	switch {
	case s.file.TypeOf(expr) == nil || s.file.IsNil(expr) || s.filter.IsIgnoredResult(result):
		return true
	case (isConstant || isOneOfSeveral) && s.filter.IsProse(expr):
		return true
	case isKeyedStructLiteral(expr, t): // drop-field requires the same tests
		return true
	case isConstant && isOneOfSeveral && isEnumWithoutZero(t):
		return true
	}
	return load.IsErrorType(t) && syntax.Is[*ast.Ident](expr) && s.filter.IsUntestableError(result.Parent(), expr)
}

// isEnumWithoutZero reports whether t is an integer type with named constants, such as flags, of which none is 0.
func isEnumWithoutZero(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || !load.HasBasicInfo(t, types.IsInteger) {
		return false
	}
	hasMembers := false
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if member, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(member.Type(), t) {
			if constant.Sign(member.Val()) == 0 {
				return false
			}
			hasMembers = true
		}
	}
	return hasMembers
}

func isKeyedStructLiteral(expr ast.Expr, t types.Type) bool {
	literal, ok := expr.(*ast.CompositeLit)
	return ok && syntax.Is[*types.Struct](t.Underlying()) && len(literal.Elts) > 0 && syntax.Is[*ast.KeyValueExpr](literal.Elts[0])
}

// replaceWithZero adds m as a mutant that replaces the expression at cursor, which is assigned to type t, with t's zero value.
func (s *scanner) replaceWithZero(m mutant.Mutant, cursor inspector.Cursor, t types.Type) {
	expr := cursor.Node().(ast.Expr)
	zero, ok := s.formatZeroValue(cursor, t)
	if !ok || s.isZeroValue(cursor, t) {
		return
	}
	if !types.Identical(types.Default(s.file.TypeOf(expr)), t) {
		m.ConversionType = t
	} else if !s.file.IsConstant(expr) && !syntax.Is[*ast.FuncLit](expr) {
		m.ChangeCondition = s.formatChangeCondition(expr, zero)
	}
	s.replaceExpr(m, cursor, zero, nil)
}

// isZeroValue reports whether the expression at cursor, converted to t, is known to be t's zero value, or an empty slice.
func (s *scanner) isZeroValue(cursor inspector.Cursor, t types.Type) bool {
	expr := cursor.Node().(ast.Expr)
	return isEmptyLiteral(expr, t) || (!types.IsInterface(t) || syntax.Is[*types.TypeParam](types.Unalias(t))) && s.isZeroConstant(expr) || s.prover.IsZeroValue(cursor, t)
}

// formatZeroValue returns the source text for the zero value of t at cursor, or false if there is none.
func (s *scanner) formatZeroValue(cursor inspector.Cursor, t types.Type) (string, bool) {
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		return "*new(" + parameter.Obj().Name() + ")", true
	}
	switch underlying := t.Underlying(); {
	case load.HasBasicInfo(t, types.IsBoolean):
		return "false", true
	case load.HasBasicInfo(t, types.IsString):
		return `""`, true
	case load.HasBasicInfo(t, types.IsNumeric):
		return "0", true
	case syntax.Is[*types.Struct](underlying) || syntax.Is[*types.Array](underlying):
		typeName, ok := s.file.FormatType(t, cursor.Node().Pos())
		if syntax.IsInStatementHeader(cursor) {
			return "(" + typeName + "{})", ok
		}
		return typeName + "{}", ok
	default:
		return "nil", underlying != types.Typ[types.Invalid]
	}
}

// isEmptyLiteral reports whether expr is an empty struct, array or slice literal of type t.
func isEmptyLiteral(expr ast.Expr, t types.Type) bool {
	literal, ok := expr.(*ast.CompositeLit)
	if !ok || len(literal.Elts) > 0 {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array, *types.Slice:
		return true
	}
	return false
}

func (s *scanner) isZeroConstant(expr ast.Expr) bool {
	value := s.file.ConstantValue(expr)
	return value != nil && (s.file.EqualsInt(expr, 0) || value == constant.MakeBool(false) || value.ExactString() == `""`)
}
