package judgeerror

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/go/ast/astutil"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/errorpath"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// effects are what the code after a failure does about it.
type effects struct {
	// propagated is set if callers or results can distinguish the failure from a verdict.
	propagated bool
	// reported is set if the error reaches a reader as free text, or on some paths
	// only. That is sufficient unless there is a score beside it.
	reported bool
	logged   bool
	// failsCommand is set if a variable is changed that later decides an exit code or an error.
	failsCommand bool
	// retried is set if the judge is called, or its reply parsed, once more.
	retried bool
	// hasAlternative is set if the verdict may come from another attempt or another use of the reply.
	// That is sufficient unless the failure is scored.
	hasAlternative bool
	// usesZeroResult is set if shared code uses the result of the failed call.
	usesZeroResult bool
	// continues is set if shared code or another iteration runs after the branch.
	continues bool

	// errorList is a local slice that the error is appended to.
	errorList *types.Var
	// errorField is an unexported field that the error is stored in.
	errorField *types.Var

	// score is the first node that gives a score or a verdict.
	score     ast.Node
	scoreText string
	// branch is the statement that tests the error, or else the failed call.
	branch ast.Node
}

func (e effects) isHandled() bool { return e.propagated || e.retried }

// joinEffects returns the effects that occur on either of two paths.
func joinEffects(a, b effects) effects {
	if a.score == nil && b.score != nil {
		a.score, a.scoreText, a.branch = b.score, b.scoreText, b.branch
	}
	a.branch = cmp.Or(a.branch, b.branch)
	a.errorList = cmp.Or(a.errorList, b.errorList)
	a.errorField = cmp.Or(a.errorField, b.errorField)
	a.propagated = a.propagated || b.propagated
	a.reported = a.reported || b.reported
	a.logged = a.logged || b.logged
	a.failsCommand = a.failsCommand || b.failsCommand
	a.retried = a.retried || b.retried
	a.hasAlternative = a.hasAlternative || b.hasAlternative
	a.usesZeroResult = a.usesZeroResult || b.usesZeroResult
	return a
}

// A tracer computes the effects of one failure.
type tracer struct {
	*checker
	failure *errorpath.Failure
	// call is the call that failed, or nil.
	call *codeindex.Call
	// zeroResult is the variable that receives the call's verdict, if its zero value looks like a real one.
	zeroResult *types.Var

	// effects and step describe the step that is being applied.
	effects
	step errorpath.Step
}

// traceFailure returns the effects of the code that runs if call fails.
func (c *checker) traceFailure(call *codeindex.Call) effects {
	t := &tracer{checker: c, call: call}
	dropped := effects{branch: call.Expr, continues: true}
	var errorVariable *types.Var
	switch parent := call.Cursor.Parent().Node().(type) {
	case *ast.ExprStmt:
		return dropped
	case *ast.AssignStmt, *ast.ValueSpec, *ast.RangeStmt:
		targets, values := goast.SplitAssignment(parent)
		if len(targets) == 0 || astutil.IsBlank(targets[len(targets)-1]) {
			return dropped
		}
		errorVariable = c.index.VariableOf(targets[len(targets)-1])
		if len(values) > 1 || !isLocal(errorVariable, call.Function) {
			return effects{propagated: true} // the error outlives the function
		}
		if result := c.index.VariableOf(targets[0]); result != nil && hasPlausibleZero(result.Type()) {
			t.zeroResult = result
		}
	case *ast.CallExpr:
		receiver := c.index.CallOf(parent)
		if handler := c.findHandler(receiver); handler == nil || !handler.Scores || handler.Propagates {
			return effects{propagated: true}
		}
		t.delegateTo(receiver)
		return t.effects
	case *ast.BinaryExpr: // compared with nil
	default:
		return effects{propagated: true} // returned
	}
	t.failure = errorpath.AfterCall(c.index, call, errorVariable, func(list ast.Expr) bool { return c.model.UsesReply(list) })
	result := t.trace()
	result.branch = cmp.Or(result.branch, ast.Node(call.Expr))
	return result
}

func isLocal(variable *types.Var, function *codeindex.Function) bool {
	node := function.Cursor.Node()
	return variable != nil && node.Pos() <= variable.Pos() && variable.Pos() <= node.End()
}

