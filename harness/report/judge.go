package report

import (
	"fmt"
	"slices"

	"github.com/evalvet/evalvet/harness/calibrate"
	"github.com/evalvet/evalvet/harness/drift"
	"github.com/evalvet/evalvet/harness/stats"
)

func buildCalibrationDocument(result *calibrate.Result) document {
	d := document{Title: "Calibration"}
	if result.Unfinished {
		d.Warnings = []string{"the run is unfinished"}
	}
	d.addCalibration(result)
	return d
}

func (d *document) addCalibration(result *calibrate.Result) {
	for _, warning := range result.Warnings {
		if !slices.Contains(d.Warnings, warning) {
			d.Warnings = append(d.Warnings, warning)
		}
	}
	for _, criterion := range result.Criteria {
		name := fmt.Sprintf("%s (task %s, variant %s)", criterion.Name, criterion.Task, criterion.Variant)
		d.addTable(buildJudgeTable(name, criterion))
		if criterion.LabelledCases == 0 {
			d.Lines = append(d.Lines, fmt.Sprintf("%s: no labels; pass rate %s", name, formatWithInterval(criterion.PassRate, formatPercent)))
			continue
		}
		d.addTable(buildConfusionTable(name, criterion.Confusion))
		d.addTable(buildDisagreementTable(name, criterion))
		d.Lines = append(d.Lines, fmt.Sprintf("%s: kappa %s on %d labelled cases; corrected pass rate %s",
			name, formatWithInterval(criterion.Kappa, formatCoefficient), criterion.LabelledCases, formatWithInterval(criterion.CorrectedPassRate, formatPercent)))
		d.addCalibrationPlots(name, criterion)
	}
}

func buildJudgeTable(name string, c calibrate.Criterion) table {
	t := table{Title: "Judge of " + name, Header: []string{"figure", "value", "95% interval", "meaning"}}
	for _, figure := range []struct {
		name     string
		estimate *stats.Estimate
		format   func(float64) string
		meaning  string
	}{
		{"accuracy", c.Accuracy, formatPercent, "verdicts that match the label"},
		{"Cohen's kappa", c.Kappa, formatCoefficient, "agreement beyond chance: 0 is none, 1 is perfect"},
		{"sensitivity", c.Sensitivity, formatPercent, "cases labelled pass that the judge passes"},
		{"specificity", c.Specificity, formatPercent, "cases labelled fail that the judge fails"},
		{"pass rate", c.PassRate, formatPercent, "by the judge alone"},
		{"corrected pass rate", c.CorrectedPassRate, formatPercent, "corrected for the judge's errors on the labels"},
		{"self-consistency", c.SelfConsistency, formatPercent, "repeated verdicts on one conversation that agree"},
		{"length bias", c.LengthBias, formatCoefficient, "above 0, it favors long answers more than the labels do"},
		{"first position", c.FirstPosition, formatPercent, "order-dependent verdicts that favor the first; 50% is no bias"},
	} {
		if figure.estimate != nil {
			value, interval := formatEstimate(figure.estimate, figure.format)
			t.addRow(figure.name, value, interval, figure.meaning)
		}
	}
	t.addNote("%d cases have a label, and %d have none.", c.LabelledCases, c.UnlabelledCases)
	return t
}

func buildConfusionTable(name string, confusion calibrate.Confusion) table {
	t := table{Title: "Confusion matrix of " + name, Header: []string{"label", "judge passed", "judge failed"}}
	t.addRow("pass", confusion.TruePass, confusion.FalseFail)
	t.addRow("fail", confusion.FalsePass, confusion.TrueFail)
	return t
}

func buildDisagreementTable(name string, criterion calibrate.Criterion) table {
	t := table{Title: "Disagreements of " + name, Header: []string{"case", "label", "judge", "judge's reason", "answer"}}
	for _, disagreement := range criterion.Disagreements[:min(len(criterion.Disagreements), maxListedRows)] {
		t.addRow(disagreement.Case, disagreement.Label, disagreement.Verdict, formatExcerpt(disagreement.Reason), formatExcerpt(disagreement.Output))
	}
	if totalCount := criterion.Confusion.FalsePass + criterion.Confusion.FalseFail; totalCount > len(t.Rows) {
		t.addNote("These are %d of %d. --format json lists up to %d, in full.", len(t.Rows), totalCount, calibrate.MaxDisagreements)
	}
	return t
}

func buildDriftDocument(result *drift.Result) document {
	d := document{Title: "Drift", Warnings: result.Warnings}
	summary := table{Title: "Stored and new verdicts", Header: []string{"criterion", "conversations", "errored", "differs from stored", "differs from itself", "p", "verdict"}}
	for _, c := range result.Criteria {
		changes := table{Title: "Reversed verdicts of " + c.Name, Header: []string{"case", "variant", "now", "reason"}}
		for _, change := range c.Changes[:min(len(c.Changes), maxListedRows)] {
			changes.addRow(change.Case, change.Variant, change.Outcome, formatExcerpt(change.Reason))
		}
		if c.Changed > len(changes.Rows) {
			changes.addNote("These are %d of %d.", len(changes.Rows), c.Changed)
		}
		d.addTable(changes)
		summary.addRow(c.Name, c.Conversations, c.Errored, formatWithInterval(c.Disagreement, formatPercent), formatWithInterval(c.SelfDisagreement, formatPercent), fmt.Sprintf("%.3g", c.P), c.Verdict)
		if c.Verdict == drift.Inconclusive && c.Errored == 0 {
			summary.addNote("%s: %d verdicts were reversed, which is too few to tell drift from noise; check more conversations.", c.Name, c.Changed)
		}
	}
	d.addTable(summary)
	d.Lines = []string{fmt.Sprintf("%s (%d judge calls, cost %s)", result.Verdict, result.Spend.Calls, formatCost(result.Spend))}
	return d
}
