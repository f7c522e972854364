// Package drift detects a judge that changed behind an unchanged name, by asking it
// again about the conversations of a stored run.
//
// Each conversation is judged twice more. If the judge is unchanged, the three
// verdicts are exchangeable: where one differs from the other two, it is the stored
// one a third of the time. An exact binomial test decides whether it is more often.
package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
	"github.com/evalvet/evalvet/harness/suite"
)

// Verdict is the conclusion about a judge.
type Verdict string

// The verdicts.
const (
	Stable  Verdict = "no drift"
	Drifted Verdict = "drift"
	// Inconclusive means that judge calls failed, or that too few verdicts changed to test.
	Inconclusive Verdict = "inconclusive"
)

// A Result has an entry for each name of a judged criterion, across tasks.
type Result struct {
	// Verdict is the worst of the criteria's.
	Verdict  Verdict     `json:"verdict"`
	Criteria []Criterion `json:"criteria"`
	Warnings []string    `json:"warnings,omitempty"`
	// Spend is that of the new judge calls.
	Spend record.Spend `json:"spend"`
}

// A Criterion compares the stored verdicts of one criterion with two new ones.
type Criterion struct {
	Name string `json:"name"`
	// Conversations counts those with all three verdicts, and Errored those that lack a new one.
	Conversations int `json:"conversations"`
	Errored       int `json:"errored"`
	// Changed counts the conversations in which both new verdicts differ from the stored
	// one, and Inconsistent those in which they differ from each other.
	Changed      int `json:"changed"`
	Inconsistent int `json:"inconsistent"`
	// Disagreement is the rate at which a new verdict differs from the stored one, and
	// SelfDisagreement that at which it differs from the other new one.
	Disagreement     *stats.Estimate `json:"disagreement"`
	SelfDisagreement *stats.Estimate `json:"self_disagreement"`
	// P is one-sided, and adjusted for the number of criteria by Bonferroni's method.
	P       float64 `json:"p_value"`
	Verdict Verdict `json:"verdict"`
	// Changes lists the first [MaxChanges] of the Changed conversations.
	Changes []Change `json:"changes"`
}

// MaxChanges is the most that a [Criterion] lists.
const MaxChanges = 100

// A Change is a conversation whose verdict was reversed both times.
type Change struct {
	Case    string `json:"case"`
	Variant string `json:"variant"`
	// Outcome and Reason are those of a new verdict.
	Outcome record.Outcome `json:"outcome"`
	Reason  string         `json:"reason"`

	index int
}

