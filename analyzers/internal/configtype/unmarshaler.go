package configtype

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// findDelegation reports whether every unmarshaler of t decodes into t's own fields,
// as one that only validates or sets defaults does. wrappers are the structs that
// embed those fields in order to accept more keys.
func (s *summarizer) findDelegation(t types.Type) (wrappers []*types.Struct, delegates bool) {
	own := t.Underlying().(*types.Struct)
	isOwn := func(candidate types.Type) bool { return codeindex.StructOf(candidate) == own }
	embedsOwn := func(field *types.Var) bool { return field.Embedded() && isOwn(field.Type()) }
	for _, name := range lexicon.UnmarshalerMethods {
		member, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		if member == nil {
			continue
		}
		method, _ := member.(*types.Func)
		function := s.index.FunctionOf(method)
		if function == nil || !isOwn(function.ReceiverType()) || s.inspectsInput(function) {
			return nil, false
		}
		decodesOwn := false
		for _, target := range s.listDecodeTargets(function) {
			fields := codeindex.StructOf(target)
			_, isShorthand := codec.Core(target).Underlying().(*types.Basic)
			_, isMap := symbol.Deref(target).Underlying().(*types.Map)
			switch {
			case fields == own:
				decodesOwn = true
			case fields != nil && slices.ContainsFunc(slices.Collect(fields.Fields()), embedsOwn):
				decodesOwn, wrappers = true, append(wrappers, fields)
			case !isShorthand || isMap:
				return nil, false
			}
		}
		if !decodesOwn {
			return nil, false
		}
	}
	return wrappers, true
}

// listDecodeTargets includes the calls of the function that a YAML library passes to an unmarshaler.
func (s *summarizer) listDecodeTargets(unmarshaler *codeindex.Function) []types.Type {
	var targets []types.Type
	for _, call := range codec.Of(s.pass).Decodes {
		if call.Function.Outermost() == unmarshaler {
			targets = append(targets, call.Type)
		}
	}
	for _, call := range unmarshaler.Calls() {
		if callee := s.index.VariableOf(call.Expr.Fun); callee != nil && callee.Kind() == types.ParamVar && len(call.Expr.Args) == 1 {
			if target := s.index.Info.TypeOf(call.Expr.Args[0]); target != nil {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// inspectsInput reports whether an unmarshaler may read or rename keys itself: it
// walks the children of a YAML node, or passes its input to a function of the project.
func (s *summarizer) inspectsInput(unmarshaler *codeindex.Function) bool {
	if unmarshaler.Signature.Params().Len() == 0 {
		return true
	}
	return slices.ContainsFunc(s.index.UsesOf(unmarshaler.Signature.Params().At(0)), func(use inspector.Cursor) bool {
		switch parent := use.Parent().Node().(type) {
		case *ast.SelectorExpr:
			return parent.Sel.Name == "Content"
		case *ast.CallExpr:
			call := s.index.CallOf(parent)
			isDecode := func(decode codec.Call) bool { return decode.Call == call }
			isLocal := call != nil && (call.Signature == nil || s.index.FunctionOf(call.Callee) != nil)
			return use.ParentEdgeKind() == edge.CallExpr_Args && isLocal && !slices.ContainsFunc(codec.Of(s.pass).Decodes, isDecode)
		}
		return false
	})
}
