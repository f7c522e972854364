package suite

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

func describeUnknownKey(t reflect.Type, name string) string {
	if _, ofTask := findField(reflect.TypeFor[Task](), name); t == reflect.TypeFor[Variant]() && (ofTask || name == "evaluation") {
		return fmt.Sprintf("a variant cannot set %q: all variants use the same cases and the same instrument", name)
	}
	var keys []string
	for _, f := range listFields(t) {
		keys = append(keys, f.key)
	}
	return fmt.Sprintf("unknown key %q; the keys here are %s", name, joinNames(keys))
}

func describeType(t reflect.Type) string {
	if t == reflect.TypeFor[Duration]() {
		return "a duration such as 90s or 5m"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describeType(t.Elem())
	case reflect.Struct, reflect.Map:
		return "keys and values"
	case reflect.Slice:
		return "a list such as [a, b]"
	case reflect.String:
		return "text (in quotes, if it starts with { or [)"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "an integer"
	}
	return "a number"
}

func describeNode(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "keys and values"
	case yaml.SequenceNode:
		return "a list"
	}
	return "the text " + strconv.Quote(fmt.Sprintf("%.60s", node.Value))
}

func joinNames[T ~string](names []T) string {
	if len(names) == 0 {
		return "none"
	}
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}
