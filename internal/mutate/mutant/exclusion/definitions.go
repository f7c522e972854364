package exclusion

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/internal/mutate/load"
)

// A definitionIndex records where the variables, fields and function results of some packages get their values.
type definitionIndex struct {
	// definitions maps a variable or field to the nodes that give it a value, and a function to its results.
	definitions map[types.Object][]load.Node
	// calls maps a function to its calls.
	calls map[types.Object][]load.Node
	// methods maps a name to the concrete methods that have it.
	methods map[string][]*types.Func
}

func newDefinitionIndex(packages []*load.Package) *definitionIndex {
	index := &definitionIndex{map[types.Object][]load.Node{}, map[types.Object][]load.Node{}, map[string][]*types.Func{}}
	var files []*load.File
	for _, pkg := range packages {
		files = append(files, pkg.Files...)
	}
	for _, file := range files {
		for cursor := range file.Cursor.Preorder((*ast.FuncDecl)(nil)) {
			declaration := cursor.Node().(*ast.FuncDecl)
			if method, ok := file.Info().Defs[declaration.Name].(*types.Func); ok && declaration.Recv != nil {
				index.methods[method.Name()] = append(index.methods[method.Name()], method)
			}
		}
	}
	interfaceMethods := map[*types.Func]bool{}
	for _, file := range files {
		for cursor := range file.Cursor.Preorder() {
			index.addNode(file, cursor, interfaceMethods)
		}
	}
	for method := range interfaceMethods {
		for _, implementation := range index.findImplementations(method) {
			index.definitions[method] = append(index.definitions[method], index.definitions[implementation]...)
		}
	}
	return index
}

// addNode adds the definitions and the call at cursor. It adds a called interface method to interfaceMethods.
func (index *definitionIndex) addNode(file *load.File, cursor inspector.Cursor, interfaceMethods map[*types.Func]bool) {
	info := file.Info()
	addDefinition := func(object types.Object, value ast.Node) {
		if object == nil {
			return
		}
		definition := load.Node{File: file, Cursor: cursor}
		if value != cursor.Node() {
			definition.Cursor = cursor.Child(value)
		}
		object = load.GetOrigin(object)
		index.definitions[object] = append(index.definitions[object], definition)
	}
	switch node := cursor.Node().(type) {
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			addDefinition(findWrittenObject(file, target), node)
		}
	case *ast.IncDecStmt:
		addDefinition(findWrittenObject(file, node.X), node)
	case *ast.ValueSpec:
		for _, name := range node.Names {
			addDefinition(info.Defs[name], node)
		}
	case *ast.RangeStmt:
		addDefinition(findWrittenObject(file, node.Key), node.X)
		addDefinition(findWrittenObject(file, node.Value), node.X)
	case *ast.SendStmt:
		addDefinition(findWrittenObject(file, node.Chan), node)
	case *ast.CompositeLit:
		structType := getStructType(file.TypeOf(node))
		for i, element := range node.Elts {
			if pair, isKeyed := element.(*ast.KeyValueExpr); isKeyed {
				addDefinition(findWrittenObject(file, pair.Key), pair)
			} else if structType != nil && i < structType.NumFields() {
				addDefinition(structType.Field(i), element)
			}
		}
	case *ast.ReturnStmt:
		for declaration := range cursor.Enclosing((*ast.FuncDecl)(nil)) {
			if function, ok := info.Defs[declaration.Node().(*ast.FuncDecl).Name].(*types.Func); ok {
				addDefinition(function, node)
				for result := range function.Signature().Results().Variables() {
					index.definitions[function] = append(index.definitions[function], index.definitions[result]...)
				}
			}
		}
	case *ast.CallExpr:
		callee, ok := typeutil.Callee(info, node).(*types.Func)
		if !ok {
			break
		}
		targets := []*types.Func{callee.Origin()}
		if typeutil.StaticCallee(info, node) == nil {
			interfaceMethods[callee.Origin()], targets = true, index.findImplementations(callee)
		}
		for _, target := range targets {
			index.calls[target] = append(index.calls[target], load.Node{File: file, Cursor: cursor})
			parameters := target.Signature().Params()
			for i := 0; i < len(node.Args) && parameters.Len() > 0; i++ {
				addDefinition(parameters.At(min(i, parameters.Len()-1)), node.Args[i])
			}
		}
	}
}

func (index *definitionIndex) findImplementations(method *types.Func) []*types.Func {
	var implementations []*types.Func
	for _, candidate := range index.methods[method.Name()] {
		if candidate.Signature().Params().Len() == method.Signature().Params().Len() {
			implementations = append(implementations, candidate)
		}
	}
	return implementations
}

// getStructType returns the struct that t is or points to, or nil.
func getStructType(t types.Type) *types.Struct {
	if t == nil {
		return nil
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	structType, _ := t.Underlying().(*types.Struct)
	return structType
}

// findWrittenObject returns the field, or else the variable, that an assignment to target changes.
func findWrittenObject(file *load.File, target ast.Expr) types.Object {
	switch node := ast.Unparen(target).(type) {
	case *ast.SelectorExpr:
		return file.Info().Uses[node.Sel]
	case *ast.IndexExpr:
		return findWrittenObject(file, node.X)
	}
	if variable := file.RootVariable(target); variable != nil {
		return variable
	}
	return nil
}
