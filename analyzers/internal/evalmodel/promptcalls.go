package evalmodel

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// visitOutputArgument visits what call writes to its argument at argumentIndex, if that is a buffer or is decoded into.
func (s *promptSlice) visitOutputArgument(call *codeindex.Call, argumentIndex int) {
	argument := call.Expr.Args[argumentIndex]
	decode, isDecode := s.DecodeOf(call)
	if !(isDecode && decode.Value == argument) && !lexicon.BufferTypeNames.Contains(codec.Name(s.info.TypeOf(argument))) {
		return
	}
	s.addNode(call.Cursor)
	if helper := s.index.FunctionOf(call.Callee); helper != nil && !isDecode && argumentIndex < helper.Signature.Params().Len() {
		s.addCaller(helper, call)
		s.visitVariable(helper.Signature.Params().At(argumentIndex), nil)
		return
	}
	s.visitArguments(call, nil)
	s.visitReceiver(call, nil) // the template in Execute(&buffer, data)
}

func (s *promptSlice) visitCall(cursor inspector.Cursor, field *types.Var) {
	expr := cursor.Node().(*ast.CallExpr)
	call := s.index.CallOf(expr)
	if call == nil { // a conversion
		if len(expr.Args) == 1 {
			s.visit(cursor.ChildAt(edge.CallExpr_Args, 0), field)
		}
		return
	}
	helper := s.index.FunctionOf(call.Callee)
	name := NameOf(expr)
	switch {
	case s.IsModelCall(call) || s.IsJudgeCall(call):
		s.hasModelReply = true
	case TakesContext(call.Signature) && (name.StartsWith(lexicon.RunVerbs) || name.IsConversationParty()):
		// What the subject does to its own input is not the judge's concern.
	case helper != nil:
		s.addCaller(helper, call)
		s.visitResults(helper, field)
	case TakesContext(call.Signature) && call.CalleePackage() != "net/http" && call.CalleePackage() != "os/exec":
	default:
		if definition := s.FindDefinition(s.index.VariableOf(expr.Fun)); definition != nil && s.index.FunctionAt(definition.Value) != nil {
			s.visitResults(s.index.FunctionAt(definition.Value), nil)
		}
		if call.Callee != nil && name.HasWord("marshal") && len(expr.Args) > 0 {
			s.visitEncodedFields(s.info.TypeOf(expr.Args[0]))
		}
		if !s.info.Types[expr.Fun].IsBuiltin() {
			field = nil
		}
		s.visitArguments(call, field)
		s.visitReceiver(call, nil)
	}
}

func (s *promptSlice) visitArguments(call *codeindex.Call, field *types.Var) {
	for i := range call.Expr.Args {
		s.visit(call.Cursor.ChildAt(edge.CallExpr_Args, i), field)
	}
}

func (s *promptSlice) visitReceiver(call *codeindex.Call, field *types.Var) {
	if receiver := call.Receiver(); receiver != nil {
		cursor, _ := call.Cursor.FindNode(receiver)
		s.visit(cursor, field)
	}
}

// visitResults visits the first result of function.
func (s *promptSlice) visitResults(function *codeindex.Function, field *types.Var) {
	for _, statement := range function.Returns() {
		if result, ok := statement.FirstChild(); ok {
			s.visit(result, field)
		} else if function.Signature.Results().Len() > 0 {
			s.visitVariable(function.Signature.Results().At(0), field)
		}
	}
}

// openFunction makes the parameters of function stand for the arguments of all its calls. function may be nil.
func (s *promptSlice) openFunction(function *codeindex.Function) {
	function = function.Outermost()
	if function == nil || function.Object == nil || s.isOpen[function] {
		return
	}
	s.isOpen[function] = true
	for _, call := range s.index.CallsTo(function.Object) {
		s.openFunction(call.Function)
		s.addCaller(function, call)
	}
}

func (s *promptSlice) addCaller(function *codeindex.Function, call *codeindex.Call) {
	if slices.Contains(s.callers[function], call) {
		return
	}
	s.callers[function] = append(s.callers[function], call)
	for _, parameter := range s.parameters[function] {
		s.visitArgument(function, call, parameter)
	}
}

func (s *promptSlice) visitArgument(function *codeindex.Function, call *codeindex.Call, parameter sliceKey) {
	if parameter.variable == function.Signature.Recv() {
		s.visitReceiver(call, parameter.field)
	}
	for declared, argument := range bindArguments(function, call) {
		if declared == parameter.variable {
			s.visit(call.Cursor.Child(argument), parameter.field)
		}
	}
}
