package deadknob

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"honnef.co/go/tools/go/ast/astutil"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// An escapeFinder finds the structs that are read without a field being named:
// compared, converted, or passed to reflection as an empty interface.
type escapeFinder struct {
	*usage
	// isTestHelper is set for a package that encodes configs only to make test input.
	isTestHelper bool
	// hasTemplates is set if the package imports text/template, at which any of its empty interfaces may arrive.
	hasTemplates  bool
	decodeTargets map[ast.Expr]bool
	decodedTypes  map[*codeindex.Call]types.Type
	encodeCalls   map[*codeindex.Call]codec.Call
	// escapedTypes has the strongest sink that each named type has reached.
	escapedTypes map[types.Type]sink
}

func (u *usage) addWholeValueReads() {
	isImported := func(path string) bool {
		return slices.ContainsFunc(source.Imports(u.pass), func(pkg *types.Package) bool { return pkg.Path() == path })
	}
	f := &escapeFinder{
		usage: u, isTestHelper: isImported("testing") && strings.Contains(u.pass.Pkg.Name(), "test"), hasTemplates: isImported("text/template"),
		decodeTargets: map[ast.Expr]bool{},
		decodedTypes:  map[*codeindex.Call]types.Type{}, encodeCalls: map[*codeindex.Call]codec.Call{}, escapedTypes: map[types.Type]sink{},
	}
	for _, call := range codec.Of(u.pass).Decodes {
		f.decodeTargets[call.Value], f.decodedTypes[call.Call] = true, call.Type
	}
	for _, call := range codec.Of(u.pass).Encodes {
		f.encodeCalls[call.Call] = call
	}
	for cursor := range u.Root().Preorder((*ast.BinaryExpr)(nil), (*ast.MapType)(nil), (*ast.CallExpr)(nil), (*ast.CompositeLit)(nil),
		(*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.SendStmt)(nil), (*ast.ReturnStmt)(nil)) {
		f.visitNode(cursor)
	}
}

func (f *escapeFinder) visitNode(cursor inspector.Cursor) {
	switch node := cursor.Node().(type) {
	case *ast.BinaryExpr:
		if node.Op == token.EQL || node.Op == token.NEQ {
			f.markCompared(f.Info.TypeOf(node.X))
		}
	case *ast.MapType:
		f.markCompared(f.Info.TypeOf(node.Key))
	case *ast.CallExpr:
		f.visitCall(node)
	case *ast.CompositeLit:
		f.visitLiteral(node)
	case *ast.AssignStmt:
		for i, value := range node.Rhs {
			if len(node.Lhs) == len(node.Rhs) && !astutil.IsBlank(node.Lhs[i]) {
				f.addFlow(value, f.Info.TypeOf(node.Lhs[i]), nil)
			}
		}
	case *ast.ValueSpec:
		for _, value := range node.Values {
			f.addFlow(value, f.Info.TypeOf(node.Names[0]), nil)
		}
	case *ast.SendStmt:
		f.addFlow(node.Value, codec.Core(f.Info.TypeOf(node.Chan)), nil)
	case *ast.ReturnStmt:
		if function := f.EnclosingFunction(cursor); function != nil && function.Signature.Results().Len() == len(node.Results) {
			for i, value := range node.Results {
				f.addFlow(value, function.Signature.Results().At(i).Type(), nil)
			}
		}
	}
}

func (f *escapeFinder) visitCall(expr *ast.CallExpr) {
	call := f.CallOf(expr)
	if call == nil {
		f.visitConversion(expr)
		return
	}
	if f.Info.Types[expr.Fun].IsBuiltin() && call.Signature == nil {
		return
	}
	// A generic function that did not load may return values of its type arguments.
	if call.Signature == nil {
		for node := range ast.Preorder(expr.Fun) {
			name, _ := node.(*ast.Ident)
			if typeName, ok := f.Info.Uses[name].(*types.TypeName); ok {
				f.markEscaped(typeName.Type(), mayReadFields)
			}
		}
	}
	signature := call.Signature
	// A generic function may pass its argument on as an empty interface.
	if call.Callee != nil && !isInterfaceMethod(call.Callee) && !lexicon.NonReflectivePackages.Contains(call.CalleePackage()) {
		signature = call.Callee.Signature()
	}
	for i, argument := range expr.Args {
		switch {
		case f.decodeTargets[argument]:
		case signature == nil || signature.Params().Len() == 0:
			f.addFlow(argument, nil, call)
		default:
			f.addFlow(argument, codec.Core(signature.Params().At(min(i, signature.Params().Len()-1)).Type()), call)
		}
	}
}

