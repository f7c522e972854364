// Package codeindex is the index of one package's code that all rules share:
// functions, calls, writes, field reads, identifier uses and control-flow graphs.
//
// Each part is built on first use, because most packages contain nothing that a
// given rule checks. Every list is in source order and must not be modified. An
// [Index] is safe for concurrent use, and tolerates incomplete type information.
package codeindex

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/source"
)

// Analyzer yields the [*Index] of the package's code, and of its tests that run an eval.
var Analyzer = &analysis.Analyzer{
	Name:     "evalvetcodeindex",
	Doc:      "indexes a package's functions, calls, reads and writes",
	Requires: []*analysis.Analyzer{source.Analyzer},
	Run: func(pass *analysis.Pass) (any, error) {
		return New(pass.Fset, slices.Concat(source.Of(pass).Code, source.Of(pass).EvalTests), pass.TypesInfo), nil
	},
	ResultType:       reflect.TypeFor[*Index](),
	RunDespiteErrors: true,
}

// Of returns the index of the package, for an analyzer that requires [Analyzer].
func Of(pass *analysis.Pass) *Index { return pass.ResultOf[Analyzer].(*Index) }

// An Index describes the code of one package.
type Index struct {
	Info *types.Info

	fset       *token.FileSet
	files      []*ast.File
	inspector  func() *inspector.Inspector
	functions  func() *functionTable
	calls      func() *callTable
	writes     func() *writeTable
	fieldReads func() *fieldReadTable
	uses       func() map[types.Object][]inspector.Cursor
}

// New returns an index of files. It does no work until a method is called.
func New(fset *token.FileSet, files []*ast.File, info *types.Info) *Index {
	index := &Index{Info: info, fset: fset, files: files}
	index.inspector = sync.OnceValue(func() *inspector.Inspector { return inspector.New(files) })
	index.functions = sync.OnceValue(index.buildFunctionTable)
	index.calls = sync.OnceValue(index.buildCallTable)
	index.writes = sync.OnceValue(index.buildWriteTable)
	index.fieldReads = sync.OnceValue(index.buildFieldReadTable)
	index.uses = sync.OnceValue(index.buildUseTable)
	return index
}

// Root returns the cursor whose children are the files.
func (x *Index) Root() inspector.Cursor { return x.inspector().Root() }

// UsesOf returns the identifiers that refer to object, without its definition.
// All instances of a generic function or field share one list.
func (x *Index) UsesOf(object types.Object) []inspector.Cursor { return x.uses()[originOf(object)] }

func (x *Index) buildUseTable() map[types.Object][]inspector.Cursor {
	uses := map[types.Object][]inspector.Cursor{}
	for cursor := range x.Root().Preorder((*ast.Ident)(nil)) {
		if object := originOf(x.Info.Uses[cursor.Node().(*ast.Ident)]); object != nil {
			uses[object] = append(uses[object], cursor)
		}
	}
	return uses
}

func originOf(object types.Object) types.Object {
	switch object := object.(type) {
	case *types.Var:
		return object.Origin()
	case *types.Func:
		return object.Origin()
	}
	return object
}

// selectSubtree returns the elements of sorted whose cursor is in the subtree of root.
// The elements must be ordered by [inspector.Cursor.Index].
func selectSubtree[E any](sorted []E, root inspector.Cursor, cursorOf func(E) inspector.Cursor) []E {
	start, _ := slices.BinarySearchFunc(sorted, root.Index(), func(element E, index int32) int {
		return cmp.Compare(cursorOf(element).Index(), index)
	})
	end := start
	for end < len(sorted) && root.Contains(cursorOf(sorted[end])) {
		end++
	}
	return sorted[start:end:end]
}

// Mentions reports whether an identifier in node refers to an object that predicate accepts.
func (x *Index) Mentions(node ast.Node, predicate func(types.Object) bool) bool {
	for node := range ast.Preorder(node) {
		if name, ok := node.(*ast.Ident); ok {
			if object := x.Info.Uses[name]; object != nil && predicate(object) {
				return true
			}
		}
	}
	return false
}
