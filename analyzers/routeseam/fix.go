package routeseam

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/goast"
)

// formatAdvice returns the part of a message that says how to register f.
func (r *registrySet) formatAdvice(f *function) string {
	switch {
	case f.name == "init" || f.name == "_":
		return "no test can call it: move the dispatch to a function that the evalvet:seams registry lists"
	case len(r.registries) > 0:
		return fmt.Sprintf("is not in the registry %s, so no test is known to drive it with every route", r.registries[0].name.Name)
	}
	return fmt.Sprintf("the package has no registry: in a _test.go file, put //evalvet:seams above var seams = []any{%s}, "+
		"and have a test drive each entry with every route", f.formatReference(""))
}

// formatReference returns an expression whose value is f. qualifier is empty or ends in a dot.
func (f *function) formatReference(qualifier string) string {
	if f.declaration != nil && f.declaration.Recv.NumFields() > 0 && isNode[*ast.StarExpr](f.declaration.Recv.List[0].Type) {
		receiver, method, _ := strings.Cut(f.name, ".")
		return "(*" + qualifier + receiver + ")." + method
	}
	return qualifier + f.name
}

// suggestFixes adds f to the first registry in which the entry is certain to compile.
func (r *registrySet) suggestFixes(fset *token.FileSet, f *function) []analysis.SuggestedFix {
	for _, registry := range r.registries {
		literal, ok := registry.value.(*ast.CompositeLit)
		if !ok || !registry.isReportable {
			continue
		}
		if entry := r.formatEntry(f, literal.Type, registry.file); entry != "" {
			message := fmt.Sprintf("Add %s to %s", f.name, registry.name.Name)
			return []analysis.SuggestedFix{{Message: message, TextEdits: []analysis.TextEdit{appendElement(fset, literal, entry)}}}
		}
	}
	return nil
}

func appendElement(fset *token.FileSet, literal *ast.CompositeLit, element string) analysis.TextEdit {
	isOnClosingLine := func(pos token.Pos) bool { return fset.Position(pos).Line == fset.Position(literal.Rbrace).Line }
	pos, text := literal.Rbrace, element+","
	switch count := len(literal.Elts); {
	case count > 0 && isOnClosingLine(literal.Elts[count-1].End()):
		pos, text = literal.Elts[count-1].End(), ", "+element
	case !isOnClosingLine(literal.Lbrace):
		text += "\n"
	}
	return analysis.TextEdit{Pos: pos, End: pos, NewText: []byte(text)}
}

// formatEntry returns the element that lists f in a literal of containerType, or "" if there is none.
func (r *registrySet) formatEntry(f *function, containerType ast.Expr, file *ast.File) string {
	var key string
	var elementType ast.Expr
	switch container := r.resolveTestType(containerType).(type) {
	case *ast.ArrayType:
		if container.Len == nil || isNode[*ast.Ellipsis](container.Len) {
			elementType = container.Elt
		}
	case *ast.MapType:
		if goast.LastName(container.Key) == "string" {
			key, elementType = strconv.Quote(f.name)+": ", container.Value
		}
	}
	var qualifier string
	if file.Name.Name != r.pkg.Name() {
		importName := r.findImportName(file)
		isUnexported := func(name string) bool { return !token.IsExported(name) }
		if importName == "_" || slices.ContainsFunc(strings.Split(f.name, "."), isUnexported) {
			return ""
		}
		if importName != "." {
			qualifier = importName + "."
		}
	}
	if value := r.formatValue(f, elementType, qualifier); value != "" {
		return key + value
	}
	return ""
}

// formatValue returns an expression of valueType that refers to f, or "" if there is none.
func (r *registrySet) formatValue(f *function, valueType ast.Expr, qualifier string) string {
	signature, ok := f.getValueSignature()
	if !ok {
		return ""
	}
	switch typ := r.resolveTestType(valueType).(type) {
	case *ast.Ident:
		if typ.Name == "any" {
			return f.formatReference(qualifier)
		}
	case *ast.InterfaceType:
		if typ.Methods.NumFields() == 0 {
			return f.formatReference(qualifier)
		}
	case *ast.StructType:
		fields := listFieldTypes(typ.Fields)
		if len(fields) != 2 || goast.LastName(fields[0]) != "string" || isNode[*ast.StructType](r.resolveTestType(fields[1])) {
			return ""
		}
		if value := r.formatValue(f, fields[1], qualifier); value != "" {
			return fmt.Sprintf("{%q, %s}", f.name, value)
		}
	case *ast.FuncType:
		parameters := listFieldTypes(typ.Params)
		switch {
		case !slices.EqualFunc(parameters, listFieldTypes(signature.Params), isSameTypeSyntax):
		case slices.EqualFunc(listFieldTypes(typ.Results), listFieldTypes(signature.Results), isSameTypeSyntax):
			return f.formatReference(qualifier)
		case typ.Results == nil && len(parameters) == 1 && !isNode[*ast.Ellipsis](parameters[0]):
			return fmt.Sprintf("func(r %s) { %s(r) }", types.ExprString(parameters[0]), f.formatReference(qualifier))
		}
	}
	return ""
}

// resolveTestType returns the definition of typ if the tests declare it, and otherwise typ.
func (r *registrySet) resolveTestType(typ ast.Expr) ast.Node {
	if name, ok := typ.(*ast.Ident); ok && len(r.testDeclarations[name.Name]) == 1 {
		return r.testDeclarations[name.Name][0].value
	}
	return typ
}

// getValueSignature returns the type of f as a function value. It returns false if f
// is generic or cannot be referred to.
func (f *function) getValueSignature() (*ast.FuncType, bool) {
	if f.declaration == nil {
		literal, ok := f.body.Node().(*ast.FuncLit)
		if !ok {
			return nil, false
		}
		return literal.Type, f.name != "_"
	}
	signature := *f.declaration.Type
	if receiver := f.declaration.Recv; receiver.NumFields() > 0 {
		signature.Params = &ast.FieldList{List: slices.Concat(receiver.List, signature.Params.List)}
		return &signature, signature.TypeParams == nil && !strings.Contains(types.ExprString(receiver.List[0].Type), "[")
	}
	return &signature, signature.TypeParams == nil && f.name != "init" && f.name != "_"
}

// listFieldTypes returns one type for each name in fields, which may be nil.
func listFieldTypes(fields *ast.FieldList) (fieldTypes []ast.Expr) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		fieldTypes = append(fieldTypes, slices.Repeat([]ast.Expr{field.Type}, max(1, len(field.Names)))...)
	}
	return fieldTypes
}

var packageQualifier = regexp.MustCompile(`\w+\.\b`)

// isSameTypeSyntax ignores package qualifiers, because a and b are in files with different imports.
func isSameTypeSyntax(a, b ast.Expr) bool {
	return packageQualifier.ReplaceAllString(types.ExprString(a), "") == packageQualifier.ReplaceAllString(types.ExprString(b), "")
}
