package scoreaggregate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A cause says why a result has no score, in increasing order of certainty that it must not count as 0.
type cause uint8

const (
	noCause     cause = iota
	runError          // a call that may be the subject's failed
	skip              // the result was skipped, or its case could not be prepared
	graderError       // a judge or another grader failed
)

// findErrorIn returns the first error variable that node uses, or nil.
func (c *checker) findErrorIn(node ast.Node) *types.Var {
	for child := range ast.Preorder(node) {
		if name, ok := child.(*ast.Ident); ok {
			if variable := c.index.VariableOf(name); variable != nil && !symbol.IsGlobal(variable) && evalmodel.IsErrorValue(c.info, name) {
				return variable
			}
		}
	}
	return nil
}

// findTestedError returns err if cursor is in a branch for err != nil, and otherwise nil.
func (c *checker) findTestedError(cursor inspector.Cursor) *types.Var {
	for branch := range cursor.Enclosing((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil)) {
		var condition ast.Expr
		operator := token.NEQ
		if clause, ok := branch.Node().(*ast.CaseClause); ok && len(clause.List) == 1 {
			condition = clause.List[0]
		} else if statement, ok := branch.Parent().Node().(*ast.IfStmt); ok {
			condition = statement.Cond
			if branch.ParentEdgeKind() == edge.IfStmt_Else {
				operator = token.EQL
			}
		}
		for _, operand := range splitLogicalOperands(condition) {
			test, ok := operand.(*ast.BinaryExpr)
			if !ok || test.Op != operator || !c.info.Types[test.Y].IsNil() {
				continue
			}
			if variable := c.findErrorIn(test.X); variable != nil {
				return variable
			}
			if field := c.index.FieldOf(test.X); field != nil && !field.Exported() && evalmodel.IsError(field.Type()) { // a worker's message
				return field
			}
		}
	}
	return nil
}

// classifyError returns the cause for an error that write records. errorVariable may be nil.
func (c *checker) classifyError(errorVariable *types.Var, write *codeindex.Write) cause {
	switch {
	case errorVariable == nil:
		return c.classifyCallers(write.Function)
	case errorVariable.Kind() != types.ParamVar:
		return max(c.classifyCall(c.findLastCall(errorVariable, write.Cursor.Node().Pos())), c.classifyWrappedErrors(errorVariable))
	case evalmodel.NameOfType(c.model.FindRecordType(write)).IsEvaluation() || lexicon.ParseName(write.Function.Name).IsEvaluation():
		return graderError // a constructor such as NewFailedScore
	}
	return max(runError, c.classifyCallers(write.Function))
}

// classifyWrappedErrors returns the greatest cause of the errors that branches copy or wrap into variable, for a test after them.
func (c *checker) classifyWrappedErrors(variable *types.Var) (found cause) {
	for _, write := range c.index.WritesTo(variable) {
		if write.Value == nil {
			continue
		}
		// A plain copy may be under any test, such as "if firstErr == nil".
		if source := c.findErrorIn(write.Value); source != nil && source != variable && (source == c.index.VariableOf(write.Value) || source == c.findTestedError(write.Cursor)) {
			found = max(found, c.classifyCall(c.findLastCall(source, write.Value.Pos())))
		}
	}
	return found
}

// classifyCallers returns the greatest cause of the errors after which the package calls helper, if that only builds a result.
func (c *checker) classifyCallers(helper *codeindex.Function) (found cause) {
	if helper.Object == nil || evalmodel.TakesContext(helper.Signature) {
		return noCause
	}
	for _, call := range c.index.CallsTo(helper.Object) {
		if errorVariable := c.findTestedError(call.Cursor); errorVariable != nil && !c.abortsAfter(call.Cursor) && !c.hasZeroIntent(call.Cursor) {
			found = max(found, c.classifyCall(c.findLastCall(errorVariable, call.Expr.Pos())))
		}
	}
	return found
}

// findLastCall returns the call that assigns variable last before pos, or nil. A field may be assigned anywhere.
func (c *checker) findLastCall(variable *types.Var, pos token.Pos) *codeindex.Call {
	for _, write := range slices.Backward(c.index.WritesTo(variable)) {
		if source := c.index.VariableOf(write.Value); variable.IsField() && source != nil {
			return c.findLastCall(source, write.Value.Pos())
		}
		if write.Kind == codeindex.Assign && write.Target.Pos() < pos {
			return c.index.CallOf(write.Value)
		}
	}
	return nil
}

