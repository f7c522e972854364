package configtype

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A Root is a type that a decode call fills.
type Root struct {
	Shape Shape
	Codec codec.Codec
	// Package is the import path of the package that decodes it.
	Package string
	// IsConfig is set if users write the input. Otherwise it is a response or a record.
	IsConfig bool
	// MayBeDataset is set if the input is a file or a list of cases, and nothing shows that it is a response or a record.
	MayBeDataset bool
	// IsForeign is set if the file is another tool's, so that some of its keys are for that tool.
	IsForeign bool
	// HasMissingImports is set if the decoding package imports one that did not load, which may declare related types.
	HasMissingImports bool
	// InputID is the same for the roots that one function decodes from the same bytes.
	InputID string
}

func (s *summarizer) addDecodedRoots() {
	for _, call := range codec.Of(s.pass).Decodes {
		functionName := ""
		if function := call.Function.Outermost(); function != nil {
			functionName = function.Name
			if function.ReceiverType() != nil && lexicon.UnmarshalerMethods.Contains(functionName) {
				continue // part of a value, in a form that only this method knows
			}
		}
		shape := s.addShape(call.Type, false, 0)
		if shape.Struct == "" {
			continue
		}
		root := Root{Shape: shape, Codec: call.Codec, Package: s.pass.Pkg.Path(), IsConfig: decodesConfig(call, functionName) && !s.decodesResponse(call)}
		root.MayBeDataset = !root.IsConfig && mayDecodeDataset(call, functionName) && !s.decodesResponse(call)
		isImport := lexicon.ForeignFormatWords.MatchesAnyWord(path.Base(s.pass.Pkg.Path()) + " " + functionName + " " + codec.Name(call.Type))
		root.IsForeign = isImport || IsSubset(s.pass, call.Type)
		root.HasMissingImports = len(s.pass.TypeErrors) > 0
		if len(call.Expr.Args) > 1 {
			root.InputID = s.pass.Pkg.Path() + "." + functionName + " " + types.ExprString(call.Expr.Args[0])
		}
		s.Roots = append(s.Roots, root)
	}
}

// addReflectiveRoots handles a package that decodes YAML through reflection, where
// no call names the type. Its roots are the results of its Load functions.
func (s *summarizer) addReflectiveRoots() {
	isReflective := func(call codec.Call) bool {
		_, isComputed := call.Value.(*ast.CallExpr)
		return call.Codec == codec.YAML && isComputed && codec.IsAny(call.Type)
	}
	if !slices.ContainsFunc(codec.Of(s.pass).Decodes, isReflective) {
		return
	}
	for _, function := range s.index.Functions() {
		results := function.Signature.Results()
		if results.Len() == 0 || !lexicon.LoadVerbs.MatchesAnyWord(function.Name) || !lexicon.IsUserFileName(codec.Name(results.At(0).Type())) {
			continue
		}
		shape := s.addShape(results.At(0).Type(), false, 0)
		if shape.Struct != "" && !slices.ContainsFunc(s.Roots, func(root Root) bool { return root.Shape.Struct == shape.Struct }) {
			s.Roots = append(s.Roots, Root{Shape: shape, Codec: codec.YAML, IsConfig: true})
		}
	}
}

func decodesConfig(call codec.Call, functionName string) bool {
	typeName := codec.Name(call.Type)
	switch {
	case lexicon.IsUserFileName(typeName):
		return true
	case lexicon.IsOutputName(typeName) || !describesWholeFile(codec.Core(call.Type)):
		return false
	case call.Codec != codec.JSON:
		return true
	}
	if isStoredResult(call.Type) {
		return false
	}
	// JSON is mostly what programs exchange, so it needs more evidence.
	return lexicon.LoadVerbs.MatchesAnyWord(functionName) &&
		(lexicon.IsUserFileName(functionName) || lexicon.EvalDocumentNouns.MatchesLastWord(typeName) || hasField(call.Type, 1, isExpectation))
}

func mayDecodeDataset(call codec.Call, functionName string) bool {
	typeName := codec.Name(call.Type)
	return (lexicon.FileLoadVerbs.MatchesAnyWord(functionName) || lexicon.EvalSpecNouns.MatchesAnyWord(typeName)) &&
		!lexicon.IsOutputName(typeName) && describesWholeFile(codec.Core(call.Type)) && !isStoredResult(call.Type)
}

func isStoredResult(t types.Type) bool {
	return lexicon.StoredResultNouns.MatchesLastWord(codec.Name(t)) || isInResultsPackage(t) || hasField(t, 1, isOutcome)
}

func isInResultsPackage(t types.Type) bool {
	named, ok := codec.Core(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && lexicon.IsOutputName(named.Obj().Pkg().Name())
}

// hasField reports whether predicate accepts a field of the struct in t, or of one up to depth levels below it.
func hasField(t types.Type, depth int, predicate func(*types.Var) bool) bool {
	fields := codeindex.StructOf(codec.Core(t))
	return fields != nil && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		return predicate(field) || depth > 0 && !isExpectation(field) && hasField(field.Type(), depth-1, predicate)
	})
}

func isExpectation(field *types.Var) bool {
	return lexicon.ExpectationNouns.MatchesFirstWord(field.Name())
}

func isOutcome(field *types.Var) bool { return IsOutcome(field.Name(), field.Type()) }

// IsOutcome reports whether only a result has a key or a field with this name and type.
func IsOutcome(name string, t types.Type) bool {
	basic, ok := symbol.Deref(t).Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0 && lexicon.OutcomeKeys.Contains(strings.Join(lexicon.Split(name), "_"))
}

// decodesResponse reports whether call decodes JSON from a server: the body of a
// response, or what a helper that takes a context fills.
func (s *summarizer) decodesResponse(call codec.Call) bool {
	if call.Codec != codec.JSON {
		return false
	}
	for cursor := range call.Cursor.Preorder() {
		if expr, ok := cursor.Node().(ast.Expr); ok && lexicon.NetworkCallTypes.Contains(codec.Name(s.pass.TypesInfo.TypeOf(expr))) {
			return true
		}
	}
	return false
}

// describesWholeFile distinguishes a declared type from a local one that reads a few keys of a header.
func describesWholeFile(t types.Type) bool {
	if named, ok := t.(*types.Named); ok && symbol.IsGlobal(named.Obj()) {
		return true
	}
	fields, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Embedded)
}
