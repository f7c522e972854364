package scoreaggregate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A guard is a condition that decides whether a statement runs.
type guard struct {
	condition ast.Expr
	// statement is the if or switch statement that has the condition.
	statement inspector.Cursor
	// taken is the branch that contains the guarded statement. It is invalid for an early exit.
	taken inspector.Cursor
}

// listGuards returns the conditions around cursor, and those of the early exits before it, within its function.
func listGuards(cursor inspector.Cursor) (guards []guard) {
	for enclosing := range cursor.Enclosing() {
		switch enclosing.ParentEdgeKind() {
		case edge.FuncDecl_Body:
			return guards
		case edge.IfStmt_Body, edge.IfStmt_Else:
			guards = append(guards, listConditions(enclosing.Parent(), enclosing)...)
		case edge.BlockStmt_List, edge.CaseClause_Body:
			if _, isCase := enclosing.Node().(*ast.CaseClause); isCase {
				guards = append(guards, listConditions(enclosing.Parent().Parent(), enclosing)...)
				continue
			}
			for previous, ok := enclosing.PrevSibling(); ok; previous, ok = previous.PrevSibling() {
				if hasEarlyExit(previous) {
					guards = append(guards, listConditions(previous, inspector.Cursor{})...)
				}
			}
		}
	}
	return guards
}

// listConditions returns a guard for each condition of an if chain or a switch.
func listConditions(statement, taken inspector.Cursor) (guards []guard) {
	var conditions []ast.Expr
	switch node := statement.Node().(type) {
	case *ast.IfStmt:
		conditions = []ast.Expr{node.Cond}
		for next, ok := node.Else.(*ast.IfStmt); ok && !taken.Valid(); next, ok = next.Else.(*ast.IfStmt) {
			conditions = append(conditions, next.Cond)
		}
	case *ast.SwitchStmt:
		if node.Tag != nil {
			conditions = []ast.Expr{node.Tag}
			break
		}
		for _, clause := range node.Body.List {
			conditions = append(conditions, clause.(*ast.CaseClause).List...)
		}
	}
	for _, condition := range conditions {
		for _, operand := range splitLogicalOperands(condition) {
			guards = append(guards, guard{operand, statement, taken})
		}
	}
	return guards
}

func splitLogicalOperands(condition ast.Expr) []ast.Expr {
	if operation, ok := ast.Unparen(condition).(*ast.BinaryExpr); ok && (operation.Op == token.LAND || operation.Op == token.LOR) {
		return append(splitLogicalOperands(operation.X), splitLogicalOperands(operation.Y)...)
	}
	return []ast.Expr{ast.Unparen(condition)}
}

func hasEarlyExit(statement inspector.Cursor) bool {
	switch statement.Node().(type) {
	case *ast.IfStmt, *ast.SwitchStmt:
		for range statement.Preorder((*ast.BranchStmt)(nil), (*ast.ReturnStmt)(nil)) {
			return true
		}
	}
	return false
}

// A failureModel describes how the records of one aggregate show that they have no score.
type failureModel struct {
	*checker
	// fields are the failure fields of the records.
	fields []*types.Var
	// passTest reads a status as the verdict, and not to detect a failure. It may be nil.
	passTest ast.Expr
}

func (c *checker) newFailureModel(records []*types.Named) *failureModel {
	m := &failureModel{checker: c}
	var addFields func(types.Type)
	addFields = func(record types.Type) {
		for _, field := range evalmodel.ListFields(record) {
			if evalmodel.IsFailureField(field) {
				m.fields = append(m.fields, field.Origin())
			} else if _, isStruct := field.Type().Underlying().(*types.Struct); isStruct && field.Embedded() {
				addFields(field.Type())
			}
		}
	}
	for _, record := range records {
		addFields(record)
	}
	return m
}

// readsFailure reports whether node reads a failure field, itself or in a function that it calls.
func (m *failureModel) readsFailure(node ast.Node) bool {
	const maxCallDepth = 2
	return m.readsFailureWithin(node, maxCallDepth)
}

func (m *failureModel) readsFailureWithin(node ast.Node, callDepth int) bool {
	return m.index.Mentions(node, func(object types.Object) bool {
		switch object := object.(type) {
		case *types.Var:
			if definition := m.model.FindDefinition(object); definition != nil && definition.Kind == codeindex.Assign && evalmodel.HasBasicInfo(object.Type(), types.IsBoolean) {
				return callDepth > 0 && m.readsFailureWithin(definition.Value, callDepth-1)
			}
			return slices.Contains(m.fields, object.Origin())
		case *types.Func:
			if callee := m.index.FunctionOf(object); callee != nil {
				return callDepth > 0 && m.readsFailureWithin(callee.Body, callDepth-1)
			}
			name := lexicon.ParseName(object.Name())
			isFormatting := object.Pkg() == nil || lexicon.ErrorFormattingPackages.Contains(object.Pkg().Path())
			return m.fields != nil && !isFormatting && (name.IsFailure() || name.Has(lexicon.SuccessFilterWords))
		}
		return false
	})
}

