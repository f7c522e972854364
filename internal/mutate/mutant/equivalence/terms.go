package equivalence

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// A term is a symbolic expression that keeps its value until one of its inputs is
// written. A nil *term is a value about which nothing is known.
type term struct {
	// key identifies the term. It distinguishes variables with the same name.
	key       string
	valueType types.Type
	constant  constant.Value
	// inputs are the variables and fields that the term reads.
	inputs []*types.Var
	// isShared is set if a call, or a write through a pointer, can change the value.
	isShared bool
	// dereferences are the keys of the pointer and index operations in the term.
	// Once the term has been evaluated, they are known not to panic.
	dereferences []string
	isLength     bool
}

const nilKey = "nil"

func newConstantTerm(value constant.Value, t types.Type) *term {
	return &term{key: value.ExactString(), valueType: t, constant: value}
}

func newIntTerm(n int) *term {
	return newConstantTerm(constant.MakeInt64(int64(n)), types.Typ[types.Int])
}

func newBoolTerm(value bool) *term {
	return newConstantTerm(constant.MakeBool(value), types.Typ[types.Bool])
}

// newZeroTerm returns the zero value of t, or nil if t is not atomic.
func newZeroTerm(t types.Type) *term {
	switch {
	case !isAtomicType(t):
		return nil
	case load.HasBasicInfo(t, types.IsBoolean):
		return newBoolTerm(false)
	case load.HasBasicInfo(t, types.IsString):
		return newConstantTerm(constant.MakeString(""), t)
	case load.HasBasicInfo(t, types.IsNumeric):
		return newIntTerm(0)
	}
	return &term{key: nilKey, valueType: t}
}

// isAtomicType reports whether a value of type t has no parts that can be written separately.
func isAtomicType(t types.Type) bool {
	if t == nil || syntax.Is[*types.TypeParam](types.Unalias(t)) {
		return false
	}
	return !syntax.Is[*types.Struct](t.Underlying()) && !syntax.Is[*types.Array](t.Underlying()) && !load.HasBasicInfo(t, types.IsComplex)
}

// newOperationTerm returns the term of type t that applies operation to operands, or nil if an operand is nil.
func newOperationTerm(operation string, t types.Type, operands ...*term) *term {
	result := &term{key: operation + "(", valueType: t}
	for _, operand := range operands {
		if operand == nil {
			return nil
		}
		result.key += operand.key + ","
		result.inputs = append(result.inputs, operand.inputs...)
		result.dereferences = append(result.dereferences, operand.dereferences...)
		result.isShared = result.isShared || operand.isShared
	}
	result.key += ")"
	return result
}

// length returns len(x), or nil if x is not a string, a slice or a map.
func (x *term) length() *term {
	if x == nil {
		return nil
	}
	isMap := syntax.Is[*types.Map](x.valueType.Underlying())
	switch {
	case !isMap && !syntax.Is[*types.Slice](x.valueType.Underlying()) && !load.HasBasicInfo(x.valueType, types.IsString):
		return nil
	case x.constant != nil:
		return newIntTerm(len(constant.StringVal(x.constant)))
	case x.key == nilKey:
		return newIntTerm(0)
	}
	result := newOperationTerm("len", types.Typ[types.Int], x)
	result.isLength, result.isShared = true, x.isShared || isMap
	return result
}

// selectField returns the term for field, which has indexPath in x.
func (x *term) selectField(field *types.Var, indexPath []int, isIndirect bool) *term {
	result := newOperationTerm(field.Name(), field.Type(), x)
	if result == nil {
		return nil
	}
	result.inputs = append(result.inputs, field.Origin())
	result.isShared = x.isShared || isIndirect || len(indexPath) > 1
	if isIndirect {
		result.dereferences = append(result.dereferences, formatDereferenceKey(x, indexPath))
	}
	return result
}

func formatDereferenceKey(x *term, indexPath []int) string {
	return fmt.Sprint(x.key, indexPath[:len(indexPath)-1])
}

func (p *Prover) buildVariableTerm(variable *types.Var) *term {
	return &term{
		key: fmt.Sprint(variable.Name(), "@", variable.Pos()), valueType: variable.Type(),
		inputs: []*types.Var{variable}, isShared: p.isEscaping(variable),
	}
}

// buildTerm returns the term for expr, or nil if it has none.
func (p *Prover) buildTerm(expr ast.Expr) *term {
	t := p.file.TypeOf(expr)
	if t == nil {
		return nil
	}
	if value := p.file.ConstantValue(expr); value != nil && isAtomicType(t) {
		return newConstantTerm(value, t)
	}
	info := p.file.Info()
	switch node := ast.Unparen(expr).(type) {
	case *ast.Ident:
		if variable, ok := info.Uses[node].(*types.Var); ok {
			return p.buildVariableTerm(variable)
		}
	case *ast.SelectorExpr:
		variable, ok := info.Uses[node.Sel].(*types.Var)
		if !ok {
			return nil
		}
		if selection := info.Selections[node]; selection != nil {
			return p.buildTerm(node.X).selectField(variable, selection.Index(), selection.Indirect())
		}
		return p.buildVariableTerm(variable)
	case *ast.IndexExpr:
		if element := newOperationTerm("[]", t, p.buildTerm(node.X), p.buildTerm(node.Index)); element != nil {
			element.isShared, element.dereferences = true, append(element.dereferences, element.key)
			return element
		}
	case *ast.BinaryExpr:
		if node.Op == token.ADD || node.Op == token.SUB {
			return newOperationTerm(node.Op.String(), t, p.buildTerm(node.X), p.buildTerm(node.Y))
		}
	case *ast.CallExpr:
		return p.buildCallTerm(node, t)
	}
	return nil
}

func (p *Prover) buildCallTerm(call *ast.CallExpr, resultType types.Type) *term {
	isComposite := func(expr ast.Expr) bool { return !load.HasBasicInfo(p.file.TypeOf(expr), types.IsConstType) }
	switch packagePath, name := p.file.CalleeName(call); {
	case p.file.BuiltinName(call) == "len":
		return p.buildTerm(call.Args[0]).length()
	case slices.ContainsFunc(call.Args, isComposite):
		return nil
	case p.file.IsType(call.Fun) && !isComposite(call):
		return newOperationTerm(resultType.String(), resultType, p.buildTerm(call.Args[0]))
	case packagePath == "strings" && p.file.IsPureCall(call):
		return p.buildStringsCallTerm(name, resultType, call.Args...)
	}
	return nil
}

func (p *Prover) buildStringsCallTerm(functionName string, resultType types.Type, arguments ...ast.Expr) *term {
	operands := make([]*term, len(arguments))
	for i, argument := range arguments {
		operands[i] = p.buildTerm(argument)
	}
	return newOperationTerm("strings."+functionName, resultType, operands...)
}

// buildConvertedTerm returns the term for expr after its implicit conversion to t.
// The conversion matters: an interface that holds a nil pointer is not nil.
func (p *Prover) buildConvertedTerm(expr ast.Expr, t types.Type) *term {
	if !isAtomicType(t) {
		return nil
	}
	if p.file.IsNil(expr) {
		return newZeroTerm(t)
	}
	x := p.buildTerm(expr)
	switch {
	case x == nil || types.Identical(types.Default(x.valueType), types.Default(t)):
		return x
	case !isAtomicType(x.valueType):
		return nil
	}
	return newOperationTerm(x.valueType.String(), t, x)
}
