package revision

import (
	"go/ast"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/tools/go/ast/edge"
)

// A gap is a position at which the base has the subtrees removed, and the head has added.
type gap struct{ removed, added []*node }

const (
	// minElementSimilarity is the similarity at which two list elements are versions of each other.
	minElementSimilarity = 0.5
	// maxAlignmentCells bounds the quadratic alignment of one gap. A larger gap is a rewrite.
	maxAlignmentCells = 1 << 18
)

// alignPair fills the gaps and the candidates of pair.
func (c *Comparison) alignPair(pair *declarationPair) {
	c.labelTrees(pair)
	switch {
	case pair.base == nil:
		pair.addGap(nil, []*node{pair.head.tree})
	case pair.head == nil:
		pair.addGap([]*node{pair.base.tree}, nil)
	default:
		pair.alignNodes(pair.base.tree, pair.head.tree)
	}
}

// addGap records a difference, and marks the parts of added that are also in removed, such as the body of a new if statement.
func (p *declarationPair) addGap(removed, added []*node) {
	p.gaps = append(p.gaps, gap{removed, added})
	if len(removed) == 0 || len(added) == 0 {
		return
	}
	removedByHash := map[uint64][]*node{}
	for _, root := range removed {
		for n := range root.listSubtree() {
			removedByHash[n.hash] = append(removedByHash[n.hash], n)
		}
	}
	for _, root := range added {
		root.walk(func(n *node) bool {
			originals := removedByHash[n.hash]
			if len(originals) == 0 || n.size == 1 && !is[ast.Stmt](n.syntax) {
				return true
			}
			n.isRetained, originals[0].isRetained, removedByHash[n.hash] = true, true, originals[1:]
			return false
		})
	}
}

// replaceNode records that head replaces base as a whole.
func (p *declarationPair) replaceNode(base, head *node) {
	p.addGap([]*node{base}, []*node{head})
	// If head is a part of base, no token is new, but the line has changed.
	head.file.markNode(head)
	p.addReplacementCandidate(base, head)
}

func (p *declarationPair) alignNodes(base, head *node) {
	if base.hash == head.hash {
		return
	}
	isExpr := is[ast.Expr](head.syntax)
	if !base.hasSameType(head) || base.label != head.label || isExpr && (findOperand(base, head) != nil || findOperand(head, base) != nil) {
		p.replaceNode(base, head)
		return
	}
	if isExpr && isRewrite(base, head) {
		// The differences within a rewritten expression make sense only together.
		defer func(candidateCount int) { p.candidates = p.candidates[:candidateCount] }(len(p.candidates))
	}
	var roles []edge.Kind
	for _, child := range slices.Concat(base.children, head.children) {
		if !slices.Contains(roles, child.role) {
			roles = append(roles, child.role)
		}
	}
	for _, role := range roles {
		p.alignLists(base.getChildren(role), head.getChildren(role), head)
	}
}

// findOperand returns the operand, argument or receiver of outer that equals inner, or nil.
func findOperand(outer, inner *node) *node {
	operands := outer.children
	if is[*ast.CallExpr](outer.syntax) {
		operands = outer.getChildren(edge.CallExpr_Args)
		if receiver := outer.getChild(edge.CallExpr_Fun).getChild(edge.SelectorExpr_X); receiver != nil {
			operands = append(operands, receiver)
		}
	}
	for _, operand := range operands {
		if operand.hash == inner.hash && operand.role != edge.SelectorExpr_Sel {
			return operand
		}
	}
	return nil
}

// isRewrite reports whether base and head, which have the same type and label, differ in more than one independent part.
func isRewrite(base, head *node) bool {
	differs := func(role edge.Kind) bool {
		return !slices.EqualFunc(base.getChildren(role), head.getChildren(role), haveSameHash)
	}
	switch head.syntax.(type) {
	case *ast.BinaryExpr:
		// The operands of a logical operator are independent, unless they were swapped or replaced.
		isLogical := head.label == "&&" || head.label == "||"
		areOperandsSimilar := computeSimilarity(base.children[0], head.children[0]) >= minElementSimilarity &&
			computeSimilarity(base.children[1], head.children[1]) >= minElementSimilarity
		return differs(edge.BinaryExpr_X) && differs(edge.BinaryExpr_Y) && !(isLogical && areOperandsSimilar)
	case *ast.CallExpr:
		// In a chain of calls, a difference in the receiver is independent of the arguments.
		baseName := base.getChild(edge.CallExpr_Fun).getChild(edge.SelectorExpr_Sel)
		headName := head.getChild(edge.CallExpr_Fun).getChild(edge.SelectorExpr_Sel)
		isSameMethod := baseName != nil && headName != nil && baseName.hash == headName.hash
		return differs(edge.CallExpr_Fun) && differs(edge.CallExpr_Args) && !isSameMethod
	case *ast.CompositeLit:
		return differs(edge.CompositeLit_Type)
	}
	return false
}

