package equivalence

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// maxAliasDepth bounds the number of variables and wrappers that formatResolved follows.
const maxAliasDepth = 4

// HaveSameValue reports whether two expressions, in the same position of two versions of one declaration,
// denote the same value: one names the other, as after extracting a constant, a variable or a function.
func HaveSameValue(a, b load.Node) bool {
	x, y := a.Cursor.Node().(ast.Expr), b.Cursor.Node().(ast.Expr)
	if formatResolved(a.File, x, maxAliasDepth) == formatResolved(b.File, y, maxAliasDepth) {
		return true
	}
	return selectsSameField(a, b) || isAssignedFrom(a, b.File.Text(y))
}

// formatResolved returns text for expr in which constants are values, and each variable
// that is assigned once, or function that only forwards its arguments, is its definition.
func formatResolved(file *load.File, expr ast.Expr, depth int) string {
	if value := file.ConstantValue(expr); value != nil {
		if integer := constant.ToInt(value); integer.Kind() == constant.Int {
			value = integer
		}
		return value.ExactString()
	}
	switch node := ast.Unparen(expr).(type) {
	case *ast.Ident:
		if definitionFile, definition := findDefinition(file, file.Info().Uses[node]); definition != nil && depth > 0 {
			return formatResolved(definitionFile, definition, depth-1)
		}
	case *ast.UnaryExpr:
		if node.Op == token.AND { // a field of &x is that of x
			return formatResolved(file, node.X, depth)
		}
	case *ast.SelectorExpr:
		if file.Info().Selections[node] != nil {
			return formatResolved(file, node.X, depth) + formatSelector(file, node.Sel)
		}
	}
	return strings.Join(strings.Fields(file.Text(ast.Unparen(expr))), "")
}

// formatSelector returns ".name", or ".field.other" if name is a method that only forwards to receiver.field.other.
func formatSelector(file *load.File, name *ast.Ident) string {
	if declaration, found := file.Package.FindDeclaration(file.Info().Uses[name]); found {
		method := declaration.Cursor.Node().(*ast.FuncDecl)
		callee, receivers := findForwardedCallee(declaration.File, method), method.Recv.List[0].Names
		if callee != nil && len(receivers) == 1 && strings.HasPrefix(declaration.File.Text(callee), receivers[0].Name+".") {
			return strings.TrimPrefix(declaration.File.Text(callee), receivers[0].Name)
		}
	}
	return "." + name.Name
}

// findDefinition returns the only value of the variable object, or the function that the function object forwards to.
func findDefinition(file *load.File, object types.Object) (*load.File, ast.Expr) {
	declaration, isTopLevel := file.Package.FindDeclaration(object)
	if isTopLevel && syntax.Is[*types.Func](object) {
		return declaration.File, findForwardedCallee(declaration.File, declaration.Cursor.Node().(*ast.FuncDecl))
	}
	variable, ok := object.(*types.Var)
	if !ok || !isTopLevel && variable.Kind() != types.LocalVar {
		return nil, nil
	}
	scope := file.Cursor
	if isTopLevel {
		file, scope = declaration.File, declaration.Cursor
	} else if definition, found := file.Cursor.FindByPos(variable.Pos(), variable.Pos()+1); found {
		for function := range definition.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
			scope = function
			break
		}
	}
	var definitions []ast.Expr
	for cursor := range scope.Preorder((*ast.Ident)(nil)) {
		if file.Info().ObjectOf(cursor.Node().(*ast.Ident)) != variable {
			continue
		}
		switch cursor.ParentEdgeKind() {
		case edge.AssignStmt_Lhs, edge.ValueSpec_Names:
			targets, values := goast.SplitAssignment(cursor.Parent().Node())
			if len(values) == 0 || len(targets) != len(values) {
				return nil, nil
			}
			definitions = append(definitions, values[cursor.ParentEdgeIndex()])
		case edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
			return nil, nil
		}
	}
	if len(definitions) != 1 {
		return nil, nil
	}
	return file, definitions[0]
}

// findForwardedCallee returns g if the body of function is only a call of g with function's parameters, else nil.
func findForwardedCallee(file *load.File, function *ast.FuncDecl) ast.Expr {
	if function.Body == nil || len(function.Body.List) != 1 {
		return nil
	}
	var call *ast.CallExpr
	switch statement := function.Body.List[0].(type) {
	case *ast.ExprStmt:
		call, _ = statement.X.(*ast.CallExpr)
	case *ast.ReturnStmt:
		if len(statement.Results) == 1 {
			call, _ = statement.Results[0].(*ast.CallExpr)
		}
	}
	var parameters []*ast.Ident
	for _, field := range function.Type.Params.List {
		parameters = append(parameters, field.Names...)
	}
	isParameter := func(argument ast.Expr, parameter *ast.Ident) bool { return file.Text(argument) == parameter.Name }
	if call == nil || !syntax.Is[*types.Func](typeutil.Callee(file.Info(), call)) || !slices.EqualFunc(call.Args, parameters, isParameter) {
		return nil
	}
	return call.Fun
}

// selectsSameField reports whether a and b are x and x.Embedded, in either order, before a selector that denotes the same promoted member.
func selectsSameField(a, b load.Node) bool {
	if a.Cursor.ParentEdgeKind() != edge.SelectorExpr_X || b.Cursor.ParentEdgeKind() != edge.SelectorExpr_X {
		return false
	}
	x, y := a.File.Text(a.Cursor.Node()), b.File.Text(b.Cursor.Node())
	getMember := func(n load.Node) *types.Selection {
		return n.File.Info().Selections[n.Cursor.Parent().Node().(*ast.SelectorExpr)]
	}
	first, second := getMember(a), getMember(b)
	isNested := strings.HasPrefix(x, y+".") || strings.HasPrefix(y, x+".")
	return isNested && first != nil && second != nil && first.Obj() == second.Obj() && len(first.Index()) != len(second.Index())
}

// isAssignedFrom reports whether a statement earlier in an enclosing block assigns the expression at node to otherText, or the reverse.
func isAssignedFrom(node load.Node, otherText string) bool {
	text := node.File.Text(node.Cursor.Node())
	for ancestor := range node.Cursor.Enclosing() {
		for previous, ok := ancestor.PrevSibling(); ok && syntax.IsInStatementList(ancestor); previous, ok = previous.PrevSibling() {
			for inner := range ast.Preorder(previous.Node()) {
				targets, values := goast.SplitAssignment(inner)
				for i := range min(len(targets), len(values)) {
					if targets[i] == nil {
						continue
					}
					target, value := node.File.Text(targets[i]), node.File.Text(values[i])
					isCopy := target == text && value == otherText || target == otherText && value == text
					if isCopy || target == text || target == otherText {
						return isCopy && inner == previous.Node()
					}
				}
			}
		}
	}
	return false
}
