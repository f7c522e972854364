package revision

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"hash/maphash"
	"iter"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A node is a syntax node without what does not affect meaning: layout, comments, parentheses and the spelling of literals.
type node struct {
	syntax ast.Node
	// outer is syntax with its parentheses.
	outer    ast.Node
	file     *file
	role     edge.Kind
	parent   *node
	children []*node

	// name is set for an identifier. A qualified identifier is a leaf that also has an importPath.
	name, importPath string
	// label is the canonical name, the literal's value or the operator.
	label string
	// hash covers the subtree, and size counts its nodes.
	hash uint64
	size int
	// isRetained is set on a subtree that both revisions have, in different positions.
	isRetained bool
	// leafHashes caches getLeafHashes.
	leafHashes []uint64
}

var hashSeed = maphash.MakeSeed()

func buildTree(f *file, cursor inspector.Cursor, parent *node) *node {
	n := &node{outer: cursor.Node(), file: f, role: cursor.ParentEdgeKind(), parent: parent}
	for is[*ast.ParenExpr](cursor.Node()) {
		cursor, _ = cursor.FirstChild()
	}
	n.syntax = cursor.Node()
	switch syntax := n.syntax.(type) {
	case *ast.Ident:
		n.name = syntax.Name
	case *ast.SelectorExpr:
		if qualifier, ok := syntax.X.(*ast.Ident); ok && f.imports[qualifier.Name] != "" {
			n.name, n.importPath = syntax.Sel.Name, f.imports[qualifier.Name]
			return n
		}
	case *ast.InterfaceType:
		if syntax.Methods.NumFields() == 0 {
			n.name = "any"
			return n
		}
	}
	n.label = formatLabel(n.syntax)
	for child := range cursor.Children() {
		n.children = append(n.children, buildTree(f, child, n))
	}
	return n
}

// formatLabel returns what distinguishes syntax from other nodes with the same type and children.
func formatLabel(syntax ast.Node) string {
	switch syntax := syntax.(type) {
	case *ast.BasicLit:
		return syntax.Kind.String() + constant.MakeFromLiteral(syntax.Value, syntax.Kind, 0).ExactString()
	case *ast.BinaryExpr:
		return syntax.Op.String()
	case *ast.UnaryExpr:
		return syntax.Op.String()
	case *ast.AssignStmt:
		return syntax.Tok.String()
	case *ast.IncDecStmt:
		return syntax.Tok.String()
	case *ast.BranchStmt:
		return syntax.Tok.String()
	case *ast.RangeStmt:
		return syntax.Tok.String()
	case *ast.GenDecl:
		return syntax.Tok.String()
	case *ast.CallExpr:
		if syntax.Ellipsis.IsValid() {
			return token.ELLIPSIS.String()
		}
	}
	return ""
}

// computeHashes labels each identifier in the subtree with getName, and hashes the subtree.
func (n *node) computeHashes(getName func(*node) string) {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	if n.name != "" {
		n.label = getName(n)
	} else {
		maphash.WriteComparable(&hash, reflect.TypeOf(n.syntax))
	}
	hash.WriteString(n.label)
	n.size, n.leafHashes = 1, nil
	for _, child := range n.children {
		child.computeHashes(getName)
		maphash.WriteComparable(&hash, [2]uint64{uint64(child.role), child.hash})
		n.size += child.size
	}
	n.hash = hash.Sum64()
}

// walk calls visit for n and, if that returns true, recursively for its children.
func (n *node) walk(visit func(*node) bool) {
	if visit(n) {
		for _, child := range n.children {
			child.walk(visit)
		}
	}
}

// listSubtree yields n and its descendants in preorder.
func (n *node) listSubtree() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		isActive := true
		n.walk(func(inner *node) bool {
			isActive = isActive && yield(inner)
			return isActive
		})
	}
}

func (n *node) getChildren(role edge.Kind) []*node {
	start := slices.IndexFunc(n.children, func(child *node) bool { return child.role == role })
	if start < 0 {
		return nil
	}
	end := start
	for end < len(n.children) && n.children[end].role == role {
		end++
	}
	return n.children[start:end:end]
}

// getChild returns the first child with role, or nil.
func (n *node) getChild(role edge.Kind) *node {
	if children := n.getChildren(role); len(children) > 0 {
		return children[0]
	}
	return nil
}

// isMember reports whether the identifier n names a field or a method, not a variable.
func (n *node) isMember() bool {
	return n.role == edge.SelectorExpr_Sel || n.role == edge.KeyValueExpr_Key || n.importPath != ""
}

func (n *node) hasSameType(other *node) bool {
	return reflect.TypeOf(n.syntax) == reflect.TypeOf(other.syntax) && (n.name == "") == (other.name == "")
}

func haveSameHash(a, b *node) bool { return a.hash == b.hash }

// getLeafHashes returns the sorted hashes of the subtree's leaves.
func (n *node) getLeafHashes() []uint64 {
	if n.leafHashes == nil {
		for inner := range n.listSubtree() {
			if len(inner.children) == 0 {
				n.leafHashes = append(n.leafHashes, inner.hash)
			}
		}
		slices.Sort(n.leafHashes)
	}
	return n.leafHashes
}

// countCommon returns the size of the intersection of two sorted multisets.
func countCommon(a, b []uint64) int {
	count := 0
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0], b[0]) {
		case -1:
			a = a[1:]
		case 1:
			b = b[1:]
		default:
			a, b, count = a[1:], b[1:], count+1
		}
	}
	return count
}

// computeSimilarity returns the Dice coefficient of the leaves of a and b, from 0 to 1.
func computeSimilarity(a, b *node) float64 {
	x, y := a.getLeafHashes(), b.getLeafHashes()
	return 2 * float64(countCommon(x, y)) / float64(len(x)+len(y))
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}
