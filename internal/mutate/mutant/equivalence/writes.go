package equivalence

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// A writeSet is what a piece of code may modify.
type writeSet struct {
	// variables are the assigned variables, and the assigned fields of any instance.
	variables map[*types.Var]bool
	// writesShared is set if the code may also modify memory that it does not name.
	writesShared bool
	// hasCalls is set if it may do so by running other code.
	hasCalls bool
}

func (w writeSet) invalidates(x *term) bool {
	return w.writesShared && x.isShared || slices.ContainsFunc(x.inputs, func(input *types.Var) bool { return w.variables[input] })
}

func (p *Prover) getWriteSet(cursor inspector.Cursor) writeSet {
	writes, isCached := p.writeSets[cursor]
	if isCached {
		return writes
	}
	writes.variables = map[*types.Var]bool{}
	for inner := range cursor.Preorder() {
		switch syntax.OutermostParen(inner).ParentEdgeKind() {
		case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value, edge.ValueSpec_Names:
			p.addTarget(&writes, inner.Node().(ast.Expr))
		case edge.RangeStmt_X:
			writes.hasCalls = writes.hasCalls || mayRunCodeInRange(p.file.TypeOf(inner.Node().(ast.Expr)))
		}
		writes.hasCalls = writes.hasCalls || p.file.IsImpureEffect(inner.Node()) || syntax.Is[*ast.SendStmt](inner.Node())
	}
	writes.writesShared = writes.writesShared || writes.hasCalls
	p.writeSets[cursor] = writes
	return writes
}

// mayRunCodeInRange reports whether a range over a value of type t may call an iterator or wait for another goroutine.
func mayRunCodeInRange(t types.Type) bool {
	return t == nil || syntax.Is[*types.Chan](t.Underlying()) || syntax.Is[*types.Signature](t.Underlying()) || types.IsInterface(t)
}

func (p *Prover) addTarget(writes *writeSet, target ast.Expr) {
	var name *ast.Ident
	switch node := ast.Unparen(target).(type) {
	case *ast.Ident:
		name = node
	case *ast.SelectorExpr:
		name = node.Sel
	default:
		writes.writesShared = true
		return
	}
	if variable, ok := p.file.Info().ObjectOf(name).(*types.Var); ok {
		writes.variables[variable.Origin()] = true
		// A pointer may point into a struct that is overwritten as a whole.
		overwritesComposite := !isAtomicType(variable.Type()) && p.file.Info().Defs[name] == nil
		writes.writesShared = writes.writesShared || variable.Embedded() || overwritesComposite
	}
}

// isEscaping reports whether variable can change without an assignment in the code under analysis.
func (p *Prover) isEscaping(variable *types.Var) bool {
	if p.escapingVariables == nil {
		p.escapingVariables = map[*types.Var]bool{}
		for use := range p.declaration.Preorder((*ast.Ident)(nil)) {
			if used, ok := p.file.Info().Uses[use.Node().(*ast.Ident)].(*types.Var); ok && (load.IsCaptured(use, used) || p.isAddressTaken(use)) {
				p.escapingVariables[used] = true
			}
		}
	}
	return variable.Kind() == types.PackageVar || p.escapingVariables[variable]
}

// isAddressTaken reports whether the parent of cursor takes the address of its value or of a part of it.
func (p *Prover) isAddressTaken(cursor inspector.Cursor) bool {
	switch parent := cursor.Parent().Node().(type) {
	case *ast.UnaryExpr:
		return parent.Op == token.AND
	case *ast.ParenExpr:
		return p.isAddressTaken(cursor.Parent())
	case *ast.SelectorExpr:
		selection := p.file.Info().Selections[parent]
		if selection == nil {
			return false
		}
		if method, ok := selection.Obj().(*types.Func); ok {
			t, receiver := p.file.TypeOf(cursor.Node().(ast.Expr)), method.Signature().Recv()
			hasPointerReceiver := receiver != nil && syntax.Is[*types.Pointer](types.Unalias(receiver.Type()))
			return hasPointerReceiver && t != nil && !syntax.Is[*types.Pointer](t.Underlying())
		}
		return parent.X == cursor.Node() && !selection.Indirect() && p.isAddressTaken(cursor.Parent())
	}
	return false
}
