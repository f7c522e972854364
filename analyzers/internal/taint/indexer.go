package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
)

// An indexer adds the nodes of one function to the index. guards apply to the nodes that it visits.
type indexer struct {
	*index
	function *function
	guards   []guard
}

func (x *indexer) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.Ident:
		x.addIdentifier(node)
	case *ast.FuncLit:
		x.addFunctionLiteral(node)
		return nil
	case *ast.IfStmt:
		if node.Init != nil {
			ast.Walk(x, node.Init)
		}
		ast.Walk(x, node.Cond)
		ast.Walk(x.enterBranch(x.parseGuards(node.Cond, true)), node.Body)
		if node.Else != nil {
			ast.Walk(x.enterBranch(x.parseGuards(node.Cond, false)), node.Else)
		}
		return nil
	case *ast.SwitchStmt:
		x.addSwitch(node)
		return nil
	case *ast.AssignStmt:
		// After s += t, s is still the same route.
		if node.Tok == token.ASSIGN || node.Tok == token.DEFINE {
			x.addAssignment(node.Lhs, node.Rhs)
		}
	case *ast.ValueSpec:
		x.addAssignment(goast.SplitAssignment(node))
	case *ast.RangeStmt:
		x.addRange(node)
	case *ast.SendStmt:
		x.addStore(node.Chan, anyElement, value{expr: node.Value})
	case *ast.TypeSwitchStmt:
		x.addTypeSwitch(node)
	case *ast.ReturnStmt:
		x.addReturn(node)
	case *ast.CompositeLit:
		x.addStructLiteral(node)
	case *ast.CallExpr:
		x.addCall(node)
	}
	return x
}

func (x *indexer) addIdentifier(name *ast.Ident) {
	if used, ok := x.info.Uses[name].(*types.Func); ok && !x.calleeNames[name] {
		x.functionValues[x.symbols.Key(used)] = true
	} else if defined, ok := x.info.Defs[name].(*types.Var); ok && !defined.IsField() && x.function != nil {
		x.declaringFunction[defined] = x.function
	}
}

func (x *indexer) addFunctionLiteral(literal *ast.FuncLit) {
	indexed := x.code.FunctionAt(literal)
	if indexed == nil {
		return
	}
	key := symbol.Key("func#" + strconv.Itoa(len(x.literals)))
	x.literals[literal] = &function{Function: indexed, key: key, displayName: "a function literal", parent: x.function}
	x.functionValues[key] = true
	x.addFunction(x.literals[literal])
}

func (x *indexer) addSwitch(statement *ast.SwitchStmt) {
	if statement.Init != nil {
		ast.Walk(x, statement.Init)
	}
	if statement.Tag != nil {
		ast.Walk(x, statement.Tag)
	}
	for _, clause := range statement.Body.List {
		ast.Walk(x.enterBranch(x.parseCaseGuards(statement, clause.(*ast.CaseClause))), clause)
	}
}

// enterBranch returns the indexer of a branch that has guards in addition to the enclosing ones.
func (x *indexer) enterBranch(guards []guard) *indexer {
	branch := &indexer{index: x.index, function: x.function, guards: guards}
	for _, guard := range branch.guards {
		if checked, _ := x.resolveLocation(guard.expr); checked.root != nil {
			x.zeroChecks[zeroCheck{checked, x.function.outermost()}] = true
		}
	}
	branch.guards = append(branch.guards, x.guards...)
	return branch
}

func (x *indexer) recordWrite(w *write, targetType types.Type) {
	if !canContainRoute(targetType) {
		return
	}
	w.function, w.guards = x.function, x.guards
	x.writes = append(x.writes, w)
	if w.root != nil {
		x.writesByRoot[w.root] = append(x.writesByRoot[w.root], w)
		if symbol.IsGlobal(w.root) {
			x.writtenGlobals[x.symbols.Key(w.root)] = w.root
		}
	}
	if field := w.path.findLast(fieldKind); field != "" {
		x.writesByField[field] = append(x.writesByField[field], w)
	}
}

func (x *indexer) addAssignment(targets, values []ast.Expr) {
	for i, target := range targets {
		switch len(values) {
		case len(targets):
			x.addStore(target, "", value{expr: values[i]})
			if name, ok := target.(*ast.Ident); ok {
				if alias, ok := x.info.ObjectOf(name).(*types.Var); ok {
					x.recordEscape(value{expr: values[i]}, &write{alias: alias})
				}
			}
		case 1:
			x.addStore(target, "", value{expr: values[0], resultIndex: i})
		}
	}
}

// addStore records a write to target or, if substep is not empty, to that part of target.
func (x *indexer) addStore(target ast.Expr, substep step, stored value) {
	if target == nil {
		return
	}
	w := &write{target: target, value: stored}
	w.location, w.isIndirect = x.resolveLocation(target)
	if substep != "" {
		w.path += substep.toPath()
		w.isIndirect = true
	}
	if w.root != nil || w.path != "" {
		x.recordWrite(w, x.info.TypeOf(target))
	}
	if entry, ok := ast.Unparen(target).(*ast.IndexExpr); ok && substep == "" && hasCoreType[*types.Map](x.info.TypeOf(entry.X)) {
		x.addStore(entry.X, anyKey, value{expr: entry.Index})
	}
}

func (x *indexer) addStructLiteral(literal *ast.CompositeLit) {
	for fields, element := range x.structElements(literal) {
		last := len(fields) - 1
		w := &write{path: x.buildFieldPath(fields), target: element, literalType: x.getEmbeddedType(literal, fields[:last]), value: value{expr: element}}
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			w.target, w.value.expr = pair.Key, pair.Value
		}
		x.recordWrite(w, fields[last].Type())
	}
}

