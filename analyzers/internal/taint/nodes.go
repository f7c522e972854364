package taint

import (
	"go/token"
	"go/types"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// collectNodes lists the sources and consumers that the package declares.
func (c *checker) collectNodes() {
	for _, object := range c.annotations.Declared {
		declared := c.annotations.Object(object)
		node := Node{Role: string(declared.SourceKind), Name: c.symbols.Display(object), Position: c.getPosition(object.Pos())}
		if declared.IsSource() {
			c.result.Sources = append(c.result.Sources, node)
		}
		for _, consumer := range declared.Consumers {
			node.Role = consumer.Name
			c.result.Consumers = append(c.result.Consumers, node)
		}
	}
	if !c.annotations.HasConsumers() {
		c.collectInferredFields()
	}
}

func (c *checker) collectInferredFields() {
	scope := c.pass.Pkg.Scope()
	for _, name := range scope.Names() {
		typeName, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || source.IsTest(c.getPosition(typeName.Pos()).File) || c.hasDeclaredRole(typeName) {
			continue
		}
		structType, ok := typeName.Type().Underlying().(*types.Struct)
		if !ok {
			continue
		}
		for field := range structType.Fields() {
			class := c.names.classifyObject(field)
			switch role := c.names.inferVariableRole(field); {
			case field.Pkg() != c.pass.Pkg || c.hasDeclaredRole(field):
			case role.IsEvaluator():
				c.addInferredNode(&c.result.Consumers, role, c.symbols.Display(field), field.Pos())
			case class.isRoute && class.role == lexicon.Subject, c.names.hasEvaluatorSibling(field):
				c.addInferredNode(&c.result.Sources, lexicon.Subject, c.symbols.Display(field), field.Pos())
			}
		}
	}
}

// addInferredNode appends a node to nodes, once for each role and name.
func (c *checker) addInferredNode(nodes *[]Node, role lexicon.Role, name string, pos token.Pos) {
	node := Node{Role: role.String(), Name: name, Inferred: true}
	if c.isNodeListed[node] {
		return
	}
	c.isNodeListed[node] = true
	node.Position = c.getPosition(pos)
	*nodes = append(*nodes, node)
}

// hasDeclaredRole reports whether a directive annotates object or its type.
func (c *checker) hasDeclaredRole(object types.Object) bool {
	return c.annotations.Object(object).IsSourceOrConsumer() || c.annotations.Type(object.Type()).IsSource()
}
