package configkeys

import (
	"regexp"

	"github.com/evalvet/evalvet/internal/rule"
)

// A sample is a text that may show the keys of a config type.
type sample struct {
	form form
	root *node
	// listsParameters is set for a table whose first column is headed "parameter".
	listsParameters bool
	// parseFailure, if set, says why there is no root.
	parseFailure *rule.Diagnostic
	// reference is the reference section that contains the sample, or nil.
	reference *reference
	// isCounterexample reports whether the context says that a key is wrong on purpose. It may be nil.
	isCounterexample func(key rule.Position) bool
}

// listTopNodes returns the root of the sample or, if that is a list, its items.
func (s *sample) listTopNodes() []*node {
	if s.root.kind == listNode {
		return s.root.items
	}
	return []*node{s.root}
}

type form uint8

const (
	yamlExample form = iota
	jsonExample
	keyTable
	jsonSchema
)

func (f form) isExample() bool { return f == yamlExample || f == jsonExample }

// A node is a value in a sample. In a schema, nodes may be shared and recursive.
type node struct {
	kind nodeKind
	// text is the value of a scalar in an example.
	text     string
	entries  []entry
	children map[string]*node
	// items are the elements of a list, or the schema of all values of a map.
	items []*node
	// propertiesPosition is where a schema lists the keys of this object, if it claims to list them all.
	propertiesPosition *rule.Position
	// definition is the name under which a schema defines the node, if any.
	definition string
}

func (n *node) addEntry(e entry) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.kind = mappingNode
	n.entries = append(n.entries, e)
	n.children[e.key] = e.value
}

type nodeKind uint8

const (
	unknownNode nodeKind = iota
	scalarNode
	mappingNode
	listNode
)

type entry struct {
	key      string
	position rule.Position
	value    *node
}

// These limits are far above what people write.
const (
	maxExampleSize = 1 << 20
	maxSchemaSize  = 16 << 20
	maxDepth       = 64
)

// keyPattern excludes placeholders such as <name>, and $schema.
var keyPattern = regexp.MustCompile(`^[\pL][\pL\d_-]*$`)
