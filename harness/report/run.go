package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
)

// maxListedRows limits the tables of trials and of changed verdicts.
const maxListedRows = 20

func buildRunDocument(report runReport, format Format) (document, error) {
	run := report.run
	d := document{Title: run.Name, Lines: buildHeadlines(run), Details: listRunDetails(run), Warnings: slices.Clone(run.Warnings)}
	if !run.Complete {
		d.Warnings = slices.Insert(d.Warnings, 0, fmt.Sprintf("the run is unfinished, with %d of %d trials", run.Counts.Total(), run.Plan.Trials))
	}
	d.addTable(buildResultTable(run))
	d.addTable(buildComparisonTable(run.Comparisons))
	d.addTable(buildWinRateTable(run))
	d.addTable(buildReasonTable(listVariants(run)))
	tags := map[string][]record.Group{}
	for _, variant := range run.Variants {
		tags[variant.ID] = variant.Tags
	}
	d.addTable(buildGroupTable("tag", run.Plan.Variants, tags))
	for _, column := range slices.Sorted(maps.Keys(report.Groups)) {
		d.addTable(buildGroupTable(column, run.Plan.Variants, report.Groups[column]))
	}
	d.addTable(buildCriterionTable(run))
	d.addTable(buildClassTable(run))
	d.addTable(buildPanelTable(run))
	if report.Calibration != nil {
		d.addCalibration(report.Calibration)
	}
	// The terminal's report has no timings, so that equal runs print equal text.
	if format != Text {
		latencies, err := buildLatencyTable([]*record.Run{run}, func(side compare.Side) string { return side.Variant })
		if err != nil {
			return d, err
		}
		d.addTable(latencies)
	}
	d.addTable(buildRouteTable(run))
	d.addTable(buildSpendTable(run))
	if format == HTML {
		d.addRunPage(run)
		return d, nil
	}
	failures, err := buildFailureTable(run)
	d.addTable(failures)
	return d, err
}

func listRunDetails(run *record.Run) []string {
	lines := []string{fmt.Sprintf("Trial retries: %d; call retries: %d", run.Retries.Trials, run.Retries.Calls)}
	if run.Sandbox != nil {
		lines = append(lines, "Sandbox: "+run.Sandbox.String())
	}
	if run.Plan.Shard != record.Whole() {
		lines = append(lines, fmt.Sprintf("This is shard %s of the run.", run.Plan.Shard))
	}
	return lines
}

// buildHeadlines gives each variant its own line, since a pooled count describes none of them.
func buildHeadlines(run *record.Run) []string {
	var lines []string
	for _, variant := range run.Variants {
		counts := variant.Counts
		line := fmt.Sprintf("%d passed, %d failed, %d errored (instrument %s)", counts.Passed, counts.Failed, counts.Errored, run.Instrument.Hash)
		if len(run.Variants) > 1 {
			line = variant.ID + ": " + line
		}
		lines = append(lines, line)
	}
	return lines
}

var figureHeader = []string{"passed", "failed", "errored", "pass rate", "95% interval", "score"}

// formatFigures returns the cells under figureHeader.
func formatFigures(figures record.Figures) []any {
	rate, interval := formatEstimate(figures.PassRate, formatPercent)
	score := notAvailable
	if figures.MeanScore != nil {
		score = formatCoefficient(*figures.MeanScore)
	}
	return []any{figures.Counts.Passed, figures.Counts.Failed, figures.Counts.Errored, rate, interval, score}
}

func formatPassK(figures record.Figures) []any {
	if len(figures.PassK) == 0 {
		return []any{notAvailable, notAvailable, notAvailable}
	}
	largest := figures.PassK[len(figures.PassK)-1]
	k := fmt.Sprint(largest.K)
	if caseCount := figures.PassK[0].Cases; largest.Cases < caseCount {
		k += fmt.Sprintf(" (%d of %d cases)", largest.Cases, caseCount)
	}
	return []any{k, formatPercent(largest.Any), formatPercent(largest.All)}
}

func buildResultTable(run *record.Run) table {
	t := table{Title: "Results", Header: append([]string{"variant", "task"}, figureHeader...)}
	hasRepeats := slices.ContainsFunc(run.Variants, func(variant record.VariantSummary) bool { return len(variant.PassK) > 1 })
	if hasRepeats {
		t.Header = append(t.Header, "k", "pass@k", "pass^k")
	}
	addFigures := func(variant, task string, figures record.Figures) {
		t.addRow(slices.Concat([]any{variant, task}, formatFigures(figures), formatPassK(figures))[:len(t.Header)]...)
	}
	for _, variant := range run.Variants {
		for _, task := range variant.Tasks {
			addFigures(variant.ID, task.ID, task.Figures)
		}
		if len(variant.Tasks) > 1 {
			addFigures(variant.ID, "(all)", variant.Figures)
		}
	}
	if run.Counts.Errored > 0 {
		t.addNote("Errored trials were not measured, and are in no rate.")
	}
	return t
}

func listVariants(run *record.Run) []namedVariant {
	var variants []namedVariant
	for _, variant := range run.Variants {
		variants = append(variants, namedVariant{variant.ID, variant})
	}
	return variants
}

