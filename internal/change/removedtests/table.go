package removedtests

import (
	"go/ast"
	"go/constant"
	"regexp"
	"slices"

	"github.com/evalvet/evalvet/internal/goast"
)

// A literal is a composite literal. Its elements are evaluated on demand.
type literal struct {
	syntax *ast.CompositeLit
	// typ is also known where the source elides it.
	typ   ast.Expr
	scope *scope
}

// A row is one element of a slice, array or map.
type row struct {
	key, value value
	body       body
}

// labelField matches the names that tables give to the field that names a row.
var labelField = regexp.MustCompile(`(?i)^(test_?|case_?|tc)?(name|desc|description|title|label|scenario|case|about)$`)

// listFieldNames returns the field names of a struct that the test files declare, in order.
func (l *literal) listFieldNames() (names []string) {
	if declared, ok := l.scope.resolveType(l.typ).(*ast.StructType); ok {
		for _, field := range declared.Fields.List {
			if len(field.Names) == 0 {
				names = append(names, goast.BaseName(field.Type))
			}
			for _, name := range field.Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// findField returns the first field that the literal sets and whose name satisfies matches.
func (l *literal) findField(matches func(string) bool) ast.Expr {
	var positional []string
	for i, element := range l.syntax.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			if key, ok := pair.Key.(*ast.Ident); ok && matches(key.Name) {
				return pair.Value
			}
			continue
		}
		if i == 0 {
			positional = l.listFieldNames()
		}
		if i < len(positional) && matches(positional[i]) {
			return element
		}
	}
	return nil
}

func (in *interpreter) evalField(l *literal, name string) (value, bool) {
	expr := l.findField(func(field string) bool { return field == name })
	if expr == nil || in.depth > maxDepth {
		return value{}, false
	}
	in.depth++
	defer func() { in.depth-- }()
	return in.eval(expr, l.scope), true
}

// evalRows returns the rows of a table, or none if it is not written in the test files.
func (in *interpreter) evalRows(table value) []row {
	var rows []row
	if l := table.literal; l != nil && in.depth <= maxDepth {
		var elementType ast.Expr
		isMap := false
		switch typ := l.scope.resolveType(l.typ).(type) {
		case *ast.ArrayType:
			elementType = typ.Elt
		case *ast.MapType:
			elementType, isMap = typ.Value, true
		}
		in.depth++
		for _, element := range l.syntax.Elts {
			var key value
			syntax := element
			if pair, keyed := element.(*ast.KeyValueExpr); keyed {
				element = pair.Value
				if isMap {
					key = in.eval(pair.Key, l.scope)
				}
			}
			v := in.eval(element, l.scope)
			if v.literal != nil && v.literal.typ == nil {
				v.literal.typ = elementType
			}
			rows = append(rows, newRow(syntax, key, v))
		}
		in.depth--
	}
	return append(rows, table.appended...)
}

// newRow excludes a pure label from the row's body, so that a new label is a rename. A name that is also the
// row's input is included.
func newRow(syntax ast.Node, key, v value) row {
	b := body{code: syntax, isRow: true}
	pair, keyed := syntax.(*ast.KeyValueExpr)
	switch {
	case keyed && (v.literal != nil || v.function != nil):
		b.label = pair.Key
	case v.literal != nil:
		b.label = v.literal.findField(labelField.MatchString)
	}
	if _, byName := syntax.(*ast.Ident); byName && v.literal != nil {
		b.code = v.literal.syntax
	}
	return row{key, v, b}
}

// evalAppend returns the result of a call of append.
func (in *interpreter) evalAppend(call *ast.CallExpr, args []value) value {
	table := value{literal: args[0].literal, appended: slices.Clip(args[0].appended)}
	for i, arg := range args[1:] {
		if call.Ellipsis.IsValid() {
			table.appended = append(table.appended, in.evalRows(arg)...)
		} else if arg.origin != nil && arg.origin.isRow {
			table.appended = append(table.appended, row{value: arg, body: arg.origin.body})
		} else {
			table.appended = append(table.appended, newRow(call.Args[i+1], value{}, arg))
		}
	}
	in.steps += len(table.appended)
	return table
}

// evalRowLabel returns the name of a row that no subtest is named after.
func (in *interpreter) evalRowLabel(r row) string {
	name := r.key
	if _, keyed := r.body.code.(*ast.KeyValueExpr); !keyed && r.body.label != nil {
		name = in.eval(r.body.label, r.value.literal.scope)
	}
	if r.body.label == nil || name.constant == nil || name.constant.Kind() != constant.String {
		return ""
	}
	return constant.StringVal(name.constant)
}

// isCase distinguishes a test case from data of the code under test, which may have a Name field too.
func (r row) isCase() bool {
	if r.value.literal == nil {
		return r.value.function != nil
	}
	fields := r.value.literal.listFieldNames()
	return len(fields) > 1 || len(fields) == 1 && r.key.constant != nil || caseType.MatchString(goast.BaseName(r.value.literal.typ))
}

var caseType = regexp.MustCompile(`^([tT]est)?[cC]ase$|Test(Case|Step)?$`)
