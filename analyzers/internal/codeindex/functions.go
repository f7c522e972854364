package codeindex

import (
	"go/ast"
	"go/token"
	"go/types"
	"sync"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/cfg"
	"golang.org/x/tools/go/types/typeutil"
)

// A Function is a function declaration with a body, or a function literal.
type Function struct {
	// Cursor is at the *ast.FuncDecl or *ast.FuncLit.
	Cursor inspector.Cursor
	// Name is the declared name, without a receiver. A literal has the name of
	// the enclosing function or package-level variable.
	Name string
	// Decl and Object are nil for a literal.
	Decl      *ast.FuncDecl
	Object    *types.Func
	Signature *types.Signature
	Body      *ast.BlockStmt
	// Parent is the function that contains this literal, or nil.
	Parent *Function

	index     *Index
	graphOnce sync.Once
	graph     *cfg.CFG
}

// A Global is a package-level variable.
type Global struct {
	Name *ast.Ident
	// Value is the initializer. It is invalid if Name has none of its own.
	Value inspector.Cursor
}

type functionTable struct {
	all, topLevel []*Function
	byNode        map[ast.Node]*Function
	byObject      map[*types.Func]*Function
}

// Functions returns the declared functions, and the literals that are in no function.
func (x *Index) Functions() []*Function { return x.functions().topLevel }

// AllFunctions returns [Index.Functions] and every literal nested in them.
func (x *Index) AllFunctions() []*Function { return x.functions().all }

// FunctionOf returns the declaration of object, or nil if object is nil or has no body in this package.
func (x *Index) FunctionOf(object *types.Func) *Function {
	if object == nil {
		return nil
	}
	return x.functions().byObject[object.Origin()]
}

// FunctionAt returns the function of an *ast.FuncDecl or *ast.FuncLit, or nil.
func (x *Index) FunctionAt(node ast.Node) *Function { return x.functions().byNode[node] }

// EnclosingFunction returns the innermost function that is at or around cursor, or nil.
func (x *Index) EnclosingFunction(cursor inspector.Cursor) *Function {
	return x.functions().findEnclosing(cursor)
}

func (t *functionTable) findEnclosing(cursor inspector.Cursor) *Function {
	for enclosing := range cursor.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if function := t.byNode[enclosing.Node()]; function != nil {
			return function
		}
	}
	return nil
}

// Globals returns the package-level variables.
func (x *Index) Globals() []Global {
	var globals []Global
	for file := range x.Root().Children() {
		for decl := range file.Children() {
			if group, ok := decl.Node().(*ast.GenDecl); !ok || group.Tok != token.VAR {
				continue
			}
			for child := range decl.Children() {
				spec, ok := child.Node().(*ast.ValueSpec)
				if !ok {
					continue
				}
				for i, name := range spec.Names {
					global := Global{Name: name}
					if i < len(spec.Values) {
						global.Value = child.ChildAt(edge.ValueSpec_Values, i)
					}
					globals = append(globals, global)
				}
			}
		}
	}
	return globals
}

func (x *Index) buildFunctionTable() *functionTable {
	table := &functionTable{byNode: map[ast.Node]*Function{}, byObject: map[*types.Func]*Function{}}
	for cursor := range x.Root().Preorder((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		function := &Function{Cursor: cursor, index: x}
		switch node := cursor.Node().(type) {
		case *ast.FuncDecl:
			object, ok := x.Info.Defs[node.Name].(*types.Func)
			if !ok || node.Body == nil {
				continue
			}
			function.Name, function.Decl, function.Body = node.Name.Name, node, node.Body
			function.Object, function.Signature = object, object.Signature()
			table.byObject[object] = function
		case *ast.FuncLit:
			signature, ok := x.Info.TypeOf(node).(*types.Signature)
			if !ok {
				continue
			}
			function.Signature, function.Body, function.Parent = signature, node.Body, table.findEnclosing(cursor)
			function.Name = function.findLiteralName()
		}
		table.byNode[cursor.Node()] = function
		table.all = append(table.all, function)
		if function.Parent == nil {
			table.topLevel = append(table.topLevel, function)
		}
	}
	return table
}

func (f *Function) findLiteralName() string {
	if f.Parent != nil {
		return f.Parent.Name
	}
	for spec := range f.Cursor.Enclosing((*ast.ValueSpec)(nil)) {
		return spec.Node().(*ast.ValueSpec).Names[0].Name
	}
	return ""
}

// Outermost returns the top-level function that is or contains f. It returns nil if f is nil.
func (f *Function) Outermost() *Function {
	for f != nil && f.Parent != nil {
		f = f.Parent
	}
	return f
}

// ReceiverType returns the type of a method's receiver, or nil.
func (f *Function) ReceiverType() types.Type {
	if f.Signature.Recv() == nil {
		return nil
	}
	return f.Signature.Recv().Type()
}

// Calls returns the calls in f, including those in nested literals.
func (f *Function) Calls() []*Call { return f.index.CallsIn(f.Cursor) }

// Writes returns the writes in f, including those in nested literals.
func (f *Function) Writes() []*Write { return f.index.WritesIn(f.Cursor) }

// Returns returns the return statements of f, without those of nested literals.
func (f *Function) Returns() []inspector.Cursor {
	var returns []inspector.Cursor
	f.Cursor.Inspect([]ast.Node{(*ast.ReturnStmt)(nil), (*ast.FuncLit)(nil)}, func(cursor inspector.Cursor) bool {
		if _, isReturn := cursor.Node().(*ast.ReturnStmt); isReturn {
			returns = append(returns, cursor)
		}
		return cursor == f.Cursor
	})
	return returns
}

// CFG returns the control-flow graph of f. A nested literal has a graph of its own.
func (f *Function) CFG() *cfg.CFG {
	f.graphOnce.Do(func() { f.graph = cfg.New(f.Body, f.index.mayReturn) })
	return f.graph
}

// mayReturn knows the standard library only. The ctrlflow analyzer knows every
// function, but builds the graphs of the whole package and its dependencies to do so.
func (x *Index) mayReturn(call *ast.CallExpr) bool {
	switch callee := typeutil.Callee(x.Info, call).(type) {
	case *types.Builtin:
		return callee.Name() != "panic"
	case *types.Func:
		switch callee.FullName() {
		case "os.Exit", "runtime.Goexit", "log.Fatal", "log.Fatalf", "log.Fatalln", "log.Panic", "log.Panicf", "log.Panicln":
			return false
		}
	}
	return true
}
