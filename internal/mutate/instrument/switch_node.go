package instrument

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
)

// A switchForm is the syntax that selects among the copies of a node. Of two forms around one node, the earlier is the outer.
type switchForm int

const (
	statementForm       switchForm = iota // if and else
	insertionForm                         // an if statement between two statements
	simpleStatementForm                   // the same in a function literal, for the header of an if or a for
	convertedValueForm                    // a function literal that returns the type that the value is assigned to
	valueForm                             // a function literal that returns the value's own type
	conditionForm                         // && and ||
)

// A switchNode is the node that is copied for a mutant.
type switchNode struct {
	file     *load.File
	node     ast.Node
	form     switchForm
	typeName string
}

// Copying a longer node costs more to compile than a function literal around a part of it.
const maxCopyLength = 200

// findSwitchNode selects the switch node for edit. Conditions and statements come first: they
// need no type names and add no stack frame.
func (b *builder) findSwitchNode(edit mutant.Edit, conversionType types.Type) (best switchNode, found bool) {
	file := edit.File
	if _, isStatement := edit.Cursor.Node().(ast.Stmt); isStatement && edit.Pos.IsValid() && edit.Pos == edit.End {
		return switchNode{file: file, node: &ast.EmptyStmt{Semicolon: edit.Pos, Implicit: true}, form: insertionForm}, true
	}
	for at := range file.OutermostConstant(edit.Cursor).Enclosing() {
		n := switchNode{file: file, node: at.Node()}
		if found && n.node.End()-n.node.Pos() > maxCopyLength {
			break
		}
		expr, isExpr := n.node.(ast.Expr)
		if !isExpr {
			var isSwitchable bool
			n.form, isSwitchable = getStatementForm(at)
			if isSwitchable && (n.form == statementForm || !found && !callsRecover(file, n.node)) {
				return n, true
			}
			break
		}
		t := file.TypeOf(expr)
		if results := file.ResultsOf(expr); results != nil {
			t = results
		}
		n.form = valueForm
		if conversionType != nil && at == edit.Cursor {
			t, n.form = conversionType, convertedValueForm
		}
		if t == nil || !isOnlyRead(file, at) || b.isReadAfterCall(file, at) {
			continue
		}
		if n.form == valueForm && (isPlainBool(t) || load.HasBasicInfo(t, types.IsBoolean) && isBranchCondition(at)) {
			n.form = conditionForm
			return n, true
		}
		if !found && !callsRecover(file, expr) {
			n.typeName, found = file.FormatType(t, expr.Pos())
			best = n
		}
	}
	return best, found
}

// findEnclosingCondition returns the switch node of the outermost && or || around the edit.
func (b *builder) findEnclosingCondition(edit mutant.Edit) (outermost switchNode, found bool) {
	for at := range edit.Cursor.Enclosing() {
		if _, isExpr := at.Node().(ast.Expr); !isExpr {
			break
		}
		if !isLogical(at.Node()) || edit.File.IsConstant(at.Node()) {
			continue
		}
		if n, ok := b.findSwitchNode(mutant.Edit{File: edit.File, Cursor: at}, nil); ok && n.form == conditionForm {
			outermost, found = n, true
		}
	}
	return outermost, found
}

func isPlainBool(t types.Type) bool { return types.Identical(types.Default(t), types.Typ[types.Bool]) }

// isBranchCondition reports whether at is part of the condition of an if or a for, where its type does not matter.
func isBranchCondition(at inspector.Cursor) bool {
	for at.ParentEdgeKind() == edge.ParenExpr_X || at.ParentEdgeKind() == edge.UnaryExpr_X || isLogical(at.Parent().Node()) {
		at = at.Parent()
	}
	return at.ParentEdgeKind() == edge.IfStmt_Cond || at.ParentEdgeKind() == edge.ForStmt_Cond
}

func getStatementForm(at inspector.Cursor) (switchForm, bool) {
	switch node := at.Node().(type) {
	case *ast.AssignStmt:
		if node.Tok == token.DEFINE {
			return 0, false
		}
	case *ast.ExprStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.ReturnStmt, *ast.BranchStmt, *ast.DeferStmt, *ast.GoStmt:
	default:
		return 0, false
	}
	if isInStatementList(at) {
		return statementForm, true
	}
	return simpleStatementForm, at.ParentEdgeKind() != edge.CommClause_Comm && at.ParentEdgeKind() != edge.TypeSwitchStmt_Assign
}

