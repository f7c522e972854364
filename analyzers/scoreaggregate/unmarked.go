package scoreaggregate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/errorpath"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A swallowedError is an error of a grader after which the case continues, and nothing shows that it has no score.
type swallowedError struct {
	*checker
	call *codeindex.Call
	// steps are the code that runs for the failed case.
	steps []errorpath.Step
	// derived has the local variables that are computed from the result of call.
	derived map[types.Object]bool
}

func (c *checker) findSwallowedErrors() (swallowed []*swallowedError) {
	for _, call := range c.index.Calls() {
		stage := c.model.OriginOf(call).Stage
		if call.Function == nil || stage != evalmodel.Request && stage != evalmodel.Scoring && stage != evalmodel.Unrelated {
			continue
		}
		targets := evalmodel.ListTargets(call)
		if len(targets) < 2 || !evalmodel.IsFallible(call) || c.classifyCall(call) != graderError {
			continue
		}
		s := &swallowedError{checker: c, call: call, derived: map[types.Object]bool{}}
		if s.traceSteps() {
			s.collectDerived(targets[:len(targets)-1])
			swallowed = append(swallowed, s)
		}
	}
	return swallowed
}

// traceSteps collects the steps, and reports whether none of them handles the error.
func (s *swallowedError) traceSteps() bool {
	targets, errorVariable := evalmodel.ListTargets(s.call), s.findErrorVariable(s.call)
	if errorVariable == nil && goast.LastName(targets[len(targets)-1]) != "_" {
		return false
	}
	failure := errorpath.AfterCall(s.index, s.call, errorVariable, nil)
	isHandled := false
	transfer := func(isLaterCase bool, step errorpath.Step) bool {
		if !isLaterCase && step.Kind == errorpath.Execute {
			s.steps = append(s.steps, step)
		}
		isHandled = isHandled || step.Kind == errorpath.Retry || s.handlesError(failure, step)
		return isLaterCase || step.Kind == errorpath.NextCase
	}
	errorpath.Fold(failure, transfer, func(a, b bool) bool { return a && b })
	return !isHandled
}

// handlesError reports whether step returns, keeps or counts the error, or asks another
// scorer, or whether a comment there says that a default is intended.
func (s *swallowedError) handlesError(failure *errorpath.Failure, step errorpath.Step) bool {
	if step.Kind == errorpath.EnterBranch {
		return defaultTopic.IsStatedAt(s.index, step.Node)
	}
	if step.Kind != errorpath.Execute || !step.IsExclusive && !failure.UsesError(step.Node) {
		return false
	}
	cursor, _ := s.call.Function.Cursor.FindNode(step.Node)
	if _, isSend := step.Node.(*ast.SendStmt); isSend || s.returnsError(step.Node) || s.returnsFlag(step.Node) || !cursor.Valid() {
		return true
	}
	return slices.ContainsFunc(s.index.WritesIn(cursor), s.replacesDefault) || slices.ContainsFunc(s.index.CallsIn(cursor), func(call *codeindex.Call) bool {
		hasNoEffect := s.info.Types[call.Expr.Fun].IsBuiltin() || lexicon.EffectFreePackages.Contains(call.CalleePackage()) || goast.LastName(call.Expr) == "Error"
		return evalmodel.NameOf(call.Expr).StartsWith(lexicon.AbortVerbs) || !hasNoEffect && !s.model.IsLogCall(call) && !s.isLogArgument(call)
	})
}

// replacesDefault reports whether write records a failure, or computes another score.
func (c *checker) replacesDefault(write *codeindex.Write) bool {
	if name := evalmodel.NameOf(write.Target); name.IsFailure() || name.IsPresenceFlag() || write.Field != nil && evalmodel.IsFailureField(write.Field) {
		return true
	}
	isComputedScore := c.info.Types[write.Value].Value == nil && c.model.IsScoreTarget(write.Target) && evalmodel.IsScalar(c.info.TypeOf(write.Value))
	return write.Value != nil && (isComputedScore || evalmodel.IsErrorValue(c.info, write.Value))
}

