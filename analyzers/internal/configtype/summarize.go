package configtype

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/configkey"
)

// Analyzer summarizes a package's structs and decode calls for [Load].
var Analyzer = &analysis.Analyzer{
	Name:             "evalvetconfigtype",
	Doc:              "summarizes structs and the calls that decode them",
	Requires:         []*analysis.Analyzer{source.Analyzer, codeindex.Analyzer, codec.Analyzer, SubsetAnalyzer},
	Run:              summarizePackage,
	ResultType:       reflect.TypeFor[*summary](),
	RunDespiteErrors: true,
}

type summary struct {
	Structs []*Struct
	Roots   []Root
	// LiteralKeys are the keys that the package may handle without a field.
	LiteralKeys       []string
	HasMissingDecoder bool
}

type summarizer struct {
	summary
	pass     *analysis.Pass
	index    *codeindex.Index
	fieldIDs FieldIDs
	// structIDs has the ID of each struct in the summary.
	structIDs map[types.Type]string
	// deprecatedFields is keyed by the position of a field's name.
	deprecatedFields map[token.Pos]bool
}

func summarizePackage(pass *analysis.Pass) (any, error) {
	s := &summarizer{pass: pass, index: codeindex.Of(pass), fieldIDs: FieldIDs{}, structIDs: map[types.Type]string{}}
	s.deprecatedFields = findDeprecatedFields(s.index)
	for cursor := range s.index.Root().Preorder((*ast.TypeSpec)(nil)) {
		if name := pass.TypesInfo.Defs[cursor.Node().(*ast.TypeSpec).Name]; name != nil && symbol.IsGlobal(name) {
			s.addShape(name.Type(), false, 0)
		}
	}
	s.addDecodedRoots()
	s.addReflectiveRoots()
	if s.rewritesInput() {
		s.LiteralKeys = s.listLiteralKeys()
	}
	s.HasMissingDecoder = slices.ContainsFunc(source.Imports(pass), func(pkg *types.Package) bool {
		_, isDecoder := codec.OfPackage(pkg)
		return isDecoder && pkg.Scope().Len() == 0
	})
	if len(s.Structs)+len(s.Roots) == 0 && !s.HasMissingDecoder {
		return (*summary)(nil), nil
	}
	return &s.summary, nil
}

func findDeprecatedFields(index *codeindex.Index) map[token.Pos]bool {
	deprecated := map[token.Pos]bool{}
	for cursor := range index.Root().Preorder((*ast.StructType)(nil)) {
		for _, field := range cursor.Node().(*ast.StructType).Fields.List {
			for _, name := range field.Names {
				if strings.Contains(name.Name+field.Doc.Text()+field.Comment.Text(), "Deprecated") {
					deprecated[name.Pos()] = true
				}
			}
		}
	}
	return deprecated
}

// maxNesting bounds recursive types such as "type Tree []Tree".
const maxNesting = 16

// addShape returns the shape of t, and adds the structs that it refers to, except
// those in another package's summary. An inlined struct is always added: if it
// were a dependency's, the keys of the outer struct would be unknown.
func (s *summarizer) addShape(t types.Type, isInline bool, depth int) Shape {
	var shape Shape
	for ; depth < maxNesting; depth++ {
		t = types.Unalias(t)
		if codec.IsRaw(t) {
			break
		}
		if fields, ok := t.Underlying().(*types.Struct); ok {
			shape.Struct = s.addStruct(t, fields, isInline, depth)
			break
		}
		if _, isPointer := t.(*types.Pointer); !isPointer && codec.HasUnmarshaler(t) {
			break
		}
		switch underlying := t.Underlying().(type) {
		case *types.Pointer:
			t = underlying.Elem()
		case *types.Map:
			t, shape.Layers = underlying.Elem(), append(shape.Layers, Map)
		case *types.Slice:
			t, shape.Layers = underlying.Elem(), append(shape.Layers, List)
		case *types.Array:
			t, shape.Layers = underlying.Elem(), append(shape.Layers, List)
		case *types.Basic:
			if underlying.Kind() == types.Byte || underlying.Kind() == types.Invalid {
				return Shape{} // raw JSON, base64, or a type that did not resolve
			}
			shape.IsScalar, shape.IsString = true, underlying.Kind() == types.String
			return shape
		default:
			return shape
		}
	}
	return shape
}

// addStruct returns the ID of t, whose underlying type is fields.
func (s *summarizer) addStruct(t types.Type, fields *types.Struct, isInline bool, depth int) string {
	if id, ok := s.structIDs[t]; ok {
		return id
	}
	added := &Struct{ID: s.pass.Pkg.Path() + "#" + strconv.Itoa(len(s.structIDs))}
	if named, ok := t.(*types.Named); ok {
		name := named.Obj()
		added.Name, added.IsSubset = name.Name(), IsSubset(s.pass, named)
		if symbol.IsGlobal(name) && named.TypeArgs().Len() == 0 {
			added.ID, added.IsExternal = name.Pkg().Path()+"."+name.Name(), name.Pkg() != s.pass.Pkg
			depth = 0
		}
	}
	if added.IsExternal && !isInline {
		return added.ID
	}
	s.structIDs[t] = added.ID
	if codec.HasUnmarshaler(t) {
		wrappers, delegates := s.findDelegation(t)
		added.HasUnmarshaler, added.AcceptsShorthand = !delegates, delegates
		// The fields of a wrapper come first, since they hide the struct's own.
		for _, wrapper := range wrappers {
			s.addFields(added, wrapper, fields, depth)
		}
	}
	s.addFields(added, fields, nil, depth)
	if len(added.Fields) > 0 {
		s.Structs = append(s.Structs, added)
	}
	return added.ID
}

// addFields adds fields to owner, except an embedded field of type wrapped.
func (s *summarizer) addFields(owner *Struct, fields, wrapped *types.Struct, depth int) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if wrapped != nil && field.Embedded() && codeindex.StructOf(field.Type()) == wrapped {
			continue
		}
		if !field.Exported() && !field.Embedded() {
			owner.HasUnexportedFields = true
			continue
		}
		tag := filterFileTags(reflect.StructTag(fields.Tag(i)))
		owner.Fields = append(owner.Fields, Field{
			ID:           s.fieldIDs.Of(fields, i),
			Name:         field.Name(),
			Tag:          tag,
			IsEmbedded:   field.Embedded(),
			Shape:        s.addShape(field.Type(), field.Embedded() || tag != "" && configkey.ParseField(tag).Inline, depth+1),
			IsDeprecated: s.deprecatedFields[field.Pos()],
		})
	}
}

// filterFileTags drops the tags that no codec reads, such as db or validate.
func filterFileTags(tag reflect.StructTag) reflect.StructTag {
	var kept []string
	for _, name := range configkey.FileTags() {
		if value, ok := tag.Lookup(name); ok {
			kept = append(kept, name+":"+strconv.Quote(value))
		}
	}
	return reflect.StructTag(strings.Join(kept, " "))
}
