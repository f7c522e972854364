// Package routemap shows what the rules found in a project, so that users
// can verify that a run with no findings checked something.
package routemap

import (
	"cmp"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/taint"
	"github.com/evalvet/evalvet/analyzers/routeseam"
	"github.com/evalvet/evalvet/internal/rule"
)

// Summaries returns the analyzers whose summaries [New] needs.
func Summaries() []*analysis.Analyzer {
	return []*analysis.Analyzer{taint.Analyzer, routeseam.Finder, scoringAnalyzer}
}

// A Map lists the sources, consumers, flows, seams, judges, scores and aggregates of a project.
type Map struct {
	scoring scoring
	// isPartial is set if some code did not load.
	isPartial     bool
	proposals     []taint.Proposal
	consumerCalls []taint.ConsumerCall

	sources, consumers []taint.Node
	flows              []taint.Flow
	routeSets          []routeseam.RouteSet
	seams              []routeseam.Seam
}

// A Locator returns the path to display for a file of the project, and whether the user selected that file.
type Locator func(file string) (displayPath string, isSelected bool)

// New returns the map of the selected files of project.
func New(project *rule.Project, locate Locator) (*Map, error) {
	taintResults, err := rule.Summaries[taint.Result](project, taint.Analyzer)
	if err != nil {
		return nil, err
	}
	seamResults, err := rule.Summaries[routeseam.Seams](project, routeseam.Finder)
	if err != nil {
		return nil, err
	}
	scoringResults, err := rule.Summaries[scoring](project, scoringAnalyzer)
	if err != nil {
		return nil, err
	}
	m := &Map{isPartial: project.IsPartial}
	getItemPosition := func(row *item) *rule.Position { return &row.Position }
	for _, result := range scoringResults {
		m.scoring.Judges = appendSelected(m.scoring.Judges, result.Value.Judges, locate, getItemPosition)
		m.scoring.Scores = appendSelected(m.scoring.Scores, result.Value.Scores, locate, getItemPosition)
		m.scoring.Aggregates = appendSelected(m.scoring.Aggregates, result.Value.Aggregates, locate, getItemPosition)
		m.scoring.Gaps = appendSelected(m.scoring.Gaps, result.Value.Gaps, locate, getItemPosition)
	}
	getNodePosition := func(node *taint.Node) *rule.Position { return &node.Position }
	for _, result := range taintResults {
		m.sources = appendSelected(m.sources, result.Value.Sources, locate, getNodePosition)
		m.consumers = appendSelected(m.consumers, result.Value.Consumers, locate, getNodePosition)
		m.flows = appendSelected(m.flows, result.Value.Flows, locate, func(flow *taint.Flow) *rule.Position { return &flow.Position })
		m.proposals = appendSelected(m.proposals, result.Value.Proposals, locate, func(proposal *taint.Proposal) *rule.Position { return &proposal.Position })
		m.consumerCalls = append(m.consumerCalls, result.Value.ConsumerCalls...)
		for _, node := range appendSelected(nil, result.Value.Untraced, locate, getNodePosition) {
			m.scoring.Gaps = append(m.scoring.Gaps, item{node.Position, node.Name, "this route of the " + node.Role + " passes through more code than evalvet can follow"})
		}
	}
	for _, result := range seamResults {
		m.routeSets = appendSelected(m.routeSets, result.Value.RouteSets, locate, func(set *routeseam.RouteSet) *rule.Position { return &set.Position })
		m.seams = appendSelected(m.seams, result.Value.Seams, locate, func(seam *routeseam.Seam) *rule.Position { return &seam.Position })
	}
	slices.SortStableFunc(m.flows, func(a, b taint.Flow) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), cmp.Compare(a.Position.Line, b.Position.Line))
	})
	return m, nil
}

// appendSelected appends the items that are in selected files, with their display paths.
func appendSelected[T any](selected, items []T, locate Locator, getPosition func(*T) *rule.Position) []T {
	for _, item := range items {
		position := getPosition(&item)
		if displayPath, isSelected := locate(position.File); isSelected {
			position.File = displayPath
			selected = append(selected, item)
		}
	}
	return selected
}

func formatFlowStatus(flow taint.Flow) string {
	switch flow.Source {
	case taint.Subject:
		return "WRONG: the subject's"
	case taint.Unset:
		return "WRONG: unset"
	case taint.Unknown:
		return "WRONG: unknown"
	}
	return "ok"
}

func formatSeamStatus(seam routeseam.Seam) string {
	switch {
	case seam.Registered:
		return "registered"
	case seam.RouteSet == "":
		return "needs no registry"
	}
	return "NOT REGISTERED"
}

func formatRouteSet(seam routeseam.Seam) string { return cmp.Or(seam.RouteSet, "provider names") }
