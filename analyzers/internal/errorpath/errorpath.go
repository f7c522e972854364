// Package errorpath finds the paths through a function on which an error is non-nil.
//
// A [Failure] is the part of the function's control-flow graph that follows a
// failed call, without the edges that a nil error takes. [Fold] runs a forward
// data-flow analysis over it. The package decides where control goes; what a
// statement means is left to the caller.
package errorpath

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/cfg"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
)

// A Failure is the code that runs after something failed.
type Failure struct {
	// Function is the innermost function around the failure.
	Function *codeindex.Function
	// Error is the variable or field that holds the error, or nil if none does.
	Error *types.Var

	index *codeindex.Index
	// call is the failed call, or nil.
	call *codeindex.Call
	// isAttemptList is the argument of [AfterCall], and assume that of [Assuming].
	isAttemptList func(ast.Expr) bool
	assume        func(ast.Expr) Truth

	// Paths begin at startBlock.Nodes[startIndex].
	startBlock *cfg.Block
	startIndex int
	// scope is the statement that paths end on leaving, or nil for the whole function.
	scope ast.Node
	// exclusive maps each block that only the failure reaches to the test that selects it.
	exclusive map[*cfg.Block]ast.Node
	// switches caches the statement of each case clause.
	switches map[ast.Node]*ast.SwitchStmt
	// isAllExclusive is set if nothing but the failure reaches startBlock.
	isAllExclusive bool
}

// AfterCall returns the code that follows call if it returns a non-nil error.
// errorVariable receives the error; it is nil if the call is compared with nil directly.
//
// A range loop normally visits independent cases. isAttemptList reports whether its
// operand lists alternatives instead, of which one has to succeed. It may be nil.
func AfterCall(index *codeindex.Index, call *codeindex.Call, errorVariable *types.Var, isAttemptList func(ast.Expr) bool) *Failure {
	failure := &Failure{Function: call.Function, Error: errorVariable, index: index, call: call, isAttemptList: isAttemptList}
	failure.startAt(call.Expr)
	if errorVariable != nil {
		failure.startIndex++ // skip the assignment
	}
	return failure
}

// Assuming returns the code that runs from the condition at start, for a failure that
// has no error value. assume gives the value of each operand of a condition in that case.
func Assuming(index *codeindex.Index, start inspector.Cursor, assume func(ast.Expr) Truth) *Failure {
	failure := &Failure{Function: index.EnclosingFunction(start), index: index, assume: assume}
	failure.startAt(start.Node())
	return failure
}

func (f *Failure) startAt(start ast.Node) {
	for _, block := range f.Function.CFG().Blocks {
		if i := slices.IndexFunc(block.Nodes, func(node ast.Node) bool { return codeindex.Encloses(node, start) }); i >= 0 {
			f.startBlock, f.startIndex = block, i
			return
		}
	}
}

// InFunction returns the whole of function, as a handler of a failure.
// errorParameter holds the non-nil error, and may be nil.
func InFunction(index *codeindex.Index, function *codeindex.Function, errorParameter *types.Var) *Failure {
	return &Failure{Function: function, Error: errorParameter, index: index, startBlock: function.CFG().Blocks[0], isAllExclusive: true}
}

// InBranch returns the body of an *ast.IfStmt whose condition detects a failure that has no error value.
func InBranch(index *codeindex.Index, branch inspector.Cursor) *Failure {
	statement := branch.Node().(*ast.IfStmt)
	failure := &Failure{Function: index.EnclosingFunction(branch), index: index, scope: statement.Body, isAllExclusive: true}
	for _, block := range failure.Function.CFG().Blocks {
		if block.Kind == cfg.KindIfThen && block.Stmt == statement {
			failure.startBlock = block
		}
	}
	return failure
}

// UsesError reports whether node refers to the error variable.
func (f *Failure) UsesError(node ast.Node) bool {
	return f.Error != nil && f.index.Mentions(node, func(object types.Object) bool { return object == f.Error })
}

// Truth is the value of a condition in three-valued logic.
type Truth uint8

// The order of the values makes && the minimum and || the maximum.
const (
	False Truth = iota
	Unknown
	True
)

// Evaluate returns the value of condition on the paths of the failure.
func (f *Failure) Evaluate(condition ast.Expr) Truth {
	condition = ast.Unparen(condition)
	switch condition := condition.(type) {
	case *ast.UnaryExpr:
		if condition.Op == token.NOT {
			return True - f.Evaluate(condition.X)
		}
	case *ast.BinaryExpr:
		switch condition.Op {
		case token.LAND:
			return min(f.Evaluate(condition.X), f.Evaluate(condition.Y))
		case token.LOR:
			return max(f.Evaluate(condition.X), f.Evaluate(condition.Y))
		case token.NEQ:
			return True - f.Evaluate(&ast.BinaryExpr{X: condition.X, Op: token.EQL, Y: condition.Y})
		}
	}
	switch {
	case f.assume != nil:
		return f.assume(condition)
	case f.testsForSuccess(condition):
		return False
	}
	return Unknown
}

// testsForSuccess reports whether condition compares the error with nil, or with
// io.EOF, which is the normal end of a stream.
func (f *Failure) testsForSuccess(condition ast.Expr) bool {
	var operands []ast.Expr
	if comparison, ok := condition.(*ast.BinaryExpr); ok && comparison.Op == token.EQL {
		operands = []ast.Expr{comparison.X, comparison.Y}
	} else if call := f.index.CallOf(condition); call != nil && call.CalleePackage() == "errors" && call.Callee.Name() == "Is" {
		operands = call.Expr.Args
	}
	return slices.ContainsFunc(operands, f.isError) && slices.ContainsFunc(operands, func(operand ast.Expr) bool {
		return goast.BaseName(operand) == "nil" || goast.BaseName(operand) == "EOF"
	})
}

func (f *Failure) isError(expr ast.Expr) bool {
	if f.Error != nil {
		return f.index.VariableOf(expr) == f.Error
	}
	return f.call != nil && expr == f.call.Expr
}

// overwritesError reports whether node assigns an unrelated value to the error variable.
func (f *Failure) overwritesError(node ast.Node) bool {
	assignment, ok := node.(*ast.AssignStmt)
	return ok && f.Error != nil && slices.ContainsFunc(assignment.Lhs, f.isError) &&
		!slices.ContainsFunc(assignment.Rhs, func(value ast.Expr) bool { return f.UsesError(value) })
}
