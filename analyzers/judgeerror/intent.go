package judgeerror

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/intent"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// statusWords name the absence of a verdict.
const statusWords = `\b(unscored|ungrade(d|able)|inconclusive)\b`

// noVerdictPhrases say that a value stands for no verdict, or that a failure must not stop the run.
const noVerdictPhrases = statusWords + `|\b(cannot\sfail|nolint:(nilerr|errcheck)|non-?fatal|best[-\s]effort|` +
	`not\s(fatal|an?\s(fail|error)\w*)|(don.t|doesn.t|shouldn.t|not|never)\s(fail|abort|block|hide))\b|不中断|降级`

// policyPhrases state how a failure is counted. "Returns 0" only describes the code.
const policyPhrases = `\b(count|treat|scor|grad)\w*\s(\S+\s){0,3}(as|against)\s|记\s?0|记为|视为|算作|计为`

// documentedPhrases state the outcome of a failure as a part of a contract, if they are in a doc comment.
const documentedPhrases = `\b(record|report|mark|maps?)\w*\s(\S+\s){0,4}(as|to)\s|\bfail(s|ed)?\s(the|that|this|a|an|every|all|its)\s|\b(case|check|assertion)s?\sfail|` +
	`\b(is|are)\s(omitted|skipped|dropped|ignored|excluded|left\sout)|\bdefaults?\sto\b|\b(neutral|worst|lowest|tie|degrad\w+)\b|\b(scores?|counts?)\s(0|zero)`

const failureWords = `\b(fail|err(or|s?\b)|missing|omit|fewer|unpars|malformed|invalid|unreadable|unusable|unknown|unrecogni[sz]ed|garbage|garbled|unavailable|(cannot|could\snot|unable\sto)\s(score|grade|judge|parse|answer)|` +
	`time[sd]?\s?out|outage)|失败|无效|异常`

var (
	failureTopic    = intent.NewTopic(failureWords, noVerdictPhrases+`|`+policyPhrases)
	documentedTopic = intent.NewTopic(failureWords+`|`+statusWords, statusWords+`|`+policyPhrases+`|`+documentedPhrases)
	omissionTopic   = intent.NewTopic(`\b(missing|omit|absent|le(aves?|ft)\sout)|缺失|缺省`, policyPhrases+`|`+documentedPhrases)
	clampTopic      = intent.NewTopic(`\b(clamp|clip|cap(s|ped)?\b|out[-\s]of[-\s]range)`, `\b(means|policy)\b|out[-\s]of[-\s]range.*\bclamped`)

	noVerdictPattern = intent.NewPattern(noVerdictPhrases)
	statusPattern    = intent.NewPattern(statusWords + `|\bfail(s|ing)?[-\s](open|closed)`)
	fallbackPattern  = intent.NewPattern(`fall(s|ing)?[-\s]?back`)
)

// isIntended reports whether the code says that the outcome of a failure was chosen.
// A comment that only describes the code does not.
func (c *checker) isIntended(result effects) bool {
	start, end := c.findFailureRange(result)
	comments := c.index.CommentsAt(start, end)
	if slices.ContainsFunc(comments, intent.IsJustification) || slices.ContainsFunc(comments, noVerdictPattern().MatchString) {
		return true
	}
	branch, _ := c.index.Root().FindNode(result.branch)
	function := c.index.EnclosingFunction(branch).Outermost()
	if failureTopic.IsStatedAt(c.index, result.branch) || documentedTopic.IsStatedIn(c.listContractDocs(function, result)...) {
		return true
	}
	// A judge has one policy for its failures, whereas a runner has one for the subject's too.
	if c.model.ReturnsVerdict(function) && slices.ContainsFunc(c.index.CommentsBetween(function.Body.Pos(), result.branch.Pos()), statusPattern().MatchString) {
		return true
	}
	var messages []string
	for node := range ast.Preorder(result.branch) {
		if literal, ok := node.(*ast.BasicLit); ok && start <= literal.Pos() && literal.End() <= end {
			messages = append(messages, literal.Value)
		}
	}
	// A second scorer measures the subject too, so an announced fallback to it invents no score.
	isSecondScorer := result.score == nil || result.score.Pos() > result.branch.End() && c.hasOwnCondition(result.score, branch)
	return slices.ContainsFunc(messages, statusPattern().MatchString) || isSecondScorer && slices.ContainsFunc(append(comments, messages...), fallbackPattern().MatchString)
}

// listContractDocs returns the doc comments that may state what function does on a failure: its own, those of its
// receiver and its result, those of its parsers and of the helper that makes the score and, if it is unexported, that of its only caller.
func (c *checker) listContractDocs(function *codeindex.Function, result effects) (docs []string) {
	if function == nil || function.Object == nil {
		return nil
	}
	objects := []types.Object{function.Object, c.findCallee(result.score)}
	for _, t := range []types.Type{function.ReceiverType(), evalmodel.ValueType(function.Signature)} {
		if named := symbol.Named(t); named != nil {
			objects = append(objects, named.Obj())
		}
	}
	if callers := slices.Compact(c.index.CallersOf(function)); len(callers) == 1 && callers[0].Object != nil && !function.Object.Exported() {
		objects = append(objects, callers[0].Object)
	}
	for _, call := range function.Calls() {
		if c.model.OriginOf(call).Stage == evalmodel.Parse && c.index.FunctionOf(call.Callee) != nil {
			objects = append(objects, call.Callee)
		}
	}
	for _, object := range objects {
		docs = append(docs, c.index.CommentsOf(object)...)
	}
	return docs
}

// findCallee returns the function that node calls, or nil.
func (c *checker) findCallee(node ast.Node) types.Object {
	if call, ok := node.(*ast.CallExpr); ok {
		return typeutil.Callee(c.info, call)
	}
	return nil
}

// findFailureRange returns the source range that only the failure runs.
func (c *checker) findFailureRange(result effects) (start, end token.Pos) {
	switch branch := result.branch.(type) {
	case *ast.IfStmt:
		if test, ok := branch.Cond.(*ast.BinaryExpr); !ok || test.Op != token.EQL || !c.isError(test.X) {
			return branch.Body.Pos(), branch.Body.End()
		}
		if result.score != nil {
			return branch.Body.End(), max(branch.End(), result.score.End())
		}
		return branch.Body.End(), branch.End()
	case *ast.SwitchStmt, *ast.ForStmt, *ast.RangeStmt:
		return branch.End(), branch.End()
	}
	return result.branch.Pos(), result.branch.End()
}
