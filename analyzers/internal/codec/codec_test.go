package codec

import (
	"go/types"
	"path"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKey(t *testing.T) {
	const inline = "(inline)"
	for _, c := range []struct {
		tag      reflect.StructTag
		embedded bool
		// expected is for JSON, YAML, YAMLAsJSON, YAMLOrJSON, TOML and Map.
		expected [6]string
	}{
		{``, false, [6]string{"Max", "max", "Max", "max", "Max", "Max"}},
		{``, true, [6]string{inline, "max", inline, "max", inline, inline}},
		{`json:"j,omitempty"`, true, [6]string{"j", "max", "j", "j", inline, "j"}},
		{`json:"j" yaml:"y" toml:"t"`, false, [6]string{"j", "y", "j", "y", "t", "y"}},
		{`yaml:"y" mapstructure:"m"`, false, [6]string{"Max", "y", "Max", "y", "Max", "m"}},
		{`koanf:"k" mapstructure:"m"`, false, [6]string{"Max", "max", "Max", "max", "Max", "k"}},
		{`json:"-" yaml:"-,"`, false, [6]string{"", "-", "", "-", "Max", "-"}},
		{`json:",inline" yaml:",inline"`, false, [6]string{"Max", inline, "Max", inline, "Max", inline}},
		{`json:",embed"`, false, [6]string{inline, "max", inline, "max", "Max", inline}},
		{`json:",squash"`, false, [6]string{"Max", "max", "Max", "max", "Max", inline}},
		{`mapstructure:",remain"`, false, [6]string{"Max", "max", "Max", "max", "Max", inline}},
	} {
		var actual [6]string
		for codec := range Map + 1 {
			key, inlined := codec.Key("Max", c.tag, c.embedded)
			if actual[codec] = key; inlined {
				actual[codec] += inline
			}
		}
		assert.Equal(t, c.expected, actual, c.tag)
	}
}

func TestReadsJSONAndYAML(t *testing.T) {
	for codec, expected := range map[Codec][2]bool{
		JSON: {true, false}, YAML: {false, true}, YAMLAsJSON: {true, true}, YAMLOrJSON: {false, true}, TOML: {}, Map: {true, true},
	} {
		assert.Equal(t, expected, [2]bool{codec.ReadsJSON(), codec.ReadsYAML()}, codec)
	}
}

func newFunction(importPath, name string, parameters ...types.Type) *types.Func {
	pkg := types.NewPackage(importPath, path.Base(importPath))
	var vars []*types.Var
	for _, t := range parameters {
		vars = append(vars, types.NewParam(0, pkg, "", t))
	}
	return types.NewFunc(0, pkg, name, types.NewSignatureType(nil, nil, nil, types.NewTuple(vars...), nil, false))
}

func TestFindLibraryOperands(t *testing.T) {
	anyType, stringType, errorType := types.Universe.Lookup("any").Type(), types.Typ[types.String], types.Universe.Lookup("error").Type()
	for importPath, codec := range map[string]Codec{
		"encoding/json": JSON, "a/jsoniter": JSON, "a/sonic": JSON, "a/json5": JSON, "a/jsonc": JSON, "a/toml": TOML,
		"a/mapstructure": Map, "a/viper": Map, "a/koanf": Map, "go.yaml.in/yaml": YAML, "sigs.k8s.io/goyaml.v3/yaml": YAML,
		"sigs.k8s.io/yaml": YAMLAsJSON, "github.com/ghodss/yaml": YAMLAsJSON, "github.com/goccy/yaml": YAMLOrJSON,
	} {
		assert.Equal(t, []operand{{Codec: codec, Index: 1}}, findLibraryOperands(newFunction(importPath, "Unmarshal", stringType, anyType)), importPath)
	}
	for fn, expected := range map[*types.Func][]operand{
		newFunction("json", "MarshalIndent", anyType, stringType): {{Encodes: true}},
		newFunction("json", "Encode", anyType, errorType):         {{Encodes: true}},
		newFunction("json", "WeakDecode", anyType, anyType):       {{Index: 1}},
		newFunction("json", "Load", anyType):                      {{}},
		newFunction("json", "Valid", anyType):                     nil,
		newFunction("json", "Decode", stringType):                 nil,
		newFunction("gob", "Decode", anyType):                     nil,
	} {
		assert.Equal(t, expected, findLibraryOperands(fn), fn.FullName())
	}
}
