package exclusion

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// A DestructiveSlice is the backward slice of the calls that remove or write files or signal
// processes: the nodes whose values reach the target of such a call, or that decide whether it is
// made. Unless the kernel confines the tests, a mutant there can turn a path into "/", or disable
// a dry run. A nil *DestructiveSlice is empty.
//
// The analysis is flow-insensitive, treats a field as one location for all instances,
// and resolves a call of an interface method to every method with that name.
type DestructiveSlice struct {
	index *definitionIndex
	nodes map[ast.Node]bool
	// tracedObjects holds the objects whose definitions are in the slice.
	tracedObjects map[types.Object]bool
	// callers holds the functions that make a destructive call, directly or not.
	callers map[types.Object]bool
}

// FindDestructiveSlice computes the slice within packages.
func FindDestructiveSlice(packages []*load.Package) *DestructiveSlice {
	s := &DestructiveSlice{nodes: map[ast.Node]bool{}, tracedObjects: map[types.Object]bool{}, callers: map[types.Object]bool{}}
	var sinks []load.Node
	for _, pkg := range packages {
		for _, file := range pkg.Files {
			for cursor := range file.Cursor.Preorder((*ast.CallExpr)(nil)) {
				if len(findDestructiveOperands(file, cursor)) > 0 {
					sinks = append(sinks, load.Node{File: file, Cursor: cursor})
				}
			}
		}
	}
	if len(sinks) == 0 {
		return s
	}
	s.index = newDefinitionIndex(packages)
	for _, sink := range sinks {
		var inputs []types.Object
		for _, operand := range findDestructiveOperands(sink.File, sink.Cursor) {
			node := load.Node{File: sink.File, Cursor: operand}
			inputs = append(inputs, findInputs(node)...)
			s.traceNode(node)
		}
		s.addGuards(sink, func(condition load.Node) bool {
			return !sink.File.IsErrorCheck(condition.Cursor.Node().(ast.Expr)) || readsAny(condition, inputs)
		})
		s.addCallers(sink)
	}
	return s
}

// Contains reports whether a mutant of the node at cursor is in the slice.
func (s *DestructiveSlice) Contains(cursor inspector.Cursor) bool {
	if s == nil {
		return false
	}
	for ancestor := range cursor.Enclosing() {
		if s.nodes[ancestor.Node()] {
			return true
		}
	}
	return false
}

// IsDestructiveAddition reports whether adding code, which is in file, at position can make or alter a destructive call.
func (s *DestructiveSlice) IsDestructiveAddition(file *load.File, code, position inspector.Cursor) bool {
	if s == nil {
		return false
	}
	for call := range code.Preorder((*ast.CallExpr)(nil)) {
		if len(findDestructiveOperands(file, call)) > 0 {
			return true
		}
	}
	for object := range file.CollectUsedObjects(code.Node()) {
		if s.callers[load.GetOrigin(object)] || s.tracedObjects[load.GetOrigin(object)] {
			return true
		}
	}
	// The locals of file are not those of the slice, so any function with a part in the slice counts.
	for function := range position.Enclosing((*ast.FuncDecl)(nil)) {
		for inner := range function.Preorder() {
			if s.nodes[inner.Node()] {
				return true
			}
		}
	}
	return false
}

// findDestructiveOperands returns the parts of the call at cursor that select what it damages, or nil if it is harmless.
func findDestructiveOperands(file *load.File, cursor inspector.Cursor) []inspector.Cursor {
	call := cursor.Node().(*ast.CallExpr)
	packagePath, name := file.CalleeName(call)
	runsDestructiveProgram := packagePath == "os/exec" && slices.ContainsFunc(call.Args, func(argument ast.Expr) bool {
		return lexicon.DestructivePrograms.Contains(file.ConstantString(argument))
	})
	qualifiedName := packagePath + "." + name
	if runsDestructiveProgram || lexicon.DestructiveFunctions.Contains(qualifiedName) {
		return []inspector.Cursor{cursor}
	}
	// The methods of os.File and os.Root act on what is open already.
	if file.Receiver(call) != nil && packagePath == "os" || !lexicon.FileWriteFunctions.Contains(qualifiedName) {
		return nil
	}
	var paths []inspector.Cursor
	for _, argument := range call.Args {
		if load.HasBasicInfo(file.TypeOf(argument), types.IsString) || name == "OpenFile" {
			paths = append(paths, cursor.Child(argument))
		}
	}
	return paths
}

// traceNode adds node, and everything that defines the objects that it reads.
func (s *DestructiveSlice) traceNode(node load.Node) {
	if s.nodes[node.Cursor.Node()] {
		return
	}
	s.nodes[node.Cursor.Node()] = true
	if parent := node.Cursor.Parent().Node(); syntax.Is[*ast.ExprStmt](parent) || syntax.Is[*ast.DeferStmt](parent) {
		s.nodes[parent] = true
	}
	inputs := findInputs(node)
	for _, object := range inputs {
		s.traceObject(object)
	}
	// A condition around a definition selects the value. An earlier exit matters if it validates an input.
	s.addConditions(node, func(condition load.Node, isEnclosing bool) bool {
		return isEnclosing && !node.File.IsErrorCheck(condition.Cursor.Node().(ast.Expr)) || readsAny(condition, inputs)
	})
}

