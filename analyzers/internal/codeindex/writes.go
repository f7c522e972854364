package codeindex

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/goast"
)

// A WriteKind is the syntax of a [Write].
type WriteKind uint8

// The kinds of write.
const (
	Assign       WriteKind = iota // x = v, x := v, or var x = v
	Declare                       // var x T
	Update                        // x += v, or x++ with no Value
	RangeKey                      // for x := range v
	RangeValue                    // for _, x := range v
	LiteralField                  // T{x: v}, or T{v} with no Target
	AddressOf                     // &x, through which other code may write; no Value
)

// A Write sets one variable, field, element or pointee. A statement with several
// targets has a Write for each, including the blank identifier.
type Write struct {
	Kind WriteKind
	// Cursor is at the statement, the *ast.ValueSpec, the element of the struct
	// literal, or the & expression.
	Cursor inspector.Cursor
	// Function is the innermost enclosing function, or nil at package level.
	Function *Function
	Target   ast.Expr
	// Value is nil if Kind has none. If it yields several results, such as a call
	// or a comma-ok expression, ValueIndex is that of the one that is written.
	Value      ast.Expr
	ValueIndex int
	// Variable is set if Target is a variable, and Field if it is a field.
	// Neither is set for x.f[i] or *x: see [Index.RootVariable] and [Index.FieldOf].
	Variable, Field *types.Var
	// Literal is the struct literal of a LiteralField.
	Literal *ast.CompositeLit
}

type writeTable struct {
	all      []*Write
	byObject map[*types.Var][]*Write
}

// Writes returns every write of the package.
func (x *Index) Writes() []*Write { return x.writes().all }

// WritesIn returns the writes at or below root.
func (x *Index) WritesIn(root inspector.Cursor) []*Write {
	return selectSubtree(x.Writes(), root, func(write *Write) inspector.Cursor { return write.Cursor })
}

// WritesTo returns the writes whose target is the variable or field itself.
func (x *Index) WritesTo(object *types.Var) []*Write { return x.writes().byObject[object.Origin()] }

// VariableOf returns the local or package-level variable that expr names, or nil.
func (x *Index) VariableOf(expr ast.Expr) *types.Var {
	var name *ast.Ident
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		name = expr
	case *ast.SelectorExpr:
		name = expr.Sel
	default:
		return nil
	}
	if variable, ok := x.Info.ObjectOf(name).(*types.Var); ok && !variable.IsField() && name.Name != "_" {
		return variable
	}
	return nil
}

// RootVariable returns the variable at the start of an access path such as (*v).f[i], or nil.
func (x *Index) RootVariable(expr ast.Expr) *types.Var { return goast.RootVariable(x.Info, expr) }

func (x *Index) buildWriteTable() *writeTable {
	table := &writeTable{byObject: map[*types.Var][]*Write{}}
	// Every node is visited, because an element of an unkeyed literal can have any type.
	for cursor := range x.Root().Preorder() {
		add := func(write Write) {
			write.Cursor, write.Function = cursor, x.EnclosingFunction(cursor)
			if write.Kind != LiteralField {
				write.Variable, write.Field = x.VariableOf(write.Target), x.FieldOf(write.Target)
			}
			table.add(&write)
		}
		if literal, ok := cursor.Parent().Node().(*ast.CompositeLit); ok && cursor.Node() != literal.Type {
			x.visitLiteralElement(literal, cursor.ParentEdgeIndex(), add)
		}
		visitWrites(cursor.Node(), add)
	}
	return table
}

func (t *writeTable) add(write *Write) {
	t.all = append(t.all, write)
	for _, object := range [...]*types.Var{write.Variable, write.Field} {
		if object != nil {
			t.byObject[object] = append(t.byObject[object], write)
		}
	}
}

func visitWrites(node ast.Node, add func(Write)) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		kind := Update
		if node.Tok == token.ASSIGN || node.Tok == token.DEFINE {
			kind = Assign
		}
		for i, target := range node.Lhs {
			add(newAssignment(kind, target, i, node.Rhs))
		}
	case *ast.ValueSpec:
		for i, name := range node.Names {
			if len(node.Values) == 0 {
				add(Write{Kind: Declare, Target: name})
			} else {
				add(newAssignment(Assign, name, i, node.Values))
			}
		}
	case *ast.IncDecStmt:
		add(Write{Kind: Update, Target: node.X})
	case *ast.RangeStmt:
		if node.Key != nil {
			add(Write{Kind: RangeKey, Target: node.Key, Value: node.X})
		}
		if node.Value != nil {
			add(Write{Kind: RangeValue, Target: node.Value, Value: node.X})
		}
	case *ast.UnaryExpr:
		if _, isLiteral := ast.Unparen(node.X).(*ast.CompositeLit); node.Op == token.AND && !isLiteral {
			add(Write{Kind: AddressOf, Target: node.X})
		}
	}
}

func newAssignment(kind WriteKind, target ast.Expr, targetIndex int, values []ast.Expr) Write {
	if targetIndex < len(values) {
		return Write{Kind: kind, Target: target, Value: values[targetIndex]}
	}
	return Write{Kind: kind, Target: target, Value: values[0], ValueIndex: targetIndex}
}

func (x *Index) visitLiteralElement(literal *ast.CompositeLit, elementIndex int, add func(Write)) {
	fields := StructOf(x.Info.TypeOf(literal))
	if fields == nil {
		return
	}
	pair, keyed := literal.Elts[elementIndex].(*ast.KeyValueExpr)
	if !keyed {
		if elementIndex < fields.NumFields() {
			add(Write{Kind: LiteralField, Value: literal.Elts[elementIndex], Field: fields.Field(elementIndex).Origin(), Literal: literal})
		}
		return
	}
	key, _ := pair.Key.(*ast.Ident)
	if field, ok := x.Info.Uses[key].(*types.Var); ok {
		add(Write{Kind: LiteralField, Target: key, Value: pair.Value, Field: field.Origin(), Literal: literal})
	}
}