func isInterfaceMethod(function *types.Func) bool {
	receiver := function.Signature().Recv()
	return receiver != nil && types.IsInterface(receiver.Type())
}

// visitConversion records a conversion between two struct types as a copy of each field.
func (f *escapeFinder) visitConversion(conversion *ast.CallExpr) {
	if len(conversion.Args) != 1 {
		return
	}
	sourceType, targetType := f.Info.TypeOf(conversion.Args[0]), f.Info.TypeOf(conversion)
	f.addFlow(conversion.Args[0], targetType, nil)
	from, to := codeindex.StructOf(sourceType), codeindex.StructOf(targetType)
	if from == nil || to == nil || from == to || from.NumFields() != to.NumFields() {
		return
	}
	for i := range from.NumFields() {
		if source := f.getField(sourceType, i); source.Exported() && !source.Embedded() {
			f.copies = append(f.copies, fieldCopy{from: source, to: f.getField(targetType, i), pos: conversion.Pos()})
		} else {
			f.reads[source.Var] = source.id
		}
	}
}

func (f *escapeFinder) visitLiteral(literal *ast.CompositeLit) {
	literalType := f.Info.TypeOf(literal)
	fields := codeindex.StructOf(literalType)
	for i, element := range literal.Elts {
		pair, isKeyed := element.(*ast.KeyValueExpr)
		if isKeyed {
			element = pair.Value
		}
		switch {
		case literalType == nil:
			f.addFlow(element, nil, nil)
		case fields == nil:
			f.addFlow(element, codec.Core(literalType.Underlying()), nil)
		case isKeyed:
			f.addFlow(element, f.Info.TypeOf(pair.Key), nil)
		case i < fields.NumFields():
			f.addFlow(element, fields.Field(i).Type(), nil)
		}
	}
}

// addFlow records that value is assigned to targetType, as an argument of call if
// that is not nil. A nil or invalid targetType is in a package that did not load.
func (f *escapeFinder) addFlow(value ast.Expr, targetType types.Type, call *codeindex.Call) {
	isUnresolved := targetType == nil || targetType.Underlying() == types.Typ[types.Invalid]
	if !isUnresolved && !codec.IsAny(targetType) {
		f.addExternalInterface(targetType)
		return
	}
	valueType := f.Info.TypeOf(value)
	if valueType == nil || f.isTestHelper {
		return
	}
	if _, isBasic := valueType.(*types.Basic); isBasic {
		return
	}
	switch {
	case isUnresolved, call == nil && f.hasTemplates:
		f.markEscaped(valueType, mayReadFields)
	case call != nil:
		f.markEscaped(valueType, f.classifySink(call))
	default:
		f.markEscaped(valueType, mayEncodeFields)
	}
}

// addExternalInterface records that the methods of an interface from another module have callers there.
func (f *escapeFinder) addExternalInterface(t types.Type) {
	iface, ok := t.Underlying().(*types.Interface)
	if !ok {
		return
	}
	for method := range iface.Methods() {
		if method.Pkg() == nil || f.pass.Module == nil || !strings.HasPrefix(method.Pkg().Path(), f.pass.Module.Path) {
			f.calledMethods[method.Name()] = true
		}
	}
}

// markEscaped records that all fields that an encoder would find in a value of type t reach destination.
func (f *escapeFinder) markEscaped(t types.Type, destination sink) {
	if destination == ignoresFields {
		return
	}
	t = codec.Core(t)
	if named, ok := t.(*types.Named); ok {
		if f.escapedTypes[named.Origin()] >= destination {
			for argument := range named.TypeArgs().Types() {
				f.markEscaped(argument, destination)
			}
			return
		}
		f.escapedTypes[named.Origin()] = destination
		for method := range named.Methods() {
			// Formatters and encoders look for these methods, and a template may call any.
			if destination == mayReadFields || lexicon.FormattingMethods.Contains(method.Name()) {
				f.calledMethods[method.Name()] = true
			}
		}
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() || field.Embedded() {
				f.encodedFields[field.Origin()] = f.fieldIDs.Of(underlying, i)
				if destination == mayReadFields {
					f.reads[field.Origin()] = f.fieldIDs.Of(underlying, i)
				}
				f.markEscaped(field.Type(), destination)
			}
		}
	case interface{ Elem() types.Type }:
		f.markEscaped(underlying.Elem(), destination)
	}
}

// markCompared marks as read all fields that == compares in a value of type t.
func (f *escapeFinder) markCompared(t types.Type) {
	if t == nil {
		return
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for i := range fields.NumFields() {
			f.reads[fields.Field(i).Origin()] = f.fieldIDs.Of(fields, i)
			f.markCompared(fields.Field(i).Type())
		}
	}
}