func buildReasonTable(variants []namedVariant) table {
	t := table{Title: "Failures and errors by reason", Header: []string{"variant", "outcome", "reason", "trials"}}
	for _, variant := range variants {
		counts := variant.FailureReasons
		for _, reason := range slices.SortedFunc(maps.Keys(counts), func(a, b record.FailureReason) int {
			return cmp.Or(cmp.Compare(b.Outcome(), a.Outcome()), cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
		}) {
			t.addRow(variant.name, reason.Outcome(), reason, counts[reason])
		}
	}
	return t
}

// buildGroupTable puts the variants of each group in adjacent rows.
func buildGroupTable(heading string, variants []string, groupsByVariant map[string][]record.Group) table {
	t := table{Title: "Results by " + heading, Header: append([]string{heading, "variant"}, figureHeader...)}
	for _, variant := range variants {
		for _, group := range groupsByVariant[variant] {
			t.addRow(append([]any{cmp.Or(formatExcerpt(group.Name), "(empty)"), variant}, formatFigures(group.Figures)...)...)
		}
	}
	slices.SortStableFunc(t.Rows, func(a, b []string) int { return cmp.Compare(a[0], b[0]) })
	return t
}

// buildLatencyTable has a row for each variant of the runs, under the name that getName gives it.
func buildLatencyTable(runs []*record.Run, getName func(compare.Side) string) (table, error) {
	t := table{Title: "Latency of the subject", Header: []string{"variant", "trials", "median", "90th percentile", "99th percentile", "maximum"}}
	var sides []compare.Side
	latencies := map[compare.Side][]int32{}
	for _, run := range runs {
		for _, variant := range run.Plan.Variants {
			sides = append(sides, compare.Side{Run: run, Variant: variant})
		}
		for trial, err := range run.Trials() {
			if err != nil {
				return t, err
			}
			if trial.SubjectMS != nil && trial.Outcome != record.Errored {
				side := compare.Side{Run: run, Variant: trial.Variant}
				latencies[side] = append(latencies[side], int32(min(*trial.SubjectMS, math.MaxInt32)))
			}
		}
	}
	for _, side := range sides {
		sorted := latencies[side]
		if len(sorted) == 0 {
			continue
		}
		slices.Sort(sorted)
		formatPercentile := func(percent int) string { return formatMilliseconds(sorted[(percent*len(sorted)+99)/100-1]) }
		t.addRow(getName(side), len(sorted), formatPercentile(50), formatPercentile(90), formatPercentile(99), formatPercentile(100))
	}
	t.addNote("It covers all turns of a trial, with their tools, retries and rate limits, and no grading.")
	return t, nil
}

func buildRouteTable(run *record.Run) table {
	t := table{Title: "Routes", Header: []string{"role", "model", "served by"}}
	for _, role := range record.Roles() {
		for _, target := range run.Routes[role].Used() {
			servedBy := notAvailable
			for _, served := range run.Served {
				if served.Role == role && served.Model == target.Model && slices.Contains(served.Routes(), target.Route) {
					servedBy = strings.Join(served.Served, ", ")
				}
			}
			t.addRow(role, target, servedBy)
		}
	}
	return t
}

func formatCost(spend record.Spend) string {
	if spend.CostUSD == nil && spend.KnownCostUSD > 0 {
		return "unknown, at least " + formatDollars(&spend.KnownCostUSD)
	}
	return formatDollars(spend.CostUSD)
}

func buildSpendTable(run *record.Run) table {
	t := table{Title: "Cost by role", Header: []string{"role", "calls", "input tokens", "of them cached", "output tokens", "cost"}}
	addSpend := func(role record.Role, spend record.Spend) {
		t.addRow(role, spend.Calls, spend.InputTokens, spend.CachedInputTokens, spend.OutputTokens, formatCost(spend))
	}
	for _, role := range record.Roles() {
		if spend, wasCalled := run.Spend[role]; wasCalled {
			addSpend(role, spend)
		}
	}
	total := run.Spend.Total()
	if len(run.Spend) > 1 {
		addSpend("(all)", total)
	}
	if total.Unmetered > 0 {
		t.addNote("The tokens of %d of the calls were not reported, and are not counted.", total.Unmetered)
	}
	return t
}

// buildFailureTable lists errors first and then by index, so that it does not depend on the log's order.
func buildFailureTable(run *record.Run) (table, error) {
	t := table{Title: "Did not pass", Header: []string{"case", "variant", "outcome", "reason", "details"}}
	totalCount := run.Counts.Failed + run.Counts.Errored
	if totalCount == 0 {
		return t, nil
	}
	var listed []*record.Trial
	for trial, err := range run.Trials() {
		if err != nil {
			return t, err
		}
		if trial.Outcome != record.Passed {
			position, _ := slices.BinarySearchFunc(listed, trial, func(a, b *record.Trial) int {
				return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Index, b.Index))
			})
			listed = slices.Insert(listed, position, trial)[:min(len(listed)+1, maxListedRows)]
		}
	}
	for _, trial := range listed {
		variant := trial.Variant
		if trial.Repeat > 1 {
			variant += fmt.Sprintf(", repeat %d", trial.Repeat)
		}
		t.addRow(trial.Name(), variant, trial.Outcome, trial.GetFailureReason(), formatExcerpt(strings.Join(trial.Faults(), "; ")))
	}
	if totalCount > len(listed) {
		t.addNote("%d more are in %s and in the HTML report.", totalCount-len(listed), record.LogFile)
	}
	return t, nil
}
