package codec

import (
	"go/types"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/lexicon"
)

// OfPackage returns the codec that a library implements. pkg may be nil.
func OfPackage(pkg *types.Package) (Codec, bool) {
	if pkg == nil {
		return 0, false
	}
	pathContains := func(part string) bool { return strings.Contains(pkg.Path(), part) }
	switch name := pkg.Name(); {
	case lexicon.JSONPackages.Contains(name):
		return JSON, true
	case lexicon.MapDecoderPackages.Contains(name):
		return Map, true
	case name == "toml":
		return TOML, true
	case name != "yaml":
		return 0, false
	case pathContains("goyaml."): // the fork of go-yaml inside sigs.k8s.io/yaml
		return YAML, true
	case slices.ContainsFunc(lexicon.YAMLToJSONPathParts, pathContains):
		return YAMLAsJSON, true
	case pathContains("/goccy/"):
		return YAMLOrJSON, true
	}
	return YAML, true
}

// findLibraryOperands returns the parameter that a library function decodes into or encodes.
func findLibraryOperands(function *types.Func) []operand {
	codec, ok := OfPackage(function.Pkg())
	if !ok {
		return nil
	}
	name := function.Name()
	encodes := strings.HasPrefix(name, "Marshal") || strings.HasPrefix(name, "Encode")
	decodes := strings.HasPrefix(name, "Unmarshal") || strings.Contains(name, "Decode") || name == "Load"
	if !encodes && !decodes {
		return nil
	}
	// mapstructure.Decode(input, output any) has two such parameters, and the target is the last.
	parameters := function.Signature().Params()
	for i := parameters.Len() - 1; i >= 0; i-- {
		if IsAny(parameters.At(i).Type()) {
			return []operand{{Codec: codec, Encodes: encodes, Index: i}}
		}
	}
	return nil
}

// IsRaw reports whether t is a library type that accepts any input, such as yaml.Node.
func IsRaw(t types.Type) bool {
	named, ok := t.(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	_, isLibrary := OfPackage(named.Obj().Pkg())
	// json.RawMessage is an alias of jsontext.Value.
	isJSONText := named.Obj().Name() == "Value" && named.Obj().Pkg().Path() == "encoding/json/jsontext"
	return isJSONText || isLibrary && lexicon.CodecRawTypes.Contains(named.Obj().Name())
}
