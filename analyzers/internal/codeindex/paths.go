package codeindex

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/cfg"
)

// CanReach reports whether control can flow from start to a node that isTarget
// accepts without passing one that isBarrier accepts. The predicates receive the
// nodes of [Function.CFG]: simple statements, conditions and returns. If no such
// node contains start, the result is true.
func (f *Function) CanReach(start ast.Node, isTarget, isBarrier func(ast.Node) bool) bool {
	visited := map[*cfg.Block]bool{}
	var search func(block *cfg.Block, nodes []ast.Node) bool
	search = func(block *cfg.Block, nodes []ast.Node) bool {
		for _, node := range nodes {
			if isBarrier(node) {
				return false
			}
			if isTarget(node) {
				return true
			}
		}
		return slices.ContainsFunc(block.Succs, func(successor *cfg.Block) bool {
			if visited[successor] {
				return false
			}
			visited[successor] = true
			return search(successor, successor.Nodes)
		})
	}
	for _, block := range f.CFG().Blocks {
		if i := slices.IndexFunc(block.Nodes, func(node ast.Node) bool { return Encloses(node, start) }); i >= 0 {
			return search(block, block.Nodes[i+1:])
		}
	}
	return true
}

// Encloses reports whether the source range of outer includes that of inner.
func Encloses(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// IsInLoop reports whether cursor is in a for statement.
func IsInLoop(cursor inspector.Cursor) bool {
	for range cursor.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return true
	}
	return false
}
