package suite

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/evalvet/evalvet/harness/chat"
)

// Schema returns the JSON Schema of a suite file, for editors.
func Schema() ([]byte, error) {
	options := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[Duration]():       {Type: "string", Pattern: `^([0-9.]+(ns|us|µs|ms|s|m|h))+$`},
		reflect.TypeFor[chat.API]():       newEnumSchema(chat.ChatCompletions, chat.Responses),
		reflect.TypeFor[chat.Provider]():  newEnumSchema(chat.Providers()...),
		reflect.TypeFor[CriterionType]():  newEnumSchema(criterionTypes()...),
		reflect.TypeFor[ReplySelection](): newEnumSchema(LastReply, AnyReply),
		reflect.TypeFor[CommandInput]():   newEnumSchema(AnswerInput, TranscriptInput),
		reflect.TypeFor[chat.Role]():      newEnumSchema(chat.System, chat.User, chat.Assistant),
		reflect.TypeFor[Preset]():         newEnumSchema(ClaudeCode),
		reflect.TypeFor[Output]():         newEnumSchema(Text, JSONL),
		// YAML such as value: 42 is read as text.
		reflect.TypeFor[string]():      {Types: []string{"string", "number", "boolean"}},
		reflect.TypeFor[SandboxMode](): newEnumSchema(AutoSandbox, NoSandbox),
	}}
	err := errors.Join(
		addShorthandSchema[Sandbox](options, newEnumSchema(AutoSandbox, NoSandbox)),
		addShorthandSchema[State](options, &jsonschema.Schema{Type: "string"}),
		addShorthandSchema[Message](options, &jsonschema.Schema{Type: "string"}),
		addShorthandSchema[Messages](options, &jsonschema.Schema{Type: "string"}),
	)
	if err != nil {
		return nil, err
	}
	schema, err := jsonschema.For[Suite](options)
	if err != nil {
		return nil, err
	}
	// A reply may be only a tool call. Its text is always encoded, because fingerprints contain it.
	schema.Properties["routes"].AdditionalProperties.Properties["replies"].Items.Required = nil
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = "evalrun suite"
	schema.PatternProperties = map[string]*jsonschema.Schema{`^(x-|\$schema$)`: {}}
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

// addShorthandSchema lets the type T also be written as the given scalar.
func addShorthandSchema[T any](options *jsonschema.ForOptions, scalar *jsonschema.Schema) error {
	longForm, err := jsonschema.For[T](options)
	options.TypeSchemas[reflect.TypeFor[T]()] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{scalar, longForm}}
	return err
}

func newEnumSchema[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}
