package removedtests

import (
	"go/ast"
	"go/token"

	"github.com/evalvet/evalvet/internal/goast"
)

// These bound the work on one test, far above what real tests need.
const (
	maxSteps = 10_000_000
	maxDepth = 24
)

// An interpreter abstractly interprets one test, as far as constants, tables and the helpers in test files
// determine its behavior. Pattern matching on t.Run calls would miss tables and skips that are referenced by
// name.
type interpreter struct {
	pkg     *testPackage
	current *test
	// controlFlow is the state of the innermost function or loop body.
	controlFlow
	// hasSkipped is set once the current test has certainly skipped.
	hasSkipped bool
	// checkCount counts the calls and comparisons that the test may have executed, except logging.
	checkCount int
	// unreachable and uncertain say whether the current statement never runs, or runs conditionally.
	unreachable, uncertain bool
	main                   mainState

	active       map[*ast.BlockStmt]bool
	steps, depth int
}

type controlFlow struct {
	// exited is set once a return or a branch is certainly taken, and mayHaveExited once one may be.
	exited, mayHaveExited bool
	// mayHaveReturned stays set after the loop in which it is set.
	mayHaveReturned bool
	results         []value
}

func newInterpreter(pkg *testPackage) *interpreter {
	return &interpreter{pkg: pkg, active: map[*ast.BlockStmt]bool{}}
}

// isCertain reports whether the current statement runs whenever the current test does.
func (in *interpreter) isCertain() bool { return !in.unreachable && !in.uncertain && !in.mayHaveExited }

// consumeStep reports whether the step limit allows one more step.
func (in *interpreter) consumeStep() bool {
	in.steps++
	return in.steps <= maxSteps
}

func (in *interpreter) execBlock(list []ast.Stmt, s *scope) {
	s = s.newChild()
	wasUnreachable := in.unreachable
	for _, stmt := range list {
		in.unreachable = in.unreachable || in.exited || in.hasSkipped
		in.execStatement(stmt, s)
	}
	in.unreachable = wasUnreachable
}

func (in *interpreter) execStatement(stmt ast.Stmt, s *scope) {
	if !in.consumeStep() {
		return
	}
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		in.main.unusedCall = stmt.X
		in.eval(stmt.X, s)
	case *ast.AssignStmt:
		in.execAssign(stmt, s)
	case *ast.DeclStmt:
		if decl, ok := stmt.Decl.(*ast.GenDecl); ok {
			forEachName(decl, func(name string, initial, typ ast.Expr) {
				s.bind(name, binding{value: in.eval(initial, s), typ: typ, variable: decl.Tok == token.VAR})
			})
		}
	case *ast.BlockStmt:
		in.execBlock(stmt.List, s)
	case *ast.LabeledStmt:
		in.execStatement(stmt.Stmt, s)
	case *ast.IfStmt:
		in.execIf(stmt, s.newChild())
	case *ast.RangeStmt:
		in.execRange(stmt, s)
	case *ast.ForStmt:
		s = s.newChild()
		in.execStatement(stmt.Init, s)
		in.execConditionally(func() { in.execLoopBody(stmt.Body, s) })
	case *ast.SwitchStmt:
		s = s.newChild()
		in.execStatement(stmt.Init, s)
		in.eval(stmt.Tag, s)
		in.execBlock(stmt.Body.List, s)
	case *ast.TypeSwitchStmt:
		in.execBlock(stmt.Body.List, s)
	case *ast.SelectStmt:
		in.execBlock(stmt.Body.List, s)
	case *ast.CaseClause:
		in.execConditionally(func() { in.execBlock(stmt.Body, s) })
	case *ast.CommClause:
		in.execConditionally(func() { in.execBlock(stmt.Body, s) })
	case *ast.GoStmt:
		in.execConditionally(func() { in.eval(stmt.Call, s) })
	case *ast.DeferStmt:
		in.main.deferDepth++
		in.execConditionally(func() { in.eval(stmt.Call, s) })
		in.main.deferDepth--
	case *ast.ReturnStmt:
		// If TestMain returns, the exit code is that of m.Run.
		in.main.mayFail = in.main.mayFail || in.main.hasRun && !in.unreachable && in.depth == 1
		for _, result := range stmt.Results {
			if v := in.eval(result, s); !in.unreachable {
				in.results = append(in.results, v)
			}
		}
		in.mayHaveReturned = in.mayHaveReturned || !in.unreachable
		in.markExit()
	case *ast.BranchStmt:
		if stmt.Tok == token.GOTO || stmt.Label != nil {
			in.mayHaveExited, in.mayHaveReturned = true, true
		} else {
			in.markExit()
		}
	}
}

func (in *interpreter) countCheck() {
	if !in.unreachable {
		in.checkCount++
	}
}

