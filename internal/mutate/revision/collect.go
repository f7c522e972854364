package revision

import (
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// collectReverts adds the candidates of pair to the head's file, except for those whose code has moved or was renamed.
func (c *Comparison) collectReverts(pair *declarationPair, additions additionIndex) {
	if len(pair.candidates) == 0 {
		return
	}
	formatter := c.newFormatter(pair)
	baseLocals, addedSpans, unassignedNames := formatter.baseLocals, pair.listAddedSpans(), pair.collectUnassignedNames()
	for _, candidate := range pair.candidates {
		hasMoved := func(removed ...*node) bool { return additions.hasMoved(pair, baseLocals, removed, candidate.kept) }
		removed := candidate.removed
		switch candidate.Kind {
		case DeletedStatements:
			removed = slices.DeleteFunc(slices.Clone(removed), func(n *node) bool { return n.isRetained || !isPlainJump(n) && hasMoved(n) })
			for _, statement := range removed {
				candidate.Code = append(candidate.Code, formatter.formatCode(statement))
			}
		case AddedElement:
		case DeletedElement, DroppedOperation, DroppedCondition:
			if !hasMoved(removed...) {
				candidate.Code = []Code{formatter.formatCode(removed...)}
			}
		case ChangedValue:
			// If a new variable took over some of an old one's assignments, the old one no longer has its value in the base.
			name := candidate.replacement.name
			if !unassignedNames[removed[0].name] || baseLocals[name] || !formatter.headLocals[name] {
				candidate.Code = []Code{formatter.formatCode(removed...)}
			}
		default:
			candidate.Code = []Code{formatter.formatCode(removed...)}
		}
		if len(candidate.Code) > 0 || candidate.Kind == AddedElement {
			candidate.Additions = addedSpans
			pair.head.file.reverts = append(pair.head.file.reverts, candidate.Revert)
		}
	}
}

// listAddedSpans returns the ranges of the code that only the head of p has.
func (p *declarationPair) listAddedSpans() []Span {
	var spans []Span
	for _, g := range p.gaps {
		for _, root := range g.added {
			if !root.isRetained {
				spans = append(spans, root.getSpan())
			}
		}
	}
	return spans
}

// collectUnassignedNames returns the variables of which the base of p has an assignment that the head lacks.
func (p *declarationPair) collectUnassignedNames() map[string]bool {
	names := map[string]bool{}
	for _, g := range p.gaps {
		for _, root := range g.removed {
			root.walk(func(n *node) bool {
				if n.name != "" && n.name != "_" && (n.role == edge.AssignStmt_Lhs || isLocalDefinition(n)) {
					names[n.name] = true
				}
				return !n.isRetained
			})
		}
	}
	return names
}
