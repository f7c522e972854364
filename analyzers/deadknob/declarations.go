package deadknob

import (
	"go/ast"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/lexicon"
)

type structSummary struct {
	Name, File string
	// ID is that of the struct's first field.
	ID     configtype.FieldID
	Fields []fieldSummary
	// IsPrivate is set if no other module can import the struct.
	IsPrivate bool
	// IsEval is set if its package or its name says so.
	IsEval, IsInEvalPackage bool
}

type fieldSummary struct {
	ID           configtype.FieldID
	Name         string
	Line, Column int
	// IsExempt is set if the field's name or comment says that it need not be read.
	IsExempt, IsDocumentedUnused              bool
	IsTagged, IsOmittedIfZero, IsNumberOrBool bool
	// IsOutcome is set if only a result has such a field.
	IsOutcome bool
	// IsColumn is set if a tag maps the field to a database, whose library sets it.
	IsColumn bool
	// IsOpaque is set if the field has empty interfaces, which only other code can interpret.
	IsOpaque bool
}

// summarizeStructs returns the structs that are declared outside functions.
func (u *usage) summarizeStructs() []structSummary {
	var structs []structSummary
	typeName := ""
	u.Root().Inspect([]ast.Node{(*ast.FuncDecl)(nil), (*ast.GenDecl)(nil), (*ast.TypeSpec)(nil), (*ast.StructType)(nil)}, func(cursor inspector.Cursor) bool {
		switch node := cursor.Node().(type) {
		case *ast.FuncDecl:
			return false
		case *ast.GenDecl:
			typeName = ""
		case *ast.TypeSpec:
			typeName = node.Name.Name
		case *ast.StructType:
			if declared := u.summarizeStruct(typeName, node); len(declared.Fields) > 0 {
				structs = append(structs, declared)
			}
		}
		return true
	})
	return structs
}

func (u *usage) summarizeStruct(name string, syntax *ast.StructType) structSummary {
	fields := codeindex.StructOf(u.Info.TypeOf(syntax))
	if fields == nil || fields.NumFields() == 0 {
		return structSummary{}
	}
	declared := structSummary{
		Name: name, File: u.getPosition(syntax.Pos()).File, ID: u.fieldIDs.Of(fields, 0), IsPrivate: u.isPrivatePackage(),
		IsEval: u.model.IsEvalDeclaration(name), IsInEvalPackage: u.model.IsEvalDeclaration(),
	}
	for i := range fields.NumFields() {
		if field := fields.Field(i); field.Exported() && !field.Embedded() {
			position, note := u.getPosition(field.Pos()), u.fieldNotes[field]
			declared.Fields = append(declared.Fields, fieldSummary{
				ID: u.fieldIDs.Of(fields, i), Name: field.Name(), Line: position.Line, Column: position.Column,
				IsExempt: note != noNote || isDescriptive(field.Name()) || isEmptyStruct(field.Type()), IsDocumentedUnused: note == documentedUnused,
				IsTagged: fields.Tag(i) != "", IsColumn: configkey.Lookup(reflect.StructTag(fields.Tag(i)), lexicon.DatabaseTags...) != "",
				IsOmittedIfZero: isOmittedIfZero(fields.Tag(i)), IsNumberOrBool: evalmodel.IsScalar(symbol.Deref(field.Type())),
				IsOutcome: configtype.IsOutcome(field.Name(), field.Type()) || lexicon.ResultTextFields.Contains(field.Name()), IsOpaque: codec.IsAny(codec.Core(field.Type())),
			})
		}
	}
	return declared
}

func isEmptyStruct(t types.Type) bool {
	fields, isStruct := t.Underlying().(*types.Struct)
	return isStruct && fields.NumFields() == 0
}

// inputSummary lists the settings structs that a package's API takes, each by the ID of its first field.
type inputSummary struct {
	// OfFunctions are taken by exported functions and methods.
	OfFunctions []configtype.FieldID
	// OfInterfaces are taken by interface methods and function types, which another module may implement.
	OfInterfaces []configtype.FieldID
	// OfFactories are taken, directly or as functional options, by a factory type that users are meant to implement.
	OfFactories []configtype.FieldID
	// Exposed are the structs of any name that interface methods and function types take.
	Exposed []configtype.FieldID
}