// returnsFlag reports whether node returns a bool last, which may tell the caller that there is no score.
func (c *checker) returnsFlag(node ast.Node) bool {
	statement, ok := node.(*ast.ReturnStmt)
	return ok && len(statement.Results) > 0 && evalmodel.HasBasicInfo(c.info.TypeOf(statement.Results[len(statement.Results)-1]), types.IsBoolean)
}

func (s *swallowedError) isLogArgument(call *codeindex.Call) bool {
	for outer := range call.Cursor.Parent().Enclosing((*ast.CallExpr)(nil)) {
		if enclosing := s.index.CallOf(outer.Node().(ast.Expr)); enclosing != nil && s.model.IsLogCall(enclosing) {
			return true
		}
	}
	return false
}

func (s *swallowedError) collectDerived(results []ast.Expr) {
	for _, result := range results {
		if variable := s.index.VariableOf(result); variable != nil {
			s.derived[variable] = true
		}
	}
	for _, write := range s.call.Function.Writes() {
		if write.Variable != nil && write.Kind == codeindex.Assign && s.usesResult(write.Value) {
			s.derived[write.Variable] = true
		}
	}
	// A variable that is also computed in another way keeps that value.
	for _, write := range s.call.Function.Writes() {
		if write.Kind == codeindex.Assign && s.info.Types[write.Value].Value == nil && !s.usesResult(write.Value) {
			delete(s.derived, write.Variable)
		}
	}
}

// usesResult reports whether expr, which may be nil, is computed from the result of the call.
func (s *swallowedError) usesResult(expr ast.Expr) bool {
	return expr != nil && expr.End() >= s.call.Expr.End() && (expr == s.call.Expr || s.index.Mentions(expr, func(object types.Object) bool { return s.derived[object] }))
}

// findStep returns the step that contains node.
func (s *swallowedError) findStep(node ast.Node) (errorpath.Step, bool) {
	i := slices.IndexFunc(s.steps, func(step errorpath.Step) bool { return codeindex.Encloses(step.Node, node) })
	if i < 0 {
		return errorpath.Step{}, false
	}
	return s.steps[i], true
}

// reachesUpdate reports whether the default that replaces the call's result enters aggregate, in the loop around the call.
func (s *swallowedError) reachesUpdate(aggregate evalmodel.Aggregate) bool {
	_, isReached := s.findStep(aggregate.Update.Cursor.Node())
	isTested := slices.ContainsFunc(listGuards(aggregate.Update.Cursor), func(g guard) bool { return g.condition != aggregate.PassTest && s.usesResult(g.condition) })
	return isReached && !isTested && s.derived[aggregate.Score.Root] && codeindex.IsInLoop(s.call.Cursor)
}

// listFailures returns the results that keep a default in place of the score that the call would have given them.
func (s *swallowedError) listFailures() (failures []failure) {
	add := func(record *types.Named, field string) {
		isFlag := func(write *codeindex.Write) bool {
			return write.Field != nil && lexicon.ParseName(write.Field.Name()).IsPresenceFlag() && s.model.FindRecordType(write) == record
		}
		if slices.ContainsFunc(s.call.Function.Writes(), isFlag) {
			return
		}
		failures = append(failures, failure{
			Record: s.symbols.Key(record.Origin().Obj()), Field: field, Cause: graderError, IsOptionalScore: field != "", IsUnmarked: true,
			Description: fmt.Sprintf("%s.%s keeps the %s if %s fails", s.pass.Pkg.Name(), s.call.Function.Name, record.Obj().Name(), types.ExprString(s.call.Expr.Fun)),
		})
	}
	for _, write := range s.call.Function.Writes() {
		if write.Kind == codeindex.Update || !s.usesResult(write.Value) {
			continue
		}
		if element, ok := write.Target.(*ast.IndexExpr); ok { // a missing entry reads as 0
			entries := *write
			entries.Target, entries.Field = element.X, s.index.FieldOf(element.X)
			write = &entries
		}
		record := s.model.FindRecordType(write)
		if write.Field == nil || record == nil || !isScoreSlot(record, write.Field) || s.isOptionalUpdate(write) {
			continue
		}
		if _, isReached := s.findStep(write.Value); isReached || write.Value == s.call.Expr || write.Literal == nil && s.keepsRecord(write) {
			add(record, write.Field.Name())
		}
	}
	for cursor := range s.call.Function.Cursor.Preorder((*ast.CompositeLit)(nil)) {
		record := symbol.Named(s.info.TypeOf(cursor.Node().(ast.Expr)))
		if step, _ := s.findStep(cursor.Node()); step.IsExclusive && record != nil && evalmodel.HasScores(record) {
			add(record, "")
		}
	}
	return failures
}