// recordEscape records escape if its call or alias gets a reference to operand.
func (x *indexer) recordEscape(operand value, escape *write) {
	expr, isAddressTaken := stripAddressOperator(operand.expr)
	isReference := !isAddressTaken && isReferenceType(x.info.TypeOf(expr))
	if escape.escapeCall != nil && escape.parameterIndex == receiverIndex {
		// A call of a pointer method takes the address implicitly.
		method := escape.escapeCall.callee
		isAddressTaken = method != nil && isReferenceType(method.Signature().Recv().Type())
	}
	if !isAddressTaken && !isReference {
		return
	}
	escape.location, escape.isIndirect = x.resolveLocation(expr)
	if escape.root == nil || escape.root == escape.alias {
		return
	}
	escape.target = expr
	escape.path += operand.subpath
	escape.isIndirect = escape.isIndirect || isReference
	x.recordWrite(escape, x.info.TypeOf(expr))
}

func (x *indexer) addRange(loop *ast.RangeStmt) {
	elements := value{expr: loop.X, subpath: anyElement.toPath()}
	rangedType := x.info.TypeOf(loop.X)
	if hasCoreType[*types.Chan](rangedType) || hasCoreType[*types.Signature](rangedType) && loop.Value == nil {
		x.addStore(loop.Key, "", elements)
		return
	}
	x.addStore(loop.Key, "", value{expr: loop.X, subpath: anyKey.toPath()})
	x.addStore(loop.Value, "", elements)
}

func (x *indexer) addTypeSwitch(statement *ast.TypeSwitchStmt) {
	assignment, ok := statement.Assign.(*ast.AssignStmt)
	if !ok {
		return
	}
	for _, clause := range statement.Body.List {
		if variable, ok := x.info.Implicits[clause].(*types.Var); ok {
			x.declaringFunction[variable] = x.function
			x.recordWrite(&write{root: variable, target: assignment.Lhs[0], value: value{expr: assignment.Rhs[0]}}, variable.Type())
		}
	}
}

func (x *indexer) addReturn(statement *ast.ReturnStmt) {
	if len(statement.Results) == 0 {
		x.function.bareReturns = append(x.function.bareReturns, statement.Pos())
		return
	}
	results := x.function.Signature.Results()
	for i := range results.Len() {
		returned := value{expr: statement.Results[0], resultIndex: i}
		if len(statement.Results) == results.Len() {
			returned = value{expr: statement.Results[i]}
		}
		if !canContainRoute(results.At(i).Type()) || x.isFailureReturn(statement) && x.isZero(returned.expr) {
			continue
		}
		x.function.returns = append(x.function.returns,
			&write{root: results.At(i), function: x.function, target: returned.expr, value: returned, guards: x.guards})
	}
}

func (x *indexer) addCall(expr *ast.CallExpr) {
	called := x.info.Types[expr.Fun]
	if called.IsBuiltin() && x.getBuiltinName(expr) == "copy" && len(expr.Args) == 2 {
		x.addStore(expr.Args[0], anyElement, value{expr: expr.Args[1], subpath: anyElement.toPath()})
	}
	switch calledType := getCoreType(called.Type).(type) {
	case *types.Struct:
		if called.IsType() && len(expr.Args) == 1 {
			x.addStructConversion(expr, calledType)
		}
	case *types.Signature:
		if called.IsValue() {
			x.addFunctionCall(expr, calledType)
		}
	}
}

// addStructConversion records a write to every field of the result.
func (x *indexer) addStructConversion(conversion *ast.CallExpr, structType *types.Struct) {
	for field := range structType.Fields() {
		path := x.newStep(field).toPath()
		converted := value{expr: conversion.Args[0], subpath: path}
		x.recordWrite(&write{path: path, target: conversion, literalType: x.info.TypeOf(conversion.Fun), value: converted}, field.Type())
	}
}

func (x *indexer) addFunctionCall(expr *ast.CallExpr, signature *types.Signature) {
	c := &call{CallExpr: expr, function: x.function, signature: signature, arguments: expr.Args, callee: typeutil.StaticCallee(x.info, expr)}
	switch name := ast.Unparen(expr.Fun).(type) {
	case *ast.Ident:
		x.calleeNames[name] = true
	case *ast.SelectorExpr:
		x.calleeNames[name.Sel] = true
		if selection := x.info.Selections[name]; selection != nil && selection.Kind() != types.FieldVal {
			c.receiver = value{expr: name.X, subpath: x.buildEmbeddingPath(selection.Recv(), selection.Index())}
			if selection.Kind() == types.MethodExpr && len(expr.Args) > 0 {
				c.receiver.expr, c.arguments = expr.Args[0], expr.Args[1:]
				c.signature = selection.Obj().(*types.Func).Signature()
			}
			x.recordEscape(c.receiver, &write{escapeCall: c, parameterIndex: receiverIndex})
		}
	}
	for i, argument := range c.arguments {
		x.recordEscape(value{expr: argument}, &write{escapeCall: c, parameterIndex: i})
	}
	x.calls = append(x.calls, c)
	x.callsByExpr[expr] = c
	// Interface methods and function-typed fields are included, because directives can annotate them.
	if named := typeutil.Callee(x.info, expr); named != nil && (named.Parent() == nil || symbol.IsGlobal(named)) {
		key := x.symbols.Key(named)
		x.callsByCallee[key] = append(x.callsByCallee[key], c)
	}
}