// alignLists aligns the children with one role. parent is the parent in the head.
func (p *declarationPair) alignLists(base, head []*node, parent *node) {
	if len(base) == 0 && len(head) == 0 {
		return
	}
	role := slices.Concat(base[:min(1, len(base))], head[:min(1, len(head))])[0].role
	switch {
	case role == edge.CompositeLit_Elts && isKeyed(base) && isKeyed(head):
		p.alignKeyedElements(base, head, parent)
	case len(base) == len(head) && !isStatementRole(role) && role != edge.CompositeLit_Elts && role != edge.CaseClause_List:
		for i := range base {
			p.alignNodes(base[i], head[i])
		}
	default:
		formatHashes := func(nodes []*node) []string {
			hashes := make([]string, len(nodes))
			for i, n := range nodes {
				hashes[i] = strconv.FormatUint(n.hash, 36)
			}
			return hashes
		}
		edits := lcs.DiffLines(formatHashes(base), formatHashes(head))
		for _, edit := range edits {
			p.alignGap(base[edit.Start:edit.End], listRange{parent, head, edit.ReplStart, edit.ReplEnd})
		}
		if role != edge.CaseClause_List && !isTaggedSwitchBody(parent) {
			markReorderedElements(base, head, edits)
		}
	}
}

func isStatementRole(role edge.Kind) bool {
	return role == edge.BlockStmt_List || role == edge.CaseClause_Body || role == edge.CommClause_Body
}

func isKeyed(elements []*node) bool {
	return len(elements) == 0 || is[*ast.KeyValueExpr](elements[0].syntax) && is[*ast.KeyValueExpr](elements[len(elements)-1].syntax)
}

// alignKeyedElements aligns the elements of a composite literal by key, since their order has no meaning.
func (p *declarationPair) alignKeyedElements(base, head []*node, parent *node) {
	getKeyHash := func(element *node) uint64 {
		if key := element.getChild(edge.KeyValueExpr_Key); key != nil {
			return key.hash
		}
		return element.hash
	}
	baseByKey := map[uint64]*node{}
	for _, element := range base {
		baseByKey[getKeyHash(element)] = element
	}
	var added []*node
	for _, element := range head {
		if original := baseByKey[getKeyHash(element)]; original != nil {
			delete(baseByKey, getKeyHash(element))
			p.alignNodes(original, element)
		} else {
			added = append(added, element)
		}
	}
	removed := slices.DeleteFunc(slices.Clone(base), func(element *node) bool { return baseByKey[getKeyHash(element)] == nil })
	if len(removed)+len(added) > 0 {
		p.addGap(removed, added)
		if len(added) > 0 {
			// An entry of a map whose key changed is not deleted, but a field that another one replaced is.
			removed = slices.DeleteFunc(slices.Clone(removed), func(element *node) bool { return len(element.children) == 0 || element.children[0].name == "" })
		}
		p.addDeletionCandidates(removed, listRange{parent, head, len(head), len(head)})
	}
}

// A listRange is the elements from start up to end of a list of parent's children in the head.
type listRange struct {
	parent     *node
	list       []*node
	start, end int
}

func (r listRange) getNodes() []*node { return r.list[r.start:r.end] }

func (r listRange) slice(start, end int) listRange {
	return listRange{r.parent, r.list, r.start + start, r.start + end}
}

