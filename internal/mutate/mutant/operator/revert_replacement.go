package operator

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
	"github.com/evalvet/evalvet/internal/mutate/revision"
)

// A refactoring often deletes a check or an assignment, and hands the same value to a helper or a new
// condition. Restoring the deleted code then only repeats the work, which no test can detect.

// An operandUse is a use of a variable or a field by new code that can check or set it.
type operandUse struct {
	// path is the text of the operand, such as "c.limits.max".
	path string
	// callee is the function that receives the operand, or nil.
	callee     types.Object
	isAssigned bool
}

// isReplacedByAddition reports whether new code in the declaration checks, sets or passes on a value that restored, in v, depends on.
func (s *scanner) isReplacedByAddition(v *variant, restored inspector.Cursor, revert revision.Revert) bool {
	if s.addedUses == nil {
		s.addedUses = s.collectOperandUses(revert.Additions)
	}
	for _, operand := range v.listOperands(restored) {
		expr := operand.Node().(ast.Expr)
		variable := v.file.RootVariable(expr)
		// What a guard returns says nothing about what it checks.
		if variable.Kind() == types.LocalVar && variable.Pos() >= restored.Node().Pos() || isReturned(operand, restored) {
			continue
		}
		if slices.ContainsFunc(s.addedUses, func(use operandUse) bool { return s.mayReplace(use, v, expr, restored.Node()) }) {
			return true
		}
	}
	return false
}

// mayReplace reports whether use can do for operand what restored, the code around it in v, did.
func (s *scanner) mayReplace(use operandUse, v *variant, operand ast.Expr, restored ast.Node) bool {
	pkg, path := s.file.Package, v.file.Text(operand)
	if use.path != path && (use.callee == nil || !strings.HasPrefix(path, use.path+".")) {
		return false
	}
	if use.callee == nil {
		return !use.isAssigned || !isExit(restored)
	}
	if _, isDeclared := pkg.FindDeclaration(use.callee); !isDeclared {
		isUtility := use.callee.Pkg() == nil || lexicon.CollectionPackages.Contains(use.callee.Pkg().Path())
		return isUtility && use.path == path || pkg.IsInSameModule(use.callee.Pkg())
	}
	// The callee, or a function that it calls, must refer to the field, and have a branch if the restored code has one.
	usesOperand, hasBranch := use.path == path, syntax.Is[*ast.ExprStmt](restored) || syntax.Is[*ast.AssignStmt](restored)
	for function := range pkg.FindInitializationDependencies(use.callee) {
		declaration, _ := pkg.FindDeclaration(function)
		usesOperand = usesOperand || declaration.File.CollectUsedObjects(declaration.Cursor.Node())[v.file.Info().Uses[operand.(*ast.SelectorExpr).Sel]]
		for range declaration.Cursor.Preorder((*ast.IfStmt)(nil), (*ast.CaseClause)(nil), (*ast.RangeStmt)(nil)) {
			hasBranch = true
		}
	}
	return usesOperand && hasBranch
}

func isReturned(operand, root inspector.Cursor) bool {
	for statement := range operand.Enclosing((*ast.ReturnStmt)(nil)) {
		return root.Contains(statement)
	}
	return false
}

// collectOperandUses returns the uses in the code at spans. The result is not nil.
func (s *scanner) collectOperandUses(spans []revision.Span) []operandUse {
	uses := []operandUse{}
	for _, span := range spans {
		added, found := s.findNode(span)
		if !found || s.filter.IsWithinExcluded(added) {
			continue
		}
		// Another callee makes all the arguments of its call new.
		for added.ParentEdgeKind() == edge.SelectorExpr_Sel || added.ParentEdgeKind() == edge.CallExpr_Fun {
			added = added.Parent()
		}
		for _, operand := range s.listOperands(added) {
			if use, isUse := s.classifyOperand(operand); isUse {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// classifyOperand reports whether operand is assigned, tested or passed to a function.
func (s *scanner) classifyOperand(operand inspector.Cursor) (use operandUse, isUse bool) {
	use.path = s.file.Text(operand.Node())
	for cursor := operand; syntax.Is[ast.Expr](cursor.Node()); cursor = cursor.Parent() {
		switch cursor.ParentEdgeKind() {
		case edge.CallExpr_Args, edge.CallExpr_Fun:
			call := cursor.Parent().Node().(*ast.CallExpr)
			if builtin := s.file.BuiltinName(call); s.file.IsEffect(call) || builtin == "min" || builtin == "max" {
				use.callee = typeutil.Callee(s.file.Info(), call)
				return use, true
			}
		case edge.AssignStmt_Lhs, edge.IfStmt_Cond, edge.SwitchStmt_Tag, edge.CaseClause_List:
			use.isAssigned = cursor.ParentEdgeKind() == edge.AssignStmt_Lhs
			return use, true
		}
	}
	return use, false
}

// listOperands returns the variables and the longest field selections in root, except for contexts and excluded code.
func (s *scanner) listOperands(root inspector.Cursor) []inspector.Cursor {
	var operands []inspector.Cursor
	root.Inspect(nil, func(cursor inspector.Cursor) bool {
		if s.filter.IsExcluded(cursor) {
			return false
		}
		var name *ast.Ident
		switch node := cursor.Node().(type) {
		case *ast.Ident:
			name = node
		case *ast.SelectorExpr:
			name = node.Sel
		}
		variable, ok := s.file.Info().ObjectOf(name).(*types.Var)
		if !ok || s.file.RootVariable(cursor.Node().(ast.Expr)) == nil || variable.IsField() && cursor.Node() == name {
			return true
		}
		if !load.IsContextType(variable.Type()) {
			operands = append(operands, cursor)
		}
		return false
	})
	return operands
}
