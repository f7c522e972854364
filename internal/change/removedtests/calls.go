package removedtests

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A function is one whose body is in the test files.
type function struct {
	receiver      *ast.FieldList
	receiverValue value
	typ           *ast.FuncType
	body          *ast.BlockStmt
	scope         *scope
}

func newFunction(fn *ast.FuncDecl, s *scope) *function {
	if fn.Body == nil {
		return nil
	}
	return &function{receiver: fn.Recv, typ: fn.Type, body: fn.Body, scope: s}
}

// newChild returns an interpreter at the start of t. The caller must copy its step count back.
func (in *interpreter) newChild(t *test) *interpreter {
	return &interpreter{pkg: in.pkg, current: t, active: in.active, steps: in.steps, depth: in.depth}
}

// runTest interprets fn, the body of t, and records whether t is disabled.
func (in *interpreter) runTest(t *test, fn value) {
	if fn.function == nil {
		return
	}
	inner := in.newChild(t)
	receiver := fn.function.receiverValue
	receiver.isTestHandle = receiver.isTestHandle || t.testifySuite != ""
	inner.callFunction(fn.function, receiver, nil, nil)
	in.steps = inner.steps
	switch {
	case t.disabledReason != "":
	case inner.hasSkipped:
		t.disabledReason = reasonSkipped
	case inner.checkCount == 0 || returnsEarly(fn.function.body):
		t.disabledReason = reasonReturnsEarly
	}
}

func returnsEarly(body *ast.BlockStmt) bool {
	i := slices.IndexFunc(body.List, func(stmt ast.Stmt) bool {
		_, returns := stmt.(*ast.ReturnStmt)
		return returns
	})
	return i >= 0 && i < len(body.List)-1
}

// callFunction interprets the body of fn and returns its result, if it has exactly one.
func (in *interpreter) callFunction(fn *function, receiver value, args []value, site *ast.CallExpr) value {
	if in.active[fn.body] || in.depth > maxDepth {
		return value{}
	}
	s := fn.scope.newChild()
	if fn.receiver.NumFields() > 0 && len(fn.receiver.List[0].Names) > 0 {
		s.bind(fn.receiver.List[0].Names[0].Name, binding{value: receiver})
	}
	in.bindParameters(fn, s, args, site)

	outer, uncertain := in.controlFlow, in.uncertain
	in.controlFlow, in.uncertain = controlFlow{}, uncertain || outer.mayHaveExited
	in.active[fn.body] = true
	in.depth++
	in.execBlock(fn.body.List, s)
	in.depth--
	delete(in.active, fn.body)
	results := in.results
	in.controlFlow, in.uncertain = outer, uncertain
	if len(results) != 1 {
		return value{}
	}
	return results[0]
}

func (in *interpreter) bindParameters(fn *function, s *scope, args []value, site *ast.CallExpr) {
	var o *origin
	if site != nil {
		o = &origin{body: body{code: site, isRow: true}}
	}
	i := 0
	for _, field := range fn.typ.Params.List {
		_, variadic := field.Type.(*ast.Ellipsis)
		for _, name := range field.Names {
			var arg value
			switch {
			case variadic && site != nil && !site.Ellipsis.IsValid():
				for j := i; j < len(args); j++ {
					arg.appended = append(arg.appended, newRow(site.Args[j], value{}, args[j]))
				}
			case i < len(args):
				arg = args[i].withOrigin(o)
			}
			arg.isTestHandle = arg.isTestHandle || isTestHandleType(field.Type)
			s.bind(name.Name, binding{value: arg})
			i++
		}
		if len(field.Names) == 0 {
			i++
		}
	}
	if fn.typ.Results != nil {
		for _, field := range fn.typ.Results.List {
			for _, name := range field.Names {
				s.bind(name.Name, binding{variable: true})
			}
		}
	}
}