// isOptionalUpdate reports whether the score of write has another source: an earlier write computes it, or a test of the call's result decides.
func (s *swallowedError) isOptionalUpdate(write *codeindex.Write) bool {
	return slices.ContainsFunc(listGuards(write.Cursor), func(g guard) bool { return s.usesResult(g.condition) && s.findErrorIn(g.condition) == nil }) ||
		slices.ContainsFunc(s.index.WritesTo(write.Field), func(other *codeindex.Write) bool {
			return other.Function == write.Function && other.Value != nil && !isList(other.Field.Type()) && s.info.Types[other.Value].Value == nil && !s.usesResult(other.Value)
		})
}

// isScoreSlot reports whether field contains scores and has no value that means "missing".
func isScoreSlot(record types.Type, field *types.Var) bool {
	t := field.Type()
	return isStruct(t) && evalmodel.HasScores(t) || (evalmodel.IsScalar(t) || evalmodel.IsMap(t)) && evalmodel.IsMetricField(record, field)
}

// keepsRecord reports whether the record that write would have completed outlives the failure.
func (s *swallowedError) keepsRecord(write *codeindex.Write) bool {
	root := s.index.RootVariable(write.Target)
	if root == nil || root.Pos() > s.call.Expr.Pos() {
		return false
	}
	for loop := range s.call.Cursor.Enclosing((*ast.RangeStmt)(nil), (*ast.ForStmt)(nil)) {
		if root.Pos() < loop.Node().Pos() {
			return true
		}
	}
	return !isStruct(root.Type()) || root.Kind() == types.ResultVar || slices.ContainsFunc(s.index.UsesOf(root), func(use inspector.Cursor) bool {
		_, isReached := s.findStep(use.Node())
		_, isSelected := use.Parent().Node().(*ast.SelectorExpr)
		return isReached && !isSelected
	})
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

// findCopiedFailures returns the results that copy the score of one of failures, in a function that ignores its failure fields.
func (c *checker) findCopiedFailures(failures []failure) (copies []failure) {
	for _, write := range c.index.Writes() {
		record := c.model.FindRecordType(write)
		if write.Field == nil || write.Function == nil || write.Value == nil || write.Kind == codeindex.Update || record == nil || !isScoreSlot(record, write.Field) {
			continue
		}
		read, ok := c.model.FindScoreRead(write.Value)
		if !ok || read.Records == nil || slices.Contains(read.Records, record) {
			continue
		}
		i := slices.IndexFunc(failures, func(f failure) bool {
			isSource := func(source *types.Named) bool { return c.symbols.Key(source.Obj()) == f.Record }
			return f.Cause == graderError && !f.IsUnmarked && !f.IsOptionalScore && !f.IsZeroIntended && slices.ContainsFunc(read.Records, isSource)
		})
		if source := c.newFailureModel(read.Records); i < 0 || source.readsFailure(write.Function.Outermost().Body) || source.findFilter(read.Root, map[*types.Var]bool{}) != nil {
			continue
		}
		copies = append(copies, failure{
			Record: c.symbols.Key(record.Origin().Obj()), Field: write.Field.Name(), Cause: graderError, IsOptionalScore: true, IsUnmarked: true,
			Description: fmt.Sprintf("%s, which %s.%s does not copy", failures[i].Description, c.pass.Pkg.Name(), write.Function.Name),
		})
	}
	return copies
}
