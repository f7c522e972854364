package configkeys

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
)

// parseSchema returns the sample in a JSON file, if that is a JSON Schema.
func parseSchema(fsys fs.FS, name string) ([]*sample, error) {
	content, err := readSchema(fsys, name)
	if err != nil || content == nil {
		return nil, err
	}
	// A markdown.Document normalizes byte-order marks and line endings.
	text, err := markdown.New(name, content)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(text.Source, []byte(`"properties"`)) {
		return nil, nil
	}
	var document yaml.Node
	if len(content) > maxSchemaSize {
		return newUncheckedSample(name, fmt.Sprintf("it is over the limit of %d MiB", maxSchemaSize>>20)), nil
	}
	if yaml.Unmarshal(convertToYAML(text.Source, jsonExample), &document) != nil || len(document.Content) == 0 {
		if err := json.Unmarshal(text.Source, new(json.RawMessage)); err != nil {
			return newUncheckedSample(name, err.Error()), nil
		}
		return nil, nil
	}
	r := schemaReader{name, document.Content[0], map[*yaml.Node]*node{}}
	return []*sample{{form: jsonSchema, root: r.readNode(r.root, 0)}}, nil
}

func newUncheckedSample(name, reason string) []*sample {
	return []*sample{{parseFailure: new(newDiagnostic(rule.Position{File: name, Line: 1, Column: 1}, "this schema could not be checked: %s", reason))}}
}

// readSchema returns nil for a file that neither its path nor its first lines call a schema.
func readSchema(fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const headSize = 1024
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	if err != nil || !strings.Contains(strings.ToLower(name), "schema") && !bytes.Contains(head, []byte("json-schema.org")) {
		return nil, err
	}
	rest, err := io.ReadAll(io.LimitReader(file, maxSchemaSize))
	return append(head, rest...), err
}

type schemaReader struct {
	file  string
	root  *yaml.Node
	nodes map[*yaml.Node]*node
}

func (r schemaReader) readNode(schema *yaml.Node, depth int) *node {
	definition := ""
	for hops := 0; findMember(schema, "$ref") != nil && findMember(schema, "properties") == nil && hops < maxDepth; hops++ {
		ref := findMember(schema, "$ref").Value
		schema, definition = r.resolveRef(ref), path.Base(ref)
	}
	if n := r.nodes[schema]; n != nil {
		return n
	}
	n := &node{definition: definition}
	if schema == nil || depth > maxDepth {
		return n
	}
	r.nodes[schema] = n
	isPartial := r.mergeSchema(n, schema, depth, map[*yaml.Node]bool{})
	if isPartial {
		n.propertiesPosition = nil
	}
	return n
}

// mergeSchema adds what a schema and its alternatives say to n. It reports whether
// keys may be given elsewhere: in another file, or by a pattern.
func (r schemaReader) mergeSchema(n *node, schema *yaml.Node, depth int, seen map[*yaml.Node]bool) (isPartial bool) {
	if schema == nil || schema.Kind != yaml.MappingNode || seen[schema] {
		return schema == nil
	}
	seen[schema] = true
	// The schema's own properties go before those of its alternatives.
	pairs := slices.Collect(slices.Chunk(schema.Content, 2))
	if i := slices.IndexFunc(pairs, func(pair []*yaml.Node) bool { return pair[0].Value == "properties" }); i > 0 {
		pairs[0], pairs[i] = pairs[i], pairs[0]
	}
	for _, pair := range pairs {
		switch keyword, value := pair[0], pair[1]; keyword.Value {
		case "properties":
			if value.Kind != yaml.MappingNode {
				continue
			}
			n.kind = mappingNode
			if n.propertiesPosition == nil && len(value.Content) > 0 {
				n.propertiesPosition = new(r.getPosition(keyword))
			}
			for property := range slices.Chunk(value.Content, 2) {
				// Alternatives repeat a key to narrow it, so only its first schema counts.
				if name := property[0].Value; n.children[name] == nil {
					n.addEntry(entry{name, r.getPosition(property[0]), r.readNode(property[1], depth+1)})
				}
			}
		case "items":
			n.kind, n.items = listNode, append(n.items, r.readNode(value, depth+1))
		case "additionalProperties":
			if value.Kind == yaml.MappingNode && len(value.Content) > 0 {
				n.kind, n.items = mappingNode, append(n.items, r.readNode(value, depth+1))
			}
		case "patternProperties":
			isPartial = isPartial || findMember(value, "^x-") == nil
		case "$ref":
			isPartial = r.mergeSchema(n, r.resolveRef(value.Value), depth, seen) || isPartial
		case "allOf", "anyOf", "oneOf":
			for _, part := range value.Content {
				isPartial = r.mergeSchema(n, part, depth, seen) || isPartial
			}
		case "then", "else":
			isPartial = r.mergeSchema(n, value, depth, seen) || isPartial
		}
	}
	return isPartial
}

// resolveRef returns nil for a reference to another file.
func (r schemaReader) resolveRef(ref string) *yaml.Node {
	steps := strings.Split(ref, "/")
	if steps[0] != "#" {
		return nil
	}
	target := r.root
	for _, step := range steps[1:] {
		target = findMember(target, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
	}
	return target
}

func (r schemaReader) getPosition(key *yaml.Node) rule.Position {
	return rule.Position{File: r.file, Line: key.Line, Column: key.Column}
}