// hasPlausibleZero reports whether the zero value of t looks like a real verdict.
func hasPlausibleZero(t types.Type) bool {
	_, isStruct := t.Underlying().(*types.Struct)
	return evalmodel.IsScalar(t) || isStruct && evalmodel.IsVerdictType(t)
}

// trace combines the effects at all exits of the failure.
func (t *tracer) trace() effects {
	exits := errorpath.Fold(t.failure, t.applyStep, joinEffects)
	if len(exits) == 0 {
		return effects{propagated: true}
	}
	// The last exit is the general case. If it is handled, an earlier one that is not
	// has a condition of its own, such as an option or an error about the subject.
	last := exits[len(exits)-1]
	if last.State.isHandled() {
		for _, exit := range exits {
			if !exit.State.isHandled() && exit.State.score != nil && t.isForInfrastructureError(exit.State.score) {
				return exit.State
			}
		}
		return last.State
	}
	result := effects{continues: !last.IsInBranch}
	for _, exit := range exits {
		if exit.State.isHandled() {
			result.reported = true
		} else {
			result = joinEffects(result, exit.State)
		}
	}
	return result
}

// isForInfrastructureError reports whether score is in a branch for an error such as a timeout.
func (t *tracer) isForInfrastructureError(score ast.Node) bool {
	cursor, ok := t.failure.Function.Cursor.FindNode(score)
	if !ok {
		return false
	}
	for branch := range cursor.Enclosing((*ast.IfStmt)(nil), (*ast.CaseClause)(nil)) {
		_, condition := findCondition(branch)
		return condition != nil && t.failure.UsesError(condition) &&
			t.index.Mentions(condition, func(object types.Object) bool { return lexicon.InfrastructureErrorWords.MatchesAnyWord(object.Name()) })
	}
	return false
}

func (t *tracer) applyStep(before effects, step errorpath.Step) effects {
	t.effects, t.step = before, step
	switch step.Kind {
	case errorpath.EnterBranch:
		if t.branch == nil || t.score == nil && !t.logged {
			t.branch = step.Node
		}
		if test, ok := step.Node.(*ast.IfStmt); ok && t.call != nil {
			successPath := t.listSuccessStatements(test)
			// A flag such as Scored identifies a failure as well as an error field does.
			t.propagated = t.propagated || slices.ContainsFunc(successPath, setsSuccessFlag) || slices.ContainsFunc(successPath, t.replacesFailureStatus)
			t.reported = t.reported || t.leavesVerdictNil(test, successPath) || slices.ContainsFunc(successPath, countsVerdictInField)
		}
	case errorpath.Retry:
		// After a loop, the error of the last attempt may still be scored.
		t.retried = t.retried || step.Node == nil && t.score == nil
		t.hasAlternative = true
	case errorpath.NextCase:
		if loop, ok := step.Node.(*ast.RangeStmt); ok && t.model.UsesReply(loop.X) {
			// The rest of a scan by lines looks for other labels, but a test after it may find one missing.
			t.hasAlternative = t.mayFailAfter(t.failure.Function, loop)
		}
	case errorpath.Execute:
		if !step.IsExclusive && t.branch == nil && t.computesWithError(step.Node) {
			t.step.IsExclusive, t.branch = true, step.Node
		}
		t.observe(step.Node)
	}
	return t.effects
}

// mayFailAfter reports whether function has a return statement with an error below node.
func (c *checker) mayFailAfter(function *codeindex.Function, node ast.Node) bool {
	return slices.ContainsFunc(function.Returns(), func(cursor inspector.Cursor) bool {
		results := cursor.Node().(*ast.ReturnStmt).Results
		return cursor.Node().Pos() > node.End() && len(results) > 0 && c.isError(results[len(results)-1])
	})
}

// computesWithError reports whether node assigns or returns a value such as
// "err == nil && ok", which makes it a branch of its own.
func (t *tracer) computesWithError(node ast.Node) bool {
	switch node.(type) {
	case *ast.AssignStmt, *ast.ReturnStmt:
		for part := range ast.Preorder(node) {
			if test, ok := part.(*ast.BinaryExpr); ok && t.failure.Evaluate(test) != errorpath.Unknown {
				return true
			}
		}
	}
	return false
}

