package strictdecode

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"honnef.co/go/tools/analysis/edit"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
)

func formatAdvice(call codec.Call) string {
	switch call.Codec {
	case codec.JSON:
		return "use a decoder with DisallowUnknownFields"
	case codec.YAML:
		return "use a decoder with KnownFields(true), or UnmarshalStrict"
	case codec.YAMLAsJSON:
		return "use UnmarshalStrict"
	case codec.Map:
		return "set ErrorUnused, or use UnmarshalExact"
	}
	return "use the decoder's strict mode"
}

// suggestFixes turns on the library's strict mode. Replacing Unmarshal by a decoder
// is left to the user, since a decoder treats empty input and trailing data differently.
func (c *checker) suggestFixes(call codec.Call) []analysis.SuggestedFix {
	selector, isSelector := call.Expr.Fun.(*ast.SelectorExpr)
	if !isSelector || call.Callee == nil {
		return nil
	}
	if _, isLibrary := codec.OfPackage(call.Callee.Pkg()); !isLibrary {
		return nil
	}
	for _, suggest := range []func(codec.Call, *ast.SelectorExpr) (analysis.TextEdit, bool){renameToStrictVariant, appendStrictOption, c.configureDecoder} {
		if textEdit, ok := suggest(call, selector); ok {
			return []analysis.SuggestedFix{edit.Fix("Reject unknown keys", textEdit)}
		}
	}
	return nil
}

// renameToStrictVariant replaces Unmarshal by a function or method with the same signature.
func renameToStrictVariant(call codec.Call, selector *ast.SelectorExpr) (analysis.TextEdit, bool) {
	for _, name := range []string{call.Callee.Name() + "Strict", call.Callee.Name() + "Exact"} {
		variant := call.Callee.Pkg().Scope().Lookup(name)
		if receiver := call.Callee.Signature().Recv(); receiver != nil {
			variant, _, _ = types.LookupFieldOrMethod(receiver.Type(), true, nil, name)
		}
		if variant != nil && types.Identical(variant.Type(), call.Callee.Type()) {
			return edit.ReplaceWithString(selector.Sel, name), true
		}
	}
	return analysis.TextEdit{}, false
}

// appendStrictOption adds an option to a function that takes options.
func appendStrictOption(call codec.Call, selector *ast.SelectorExpr) (analysis.TextEdit, bool) {
	if call.Callee.Signature().Recv() != nil || !call.Callee.Signature().Variadic() || call.Expr.Ellipsis.IsValid() {
		return analysis.TextEdit{}, false
	}
	for _, option := range []string{"RejectUnknownMembers(true)", "WithKnownFields()", "DisallowUnknownField()"} {
		if name, _, _ := strings.Cut(option, "("); call.Callee.Pkg().Scope().Lookup(name) != nil {
			end := call.Expr.Args[len(call.Expr.Args)-1].End()
			return edit.ReplaceWithString(edit.Range{end, end}, ", "+types.ExprString(selector.X)+"."+option), true
		}
	}
	return analysis.TextEdit{}, false
}

// configureDecoder adds a call after the statement that creates a decoder, if no other type is decoded with it.
func (c *checker) configureDecoder(call codec.Call, selector *ast.SelectorExpr) (analysis.TextEdit, bool) {
	decoder := c.VariableOf(selector.X)
	if decoder == nil || len(c.WritesTo(decoder)) != 1 {
		return analysis.TextEdit{}, false
	}
	creation := c.WritesTo(decoder)[0]
	if creation.Kind != codeindex.Assign || creation.Cursor.ParentEdgeKind() != edge.BlockStmt_List {
		return analysis.TextEdit{}, false
	}
	for _, other := range c.decodes {
		if other.Call != call.Call && c.VariableOf(other.Receiver()) == decoder && codeindex.StructOf(codec.Core(other.Type)) != nil {
			return analysis.TextEdit{}, false
		}
	}
	for _, method := range []string{"DisallowUnknownFields()", "KnownFields(true)", "SetStrict(true)"} {
		name, _, _ := strings.Cut(method, "(")
		if found, _, _ := types.LookupFieldOrMethod(decoder.Type(), true, nil, name); found != nil {
			end := creation.Cursor.Node().End()
			return edit.ReplaceWithString(edit.Range{end, end}, "\n"+decoder.Name()+"."+method), true
		}
	}
	return analysis.TextEdit{}, false
}