func (in *interpreter) markExit() {
	if !in.unreachable {
		in.exited, in.mayHaveExited = true, true
	}
}

// execConditionally interprets code that may or may not run.
func (in *interpreter) execConditionally(execute func()) {
	uncertain, exited := in.uncertain, in.exited
	in.uncertain = true
	execute()
	in.uncertain, in.exited = uncertain, exited
}

// execUnreachable interprets code that does not run, to find the tests that it declares.
func (in *interpreter) execUnreachable(execute func()) {
	unreachable := in.unreachable
	in.unreachable = true
	execute()
	in.unreachable = unreachable
}

func (in *interpreter) execIf(stmt *ast.IfStmt, s *scope) {
	in.execStatement(stmt.Init, s)
	then, otherwise := func() { in.execBlock(stmt.Body.List, s) }, func() { in.execStatement(stmt.Else, s) }
	switch isTrue, certain := in.eval(stmt.Cond, s).asBool(); {
	case !certain:
		in.countCheck()
		in.execConditionally(then)
		in.execConditionally(otherwise)
	case isTrue:
		in.execUnreachable(otherwise)
		then()
	default:
		in.execUnreachable(then)
		otherwise()
	}
}

func (in *interpreter) execAssign(stmt *ast.AssignStmt, s *scope) {
	if goast.BaseName(stmt.Lhs[0]) == "_" {
		in.main.unusedCall = stmt.Rhs[0]
	}
	values := make([]value, max(len(stmt.Lhs), len(stmt.Rhs)))
	for i, expr := range stmt.Rhs {
		values[i] = in.eval(expr, s)
	}
	for i, target := range stmt.Lhs {
		switch target := target.(type) {
		case *ast.Ident:
			if stmt.Tok == token.DEFINE {
				s.bind(target.Name, binding{value: values[i], variable: true})
			} else if b := in.findLocal(target, s); b != nil && !in.unreachable {
				b.value = values[i]
				if in.main.hasRun && in.uncertain { // it may still be the result of m.Run
					b.value = value{}
				}
			}
		case *ast.IndexExpr:
			table := in.findLocal(target.X, s)
			if table == nil || len(stmt.Rhs) != len(stmt.Lhs) {
				continue
			}
			if key := in.eval(target.Index, s); key.constant != nil {
				entry := &ast.KeyValueExpr{Key: target.Index, Value: stmt.Rhs[i]}
				table.value.appended = append(table.value.appended, newRow(entry, key, values[i]))
			}
		}
	}
}

// findLocal returns the binding of expr if it names a local variable. Package-level
// bindings are shared between tests, so assignments to them are not tracked.
func (in *interpreter) findLocal(expr ast.Expr, s *scope) *binding {
	name, ok := expr.(*ast.Ident)
	if !ok || s.find(name.Name) == in.pkg.scope.find(name.Name) {
		return nil
	}
	return s.find(name.Name)
}

// execRange interprets the body of stmt once for each row of its table.
func (in *interpreter) execRange(stmt *ast.RangeStmt, s *scope) {
	iterate := func(key, element value) {
		inner := s.newChild()
		for i, variable := range []ast.Expr{stmt.Key, stmt.Value} {
			if name, ok := variable.(*ast.Ident); ok {
				inner.bind(name.Name, binding{value: [...]value{key, element}[i]})
			}
		}
		in.execConditionally(func() { in.execLoopBody(stmt.Body, inner) })
	}
	rows := in.evalRows(in.eval(stmt.X, s))
	if len(rows) == 0 {
		iterate(value{}, value{})
	}
	for _, r := range rows {
		o := &origin{isRow: true, body: r.body}
		key, element := r.key, r.value
		key.origin, element.origin = o, o
		key.element = &element
		checkCount, childCount := in.checkCount, len(in.current.children)
		iterate(key, element)
		if o.named || !r.isCase() || !usesTestHandle(stmt.Body, s) {
			continue
		}
		checkedNothing := checkCount == in.checkCount && childCount == len(in.current.children)
		t := in.addRow(r)
		if t != nil && t.disabledReason == "" && checkedNothing {
			t.disabledReason = reasonSkipped
		}
	}
}

func (in *interpreter) execLoopBody(body *ast.BlockStmt, s *scope) {
	exited, mayHaveExited := in.exited, in.mayHaveExited
	in.execBlock(body.List, s)
	in.exited, in.mayHaveExited = exited, mayHaveExited || in.mayHaveReturned
}

// usesTestHandle distinguishes a loop that checks its rows from one that only sets them up.
func usesTestHandle(body *ast.BlockStmt, s *scope) bool {
	for node := range ast.Preorder(body) {
		if name, ok := node.(*ast.Ident); ok {
			if b := s.find(name.Name); b != nil && b.value.isTestHandle {
				return true
			}
		}
	}
	return false
}
