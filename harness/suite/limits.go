package suite

import (
	"fmt"

	"go.yaml.in/yaml/v4"
)

const (
	maxNesting = 64
	// maxValues counts what aliases expand to, which a small file can make huge.
	maxValues = 2_000_000
)

// checkLimits walks the document as if its aliases were expanded, which also
// catches one that refers to itself.
func checkLimits(root *yaml.Node) error {
	valueCount := 0
	var walk func(node *yaml.Node, depth int) error
	walk = func(node *yaml.Node, depth int) error {
		if depth > maxNesting {
			return fmt.Errorf("line %d: values may nest at most %d deep", node.Line, maxNesting)
		}
		valueCount++
		if valueCount > maxValues {
			return fmt.Errorf("with its aliases expanded, a suite may contain at most %d values", maxValues)
		}
		for _, inner := range followAlias(node).Content {
			if err := walk(inner, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return walk(root, 0)
}
