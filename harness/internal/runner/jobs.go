package runner

import (
	"iter"
	"slices"

	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/record"
)

// A job is a pending trial.
type job struct {
	planner.Case
	variantID            string
	index, repeat, retry int
	// storedTrial, if set, supplies the transcript, and the job only grades it.
	storedTrial *record.Trial
}

func listCaseJobs(c planner.Case) iter.Seq2[job, error] {
	return func(yield func(job, error) bool) {
		index := c.FirstTrialIndex
		for _, variant := range c.Task.Variants {
			for repeat := range *variant.Repeats {
				if !yield(job{Case: c, variantID: variant.Variant, index: index, repeat: repeat + 1}, nil) {
					return
				}
				index++
			}
		}
	}
}

// listPendingJobs yields the planned trials that earlierRun lacks and then, if
// retryErrored is set, its errored trials.
func listPendingJobs(plan *planner.Plan, earlierRun *record.Run, retryErrored bool) iter.Seq2[job, error] {
	plannedJobs := listPlannedJobs(plan)
	if plan.SourceRun != nil {
		plannedJobs = listRegradeJobs(plan)
	}
	return func(yield func(job, error) bool) {
		for j, err := range plannedJobs {
			isPending := err != nil || !earlierRun.Has(j.index)
			if isPending && !yield(j, err) {
				return
			}
		}
		if !retryErrored {
			return
		}
		for trial, err := range earlierRun.Trials() {
			if err != nil {
				yield(job{}, err)
				return
			}
			if j, isRetryable := newRetryJob(plan, trial); isRetryable && !yield(j, nil) {
				return
			}
		}
	}
}

func listPlannedJobs(plan *planner.Plan) iter.Seq2[job, error] {
	return func(yield func(job, error) bool) {
		for c, err := range plan.Cases() {
			if err != nil {
				yield(job{}, err)
				return
			}
			for j := range listCaseJobs(c) {
				if !yield(j, nil) {
					return
				}
			}
		}
	}
}

func listRegradeJobs(plan *planner.Plan) iter.Seq2[job, error] {
	isVersion1 := planner.IsVersion1(plan.SourceRun)
	return func(yield func(job, error) bool) {
		for trial, err := range plan.SourceRun.Trials() {
			if err != nil {
				yield(job{}, err)
				return
			}
			if isVersion1 {
				migrateVersion1Trial(trial)
			}
			if !yield(newGradingJob(plan, trial), nil) {
				return
			}
		}
	}
}

// newRetryJob returns the smallest job that can fix an errored trial: grading
// alone, unless the conversation failed or an errored criterion needs the workspace.
func newRetryJob(plan *planner.Plan, trial *record.Trial) (j job, isRetryable bool) {
	if trial.Outcome != record.Errored {
		return job{}, false
	}
	j = newGradingJob(plan, trial)
	j.retry = trial.Retry + 1
	needsWorkspace := slices.ContainsFunc(j.Task.EnabledCriteria, func(c *planner.Criterion) bool {
		result, _ := findResult(trial, c)
		return c.UsesWorkspace && result.Outcome == record.Errored
	})
	canRecreateWorkspace := plan.SourceRun != nil && !j.Task.HasLostWorkspace
	if trial.Error != "" || needsWorkspace && !canRecreateWorkspace {
		j.storedTrial = nil
	}
	return j, j.storedTrial != nil || plan.SourceRun == nil
}

func newGradingJob(plan *planner.Plan, trial *record.Trial) job {
	return job{Case: plan.RestoreCase(trial), variantID: trial.Variant, index: trial.Index, repeat: trial.Repeat, storedTrial: trial}
}

func findResult(trial *record.Trial, c *planner.Criterion) (record.Result, bool) {
	index := slices.IndexFunc(trial.Criteria, func(result record.Result) bool { return result.Name == c.Name })
	if index < 0 {
		return record.Result{}, false
	}
	return trial.Criteria[index], true
}
