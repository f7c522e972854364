package judgeinput

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A segment is a part of a prompt: constant text, or a value that is inserted.
type segment struct {
	text string
	// value is the inserted expression, or nil for constant text.
	value ast.Expr
	// verb is the formatting verb that inserts value, if any, and precision its precision.
	verb      byte
	precision int
	// directive is the verb as written, such as %.500s.
	directive string
}

var verbPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%[-+# 0]*\d*(?:\.(\d+|\*))?(?:\[(\d+)\])?([a-zA-Z%])`)
})

// splitExpr returns the segments of a constant, a concatenation, a list of lines, or a call of fmt.Sprintf or fmt.Sprint.
func (c *checker) splitExpr(expr ast.Expr) []segment {
	expr = ast.Unparen(expr)
	if concatenation, ok := expr.(*ast.BinaryExpr); ok && concatenation.Op == token.ADD && c.info.Types[expr].Value == nil {
		return append(c.splitExpr(concatenation.X), c.splitExpr(concatenation.Y)...)
	}
	if list, ok := expr.(*ast.CompositeLit); ok && isStringList(c.info.TypeOf(list)) {
		return c.splitLines(list.Elts)
	}
	switch call := c.index.CallOf(expr); {
	case call == nil || call.CalleePackage() != "fmt":
	case call.Callee.Name() == "Sprintf":
		return c.splitFormat(call.Expr.Args)
	case strings.HasPrefix(call.Callee.Name(), "Sprint"):
		return c.splitLines(call.Expr.Args)
	}
	return []segment{c.newSegment(expr)}
}

func isStringList(t types.Type) bool {
	return t != nil && types.Identical(t, types.NewSlice(types.Typ[types.String]))
}

func (c *checker) splitLines(lines []ast.Expr) (segments []segment) {
	for _, line := range lines {
		segments = append(append(segments, c.splitExpr(line)...), segment{text: "\n"})
	}
	return segments
}

// newSegment returns expr as a value, unless it is a number or its text is known. The text of a parameter that
// is only given constants, such as the name of a tag, is the constant that names graded text, or else the first.
func (c *checker) newSegment(expr ast.Expr) segment {
	if evalmodel.IsScalar(c.info.TypeOf(expr)) {
		return segment{text: "1"}
	}
	text := c.findConstantText(expr)
	if variable := c.index.VariableOf(expr); variable != nil && variable.Kind() == types.ParamVar {
		for _, argument := range c.model.ListArguments(variable) {
			constant := c.getString(argument.Node().(ast.Expr))
			if constant == "" {
				return segment{value: expr}
			}
			if text == "" || namesGradedText(lexicon.ParseName(constant)) {
				text = constant
			}
		}
	}
	if text == "" && c.info.Types[expr].Value == nil {
		return segment{value: expr}
	}
	return segment{text: text}
}

// splitFormat returns the segments of a format string and its operands.
func (c *checker) splitFormat(arguments []ast.Expr) []segment {
	if len(arguments) == 0 {
		return nil
	}
	var segments []segment
	format, offset, operandIndex := c.findConstantText(arguments[0]), 0, 1
	for _, match := range verbPattern().FindAllStringSubmatchIndex(format, -1) {
		verb := format[match[6]]
		if verb == '%' {
			continue
		}
		inserted := segment{verb: verb, directive: format[match[0]:match[1]]}
		if match[2] >= 0 && format[match[2]] == '*' {
			inserted.precision = minLimit
			if operandIndex < len(arguments) && c.isShortLength(arguments[operandIndex]) {
				inserted.precision = 0
			}
			operandIndex++
		} else if match[2] >= 0 {
			inserted.precision, _ = strconv.Atoi(format[match[2]:match[3]]) // too many digits mean no limit
		}
		if match[4] >= 0 {
			operandIndex, _ = strconv.Atoi(format[match[4]:match[5]]) // checked below
		}
		if operandIndex < 1 || operandIndex >= len(arguments) {
			return nil
		}
		operand := c.newSegment(arguments[operandIndex])
		inserted.text, inserted.value = operand.text, operand.value
		segments = append(segments, segment{text: format[offset:match[0]]}, inserted)
		offset, operandIndex = match[1], operandIndex+1
	}
	return append(segments, segment{text: format[offset:]})
}

