package runner

import (
	"cmp"
	"context"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
	"github.com/evalvet/evalvet/harness/suite"
)

// gradeCriteria grades the criteria in order. An error affects only the result of its criterion.
func (t *trial) gradeCriteria(ctx context.Context, space *workspace.Workspace) []record.Result {
	var results []record.Result
	for _, c := range t.job.Task.EnabledCriteria {
		result, isReusable := t.findReusableResult(c)
		if c.Type == suite.PairwiseJudge {
			result, t.pairwiseResults = t.pairwiseResults[0], t.pairwiseResults[1:]
		} else if isReusable {
			result = t.rescoreResult(c, result)
		} else {
			result = t.gradeCriterion(ctx, c, space)
		}
		results = append(results, result)
	}
	return results
}

func (t *trial) gradeCriterion(ctx context.Context, c *planner.Criterion, space *workspace.Workspace) record.Result {
	result := record.Result{Name: c.Name, Type: string(c.Type), Weight: *c.Weight}
	verdict, err := t.computeVerdict(ctx, c, space)
	if err != nil {
		source := criterionComponent
		if c.Judged() {
			source = judgeComponent
		}
		setFailure(&result, classifyError(ctx, source, err), t.plan.Routes.Redact(err.Error()))
		return result
	}
	verdict.Reason = t.plan.Routes.Redact(verdict.Reason)
	result.Expected, result.Predicted, result.Panel = verdict.Expected, verdict.Predicted, verdict.Panel
	return applyThreshold(c, result, verdict)
}

const negatedPrefix = "negated: "

// applyThreshold completes result from the verdict, with the criterion's threshold and negation.
func applyThreshold(c *planner.Criterion, result record.Result, verdict criterion.Verdict) record.Result {
	isPassed := verdict.Score >= *c.Threshold
	result.Panel = decideVotes(result.Panel, *c.Threshold)
	if c.Negate {
		isPassed, verdict.Score, verdict.Reason = !isPassed, stats.Round(1-verdict.Score), negatedPrefix+verdict.Reason
	}
	result.Outcome, result.Score, result.Reason = toOutcome(isPassed), &verdict.Score, verdict.Reason
	result.FailureReason = ""
	if !isPassed {
		result.FailureReason = record.CriteriaNotMet
	}
	return result
}

// rescoreResult applies the criterion's current weight, threshold and negation to a result of the source run.
func (t *trial) rescoreResult(c *planner.Criterion, result record.Result) record.Result {
	result.Weight = *c.Weight
	hasVerdict := result.Score != nil && (result.FailureReason == "" || result.FailureReason == record.CriteriaNotMet)
	if t.job.retry > 0 || !hasVerdict {
		return result
	}
	verdict := criterion.Verdict{Score: *result.Score, Reason: result.Reason}
	if c.WasNegated {
		verdict.Score, verdict.Reason = stats.Round(1-verdict.Score), strings.TrimPrefix(verdict.Reason, negatedPrefix)
	}
	return applyThreshold(c, result, verdict)
}

func (t *trial) computeVerdict(ctx context.Context, c *planner.Criterion, space *workspace.Workspace) (criterion.Verdict, error) {
	renderer := t.plan.NewRenderer(t.job.Case)
	bound := c.Bind(renderer)
	if err := cmp.Or(c.CheckFilesUnchanged(bound.Files), renderer.Err()); err != nil {
		return criterion.Verdict{}, err
	}
	verdict, err := t.runCriterion(ctx, c, bound, space)
	if c.Runs() {
		// Another trial's command may have changed the grader in the meantime.
		err = cmp.Or(c.CheckFilesUnchanged(bound.Files), err)
	}
	return verdict, err
}

func (t *trial) runCriterion(ctx context.Context, c *planner.Criterion, bound planner.BoundCriterion, space *workspace.Workspace) (criterion.Verdict, error) {
	switch {
	case bound.Judgment != nil:
		return t.callJudge(ctx, c, *bound.Judgment, space)
	case bound.CustomSpec != nil:
		return t.callbacks.RunCriterion(ctx, *bound.CustomSpec, t.exportState(space))
	}
	evidence := criterion.Evidence{Transcript: t.Transcript, Workspace: space}
	if c.State.IsSet() {
		state, err := t.getState(c, bound.State, space)
		if err != nil {
			return criterion.Verdict{}, err
		}
		evidence.Transcript = []chat.Message{{Role: chat.Assistant, Content: state}}
	}
	return bound.Check(ctx, evidence)
}

// computeOutcome returns the outcome and the weighted mean score. A trial is
// errored unless every criterion has a score.
func computeOutcome(task *planner.Task, results []record.Result) (record.Outcome, *float64) {
	var weightedSum, totalWeight float64
	allPassed := true
	for _, result := range results {
		if result.Score == nil {
			return record.Errored, nil
		}
		weightedSum += result.Weight * *result.Score
		totalWeight += result.Weight
		allPassed = allPassed && (result.Outcome == record.Passed || result.Weight == 0)
	}
	if totalWeight == 0 {
		return record.Errored, nil
	}
	score := stats.Round(weightedSum / totalWeight)
	if task.Threshold != nil {
		return toOutcome(score >= *task.Threshold), &score
	}
	return toOutcome(allPassed), &score
}

func toOutcome(isPassed bool) record.Outcome {
	if isPassed {
		return record.Passed
	}
	return record.Failed
}
