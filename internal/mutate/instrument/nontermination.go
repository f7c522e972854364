package instrument

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
)

// FindInfiniteLoop returns the line of a loop around m that provably does not end once m has executed:
// under m it has no exit, and its condition is constant or its counter moves away from the bound.
func FindInfiniteLoop(m *mutant.Mutant) (line int, ok bool) {
	if len(m.Switches) != 1 {
		return 0, false
	}
	for cursor := range m.Cursor.Enclosing((*ast.ForStmt)(nil), (*ast.FuncLit)(nil)) {
		loop, isLoop := cursor.Node().(*ast.ForStmt)
		if !isLoop {
			break
		}
		l := mutatedLoop{file: m.File, mutant: m, cursor: cursor, loop: loop, removed: findRemovedNode(m)}
		if l.isInfinite() {
			return m.File.Line(loop.Pos()), true
		}
	}
	return 0, false
}

// findRemovedNode returns the statement or the branch that never executes under m, or nil.
func findRemovedNode(m *mutant.Mutant) ast.Node {
	switch {
	case m.Operator == mutant.RemoveStatement:
		return m.Cursor.Node()
	case m.Operator != mutant.ForceCondition || m.Cursor.ParentEdgeKind() != edge.IfStmt_Cond:
		return nil
	case m.DisplayText == "false":
		return m.Cursor.Parent().Node().(*ast.IfStmt).Body
	case m.DisplayText == "true":
		return m.Cursor.Parent().Node().(*ast.IfStmt).Else
	}
	return nil
}

// A mutatedLoop is a loop of the original source, read as if one mutant were applied.
type mutatedLoop struct {
	file    *load.File
	mutant  *mutant.Mutant
	cursor  inspector.Cursor
	loop    *ast.ForStmt
	removed ast.Node
	writes  []loopWrite
}

type loopWrite struct {
	target ast.Expr
	// direction is 1 or -1 if the write adds or subtracts a small constant, and otherwise 0.
	direction int
}

func (l *mutatedLoop) isInfinite() bool {
	// A mutant in the header may execute although the body does not.
	isInHeader := l.mutant.Pos < l.loop.Body.Pos() && (l.loop.Post == nil || l.mutant.Pos < l.loop.Post.Pos())
	// Any other operator may introduce a write, a call or an exit.
	isModelled := slices.Contains([]mutant.Operator{mutant.RemoveStatement, mutant.ForceCondition, mutant.Increment, mutant.Arithmetic}, l.mutant.Operator)
	if isInHeader || !isModelled {
		return false
	}
	mayExit := false
	l.cursor.Inspect(nil, func(cursor inspector.Cursor) bool {
		if node := cursor.Node(); node == l.removed || node == l.loop.Init {
			return false
		}
		mayExit = mayExit || l.mayExit(cursor)
		l.recordWrites(cursor.Node())
		return true
	})
	return !mayExit && (l.loop.Cond == nil || l.staysTrue(l.loop.Cond))
}

// inertPackages have functions that call no code of the user's, unless they are given a function.
var inertPackages = []string{"bytes", "math", "math/bits", "strconv", "strings", "unicode", "unicode/utf8"}

// mayExit reports whether the node may leave the loop, or run code that changes the loop's condition.
func (l *mutatedLoop) mayExit(cursor inspector.Cursor) bool {
	switch node := cursor.Node().(type) {
	case *ast.ReturnStmt, *ast.FuncLit, *ast.SelectStmt, *ast.SendStmt:
		return true
	case *ast.UnaryExpr:
		return node.Op == token.ARROW
	case *ast.RangeStmt:
		switch l.file.TypeOf(node.X).Underlying().(type) {
		case *types.Basic, *types.Slice, *types.Array, *types.Map:
			return node.Tok == token.ASSIGN
		}
		return true
	case *ast.BranchStmt:
		for target := range cursor.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.SwitchStmt)(nil), (*ast.TypeSwitchStmt)(nil)) {
			return node.Label != nil || node.Tok == token.BREAK && target == l.cursor
		}
	case *ast.CallExpr:
		if name := l.file.BuiltinName(node); name != "" || l.file.IsType(node.Fun) {
			return name == "panic" || name == "copy" || name == "clear"
		}
		packagePath, _ := l.file.CalleeName(node)
		return !slices.Contains(inertPackages, packagePath) || slices.ContainsFunc(node.Args, func(arg ast.Expr) bool {
			_, isFunction := l.file.TypeOf(arg).Underlying().(*types.Signature)
			return isFunction || types.IsInterface(l.file.TypeOf(arg))
		})
	}
	return false
}

