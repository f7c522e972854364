package load

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
)

// FindDeclaration returns the FuncDecl or top-level ValueSpec in p.Files that declares object.
func (p *Package) FindDeclaration(object types.Object) (declaration Node, found bool) {
	if p.declarations == nil {
		p.declarations = map[types.Object]Node{}
		for _, file := range p.Files {
			file.Cursor.Inspect([]ast.Node{(*ast.FuncDecl)(nil), (*ast.ValueSpec)(nil)}, func(cursor inspector.Cursor) bool {
				for _, declared := range file.ListDeclaredObjects(cursor.Node()) {
					p.declarations[declared] = Node{file, cursor}
				}
				return false
			})
		}
	}
	declaration, found = p.declarations[GetOrigin(object)]
	return declaration, found
}

// ListDeclaredObjects returns the objects that node declares, if it is a FuncDecl or a ValueSpec.
func (f *File) ListDeclaredObjects(node ast.Node) []types.Object {
	var names []*ast.Ident
	switch node := node.(type) {
	case *ast.FuncDecl:
		names = []*ast.Ident{node.Name}
	case *ast.ValueSpec:
		names = node.Names
	}
	var objects []types.Object
	for _, name := range names {
		if object := f.Info().Defs[name]; object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// GetOrigin returns the generic object of which object is an instance, or object.
func GetOrigin(object types.Object) types.Object {
	switch object := object.(type) {
	case *types.Var:
		return object.Origin()
	case *types.Func:
		return object.Origin()
	}
	return object
}

// FindInitializationDependencies returns object and the functions and variables of the package that
// its declaration refers to, directly or not. If one of those referred to a variable object,
// the package would have an initialization cycle.
func (p *Package) FindInitializationDependencies(object types.Object) map[types.Object]bool {
	if dependencies := p.dependencies[object]; dependencies != nil {
		return dependencies
	}
	dependencies := map[types.Object]bool{object: true}
	for queue := []types.Object{object}; len(queue) > 0; queue = queue[1:] {
		declaration, found := p.FindDeclaration(queue[0])
		if !found {
			continue
		}
		for cursor := range declaration.Cursor.Preorder((*ast.Ident)(nil)) {
			used := GetOrigin(p.Info.Uses[cursor.Node().(*ast.Ident)])
			if _, isDeclared := p.declarations[used]; isDeclared && !dependencies[used] {
				dependencies[used], queue = true, append(queue, used)
			}
		}
	}
	if p.dependencies == nil {
		p.dependencies = map[types.Object]map[types.Object]bool{}
	}
	p.dependencies[object] = dependencies
	return dependencies
}
