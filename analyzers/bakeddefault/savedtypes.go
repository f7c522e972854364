package bakeddefault

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// savedTypes are the structs and maps that a saved value consists of.
type savedTypes map[types.Type]bool

func (s savedTypes) add(t types.Type) {
	if t == nil {
		return
	}
	if isMap(t) {
		s[t] = true
	}
	fields, ok := getUnderlyingOrigin(t).(*types.Struct)
	if !ok || s[fields] {
		return
	}
	s[fields] = true
	for field := range fields.Fields() {
		if field.Exported() || field.Embedded() {
			s.add(field.Type())
		}
	}
}

func (s savedTypes) contains(t types.Type) bool {
	if isMap(t) {
		for saved := range s {
			if types.Identical(saved, t) {
				return true
			}
		}
	}
	return s[getUnderlyingOrigin(t)]
}

// getUnderlyingOrigin gives one result for Config and "type plain Config", and for Box and Box[int].
func getUnderlyingOrigin(t types.Type) types.Type {
	core := codec.Core(t)
	if named, ok := core.(*types.Named); ok {
		core = named.Origin()
	}
	return core.Underlying()
}

func isMap(t types.Type) bool {
	_, ok := t.Underlying().(*types.Map)
	return ok
}

func isStruct(t types.Type) bool { return codeindex.StructOf(codec.Core(t)) != nil }

// isRecord reports whether t is unnamed or records what happened. A record should contain the model that was used.
func isRecord(t types.Type) bool {
	name := codec.Name(t)
	return name == "" || lexicon.IsOutputName(name) || lexicon.RunRecordNouns.MatchesLastWord(name)
}

// isLoaded reports whether values of t are read from files.
func (c *checker) isLoaded(t types.Type) bool {
	core := codec.Core(t)
	decodesType := func(call codec.Call) bool { return types.Identical(codec.Core(call.Type), core) }
	return lexicon.IsUserFileName(codec.Name(t)) || codec.HasJSONUnmarshaler(core) || slices.ContainsFunc(codec.Of(c.pass).Decodes, decodesType)
}

// isStoredForm reports whether t may be the serialized form of a function's input, and not a report on it.
func isStoredForm(t types.Type, functionName string) bool {
	if strings.HasPrefix(functionName, "Marshal") {
		return true
	}
	typeName, words := codec.Name(t), lexicon.Split(functionName)
	namesNoOtherObject := len(words) == 1 || words[0] == "to" || lexicon.IsUserFileName(functionName)
	return namesNoOtherObject && !lexicon.IsOutputName(typeName) && (typeName == "" || lexicon.StoredFormWords.MatchesAnyWord(typeName))
}

// listInputTypes returns the types of the parameters and the receiver.
func listInputTypes(signature *types.Signature) []types.Type {
	var inputs []types.Type
	for parameter := range signature.Params().Variables() {
		inputs = append(inputs, parameter.Type())
	}
	if receiver := signature.Recv(); receiver != nil {
		inputs = append(inputs, receiver.Type())
	}
	return inputs
}

// listReturnedTypes returns the type of the first operand of each return statement.
func (c *checker) listReturnedTypes(function *codeindex.Function) []types.Type {
	var returned []types.Type
	for _, cursor := range function.Returns() {
		if results := cursor.Node().(*ast.ReturnStmt).Results; len(results) > 0 {
			returned = append(returned, c.index.Info.TypeOf(results[0]))
		}
	}
	return returned
}