func isInStatementList(at inspector.Cursor) bool {
	kind := at.ParentEdgeKind()
	return kind == edge.BlockStmt_List || kind == edge.CaseClause_Body || kind == edge.CommClause_Body || kind == edge.LabeledStmt_Stmt
}

// callsRecover reports whether node calls recover, which has no effect in a nested function literal.
func callsRecover(file *load.File, node ast.Node) bool {
	found := false
	ast.Inspect(node, func(inner ast.Node) bool {
		call, isCall := inner.(*ast.CallExpr)
		_, isFunc := inner.(*ast.FuncLit)
		found = found || isCall && file.BuiltinName(call) == "recover"
		return !found && !isFunc
	})
	return found
}

// isOnlyRead reports whether any expression with the same value could replace the one at the cursor.
func isOnlyRead(file *load.File, at inspector.Cursor) bool {
	expr := ast.Unparen(at.Node().(ast.Expr))
	for at.ParentEdgeKind() == edge.ParenExpr_X {
		at = at.Parent()
	}
	if literal, ok := expr.(*ast.CompositeLit); ok && literal.Type == nil {
		return false
	}
	switch at.ParentEdgeKind() {
	case edge.ExprStmt_X, edge.DeferStmt_Call, edge.GoStmt_Call, edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return false
	case edge.UnaryExpr_X:
		return at.Parent().Node().(*ast.UnaryExpr).Op != token.AND
	case edge.AssignStmt_Rhs:
		kind := at.Parent().ParentEdgeKind()
		return kind != edge.CommClause_Comm && kind != edge.TypeSwitchStmt_Assign
	case edge.SelectorExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.CallExpr_Fun:
		return !file.Package.Info.Types[expr].Addressable() && at.ParentEdgeKind() != edge.CallExpr_Fun
	}
	return true
}

// isReadAfterCall reports whether a later call in the same statement may change what at reads.
// The compiler orders such a call before the read, but not once a function literal wraps the read.
func (b *builder) isReadAfterCall(file *load.File, at inspector.Cursor) bool {
	if file.IsEffect(at.Node()) || isLogical(at.Node()) {
		return false
	}
	for part := at; !isLogical(part.Parent().Node()); part = part.Parent() {
		switch part.Parent().Node().(type) {
		case ast.Expr, *ast.AssignStmt, *ast.ReturnStmt, *ast.SendStmt, *ast.ValueSpec:
		default:
			return false
		}
		for later, ok := part.NextSibling(); ok; later, ok = later.NextSibling() {
			if file.HasEffect(later.Node()) {
				return b.readsSharedLocation(file, at)
			}
		}
		if file.IsEffect(part.Parent().Node()) {
			break
		}
	}
	return false
}

func isLogical(node ast.Node) bool {
	binary, ok := node.(*ast.BinaryExpr)
	return ok && (binary.Op == token.LAND || binary.Op == token.LOR)
}

// readsSharedLocation reports whether at reads a location that a call can write.
func (b *builder) readsSharedLocation(file *load.File, at inspector.Cursor) bool {
	if b.escapingLocals[file] == nil {
		b.escapingLocals[file] = findEscapingLocals(file)
	}
	found := false
	at.Inspect(nil, func(inner inspector.Cursor) bool {
		switch node := inner.Node().(type) {
		case *ast.IndexExpr, *ast.StarExpr:
			found = true
		case *ast.Ident:
			v, ok := file.Package.Info.Uses[node].(*types.Var)
			found = found || ok && inner.ParentEdgeKind() != edge.KeyValueExpr_Key && (v.IsField() || v.Kind() == types.PackageVar || b.escapingLocals[file][v])
		case *ast.FuncLit:
			return false
		}
		return !file.IsEffect(inner.Node())
	})
	return found
}

// findEscapingLocals returns the variables whose address may be taken, or that a function literal captures.
func findEscapingLocals(file *load.File) map[*types.Var]bool {
	escaping := map[*types.Var]bool{}
	for at := range file.Cursor.Preorder((*ast.Ident)(nil)) {
		v, ok := file.Package.Info.Uses[at.Node().(*ast.Ident)].(*types.Var)
		if !ok {
			continue
		}
		_, isPointer := v.Type().Underlying().(*types.Pointer)
		unary, isUnary := at.Parent().Node().(*ast.UnaryExpr)
		escaping[v] = escaping[v] || isUnary && unary.Op == token.AND || at.ParentEdgeKind() == edge.SelectorExpr_X && !isPointer && !types.IsInterface(v.Type())
		escaping[v] = escaping[v] || load.IsCaptured(at, v)
	}
	return escaping
}
