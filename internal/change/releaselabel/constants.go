package releaselabel

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/goast"
)

// A constValue is the value of an expression that depends on no input. Its text is canonical: two ways to
// write one value have equal texts. The zero constValue stands for any other expression.
type constValue struct {
	text     string
	constant constant.Value
	duration bool
}

func newConstValue(c constant.Value, duration bool) constValue {
	if c.Kind() == constant.Unknown {
		return constValue{}
	}
	integer, isInteger := constant.Int64Val(constant.ToInt(c))
	switch {
	case isInteger && duration:
		return constValue{time.Duration(integer).String(), c, true}
	case isInteger:
		return constValue{constant.ToInt(c).ExactString(), c, false}
	case c.Kind() == constant.String:
		return constValue{text: c.ExactString(), constant: c}
	}
	return constValue{text: c.String(), constant: c}
}

func (f constValue) isZero() bool {
	return slices.Contains([]string{`""`, "0", "0s", "false", "nil", "[]"}, f.text)
}

var durations = map[string]time.Duration{
	"time.Nanosecond": time.Nanosecond, "time.Microsecond": time.Microsecond, "time.Millisecond": time.Millisecond,
	"time.Second": time.Second, "time.Minute": time.Minute, "time.Hour": time.Hour,
}

// wrapperName matches conversions and the helpers that take a value's address.
var wrapperName = regexp.MustCompile(`(?i)^(new|to|ref|duration|string|bool|u?int\d*|float\d*|\w*(ptr|pointer)(to|of)?)$`)

// These bound the work on constants that are defined by one another.
const maxEvaluation, maxText = 10_000, 1 << 20

func (s *revision) evalPackageLevel(e fileExpr) constValue {
	return localScope{revision: s, file: e.file}.evalConstant(e.expr)
}

func (l localScope) evalConstant(expr ast.Expr) constValue {
	steps := 0
	return l.evaluate(expr, &steps)
}

func (l localScope) evaluate(expr ast.Expr, steps *int) constValue {
	*steps++
	if *steps > maxEvaluation {
		return constValue{}
	}
	switch expr := goast.StripIndirection(expr).(type) {
	case *ast.BasicLit:
		return newConstValue(constant.MakeFromLiteral(expr.Value, expr.Kind, 0), false)
	case *ast.Ident:
		if d, local := l.findDefinition(expr); local && !d.isRangeValue {
			return l.evaluate(d.value, steps)
		} else if !local {
			return l.evalName(expr, steps)
		}
	case *ast.SelectorExpr:
		if qualifier, ok := expr.X.(*ast.Ident); ok && l.isImport(qualifier) {
			return l.evalName(expr, steps)
		}
	case *ast.UnaryExpr:
		if x := l.evaluate(expr.X, steps); expr.Op == token.SUB && isNumber(x) {
			return newConstValue(constant.UnaryOp(expr.Op, x.constant, 0), x.duration)
		}
	case *ast.BinaryExpr:
		return evalBinary(l.evaluate(expr.X, steps), expr.Op, l.evaluate(expr.Y, steps))
	case *ast.KeyValueExpr:
		return evalBinary(l.evaluate(expr.Key, steps), token.COLON, l.evaluate(expr.Value, steps))
	case *ast.CompositeLit:
		if typ, _ := l.resolveType(l.inFile(expr.Type)); getElementType(typ.expr) != nil {
			return l.evalList("[", expr.Elts, "]", steps)
		}
	case *ast.CallExpr:
		return l.evalCall(expr, steps)
	}
	return constValue{}
}

func (l localScope) isImport(name *ast.Ident) bool {
	_, local := l.findDefinition(name)
	_, imported := l.ResolveImport(l.file, name.Name)
	return imported && !local
}

