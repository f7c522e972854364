package errorpath

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/cfg"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
)

// An edge is a transfer of control. The edge back to the head of a loop is
// replaced by one to the block after the loop, so that the graph is acyclic.
type edge struct {
	// to is nil if the path ends: it leaves the scope, or jumps backward.
	to *cfg.Block
	// loop is set if the edge ends an iteration of a loop around the failed call.
	loop ast.Stmt
	// isRetryJump is set for a goto that repeats the failed call.
	isRetryJump bool
}

// listEdges returns all edges that leave block, in the order of block.Succs.
func (f *Failure) listEdges(block *cfg.Block) []edge {
	edges := make([]edge, len(block.Succs))
	for i, successor := range block.Succs {
		edges[i].to = successor
		if isBackEdge(block, successor) {
			edges[i].to = f.findBlockAfterLoop(successor.Stmt)
			if f.surroundsCall(successor.Stmt) {
				edges[i].loop = successor.Stmt
			}
		}
		if successor.Kind == cfg.KindLabel && successor.Stmt != nil && block.Stmt != nil && successor.Stmt.Pos() <= block.Stmt.Pos() {
			edges[i] = edge{isRetryJump: f.call != nil && successor.Stmt.Pos() <= f.call.Expr.Pos()}
		}
		if to := edges[i].to; to != nil && f.scope != nil && (to.Stmt == nil || !codeindex.Encloses(f.scope, to.Stmt)) {
			edges[i].to = nil
		}
	}
	return edges
}

// listFailureEdges returns the edges that leave block while the error is non-nil.
func (f *Failure) listFailureEdges(block *cfg.Block) []edge {
	if slices.ContainsFunc(f.getNodes(block), f.overwritesError) {
		return nil
	}
	edges := f.listEdges(block)
	if condition := f.findCondition(block); condition != nil {
		switch f.Evaluate(condition) {
		case True:
			return edges[:1]
		case False:
			return edges[1:]
		}
	}
	return edges
}

// getNodes returns the nodes of block that follow the failure.
func (f *Failure) getNodes(block *cfg.Block) []ast.Node {
	if block == f.startBlock {
		return block.Nodes[f.startIndex:]
	}
	return block.Nodes
}

// findCondition returns the boolean expression that selects the successor of block, or nil.
func (f *Failure) findCondition(block *cfg.Block) ast.Expr {
	if len(block.Succs) != 2 {
		return nil
	}
	switch statement := block.Succs[0].Stmt.(type) {
	case *ast.IfStmt:
		return statement.Cond
	case *ast.CaseClause:
		parent := f.findSwitch(statement)
		if parent == nil {
			return nil
		}
		value := block.Nodes[len(block.Nodes)-1].(ast.Expr)
		if parent.Tag == nil {
			return value
		}
		return &ast.BinaryExpr{X: parent.Tag, Op: token.EQL, Y: value}
	}
	return nil
}

// findSwitch returns the statement of clause, or nil if that is a type switch.
func (f *Failure) findSwitch(clause *ast.CaseClause) *ast.SwitchStmt {
	if f.switches == nil {
		f.switches = map[ast.Node]*ast.SwitchStmt{}
		for cursor := range f.Function.Cursor.Preorder((*ast.CaseClause)(nil)) {
			f.switches[cursor.Node()], _ = cursor.Parent().Parent().Node().(*ast.SwitchStmt)
		}
	}
	return f.switches[clause]
}

// findBranch returns the statement or clause that the failure takes at the end of
// block, or nil if block does not test the error.
func (f *Failure) findBranch(block *cfg.Block) ast.Node {
	condition := f.findCondition(block)
	if condition == nil {
		return nil
	}
	truth := f.Evaluate(condition)
	if truth == Unknown && !f.UsesError(condition) {
		return nil
	}
	clause, isClause := block.Succs[0].Stmt.(*ast.CaseClause)
	if !isClause || truth != False {
		return block.Succs[0].Stmt
	}
	parent := f.findSwitch(clause)
	for _, sibling := range parent.Body.List {
		if sibling.(*ast.CaseClause).List == nil {
			return sibling
		}
	}
	return parent
}

// sortBlocks returns the blocks that the failure reaches from start, in topological order.
func (f *Failure) sortBlocks(start *cfg.Block) []*cfg.Block {
	var postorder []*cfg.Block
	visited := map[*cfg.Block]bool{nil: true}
	var visit func(*cfg.Block)
	visit = func(block *cfg.Block) {
		if visited[block] {
			return
		}
		visited[block] = true
		for _, edge := range slices.Backward(f.listFailureEdges(block)) {
			visit(edge.to)
		}
		postorder = append(postorder, block)
	}
	visit(start)
	slices.Reverse(postorder)
	return postorder
}

// markExclusiveBlocks finds the blocks between each test of the error and the
// point where its two arms join.
func (f *Failure) markExclusiveBlocks() {
	f.exclusive = map[*cfg.Block]ast.Node{}
	for _, block := range f.sortBlocks(f.startBlock) {
		branch := f.findBranch(block)
		if branch == nil {
			continue
		}
		failureArm, otherArm := block.Succs[0], block.Succs[1]
		if f.Evaluate(f.findCondition(block)) == False {
			failureArm, otherArm = otherArm, failureArm
		}
		shared := f.findReachableBlocks(otherArm, func(edge) bool { return true })
		continuesFailure := func(edge edge) bool { return !shared[edge.to] && (edge.loop == nil || f.isRetryLoop(edge.loop)) }
		if shared[failureArm] {
			continue
		}
		for reached := range f.findReachableBlocks(failureArm, continuesFailure) {
			if f.exclusive[reached] == nil {
				f.exclusive[reached] = branch
			}
		}
	}
}

func (f *Failure) findReachableBlocks(start *cfg.Block, canFollow func(edge) bool) map[*cfg.Block]bool {
	reached := map[*cfg.Block]bool{start: true}
	for queue := []*cfg.Block{start}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range f.listEdges(queue[0]) {
			if edge.to != nil && !reached[edge.to] && canFollow(edge) {
				reached[edge.to] = true
				queue = append(queue, edge.to)
			}
		}
	}
	return reached
}
