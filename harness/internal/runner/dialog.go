package runner

import (
	"context"
	"errors"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/simulator"
	"github.com/evalvet/evalvet/harness/internal/toolbox"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// runConversation prepares the workspace and the tools, and runs the fixed turns or the dialog.
func (t *trial) runConversation(ctx context.Context) error {
	task, renderer := t.job.Task, t.plan.NewRenderer(t.job.Case)
	subject := task.FindVariant(t.Variant).Bind(renderer)
	simulation := task.BindSimulation(renderer)
	if subject.SystemPrompt != "" {
		t.appendMessages(chat.Message{Role: chat.System, Content: subject.SystemPrompt})
	}
	if err := renderer.Err(); err != nil {
		return err
	}
	if err := t.prepareWorkspace(ctx, subject); err != nil {
		return err
	}
	var err error
	t.toolbox, err = toolbox.Open(ctx, subject.Tools, t.workspace)
	if err != nil {
		return wrapError(toolComponent, "starting the tools: ", err)
	}
	defer t.toolbox.Close()
	t.Tools = t.toolbox.Definitions
	if task.SimulatedUser != nil {
		t.StopReason, err = t.runDialog(ctx, subject, simulator.New(task.SimulatedUser.Route, simulation))
	} else {
		err = t.runFixedTurns(ctx, subject)
	}
	if err != nil || len(t.Criteria) > 0 {
		return err
	}
	return t.readToolStates(ctx)
}

func (t *trial) runFixedTurns(ctx context.Context, subject planner.BoundSubject) error {
	for _, message := range subject.Messages {
		if subject.IsStored() || !planner.NeedsReply(message) {
			t.appendMessages(message)
		} else if err := t.runTurn(ctx, subject, message.Content); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) runDialog(ctx context.Context, subject planner.BoundSubject, user simulator.User) (record.StopReason, error) {
	simulation := t.job.Task.Simulation
	for turnIndex := range suite.Or(simulation.MaxTurns, suite.DefaultMaxTurns) {
		tracker := budgetTracker{budget: simulation.Budget}
		tracker.addCalls(t.Calls)
		err := tracker.checkBudget()
		if errors.Is(err, ErrBudget) {
			return record.OverBudget, nil
		}
		var turn simulator.Turn
		if turnIndex == 0 && len(subject.Messages) > 0 {
			turn.Text = subject.Messages[0].Content
		} else if err == nil {
			turn, err = t.callSimulator(ctx, user)
		}
		if err != nil {
			return "", err
		}
		if turn.Text == "" && turnIndex == 0 {
			return "", wrapError(simulatorComponent, "", errors.New("the simulated user stopped before its first message"))
		}
		if turn.Text != "" {
			t.Criteria = t.Criteria[:0] // these results are for the previous turn
			if err := t.runTurn(ctx, subject, turn.Text); err != nil {
				return "", err
			}
		}
		if turn.Stop != "" {
			return turn.Stop, nil
		}
		if simulation.StopWhenPassed {
			if stopReason, err := t.gradeTurn(ctx); stopReason != "" || err != nil {
				return stopReason, err
			}
		}
	}
	return record.TurnLimit, nil
}

func (t *trial) callSimulator(ctx context.Context, user simulator.User) (simulator.Turn, error) {
	task := t.job.Task
	turn, call, err := user.GenerateTurn(ctx, t.Transcript)
	call.ChosenBy, call.PromptHash = task.SimulatedUser.ChosenBy, simulator.PromptHash(*task.Simulation)
	t.recordCall(record.Simulator, call)
	return turn, wrapError(simulatorComponent, "the simulated user failed: ", err)
}

// gradeTurn grades the dialog so far, and returns a stop reason unless the
// criteria fail. The results are final if no further turn follows.
func (t *trial) gradeTurn(ctx context.Context) (record.StopReason, error) {
	if err := t.readToolStates(ctx); err != nil {
		return "", err
	}
	// Criteria run in a copy, so that the subject cannot read the files that they create.
	space := t.workspace
	if space != nil {
		var err error
		space, err = space.Copy()
		if err != nil {
			return "", err
		}
		defer space.Remove()
	}
	t.Criteria = t.gradeCriteria(ctx, space)
	switch outcome, _ := computeOutcome(t.job.Task, t.Criteria); outcome {
	case record.Passed:
		return record.CriteriaPassed, nil
	case record.Errored:
		return record.StoppedByError, nil
	}
	return "", nil
}
