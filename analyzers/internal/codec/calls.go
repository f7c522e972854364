package codec

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
)

// Analyzer yields the package's [*Calls].
var Analyzer = &analysis.Analyzer{
	Name:             "evalvetcodec",
	Doc:              "finds the calls that decode and encode values",
	Requires:         []*analysis.Analyzer{codeindex.Analyzer},
	FactTypes:        []analysis.Fact{new(helperFact)},
	Run:              findCalls,
	ResultType:       reflect.TypeFor[*Calls](),
	RunDespiteErrors: true,
}

// Calls are those of one package, in source order.
type Calls struct{ Decodes, Encodes []Call }

// A Call decodes or encodes one value. Its callee is nil if the library did not load.
type Call struct {
	*codeindex.Call
	Codec Codec
	// Value is the argument, or nil if a type argument names the type instead.
	Value ast.Expr
	Type  types.Type
	// IsStrict is set if a decode rejects unknown keys, or may because other code configures its decoder.
	IsStrict bool
}

// Of returns the calls of the package, for an analyzer that requires [Analyzer].
func Of(pass *analysis.Pass) *Calls { return pass.ResultOf[Analyzer].(*Calls) }

// An operand is a parameter or type parameter that a function decodes into or encodes.
type operand struct {
	Codec       Codec
	Encodes     bool
	Index       int
	IsTypeParam bool
	IsStrict    bool
}

// A helperFact marks a function that passes its arguments on to a codec.
type helperFact struct{ Operands []operand }

func (*helperFact) AFact()           {}
func (f *helperFact) String() string { return fmt.Sprint("codec helper", f.Operands) }

type finder struct {
	pass     *analysis.Pass
	index    *codeindex.Index
	operands map[*types.Func][]operand
}

func findCalls(pass *analysis.Pass) (any, error) {
	f := &finder{pass, codeindex.Of(pass), map[*types.Func][]operand{}}
	calls := new(Calls)
	for _, call := range f.index.Calls() {
		for _, operand := range f.findCallOperands(call) {
			switch resolved := f.resolveCall(call, operand); {
			case resolved.Type == nil:
			case operand.Encodes:
				calls.Encodes = append(calls.Encodes, resolved)
			default:
				calls.Decodes = append(calls.Decodes, resolved)
			}
		}
	}
	for _, function := range f.index.Functions() {
		if operands := f.findOperands(function.Object); len(operands) > 0 && function.Object.Exported() {
			pass.ExportObjectFact(function.Object, &helperFact{operands})
		}
	}
	return calls, nil
}

// findCallOperands also knows the Unmarshal function of a library that did not load, by its import path.
func (f *finder) findCallOperands(call *codeindex.Call) []operand {
	if call.Signature != nil {
		return f.findOperands(call.Callee)
	}
	qualifier, _ := call.Receiver().(*ast.Ident)
	library, isImport := f.index.Info.Uses[qualifier].(*types.PkgName)
	if !isImport || call.Function == nil || goast.LastName(call.Expr.Fun) != "Unmarshal" || len(call.Expr.Args) != 2 {
		return nil
	}
	codec, isLibrary := OfPackage(library.Imported())
	if !isLibrary {
		return nil
	}
	// The function's other decodes are not resolved, and one of them may reject unknown keys.
	return []operand{{Codec: codec, Index: 1, IsStrict: f.hasStrictOption(call.Function.Outermost().Cursor)}}
}

// findOperands returns the operands of function, which may be nil.
func (f *finder) findOperands(function *types.Func) []operand {
	if function == nil || function.Pkg() == nil {
		return nil
	}
	operands, isCached := f.operands[function]
	if isCached {
		return operands
	}
	f.operands[function] = nil // ends recursion
	var fact helperFact
	switch {
	case function.Pkg() == f.pass.Pkg:
		operands = f.inferOperands(f.index.FunctionOf(function))
	case f.pass.ImportObjectFact(function, &fact):
		operands = fact.Operands
	default:
		operands = findLibraryOperands(function)
	}
	f.operands[function] = operands
	return operands
}

// inferOperands returns the parameters by which the callers of helper choose the type that it decodes or encodes.
func (f *finder) inferOperands(helper *codeindex.Function) []operand {
	if helper == nil {
		return nil
	}
	parameters := slices.Collect(helper.Signature.Params().Variables())
	typeParameters := slices.Collect(helper.Signature.TypeParams().TypeParams())
	if len(typeParameters) == 0 && !slices.ContainsFunc(parameters, func(parameter *types.Var) bool { return IsAny(parameter.Type()) }) {
		return nil
	}
	var operands []operand
	for _, call := range helper.Calls() {
		for _, forwarded := range f.findCallOperands(call) {
			resolved := f.resolveCall(call, forwarded)
			if resolved.Type == nil {
				continue
			}
			forwarded.IsStrict = resolved.IsStrict
			forwarded.Index, forwarded.IsTypeParam = slices.Index(parameters, f.index.VariableOf(resolved.Value)), false
			if forwarded.Index < 0 || !IsAny(resolved.Type) {
				typeParameter, _ := Core(resolved.Type).(*types.TypeParam)
				forwarded.Index, forwarded.IsTypeParam = slices.Index(typeParameters, typeParameter), true
			}
			if forwarded.Index >= 0 && !slices.Contains(operands, forwarded) {
				operands = append(operands, forwarded)
			}
		}
	}
	return operands
}

// resolveCall returns what call passes for an operand of its callee. Type is nil if that is unknown.
func (f *finder) resolveCall(call *codeindex.Call, operand operand) Call {
	resolved := Call{Call: call, Codec: operand.Codec, IsStrict: operand.IsStrict}
	if f.isLibraryCall(call.Expr) && !operand.Encodes && !operand.IsStrict {
		resolved.IsStrict = f.mayBeStrict(call)
	}
	if operand.IsTypeParam {
		resolved.Type = findTypeArgument(f.index.Info, call.Expr.Fun, operand.Index)
	} else if operand.Index < len(call.Expr.Args) {
		resolved.Value = call.Expr.Args[operand.Index]
		resolved.Type = f.index.Info.TypeOf(resolved.Value)
	}
	return resolved
}

func findTypeArgument(info *types.Info, function ast.Expr, index int) types.Type {
	switch function := ast.Unparen(function).(type) {
	case *ast.IndexExpr:
		return findTypeArgument(info, function.X, index)
	case *ast.IndexListExpr:
		return findTypeArgument(info, function.X, index)
	case *ast.SelectorExpr:
		return findTypeArgument(info, function.Sel, index)
	case *ast.Ident:
		if arguments := info.Instances[function].TypeArgs; index < arguments.Len() {
			return arguments.At(index)
		}
	}
	return nil
}