// findConstantText returns the value of a string constant, or of a variable that is only initialized with one.
func (c *checker) findConstantText(expr ast.Expr) string {
	if variable := c.index.VariableOf(expr); variable != nil && variable.Kind() != types.ParamVar && len(c.index.WritesTo(variable)) == 1 {
		expr = c.index.WritesTo(variable)[0].Value
	}
	return c.getString(expr)
}

// splitWrite returns the segments that statement appends to a buffer or a string, or nil.
func (c *checker) splitWrite(statement ast.Node) []segment {
	var call *codeindex.Call
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		call = c.index.CallOf(statement.X)
	case *ast.AssignStmt:
		if statement.Tok == token.ADD_ASSIGN {
			return c.splitExpr(statement.Rhs[0])
		}
		call = c.index.CallOf(statement.Rhs[0]) // _, _ = fmt.Fprintf(…)
		if typ := c.info.TypeOf(statement.Lhs[0]); call != nil && goast.LastName(call.Expr) == "append" && len(call.Expr.Args) > 0 && isStringList(typ) {
			return c.splitLines(call.Expr.Args[1:])
		} else if statement.Tok == token.DEFINE && len(statement.Lhs) == 1 && (isStringList(typ) || evalmodel.IsText(typ)) {
			return c.splitExpr(statement.Rhs[0])
		}
	}
	if call == nil || len(call.Expr.Args) == 0 {
		return nil
	}
	arguments := call.Expr.Args
	switch name := goast.LastName(call.Expr); {
	case name == "WriteString", name == "Write":
		return c.splitExpr(arguments[len(arguments)-1])
	case name == "WriteByte", name == "WriteRune":
		return []segment{{text: "\n"}} // nearly always a separator
	case name == "Fprintf":
		return c.splitFormat(arguments[1:])
	case strings.HasPrefix(name, "Fprint") && len(arguments) == 2:
		return append(c.splitExpr(arguments[1]), segment{text: "\n"})
	}
	return nil
}

// splitWithOtherWrites returns the segments of the expression at cursor. If its statement appends to a buffer,
// it returns those of all such statements in its function, in source order, for the first of them only.
func (c *checker) splitWithOtherWrites(cursor inspector.Cursor) (segments []segment) {
	function := c.index.EnclosingFunction(cursor)
	if function == nil || c.splitWrite(cursor.Parent().Node()) == nil {
		return c.splitExpr(cursor.Node().(ast.Expr))
	}
	key := bufferKey{function, c.findBuffer(cursor.Parent().Node())}
	if c.splitBuffers[key] {
		return nil
	}
	c.splitBuffers[key] = true
	for statement := range function.Cursor.Preorder((*ast.ExprStmt)(nil), (*ast.AssignStmt)(nil)) {
		if written := c.splitWrite(statement.Node()); written != nil && c.findBuffer(statement.Node()) == key.buffer {
			segments = append(segments, written...)
		}
	}
	return segments
}

type bufferKey struct {
	function *codeindex.Function
	buffer   *types.Var
}

// findBuffer returns the variable to which statement, which splitWrite accepts, appends. It may be nil.
func (c *checker) findBuffer(statement ast.Node) *types.Var {
	expr := statement
	if assignment, ok := statement.(*ast.AssignStmt); ok && (len(assignment.Lhs) > 1 || goast.LastName(assignment.Lhs[0]) == "_") {
		expr = assignment.Rhs[0]
	}
	for node := range ast.Preorder(expr) {
		if name, ok := node.(*ast.Ident); ok && c.index.VariableOf(name) != nil {
			return c.index.VariableOf(name)
		}
	}
	return nil
}

// joinText returns the constant text at the start of segments.
func joinText(segments []segment) string {
	var text strings.Builder
	for _, s := range segments {
		if s.value != nil {
			break
		}
		text.WriteString(s.text)
	}
	return text.String()
}
