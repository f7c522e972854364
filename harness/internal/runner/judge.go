package runner

import (
	"context"
	"fmt"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/judge"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// callJudge gets the verdict of a judged criterion, and records the call.
func (t *trial) callJudge(ctx context.Context, c *planner.Criterion, judgment planner.Judgment, space *workspace.Workspace) (verdict criterion.Verdict, err error) {
	question := t.addEvidence(judgment.Question)
	question.File, err = t.formatWorkspaceFile(space, judgment.WorkspacePath)
	if err != nil {
		return verdict, err
	}
	if len(c.PanelJudges) > 0 {
		return t.callPanel(ctx, c, question)
	}
	evaluator, err := t.selectJudge(ctx, c, space)
	if err != nil {
		return verdict, err
	}
	if c.Type != suite.AgentJudge {
		verdict, call, err := judge.Ask(ctx, evaluator.Route, question)
		return verdict, t.recordJudgeCall(c, evaluator, call, err)
	}
	space, err = space.Copy()
	if err != nil {
		return verdict, err
	}
	defer space.Remove()
	verdict, reply, err := judge.AskAgent(ctx, evaluator.Route, judgment.Agent, space, question)
	err = t.recordJudgeCall(c, evaluator, evaluator.Route.Record(reply.Model, reply.Usage, err), err)
	t.recordAgentDetails(record.Judge, c.Name, reply, evaluator.Route.RecordSubagent)
	return verdict, err
}

// addEvidence returns question with the trial's conversation.
func (t *trial) addEvidence(question judge.Question) judge.Question {
	question.Transcript, question.Tools = t.Transcript, t.Tools
	return question
}

// recordJudgeCall returns the call's error, if any, with the judge's name.
func (t *trial) recordJudgeCall(c *planner.Criterion, evaluator planner.Evaluator, call record.Call, err error) error {
	call.Criterion, call.ChosenBy, call.PromptHash = c.Name, evaluator.ChosenBy, c.PromptHash
	t.recordCall(record.Judge, call)
	if err != nil {
		return fmt.Errorf("the judge %s on %s failed: %w", call.Model, call.Route, err)
	}
	return nil
}

// selectJudge returns one of the judges that the plan resolved. The criterion's
// own judge takes precedence over the Go selector, and that over the suite's rules.
func (t *trial) selectJudge(ctx context.Context, c *planner.Criterion, space *workspace.Workspace) (planner.Evaluator, error) {
	if c.Judge == nil && t.callbacks.SelectJudge != nil {
		index, err := t.callbacks.SelectJudge(ctx, c.Criterion, t.exportState(space))
		if err != nil {
			return planner.Evaluator{}, err
		}
		if index >= 0 {
			return t.plan.SelectorJudges[index], nil
		}
	}
	return t.plan.SelectJudge(c, t.job.Tags, chat.Length(t.Transcript)), nil
}

// formatWorkspaceFile returns the file section of a judge's prompt, or "" if path is empty.
func (t *trial) formatWorkspaceFile(space *workspace.Workspace, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, found, err := space.Read(path)
	if !found {
		return "There is no file " + path + ".", err
	}
	return path + ":\n" + t.plan.Routes.Redact(text), err
}