// accountsForFailure reports whether a branch of g other than the guarded one counts, collects or returns something.
func (m *failureModel) accountsForFailure(g guard) bool {
	for cursor := range g.statement.Preorder((*ast.IncDecStmt)(nil), (*ast.AssignStmt)(nil), (*ast.ReturnStmt)(nil), (*ast.ExprStmt)(nil), (*ast.SendStmt)(nil)) {
		kind := cursor.ParentEdgeKind()
		if g.taken.Valid() && g.taken.Contains(cursor) || kind == edge.IfStmt_Init || kind == edge.SwitchStmt_Init {
			continue
		}
		switch node := cursor.Node().(type) {
		case *ast.ExprStmt:
			if call := m.index.CallOf(node.X); call == nil || !m.model.IsLogCall(call) && goast.LastName(call.Expr) != "WriteString" {
				return true
			}
		case *ast.ReturnStmt:
			if len(node.Results) > 0 {
				return true
			}
		case *ast.AssignStmt, *ast.IncDecStmt:
			if slices.ContainsFunc(m.index.WritesIn(cursor), func(write *codeindex.Write) bool { return m.showsFailure(write, g) }) {
				return true
			}
		default:
			return true
		}
	}
	return false
}

// showsFailure reports whether write, in a branch of g, leaves a trace of the failure in the summary of all results.
func (m *failureModel) showsFailure(write *codeindex.Write, g guard) bool {
	name := evalmodel.NameOf(write.Target)
	switch {
	case write.Kind == codeindex.Update: // a counter of failed or of all cases also counts others
		counter := m.model.ResolveContainer(write.Target)
		return name.IsFailure() || counter == nil || !slices.ContainsFunc(write.Function.Writes(), func(other *codeindex.Write) bool {
			return other.Kind == codeindex.Update && m.model.ResolveContainer(other.Target) == counter && !g.statement.Contains(other.Cursor) && m.findTestedError(other.Cursor) == nil
		})
	case write.Literal != nil, m.isDeclaredInLoop(write):
		return false
	case write.Value != nil && goast.LastName(write.Value) == "append":
		return m.isFailureCounter(write) || !evalmodel.HasScores(codec.Core(m.info.TypeOf(write.Value)))
	}
	return !name.Has(lexicon.PassWords)
}

// isDeclaredInLoop distinguishes the result of one iteration from the summary of all.
func (m *failureModel) isDeclaredInLoop(write *codeindex.Write) bool {
	variable := m.index.RootVariable(write.Target)
	for loop := range write.Cursor.Enclosing((*ast.RangeStmt)(nil), (*ast.ForStmt)(nil)) {
		if variable != nil && variable.Pos() > loop.Node().Pos() {
			return true
		}
	}
	return false
}

// extendToRecordsIn returns a model that also has the failure fields that statement sets.
func (m *failureModel) extendToRecordsIn(statement inspector.Cursor) *failureModel {
	extended := *m
	for _, write := range m.index.WritesIn(statement) {
		if write.Field != nil && evalmodel.IsFailureField(write.Field) {
			extended.fields = append(slices.Clip(extended.fields), write.Field)
		}
	}
	return &extended
}

// countsFailures reports whether function tests for a failure, and counts, collects or returns it.
func (m *failureModel) countsFailures(function *codeindex.Function) bool {
	returnsErrorCount := evalmodel.HasBasicInfo(evalmodel.ValueType(function.Signature), types.IsInteger) && lexicon.ErrorCountWords.MatchesAnyWord(function.Name)
	for statement := range function.Cursor.Preorder((*ast.IfStmt)(nil), (*ast.SwitchStmt)(nil)) {
		testsFailure := slices.ContainsFunc(listConditions(statement, inspector.Cursor{}), func(g guard) bool { return g.condition != m.passTest && m.readsFailure(g.condition) })
		if testsFailure && slices.ContainsFunc(m.index.WritesIn(statement), func(write *codeindex.Write) bool {
			return m.isFailureCounter(write) || isScoredCounter(write) || write.Kind == codeindex.Update && returnsErrorCount
		}) {
			return true
		}
	}
	// As in counts[r.Status]++.
	return slices.ContainsFunc(function.Writes(), func(write *codeindex.Write) bool {
		return write.Kind == codeindex.Update && m.readsFailure(write.Target)
	})
}

func (m *failureModel) isFailureCounter(write *codeindex.Write) bool {
	name := evalmodel.NameOf(write.Target)
	isAppend := write.Value != nil && goast.LastName(write.Value) == "append"
	return (write.Kind == codeindex.Update || isAppend) && (name.IsFailure() || name.Has(lexicon.FailureCounterNouns) || name.HasWord("failure") && name.HasWord("count"))
}

