// Package calibrate measures a run's judges against reference labels in its
// dataset, and corrects the pass rate for their errors. It calls no model.
package calibrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
	"github.com/evalvet/evalvet/harness/suite"
)

// Options select what is calibrated.
type Options struct {
	// LabelColumn names the dataset's column of reference labels. Without one, only
	// the figures that need no labels are computed.
	LabelColumn string
	// Variant is the one whose answers were labelled. It is required if there are
	// labels and several variants.
	Variant string
	// Criterion, if set, selects the judged criteria of this name.
	Criterion string
}

// A Result has an entry for each judged criterion of each task and variant.
type Result struct {
	Criteria []Criterion `json:"criteria"`
	// Unfinished is set if the run still has trials to do.
	Unfinished bool     `json:"unfinished"`
	Warnings   []string `json:"warnings,omitempty"`
}

// A Criterion holds the figures of one judged criterion. The case is the unit of
// every interval. A figure is nil if the data do not define it.
type Criterion struct {
	Name    string `json:"name"`
	Task    string `json:"task"`
	Variant string `json:"variant"`
	// The counts of cases cover those with a verdict. Errored counts the trials without one.
	LabelledCases   int `json:"labelled_cases"`
	UnlabelledCases int `json:"unlabelled_cases"`
	Errored         int `json:"errored"`

	Confusion   Confusion       `json:"confusion"`
	Accuracy    *stats.Estimate `json:"accuracy"`
	Kappa       *stats.Estimate `json:"kappa"`
	Sensitivity *stats.Estimate `json:"sensitivity"`
	Specificity *stats.Estimate `json:"specificity"`

	// PassRate takes the judge's verdicts as true. CorrectedPassRate estimates the rate
	// that the labels would give, if the labelled cases are a random sample.
	PassRate          *stats.Estimate `json:"pass_rate"`
	CorrectedPassRate *stats.Estimate `json:"corrected_pass_rate"`

	// SelfConsistency is the probability that two verdicts on one conversation agree.
	SelfConsistency *stats.Estimate `json:"self_consistency"`
	// LengthBias is the correlation of the answers' log length with the judge's error.
	// It is positive if the judge is more lenient with long answers than the labels are.
	LengthBias *stats.Estimate `json:"length_bias"`
	// FirstPosition is that of [record.WinRate], for a pairwise judge.
	FirstPosition *stats.Estimate `json:"first_position"`

	ScoreBins []ScoreBin `json:"score_bins"`
	// Disagreements lists the first [MaxDisagreements] in the order of the plan.
	Disagreements []Disagreement `json:"disagreements"`
}

// A Confusion counts the verdicts on labelled cases. A false pass is labelled fail.
type Confusion struct {
	TruePass  int `json:"true_pass"`
	FalsePass int `json:"false_pass"`
	FalseFail int `json:"false_fail"`
	TrueFail  int `json:"true_fail"`
}

// A ScoreBin covers the labelled cases whose mean score rounds to one tenth.
type ScoreBin struct {
	Score float64 `json:"score"`
	Cases int     `json:"cases"`
	// LabelledPass is the fraction of them that are labelled pass.
	LabelledPass *stats.Estimate `json:"labelled_pass"`
}

// MaxDisagreements is the most that a [Criterion] lists.
const MaxDisagreements = 100

// A Disagreement is a verdict that differs from its case's label.
type Disagreement struct {
	Case    string         `json:"case"`
	Repeat  int            `json:"repeat"`
	Label   record.Outcome `json:"label"`
	Verdict record.Outcome `json:"verdict"`
	Reason  string         `json:"reason"`
	Output  string         `json:"output"`

	index int
}

