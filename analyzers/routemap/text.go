package routemap

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/evalvet/evalvet/analyzers/internal/taint"
	"github.com/evalvet/evalvet/analyzers/routeseam"
	"github.com/evalvet/evalvet/internal/escape"
	"github.com/evalvet/evalvet/internal/rule"
)

// WriteText writes the map as one table for each kind of item.
func (m *Map) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	formatNode := func(node taint.Node) (rule.Position, []string) {
		if node.Inferred {
			node.Name += " (inferred)"
		}
		return node.Position, []string{node.Role, node.Name}
	}
	writeSection(table, "Subjects and evaluation routes", "none: mark them with //evalvet:subject and //evalvet:evaluation", m.sources, formatNode)
	noConsumers := "none, so evalroute has nothing to check: mark them with //evalvet:consumer"
	if len(m.scoring.Judges) > 0 {
		noConsumers = "none but the judges below: mark them with //evalvet:consumer"
	}
	writeSection(table, "\nConsumers", noConsumers, m.consumers, formatNode)
	writeSection(table, "\nFlows", "none", m.flows, func(flow taint.Flow) (rule.Position, []string) {
		return flow.Position, []string{flow.Consumer, formatFlowStatus(flow), strings.Join(flow.Path, " → ")}
	})
	writeSection(table, "\nRoute types", "none: mark them with //evalvet:route", m.routeSets, func(set routeseam.RouteSet) (rule.Position, []string) {
		return set.Position, []string{set.Name, strings.Join(set.Members, ", ")}
	})
	writeSection(table, "\nSeams", "none", m.seams, func(seam routeseam.Seam) (rule.Position, []string) {
		return seam.Position, []string{seam.Name, "on " + formatRouteSet(seam), formatSeamStatus(seam)}
	})
	formatItem := func(row item) (rule.Position, []string) { return row.Position, []string{row.Name, row.Detail} }
	writeSection(table, "\nJudges", "none, so the rules about judges have nothing to check", m.scoring.Judges, formatItem)
	writeSection(table, "\nScores", "none", m.scoring.Scores, formatItem)
	writeSection(table, "\nAggregates", "none", m.scoring.Aggregates, formatItem)
	if m.isPartial {
		writeSection(table, "\nNot followed (some code did not load, so this map may be incomplete)", "see the errors", m.scoring.Gaps, formatItem)
	} else {
		writeSection(table, "\nNot followed", "nothing", m.scoring.Gaps, formatItem)
	}
	return table.Flush()
}

// writeSection writes one row for each of items, or emptyText if there are none.
func writeSection[T any](w io.Writer, title, emptyText string, items []T, formatRow func(T) (rule.Position, []string)) {
	fmt.Fprintln(w, title)
	if len(items) == 0 {
		fmt.Fprintln(w, " ", emptyText)
	}
	for _, item := range items {
		position, cells := formatRow(item)
		fmt.Fprintf(w, "  %s:%d", escape.Line(position.File), position.Line)
		for _, cell := range cells {
			fmt.Fprint(w, "\t", escape.Line(cell))
		}
		fmt.Fprintln(w)
	}
}