func (s *DestructiveSlice) traceObject(object types.Object) {
	if !s.tracedObjects[object] {
		s.tracedObjects[object] = true
		for _, definition := range s.index.definitions[object] {
			s.traceNode(definition)
		}
	}
}

// addCallers adds the boolean flags, such as dryRun, that decide whether the function around call is called.
func (s *DestructiveSlice) addCallers(call load.Node) {
	for declaration := range call.Cursor.Enclosing((*ast.FuncDecl)(nil)) {
		for _, function := range call.File.ListDeclaredObjects(declaration.Node()) {
			if s.callers[function] {
				continue
			}
			s.callers[function] = true
			for _, caller := range s.index.calls[function] {
				s.addGuards(caller, func(condition load.Node) bool { return len(findFlags(condition)) > 0 })
				s.addCallers(caller)
			}
		}
	}
}

// addGuards adds the conditions that decide whether call is made and for which isRelevant is true, and the definitions of their flags.
func (s *DestructiveSlice) addGuards(call load.Node, isRelevant func(condition load.Node) bool) {
	s.addConditions(call, func(condition load.Node, _ bool) bool {
		if !isRelevant(condition) {
			return false
		}
		for _, flag := range findFlags(condition) {
			s.traceObject(flag)
		}
		return true
	})
}

// addConditions adds the conditions that enclose node, and the preceding early exits, for which isRelevant is true.
func (s *DestructiveSlice) addConditions(node load.Node, isRelevant func(condition load.Node, isEnclosing bool) bool) {
	addCondition := func(parent inspector.Cursor, condition ast.Expr, isEnclosing bool) bool {
		isAdded := isRelevant(load.Node{File: node.File, Cursor: parent.Child(condition)}, isEnclosing)
		s.nodes[condition] = s.nodes[condition] || isAdded
		return isAdded
	}
	for ancestor := range node.Cursor.Enclosing() {
		switch statement := ancestor.Node().(type) {
		case *ast.FuncDecl:
			return
		case *ast.IfStmt:
			if !syntax.Contains(statement.Init, node.Cursor.Node()) && !syntax.Contains(statement.Cond, node.Cursor.Node()) {
				addCondition(ancestor, statement.Cond, true)
			}
		case *ast.CaseClause:
			for _, condition := range statement.List {
				addCondition(ancestor, condition, true)
			}
		}
		for previous, ok := ancestor.PrevSibling(); ok; previous, ok = previous.PrevSibling() {
			guard, isIf := previous.Node().(*ast.IfStmt)
			if isIf && syntax.EndsInJump(guard.Body) && addCondition(previous, guard.Cond, false) {
				// Only removing a bare jump disables the guard. A return with results cannot be removed.
				jump := guard.Body.List[len(guard.Body.List)-1]
				exit, isReturn := jump.(*ast.ReturnStmt)
				s.nodes[jump] = s.nodes[jump] || !isReturn || len(exit.Results) == 0
			}
		}
	}
}

// findInputs returns the objects that node reads. Of a struct, only the selected fields count.
func findInputs(node load.Node) []types.Object {
	var inputs []types.Object
	info := node.File.Info()
	node.Cursor.Inspect(nil, func(cursor inspector.Cursor) bool {
		switch inner := cursor.Node().(type) {
		case *ast.SelectorExpr:
			if selection := info.Selections[inner]; selection != nil && selection.Kind() == types.FieldVal {
				inputs = append(inputs, load.GetOrigin(selection.Obj()))
				return false
			}
		case *ast.Ident:
			object := info.Uses[inner]
			if object != nil && !syntax.Is[*types.PkgName](object) && !load.IsErrorType(object.Type()) && !load.IsContextType(object.Type()) {
				inputs = append(inputs, load.GetOrigin(object))
			}
		}
		return true
	})
	return inputs
}

func readsAny(node load.Node, objects []types.Object) bool {
	return slices.ContainsFunc(findInputs(node), func(input types.Object) bool { return syntax.Is[*types.Var](input) && slices.Contains(objects, input) })
}

// findFlags returns the boolean variables and fields that condition reads, and the functions of the module that it calls for a boolean.
func findFlags(condition load.Node) []types.Object {
	return slices.DeleteFunc(findInputs(condition), func(input types.Object) bool {
		t := input.Type()
		if signature, ok := t.(*types.Signature); ok && signature.Results().Len() == 1 && condition.File.Package.IsInSameModule(input.Pkg()) {
			t = signature.Results().At(0).Type()
		}
		if pointer, ok := t.(*types.Pointer); ok { // as from flag.Bool
			t = pointer.Elem()
		}
		return !load.HasBasicInfo(t, types.IsBoolean) || input.Pkg() == nil
	})
}
