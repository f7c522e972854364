package judgeerror

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports failures of the judge that are scored or dropped.
var Analyzer = &analysis.Analyzer{
	Name:             "judgeerror",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, evalmodel.Analyzer},
	FactTypes:        []analysis.Fact{new(handlerFact), new(errorListFact), new(lenientParserFact)},
	RunDespiteErrors: true,
	Run:              run,
}

// The names of the checks.
const (
	checkScored   = "scored"
	checkDropped  = "dropped"
	checkMissing  = "missing"
	checkLabel    = "label"
	checkRange    = "range"
	checkSelector = "selector"
)

// Rule has no project-wide pass.
var Rule = rule.Rule{Analyzer: Analyzer, Category: rule.Integrity, Checks: []rule.Check{
	{Name: checkScored, Summary: "a failed call or an unusable reply that becomes a score"},
	{Name: checkDropped, Summary: "an error of the judge that is dropped or only logged"},
	{Name: checkMissing, Summary: "a missing verdict that reads as 0, false or a pass"},
	{Name: checkLabel, Summary: "an unknown label that gets a default score"},
	{Name: checkRange, Summary: "a score that is clamped or never compared with its scale"},
	{Name: checkSelector, Summary: "a failed choice of a model that falls through to a default"},
}}

type checker struct {
	pass  *analysis.Pass
	info  *types.Info
	index *codeindex.Index
	model *evalmodel.Model

	handlers map[*codeindex.Function]*handler
	// reportedNodes holds the branches and scores that have a finding.
	reportedNodes map[ast.Node]bool
	// reportedFields holds the scalar verdict fields that have a finding.
	reportedFields map[*types.Var]bool
	// unboundedFiles holds the files with a finding on a score whose range is never checked.
	unboundedFiles map[*token.File]bool
	// clampingFunctions holds the checked functions that clamp a score.
	clampingFunctions map[*codeindex.Function]bool
	// errorLists holds, for each function that returns the judge's errors in a slice, the index of that result.
	errorLists    map[*types.Func]int
	rangeCheckers func() []*codeindex.Function
	contract      func() contract
	// hasJudgeName reports whether any identifier of the package names a judge.
	hasJudgeName func() bool
}

func run(pass *analysis.Pass) (any, error) {
	c := &checker{
		pass: pass, info: pass.TypesInfo, index: codeindex.Of(pass), model: evalmodel.Of(pass),
		handlers: map[*codeindex.Function]*handler{}, reportedNodes: map[ast.Node]bool{}, reportedFields: map[*types.Var]bool{},
	}
	c.errorLists, c.unboundedFiles = map[*types.Func]int{}, map[*token.File]bool{}
	c.clampingFunctions = map[*codeindex.Function]bool{}
	c.rangeCheckers = sync.OnceValue(c.listRangeCheckers)
	c.contract = sync.OnceValue(c.readContract)
	c.hasJudgeName = sync.OnceValue(c.findJudgeName)
	for _, function := range c.index.Functions() {
		c.exportHandlerFact(function)
		c.exportParserFact(function)
		c.checkFunction(function)
	}
	c.checkReturnedErrorLists()
	c.checkUnmatchedItems()
	return nil, nil
}

func (c *checker) checkFunction(function *codeindex.Function) {
	for _, call := range function.Calls() {
		origin := c.model.OriginOf(call)
		if origin.Stage == evalmodel.Unrelated {
			if evalmodel.IsFallible(call) {
				c.checkSelector(call)
			}
			continue
		}
		if !c.model.IsMeasurement(function) {
			return
		}
		if evalmodel.IsFallible(call) || yieldsErrors(call) {
			c.checkFailure(call, origin)
		} else if origin.Stage == evalmodel.StreamRead {
			c.checkStreamIterator(call)
		}
		c.checkMissingVerdict(call)
	}
	if c.model.HasReply(function) && c.model.IsMeasurement(function) {
		c.checkMalformedReplies(function)
		c.checkImportedParsers(function)
		c.checkStreamEvents(function)
		c.checkLabels(function)
		c.checkPresetScores(function)
		c.checkDecodedLookups(function)
		c.checkConvertedEntries(function)
		c.checkVerdictCount(function)
		c.checkRanges(function)
	}
}

