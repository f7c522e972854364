package aliasfield

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
)

// findAllocation returns the node at which the copying function creates the value, or nil.
func (c *fieldCopy) findAllocation() ast.Node {
	if allocation := c.allocations[c.findBase(c.target)]; allocation != nil && c.write.Function.Cursor.Contains(allocation.Cursor) {
		return allocation.Cursor.Node()
	}
	return nil
}

// findFirstSourceWrite returns the first node of the copying function that may set
// the source, or else the copy. isFinal is set if every such write precedes the copy.
func (c *fieldCopy) findFirstSourceWrite() (first ast.Node, isFinal bool) {
	first = c.statement
	if allocation := c.findAllocation(); allocation != nil {
		first = allocation
	}
	for _, m := range c.mutations[c.source] {
		sites := []ast.Node{m.node}
		if m.function != c.write.Function || m.kind == literalElement {
			if c.isInitialization(m) {
				continue
			}
			sites = c.listCallSites(m.function)
		}
		if len(sites) == 0 || m.kind == addressOf {
			return nil, false
		}
		for _, site := range sites {
			if !c.neverFollowsCopy(site) {
				return nil, false
			}
			if site.Pos() < first.Pos() {
				first = site
			}
		}
	}
	return first, true
}

// neverFollowsCopy reports whether node cannot run on the same value after the copy.
func (c *fieldCopy) neverFollowsCopy(node ast.Node) bool {
	allocation := c.findAllocation()
	containsNode := func(candidate ast.Node) bool { return codeindex.Encloses(candidate, node) }
	allocates := func(candidate ast.Node) bool { return candidate == allocation }
	return node.End() <= c.statement.Pos() && !c.write.Function.CanReach(c.statement, containsNode, allocates)
}

// listCallSites returns the calls in the copying function that run a helper or a
// functional option. It returns nil if other code may run it.
func (c *fieldCopy) listCallSites(callee *codeindex.Function) []ast.Node {
	if callee == nil {
		return nil
	}
	isOption := callee.Object == nil && callee.Signature.Params().Len() > 0 && c.findAllocation() != nil
	var sites []ast.Node
	for _, call := range c.write.Function.Calls() {
		callsHelper := callee.Object != nil && call.Callee == callee.Object
		mayCallOption := isOption && call.Callee == nil && call.Signature != nil && types.Identical(call.Signature, callee.Signature)
		if callsHelper || mayCallOption {
			sites = append(sites, call.Expr)
		}
	}
	if callee.Object != nil && (callee.Object.Exported() || len(c.UsesOf(callee.Object)) != len(sites)) {
		return nil
	}
	return sites
}

// isReadBeforeCopy reports whether the field is read while it still has the previous
// value of its source, as a field named "previous" is. start first sets the source.
func (c *fieldCopy) isReadBeforeCopy(start ast.Node) bool {
	visited := map[*codeindex.Function]bool{}
	var reachesRead func(function *codeindex.Function, from, until token.Pos, countsOwnReads bool) bool
	reachesRead = func(function *codeindex.Function, from, until token.Pos, countsOwnReads bool) bool {
		for cursor := range function.Cursor.Preorder((*ast.Ident)(nil)) {
			name := cursor.Node().(*ast.Ident)
			if name.Pos() >= until {
				break
			}
			switch object := c.Info.Uses[name].(type) {
			case *types.Var:
				if countsOwnReads && object.Origin() == c.field {
					return true
				}
			case *types.Func:
				callee := c.FunctionOf(object)
				if callee == nil || name.Pos() < from || visited[callee] {
					continue
				}
				visited[callee] = true
				if reachesRead(callee, token.NoPos, callee.Body.End(), true) {
					return true
				}
			}
		}
		return false
	}
	return reachesRead(c.write.Function, start.Pos(), c.statement.Pos(), start != ast.Node(c.statement))
}

// isInBranch reports whether the copy is inside a conditional or a loop of its function.
func (c *fieldCopy) isInBranch() bool {
	for branch := range c.write.Cursor.Enclosing((*ast.IfStmt)(nil), (*ast.CaseClause)(nil), (*ast.CommClause)(nil), (*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return c.write.Function.Cursor.Contains(branch)
	}
	return false
}

// canBeSkippedAfter reports whether other code may get the value after start without the copy being made.
func (c *fieldCopy) canBeSkippedAfter(start ast.Node) bool {
	if start == ast.Node(c.statement) {
		return false
	}
	releasesValue := func(node ast.Node) bool {
		if statement, isReturn := node.(*ast.ReturnStmt); isReturn {
			return !c.discardsValue(statement)
		}
		return codeindex.Encloses(node, start) // the next iteration of a loop
	}
	return c.write.Function.CanReach(start, releasesValue, func(node ast.Node) bool { return node == ast.Node(c.statement) })
}

// discardsValue reports whether statement abandons a value under construction, as "return nil, err" does.
func (c *fieldCopy) discardsValue(statement *ast.ReturnStmt) bool {
	if c.findAllocation() == nil || statement.Pos() > c.statement.Pos() {
		return false
	}
	isReturned := func(use inspector.Cursor) bool { return codeindex.Encloses(statement, use.Node()) }
	return !slices.ContainsFunc(c.UsesOf(c.findBase(c.target)), isReturned)
}

// followsEverySourceWrite reports whether the source is never set without the copy being made.
func (c *fieldCopy) followsEverySourceWrite(start ast.Node) bool {
	if start == ast.Node(c.statement) || c.canBeSkippedAfter(start) {
		return false
	}
	allocation := c.findAllocation()
	setsOtherValue := func(m mutation) bool {
		switch {
		case m.kind == literalElement:
			return allocation == nil || !codeindex.Encloses(allocation, m.node)
		case m.function == c.write.Function:
			return m.base != c.findBase(c.target)
		}
		return c.isInitialization(m)
	}
	return !slices.ContainsFunc(c.mutations[c.source], setsOtherValue)
}
