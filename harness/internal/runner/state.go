package runner

import (
	"context"
	"fmt"

	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/workspace"
)

// readToolStates calls the tool of each criterion that grades one's result. It
// runs before grading, because the servers stop when the conversation ends.
func (t *trial) readToolStates(ctx context.Context) error {
	for _, c := range t.job.Task.EnabledCriteria {
		if c.State.Tool == "" {
			continue
		}
		state := c.BindState(t.plan.NewRenderer(t.job.Case)) // grading reports a template's error
		text, err := t.toolbox.ReadState(ctx, c.State.Tool, state.Arguments)
		if err != nil {
			return wrapError(toolComponent, fmt.Sprintf("reading the state for %s: ", c.Name), err)
		}
		if t.toolStates == nil {
			t.toolStates = map[*planner.Criterion]string{}
		}
		t.toolStates[c] = text
	}
	return nil
}

// getState returns the text that a criterion grades in place of the answer.
func (t *trial) getState(c *planner.Criterion, state planner.BoundState, space *workspace.Workspace) (string, error) {
	if c.State.Tool != "" {
		return t.plan.Routes.Redact(t.toolStates[c]), nil
	}
	text, err := space.ReadRequired(state.File)
	return t.plan.Routes.Redact(text), err
}
