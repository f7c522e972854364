package judgeerror

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// checkSelector reports call if it takes part in the choice of a model or route,
// and its failure selects a default.
func (c *checker) checkSelector(call *codeindex.Call) {
	function := call.Function.Outermost()
	isInSelector := decidesSelection(function, call) && c.isSelector(function)
	if !isInSelector && !c.callsSelector(function, call) {
		return
	}
	result := c.traceFailure(call)
	// A resolver that fails gives no model, so the code must show a default.
	isResolver := lexicon.FirstWord(goast.LastName(call.Expr)) == "resolve" && !lexicon.SelectionWords.MatchesAnyWord(goast.LastName(call.Receiver()))
	if !isInSelector && isResolver && !c.returnsRoute(result.branch) && !c.hasOtherValue(call, result.branch) {
		return
	}
	if !result.propagated && !result.reported && (result.continues || c.returnsRoute(result.branch)) {
		c.report(checkSelector, result, "when %s fails, the choice falls through to a default, and no result shows that another model was used; return the error",
			formatCallee(call.Expr))
	}
}

// selectsEvalModel reports whether names say that a judge is chosen, or a model in
// eval code. Other code may fall back by design.
func (c *checker) selectsEvalModel(names ...string) bool {
	words := lexicon.ParseName(strings.Join(names, " "))
	selects, resolves := words.Has(lexicon.SelectionWords), words.Has(lexicon.ResolutionWords)
	switch {
	case words.IsJudge():
		return selects || resolves
	case !words.Has(lexicon.SelectedNouns):
		return false
	case lexicon.ParseName(c.pass.Pkg.Name()).IsEvaluation():
		return selects || resolves
	}
	return selects && c.model.IsJudgePackage() && c.hasJudgeName()
}

func (c *checker) findJudgeName() bool {
	for cursor := range c.index.Root().Preorder((*ast.Ident)(nil)) {
		if name := cursor.Node().(*ast.Ident).Name; lexicon.MayNameEvaluator(name) && lexicon.ParseName(name).IsJudge() {
			return true
		}
	}
	return false
}

// isSelectionMethod distinguishes the method of a router that chooses from those that look up or build.
func isSelectionMethod(methodName, ownerName string) bool {
	name := lexicon.ParseName(methodName)
	return name.Has(lexicon.SelectionWords) || name.Has(lexicon.ResolutionVerbs) || name.IsJudge() ||
		lexicon.ParseName(ownerName).IsJudge() || name.HasWord("model") && name.HasWord("for")
}

// isRouteType reports whether a value of type t could say where a model call goes.
func isRouteType(t types.Type) bool {
	return isString(t) || lexicon.IsRouteName(codec.Name(t)) || evalmodel.NameOfType(t).Last().IsJudge()
}

func isString(t types.Type) bool { return evalmodel.HasBasicInfo(t, types.IsString) }

// isSelector reports whether function chooses a model or a route.
func (c *checker) isSelector(function *codeindex.Function) bool {
	value, name := evalmodel.ValueType(function.Signature), lexicon.ParseName(function.Name)
	returnsOtherText := isString(value) && len(name) > 1 && !lexicon.IsRouteName(function.Name) && !name.Last().IsJudge() && !name.HasWord("for")
	ownerName := codec.Name(function.ReceiverType())
	return !returnsOtherText && isRouteType(value) && isSelectionMethod(function.Name, ownerName) &&
		c.selectsEvalModel(function.Name, ownerName, codec.Name(value))
}

// decidesSelection reports whether call would affect the choice if selector is one.
func decidesSelection(selector *codeindex.Function, call *codeindex.Call) bool {
	value, selected := evalmodel.ValueType(call.Signature), evalmodel.ValueType(selector.Signature)
	if value == nil || selected == nil || call.CalleePackage() == "os" {
		return false
	}
	return evalmodel.HasBasicInfo(value, types.IsBoolean) || types.Identical(value, selected) || evalmodel.NameOf(call.Expr).Has(lexicon.SelectionConditionVerbs)
}

// callsSelector reports whether the callee of call chooses a model or a route for caller.
func (c *checker) callsSelector(caller *codeindex.Function, call *codeindex.Call) bool {
	value, targets := evalmodel.ValueType(call.Signature), evalmodel.ListTargets(call)
	calleeName, receiverName := goast.LastName(call.Expr), goast.LastName(call.Receiver())
	if len(targets) == 0 || !isRouteType(value) || !isSelectionMethod(calleeName, receiverName) {
		return false
	}
	resultName := goast.LastName(targets[0])
	namesRoute := lexicon.IsRouteName(resultName) || lexicon.IsRouteName(caller.Name) || lexicon.IsRouteName(calleeName) ||
		evalmodel.NameOf(call.Expr).Last().IsJudge() || lexicon.SelectorNouns.MatchesAnyWord(receiverName+" "+calleeName)
	if isString(value) && !namesRoute {
		return false
	}
	return c.selectsEvalModel(calleeName, receiverName, codec.Name(value), codec.Name(c.info.TypeOf(call.Expr.Fun)),
		codec.Name(c.info.TypeOf(call.Receiver())), resultName, caller.Name)
}

// hasOtherValue reports whether branch, which tests the error of call, sets a route variable that also has another value.
func (c *checker) hasOtherValue(call *codeindex.Call, branch ast.Node) bool {
	return slices.ContainsFunc(call.Function.Writes(), func(write *codeindex.Write) bool {
		return write.Variable != nil && isRouteType(write.Variable.Type()) && codeindex.Encloses(branch, write.Cursor.Node()) && write.Value != call.Expr &&
			len(c.index.WritesTo(write.Variable)) > 1
	})
}

// returnsRoute reports whether branch returns a route that is not the zero value.
func (c *checker) returnsRoute(branch ast.Node) bool {
	for node := range ast.Preorder(branch) {
		statement, ok := node.(*ast.ReturnStmt)
		if ok && len(statement.Results) > 0 && !c.isZero(statement.Results[0]) && isRouteType(c.info.TypeOf(statement.Results[0])) {
			return true
		}
	}
	return false
}
