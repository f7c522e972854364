package revision

import (
	"go/ast"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/tools/go/ast/edge"
)

// minMovedSize is the number of nodes from which equal statements in two declarations are a move. Smaller
// ones, such as "if err != nil { return err }", are a move only together with their neighbours.
const minMovedSize = 12

// markMovedStatements marks the statements that moved to another declaration, as in an extracted
// function. Reordering within a declaration changes behaviour, so it is not a move.
func (c *Comparison) markMovedStatements() {
	type origin struct {
		statement *node
		pair      *declarationPair
	}
	originsByHash := map[uint64][]origin{}
	isUnaligned := map[*node]bool{}
	walkStatements := func(roots []*node, visit func(*node)) {
		for _, root := range roots {
			root.walk(func(n *node) bool {
				if !n.isRetained && isStatementRole(n.role) {
					visit(n)
				}
				return !n.isRetained
			})
		}
	}
	for _, pair := range c.pairs {
		for _, g := range pair.gaps {
			walkStatements(g.removed, func(n *node) {
				isUnaligned[n] = true
				originsByHash[n.hash] = append(originsByHash[n.hash], origin{n, pair})
			})
			walkStatements(g.added, func(n *node) { isUnaligned[n] = true })
		}
	}
	isAvailable := func(n *node) bool { return isUnaligned[n] && !n.isRetained }
	for _, pair := range c.pairs {
		for _, g := range pair.gaps {
			walkStatements(g.added, func(n *node) {
				for _, o := range originsByHash[n.hash] {
					if o.pair != pair && isAvailable(o.statement) && markCommonRun(o.statement, n, isAvailable) {
						return
					}
				}
			})
		}
	}
}

// markCommonRun marks the longest run of equal, available statements that starts
// at base and head, and reports whether it is large enough to be a move.
func markCommonRun(base, head *node, isAvailable func(*node) bool) bool {
	baseRun := base.parent.children[slices.Index(base.parent.children, base):]
	headRun := head.parent.children[slices.Index(head.parent.children, head):]
	length, size := 0, 0
	for length < min(len(baseRun), len(headRun)) {
		a, b := baseRun[length], headRun[length]
		if a.hash != b.hash || !isAvailable(a) || !isAvailable(b) {
			break
		}
		length, size = length+1, size+b.size
	}
	if size < minMovedSize {
		return false
	}
	for i := range length {
		baseRun[i].isRetained, headRun[i].isRetained = true, true
	}
	return true
}

// markReorderedElements marks the lines of head that an element has crossed to reach another index of its list.
// Either side of a swap can be called the one that moved, and only the lines that git reports too are mutated.
func markReorderedElements(base, head []*node, edits []lcs.Diff) {
	// removalIndexes holds the index in head at which each hash was removed.
	removalIndexes := map[uint64]int{}
	for _, edit := range edits {
		for _, n := range base[edit.Start:edit.End] {
			removalIndexes[n.hash] = edit.ReplStart
		}
	}
	// depthChanges[i] is the number of crossed ranges that start at i, minus those that end there.
	depthChanges := make([]int, len(head)+1)
	for _, edit := range edits {
		for i := edit.ReplStart; i < edit.ReplEnd; i++ {
			if removalIndex, wasRemoved := removalIndexes[head[i].hash]; wasRemoved {
				depthChanges[min(i, removalIndex)]++
				depthChanges[max(i, removalIndex)]--
			}
		}
	}
	depth := 0
	for i, element := range head {
		if depth += depthChanges[i]; depth > 0 {
			for n := range element.listSubtree() {
				n.file.markLine(n.syntax.Pos())
			}
		}
	}
}

// isTaggedSwitchBody reports whether n holds cases that compare one value, and whose order thus rarely matters.
func isTaggedSwitchBody(n *node) bool {
	return n.role == edge.SwitchStmt_Body && n.parent.getChild(edge.SwitchStmt_Tag) != nil
}

// minContainment is the share of a deleted piece's leaves that added code must contain for the piece to have moved.
const minContainment = 0.75

// An additionIndex finds deleted code that reappears, possibly edited, in the same function, a caller or a callee.
type additionIndex struct {
	// leaves holds the hashes of the leaves that each declaration gains.
	leaves map[*declarationPair]map[uint64]bool
	// neighbours holds the changed declarations that a declaration names or is named by.
	neighbours map[*declarationPair][]*declarationPair
}

func newAdditionIndex(pairs []*declarationPair) additionIndex {
	index := additionIndex{map[*declarationPair]map[uint64]bool{}, map[*declarationPair][]*declarationPair{}}
	pairsByName := map[string][]*declarationPair{}
	for _, pair := range pairs {
		index.leaves[pair] = map[uint64]bool{}
		for _, g := range pair.gaps {
			for _, root := range g.added {
				if root.isRetained {
					continue // it is what remains of the removed code
				}
				for _, hash := range root.getLeafHashes() {
					index.leaves[pair][hash] = true
				}
			}
		}
		if pair.head != nil {
			pairsByName[pair.head.name] = append(pairsByName[pair.head.name], pair)
		}
	}
	for _, pair := range pairs {
		if pair.head == nil {
			continue
		}
		isSeen := map[string]bool{pair.head.name: true}
		for n := range pair.head.tree.listSubtree() {
			if isSeen[n.name] {
				continue
			}
			isSeen[n.name] = true
			for _, other := range pairsByName[n.name] {
				index.neighbours[pair] = append(index.neighbours[pair], other)
				index.neighbours[other] = append(index.neighbours[other], pair)
			}
		}
	}
	return index
}

// hasMoved reports whether most of the code in removed, which pair lost, was added nearby.
// locals are the local names of pair's base. kept is a part of removed that remains, or nil.
func (index additionIndex) hasMoved(pair *declarationPair, locals map[string]bool, removed []*node, kept *node) bool {
	var all, global []uint64
	hasGlobalName := false
	for _, root := range removed {
		root.walk(func(n *node) bool {
			if n != kept && len(n.children) == 0 && !is[ast.Stmt](n.syntax) && !isPredeclared(n) {
				all = append(all, n.hash)
				if !locals[n.name] || n.isMember() {
					global, hasGlobalName = append(global, n.hash), hasGlobalName || n.name != ""
				}
			}
			return n != kept
		})
	}
	// Local names often change when code moves to another function, but literals alone identify nothing.
	if !hasGlobalName {
		global = all
	}
	return index.containsMost(pair, all) || slices.ContainsFunc(index.neighbours[pair], func(other *declarationPair) bool { return index.containsMost(other, global) })
}

func (index additionIndex) containsMost(pair *declarationPair, hashes []uint64) bool {
	count := 0
	for _, hash := range hashes {
		if index.leaves[pair][hash] {
			count++
		}
	}
	return count > 0 && float64(count) >= minContainment*float64(len(hashes))
}