func (l *mutatedLoop) recordWrites(node ast.Node) {
	directions := map[string]int{"++": 1, "--": -1, "+=": 1, "-=": -1}
	getDirection := func(operator token.Token, position token.Pos) int {
		if l.mutant.Pos == position {
			return directions[l.mutant.DisplayText]
		}
		return directions[operator.String()]
	}
	switch node := node.(type) {
	case *ast.IncDecStmt:
		l.writes = append(l.writes, loopWrite{node.X, getDirection(node.Tok, node.TokPos)})
	case *ast.AssignStmt:
		direction := 0
		if l.isSmallPositive(node.Rhs[0]) {
			direction = getDirection(node.Tok, node.TokPos)
		}
		for _, target := range node.Lhs {
			l.writes = append(l.writes, loopWrite{target, direction})
		}
	}
}

// isSmallPositive reports whether expr is an unmutated constant that cannot overflow a 64-bit counter in any feasible time.
func (l *mutatedLoop) isSmallPositive(expr ast.Expr) bool {
	value := l.file.ConstantValue(expr)
	if value == nil || expr.Pos() <= l.mutant.Pos && l.mutant.Pos < expr.End() {
		return false
	}
	step, isExact := constant.Int64Val(constant.ToInt(value))
	return isExact && 0 < step && step <= 1<<10
}

// staysTrue reports whether no iteration can change condition from true to false.
func (l *mutatedLoop) staysTrue(condition ast.Expr) bool {
	binary, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	if !ok {
		return l.movesOnly(condition, 0)
	}
	switch binary.Op {
	case token.LAND, token.LOR:
		return l.staysTrue(binary.X) && l.staysTrue(binary.Y)
	case token.LSS, token.LEQ:
		return l.movesOnly(binary.X, -1) && l.movesOnly(binary.Y, 1)
	case token.GTR, token.GEQ:
		return l.movesOnly(binary.X, 1) && l.movesOnly(binary.Y, -1)
	}
	return l.movesOnly(condition, 0)
}

// movesOnly reports whether expr is constant in the loop, or is a counter that moves only in a nonzero direction.
func (l *mutatedLoop) movesOnly(expr ast.Expr, direction int) bool {
	if l.file.IsConstant(expr) {
		return true
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BinaryExpr:
		return l.movesOnly(expr.X, 0) && l.movesOnly(expr.Y, 0)
	case *ast.UnaryExpr:
		return l.movesOnly(expr.X, 0)
	case *ast.CallExpr:
		if l.file.BuiltinName(expr) != "len" {
			return false
		}
		_, isSlice := l.file.TypeOf(expr.Args[0]).Underlying().(*types.Slice)
		return (isSlice || load.HasBasicInfo(l.file.TypeOf(expr.Args[0]), types.IsString)) && l.movesOnly(expr.Args[0], 0)
	case *ast.SelectorExpr:
		return l.movesOnly(expr.X, 0) && l.isWrittenOnly(expr, direction)
	case *ast.Ident:
		return l.isWrittenOnly(expr, direction)
	}
	return false
}

// isWrittenOnly is movesOnly for a variable or a field.
func (l *mutatedLoop) isWrittenOnly(variable ast.Expr, direction int) bool {
	basic, _ := l.file.TypeOf(variable).(*types.Basic)
	isWideCounter := basic != nil && (basic.Kind() == types.Int || basic.Kind() == types.Int64)
	return !slices.ContainsFunc(l.writes, func(write loopWrite) bool {
		if types.ExprString(write.target) == types.ExprString(variable) {
			return !isWideCounter || direction == 0 || write.direction != direction
		}
		return l.mayAlias(write.target, variable)
	})
}

// mayAlias reports whether a write to target may change variable, which is written differently.
func (l *mutatedLoop) mayAlias(target, variable ast.Expr) bool {
	targetType := l.file.TypeOf(target)
	if targetType == nil {
		return false // the blank identifier
	}
	_, isStruct := targetType.Underlying().(*types.Struct)
	_, isArray := targetType.Underlying().(*types.Array)
	_, isPlainVariable := variable.(*ast.Ident)
	switch target := ast.Unparen(target).(type) {
	case *ast.Ident:
		return isStruct && !isPlainVariable || target.Name == types.ExprString(variable)
	case *ast.SelectorExpr:
		field, isField := variable.(*ast.SelectorExpr)
		return isField && (isStruct || isArray || target.Sel.Name == field.Sel.Name)
	case *ast.IndexExpr:
		return isStruct && !isPlainVariable
	}
	return true
}
