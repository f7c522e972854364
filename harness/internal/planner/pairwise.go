package planner

import (
	"slices"

	"github.com/evalvet/evalvet/harness/suite"
)

// HasPairwiseJudge reports whether the trials of the task's two variants are graded together.
func (t *Task) HasPairwiseJudge() bool {
	return slices.ContainsFunc(t.EnabledCriteria, func(c *Criterion) bool { return c.Type == suite.PairwiseJudge })
}

// checkPairing rejects a pairwise judge in a task whose trials do not form pairs.
func (b *builder) checkPairing(task *Task, c *Criterion) {
	variantCount := len(task.Variants)
	if b.SourceRun != nil {
		variantCount = len(b.SourceRun.Plan.Variants)
	}
	switch {
	case variantCount != 2:
		b.addProblem(c.key, "pairwise_judge needs exactly 2 variants, not %d", variantCount)
	case b.SourceRun != nil:
	case *task.Variants[0].Repeats != *task.Variants[1].Repeats:
		b.addProblem(c.key, "pairwise_judge needs the same repeats in both variants")
	case task.Simulation != nil && task.Simulation.StopWhenPassed:
		b.addProblem(c.key, "pairwise_judge compares finished dialogs, so it cannot be used with stop_when_passed")
	}
}
