package deadknob

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/intent"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// reportIgnoredParameters reports the settings that function takes and never uses.
// Most unused parameters are harmless, so it checks only options and eval settings.
func (u *usage) reportIgnoredParameters(pass *analysis.Pass, function *codeindex.Function) {
	if function.Object == nil || function.Signature.Params().Len() == 0 {
		return
	}
	// An interface may dictate the parameters of a method, but callers expect a model client to send each.
	isRequest := u.sendsMessages(function)
	if function.ReceiverType() != nil && !isRequest {
		return
	}
	isOption := returnsFunction(function) && isOptionOrSetter(function) && function.Object.Exported()
	isEval := u.model.IsEvalDeclaration(function.Name)
	for parameter := range function.Signature.Params().Variables() {
		name := parameter.Name()
		isStrategy := isFunctionType(parameter.Type()) && function.Object.Exported() && returnsValue(parameter.Type())
		isJudgeRoute := lexicon.RoleOfName(name).IsEvaluator() && lexicon.IsRouteName(name)
		isLimit := evalmodel.IsScalar(parameter.Type()) && lexicon.AffectsScores(name) && !lexicon.OutcomeFieldWords.MatchesAnyWord(name)
		isEvalSetting := isEval && (isStrategy || isLimit || lexicon.IsScoringSetting(name) && (!lexicon.IsRouteName(name) || mayCallModel(function))) || isJudgeRoute
		isRequestSetting := isRequest && lexicon.RequestSettings.Contains(strings.Join(lexicon.Split(name), "_"))
		if name == "" || name[0] == '_' || !isOption && !isEvalSetting && !isRequestSetting || len(u.UsesOf(parameter)) > 0 || u.hasDictatedSignature(function) {
			continue
		}
		if !intent.IsDocumentedUnused(function.Decl.Doc.Text()) && !isStub(function) && !isPlaceholder(function) {
			pass.Report(analysis.Diagnostic{
				Pos: parameter.Pos(), Category: selectCheck(optionsCheck, isJudgeRoute || isEval && function.Object.Exported(), name, function.Name),
				Message: "the parameter " + name + " of " + function.Name + " has no effect: the function never uses it",
			})
		}
	}
}

// sendsMessages reports whether function takes a prompt and passes its context to a dependency or to net/http.
func (u *usage) sendsMessages(function *codeindex.Function) bool {
	isPrompt := func(parameter *types.Var) bool {
		return lexicon.PromptParameterNames.Contains(parameter.Name()) && len(u.UsesOf(parameter)) > 0
	}
	isRemote := func(call *codeindex.Call) bool {
		path := call.CalleePackage()
		isDependency := strings.Contains(path, ".") && u.pass.Module != nil && !strings.HasPrefix(path, u.pass.Module.Path)
		return (isDependency || path == "net/http") && len(call.Expr.Args) > 0 && codec.Name(u.Info.TypeOf(call.Expr.Args[0])) == "Context"
	}
	return slices.ContainsFunc(slices.Collect(function.Signature.Params().Variables()), isPrompt) && slices.ContainsFunc(function.Calls(), isRemote)
}

// mayCallModel reports whether function takes a context, can fail, or constructs a value that may call a model later.
func mayCallModel(function *codeindex.Function) bool {
	isContext := func(parameter *types.Var) bool { return codec.Name(parameter.Type()) == "Context" }
	hasBehavior := func(result *types.Var) bool {
		_, isPointer := result.Type().(*types.Pointer)
		return isPointer || types.IsInterface(result.Type()) || isFunctionType(result.Type())
	}
	return lexicon.FirstWord(function.Name) == "new" ||
		slices.ContainsFunc(slices.Collect(function.Signature.Params().Variables()), isContext) ||
		slices.ContainsFunc(slices.Collect(function.Signature.Results().Variables()), hasBehavior)
}

func returnsValue(t types.Type) bool {
	results := t.Underlying().(*types.Signature).Results()
	return results.Len() > 0 && codec.Name(results.At(0).Type()) != "error"
}

// hasDictatedSignature reports whether function is used as a value, or has a variant for another platform.
func (u *usage) hasDictatedSignature(function *codeindex.Function) bool {
	isValue := func(use inspector.Cursor) bool { return use.ParentEdgeKind() != edge.CallExpr_Fun }
	return slices.ContainsFunc(u.UsesOf(function.Object), isValue) || u.unbuiltNames[function.Name]
}

// isPlaceholder reports whether function is empty or only returns constants, nil or a new error.
func isPlaceholder(function *codeindex.Function) bool {
	if len(function.Body.List) != 1 {
		return len(function.Body.List) == 0
	}
	for node := range ast.Preorder(function.Body) {
		switch node := node.(type) {
		case *ast.FuncLit:
			return len(node.Body.List) == 0
		case *ast.CompositeLit:
			return false
		}
	}
	return !slices.ContainsFunc(function.Calls(), func(call *codeindex.Call) bool {
		return call.CalleePackage() != "errors" && call.CalleePackage() != "fmt"
	})
}