// Run calibrates the judged criteria of a stored run. It returns an error if there
// is none, if a label is invalid, or if no judged case has a label.
func Run(run *record.Run, options Options) (*Result, error) {
	if err := options.validate(run); err != nil {
		return nil, err
	}
	tasks := map[taskKey]*taskTotals{}
	for _, variant := range run.Plan.Variants {
		for _, task := range run.Plan.Tasks {
			if options.Variant == "" || options.Variant == variant {
				tasks[taskKey{variant, task.ID}] = newTaskTotals(task.Rows)
			}
		}
	}
	for trial, err := range run.Trials() {
		if err != nil {
			return nil, err
		}
		task := tasks[taskKey{trial.Variant, trial.Task}]
		if task == nil {
			continue
		}
		if err := task.addTrial(run, trial, options); err != nil {
			return nil, err
		}
	}
	result := &Result{Unfinished: !run.Complete, Warnings: slices.Clone(run.Warnings)}
	for _, variant := range run.Variants {
		for _, summary := range variant.Tasks {
			if task := tasks[taskKey{variant.ID, summary.ID}]; task != nil {
				result.addTask(task, variant.ID, summary)
			}
		}
	}
	return result, result.validate(run, options)
}

type taskKey struct{ variant, task string }

func (o Options) validate(run *record.Run) error {
	variants := run.Plan.Variants
	hasLabelColumn := slices.ContainsFunc(run.Plan.Tasks, func(task record.Task) bool { return run.HasColumn(task.ID, o.LabelColumn) })
	switch {
	case o.Variant != "" && !slices.Contains(variants, o.Variant):
		return fmt.Errorf("%s has no variant %q; it has %s", run.Dir, o.Variant, strings.Join(variants, ", "))
	case o.LabelColumn == "":
	case !hasLabelColumn:
		return fmt.Errorf("no case of %s has the column %q; if you added it to the dataset after the run, regrade the run with --reuse", run.Dir, o.LabelColumn)
	case o.Variant == "" && len(variants) > 1:
		return fmt.Errorf("a label describes the answer of one variant: select it with --variant, from %s", strings.Join(variants, ", "))
	}
	return nil
}

func (r *Result) validate(run *record.Run, options Options) error {
	hasLabels := slices.ContainsFunc(r.Criteria, func(c Criterion) bool { return c.LabelledCases > 0 })
	switch {
	case len(r.Criteria) == 0 && options.Criterion != "":
		return fmt.Errorf("%s has no judged criterion named %q", run.Dir, options.Criterion)
	case len(r.Criteria) == 0:
		return fmt.Errorf("%s has no judged criterion", run.Dir)
	case options.LabelColumn != "" && !hasLabels:
		return fmt.Errorf("no case of %s has both a judge's verdict and a label in the column %q", run.Dir, options.LabelColumn)
	}
	return nil
}

func (r *Result) addTask(task *taskTotals, variant string, summary record.TaskSummary) {
	for _, name := range slices.Sorted(maps.Keys(task.criteria)) {
		criterion, warnings := task.summarize(task.criteria[name])
		criterion.Name, criterion.Task, criterion.Variant = name, summary.ID, variant
		criterion.FirstPosition = summary.WinRates[name].FirstPosition
		r.Criteria = append(r.Criteria, criterion)
		for _, warning := range warnings {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s of the task %s: %s", name, summary.ID, warning))
		}
	}
}

func isJudged(result record.Result) bool {
	return suite.Criterion{Type: suite.CriterionType(result.Type)}.Judged()
}

// CheckKappa returns [record.Failed] if the kappa of a labelled criterion is below
// minimum. Otherwise it returns [record.Errored] if a kappa is undefined or verdicts
// are missing, and else [record.Passed]. Each reason explains one such criterion.
func (r *Result) CheckKappa(minimum float64) (outcome record.Outcome, reasons []string) {
	var failures, errs []string
	if r.Unfinished {
		errs = append(errs, "the run is unfinished")
	}
	for _, c := range r.Criteria {
		name := c.Name + " of the task " + c.Task
		switch {
		case c.Kappa != nil && c.Kappa.Value < minimum:
			failures = append(failures, fmt.Sprintf("%s has a kappa of %.3f, below the minimum of %v", name, c.Kappa.Value, minimum))
		case c.Errored > 0:
			errs = append(errs, fmt.Sprintf("%s has no verdict in %d trials", name, c.Errored))
		case c.Kappa == nil && c.LabelledCases > 0:
			errs = append(errs, name+" has no kappa: label cases of both kinds")
		}
	}
	switch {
	case len(failures) > 0:
		return record.Failed, append(failures, errs...)
	case len(errs) > 0:
		return record.Errored, errs
	}
	return record.Passed, nil
}
