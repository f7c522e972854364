package taint

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// An index extends codeindex with what only this analysis needs: the access path
// and the guards of each write, and the references that escape. It is filled one
// declaration at a time, because most packages need only a few function summaries.
type index struct {
	code    *codeindex.Index
	info    *types.Info
	symbols *symbol.Table

	declarations map[symbol.Key]*codeindex.Function
	isIndexed    map[ast.Decl]bool

	functions         []*function
	functionsByKey    map[symbol.Key]*function
	literals          map[*ast.FuncLit]*function
	declaringFunction map[*types.Var]*function // of each local variable and parameter
	writtenGlobals    map[symbol.Key]*types.Var

	writes        []*write
	writesByRoot  map[*types.Var][]*write
	writesByField map[step][]*write // by the last field of the access path
	// zeroChecks has the locations that a top-level declaration compares with nil or "".
	zeroChecks map[zeroCheck]bool

	calls         []*call
	callsByExpr   map[*ast.CallExpr]*call
	callsByCallee map[symbol.Key][]*call
	// functionValues has the functions that are used other than in a call.
	functionValues map[symbol.Key]bool
	calleeNames    map[*ast.Ident]bool
	// stepObjects has the field or method of each step that this package has created.
	stepObjects map[step]types.Object
}

// A function is a declared function or a literal.
type function struct {
	*codeindex.Function
	key         symbol.Key
	displayName string
	parent      *function
	// returns has each returned expression, as a write to its result variable.
	returns     []*write
	bareReturns []token.Pos
	graph       *flowGraph
}

func (f *function) outermost() *function {
	for f != nil && f.parent != nil {
		f = f.parent
	}
	return f
}

func (f *function) containsPos(pos token.Pos) bool { return f.Body.Pos() <= pos && pos < f.Body.End() }

// getParameter returns the parameter or the receiver at index, or nil.
func getParameter(signature *types.Signature, index int) *types.Var {
	switch {
	case index == receiverIndex:
		return signature.Recv()
	case index < signature.Params().Len():
		return signature.Params().At(index)
	}
	return nil
}

func (f *function) findParameterIndex(variable *types.Var) (int, bool) {
	for i := receiverIndex; i < f.Signature.Params().Len(); i++ {
		if getParameter(f.Signature, i) == variable {
			return i, true
		}
	}
	return 0, false
}

// A value is the part at subpath of one result of an expression.
type value struct {
	expr        ast.Expr
	resultIndex int
	subpath     accessPath
}

// A location is a part of a variable. root is nil if the access path starts at another expression.
type location struct {
	root *types.Var
	path accessPath
}

type zeroCheck struct {
	location
	function *function
}

// A write assigns a value to a location, or lets a reference to the location escape.
type write struct {
	location
	function *function // nil at package level
	target   ast.Expr
	// isIndirect is set if the location is behind a pointer, map, slice or channel.
	isIndirect bool
	// literalType is the type of the composite literal whose field the write sets, or nil.
	literalType types.Type
	// guards are those of the enclosing if statements and cases.
	guards []guard

	// Exactly one of value, escapeCall and alias is set.
	value value
	// escapeCall receives a reference to the location, as the parameter at parameterIndex.
	escapeCall     *call
	parameterIndex int
	// alias is assigned a reference to the location.
	alias *types.Var
}

func (w *write) isEscape() bool { return w.escapeCall != nil || w.alias != nil }

// A call is a function call. Conversions and builtins are not calls.
type call struct {
	*ast.CallExpr
	function *function
	// callee is nil unless the call names a function or a concrete method.
	callee    *types.Func
	signature *types.Signature
	receiver  value
	arguments []ast.Expr
}

func newIndex(code *codeindex.Index, symbols *symbol.Table) *index {
	x := &index{
		code:              code,
		info:              code.Info,
		symbols:           symbols,
		declarations:      map[symbol.Key]*codeindex.Function{},
		isIndexed:         map[ast.Decl]bool{},
		functionsByKey:    map[symbol.Key]*function{},
		literals:          map[*ast.FuncLit]*function{},
		declaringFunction: map[*types.Var]*function{},
		writtenGlobals:    map[symbol.Key]*types.Var{},
		writesByRoot:      map[*types.Var][]*write{},
		writesByField:     map[step][]*write{},
		zeroChecks:        map[zeroCheck]bool{},
		callsByExpr:       map[*ast.CallExpr]*call{},
		callsByCallee:     map[symbol.Key][]*call{},
		functionValues:    map[symbol.Key]bool{},
		calleeNames:       map[*ast.Ident]bool{},
		stepObjects:       map[step]types.Object{},
	}
	for _, declared := range code.Functions() {
		if declared.Object != nil {
			x.declarations[symbols.Key(declared.Object)] = declared
		}
	}
	return x
}

// loadFunction indexes and returns the function with that key. It returns nil if
// the function has no body in this package.
func (x *index) loadFunction(key symbol.Key) *function {
	if declared := x.declarations[key]; declared != nil {
		x.addDeclaration(declared.Decl)
	}
	return x.functionsByKey[key]
}

func (x *index) addDeclaration(declaration ast.Decl) {
	if x.isIndexed[declaration] {
		return
	}
	x.isIndexed[declaration] = true
	if _, isFunction := declaration.(*ast.FuncDecl); !isFunction {
		ast.Walk(&indexer{index: x}, declaration)
	} else if declared := x.code.FunctionAt(declaration); declared != nil {
		x.addFunction(&function{Function: declared, key: x.symbols.Key(declared.Object), displayName: x.symbols.Display(declared.Object)})
	}
}

func (x *index) addFunction(f *function) {
	x.functions = append(x.functions, f)
	x.functionsByKey[f.key] = f
	for i := receiverIndex; i < f.Signature.Params().Len(); i++ {
		if parameter := getParameter(f.Signature, i); parameter != nil {
			x.declaringFunction[parameter] = f
		}
	}
	for result := range f.Signature.Results().Variables() {
		x.declaringFunction[result] = f
	}
	ast.Walk(&indexer{index: x, function: f}, f.Body)
}