// listSuccessStatements returns the statements that test skips on failure.
func (t *tracer) listSuccessStatements(test *ast.IfStmt) []ast.Stmt {
	successPath := test.Body.List
	if t.failure.Evaluate(test.Cond) == errorpath.True {
		successPath = nil
		if block, ok := test.Else.(*ast.BlockStmt); ok {
			successPath = block.List
		}
		if endsInJump(test.Body) {
			successPath = slices.Concat(successPath, t.listFollowingStatements(test))
		}
	}
	return successPath
}

// leavesVerdictNil reports whether successPath stores the verdict in a pointer field
// of a record that is also kept on failure, where nil shows that the verdict is missing.
func (t *tracer) leavesVerdictNil(test *ast.IfStmt, successPath []ast.Stmt) bool {
	results := evalmodel.ListTargets(t.call)
	if len(results) < 2 || t.index.VariableOf(results[0]) == nil {
		return false
	}
	for _, statement := range successPath {
		targets, values := goast.SplitAssignment(statement)
		for i, target := range targets[:min(len(targets), len(values))] {
			_, isField := target.(*ast.SelectorExpr)
			_, isPointer := t.info.TypeOf(target).(*types.Pointer)
			if !isField || !isPointer || !t.mentionsVariable(values[i], t.index.VariableOf(results[0])) {
				continue
			}
			record := t.index.RootVariable(target)
			if record == nil || record.Pos() > test.Pos() {
				continue
			}
			emitsRecord := func(other ast.Stmt) bool { return t.emitsVariable(other, record) }
			isEmittedOnFailure := t.failure.Evaluate(test.Cond) == errorpath.True && slices.ContainsFunc(test.Body.List, emitsRecord)
			if isEmittedOnFailure || !slices.ContainsFunc(successPath, emitsRecord) {
				return true
			}
		}
	}
	return false
}

func (c *checker) mentionsVariable(node ast.Node, variable *types.Var) bool {
	return c.index.Mentions(node, func(object types.Object) bool { return object == variable })
}

// emitsVariable reports whether statement passes on the whole of variable, not a field or an element of it.
func (c *checker) emitsVariable(statement ast.Stmt, variable *types.Var) bool {
	return slices.ContainsFunc(c.index.UsesOf(variable), func(use inspector.Cursor) bool {
		isPart := use.ParentEdgeKind() == edge.SelectorExpr_X || use.ParentEdgeKind() == edge.IndexExpr_X
		return !isPart && codeindex.Encloses(statement, use.Node())
	})
}

func (t *tracer) listFollowingStatements(statement ast.Stmt) []ast.Stmt {
	var following []ast.Stmt
	cursor, _ := t.failure.Function.Cursor.FindNode(statement)
	for next, ok := cursor.NextSibling(); ok; next, ok = next.NextSibling() {
		following = append(following, next.Node().(ast.Stmt))
	}
	return following
}

// endsInJump reports whether the last statement of block is a return, a break or a continue.
func endsInJump(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	jump, ok := block.List[len(block.List)-1].(*ast.BranchStmt)
	return ok && jump.Tok == token.CONTINUE || errorpath.EndsInExit(block)
}

// countsVerdictInField recognizes report.Graded++, which shows how many verdicts a total is over.
func countsVerdictInField(statement ast.Stmt) bool {
	increment, ok := statement.(*ast.IncDecStmt)
	if !ok {
		return false
	}
	_, isField := increment.X.(*ast.SelectorExpr)
	name := evalmodel.NameOf(increment.X)
	return isField && (name.IsPresenceFlag() || name.HasWord("completed"))
}

// replacesFailureStatus reports whether statement overwrites a variable that starts as a status such as NotEvaluated.
func (c *checker) replacesFailureStatus(statement ast.Stmt) bool {
	targets, _ := goast.SplitAssignment(statement)
	return slices.ContainsFunc(targets, func(target ast.Expr) bool {
		preset := c.model.FindLastValue(target)
		return preset != nil && c.isConstant(preset) && !evalmodel.IsScalar(c.info.TypeOf(preset)) && (c.isFailureStatus(preset) || evalmodel.NameOf(preset).IsFailure())
	})
}

func setsSuccessFlag(statement ast.Stmt) bool {
	targets, values := goast.SplitAssignment(statement)
	if len(targets) != len(values) {
		return false
	}
	for i, target := range targets {
		name := evalmodel.NameOf(target)
		if name.IsPresenceFlag() && astutil.IsIdent(values[i], "true") || name.IsFailure() && astutil.IsIdent(values[i], "false") {
			return true
		}
	}
	return false
}
