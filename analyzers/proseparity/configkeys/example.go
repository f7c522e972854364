package configkeys

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"go.yaml.in/yaml/v4"

	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
)

var (
	languagePattern = regexp.MustCompile(`^[A-Za-z0-9]*`)
	stringOrComment = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|//.*|(?s:/\*.*?\*/)`)
	ellipsisLine    = regexp.MustCompile(`(?m)^[ \t]*(?:\.\.\.|…),?[ \t]*$`)
)

// parseExamples returns a sample for each document in a YAML or JSON block. One
// that does not parse is assumed to be pseudocode.
func parseExamples(doc *markdown.Document, block *ast.CodeBlock) []*sample {
	form := yamlExample
	switch strings.ToLower(languagePattern.FindString(block.Info.Value(doc.Source))) {
	case "yaml", "yml":
	case "json", "jsonc", "json5":
		form = jsonExample
	default:
		return nil
	}
	lines, text := block.Value.Segments(), block.Value.Bytes(doc.Source)
	if len(text) == 0 || len(text) > maxExampleSize {
		return nil
	}
	getPosition := func(key *yaml.Node) rule.Position {
		line := lines[min(key.Line, len(lines))-1]
		return getPositionAt(doc, line.Start+columnToOffset(doc.Source[line.Start:line.Stop], key.Column-line.Padding))
	}
	var samples []*sample
	decoder := yaml.NewDecoder(bytes.NewReader(convertToYAML(text, form)))
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil || len(document.Content) == 0 {
			return samples
		}
		if root := document.Content[0]; !isOtherToolConfig(root) {
			samples = append(samples, &sample{form: form, root: buildNode(root, getPosition, 0)})
		}
	}
}

// convertToYAML blanks what authors add to examples, and preserves positions. JSON is
// read as the YAML that it is, because that parser gives the position of each key.
func convertToYAML(text []byte, form form) []byte {
	replaceWithSpaces := func(match []byte) []byte {
		return bytes.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return ' '
		}, match)
	}
	if bytes.Contains(text, []byte("...")) || bytes.Contains(text, []byte("…")) {
		text = ellipsisLine.ReplaceAllFunc(text, replaceWithSpaces)
	}
	if form != jsonExample {
		return text
	}
	if !json.Valid(text) {
		text = stringOrComment.ReplaceAllFunc(text, func(match []byte) []byte {
			if match[0] == '"' {
				return match
			}
			return replaceWithSpaces(match)
		})
	}
	// Replace the few JSON constructs that the YAML parser rejects.
	return []byte(strings.NewReplacer("\t", " ", `\\`, `\\`, `\/`, `//`, `\ud`, `_ud`, `\uD`, `_uD`).Replace(string(text)))
}

// columnToOffset converts the parser's column, which counts characters from 1.
func columnToOffset(line []byte, column int) int {
	for offset := range string(line) {
		if column--; column <= 0 {
			return offset
		}
	}
	return 0
}

func buildNode(value *yaml.Node, getPosition func(*yaml.Node) rule.Position, depth int) *node {
	n := new(node)
	switch {
	case depth > maxDepth:
	case value.Kind == yaml.ScalarNode && value.Tag != "!!null" && value.Value != "...":
		n.kind, n.text = scalarNode, value.Value
	case value.Kind == yaml.SequenceNode:
		n.kind = listNode
		for _, item := range value.Content {
			n.items = append(n.items, buildNode(item, getPosition, depth+1))
		}
	case value.Kind == yaml.MappingNode:
		n.kind = mappingNode
		for pair := range slices.Chunk(value.Content, 2) {
			key := pair[0].Value
			// A key that only defines an anchor for others is common, and so is x-name.
			if depth == 0 && pair[1].Anchor != "" || strings.HasPrefix(key, "x-") {
				key = ""
			}
			n.addEntry(entry{key, getPosition(pair[0]), buildNode(pair[1], getPosition, depth+1)})
		}
	}
	return n
}

// findMember returns the value of a mapping's key, or nil.
func findMember(object *yaml.Node, key string) *yaml.Node {
	if object != nil && object.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(object.Content, 2) {
			if pair[0].Value == key {
				return pair[1]
			}
		}
	}
	return nil
}

var kubernetesGroup = regexp.MustCompile(`^(?:(?:apps|batch|policy|autoscaling|[\w.-]+\.k8s\.io|monitoring\.coreos\.com)/v\d\w*)$`)

// isOtherToolConfig recognizes the files that any manual may show, whose keys (name,
// env, steps, spec) many configs share.
func isOtherToolConfig(root *yaml.Node) bool {
	hasAnyKey := func(object *yaml.Node, keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return findMember(object, key) != nil })
	}
	if version, kind := findMember(root, "apiVersion"), findMember(root, "kind"); version != nil && kind != nil {
		return kubernetesGroup.MatchString(version.Value) ||
			lexicon.KubernetesCoreKinds.Contains(kind.Value)
	}
	steps := root
	if root.Kind == yaml.MappingNode {
		steps = findMember(root, "steps")
	}
	isAction := func(step *yaml.Node) bool {
		return hasAnyKey(step, "uses") && strings.Contains(findMember(step, "uses").Value, "@")
	}
	return hasAnyKey(root, "on") && hasAnyKey(root, "jobs") || hasAnyKey(root, "runs-on", "openapi", "swagger", "jsonrpc") ||
		hasAnyKey(findMember(root, "linters"), "enable", "settings", "default") ||
		steps != nil && slices.ContainsFunc(steps.Content, isAction)
}
