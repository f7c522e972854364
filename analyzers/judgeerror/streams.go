package judgeerror

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
)

// yieldsErrors reports whether call is an iterator whose range loop receives an error with each value.
func yieldsErrors(call *codeindex.Call) bool {
	loop, ok := call.Cursor.Parent().Node().(*ast.RangeStmt)
	return ok && loop.Value != nil && evalmodel.NameOf(loop.Value).HasWord("err")
}

// checkStreamIterator reports next, as in "for stream.Next()", if its function never calls stream.Err.
func (c *checker) checkStreamIterator(next *codeindex.Call) {
	stream := c.index.VariableOf(next.Receiver())
	if next.Cursor.ParentEdgeKind() != edge.ForStmt_Cond || stream == nil || evalmodel.IsUnresolved(stream.Type()) {
		return
	}
	if method, _, _ := types.LookupFieldOrMethod(stream.Type(), true, nil, "Err"); method == nil {
		return
	}
	if !slices.ContainsFunc(next.Function.Outermost().Calls(), func(call *codeindex.Call) bool {
		return goast.LastName(call.Expr) == "Err" && c.index.VariableOf(call.Receiver()) == stream
	}) {
		c.reportAt(checkDropped, next.Cursor.Parent().Node(),
			"an error in the judge's stream ends this loop, and %s.Err is never called, so a partial reply is graded; return that error after the loop", stream.Name())
	}
}

// checkStreamEvents reports "if event.Err != nil { break }" in a loop over the events of the reply.
func (c *checker) checkStreamEvents(function *codeindex.Function) {
	for branch := range function.Cursor.Preorder((*ast.IfStmt)(nil)) {
		test := branch.Node().(*ast.IfStmt)
		comparison, ok := test.Cond.(*ast.BinaryExpr)
		if !ok || comparison.Op != token.NEQ || c.index.FieldOf(comparison.X) == nil || !c.isError(comparison.X) || !c.model.UsesReply(comparison.X) {
			continue
		}
		statements := test.Body.List
		if len(statements) == 0 || slices.ContainsFunc(statements[:len(statements)-1], func(statement ast.Stmt) bool { return !c.onlyLogs(statement) }) {
			continue
		}
		if _, isJump := statements[len(statements)-1].(*ast.BranchStmt); isJump {
			c.reportAt(checkDropped, test, "the error in %s is dropped, so a partial reply of the judge is graded; return it", types.ExprString(comparison.X))
		}
	}
}