func (in *interpreter) evalCall(call *ast.CallExpr, s *scope) value {
	if in.evalGinkgoCall(call, s) {
		return value{}
	}
	var receiver, callee value
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		receiver = in.eval(selector.X, s)
		callee = in.evalSelector(receiver, selector.Sel.Name)
	} else {
		callee = in.eval(call.Fun, s)
	}
	args := make([]value, len(call.Args))
	for i, arg := range call.Args {
		args[i] = in.eval(arg, s)
	}

	if in.main.usesM || in.main.deferDepth > 0 {
		in.trackExitCode(call, receiver, args)
	}
	name := goast.BaseName(call.Fun)
	switch {
	case receiver.isTestHandle && lexicon.TestBookkeepingMethods.Contains(name):
		return value{}
	case receiver.isTestHandle && name == "T":
		return value{isTestHandle: true}
	case receiver.isTestHandle && lexicon.TestSkipMethods.Contains(name):
		in.hasSkipped = in.hasSkipped || in.isCertain()
		return value{}
	}
	in.countCheck()
	switch {
	case name == "Run" && len(args) == 2 && (receiver.isTestHandle || args[1].function != nil && takesTestHandle(args[1].function.typ)):
		in.addSubtest(call, args[0], args[1])
	case name == "Fuzz" && receiver.isTestHandle && len(args) == 1 && args[0].function != nil:
		in.callFunction(args[0].function, value{}, nil, nil)
	case callee.function != nil:
		return in.callFunction(callee.function, callee.function.receiverValue, args, call)
	case name == "New" && len(args) == 1 && args[0].isTestHandle: // an assertion library's wrapper
		return value{isTestHandle: true}
	case types.ExprString(call.Fun) == "os.Exit":
		in.markExit()
	default:
		in.evalExternalCall(call, args)
		return in.evalKnownFunction(call, callee, args)
	}
	return value{}
}

// addSubtest records a call of t.Run. If the name is unknown, its subtests are added to its parent.
func (in *interpreter) addSubtest(call *ast.CallExpr, name, fn value) {
	label, known := name.asName()
	t := &test{kind: kindSubtest, name: label, pos: call.Pos(), body: body{code: call.Args[1]}}
	if fn.function != nil {
		t.body.code = fn.function.body
	}
	t.applyOrigin(name)
	in.runTest(t, fn)
	if known && label != "" {
		in.addChild(t)
		return
	}
	for _, child := range t.children {
		in.addChild(child)
	}
	if t.disabledReason != "" { // the current row, if there is one, is then disabled
		in.checkCount--
	}
}

// applyOrigin makes t the table row, or the helper's call, that its name came from.
func (t *test) applyOrigin(name value) {
	o := name.origin
	if _, known := name.asName(); !known || o == nil {
		return
	}
	o.named = true
	t.body, t.pos = o.body, o.body.code.Pos()
	if o.isRow {
		t.kind = kindRow
	} else {
		t.body.label = findLabelArgument(o.body.code.(*ast.CallExpr), t.name)
	}
}

func findLabelArgument(call *ast.CallExpr, label string) ast.Expr {
	for _, arg := range call.Args {
		if literal, ok := arg.(*ast.BasicLit); ok && strings.Trim(literal.Value, "\"`") == label {
			return arg
		}
	}
	return nil
}

func (in *interpreter) addChild(t *test) {
	if in.unreachable && t.disabledReason == "" {
		t.disabledReason = reasonUnreachable
	}
	t.parent = in.current
	in.current.children = append(in.current.children, t)
}

// addRow records a row that is not a subtest, if it has a name.
func (in *interpreter) addRow(r row) *test {
	t := &test{kind: kindRow, name: in.evalRowLabel(r), pos: r.body.code.Pos(), body: r.body}
	if t.name == "" {
		return nil
	}
	in.addChild(t)
	return t
}

// evalExternalCall assumes that a function of another package calls its function arguments and, if it also
// receives the test handle, runs the cases that it receives.
func (in *interpreter) evalExternalCall(call *ast.CallExpr, args []value) {
	receivesTestHandle := slices.ContainsFunc(args, func(arg value) bool { return arg.isTestHandle })
	for i, arg := range args {
		_, inline := call.Args[i].(*ast.FuncLit)
		switch {
		case arg.function != nil && takesTestHandle(arg.function.typ) && i > 0 && receivesTestHandle && args[i-1].constant != nil:
			in.addSubtest(&ast.CallExpr{Fun: call.Fun, Args: call.Args[i-1:]}, args[i-1], arg)
		case arg.function != nil && (inline || takesTestHandle(arg.function.typ)):
			in.execConditionally(func() { in.callFunction(arg.function, arg.function.receiverValue, nil, nil) })
		case receivesTestHandle && arg.literal != nil:
			if list, ok := arg.literal.scope.resolveType(arg.literal.typ).(*ast.ArrayType); ok && caseType.MatchString(goast.BaseName(list.Elt)) {
				for _, r := range in.evalRows(arg) {
					in.addRow(r)
				}
			}
		}
	}
}
