package report

import (
	"maps"
	"slices"

	"github.com/evalvet/evalvet/harness/record"
)

// forEachCriterion visits the entries that getEntries returns for each task, in the order of the plan.
func forEachCriterion[T any](run *record.Run, getEntries func(record.TaskSummary) map[string]T, visit func(variant, task, name string, entry T)) {
	for _, variant := range run.Variants {
		for _, task := range variant.Tasks {
			entries := getEntries(task)
			for _, name := range slices.Sorted(maps.Keys(entries)) {
				visit(variant.ID, task.ID, name, entries[name])
			}
		}
	}
}

func buildCriterionTable(run *record.Run) table {
	t := table{Title: "Criteria", Header: []string{"variant", "task", "criterion", "passed", "failed", "errored"}}
	getCounts := func(task record.TaskSummary) map[string]record.Counts { return task.Criteria }
	forEachCriterion(run, getCounts, func(variant, task, name string, counts record.Counts) {
		t.addRow(variant, task, name, counts.Passed, counts.Failed, counts.Errored)
	})
	return t
}

func buildClassTable(run *record.Run) table {
	t := table{Title: "Classes", Header: []string{"variant", "task", "criterion", "class", "expected", "predicted", "precision", "recall", "F1"}}
	getClassifications := func(task record.TaskSummary) map[string]record.Classification { return task.Classifications }
	forEachCriterion(run, getClassifications, func(variant, task, name string, classification record.Classification) {
		for _, class := range classification.Classes {
			t.addRow(variant, task, name, class.Label, class.Expected, class.Predicted, formatPercent(class.Precision), formatPercent(class.Recall), formatCoefficient(class.F1))
		}
		t.addNote("%s, %s, %s: accuracy %s, macro F1 %s", variant, task, name, formatPercent(classification.Accuracy), formatCoefficient(classification.MacroF1))
	})
	return t
}

func buildPanelTable(run *record.Run) table {
	t := table{Title: "Panels", Header: []string{"variant", "task", "criterion", "judge", "votes to pass", "outvoted"}}
	getPanels := func(task record.TaskSummary) map[string]record.PanelAgreement { return task.Panels }
	forEachCriterion(run, getPanels, func(variant, task, name string, panel record.PanelAgreement) {
		for _, judge := range panel.Judges {
			t.addRow(variant, task, name, judge.Model, judge.Passed, judge.Outvoted)
		}
		kappa := notAvailable
		if panel.Kappa != nil {
			kappa = formatCoefficient(*panel.Kappa)
		}
		t.addNote("%s, %s, %s: unanimous in %s, Fleiss' kappa %s", variant, task, name, formatWithInterval(panel.Unanimous, formatPercent), kappa)
	})
	return t
}

func buildWinRateTable(run *record.Run) table {
	t := table{Title: "Pairwise judge", Header: []string{"variant", "task", "criterion", "wins", "ties", "losses", "win rate", "95% interval", "same in both orders"}}
	getWinRates := func(task record.TaskSummary) map[string]record.WinRate { return task.WinRates }
	forEachCriterion(run, getWinRates, func(variant, task, name string, winRate record.WinRate) {
		rate, interval := formatEstimate(winRate.Rate, formatPercent)
		consistency, _ := formatEstimate(winRate.OrderConsistency, formatPercent)
		t.addRow(variant, task, name, winRate.Wins, winRate.Ties, winRate.Losses, rate, interval, consistency)
	})
	t.addNote("A win must hold in both orders, and a tie counts as half a win.")
	return t
}
