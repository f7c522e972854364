package judgeerror

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/errorpath"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A handlerFact summarizes a function that receives an error or makes a verdict.
type handlerFact struct{ Propagates, Scores bool }

func (*handlerFact) AFact()           {}
func (h *handlerFact) String() string { return fmt.Sprintf("handler%+v", *h) }

// A handler is a function that may be called on a failure.
type handler struct {
	handlerFact
	// branch is its test of the error parameter. It is nil for an imported function.
	branch ast.Node
}

func (c *checker) exportHandlerFact(function *codeindex.Function) {
	if function.Object == nil || !function.Object.Exported() {
		return
	}
	makesVerdict := !evalmodel.TakesContext(function.Signature) && evalmodel.IsVerdictType(evalmodel.ValueType(function.Signature))
	if makesVerdict || findErrorParameter(function) != nil {
		c.pass.ExportObjectFact(function.Object, new(c.summarizeHandler(function).handlerFact))
	}
}

func findErrorParameter(function *codeindex.Function) *types.Var {
	for parameter := range function.Signature.Params().Variables() {
		if evalmodel.IsError(parameter.Type()) {
			return parameter
		}
	}
	return nil
}

// summarizeHandler traces the whole of function as the branch for a failure.
func (c *checker) summarizeHandler(function *codeindex.Function) *handler {
	if summary := c.handlers[function]; summary != nil {
		return summary
	}
	summary := new(handler) // a recursive call has no effect
	c.handlers[function] = summary
	t := &tracer{checker: c, failure: errorpath.InFunction(c.index, function, findErrorParameter(function))}
	result := t.trace()
	summary.Scores = result.score != nil
	summary.Propagates = result.propagated || result.reported && !summary.Scores
	summary.branch = result.branch
	return summary
}

// findHandler returns nil if call is nil, or its callee is a dependency or an interface method.
func (c *checker) findHandler(call *codeindex.Call) *handler {
	if call == nil || call.CalleePackage() == "" {
		return nil
	}
	if local := c.index.FunctionOf(call.Callee); local != nil {
		return c.summarizeHandler(local)
	}
	if imported := new(handler); c.pass.ImportObjectFact(call.Callee, &imported.handlerFact) {
		return imported
	}
	return nil
}

// observeCall reports whether the arguments of call have effects of their own. call may be nil.
func (t *tracer) observeCall(call *codeindex.Call) bool {
	if call == nil {
		return true
	}
	name, usesError := evalmodel.NameOf(call.Expr), t.failure.UsesError(call.Expr)
	isAppend, isLog := goast.LastName(call.Expr) == "append", t.model.IsLogCall(call)
	receivesError := slices.ContainsFunc(call.Expr.Args, t.isError)
	makesVerdict := !isAppend && evalmodel.IsVerdictType(evalmodel.ValueType(call.Signature))
	switch handler := t.findHandler(call); {
	case t.aborts(call), t.step.IsExclusive && countsFailure(call):
		t.propagated = true
	case !isLog && isTextOperation(call):
	case isLog && (handler == nil || !handler.Scores):
		t.logged = true
		return false
	case handler != nil && !t.step.IsExclusive && receivesError && handler.Scores && !handler.Propagates:
		t.delegateTo(call)
	case handler != nil:
		t.applyHandler(call, handler, makesVerdict)
		t.logged = t.logged || receivesError
	case receivesError && !isAppend, usesError && (name.IsFailure() || call.Signature == nil && !isAppend):
		t.propagated = true
	case makesVerdict:
		t.addScore(call.Expr, "the result of "+formatCallee(call.Expr))
	default:
		t.reported = t.reported || usesError
	}
	if t.step.IsExclusive {
		announcesFailure := (name.IsFailure() || name.Has(lexicon.FailWords)) && len(call.Expr.Args) > 0
		announcesFailure = announcesFailure || !isTextOperation(call) && slices.ContainsFunc(call.Expr.Args, t.isFailureStatus)
		t.reported = t.reported || announcesFailure && !makesVerdict && !isLog
		t.hasAlternative = t.hasAlternative || t.model.UsesReply(call.Expr)
	}
	return true
}

// countsFailure recognizes the increment of a metric or an atomic counter, as in judgeErrors.Inc().
func countsFailure(call *codeindex.Call) bool {
	isFailureCounter := func(name lexicon.Name) bool { return name.IsFailure() || name.HasWord("dropped") }
	return evalmodel.NameOf(call.Expr).StartsWith(lexicon.IncrementVerbs) && evalmodel.HasNameInChain(call.Receiver(), isFailureCounter)
}

func isTextOperation(call *codeindex.Call) bool {
	switch call.CalleePackage() {
	case "errors", "strings", "strconv", "bytes", "fmt":
		return true
	}
	return goast.LastName(call.Expr) == "Error" && len(call.Expr.Args) == 0 && evalmodel.IsText(evalmodel.ValueType(call.Signature))
}

func (t *tracer) applyHandler(call *codeindex.Call, handler *handler, makesVerdict bool) {
	usesError := t.failure.UsesError(call.Expr)
	if handler.Propagates && (usesError || makesVerdict || call.Signature != nil && call.Signature.Results().Len() == 0) {
		t.propagated = true
	}
	switch {
	case !usesError && t.model.UsesReply(call.Expr) && (makesVerdict || evalmodel.IsScalar(evalmodel.ValueType(call.Signature))):
		t.retried = t.retried || t.score == nil // a second parser
	case makesVerdict || handler.Scores && usesError:
		t.addScore(call.Expr, "the result of "+formatCallee(call.Expr))
	}
}

// delegateTo records that the callee of call, not its caller, tests the error and scores it.
func (t *tracer) delegateTo(call *codeindex.Call) {
	t.score, t.scoreText, t.branch = call.Expr, "the result of "+formatCallee(call.Expr), call.Expr
	if branch := t.findHandler(call).branch; branch != nil {
		t.branch = branch
	}
}

// aborts reports whether call ends the program or the request, or fails a test.
func (c *checker) aborts(call *codeindex.Call) bool {
	name, pkg := evalmodel.NameOf(call.Expr), call.CalleePackage()
	sendsHTTPStatus := pkg == "net/http" && name.Has(lexicon.HTTPErrorWords) && len(call.Expr.Args) > 0
	// An eval's own criteria are often in a package named assert too.
	isAssertion := (strings.HasSuffix(pkg, "/require") || strings.HasSuffix(pkg, "/assert")) && pkg != c.pass.Pkg.Path() && !evalmodel.IsVerdictType(evalmodel.ValueType(call.Signature))
	if name.StartsWith(lexicon.AbortVerbs) || sendsHTTPStatus || isAssertion {
		return true
	}
	receiver := call.Receiver()
	if chained := c.index.CallOf(receiver); chained != nil {
		return c.aborts(chained) // log.Fatal().Err(err).Send()
	}
	if receiver == nil || !name.StartsWith(lexicon.TestFailureVerbs) {
		return false
	}
	return lexicon.TestReceiverNames.Contains(goast.LastName(receiver)) || hasHelperMethod(c.info.TypeOf(receiver))
}

// hasHelperMethod recognizes testing.TB and the interfaces that imitate it. t may be nil.
func hasHelperMethod(t types.Type) bool {
	if t == nil {
		return false
	}
	method, _, _ := types.LookupFieldOrMethod(t, true, nil, "Helper")
	return method != nil
}
