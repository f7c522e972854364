package suite

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v4"
)

// decode stores a YAML value in target and records the line of each key. A value
// of the wrong type is omitted and becomes a problem; other errors are returned.
func (s *source) decode(node *yaml.Node, target reflect.Value) error {
	if err := checkLimits(node); err != nil {
		return err
	}
	return typeFilter{s}.filterNode(node, "", target.Type()).Decode(target.Addr().Interface())
}

// A typeFilter validates YAML against Go types. The YAML library would stop at
// some errors, name Go types in others, and round 2.5 repeats down.
type typeFilter struct{ *source }

// filterNode returns node with aliases expanded, and without the values that do not match t.
func (c typeFilter) filterNode(node *yaml.Node, key Key, t reflect.Type) *yaml.Node {
	node = followAlias(node)
	if isNull(node) {
		return node
	}
	node = expandShorthand(node, t)
	kind := t.Kind()
	switch {
	case kind == reflect.Pointer && matchesType(node, t.Elem()):
		return c.filterNode(node, key, t.Elem())
	case !matchesType(node, t):
		c.addProblem(node, key, "expected %s, found %s", describeType(t), describeNode(node))
		return newPlaceholderNode(t)
	case node.Kind == yaml.MappingNode:
		return c.filterMapping(node, key, t)
	case node.Kind == yaml.SequenceNode:
		return c.filterSequence(node, key, t)
	case kind == reflect.String || node.ShortTag() == "!!timestamp":
		return newStringNode(node.Value)
	}
	return node
}

func (c typeFilter) filterSequence(node *yaml.Node, key Key, t reflect.Type) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range node.Content {
		at := key.At("", len(list.Content))
		if isNull(item) && t.Kind() != reflect.Interface {
			c.addProblem(item, at, "this item is empty; remove it, or quote it if it is text")
			continue
		}
		c.lines[at] = item.Line
		list.Content = append(list.Content, c.filterNode(item, at, elementType(t)))
	}
	return list
}

func (c typeFilter) filterMapping(node *yaml.Node, key Key, t reflect.Type) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, e := range c.listEntries(node, key) {
		name := e.name.Value
		valueType := elementType(t)
		if t.Kind() == reflect.Struct {
			f, known := findField(t, name)
			if !known {
				// Top-level x- keys contain anchors, as in Compose files.
				if key != "" || !strings.HasPrefix(name, "x-") && name != "$schema" {
					c.addProblem(e.name, key, "%s", describeUnknownKey(t, name))
				}
				continue
			}
			valueType = f.typ
		}
		c.lines[key.Dot(name)] = e.name.Line
		mapping.Content = append(mapping.Content, newStringNode(name), c.filterNode(e.value, key.Dot(name), valueType))
	}
	return mapping
}

type entry struct{ name, value *yaml.Node }

// listEntries returns a mapping's own entries, then those that << merges in.
func (c typeFilter) listEntries(node *yaml.Node, key Key) []entry {
	var all []entry
	var merged []*yaml.Node
	lines := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		name, value := followAlias(node.Content[i]), followAlias(node.Content[i+1])
		switch first, repeated := lines[name.Value]; {
		case name.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case name.ShortTag() == "!!merge":
			merged = append(merged, value)
		case name.Kind != yaml.ScalarNode:
			c.addProblem(name, key, "a key must be text; put quotes around a value that starts with {{")
		case repeated:
			c.addProblem(name, key, "the key %q is already set on line %d", name.Value, first)
		default:
			lines[name.Value] = name.Line
			all = append(all, entry{name, value})
		}
	}
	for _, other := range merged {
		other = followAlias(other)
		if other.Kind != yaml.MappingNode {
			c.addProblem(other, key, "<< takes keys and values, found %s", describeNode(other))
			continue
		}
		for _, e := range c.listEntries(other, key) {
			if _, set := lines[e.name.Value]; !set {
				lines[e.name.Value] = e.name.Line
				all = append(all, e)
			}
		}
	}
	return all
}

func (c typeFilter) addProblem(node *yaml.Node, key Key, format string, args ...any) {
	c.problems = append(c.problems, Problem{Position{c.file, node.Line}, key, fmt.Sprintf(format, args...)})
}

func matchesType(node *yaml.Node, t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer:
		return matchesType(node, t.Elem())
	case reflect.Struct, reflect.Map:
		return node.Kind == yaml.MappingNode
	case reflect.Slice:
		return node.Kind == yaml.SequenceNode
	case reflect.String:
		return node.Kind == yaml.ScalarNode
	}
	var number float64
	if node.Kind == yaml.ScalarNode && node.Decode(&number) == nil {
		isInteger := t.Kind() == reflect.Int || t.Kind() == reflect.Int64
		if math.IsNaN(number) || math.IsInf(number, 0) || isInteger && number != math.Trunc(number) {
			return false
		}
	}
	return t.Kind() == reflect.Interface || node.Kind == yaml.ScalarNode && node.Decode(reflect.New(t).Interface()) == nil
}

func elementType(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Map || t.Kind() == reflect.Slice {
		return t.Elem()
	}
	return t
}

// newPlaceholderNode replaces a value of the wrong type. A null would drop out of a list, and shift
// the keys of the items after it.
func newPlaceholderNode(t reflect.Type) *yaml.Node {
	switch t.Kind() {
	case reflect.Struct:
		return &yaml.Node{Kind: yaml.MappingNode}
	case reflect.String:
		return newStringNode("")
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
}

func newStringNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func followAlias(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