// Check asks the judges of s about the conversations of run, and stores nothing.
// Of options.Select, only Sample and Seed apply. If judging stops early, the error
// is a [*harness.Stopped].
func Check(ctx context.Context, run *record.Run, s *suite.Suite, options harness.Options) (result *Result, err error) {
	if run.Routes[record.Judge].Used() == nil {
		return nil, fmt.Errorf("%s has no judged criterion", run.Dir)
	}
	if !run.Complete {
		return nil, fmt.Errorf("%s is unfinished, with %d of %d trials: resume it first", run.Dir, run.Counts.Total(), run.Plan.Trials)
	}
	directory, err := os.MkdirTemp("", "evalrun-drift-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(directory)) }()
	if options.Select.Sample != 0 {
		run, err = sampleRun(run, options.Select, filepath.Join(directory, "sample"))
		if err != nil {
			return nil, err
		}
	}
	// With the stored cases, a corrected reference cannot be mistaken for drift.
	options.Select, options.KeepStoredCases, options.ReuseVerdicts = harness.Selection{}, true, false
	plan, err := harness.NewRegrade(ctx, run, s, options)
	if err != nil {
		return nil, err
	}
	runs := [3]*record.Run{run}
	for i, name := range []string{"first", "second"} {
		runs[i+1], err = plan.Run(ctx, filepath.Join(directory, name), harness.RunOptions{})
		if err != nil {
			return nil, err
		}
	}
	return compareRuns(runs)
}

// verdicts holds a criterion's stored verdict on one trial, then the two new ones.
type verdicts [3]verdict

type verdict int8

const (
	absent verdict = iota
	passed
	failed
	errored
)

func compareRuns(runs [3]*record.Run) (*Result, error) {
	// The slices are indexed by [record.Trial.Index].
	byCriterion := map[string][]verdicts{}
	changes := map[string][]Change{}
	unchecked := map[string]bool{}
	for runIndex, run := range runs {
		for trial, err := range run.Trials() {
			if err != nil {
				return nil, err
			}
			for _, result := range trial.Criteria {
				if !isRepeatable(run, trial, result) {
					unchecked[result.Name] = unchecked[result.Name] || result.Type == string(suite.LLMJudge) || result.Type == string(suite.AgentJudge)
					continue
				}
				if byCriterion[result.Name] == nil {
					byCriterion[result.Name] = make([]verdicts, run.Plan.TotalTrials)
				}
				three := &byCriterion[result.Name][trial.Index]
				three[runIndex] = toVerdict(result.Outcome)
				if three.isChanged() {
					changes[result.Name] = insertChange(changes[result.Name], Change{trial.Name(), trial.Variant, result.Outcome, result.Reason, trial.Index})
				}
			}
		}
	}
	result := &Result{Warnings: listWarnings(runs, unchecked), Spend: record.SpendByRole{"first": runs[1].Spend.Total(), "second": runs[2].Spend.Total()}.Total()}
	for _, name := range slices.Sorted(maps.Keys(byCriterion)) {
		criterion := countVerdicts(byCriterion[name])
		criterion.Name, criterion.Changes = name, append([]Change{}, changes[name]...)
		if criterion.Conversations+criterion.Errored > 0 {
			result.Criteria = append(result.Criteria, criterion)
		} else {
			result.Warnings = append(result.Warnings, name+" was not checked: it has no verdict in the stored run, or the suite lacks it")
		}
	}
	if len(result.Criteria) == 0 {
		return nil, fmt.Errorf("no stored verdict could be requested again: %s", strings.Join(result.Warnings, "; "))
	}
	result.decide()
	return result, nil
}

// isRepeatable takes a pairwise verdict from one of its two trials, since both hold it.
func isRepeatable(run *record.Run, trial *record.Trial, result record.Result) bool {
	if result.Type == string(suite.PairwiseJudge) {
		return trial.Variant == run.Plan.Variants[0] && (result.Pairwise == nil || result.Pairwise.WhenFirst != "")
	}
	return run.DependsOnConversationOnly(trial.Task, result)
}

func toVerdict(outcome record.Outcome) verdict {
	switch outcome {
	case record.Passed:
		return passed
	case record.Failed:
		return failed
	}
	return errored
}

func (v verdict) isScored() bool { return v == passed || v == failed }

func (v verdicts) isChanged() bool {
	return v[0].isScored() && v[1].isScored() && v[1] == v[2] && v[0] != v[1]
}

func insertChange(changes []Change, change Change) []Change {
	position, _ := slices.BinarySearchFunc(changes, change, func(a, b Change) int { return cmp.Compare(a.index, b.index) })
	return slices.Insert(changes, position, change)[:min(len(changes)+1, MaxChanges)]
}

func countVerdicts(all []verdicts) Criterion {
	var c Criterion
	for _, three := range all {
		switch {
		case !three[0].isScored() || three[1] == absent:
			continue
		case !three[1].isScored() || !three[2].isScored():
			c.Errored++
			continue
		case three.isChanged():
			c.Changed++
		case three[1] != three[2]:
			c.Inconsistent++
		}
		c.Conversations++
	}
	c.Disagreement = stats.Proportion(float64(c.Changed)+float64(c.Inconsistent)/2, float64(c.Conversations))
	c.SelfDisagreement = stats.Proportion(c.Inconsistent, c.Conversations)
	return c
}

func (r *Result) decide() {
	severities := []Verdict{Stable, Inconclusive, Drifted}
	r.Verdict = Stable
	for i := range r.Criteria {
		c := &r.Criteria[i]
		c.P = min(1, float64(len(r.Criteria))*stats.BinomialTail(c.Changed, c.Changed+c.Inconsistent, 1.0/3))
		switch {
		case c.P < stats.Alpha:
			c.Verdict = Drifted
		// Changed verdicts from a judge that never contradicts itself are no evidence of stability.
		case c.Errored > 0 || c.Changed > 0 && c.Inconsistent == 0:
			c.Verdict = Inconclusive
		default:
			c.Verdict = Stable
		}
		r.Verdict = severities[max(slices.Index(severities, r.Verdict), slices.Index(severities, c.Verdict))]
	}
}

func listWarnings(runs [3]*record.Run, unchecked map[string]bool) []string {
	stored, current := runs[0], runs[1]
	var warnings []string
	for _, difference := range stored.Instrument.Shared(current.Instrument).Differences(current.Instrument.Shared(stored.Instrument)) {
		warnings = append(warnings, "the suite differs from the stored run's: "+difference)
	}
	for _, before := range stored.Served {
		for _, after := range current.Served {
			if before.Role == record.Judge && before.Request == after.Request && !slices.Equal(before.Served, after.Served) {
				warnings = append(warnings, fmt.Sprintf("the judge %s was served by %s, and is now served by %s", before.Model, strings.Join(before.Served, " and "), strings.Join(after.Served, " and ")))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unchecked)) {
		if unchecked[name] {
			warnings = append(warnings, name+" was not checked: its judge reads the workspace, which is not stored")
		}
	}
	return warnings
}
