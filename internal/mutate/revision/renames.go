package revision

import (
	"go/ast"
	"go/token"
	"strconv"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/tools/go/ast/edge"
)

// isLocalDefinition reports whether n is an identifier that declares a variable, a parameter or a label.
func isLocalDefinition(n *node) bool {
	if n.name == "" || n.name == "_" {
		return false
	}
	switch n.role {
	case edge.AssignStmt_Lhs, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return n.parent.label == token.DEFINE.String()
	case edge.ValueSpec_Names:
		return n.parent.parent != nil
	case edge.Field_Names:
		return !isMemberDefinition(n)
	case edge.LabeledStmt_Label:
		return true
	}
	return false
}

// isMemberDefinition reports whether n is an identifier that declares a struct field or an interface method.
func isMemberDefinition(n *node) bool {
	if n.role != edge.Field_Names {
		return false
	}
	listRole := n.parent.parent.role
	return listRole == edge.StructType_Fields || listRole == edge.InterfaceType_Methods
}

func collectLocalNames(tree *node) map[string]bool {
	names := map[string]bool{}
	for n := range tree.listSubtree() {
		if isLocalDefinition(n) {
			names[n.name] = true
		}
	}
	return names
}

// findLocalRenames maps each renamed local name of head to its name in base.
func findLocalRenames(base, head *node) map[string]string {
	return findRenames(base, head, isLocalDefinition, func(n *node) bool { return !n.isMember() })
}

// findMemberRenames maps each renamed field or interface method of the type head to its name in base.
func findMemberRenames(base, head *node) map[string]string {
	return findRenames(base, head, isMemberDefinition, isMemberDefinition)
}

// findRenames aligns the definitions in two trees. A definition is renamed if another one
// was in its position, and its name did not occur in base in the same namespace.
func findRenames(base, head *node, isDefinition, isInNamespace func(*node) bool) map[string]string {
	baseNames := map[string]bool{}
	for n := range base.listSubtree() {
		if isInNamespace(n) {
			baseNames[n.name] = true
		}
	}
	listDefinitions := func(tree *node) (definitions []*node, names []string) {
		for n := range tree.listSubtree() {
			if isDefinition(n) {
				definitions, names = append(definitions, n), append(names, n.name)
			}
		}
		return definitions, names
	}
	baseDefinitions, baseSequence := listDefinitions(base)
	headDefinitions, headSequence := listDefinitions(head)
	renames := map[string]string{}
	for _, edit := range lcs.DiffLines(baseSequence, headSequence) {
		removed, added := baseDefinitions[edit.Start:edit.End], headDefinitions[edit.ReplStart:edit.ReplEnd]
		isOneToOne := len(removed) == len(added)
		unpaired := map[string][]*node{}
		for _, definition := range removed {
			key := formatDefinitionKey(definition)
			unpaired[key] = append(unpaired[key], definition)
		}
		for i, definition := range added {
			if baseNames[definition.name] {
				continue
			}
			if key := formatDefinitionKey(definition); len(unpaired[key]) > 0 {
				renames[definition.name], unpaired[key] = unpaired[key][0].name, unpaired[key][1:]
			} else if isOneToOne && removed[i].role == definition.role && !isMemberDefinition(definition) {
				renames[definition.name] = removed[i].name
			}
		}
	}
	return renames
}

// formatDefinitionKey identifies a definition by its type or initial value, without its name.
func formatDefinitionKey(definition *node) string {
	key := definition.role.String()
	for _, sibling := range definition.parent.children {
		if sibling.role != definition.role && sibling.role != edge.Field_Tag && is[ast.Expr](sibling.syntax) {
			key += " " + strconv.FormatUint(sibling.hash, 36)
		}
	}
	return key
}

// labelTrees gives the identifiers of both trees their names in the base, so that a rename is no difference.
func (c *Comparison) labelTrees(pair *declarationPair) {
	isMatched := pair.base != nil && pair.head != nil
	changesPackage := isMatched && pair.base.dir != pair.head.dir
	getName := func(n *node) string {
		if baseName, isRenamed := pair.localRenames[n.name]; isRenamed && !n.isMember() {
			return c.getBaseName(baseName)
		}
		name := c.getBaseName(n.name)
		if n.importPath == "" || changesPackage || c.movedNames[name] {
			return name
		}
		return normalizeImportPath(n.importPath) + "." + name
	}
	relabel := func() {
		for _, d := range []*declaration{pair.base, pair.head} {
			if d != nil {
				d.getTree().computeHashes(getName)
			}
		}
	}
	relabel()
	if isMatched {
		pair.localRenames = findLocalRenames(pair.base.tree, pair.head.tree)
	}
	if len(pair.localRenames) > 0 {
		relabel()
	}
}
