package judgeerror

// This file checks the loops that pair each graded item with its verdict, by key or by a search.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/go/ast/astutil"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
)

// itemVerdicts describes where a package holds the verdicts of a reply that has one for each item.
type itemVerdicts struct {
	// elementTypes are the records in the lists and maps that replies are decoded into.
	elementTypes []types.Type
	// resultFields are the maps of records in the results of judges.
	resultFields []*types.Var
}

// checkUnmatchedItems reports the loops that score an item although the reply has no verdict for it.
func (c *checker) checkUnmatchedItems() {
	verdicts := c.findItemVerdicts()
	if len(verdicts.elementTypes) == 0 {
		return
	}
	var first ast.Node // one validation is the fix for all loops
	for _, function := range c.index.Functions() {
		for cursor := range function.Cursor.Preorder((*ast.RangeStmt)(nil), (*ast.IndexExpr)(nil), (*ast.IfStmt)(nil)) {
			var isScored, isRejected bool
			switch node := cursor.Node().(type) {
			case *ast.RangeStmt:
				if c.holdsItemVerdicts(verdicts, node.X) {
					isScored, isRejected = c.classifySearch(verdicts, cursor)
				}
			case *ast.IndexExpr:
				if evalmodel.IsMap(c.info.TypeOf(node.X)) && c.holdsItemVerdicts(verdicts, node.X) {
					isScored, isRejected = c.classifyLookup(verdicts, cursor)
				}
			case *ast.IfStmt:
				isRejected = c.comparesItemCount(verdicts, node.Cond) && c.traceBranch(cursor).isHandled()
			}
			if isRejected {
				return // one validation covers every later use of the reply
			}
			if isScored && first == nil && c.model.IsMeasurement(function) && !c.hasFindingIn(c.findItemLoop(verdicts, cursor)) {
				first = cursor.Node()
			}
		}
	}
	if first != nil && !omissionTopic.IsStatedAt(c.index, first) {
		c.reportAt(checkMissing, first, "an item that the judge's reply leaves out or renames has no verdict, and changes the score with no error; %s", countAdvice)
	}
}

func (c *checker) findItemVerdicts() (verdicts itemVerdicts) {
	for _, function := range c.index.Functions() {
		if !c.model.HasReply(function) {
			continue
		}
		for _, call := range function.Calls() {
			decode, ok := c.model.DecodeOf(call)
			if !ok || !c.model.UsesReply(call.Expr) && !c.model.IsJudgeCall(call) {
				continue
			}
			verdicts.addElementType(decode.Type)
			for _, field := range evalmodel.ListFields(codec.Core(decode.Type)) {
				verdicts.addElementType(field.Type())
			}
		}
		if value := evalmodel.ValueType(function.Signature); value != nil && function.Object != nil && c.model.IsJudge(function.Object) {
			for _, field := range evalmodel.ListFields(codec.Core(value)) {
				if evalmodel.IsMap(field.Type()) && findVerdictElement(field.Type()) != nil {
					verdicts.resultFields = append(verdicts.resultFields, field)
				}
			}
		}
	}
	return verdicts
}

func (v *itemVerdicts) addElementType(container types.Type) {
	if element := findVerdictElement(container); element != nil {
		v.elementTypes = append(v.elementTypes, element)
	}
}

// findVerdictElement returns the element type of container if that is a slice or a map of verdict records, or nil.
func findVerdictElement(container types.Type) types.Type {
	if evalmodel.IsUnresolved(container) {
		return nil
	}
	if pointer, ok := container.(*types.Pointer); ok {
		container = pointer.Elem()
	}
	switch container.Underlying().(type) {
	case *types.Slice, *types.Map:
		element := codec.Core(container)
		if codeindex.StructOf(element) != nil && (evalmodel.IsVerdictType(element) || slices.ContainsFunc(evalmodel.ListFields(element), evalmodel.IsRationaleField)) {
			return element
		}
	}
	return nil
}

// holdsItemVerdicts reports whether expr is a list or a map of the verdicts of one reply, or a map that is filled with their scores.
func (c *checker) holdsItemVerdicts(verdicts itemVerdicts, expr ast.Expr) bool {
	isElementType := func(t types.Type) bool {
		return t != nil && slices.ContainsFunc(verdicts.elementTypes, func(element types.Type) bool { return types.Identical(element, t) })
	}
	if isElementType(findVerdictElement(c.info.TypeOf(expr))) || slices.Contains(verdicts.resultFields, c.index.FieldOf(expr)) {
		return true
	}
	variable := c.index.VariableOf(expr)
	return variable != nil && evalmodel.IsMap(variable.Type()) && slices.ContainsFunc(c.index.UsesOf(variable), func(use inspector.Cursor) bool {
		if use.ParentEdgeKind() != edge.IndexExpr_X || use.Parent().ParentEdgeKind() != edge.AssignStmt_Lhs {
			return false
		}
		assignment := use.Parent().Parent().Node().(*ast.AssignStmt)
		score, ok := assignment.Rhs[0].(*ast.SelectorExpr)
		return ok && assignment.Tok == token.ASSIGN && evalmodel.IsScalar(c.info.TypeOf(score)) && c.info.TypeOf(score.X) != nil && isElementType(codec.Core(c.info.TypeOf(score.X)))
	})
}

