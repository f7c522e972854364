package aliasfield

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// mutationIndex lists what may change each field. It extends the writes of the
// code index, since a write to x.a.n, or a call of x.a.add, changes x.a too.
type mutationIndex struct {
	*codeindex.Index
	pass      *analysis.Pass
	mutations map[*types.Var][]mutation
	// allocations has the local variables that are initialized with a new value.
	allocations map[*types.Var]*codeindex.Write
}

// A mutation may change a field. Taking the field's address counts as one.
type mutation struct {
	node ast.Node
	// base is the variable through which it is made, or nil.
	base *types.Var
	// function is the innermost enclosing function, or nil.
	function *codeindex.Function
	kind     mutationKind
}

type mutationKind uint8

const (
	partialUpdate mutationKind = iota
	wholeAssignment
	literalElement
	addressOf
)

func buildMutationIndex(pass *analysis.Pass) *mutationIndex {
	x := &mutationIndex{codeindex.Of(pass), pass, map[*types.Var][]mutation{}, map[*types.Var]*codeindex.Write{}}
	for _, write := range x.Writes() {
		x.addWrite(write)
		if x.isAllocation(write) {
			x.allocations[write.Variable] = write
		}
	}
	for cursor := range x.Root().Preorder((*ast.SliceExpr)(nil), (*ast.SelectorExpr)(nil), (*ast.CallExpr)(nil)) {
		switch node := cursor.Node().(type) {
		case *ast.SliceExpr:
			if hasUnderlying[*types.Array](x.Info.TypeOf(node.X)) {
				x.addAlongPath(node.X, mutation{node: node, function: x.EnclosingFunction(cursor)})
			}
		case *ast.SelectorExpr:
			x.addPointerMethod(cursor, node)
		case *ast.CallExpr:
			x.addConversion(cursor, node)
		}
	}
	return x
}

func (x *mutationIndex) add(field *types.Var, m mutation) {
	x.mutations[field.Origin()] = append(x.mutations[field.Origin()], m)
}

func (x *mutationIndex) addWrite(write *codeindex.Write) {
	m := mutation{node: write.Cursor.Node(), function: write.Function}
	switch write.Kind {
	case codeindex.LiteralField:
		m.kind = literalElement
		owner := codeindex.StructOf(x.Info.TypeOf(write.Literal))
		for _, field := range symbol.SetBy(x.Info, owner, write.Cursor.ParentEdgeIndex(), m.node.(ast.Expr)) {
			x.add(field, m)
		}
		return
	case codeindex.Assign:
		m.kind = wholeAssignment
	case codeindex.AddressOf:
		m.kind = addressOf
	case codeindex.RangeKey, codeindex.RangeValue:
		m.node = write.Target
	}
	x.addAlongPath(write.Target, m)
}

// addAlongPath records m for each field that contains target in its own memory.
func (x *mutationIndex) addAlongPath(target ast.Expr, m mutation) {
	m.base = x.findBase(target)
	markPartial := func() {
		if m.kind == wholeAssignment {
			m.kind = partialUpdate
		}
	}
	for {
		switch step := ast.Unparen(target).(type) {
		case *ast.SelectorExpr:
			if x.FieldOf(step) == nil {
				return
			}
			fields := listSelectedFields(x.Info.Selections[step])
			for i, field := range slices.Backward(fields) {
				if i < len(fields)-1 && isPointer(field.Type()) {
					return
				}
				x.add(field, m)
				markPartial()
			}
			if isPointer(x.Info.TypeOf(step.X)) {
				return
			}
			target = step.X
		case *ast.IndexExpr:
			if !hasUnderlying[*types.Array](x.Info.TypeOf(step.X)) {
				return
			}
			markPartial()
			target = step.X
		default:
			return
		}
	}
}

// addPointerMethod records that a method with a pointer receiver takes the address of its operand.
func (x *mutationIndex) addPointerMethod(cursor inspector.Cursor, selector *ast.SelectorExpr) {
	selection := x.Info.Selections[selector]
	if selection == nil || selection.Kind() != types.MethodVal || !isPointer(selection.Obj().(*types.Func).Signature().Recv().Type()) {
		return
	}
	m := mutation{node: selector, base: x.findBase(selector.X), function: x.EnclosingFunction(cursor)}
	for _, embedded := range slices.Backward(listSelectedFields(selection)) {
		if isPointer(embedded.Type()) {
			return
		}
		x.add(embedded, m)
	}
	if !isPointer(x.Info.TypeOf(selector.X)) {
		x.addAlongPath(selector.X, m)
	}
}

// addConversion records that a conversion between struct types sets every field.
func (x *mutationIndex) addConversion(cursor inspector.Cursor, call *ast.CallExpr) {
	if !x.Info.Types[call.Fun].IsType() {
		return
	}
	if fields := codeindex.StructOf(x.Info.TypeOf(call)); fields != nil {
		for field := range fields.Fields() {
			x.add(field, mutation{node: call, function: x.EnclosingFunction(cursor), kind: literalElement})
		}
	}
}

// isAllocation reports whether write declares a local variable with a literal, new(T), or a zero struct.
func (x *mutationIndex) isAllocation(write *codeindex.Write) bool {
	if write.Variable == nil || write.Variable.Pos() != write.Target.Pos() || symbol.IsGlobal(write.Variable) {
		return false
	}
	if write.Kind != codeindex.Assign {
		return write.Kind == codeindex.Declare && hasUnderlying[*types.Struct](write.Variable.Type())
	}
	value := write.Value
	if address, ok := value.(*ast.UnaryExpr); ok && address.Op == token.AND {
		value = address.X
	}
	switch value := value.(type) {
	case *ast.CompositeLit:
		return true
	case *ast.CallExpr:
		return x.Info.Types[value.Fun].IsBuiltin() && isPointer(write.Variable.Type())
	}
	return false
}

// isInitialization reports whether m is part of constructing a new value.
func (x *mutationIndex) isInitialization(m mutation) bool {
	if m.kind != wholeAssignment {
		return m.kind == literalElement
	}
	allocation := x.allocations[m.base]
	if allocation == nil || m.function != nil && !m.function.Cursor.Contains(allocation.Cursor) {
		return false
	}
	// After any use other than of a field, other code may have the value.
	return !slices.ContainsFunc(x.UsesOf(m.base), func(use inspector.Cursor) bool {
		selector, isSelected := use.Parent().Node().(*ast.SelectorExpr)
		return use.Node().Pos() <= m.node.Pos() && (!isSelected || x.FieldOf(selector) == nil)
	})
}

// findBase returns v for v and for v.field, and nil otherwise.
func (x *mutationIndex) findBase(expr ast.Expr) *types.Var {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		expr = selector.X
	}
	name, _ := expr.(*ast.Ident)
	variable, _ := x.Info.Uses[name].(*types.Var)
	return variable
}

// listSelectedFields returns the fields that a selection passes through or ends in.
func listSelectedFields(selection *types.Selection) []*types.Var {
	indices := selection.Index()
	if selection.Kind() != types.FieldVal {
		indices = indices[:len(indices)-1]
	}
	var fields []*types.Var
	owner := selection.Recv()
	for _, i := range indices {
		ownerFields := codeindex.StructOf(owner)
		if ownerFields == nil {
			break
		}
		fields, owner = append(fields, ownerFields.Field(i)), ownerFields.Field(i).Type()
	}
	return fields
}

func isPointer(t types.Type) bool { return hasUnderlying[*types.Pointer](t) }

func hasUnderlying[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}
