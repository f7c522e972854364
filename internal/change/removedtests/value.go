package removedtests

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A value is the abstract value of an expression. The zero value means unknown.
type value struct {
	constant constant.Value
	// mutable marks a value that came through a variable, which may have been written since.
	mutable bool
	// omitted marks a field that a literal omits.
	omitted bool
	// symbol is a name that the test files do not declare, such as a constant of the code under test.
	symbol string

	function *function
	literal  *literal
	// appended are rows appended to literal, which may be nil.
	appended []row
	// element is the table entry for this value, if that is a loop's index or key.
	element *value

	isTestHandle, isTestingM bool
	origin                   *origin
}

// An origin is the table row or the helper's call that a value came from. A
// subtest that takes its name from there is that row or call.
type origin struct {
	isRow bool
	body  body
	// named is set once a subtest is named after it.
	named bool
}

// withOrigin records where v came from. A row takes precedence over a call that forwards it.
func (v value) withOrigin(o *origin) value {
	if v.origin == nil || o != nil && o.isRow && !v.origin.isRow {
		v.origin = o
	}
	return v
}

func newStringValue(s string) value { return value{constant: constant.MakeString(s)} }

// asName returns the value as a subtest's name would show it.
func (v value) asName() (string, bool) {
	switch {
	case v.constant == nil:
		return v.symbol, v.symbol != ""
	case v.constant.Kind() == constant.String:
		return constant.StringVal(v.constant), true
	}
	return v.constant.String(), true
}

// asBool returns the value of a condition, if it is certain.
func (v value) asBool() (isTrue, certain bool) {
	if v.constant == nil || v.mutable || v.constant.Kind() != constant.Bool {
		return false, v.omitted
	}
	return constant.BoolVal(v.constant), true
}

func newBoolValue(b bool) value { return value{constant: constant.MakeBool(b)} }

// eval returns what is known of an expression, and interprets the calls in it.
func (in *interpreter) eval(expr ast.Expr, s *scope) value {
	if !in.consumeStep() {
		return value{}
	}
	switch expr := expr.(type) {
	case *ast.BasicLit:
		if c := constant.MakeFromLiteral(expr.Value, expr.Kind, 0); c.Kind() != constant.Unknown {
			return value{constant: c}
		}
	case *ast.Ident:
		return in.lookUp(expr.Name, s)
	case *ast.ParenExpr:
		return in.eval(expr.X, s)
	case *ast.StarExpr:
		return in.eval(expr.X, s)
	case *ast.UnaryExpr:
		return evalUnary(expr.Op, in.eval(expr.X, s))
	case *ast.BinaryExpr:
		return evalBinary(in.eval(expr.X, s), expr.Op, in.eval(expr.Y, s))
	case *ast.FuncLit:
		return value{function: &function{typ: expr.Type, body: expr.Body, scope: s}}
	case *ast.CompositeLit:
		return value{literal: &literal{expr, expr.Type, s}}
	case *ast.SelectorExpr:
		return in.evalSelector(in.eval(expr.X, s), expr.Sel.Name)
	case *ast.IndexExpr:
		indexed, index := in.eval(expr.X, s), in.eval(expr.Index, s)
		if index.element != nil {
			return *index.element
		}
		return value{function: indexed.function} // the instance of a generic function
	case *ast.CallExpr:
		return in.evalCall(expr, s)
	}
	return value{}
}

func (in *interpreter) lookUp(name string, s *scope) value {
	b := s.find(name)
	switch {
	case b == nil && (name == "true" || name == "false"):
		return newBoolValue(name == "true")
	case b == nil:
		return value{symbol: name}
	case b.pending != nil:
		initial := b.pending
		b.pending = nil
		initializer := newInterpreter(in.pkg)
		initializer.current = &test{}
		b.value = initializer.eval(initial, in.pkg.scope)
	}
	v := b.value
	// Other values may change through a pointer or the linker's -X.
	isSwitch := v.constant != nil && v.constant.Kind() == constant.Bool
	v.mutable = v.mutable || b.variable && (!isSwitch || in.pkg.isWritten(name))
	in.main.usesM = in.main.usesM || v.isTestingM && !in.unreachable
	return v
}

func (in *interpreter) evalSelector(operand value, name string) value {
	mutable := operand.mutable && (operand.origin == nil || !operand.origin.isRow)
	if operand.literal != nil {
		if field, ok := in.evalField(operand.literal, name); ok {
			field.mutable = field.mutable || mutable
			return field.withOrigin(operand.origin)
		}
	}
	if operand.symbol != "" {
		return value{symbol: operand.symbol + "." + name}.withOrigin(operand.origin)
	}
	if methods := in.pkg.methods[name]; len(methods) == 1 {
		method := newFunction(methods[0], in.pkg.scope)
		if method != nil {
			method.receiverValue = operand
		}
		return value{function: method}
	}
	return value{omitted: operand.literal != nil && !mutable && slices.Contains(operand.literal.listFieldNames(), name)}.withOrigin(operand.origin)
}