// isScoredCounter reports whether write increments an exported field such as Scored.
func isScoredCounter(write *codeindex.Write) bool {
	return write.Kind == codeindex.Update && write.Value == nil && write.Field != nil && write.Field.Exported() && lexicon.ScoredFlagWords.MatchesAnyWord(write.Field.Name())
}

// isCountedInPackage reports whether a function of the package that isRelevant accepts counts the failures.
func (m *failureModel) isCountedInPackage(isRelevant func(*codeindex.Function) bool) bool {
	var candidates []*codeindex.Function
	for _, field := range m.fields {
		for _, read := range m.index.ReadsOf(field) {
			if function := read.Function.Outermost(); function != nil && !slices.Contains(candidates, function) {
				candidates = append(candidates, function)
			}
		}
	}
	for _, function := range candidates {
		if evalmodel.HasBasicInfo(evalmodel.ValueType(function.Signature), types.IsBoolean) { // a predicate such as IsOK
			candidates = append(candidates, m.index.CallersOf(function)...)
		}
	}
	return slices.ContainsFunc(candidates, func(function *codeindex.Function) bool { return isRelevant(function) && m.countsFailures(function) })
}

// isCountedNear reports whether the failures are counted by a method, by a function that the package calls, or by a caller of
// function. Any other function is an alternative to it, which shows no count beside its aggregate.
func (m *failureModel) isCountedNear(function *codeindex.Function) bool {
	return m.isCountedInPackage(func(other *codeindex.Function) bool {
		return other == function || other.ReceiverType() != nil || other.Name == "main" || m.index.CallersOf(other) != nil || slices.Contains(m.index.CallersOf(function), other)
	})
}

func (c *checker) collectCountedRecords() {
	isVisited := map[*types.Named]bool{nil: true}
	for _, read := range c.index.FieldReads() {
		record := symbol.Named(c.info.TypeOf(read.Expr.X))
		if isVisited[record] {
			continue
		}
		isVisited[record] = true
		if m := c.newFailureModel([]*types.Named{record}); m.fields != nil && evalmodel.HasScores(record) && m.isCountedInPackage(func(*codeindex.Function) bool { return true }) {
			c.CountedRecords = append(c.CountedRecords, c.symbols.Key(record.Origin().Obj()))
		}
	}
}

// findFilter returns the function that removes the failures from the list or record in
// variable before the aggregate sees it, or nil. variable may be nil.
func (m *failureModel) findFilter(variable *types.Var, visited map[*types.Var]bool) *codeindex.Function {
	if variable == nil || visited[variable] {
		return nil
	}
	visited[variable] = true
	var sources []inspector.Cursor
	for _, use := range m.index.UsesOf(variable) {
		if statement, ok := findAssignmentTo(use); ok {
			sources = append(sources, statement)
		}
	}
	for _, write := range m.index.WritesTo(variable) {
		if write.Value != nil {
			value, _ := write.Cursor.FindNode(write.Value)
			sources = append(sources, value)
		}
	}
	sources = append(sources, m.model.ListArguments(variable)...)
	for _, source := range sources {
		function := m.index.EnclosingFunction(source)
		if function != nil && (m.callsFilter(source) || slices.ContainsFunc(listGuards(source), func(g guard) bool { return m.readsFailure(g.condition) })) {
			return function.Outermost()
		}
		if expr, ok := source.Node().(ast.Expr); ok {
			if filter := m.findFilter(m.model.ResolveContainer(expr), visited); filter != nil {
				return filter
			}
		}
	}
	return nil
}

// findAssignmentTo returns the statement that assigns an element of the list at use, if there is one.
func findAssignmentTo(use inspector.Cursor) (inspector.Cursor, bool) {
	if use.ParentEdgeKind() == edge.SelectorExpr_Sel {
		use = use.Parent()
	}
	if use.ParentEdgeKind() != edge.IndexExpr_X || use.Parent().ParentEdgeKind() != edge.AssignStmt_Lhs {
		return inspector.Cursor{}, false
	}
	return use.Parent().Parent(), true
}

// callsFilter reports whether source has a call that takes a list, returns a list of the same type, and reads the failures.
func (m *failureModel) callsFilter(source inspector.Cursor) bool {
	return slices.ContainsFunc(m.index.CallsIn(source), func(call *codeindex.Call) bool {
		result := evalmodel.ValueType(call.Signature)
		takesList := slices.ContainsFunc(append([]ast.Expr{call.Receiver()}, call.Expr.Args...), func(operand ast.Expr) bool {
			return operand != nil && m.info.TypeOf(operand) != nil && result != nil && types.Identical(codec.Core(m.info.TypeOf(operand)), codec.Core(result))
		})
		return takesList && isList(result) && goast.LastName(call.Expr) != "append" && m.readsFailure(call.Expr)
	})
}
