package releaselabel

import (
	"go/ast"
	"go/token"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/goast"
)

// A localScope infers the types of one declaration's expressions from syntax. It ignores block scopes: a
// name refers to its last definition above the use.
type localScope struct {
	*revision
	file        *snapshot.File
	definitions map[string][]definition
}

// A definition has a type, or a value, or ranges over a value.
type definition struct {
	end          token.Pos
	typ, value   ast.Expr
	isRangeValue bool
}

func (s *revision) newLocalScope(decl ast.Decl, file *snapshot.File) localScope {
	l := localScope{s, file, map[string][]definition{}}
	define := func(name ast.Expr, d definition) {
		if name, ok := name.(*ast.Ident); ok {
			l.definitions[name.Name] = append(l.definitions[name.Name], d)
		}
	}
	valueAt := func(values []ast.Expr, i int) ast.Expr {
		if i < len(values) {
			return values[i]
		}
		return nil
	}
	for node := range ast.Preorder(decl) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			l.defineFields(node.Recv)
		case *ast.FuncType:
			l.defineFields(node.Params)
			l.defineFields(node.Results)
		case *ast.ValueSpec:
			for i, name := range node.Names {
				define(name, definition{end: node.End(), typ: node.Type, value: valueAt(node.Values, i)})
			}
		case *ast.TypeSpec:
			define(node.Name, definition{end: node.End(), typ: node.Type})
		case *ast.AssignStmt:
			for i, name := range node.Lhs {
				if node.Tok == token.DEFINE {
					define(name, definition{end: node.End(), value: valueAt(node.Rhs, i)})
				}
			}
		case *ast.RangeStmt:
			define(node.Key, definition{end: node.X.End()})
			define(node.Value, definition{end: node.X.End(), value: node.X, isRangeValue: true})
		}
	}
	return l
}

func (l localScope) defineFields(fields *ast.FieldList) {
	if fields == nil {
		return
	}
	for _, field := range fields.List {
		for _, name := range field.Names {
			l.definitions[name.Name] = append(l.definitions[name.Name], definition{end: field.End(), typ: field.Type})
		}
	}
}

func (l localScope) findDefinition(name *ast.Ident) (found definition, ok bool) {
	for _, d := range l.definitions[name.Name] {
		if d.end <= name.Pos() {
			found, ok = d, true
		}
	}
	return found, ok
}

func (l localScope) inFile(expr ast.Expr) fileExpr { return fileExpr{expr, l.file} }

// inferType returns an expression's type, ignoring pointers. Its expr is nil if the type is unknown.
func (l localScope) inferType(expr ast.Expr) fileExpr {
	switch expr := goast.StripIndirection(expr).(type) {
	case *ast.Ident:
		switch d, local := l.findDefinition(expr); {
		case d.typ != nil:
			return l.inFile(d.typ)
		case d.isRangeValue:
			return l.inferElementType(l.inferType(d.value))
		case local:
			return l.inferType(d.value)
		}
		initial := l.loadPackage(l.file.Dir()).values[expr.Name]
		if literal, ok := goast.StripIndirection(initial.expr).(*ast.CompositeLit); ok {
			return initial.withExpr(literal.Type)
		}
	case *ast.CompositeLit:
		return l.inFile(expr.Type)
	case *ast.TypeAssertExpr:
		return l.inFile(expr.Type)
	case *ast.IndexExpr:
		return l.inferElementType(l.inferType(expr.X))
	case *ast.SelectorExpr:
		_, typ := l.lookupField(l.inferType(expr.X), expr.Sel.Name, 0)
		return typ
	case *ast.CallExpr:
		if name := goast.BaseName(expr.Fun); (name == "new" || name == "make") && len(expr.Args) > 0 {
			return l.inFile(expr.Args[0])
		}
		p, name := l.resolvePackage(l.inFile(goast.StripIndirection(expr.Fun)))
		if fn, ok := p.funcs[name]; ok && fn.Type.Results.NumFields() > 0 {
			return fileExpr{fn.Type.Results.List[0].Type, fn.file}
		} else if p.types[name] != nil {
			return l.inFile(goast.StripIndirection(expr.Fun))
		}
	}
	return fileExpr{}
}

func (s *revision) inferElementType(container fileExpr) fileExpr {
	container, _ = s.resolveType(container)
	return container.withExpr(getElementType(container.expr))
}

// lookupField returns a struct's field, which may be promoted, and its type.
func (s *revision) lookupField(parent fileExpr, name string, depth int) (*ast.Ident, fileExpr) {
	parent, _ = s.resolveType(parent)
	fields, ok := parent.expr.(*ast.StructType)
	if !ok || depth > 3 {
		return nil, fileExpr{}
	}
	for _, field := range fields.Fields.List {
		for _, ident := range field.Names {
			if ident.Name == name {
				return ident, parent.withExpr(field.Type)
			}
		}
	}
	for _, field := range fields.Fields.List {
		if len(field.Names) > 0 {
			continue
		}
		if goast.BaseName(field.Type) == name {
			return nil, parent.withExpr(field.Type)
		}
		if ident, typ := s.lookupField(parent.withExpr(field.Type), name, depth+1); typ.expr != nil {
			return ident, typ
		}
	}
	return nil, fileExpr{}
}
