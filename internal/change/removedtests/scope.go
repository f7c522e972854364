package removedtests

import (
	"go/ast"
	"go/token"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A scope contains the names that one block declares.
type scope struct {
	outer *scope
	names map[string]*binding
}

// A binding is a variable, constant, function or type.
type binding struct {
	value value
	// pending is a package-level initializer, which is evaluated when first needed.
	pending  ast.Expr
	variable bool
	typ      ast.Expr
}

func (s *scope) newChild() *scope { return &scope{outer: s} }

func (s *scope) bind(name string, b binding) {
	if s.names == nil {
		s.names = map[string]*binding{}
	}
	s.names[name] = &b
}

func (s *scope) find(name string) *binding {
	for ; s != nil; s = s.outer {
		if b, ok := s.names[name]; ok {
			return b
		}
	}
	return nil
}

// resolveType follows pointers and the type names that test files declare.
func (s *scope) resolveType(typ ast.Expr) ast.Expr {
	for range 8 { // a type may be declared in terms of itself
		switch t := typ.(type) {
		case *ast.StarExpr:
			typ = t.X
		case *ast.IndexExpr:
			typ = t.X
		case *ast.IndexListExpr:
			typ = t.X
		case *ast.Ident:
			b := s.find(t.Name)
			if b == nil || b.typ == nil {
				return typ
			}
			typ = b.typ
		}
	}
	return typ
}

// A testPackage is what the test files of one package declare.
type testPackage struct {
	scope *scope
	// methods are by name alone, since the type of a receiver is seldom known.
	methods    map[string][]*ast.FuncDecl
	files      []*snapshot.File
	usesGinkgo bool
	// used and written are filled when first needed.
	used, written map[string]bool
}

// indexPackages returns the packages of a directory by name: p and p_test.
func indexPackages(files []*snapshot.File) map[string]*testPackage {
	packages := map[string]*testPackage{}
	for _, file := range files {
		pkg := packages[file.Name.Name]
		if pkg == nil {
			pkg = &testPackage{scope: &scope{}, methods: map[string][]*ast.FuncDecl{}}
			packages[file.Name.Name] = pkg
		}
		pkg.files = append(pkg.files, file)
		pkg.usesGinkgo = pkg.usesGinkgo || importsGinkgo(file)
		for _, decl := range file.Decls {
			pkg.add(decl)
		}
	}
	return packages
}

func (p *testPackage) add(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil {
			p.methods[decl.Name.Name] = append(p.methods[decl.Name.Name], decl)
			return
		}
		b := binding{value: value{function: newFunction(decl, p.scope)}}
		if p.scope.find(decl.Name.Name) != nil { // one for each build tag, and only some may skip
			b.value = value{}
		}
		p.scope.bind(decl.Name.Name, b)
	case *ast.GenDecl:
		forEachName(decl, func(name string, initial, typ ast.Expr) {
			if p.scope.find(name) != nil {
				initial = nil
			}
			p.scope.bind(name, binding{pending: initial, typ: typ, variable: decl.Tok == token.VAR})
		})
	}
}

// forEachName visits each name of decl, with its initializer or, for a type, its definition.
func forEachName(decl *ast.GenDecl, visit func(name string, initial, typ ast.Expr)) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			visit(spec.Name.Name, nil, spec.Type)
		case *ast.ValueSpec:
			for i, name := range spec.Names {
				var initial ast.Expr
				if len(spec.Values) == len(spec.Names) {
					initial = spec.Values[i]
				}
				visit(name.Name, initial, nil)
			}
		}
	}
}

// usesType reports whether a suite's type is named in a function's body, or embedded in a struct.
func (p *testPackage) usesType(suite string) bool {
	if p.used == nil {
		p.used = map[string]bool{}
		var visit func(ast.Node) bool
		visit = func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				if node.Body != nil {
					ast.Inspect(node.Body, visit)
				}
				return false
			case *ast.TypeSpec:
				ast.Inspect(node.Type, visit)
				return false
			case *ast.SelectorExpr:
				ast.Inspect(node.X, visit)
				return false
			case *ast.Ident:
				p.used[node.Name] = true
			}
			return true
		}
		for _, file := range p.files {
			ast.Inspect(file.File, visit)
		}
	}
	return p.used[suite]
}

// isWritten reports whether any variable of this name is assigned to, or has its address taken.
func (p *testPackage) isWritten(name string) bool {
	if p.written == nil {
		p.written = map[string]bool{}
		for _, file := range p.files {
			for node := range ast.Preorder(file.File) {
				switch node := node.(type) {
				case *ast.AssignStmt:
					for _, target := range node.Lhs {
						// With several names, := may assign to one that exists.
						if node.Tok != token.DEFINE || len(node.Lhs) > 1 {
							p.written[goast.BaseName(target)] = true
						}
					}
				case *ast.UnaryExpr:
					if node.Op == token.AND {
						p.written[goast.BaseName(node.X)] = true
					}
				}
			}
		}
	}
	return p.written[name]
}

func receiverType(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return ""
	}
	return goast.BaseName(fn.Recv.List[0].Type)
}

// isTestHandleType reports whether a parameter's type is *testing.T or a substitute.
func isTestHandleType(typ ast.Expr) bool {
	if pointer, ok := typ.(*ast.StarExpr); ok {
		typ = pointer.X
	}
	_, imported := typ.(*ast.SelectorExpr)
	name := goast.BaseName(typ)
	return imported && lexicon.TestHandleTypes.Contains(name)
}

func takesTestHandle(fn *ast.FuncType) bool {
	return fn.Params.NumFields() > 0 && isTestHandleType(fn.Params.List[0].Type)
}
