package judgeerror

import (
	"fmt"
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
)

// An errorListFact marks a function that returns the judge's errors in a slice.
type errorListFact struct{ ResultIndex int }

func (*errorListFact) AFact()           {}
func (f *errorListFact) String() string { return fmt.Sprint("judge errors in result ", f.ResultIndex) }

const errorListMessage = "the judge's errors in %s are %s, so the results do not show that verdicts are missing; return them, or store their count"

// isErrorList reports whether t is a slice of errors or of their messages, or an error that can join others.
func isErrorList(t types.Type) bool {
	list, ok := t.Underlying().(*types.Slice)
	return ok && (evalmodel.IsError(list.Elem()) || isString(list.Elem())) || evalmodel.IsError(t)
}

// isAccumulation reports whether value calls append, errors.Join or multierr.Append.
func isAccumulation(value ast.Expr) bool {
	name := goast.LastName(value)
	return name == "append" || name == "Append" || name == "Join"
}

// checkErrorList reports list, in which function collects the judge's errors, if it is
// only logged. If function returns it, that is recorded for its callers.
func (c *checker) checkErrorList(function *codeindex.Function, list *types.Var) {
	resultIndex := slices.Index(slices.Collect(function.Signature.Results().Variables()), list)
	for _, use := range c.index.UsesOf(list) {
		if kind, i := use.ParentEdge(); kind == edge.ReturnStmt_Results {
			resultIndex = i
		}
	}
	switch {
	case resultIndex < 0:
		c.reportIfOnlyLogged(list)
	case evalmodel.IsError(list.Type()): // an ordinary error result
	case function.Object != nil:
		c.errorLists[function.Object] = resultIndex
		if function.Object.Exported() {
			c.pass.ExportObjectFact(function.Object, &errorListFact{resultIndex})
		}
	}
}

// checkErrorField checks the only code that reads field, in which a worker passes on the judge's error.
func (c *checker) checkErrorField(field *types.Var) {
	reads := c.index.ReadsOf(field)
	if len(reads) == 0 || reads[0].Cursor.Parent().ParentEdgeKind() != edge.IfStmt_Cond {
		return
	}
	branch := reads[0].Cursor.Parent().Parent()
	test, isComparison := reads[0].Cursor.Parent().Node().(*ast.BinaryExpr)
	if !isComparison || test.Op != token.NEQ || !branch.Contains(reads[len(reads)-1].Cursor) {
		return
	}
	t := &tracer{checker: c, failure: errorpath.InBranch(c.index, branch)}
	t.failure.Error = field
	result := t.trace()
	result.branch = branch.Node()
	switch failure := "the judge's failure in " + types.ExprString(reads[0].Expr); {
	case result.errorList != nil:
		c.checkErrorList(reads[0].Function, result.errorList)
	case result.isHandled():
	case result.score != nil:
		c.report(checkScored, result, scoredMessage, failure, result.scoreText)
	case !result.reported:
		c.report(checkDropped, result, droppedMessage, failure, "dropped")
	}
}

// checkReturnedErrorLists checks what callers do with the slices that checkErrorList recorded.
func (c *checker) checkReturnedErrorLists() {
	for _, call := range c.index.Calls() {
		targets := evalmodel.ListTargets(call)
		if len(targets) == 0 || call.CalleePackage() == "" {
			continue
		}
		resultIndex, isKnown := c.errorLists[call.Callee]
		if fact := new(errorListFact); !isKnown && c.pass.ImportObjectFact(call.Callee, fact) {
			resultIndex, isKnown = fact.ResultIndex, true
		}
		switch {
		case !isKnown || resultIndex >= len(targets):
		case astutil.IsBlank(targets[resultIndex]):
			c.reportAt(checkDropped, call.Expr, errorListMessage, "the result of "+formatCallee(call.Expr), "discarded")
		default:
			if list := c.index.VariableOf(targets[resultIndex]); list != nil && list.Kind() == types.LocalVar {
				c.reportIfOnlyLogged(list)
			}
		}
	}
}

func (c *checker) reportIfOnlyLogged(list *types.Var) {
	var firstLog ast.Node
	for _, use := range c.index.UsesOf(list) {
		if c.isSelfAppend(use, list) {
			continue
		}
		statement := findStatement(use)
		if !c.onlyLogs(statement) {
			return
		}
		if firstLog == nil {
			firstLog = statement
		}
	}
	if firstLog != nil {
		c.reportAt(checkDropped, firstLog, errorListMessage, list.Name(), "only logged")
	}
}

func (c *checker) isSelfAppend(use inspector.Cursor, list *types.Var) bool {
	assignment, ok := findStatement(use).(*ast.AssignStmt)
	return ok && len(assignment.Lhs) == 1 && c.index.VariableOf(assignment.Lhs[0]) == list && isAccumulation(assignment.Rhs[0])
}

// findStatement returns the innermost statement around cursor, or nil.
func findStatement(cursor inspector.Cursor) ast.Stmt {
	for enclosing := range cursor.Enclosing() {
		if statement, ok := enclosing.Node().(ast.Stmt); ok {
			return statement
		}
	}
	return nil
}

// onlyLogs reports whether statement has no effect other than log calls.
func (c *checker) onlyLogs(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		// A command's printed output is its report, so only a logger counts.
		call := c.index.CallOf(statement.X)
		return call != nil && call.CalleePackage() != "fmt" && c.model.IsLogCall(call) && !c.aborts(call)
	case *ast.BlockStmt:
		return !slices.ContainsFunc(statement.List, func(inner ast.Stmt) bool { return !c.onlyLogs(inner) })
	case *ast.RangeStmt:
		return c.onlyLogs(statement.Body)
	case *ast.IfStmt:
		return statement.Else == nil && c.onlyLogs(statement.Body)
	}
	return false
}