const (
	failureAdvice  = "return the error or keep it in an error field"
	scoredMessage  = "%s becomes %s, which reads as a real verdict; " + failureAdvice
	droppedMessage = "%s is %s, so the results do not show that a verdict is missing; " + failureAdvice
)

// checkFailure reports the error of call if it is scored or dropped.
func (c *checker) checkFailure(call *codeindex.Call, origin evalmodel.Origin) {
	failure := "the judge's failure in " + formatCallee(call.Expr)
	if origin.Stage == evalmodel.Parse {
		failure = "a judge's reply that " + formatCallee(call.Expr) + " cannot read"
	}
	result := c.traceFailure(call)
	if result.errorList != nil && origin.YieldsVerdict {
		c.checkErrorList(call.Function, result.errorList)
	}
	if result.errorField != nil && origin.YieldsVerdict {
		c.checkErrorField(result.errorField)
	}
	if origin.Stage == evalmodel.Parse && origin.YieldsVerdict && result.score == nil && result.continues && !result.hasAlternative {
		result = c.addFinalDefault(call, result)
	}
	switch {
	case result.isHandled() || c.neverFails(call) || c.parsesNumericSubmatch(call, result):
	case result.failsCommand && (result.logged || result.score == nil):
	case result.score != nil:
		c.report(checkScored, result, scoredMessage, failure, result.scoreText)
	case !origin.YieldsVerdict || result.hasAlternative || origin.Stage == evalmodel.Parse && result.continues && c.endsInFailure(call.Function):
	case result.continues && !codeindex.IsInLoop(call.Cursor) && c.endsInFailureRecord(call.Function):
	case result.reported && result.usesZeroResult && result.errorList == nil:
		c.report(checkScored, result, "%s leaves a zero result, which reads as a real verdict; %s", failure, failureAdvice)
	case result.reported || origin.Stage == evalmodel.Request && !c.model.DecidesVerdict(call):
	case result.logged && c.isPrintingCommand(call, result), !c.ownsVerdict(call, result):
	case origin.Stage == evalmodel.StreamRead:
		c.report(checkDropped, result, "%s is treated like the end of the stream, so a partial reply is graded; stop on io.EOF only, and return any other error", failure)
	case result.logged:
		c.report(checkDropped, result, droppedMessage, failure, "logged and dropped")
	default:
		c.report(checkDropped, result, droppedMessage, failure, "dropped")
	}
}

// neverFails reports whether the callee always returns a nil error, so that any finding
// is in the callee. A single statement that cannot fail is assumed to be a placeholder.
func (c *checker) neverFails(call *codeindex.Call) bool {
	callee := c.index.FunctionOf(call.Callee)
	if callee == nil || len(callee.Body.List) <= 1 && !hasFallibleCall(callee) {
		return false
	}
	for _, cursor := range callee.Returns() {
		results := cursor.Node().(*ast.ReturnStmt).Results
		if len(results) == 0 || !c.isNil(results[len(results)-1]) {
			return false
		}
	}
	return true
}

// report reports at the branch of result, once for each branch and each score.
func (c *checker) report(check string, result effects, format string, arguments ...any) {
	if c.reportedNodes[result.branch] || c.reportedNodes[result.score] || check != checkRange && c.isIntended(result) {
		return
	}
	c.reportedNodes[result.branch] = true
	if result.score != nil {
		c.reportedNodes[result.score] = true
	}
	c.pass.Report(analysis.Diagnostic{Pos: result.branch.Pos(), Category: check, Message: fmt.Sprintf(format, arguments...)})
}

// reportAt reports a finding that has no traced path.
func (c *checker) reportAt(check string, node ast.Node, format string, arguments ...any) {
	c.report(check, effects{branch: node}, format, arguments...)
}