// evalName evaluates a package's constant or variable. One from outside the repository, or from iota, is represented by its name.
func (l localScope) evalName(name ast.Expr, steps *int) constValue {
	if unit, ok := durations[types.ExprString(name)]; ok {
		return newConstValue(constant.MakeInt64(int64(unit)), true)
	}
	p, identifier := l.resolvePackage(l.inFile(name))
	if initial, ok := p.values[identifier]; ok && !containsIdent(initial.expr, func(name string) bool { return name == "iota" }) {
		return localScope{revision: l.revision, file: initial.file}.evaluate(initial.expr, steps)
	}
	return constValue{text: goast.BaseName(name)}
}

func (l localScope) evalCall(call *ast.CallExpr, steps *int) constValue {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		if qualifier, ok := method.X.(*ast.Ident); !ok || !l.isImport(qualifier) {
			return constValue{}
		}
	}
	p, name := l.resolvePackage(l.inFile(call.Fun))
	fn, declared := p.funcs[name]
	switch {
	case name == "len" && len(call.Args) == 1:
		if text := l.evaluate(call.Args[0], steps).constant; text != nil && text.Kind() == constant.String {
			return newConstValue(constant.MakeInt64(int64(len(constant.StringVal(text)))), false)
		}
		return constValue{}
	case name == "make":
		return constValue{text: "[]"}
	case len(call.Args) == 1 && (wrapperName.MatchString(goast.BaseName(call.Fun)) || p.types[name] != nil):
		return l.evaluate(call.Args[0], steps)
	case declared:
		return localScope{revision: l.revision, file: fn.file}.evaluate(getSoleResult(fn.FuncDecl), steps)
	}
	return l.evalList(types.ExprString(call.Fun)+"(", call.Args, ")", steps)
}

// getSoleResult returns x for a function that is just "func() T { return x }".
func getSoleResult(fn *ast.FuncDecl) ast.Expr {
	if fn.Type.Params.NumFields() == 0 && fn.Body != nil && len(fn.Body.List) == 1 {
		if result, ok := fn.Body.List[0].(*ast.ReturnStmt); ok && len(result.Results) == 1 {
			return result.Results[0]
		}
	}
	return nil
}

func (l localScope) evalList(open string, elements []ast.Expr, end string, steps *int) constValue {
	texts := make([]string, len(elements))
	for i, element := range elements {
		texts[i] = l.evaluate(element, steps).text
		if texts[i] == "" {
			return constValue{}
		}
		if _, inMap := element.(*ast.KeyValueExpr); inMap && i == len(elements)-1 {
			slices.Sort(texts)
		}
	}
	return constValue{text: open + strings.Join(texts, ", ") + end}
}

func isNumber(f constValue) bool {
	return f.constant != nil && (f.constant.Kind() == constant.Int || f.constant.Kind() == constant.Float)
}

func evalBinary(x constValue, op token.Token, y constValue) constValue {
	if x.text == "" || y.text == "" || len(x.text)+len(y.text) > maxText {
		return constValue{}
	}
	if x.constant != nil && y.constant != nil {
		numbers, integers := isNumber(x) && isNumber(y), x.constant.Kind() == constant.Int && y.constant.Kind() == constant.Int
		bits, small := constant.Uint64Val(constant.ToInt(y.constant))
		switch {
		case op == token.SHL && integers && small && bits < 64:
			return newConstValue(constant.Shift(x.constant, op, uint(bits)), x.duration)
		case op == token.QUO && integers && !y.isZero():
			return newConstValue(constant.BinaryOp(x.constant, token.QUO_ASSIGN, y.constant), x.duration != y.duration)
		case numbers && (op == token.ADD || op == token.SUB || op == token.MUL || op == token.QUO && !y.isZero()),
			op == token.ADD && x.constant.Kind() == constant.String && y.constant.Kind() == constant.String:
			return newConstValue(constant.BinaryOp(x.constant, op, y.constant), x.duration || y.duration)
		}
	}
	return constValue{text: x.text + " " + op.String() + " " + y.text}
}
