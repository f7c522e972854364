package judgeerror

// This file finds the variables through which a failure becomes visible later: counters, flags and exit codes.

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/analysis/code"
	"honnef.co/go/tools/go/ast/astutil"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

func (t *tracer) observeCounter(statement ast.Stmt, counter ast.Expr, operator token.Token) {
	t.observeExitStatus(counter)
	switch name := evalmodel.NameOf(counter); {
	case name.IsFailure() || t.isErrorCounter(counter):
		t.propagated = t.propagated || t.step.IsExclusive
	case name.IsScore() || name.Has(lexicon.OutcomeCounterNouns) || name.Has(lexicon.FailureCounterNouns):
		t.addScore(statement, types.ExprString(counter)+operator.String())
	}
}

// isErrorCounter reports whether counter is an integer that the package never updates for a verdict, whatever its name.
func (c *checker) isErrorCounter(counter ast.Expr) bool {
	variable := cmp.Or(c.index.FieldOf(counter), c.index.VariableOf(counter))
	name := evalmodel.NameOf(counter)
	if variable == nil || !evalmodel.HasBasicInfo(variable.Type(), types.IsInteger) || name.IsScore() || name.Has(lexicon.OutcomeCounterNouns) {
		return false
	}
	return (variable.IsField() || c.isRead(variable)) && !slices.ContainsFunc(c.index.WritesTo(variable), func(write *codeindex.Write) bool {
		return write.Kind == codeindex.Update && (c.dependsOnVerdict(write.Cursor) || !c.isInErrorBranch(write.Cursor))
	})
}

func (c *checker) isRead(variable *types.Var) bool {
	if variable.IsField() {
		return len(c.index.ReadsOf(variable)) > 0
	}
	return slices.ContainsFunc(c.index.UsesOf(variable), func(use inspector.Cursor) bool {
		return use.ParentEdgeKind() != edge.IncDecStmt_X && use.ParentEdgeKind() != edge.AssignStmt_Lhs
	})
}

// findFailedFlag returns what target names, if value is true and only errors set it: a flag such as Failed
// that no verdict sets, or any other field that the package sets in error branches alone.
func (c *checker) findFailedFlag(target, value ast.Expr) *types.Var {
	flag, ok := c.info.Uses[findLastIdentifier(target)].(*types.Var)
	name := evalmodel.NameOf(target)
	if !ok || !astutil.IsIdent(value, "true") || !name.Has(lexicon.FailWords) && (!flag.IsField() || name.IsScore() || !c.isRead(flag)) {
		return nil
	}
	if slices.ContainsFunc(c.index.WritesTo(flag), func(write *codeindex.Write) bool {
		return c.dependsOnVerdict(write.Cursor) || write.Value != nil && c.mentionsScore(write.Value) || !name.Has(lexicon.FailWords) && !c.isInErrorBranch(write.Cursor)
	}) {
		return nil
	}
	return flag
}

// isPresetToFailure reports whether the variable expr was initialized to a record with a status such as "error",
// which only the path of a success replaces.
func (c *checker) isPresetToFailure(expr ast.Expr) bool {
	preset := c.model.FindLastValue(goast.StripIndirection(expr))
	return preset != nil && c.isFailureRecord(preset)
}

// isFailureRecord reports whether expr is a literal with a constant that marks a failure.
func (c *checker) isFailureRecord(expr ast.Expr) bool {
	literal, ok := goast.StripIndirection(expr).(*ast.CompositeLit)
	return ok && slices.ContainsFunc(literal.Elts, func(element ast.Expr) bool {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok || !c.isConstant(pair.Value) {
			return false
		}
		key := evalmodel.NameOf(pair.Key)
		if c.isZero(pair.Value) {
			return key.IsPresenceFlag() && astutil.IsIdent(pair.Value, "false")
		}
		return key.IsFailure() || c.isFailureStatus(pair.Value) || evalmodel.NameOf(pair.Value).IsFailure()
	})
}

// isInErrorBranch reports whether the innermost condition around cursor tests an error.
func (c *checker) isInErrorBranch(cursor inspector.Cursor) bool {
	for branch := range cursor.Enclosing((*ast.IfStmt)(nil), (*ast.CaseClause)(nil)) {
		_, condition := findCondition(branch)
		return condition != nil && c.index.Mentions(condition, func(object types.Object) bool {
			return evalmodel.IsError(object.Type()) || lexicon.ErrorNouns.MatchesAnyWord(object.Name())
		})
	}
	return false
}

// observeExitStatus records a change of target, on a failure, that later ends the run with an error.
func (t *tracer) observeExitStatus(target ast.Expr) {
	variable := t.index.VariableOf(target)
	if !t.step.IsExclusive || variable == nil || !evalmodel.HasBasicInfo(variable.Type(), types.IsInteger|types.IsBoolean) {
		return
	}
	t.failsCommand = t.failsCommand || slices.ContainsFunc(t.index.UsesOf(variable), func(use inspector.Cursor) bool {
		return use.Node().Pos() > target.End() && t.decidesExitStatus(use)
	})
}

// decidesExitStatus reports whether the value at use is an exit code, or selects a branch that fails.
func (c *checker) decidesExitStatus(use inspector.Cursor) bool {
	function := c.index.EnclosingFunction(use)
	if function == nil {
		return false
	}
	if use.ParentEdgeKind() == edge.ReturnStmt_Results {
		return evalmodel.HasBasicInfo(c.info.TypeOf(use.Node().(ast.Expr)), types.IsInteger) && c.returnsExitCode(function)
	}
	if code.IsCallTo(c.pass, use.Parent().Node(), "os.Exit") {
		return true
	}
	test, ok := findStatement(use).(*ast.IfStmt)
	if !ok || len(test.Body.List) == 0 {
		return false
	}
	switch last := test.Body.List[len(test.Body.List)-1].(type) {
	case *ast.ExprStmt:
		return c.index.CallOf(last.X) != nil && c.aborts(c.index.CallOf(last.X))
	case *ast.ReturnStmt:
		return len(last.Results) > 0 && (c.isError(last.Results[len(last.Results)-1]) || c.isNonzeroInteger(last.Results[0]) && c.returnsExitCode(function))
	}
	return false
}

// returnsExitCode reports whether the integer that function returns is the exit code of a command.
func (c *checker) returnsExitCode(function *codeindex.Function) bool {
	name := lexicon.ParseName(function.Name)
	if function.Signature.Results().Len() != 1 || function.Object == nil {
		return false
	}
	if name.StartsWith(lexicon.RunVerbs) || name.Has(lexicon.CommandWords) {
		return true
	}
	for parameter := range function.Signature.Params().Variables() {
		if codec.Name(parameter.Type()) == "Writer" {
			return true
		}
	}
	return slices.ContainsFunc(c.index.CallsTo(function.Object), func(call *codeindex.Call) bool {
		return code.IsCallTo(c.pass, call.Cursor.Parent().Node(), "os.Exit")
	})
}
