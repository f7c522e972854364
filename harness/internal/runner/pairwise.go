package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/judge"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// A pairwise judge needs both variants' trials of one case and repeat, so one worker
// runs them as a group. Both get the verdict, each from its own side: the loser
// fails, and the paired comparison of pass rates is then a sign test of the wins.

type pairKey struct {
	task        string
	row, repeat int
}

// groupJobs yields the jobs that one worker runs: a pair in a task with a pairwise
// judge, and otherwise one. If only one trial of a pair is pending, the other is
// taken from earlierRun, which may be nil, and is logged again with the new verdict.
func groupJobs(plan *planner.Plan, jobs iter.Seq2[job, error], earlierRun *record.Run) iter.Seq2[[]job, error] {
	return func(yield func([]job, error) bool) {
		// Jobs arrive nearly in plan order, so few wait here at a time.
		waiting := map[pairKey]job{}
		for j, err := range jobs {
			if err != nil {
				yield(nil, err)
				return
			}
			group := []job{j}
			if j.Task.HasPairwiseJudge() {
				key := pairKey{j.Task.ID, j.RowNumber, j.repeat}
				other, isWaiting := waiting[key]
				if !isWaiting {
					waiting[key] = j
					continue
				}
				delete(waiting, key)
				group = append(group, other)
			}
			if !yield(group, nil) {
				return
			}
		}
		if len(waiting) > 0 {
			completePairs(plan, waiting, earlierRun)(yield)
		}
	}
}

func completePairs(plan *planner.Plan, waiting map[pairKey]job, earlierRun *record.Run) iter.Seq2[[]job, error] {
	return func(yield func([]job, error) bool) {
		for trial, err := range earlierRun.Trials() {
			if err != nil {
				yield(nil, err)
				return
			}
			key := pairKey{trial.Task, trial.Row, trial.Repeat}
			pending, isWaiting := waiting[key]
			if !isWaiting || pending.index == trial.Index {
				continue
			}
			delete(waiting, key)
			other := newGradingJob(plan, trial)
			other.retry = trial.Retry + 1
			if !yield([]job{pending, other}, nil) {
				return
			}
		}
		// The regraded run lacks the other trial of these, so they get an error.
		for _, j := range slices.SortedFunc(maps.Values(waiting), func(a, b job) int { return a.index - b.index }) {
			if !yield([]job{j}, nil) {
				return
			}
		}
	}
}

// runGroup runs the jobs of one worker. The returned records contain any error.
func (s *session) runGroup(ctx context.Context, jobs []job) []*record.Trial {
	slices.SortFunc(jobs, func(a, b job) int { return a.index - b.index })
	trials := make([]*trial, len(jobs))
	for i, j := range jobs {
		trials[i] = s.newTrial(j)
		trials[i].obtainConversation(ctx)
	}
	for _, c := range jobs[0].Task.EnabledCriteria {
		if c.Type == suite.PairwiseJudge {
			gradePair(ctx, c, trials)
		}
	}
	records := make([]*record.Trial, len(trials))
	for i, t := range trials {
		records[i] = t.finish(ctx)
	}
	return records
}

// gradePair adds the criterion's result to the pairwiseResults of each trial.
func gradePair(ctx context.Context, c *planner.Criterion, pair []*trial) {
	var reused []record.Result
	for _, t := range pair {
		if result, isReusable := t.findReusableResult(c); isReusable {
			reused = append(reused, t.rescoreResult(c, result))
		}
	}
	if len(reused) == 2 {
		for i, t := range pair {
			t.pairwiseResults = append(t.pairwiseResults, reused[i])
		}
		return
	}
	verdicts, reason, err := comparePair(ctx, c, pair)
	for i, t := range pair {
		result := record.Result{Name: c.Name, Type: string(c.Type), Weight: *c.Weight}
		if err != nil {
			setFailure(&result, classifyError(ctx, judgeComponent, err), t.plan.Routes.Redact(err.Error()))
		} else {
			scores := map[record.Preference]float64{record.Win: 1, record.Tie: 0.5, record.Loss: 0}
			preference := verdicts[i].Preference
			result.Pairwise = &verdicts[i]
			result = applyThreshold(c, result, criterion.Verdict{Score: scores[preference], Reason: t.plan.Routes.Redact(string(preference) + ": " + reason)})
		}
		t.pairwiseResults = append(t.pairwiseResults, result)
	}
}

// comparePair returns each trial's verdict. A trial whose subject failed loses with no judge.
func comparePair(ctx context.Context, c *planner.Criterion, pair []*trial) (verdicts [2]record.PairwiseVerdict, reason string, err error) {
	if len(pair) < 2 {
		return verdicts, "", errors.New("the other variant's trial is missing")
	}
	for _, t := range pair {
		if t.Error != "" && t.FailureReason.Outcome() != record.Failed {
			return verdicts, "", fmt.Errorf("the variant %s has no conversation to compare", t.Variant)
		}
	}
	preference := record.Tie
	switch first, second := pair[0], pair[1]; {
	case first.Error == "" && second.Error == "":
		return callPairwiseJudge(ctx, c, [2]*trial{first, second})
	case first.Error == "":
		preference, reason = record.Win, "the subject failed in the variant "+second.Variant
	case second.Error == "":
		preference, reason = record.Loss, "the subject failed in the variant "+first.Variant
	default:
		reason = "the subject failed in both variants"
	}
	return [2]record.PairwiseVerdict{{Preference: preference}, {Preference: preference.Invert()}}, reason, nil
}

// callPairwiseJudge asks one judge in both orders. Each trial records the call that shows it first.
func callPairwiseJudge(ctx context.Context, c *planner.Criterion, pair [2]*trial) (verdicts [2]record.PairwiseVerdict, reason string, err error) {
	longer := slices.MaxFunc(pair[:], func(a, b *trial) int { return cmp.Compare(chat.Length(a.Transcript), chat.Length(b.Transcript)) })
	evaluator, err := longer.selectJudge(ctx, c, longer.workspace)
	if err != nil {
		return verdicts, "", err
	}
	renderer := longer.plan.NewRenderer(longer.job.Case)
	question := c.Bind(renderer).Judgment.Question
	if err := renderer.Err(); err != nil {
		return verdicts, "", err
	}
	var comparisons [2]judge.Comparison
	for i, t := range pair {
		var call record.Call
		comparisons[i], call, err = judge.AskPairwise(ctx, evaluator.Route, t.addEvidence(question), pair[1-i].addEvidence(question))
		if err := t.recordJudgeCall(c, evaluator, call, err); err != nil {
			return verdicts, "", err
		}
	}
	for i := range pair {
		verdicts[i] = record.PairwiseVerdict{Preference: record.Tie, WhenFirst: comparisons[i].Preference, WhenSecond: comparisons[1-i].Preference.Invert()}
		if verdicts[i].WhenFirst == verdicts[i].WhenSecond {
			verdicts[i].Preference = verdicts[i].WhenFirst
		}
	}
	return verdicts, fmt.Sprintf("with %s first: %s With %s first: %s", pair[0].Variant, comparisons[0].Reason, pair[1].Variant, comparisons[1].Reason), nil
}