func (s *inputSummary) merge(other inputSummary) {
	s.OfFunctions = sortUnique(append(s.OfFunctions, other.OfFunctions...))
	s.OfInterfaces = sortUnique(append(s.OfInterfaces, other.OfInterfaces...))
	s.OfFactories = sortUnique(append(s.OfFactories, other.OfFactories...))
	s.Exposed = sortUnique(append(s.Exposed, other.Exposed...))
}

func (u *usage) summarizeInputs() inputSummary {
	var inputs inputSummary
	u.Root().Inspect([]ast.Node{(*ast.FuncDecl)(nil), (*ast.FuncType)(nil)}, func(cursor inspector.Cursor) bool {
		switch node := cursor.Node().(type) {
		case *ast.FuncDecl:
			if node.Name.IsExported() {
				inputs.OfFunctions = append(inputs.OfFunctions, u.listSettingsParameters(node.Type, false)...)
				inputs.OfFactories = append(inputs.OfFactories, u.listFactoryParameterInputs(node)...)
			}
			return false
		case *ast.FuncType:
			inputs.OfInterfaces = append(inputs.OfInterfaces, u.listSettingsParameters(node, false)...)
			if cursor.ParentEdgeKind() != edge.FuncLit_Type {
				inputs.Exposed = append(inputs.Exposed, u.listStructParameters(node)...)
			}
			if isFactoryDeclaration(cursor) && !u.isPrivatePackage() {
				inputs.OfFactories = append(inputs.OfFactories, u.listSettingsParameters(node, true)...)
			}
		}
		return true
	})
	return inputs
}

// isFactoryDeclaration reports whether the function type at cursor is, or belongs to, an exported type, field or variable that is named as a factory.
func isFactoryDeclaration(cursor inspector.Cursor) bool {
	for declaration := range cursor.Enclosing((*ast.TypeSpec)(nil), (*ast.ValueSpec)(nil), (*ast.Field)(nil)) {
		for child := range declaration.Children() {
			if name, ok := child.Node().(*ast.Ident); ok && name.IsExported() && lexicon.FactoryNouns.MatchesAnyWord(name.Name) {
				return true
			}
		}
	}
	return false
}

// listFactoryParameterInputs returns the inputs of the functions that a function such as SetFactory or Register takes.
func (u *usage) listFactoryParameterInputs(decl *ast.FuncDecl) []configtype.FieldID {
	var ids []configtype.FieldID
	for _, parameter := range decl.Type.Params.List {
		t := u.Info.TypeOf(parameter.Type)
		if t == nil || u.isPrivatePackage() {
			continue
		}
		// A function that returns nothing, or only an error, is itself an option.
		if factory, ok := t.Underlying().(*types.Signature); ok && returnsValue(factory) {
			for input := range factory.Params().Variables() {
				ids = u.appendSettingsID(ids, input.Type(), true)
			}
		}
	}
	return ids
}

func (u *usage) listStructParameters(function *ast.FuncType) []configtype.FieldID {
	var ids []configtype.FieldID
	for _, parameter := range function.Params.List {
		if fields := codeindex.StructOf(u.Info.TypeOf(parameter.Type)); fields != nil && fields.NumFields() > 0 {
			ids = append(ids, u.fieldIDs.Of(fields, 0))
		}
	}
	return ids
}

func (u *usage) listSettingsParameters(function *ast.FuncType, includesOptions bool) []configtype.FieldID {
	var ids []configtype.FieldID
	for _, parameter := range function.Params.List {
		ids = u.appendSettingsID(ids, u.Info.TypeOf(parameter.Type), includesOptions)
	}
	return ids
}

// appendSettingsID appends the ID of t if that is a settings struct or an eval's
// expectation. With includesOptions it also accepts the functional options of one.
func (u *usage) appendSettingsID(ids []configtype.FieldID, t types.Type, includesOptions bool) []configtype.FieldID {
	if t == nil {
		return ids
	}
	if option, ok := codec.Core(t).Underlying().(*types.Signature); ok && includesOptions && option.Params().Len() == 1 {
		t = option.Params().At(0).Type()
	}
	name, fields := codec.Name(t), codeindex.StructOf(symbol.Deref(t))
	isExpectation := lexicon.ExpectationNouns.MatchesLastWord(name) && u.model.IsEvalDeclaration()
	if fields != nil && fields.NumFields() > 0 && (isExpectation || u.isSettingsType(name)) {
		ids = append(ids, u.fieldIDs.Of(fields, 0))
	}
	return ids
}
