package operator

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// containsLastUse reports whether deleting node, except for its part retained, would
// leave a variable, an import or a label unused, which does not compile.
func (s *scanner) containsLastUse(node, retained ast.Node) bool {
	for range s.listLastUses(node, retained) {
		return true
	}
	return false
}

// listLastUses yields the objects that must be used, and that only node uses, outside of retained.
func (s *scanner) listLastUses(node, retained ast.Node) iter.Seq[types.Object] {
	remains := func(use load.Node) bool {
		return !syntax.Contains(node, use.Cursor.Node()) || syntax.Contains(retained, use.Cursor.Node())
	}
	return func(yield func(types.Object) bool) {
		for inner := range ast.Preorder(node) {
			name, _ := inner.(*ast.Ident)
			object := s.file.Info().Uses[name]
			if object == nil || !s.mustBeUsed(object) {
				continue
			}
			isDeclaredOutside := object.Pos() < node.Pos() || object.Pos() >= node.End()
			if isDeclaredOutside && !slices.ContainsFunc(s.file.Package.FindUses(object), remains) && !yield(object) {
				return
			}
		}
	}
}

// mustBeUsed reports whether the compiler rejects the file if object is unused.
func (s *scanner) mustBeUsed(object types.Object) bool {
	switch object := object.(type) {
	case *types.PkgName, *types.Label:
		return true
	case *types.Var:
		if object.Kind() == types.LocalVar {
			return true
		}
	}
	// The file's scope contains the names of a dot import.
	pkg := s.file.Package.Types
	return object.Pkg() != nil && object.Pkg() != pkg && pkg.Scope().Innermost(s.file.Syntax.Name.Pos()).Lookup(object.Name()) == object
}
