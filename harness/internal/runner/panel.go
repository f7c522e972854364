package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/judge"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/record"
)

// callPanel asks each judge of the criterion's panel. The score is the median, which
// reaches any threshold exactly if a majority does. If one judge fails the criterion
// has no verdict, since the remaining judges would be another instrument.
func (t *trial) callPanel(ctx context.Context, c *planner.Criterion, question judge.Question) (criterion.Verdict, error) {
	var votes []record.Vote
	for _, evaluator := range c.PanelJudges {
		verdict, call, err := judge.Ask(ctx, evaluator.Route, question)
		if err := t.recordJudgeCall(c, evaluator, call, err); err != nil {
			return criterion.Verdict{}, err
		}
		votes = append(votes, record.Vote{Model: call.Model, Score: verdict.Score, Reason: t.plan.Routes.Redact(verdict.Reason)})
	}
	median := slices.SortedStableFunc(slices.Values(votes), func(a, b record.Vote) int { return cmp.Compare(a.Score, b.Score) })[len(votes)/2]
	reason := fmt.Sprintf("the median of %d judges is %s: %s", len(votes), median.Model, median.Reason)
	return criterion.Verdict{Score: median.Score, Reason: reason, Panel: &record.PanelVerdict{Votes: votes}}, nil
}

// decideVotes returns a copy of panel, which may be nil, with each vote's outcome at threshold.
func decideVotes(panel *record.PanelVerdict, threshold float64) *record.PanelVerdict {
	if panel == nil {
		return nil
	}
	votes := slices.Clone(panel.Votes)
	for i := range votes {
		votes[i].Outcome = toOutcome(votes[i].Score >= threshold)
	}
	return &record.PanelVerdict{Votes: votes}
}