// alignGap aligns the similar elements of removed and added, and records the others.
func (p *declarationPair) alignGap(removed []*node, added listRange) {
	if p.addUnguardedCandidate(removed, added) || p.addUncheckedCandidate(removed, added) {
		p.addGap(removed, added.getNodes())
		return
	}
	pairs := findSimilarPairs(removed, added.getNodes())
	// One statement may replace several that resemble it, as "*v = *w" does for a copy of each field.
	isMerged := func(n *node) bool {
		return is[*ast.AssignStmt](n.syntax) && slices.ContainsFunc(pairs, func(indexes [2]int) bool {
			base, head := removed[indexes[0]], added.getNodes()[indexes[1]]
			return n.hasSameType(head) && computeSimilarity(n, head) >= computeSimilarity(base, head)
		})
	}
	addUnaligned := func(removed []*node, added listRange) {
		switch nodes := added.getNodes(); {
		case len(removed) == 0 && len(nodes) == 0:
		case len(removed) == 0:
			p.addGap(nil, nodes)
			p.addAdditionCandidates(added)
		case len(removed) == 1 && len(nodes) == 1 && areAlternatives(removed[0], nodes[0]):
			p.alignNodes(removed[0], nodes[0])
		default:
			p.addGap(removed, nodes)
			if !p.addUnguardedCandidate(removed, added) {
				p.addDeletionCandidates(slices.DeleteFunc(slices.Clone(removed), isMerged), added)
			}
		}
	}
	baseStart, headStart := 0, 0
	for _, indexes := range pairs {
		addUnaligned(removed[baseStart:indexes[0]], added.slice(headStart, indexes[1]))
		p.alignNodes(removed[indexes[0]], added.getNodes()[indexes[1]])
		baseStart, headStart = indexes[0]+1, indexes[1]+1
	}
	addUnaligned(removed[baseStart:], added.slice(headStart, len(added.getNodes())))
}

// areAlternatives reports whether head is a version of base, given that they are alone in the same position.
func areAlternatives(base, head *node) bool {
	return is[ast.Expr](head.syntax) || isJump(base) && isJump(head) || base.hasSameType(head) && !wraps(base, head) && !wraps(head, base)
}

func isJump(n *node) bool { return is[*ast.ReturnStmt](n.syntax) || is[*ast.BranchStmt](n.syntax) }

// wraps reports whether inner is nested in outer, as when one if statement is put into another.
func wraps(outer, inner *node) bool {
	if outer.size <= inner.size {
		return false
	}
	for n := range outer.listSubtree() {
		if n.hash == inner.hash {
			return true
		}
	}
	return false
}

// haveSameHeader reports whether two statements of one type have a body, and are equal before it.
func haveSameHeader(a, b *node) bool {
	isBody := func(n *node) bool { return is[*ast.BlockStmt](n.syntax) || isStatementRole(n.role) }
	getHeader := func(n *node) []*node {
		if end := slices.IndexFunc(n.children, isBody); end >= 0 {
			return n.children[:end]
		}
		return n.children
	}
	hasBody := is[ast.Stmt](a.syntax) && slices.ContainsFunc(a.children, isBody)
	return hasBody && slices.EqualFunc(getHeader(a), getHeader(b), haveSameHash)
}

// findSimilarPairs returns increasing index pairs of base and head that maximize the sum of their similarities.
func findSimilarPairs(base, head []*node) [][2]int {
	if len(base) == 0 || len(head) == 0 || len(base)*len(head) > maxAlignmentCells {
		return nil
	}
	// totals[i][j] is the best sum for base[i:] and head[j:].
	totals := make([][]float64, len(base)+1)
	totals[len(base)] = make([]float64, len(head)+1)
	for i := len(base) - 1; i >= 0; i-- {
		totals[i] = make([]float64, len(head)+1)
		for j := len(head) - 1; j >= 0; j-- {
			totals[i][j] = max(totals[i+1][j], totals[i][j+1])
			if !base[i].hasSameType(head[j]) {
				continue
			}
			similarity := computeSimilarity(base[i], head[j])
			if haveSameHeader(base[i], head[j]) {
				similarity = max(similarity, minElementSimilarity)
			}
			if similarity >= minElementSimilarity && (!is[ast.Stmt](head[j].syntax) || areAlternatives(base[i], head[j])) {
				totals[i][j] = max(totals[i][j], similarity+totals[i+1][j+1])
			}
		}
	}
	var pairs [][2]int
	for i, j := 0, 0; i < len(base) && j < len(head); {
		switch totals[i][j] {
		case totals[i+1][j]:
			i++
		case totals[i][j+1]:
			j++
		default:
			pairs = append(pairs, [2]int{i, j})
			i, j = i+1, j+1
		}
	}
	return pairs
}

// markNewLines marks the lines of the head's added nodes, except for those that are retained.
func (p *declarationPair) markNewLines() {
	for _, g := range p.gaps {
		for _, root := range g.added {
			root.walk(func(n *node) bool {
				if n.isRetained {
					return false
				}
				if binary, ok := n.syntax.(*ast.BinaryExpr); ok {
					n.file.markLine(binary.OpPos)
				}
				n.file.markNode(n)
				return true
			})
		}
	}
}
