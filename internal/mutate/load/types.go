package load

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/internal/goast"
)

// HasBasicInfo reports whether the underlying type of t is basic and has one of properties. t may be nil.
func HasBasicInfo(t types.Type, properties types.BasicInfo) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&properties != 0
}

// IsNamedType reports whether t is the type with name in the package with packagePath.
func IsNamedType(t types.Type, packagePath, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == packagePath
}

// IsErrorType reports whether t is the predeclared type error. t may be nil.
func IsErrorType(t types.Type) bool {
	return t != nil && types.Identical(t, types.Universe.Lookup("error").Type())
}

// IsContextType reports whether t is context.Context.
func IsContextType(t types.Type) bool { return IsNamedType(t, "context", "Context") }

// IsCaptured reports whether use is in a function literal that does not declare variable.
func IsCaptured(use inspector.Cursor, variable *types.Var) bool {
	for function := range use.Enclosing((*ast.FuncLit)(nil)) {
		return variable.Pos() < function.Node().Pos()
	}
	return false
}

// Info returns the type information of the file's package.
func (f *File) Info() *types.Info { return f.Package.Info }

// TypeOf returns the type of expr if it is a single value of a valid type, else nil.
func (f *File) TypeOf(expr ast.Expr) types.Type {
	typeAndValue := f.Info().Types[expr]
	_, isTuple := typeAndValue.Type.(*types.Tuple)
	if isTuple || !typeAndValue.IsValue() || typeAndValue.Type == types.Typ[types.Invalid] {
		return nil
	}
	return typeAndValue.Type
}

// ResultsOf returns the type of expr if it is a call with several results, else nil.
func (f *File) ResultsOf(expr ast.Expr) *types.Tuple {
	results, _ := f.Info().TypeOf(expr).(*types.Tuple)
	if _, isCall := expr.(*ast.CallExpr); !isCall || results.Len() < 2 {
		return nil
	}
	return results
}

// ConstantValue returns the value of expr, or nil if it is not constant.
func (f *File) ConstantValue(expr ast.Expr) constant.Value { return f.Info().Types[expr].Value }

// ConstantString returns the value of expr if it is a constant string, else "".
func (f *File) ConstantString(expr ast.Expr) string {
	if value := f.ConstantValue(expr); value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}

// IsConstant reports whether node is a constant expression.
func (f *File) IsConstant(node ast.Node) bool {
	expr, ok := node.(ast.Expr)
	return ok && f.ConstantValue(expr) != nil
}

// IsNil reports whether expr is the predeclared nil.
func (f *File) IsNil(expr ast.Expr) bool { return f.Info().Types[expr].IsNil() }

// IsType reports whether expr denotes a type.
func (f *File) IsType(expr ast.Expr) bool { return f.Info().Types[expr].IsType() }

// EqualsInt reports whether expr is a numeric constant that equals n.
func (f *File) EqualsInt(expr ast.Expr, n int64) bool {
	value := f.ConstantValue(expr)
	return value != nil && constant.ToComplex(value).Kind() == constant.Complex && constant.Compare(value, token.EQL, constant.MakeInt64(n))
}

// IsErrorCheck reports whether expr has the form "err != nil".
func (f *File) IsErrorCheck(expr ast.Expr) bool {
	comparison, ok := ast.Unparen(expr).(*ast.BinaryExpr)
	return ok && comparison.Op == token.NEQ && IsErrorType(f.TypeOf(comparison.X)) && f.IsNil(comparison.Y)
}

// OutermostConstant returns the largest constant expression around cursor, or cursor if there is none.
func (f *File) OutermostConstant(cursor inspector.Cursor) inspector.Cursor {
	for f.IsConstant(cursor.Parent().Node()) {
		cursor = cursor.Parent()
	}
	return cursor
}

// EnclosingResults returns the results of the innermost function around cursor, or nil if there is none.
func (f *File) EnclosingResults(cursor inspector.Cursor) *types.Tuple {
	for function := range cursor.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		var functionType types.Type
		switch node := function.Node().(type) {
		case *ast.FuncDecl:
			functionType = f.Info().TypeOf(node.Name)
		case *ast.FuncLit:
			functionType = f.Info().TypeOf(node)
		}
		if signature, ok := functionType.(*types.Signature); ok {
			return signature.Results()
		}
		break
	}
	return nil
}

// Eval type-checks text as an expression in the scope at pos.
func (f *File) Eval(pos token.Pos, text string) (types.TypeAndValue, error) {
	return types.Eval(f.Package.Fset, f.Package.Types, pos, text)
}

// FormatType returns the source text that denotes t at pos. It returns false if there
// is none, because the file does not import the type's package or its name is shadowed.
// A tuple is formatted as a result list.
func (f *File) FormatType(t types.Type, pos token.Pos) (string, bool) {
	if tuple, ok := t.(*types.Tuple); ok {
		var names []string
		for element := range tuple.Variables() {
			name, ok := f.FormatType(element.Type(), pos)
			if !ok {
				return "", false
			}
			names = append(names, name)
		}
		return "(" + strings.Join(names, ", ") + ")", len(names) > 0
	}
	t = types.Default(t)
	text := types.TypeString(t, f.ImportName)
	if text == "any" { // modules before Go 1.18 lack it
		text = "interface{}"
	}
	denoted, err := f.Eval(pos, text)
	return text, err == nil && denoted.IsType() && types.Identical(denoted.Type, t)
}

// ImportName returns the qualifier of pkg in the file, or "" if it has none.
func (f *File) ImportName(pkg *types.Package) string {
	for _, spec := range f.Syntax.Imports {
		if name := f.Info().PkgNameOf(spec); name != nil && name.Imported() == pkg && name.Name() != "." {
			return name.Name()
		}
	}
	return ""
}

// BuiltinName returns the name of the built-in function that call invokes, or "".
func (f *File) BuiltinName(call *ast.CallExpr) string {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if builtin, ok := f.Info().Uses[name].(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// CalleeName returns the package path and the name of the function, method or variable that call invokes.
func (f *File) CalleeName(call *ast.CallExpr) (packagePath, name string) {
	object := typeutil.Callee(f.Info(), call)
	if object == nil {
		return "", ""
	}
	if object.Pkg() != nil {
		packagePath = object.Pkg().Path()
	}
	return packagePath, object.Name()
}

// QualifiedCalleeName returns the result of [File.CalleeName] as PACKAGE.NAME.
func (f *File) QualifiedCalleeName(call *ast.CallExpr) string {
	packagePath, name := f.CalleeName(call)
	return packagePath + "." + name
}

// Receiver returns x if call has the form x.f(...) and x is a value, else nil.
func (f *File) Receiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && f.Info().Selections[selector] != nil {
		return selector.X
	}
	return nil
}

// RootVariable returns the variable of which expr is a part, such as v in v.items[i].name, or nil.
func (f *File) RootVariable(expr ast.Expr) *types.Var { return goast.RootVariable(f.Info(), expr) }
