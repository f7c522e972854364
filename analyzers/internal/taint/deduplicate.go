package taint

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
)

// A finding is a flow, with the data needed to detect duplicates.
type finding struct {
	Flow
	// start and end delimit the transferred value.
	start, end token.Pos
	trace      *flowTrace
	// container and declaration are the results of findScopes for an inferred finding.
	container, declaration ast.Node
	// operand is the text of a value that is handed to an evaluator. It is empty for an assignment
	// to an evaluator's name, because each such setting needs its own correction.
	operand string
	// isIntended omits the finding. It still makes later findings on its flow duplicates.
	isIntended bool
	// isReturn is set at a return statement of a getter that has an evaluator's name.
	isReturn bool

	// upstream and downstream are the earlier and later findings on the same flow.
	upstream, downstream []*finding
	// nested are the findings whose syntax is inside that of this one.
	nested      []*finding
	isDuplicate bool
}

// deduplicateFindings returns the flows of findings, with each violation once.
func deduplicateFindings(findings []*finding) (flows []Flow) {
	// At one position the widest is first, then the declared, then the most severe.
	slices.SortStableFunc(findings, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end),
			cmp.Compare(b.getPriority(), a.getPriority()))
	})
	violations := slices.DeleteFunc(slices.Clone(findings), func(f *finding) bool { return !f.IsViolation() })
	violations = slices.CompactFunc(violations, func(a, b *finding) bool { return a.start == b.start && a.end == b.end })
	linkFindings(violations)

	for _, f := range violations {
		// A getter is reported in place of its callers, unless it has only one.
		f.isDuplicate = f.isDuplicate || f.isReturn && len(f.downstream) == 1
		for _, nested := range f.nested {
			nested.isDuplicate = nested.isDuplicate || nested.Inferred
		}
	}
	isDeclared := func(f *finding) bool { return !f.Inferred }
	for _, f := range slices.Backward(violations) {
		f.isDuplicate = f.isDuplicate || slices.ContainsFunc(f.upstream, f.isImpliedBy) || f.Inferred && slices.ContainsFunc(f.downstream, isDeclared)
	}
	markSiblingDuplicates(violations)
	for _, f := range violations {
		if !f.isDuplicate && !f.isIntended {
			flows = append(flows, f.Flow)
		}
	}
	for _, f := range findings {
		if !f.IsViolation() {
			flows = append(flows, f.Flow)
		}
	}
	return flows
}

// markSiblingDuplicates keeps the first inferred finding of each cause. A provider, a URL and a key
// that are passed together are one route, and so is one value that a function passes to several judges.
func markSiblingDuplicates(violations []*finding) {
	type cause struct {
		consumer, operand string
		scope             ast.Node
	}
	isReported := map[cause]bool{}
	for _, f := range violations {
		if f.operand == "" || f.isDuplicate || f.isIntended {
			continue
		}
		sameContainer, sameValue := cause{f.Consumer, "", f.container}, cause{f.Consumer, f.operand, f.declaration}
		f.isDuplicate = f.container != nil && isReported[sameContainer] || isReported[sameValue]
		isReported[sameContainer], isReported[sameValue] = true, true
	}
}

// findScopes returns the outermost composite literal or call of the expression of which site is a part,
// or nil, and the top-level declaration that contains site.
func (c *checker) findScopes(site ast.Node) (container, declaration ast.Node) {
	cursor, isFound := c.code.Root().FindNode(site)
	if !isFound {
		return nil, site
	}
	isInExpression := true
	for enclosing := range cursor.Parent().Enclosing() {
		switch node := enclosing.Node().(type) {
		case *ast.CompositeLit, *ast.CallExpr:
			if isInExpression {
				container = node
			}
		case ast.Stmt:
			isInExpression = false
		case ast.Decl:
			declaration = node
		}
	}
	return container, declaration
}

func (f *finding) getPriority() SourceKind {
	if f.Inferred {
		return 0
	}
	return f.Source
}

// linkFindings sets nested, upstream and downstream. findings must be sorted by position.
func linkFindings(findings []*finding) {
	byStart := map[token.Pos][]*finding{}
	for i, f := range findings {
		byStart[f.start] = append(byStart[f.start], f)
		for _, next := range findings[i+1:] {
			if next.start < f.start || next.end > f.end {
				break
			}
			f.nested = append(f.nested, next)
		}
	}
	for _, f := range findings {
		for leaf := range f.trace.leaves() {
			for _, earlier := range byStart[leaf.site] {
				if earlier != f && !slices.Contains(f.upstream, earlier) {
					f.upstream = append(f.upstream, earlier)
					earlier.downstream = append(earlier.downstream, f)
				}
			}
		}
	}
}

// isImpliedBy reports whether f adds nothing to an upstream finding that is reported.
func (f *finding) isImpliedBy(earlier *finding) bool {
	isSameConsumer := f.Consumer == earlier.Consumer || earlier.Consumer == EvaluationRoute
	return !earlier.isDuplicate && (f.Inferred && !earlier.Inferred || f.Inferred == earlier.Inferred && isSameConsumer)
}
