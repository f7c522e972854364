package criterion

import (
	"bytes"
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/theory/jsonpath"

	"github.com/evalvet/evalvet/harness/suite"
)

var codeFence = regexp.MustCompile("(?s)^```(?:json|JSON)?(.*)```$")

// Unfence returns what is inside a Markdown code fence, if that is all of text.
func Unfence(text string) string {
	text = strings.TrimSpace(text)
	if fenced := codeFence.FindStringSubmatch(text); fenced != nil {
		return fenced[1]
	}
	return text
}

// parseJSON keeps numbers exact.
func parseJSON(text string) (any, error) { return jsonschema.UnmarshalJSON(strings.NewReader(text)) }

// gradeJSON scores 0 for an answer that is not JSON: that is the subject's failure, not an error.
func (b *binding) gradeJSON(grade func(document any) (Verdict, error)) Func {
	return b.gradeReplies(func(text string) (Verdict, error) {
		document, err := parseJSON(Unfence(text))
		if err != nil {
			return newVerdict(false, "the answer is not JSON: %v", err)
		}
		return grade(document)
	})
}

// compileSchema follows references to files, and never to the network.
func compileSchema(inline map[string]any, file string) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	if file != "" {
		return compiler.Compile(file)
	}
	if inline == nil {
		inline = map[string]any{}
	}
	text, err := json.Marshal(inline)
	if err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	const location = "suite:///schema"
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// loadSchema compiles each schema once for all cases.
func (b *binding) loadSchema() *jsonschema.Schema {
	file := b.resolveFile()
	if schema, isCached := b.check.schemas.Load(file); isCached {
		return schema.(*jsonschema.Schema)
	}
	schema, err := compileSchema(b.Schema, file)
	if err != nil {
		b.renderer.AddError(suite.Key(choose(file != "", "file", "schema")), err)
		return nil
	}
	b.check.schemas.Store(file, schema)
	return schema
}

func bindJSONSchema(b *binding) Func {
	schema := b.loadSchema()
	return b.gradeJSON(func(document any) (Verdict, error) {
		if err := schema.Validate(document); err != nil {
			// The first line names the schema's location, which differs between machines.
			_, causes, _ := strings.Cut(err.Error(), "\n")
			return newVerdict(false, "the answer violates the schema:\n%.1000s", causes)
		}
		return newVerdict(true, "the answer conforms to the schema")
	})
}

func bindJSONPath(b *binding) Func {
	spec, renderer := b.Criterion, b.renderer
	query := renderer.JSONPath("path", spec.Path)
	if !strings.HasPrefix(query, "$") {
		query = "$." + query
	}
	path, err := jsonpath.Parse(query)
	if spec.Path != "" {
		renderer.AddError("path", err)
	}
	expected := renderer.Text("value", spec.Value)
	return b.gradeJSON(func(document any) (Verdict, error) {
		nodes := path.Select(document)
		if len(nodes) == 0 || spec.Value == "" {
			return newVerdict(len(nodes) > 0, "the answer has %s at %s", choose(len(nodes) > 0, "a value", "nothing"), query)
		}
		found := slices.ContainsFunc(nodes, func(node any) bool { return isValue(node, expected, spec.IgnoreCase) })
		return newVerdict(found, "%s %s %.200q", query, choose(found, "is", "is not"), expected)
	})
}

// isValue compares a JSON value with text from the suite, which has no type:
// "42" is both the string and the number.
func isValue(actual any, expected string, ignoreCase bool) bool {
	if text, ok := actual.(string); ok {
		return isSameText(text, expected, ignoreCase)
	}
	parsed, err := parseJSON(expected)
	return err == nil && isSameJSON(actual, parsed)
}

func isSameJSON(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		number, ok := b.(json.Number)
		return ok && isSameNumber(a, number)
	case []any:
		list, ok := b.([]any)
		return ok && slices.EqualFunc(a, list, isSameJSON)
	case map[string]any:
		object, ok := b.(map[string]any)
		return ok && len(a) == len(object) && containsAll(a, object, isSameJSON)
	}
	return a == b
}

func containsAll(actual, expected map[string]any, same func(actual, expected any) bool) bool {
	for name, value := range expected {
		if other, ok := actual[name]; !ok || !same(other, value) {
			return false
		}
	}
	return true
}

// isSameNumber uses enough precision for IDs that a float64 would round.
func isSameNumber(a, b json.Number) bool {
	const bits = 256
	x, _, errX := big.ParseFloat(string(a), 10, bits, big.ToNearestEven)
	y, _, errY := big.ParseFloat(string(b), 10, bits, big.ToNearestEven)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}
