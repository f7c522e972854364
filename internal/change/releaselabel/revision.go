package releaselabel

import (
	"go/ast"
	"go/token"

	"github.com/evalvet/evalvet/internal/change/snapshot"
)

// A revision looks up the declarations of the merge base or of the working tree by name.
type revision struct {
	*snapshot.Tree
	*snapshot.Pair
	packages map[string]*packageIndex
	// affectedFiles caches the result of [comparison.listAffectedFiles].
	affectedFiles []*snapshot.File
}

type packageIndex struct {
	files []*snapshot.File
	// structs are in the order of the source.
	structs []*typeDecl
	types   map[string]*typeDecl
	// values contains the initializers of constants and variables.
	values map[string]fileExpr
	funcs  map[string]function
}

// A fileExpr is an expression, often a type, with the file whose imports it uses.
type fileExpr struct {
	expr ast.Expr
	file *snapshot.File
}

func (l fileExpr) withExpr(expr ast.Expr) fileExpr { return fileExpr{expr, l.file} }

type function struct {
	*ast.FuncDecl
	file *snapshot.File
}

type typeDecl struct {
	*ast.TypeSpec
	file *snapshot.File
}

func (d *typeDecl) String() string { return d.file.Name.Name + "." + d.Name.Name }

func (d *typeDecl) definition() fileExpr { return fileExpr{d.Type, d.file} }

func newRevision(revisions *snapshot.Pair, tree *snapshot.Tree) *revision {
	return &revision{Tree: tree, Pair: revisions, packages: map[string]*packageIndex{}}
}

func (s *revision) loadPackage(dir string) *packageIndex {
	if p, ok := s.packages[dir]; ok {
		return p
	}
	p := &packageIndex{types: map[string]*typeDecl{}, values: map[string]fileExpr{}, funcs: map[string]function{}}
	s.packages[dir] = p
	for _, file := range s.ParseDirectory(dir) {
		if file.IsNeverBuilt() {
			continue
		}
		p.files = append(p.files, file)
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if decl.Recv == nil {
					p.funcs[decl.Name.Name] = function{decl, file}
				}
			case *ast.GenDecl:
				p.addDeclaration(decl, file)
			}
		}
	}
	return p
}

func (p *packageIndex) addDeclaration(decl *ast.GenDecl, file *snapshot.File) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if p.types[spec.Name.Name] != nil { // declared again for another platform
				continue
			}
			d := &typeDecl{spec, file}
			p.types[spec.Name.Name] = d
			if _, ok := spec.Type.(*ast.StructType); ok {
				p.structs = append(p.structs, d)
			}
		case *ast.ValueSpec:
			for i, name := range spec.Names {
				if len(spec.Values) == len(spec.Names) {
					p.values[name.Name] = fileExpr{spec.Values[i], file}
				} else if decl.Tok == token.VAR && spec.Type != nil {
					p.values[name.Name] = fileExpr{&ast.CompositeLit{Type: spec.Type}, file}
				}
			}
		}
	}
}

// resolvePackage returns the package of the repository that declares Name or pkg.Name, and the unqualified name.
func (s *revision) resolvePackage(name fileExpr) (*packageIndex, string) {
	switch expr := name.expr.(type) {
	case *ast.Ident:
		return s.loadPackage(name.file.Dir()), expr.Name
	case *ast.SelectorExpr:
		if qualifier, ok := expr.X.(*ast.Ident); ok {
			if dir, _ := s.ResolveImport(name.file, qualifier.Name); dir != "" {
				return s.loadPackage(dir), expr.Sel.Name
			}
		}
	case *ast.IndexExpr:
		return s.resolvePackage(name.withExpr(expr.X))
	case *ast.IndexListExpr:
		return s.resolvePackage(name.withExpr(expr.X))
	}
	return &packageIndex{}, ""
}

// maxNesting ends the walk of a type or constant that is declared in terms of itself.
const maxNesting = 32

// resolveType follows pointers and type names. decl is the last declaration visited, if any.
func (s *revision) resolveType(typ fileExpr) (_ fileExpr, decl *typeDecl) {
	for range maxNesting {
		if pointer, ok := typ.expr.(*ast.StarExpr); ok {
			typ = typ.withExpr(pointer.X)
		} else if p, name := s.resolvePackage(typ); p.types[name] != nil {
			decl = p.types[name]
			typ = decl.definition()
		} else {
			break
		}
	}
	return typ, decl
}

// resolveElementType is like underlying, but also enters slices and maps.
func (s *revision) resolveElementType(typ fileExpr) (_ fileExpr, decl *typeDecl) {
	for range maxNesting {
		typ, decl = s.resolveType(typ)
		if getElementType(typ.expr) == nil {
			break
		}
		typ = typ.withExpr(getElementType(typ.expr))
	}
	return typ, decl
}

func getElementType(typ ast.Expr) ast.Expr {
	switch typ := typ.(type) {
	case *ast.ArrayType:
		return typ.Elt
	case *ast.MapType:
		return typ.Value
	}
	return nil
}

// containsIdent reports whether any identifier under node satisfies matches.
func containsIdent(node ast.Node, matches func(name string) bool) bool {
	for node := range ast.Preorder(node) {
		if name, ok := node.(*ast.Ident); ok && matches(name.Name) {
			return true
		}
	}
	return false
}
