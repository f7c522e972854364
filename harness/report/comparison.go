package report

import (
	"fmt"
	"slices"

	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
)

const maxFlipsListed = 100

func buildComparisonDocument(result *compare.Result, format Format) document {
	d := document{Title: "Comparison", Warnings: slices.Clone(result.Warnings)}
	var comparisons []record.Comparison
	for _, c := range result.Comparisons {
		comparisons = append(comparisons, c.Comparison)
		sides := c.Candidate + " against " + c.Baseline
		if format != HTML {
			d.addTable(buildFlipTable(sides, c.Flips))
		}
		if c.Difference == nil {
			d.Lines = append(d.Lines, sides+": no case was scored on both sides")
		} else {
			d.Lines = append(d.Lines, fmt.Sprintf("%s: %s, from %s to %s (instrument %s)", sides, c.Verdict, formatPercent(c.BaselineRate), formatPercent(c.CandidateRate), result.Instrument))
		}
		for _, warning := range listComparisonWarnings(c) {
			d.Warnings = append(d.Warnings, sides+": "+warning)
		}
	}
	d.addTable(buildComparisonTable(comparisons))
	return d
}

func listComparisonWarnings(c compare.Comparison) []string {
	var warnings []string
	if c.Unfinished {
		warnings = append(warnings, "a run is unfinished")
	}
	if c.Unscored > 0 {
		warnings = append(warnings, fmt.Sprintf("cases left out because one side has only errors: %d", c.Unscored))
	}
	if c.Unshared > 0 {
		warnings = append(warnings, fmt.Sprintf("cases left out because only one side has them: %d", c.Unshared))
	}
	if c.OppositeVerdicts > 0 {
		warnings = append(warnings, fmt.Sprintf("identical conversations with opposite verdicts: %d of %d", c.OppositeVerdicts, c.IdenticalConversations))
	}
	return warnings
}

func buildComparisonTable(comparisons []record.Comparison) table {
	t := table{Title: "Paired comparison", Header: []string{"baseline", "candidate", "cases", "better", "worse", "change", "95% interval", "p", "verdict"}}
	for _, c := range comparisons {
		if c.Difference == nil {
			continue
		}
		change, interval := formatEstimate(&c.Change, formatPoints)
		t.addRow(c.Baseline, c.Candidate, c.Cases, c.Better, c.Worse, change, interval, fmt.Sprintf("%.3g", c.P), c.Verdict)
		if c.Reason != "" {
			t.addNote("%s: %s", c.Candidate, c.Reason)
		}
	}
	return t
}

func buildFlipTable(sides string, flips []compare.Flip) table {
	t := table{Title: "Cases that flipped in " + sides, Header: []string{"case", "baseline", "candidate", "change"}}
	formatPasses := func(tally stats.Tally) string { return fmt.Sprintf("%d of %d", tally.Passed, tally.Trials()) }
	for _, flip := range flips[:min(len(flips), maxFlipsListed)] {
		t.addRow(flip.Case, formatPasses(flip.Baseline), formatPasses(flip.Candidate), formatPoints(flip.Change()))
	}
	if omittedCount := len(flips) - len(t.Rows); omittedCount > 0 {
		t.addNote("--format json and --format html list the other %d.", omittedCount)
	}
	return t
}