// classifyCall returns what a failure of call means. A call that does no I/O, such as
// a parse of the subject's output, can fail for reasons that deserve a score of 0. call may be nil.
func (c *checker) classifyCall(call *codeindex.Call) cause {
	if call == nil {
		return noCause
	}
	stage := c.model.OriginOf(call).Stage
	if stage != evalmodel.Unrelated && stage != evalmodel.Scoring || c.returnsGraderError(c.index.FunctionOf(call.Callee)) {
		return graderError
	}
	name := evalmodel.NameOf(call.Expr)
	mayDoIO := call.Signature == nil || evalmodel.TakesContext(call.Signature) || c.model.IsModelCall(call)
	isAbstract := call.Callee == nil || call.Callee.Signature().Recv() != nil && types.IsInterface(call.Callee.Signature().Recv().Type())
	isWholeEval := len(name) > 1 && name.EndsWith(lexicon.WholeEvalNouns) && !name[:len(name)-1].IsEvaluation() // as in startEval
	isGrader := name.IsEvaluation() && !isWholeEval && !name.IsSetup() && !name.StartsWith(lexicon.RunVerbs)
	hasJudgeResult := slices.ContainsFunc(evalmodel.ListTargets(call), func(target ast.Expr) bool { return evalmodel.NameOf(target).IsJudge() })
	switch {
	case hasJudgeResult && mayDoIO && !name.IsSetup(), (stage == evalmodel.Scoring || isGrader && (mayDoIO || isAbstract)) && !c.runsSubject(call):
		return graderError
	case name.Has(lexicon.FixtureWords):
		return skip
	case mayDoIO:
		return runError
	}
	return noCause
}

// returnsGraderError reports whether function, which may be nil, returns the error of a grader that it calls.
func (c *checker) returnsGraderError(function *codeindex.Function) bool {
	returns, isKnown := c.graderWrappers[function]
	if isKnown || function == nil {
		return returns
	}
	c.graderWrappers[function] = false // for a recursive call
	c.graderWrappers[function] = slices.ContainsFunc(function.Returns(), func(statement inspector.Cursor) bool {
		errorVariable := c.findErrorIn(statement.Node())
		if errorVariable == nil || !c.returnsError(statement.Node()) {
			return false
		}
		call := c.findLastCall(errorVariable, statement.Node().Pos())
		return call != nil && (blamesGrader(statement.Node()) || c.classifyCall(call) == graderError) && c.model.OriginOf(call).Stage != evalmodel.Setup
	})
	return c.graderWrappers[function]
}

// blamesGrader reports whether node builds an error message that starts with a word such as "judge".
func blamesGrader(node ast.Node) bool {
	for child := range ast.Preorder(node) {
		if literal, ok := child.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			words := lexicon.ParseName(literal.Value)
			return len(words) > 0 && words[:1].IsJudge()
		}
	}
	return false
}

// runsSubject reports whether call is given the subject, or names a function of the package that calls it.
func (c *checker) runsSubject(call *codeindex.Call) bool {
	isSubject := func(operand ast.Expr) bool {
		t := c.info.TypeOf(operand)
		return t != nil && !evalmodel.IsText(t) && (evalmodel.NameOf(operand).Last().IsConversationParty() || evalmodel.NameOfType(t).Last().IsConversationParty()) &&
			(types.IsInterface(t) || lexicon.RoleOfWords(evalmodel.NameOf(operand)) == lexicon.Subject)
	}
	callee := c.index.FunctionOf(call.Callee)
	return slices.ContainsFunc(call.Expr.Args, isSubject) || callee != nil && slices.ContainsFunc(callee.Calls(), func(inner *codeindex.Call) bool {
		name := evalmodel.NameOf(inner.Expr)
		return evalmodel.TakesContext(inner.Signature) && !name.IsEvaluation() && c.model.OriginOf(inner).Stage == evalmodel.Unrelated &&
			(name.StartsWith(lexicon.RunVerbs) || evalmodel.HasNameInChain(inner.Expr, lexicon.Name.IsConversationParty))
	})
}
