package suite

import (
	"reflect"

	"go.yaml.in/yaml/v4"
)

// shorthandKeys lists the types that may be written as a scalar, with the key
// that the scalar sets. For a list, it is a key of the list's only item.
var shorthandKeys = map[reflect.Type]string{
	reflect.TypeFor[Sandbox]():  "mode",
	reflect.TypeFor[State]():    "file",
	reflect.TypeFor[Message]():  "content",
	reflect.TypeFor[Messages](): "from",
}

// expandShorthand returns the long form of a scalar, and any other node unchanged.
func expandShorthand(node *yaml.Node, t reflect.Type) *yaml.Node {
	key, hasShorthand := shorthandKeys[t]
	if !hasShorthand || node.Kind != yaml.ScalarNode {
		return node
	}
	keyNode := newStringNode(key)
	keyNode.Line = node.Line
	mapping := &yaml.Node{Kind: yaml.MappingNode, Line: node.Line, Content: []*yaml.Node{keyNode, node}}
	if t.Kind() == reflect.Slice {
		return &yaml.Node{Kind: yaml.SequenceNode, Line: node.Line, Content: []*yaml.Node{mapping}}
	}
	return mapping
}
