package taint

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"golang.org/x/tools/go/cfg"
)

// A flowGraph adds position lookup and predecessor lists to a control-flow graph.
type flowGraph struct {
	nodes        []graphNode // sorted by position
	predecessors map[*cfg.Block][]*cfg.Block
}

type graphNode struct {
	ast.Node
	block *cfg.Block
	index int // in block.Nodes
}

func (f *function) getFlowGraph() *flowGraph {
	if f.graph != nil {
		return f.graph
	}
	graph := &flowGraph{predecessors: map[*cfg.Block][]*cfg.Block{}}
	for _, block := range f.CFG().Blocks {
		for i, node := range block.Nodes {
			graph.nodes = append(graph.nodes, graphNode{node, block, i})
		}
		for _, successor := range block.Succs {
			if block.Live {
				graph.predecessors[successor] = append(graph.predecessors[successor], block)
			}
		}
		// Range variables are assigned in each iteration, but cfg puts them before
		// the loop. Of two nodes at one position, findNode returns the later one.
		if loop, ok := block.Stmt.(*ast.RangeStmt); ok && block.Kind == cfg.KindRangeBody {
			for _, variable := range []ast.Expr{loop.Key, loop.Value} {
				if variable != nil {
					graph.nodes = append(graph.nodes, graphNode{variable, block, -1})
				}
			}
		}
	}
	slices.SortStableFunc(graph.nodes, func(a, b graphNode) int { return cmp.Compare(a.Pos(), b.Pos()) })
	f.graph = graph
	return graph
}

func (g *flowGraph) findNode(pos token.Pos) (graphNode, bool) {
	i := sort.Search(len(g.nodes), func(i int) bool { return g.nodes[i].Pos() > pos })
	if i == 0 || g.nodes[i-1].End() <= pos {
		return graphNode{}, false
	}
	return g.nodes[i-1], true
}

// findReachingWrites returns the writes that a read of variable at path, at readPos,
// may observe. It also reports whether the read may observe the initial value.
func (x *index) findReachingWrites(variable *types.Var, writes []*write, path accessPath, readPos token.Pos) (reaching []*write, readsInitial bool) {
	owner := x.declaringFunction[variable]
	isOnlyDeclared := len(writes) == 0 || len(writes) == 1 && writes[0].target.Pos() == variable.Pos()
	if owner == nil || isOnlyDeclared {
		return writes, true
	}
	graph := owner.getFlowGraph()
	read, ok := graph.findNode(readPos)
	if !ok {
		return writes, true
	}
	isReadInClosure := isInFunctionLiteral(read.Node, readPos)

	type blockWrite struct {
		*write
		nodeIndex int
	}
	isReaching := map[*write]bool{}
	writesByBlock := map[*cfg.Block][]blockWrite{}
	for _, w := range writes {
		node, ok := graph.findNode(w.target.Pos())
		isInGraph := ok && w.function == owner
		if isInGraph {
			writesByBlock[node.block] = append(writesByBlock[node.block], blockWrite{w, node.index})
		}
		// An alias or a goroutine can write at any time, and a closure can read at any time after its creation.
		_, isGoStatement := node.Node.(*ast.GoStmt)
		isReaching[w] = !isInGraph || w.alias != nil || w.isEscape() && isGoStatement || isReadInClosure && w.target.Pos() > readPos
	}
	visited := map[*cfg.Block]bool{}
	var searchBackwards func(block *cfg.Block, endIndex int)
	searchBackwards = func(block *cfg.Block, endIndex int) {
		for _, w := range slices.Backward(writesByBlock[block]) {
			if w.nodeIndex >= endIndex {
				continue
			}
			isReaching[w.write] = true
			if w.overwrites(path) {
				return
			}
		}
		readsInitial = readsInitial || block.Index == 0
		for _, predecessor := range graph.predecessors[block] {
			if !visited[predecessor] {
				visited[predecessor] = true
				searchBackwards(predecessor, len(predecessor.Nodes))
			}
		}
	}
	searchBackwards(read.block, read.index)
	return slices.DeleteFunc(slices.Clone(writes), func(w *write) bool { return !isReaching[w] }), readsInitial
}

func isInFunctionLiteral(root ast.Node, pos token.Pos) bool {
	for node := range ast.Preorder(root) {
		if _, isLiteral := node.(*ast.FuncLit); isLiteral && node.Pos() <= pos && pos < node.End() {
			return true
		}
	}
	return false
}

// overwrites reports whether w is a strong update of the part of its root at path.
func (w *write) overwrites(path accessPath) bool {
	for _, written := range w.path.steps() {
		read, rest := path.cutFirst()
		if !written.mayOverlap(read) || written == anyElement || written == anyKey || read == anyElement {
			return false
		}
		path = rest
	}
	return !w.isEscape()
}