// findItemLoop returns the innermost range statement around cursor, unless that ranges over the verdicts. The result may be invalid.
func (c *checker) findItemLoop(verdicts itemVerdicts, cursor inspector.Cursor) inspector.Cursor {
	for loop := range cursor.Parent().Enclosing((*ast.RangeStmt)(nil)) {
		if items := loop.Node().(*ast.RangeStmt).X; !c.holdsItemVerdicts(verdicts, items) && !c.model.IsJudgeText(items) {
			return loop
		}
		break
	}
	return inspector.Cursor{}
}

// usesLoopVariable reports whether node refers to the key or the value of loop, which may be invalid.
func (c *checker) usesLoopVariable(node ast.Node, loop inspector.Cursor) bool {
	if !loop.Valid() {
		return false
	}
	statement := loop.Node().(*ast.RangeStmt)
	return slices.ContainsFunc([]ast.Expr{statement.Key, statement.Value}, func(expr ast.Expr) bool {
		return c.index.VariableOf(expr) != nil && c.mentionsVariable(node, c.index.VariableOf(expr))
	})
}

// classifySearch reports what happens to an item for which the loop at search finds no verdict.
func (c *checker) classifySearch(verdicts itemVerdicts, search inspector.Cursor) (isScored, isRejected bool) {
	loop, body := c.findItemLoop(verdicts, search), search.Node().(*ast.RangeStmt).Body.List
	if len(body) != 1 {
		return false, false
	}
	match, ok := body[0].(*ast.IfStmt)
	if !ok || !c.usesLoopVariable(match.Cond, loop) || !c.usesLoopVariable(match.Cond, search) {
		return false, false
	}
	for next, ok := search.NextSibling(); ok; next, ok = next.NextSibling() {
		if _, isBranch := next.Node().(*ast.IfStmt); isBranch && c.traceBranch(next).isHandled() {
			return false, true
		}
	}
	setsFlag := slices.ContainsFunc(c.index.WritesIn(search), func(write *codeindex.Write) bool {
		return astutil.IsIdent(write.Value, "true") && !c.model.IsScoreTarget(write.Target) || write.Kind == codeindex.AddressOf
	})
	return !setsFlag && c.computesScore(search), false
}

// classifyLookup reports what happens to an item whose key is not in the map of lookup.
func (c *checker) classifyLookup(verdicts itemVerdicts, cursor inspector.Cursor) (isScored, isRejected bool) {
	lookup, loop := cursor.Node().(*ast.IndexExpr), c.findItemLoop(verdicts, cursor)
	if cursor.ParentEdgeKind() == edge.AssignStmt_Lhs || !c.usesLoopVariable(lookup.Index, loop) {
		return false, false
	}
	targets, values := goast.SplitAssignment(cursor.Parent().Node())
	if len(targets) <= len(values) {
		_, isPointer := c.info.TypeOf(lookup).(*types.Pointer)
		return !isPointer && !slices.ContainsFunc(c.index.UsesOf(c.model.ResolveContainer(lookup.X)), testsForKey) && c.computesScore(loop), false
	}
	uses := c.index.UsesOf(c.index.VariableOf(targets[1]))
	if len(uses) != 1 {
		return false, false
	}
	for branch := range uses[0].Enclosing((*ast.IfStmt)(nil)) {
		test := branch.Node().(*ast.IfStmt)
		if !branch.Child(test.Cond).Contains(uses[0]) {
			break
		}
		if uses[0].ParentEdgeKind() != edge.UnaryExpr_X {
			return test.Else == nil && !endsInJump(test.Body) && c.computesScore(branch), false
		}
		result := c.traceBranch(branch)
		isSkipped := len(test.Body.List) == 1 && endsInJump(test.Body)
		return (isSkipped || result.score != nil) && c.computesScore(loop), result.isHandled()
	}
	return false, false
}

// computesScore reports whether the code at root assigns a score or adds to one.
func (c *checker) computesScore(root inspector.Cursor) bool {
	return slices.ContainsFunc(c.index.WritesIn(root), func(write *codeindex.Write) bool {
		isLoopVariable := write.Kind == codeindex.RangeKey || write.Kind == codeindex.RangeValue
		return write.Target != nil && !isLoopVariable && (c.model.IsScoreTarget(write.Target) || write.Kind == codeindex.Update && c.model.IsScoreCounter(write.Target))
	})
}

// comparesItemCount reports whether condition compares the number of verdicts with a value that is not constant.
func (c *checker) comparesItemCount(verdicts itemVerdicts, condition ast.Expr) bool {
	isCount := func(expr ast.Expr) bool {
		return stripLen(expr) != expr && c.holdsItemVerdicts(verdicts, stripLen(expr))
	}
	for node := range ast.Preorder(condition) {
		if test, ok := node.(*ast.BinaryExpr); ok && !c.isConstant(test.X) && !c.isConstant(test.Y) && (isCount(test.X) || isCount(test.Y)) {
			return true
		}
	}
	return false
}