func evalUnary(op token.Token, operand value) value {
	switch isTrue, certain := operand.asBool(); {
	case op == token.NOT && certain:
		return newBoolValue(!isTrue)
	case op == token.AND:
		return operand
	case op == token.SUB && operand.constant != nil && operand.constant.Kind() >= constant.Int:
		operand.constant = constant.UnaryOp(op, operand.constant, 0)
		return operand
	}
	return value{}
}

func evalBinary(x value, op token.Token, y value) value {
	switch op {
	case token.ADD:
		isText := func(v value) bool { return v.constant != nil && v.constant.Kind() == constant.String }
		left, leftKnown := x.asName()
		right, rightKnown := y.asName()
		if leftKnown && rightKnown && (isText(x) || isText(y)) && len(left)+len(right) < maxNameLength {
			joined := newStringValue(left + right).withOrigin(y.origin).withOrigin(x.origin)
			joined.mutable = x.mutable || y.mutable || !isText(x) || !isText(y)
			return joined
		}
	case token.LAND, token.LOR:
		left, leftCertain := x.asBool()
		right, rightCertain := y.asBool()
		decisive := op == token.LOR
		if leftCertain && left == decisive || rightCertain && right == decisive {
			return newBoolValue(decisive)
		}
		if leftCertain && rightCertain {
			return newBoolValue(!decisive)
		}
	case token.EQL, token.NEQ, token.LSS, token.GTR:
		if x.omitted && y.constant != nil && y.constant.Kind() == constant.String {
			x = newStringValue("")
		}
		areComparable := x.constant != nil && y.constant != nil && !x.mutable && !y.mutable && x.constant.Kind() == y.constant.Kind()
		if areComparable && (op == token.EQL || op == token.NEQ || x.constant.Kind() == constant.Int) {
			return newBoolValue(constant.Compare(x.constant, op, y.constant))
		}
	}
	return value{}
}

// maxNameLength stops a string that doubles on every line.
const maxNameLength = 1 << 12

// evalKnownFunction returns the result of a function that the test files do not declare. A name need not be
// exact, only equal in both revisions.
func (in *interpreter) evalKnownFunction(call *ast.CallExpr, callee value, args []value) value {
	switch name := types.ExprString(call.Fun); {
	case name == "append" && len(args) > 0:
		return in.evalAppend(call, args)
	case name == "slices.Concat":
		var all value
		for _, table := range args {
			all.appended = append(all.appended, in.evalRows(table)...)
		}
		return all
	case name == "maps.Keys" && len(args) == 1:
		var keys value
		for _, r := range in.evalRows(args[0]) {
			r.key.element = &r.value
			keys.appended = append(keys.appended, row{value: r.key, body: r.body})
		}
		return keys
	case len(args) == 1 && lexicon.ElementPreservingFunctions.Contains(name):
		return args[0]
	case name == "fmt.Sprintf" && len(args) > 0:
		return evalSprintf(args[0], args[1:])
	case goast.BaseName(call.Fun) == "String" && callee.symbol != "" && callee.origin != nil:
		return value{symbol: strings.TrimSuffix(callee.symbol, ".String"), origin: callee.origin}
	case len(args) > 0 && lexicon.NameFormattingFunctions.Contains(name):
		return evalSprintf(newStringValue("%v"), args[:1])
	}
	return value{}
}

// A verbatim string prints as itself under any verb.
type verbatim string

func (s verbatim) Format(state fmt.State, _ rune) { fmt.Fprint(state, string(s)) }

func evalSprintf(format value, args []value) value {
	layout, known := format.asName()
	operands := make([]any, len(args))
	result := value{mutable: true}
	for i, arg := range args {
		name, ok := arg.asName()
		// A row's index does not identify it, since it shifts when another row is removed.
		if arg.element != nil && !ok {
			name, ok = "#", true
			arg.origin = nil
		}
		operands[i], result = verbatim(name), result.withOrigin(arg.origin)
		known = known && ok && len(name) < maxNameLength
	}
	isOnlyIndex := result.origin == nil && slices.Contains(operands, any(verbatim("#")))
	if !known || isOnlyIndex {
		return value{}
	}
	result.constant = constant.MakeString(fmt.Sprintf(layout, operands...))
	return result
}
