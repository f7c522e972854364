package aliasfield

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/analysis/edit"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/internal/goast"
)

// renameInTests renames the alias where tests read it. Tests have no type
// information here, so ok is false if the name is ambiguous or a test may set the field.
func (c *fieldCopy) renameInTests() (edits []analysis.TextEdit, ok bool) {
	files := source.Of(c.pass)
	tests, err := files.AllTests()
	if err != nil {
		return nil, false
	}
	owner := annotation.Of(c.pass).Symbols.Field(c.field).Owner
	for _, file := range tests {
		if file.Name.Name != c.pass.Pkg.Name() {
			continue
		}
		reads, mayWrite := findSelections(file, c.field.Name())
		isEditable := slices.Contains(files.Tests, file)
		if mayWrite || len(reads) > 0 && !isEditable || owner != nil && mayHaveUnkeyedLiteral(file, owner.Name()) {
			return nil, false
		}
		for _, name := range reads {
			edits = append(edits, edit.ReplaceWithString(name, c.source.Name()))
		}
	}
	return edits, edits == nil || c.hasUniqueName(slices.Concat(files.Code, files.Tests))
}

// findSelections returns the reads of a field in file, by its name alone.
func findSelections(file *ast.File, fieldName string) (reads []*ast.Ident, mayWrite bool) {
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if node.Sel.Name == fieldName {
				reads = append(reads, node.Sel)
				mayWrite = mayWrite || isWriteTarget(node, stack[len(stack)-1])
			}
		case *ast.KeyValueExpr:
			key, isName := node.Key.(*ast.Ident)
			mayWrite = mayWrite || isName && key.Name == fieldName
		}
		return true
	})
	return reads, mayWrite
}

func isWriteTarget(selector ast.Expr, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, selector)
	case *ast.UnaryExpr:
		return parent.Op == token.AND
	case *ast.IncDecStmt:
		return true
	}
	return false
}

// mayHaveUnkeyedLiteral reports whether file may construct the named struct by position.
func mayHaveUnkeyedLiteral(file *ast.File, structName string) bool {
	namesStruct, hasUnkeyed := false, false
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.CompositeLit)
		if !ok || len(literal.Elts) == 0 {
			continue
		}
		_, isKeyed := literal.Elts[0].(*ast.KeyValueExpr)
		namesStruct = namesStruct || getElementTypeName(literal.Type) == structName
		hasUnkeyed = hasUnkeyed || !isKeyed && (literal.Type == nil || goast.BaseName(literal.Type) == structName)
	}
	return namesStruct && hasUnkeyed
}

// getElementTypeName returns T for T, *T, T[int], []T and map[K]T.
func getElementTypeName(typeExpr ast.Expr) string {
	switch typeExpr := typeExpr.(type) {
	case *ast.ArrayType:
		return getElementTypeName(typeExpr.Elt)
	case *ast.MapType:
		return getElementTypeName(typeExpr.Value)
	}
	return goast.BaseName(typeExpr)
}

// hasUniqueName reports whether no other field or method has the name of the alias.
func (c *fieldCopy) hasUniqueName(files []*ast.File) bool {
	isHomonym := func(name *ast.Ident) bool { return name.Name == c.field.Name() && name.Pos() != c.field.Pos() }
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.StructType:
				if slices.ContainsFunc(node.Fields.List, func(field *ast.Field) bool { return slices.ContainsFunc(field.Names, isHomonym) }) {
					return false
				}
			case *ast.FuncDecl:
				if isHomonym(node.Name) {
					return false
				}
			}
		}
	}
	return true
}
