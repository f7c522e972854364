package runner

import (
	"context"
	"slices"
	"time"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/agent"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/toolbox"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// A trial is a job in progress. Only its own goroutine accesses it.
type trial struct {
	*record.Trial
	*session
	job       job
	workspace *workspace.Workspace
	// pairwiseResults holds, in order, the results of the pairwise judges that are not yet in Criteria.
	pairwiseResults []record.Result
	toolbox         *toolbox.Toolbox
	// toolStates contains the latest result of each criterion's state tool.
	toolStates map[*planner.Criterion]string
	// sessionID identifies the trial to an HTTP subject.
	sessionID    string
	agentSession agent.Session
}

func (s *session) newTrial(j job) *trial {
	return &trial{session: s, job: j, Trial: &record.Trial{
		Index: j.index, Task: j.Task.ID, Case: j.ID, Variant: j.variantID, Repeat: j.repeat, Retry: j.retry,
		Row: j.RowNumber, CaseHash: j.Hash(), Tags: j.Tags, Vars: j.Vars,
		Transcript: []chat.Message{}, Criteria: []record.Result{}, Calls: []record.Call{}, Started: time.Now(),
	}}
}

// obtainConversation runs or restores the conversation. If there is none to grade, it sets t.Error.
func (t *trial) obtainConversation(ctx context.Context) {
	var err error
	if t.job.storedTrial != nil {
		err = t.restoreConversation(t.job.storedTrial)
	} else {
		err = t.runConversation(ctx)
	}
	if err != nil {
		t.FailureReason, t.Error, t.Criteria = classifyError(ctx, setupComponent, err), t.plan.Routes.Redact(err.Error()), t.Criteria[:0]
		if t.job.Task.SimulatedUser != nil {
			t.StopReason = record.StoppedByError
		}
	}
}

// finish grades the conversation, releases the workspace and returns the record.
func (t *trial) finish(ctx context.Context) *record.Trial {
	if t.Error == "" && len(t.Criteria) == 0 {
		t.Criteria = t.gradeCriteria(ctx, t.workspace)
	}
	if t.FailureReason.Outcome() == record.Failed && t.Error != "" {
		t.Criteria = append(t.Criteria, t.pairwiseResults...) // The win rate counts its loss.
	}
	t.rejectSelfGrading()
	t.setOutcome()
	t.releaseWorkspace(ctx)
	t.Output, t.DurationMS = chat.LastReply(t.Transcript), time.Since(t.Started).Milliseconds()
	t.Started = t.Started.UTC()
	return t.Trial
}

// restoreConversation copies a stored transcript, with the calls that produced
// it and the judge calls of the reused results.
func (t *trial) restoreConversation(stored *record.Trial) error {
	t.Tools, t.StopReason, t.Error, t.FailureReason = stored.Tools, stored.StopReason, stored.Error, stored.FailureReason
	t.SubjectMS = stored.SubjectMS
	t.appendMessages(stored.Transcript...)
	reusedNames, needsWorkspace := map[string]bool{}, false
	for _, c := range t.job.Task.EnabledCriteria {
		_, reusedNames[c.Name] = t.findReusableResult(c)
		needsWorkspace = needsWorkspace || c.UsesWorkspace && !reusedNames[c.Name]
	}
	for _, call := range stored.Calls {
		if call.Role != record.Judge || reusedNames[call.Criterion] {
			call.Reused = true
			t.Calls = append(t.Calls, call)
		}
	}
	for _, denial := range stored.PermissionDenials {
		if denial.Role != record.Judge || reusedNames[denial.Criterion] {
			t.PermissionDenials = append(t.PermissionDenials, denial)
		}
	}
	if needsWorkspace && t.Error == "" {
		return t.createWorkspace("") // the original was empty too
	}
	return nil
}

// findReusableResult returns the stored result of a criterion that is not graded again.
func (t *trial) findReusableResult(c *planner.Criterion) (record.Result, bool) {
	stored := t.job.storedTrial
	if stored == nil {
		return record.Result{}, false
	}
	result, found := findResult(stored, c)
	switch {
	case c.UsesWorkspace && t.job.Task.HasLostWorkspace:
		if !found { // the conversation ended before it was graded
			result = record.Result{Name: c.Name, Type: string(c.Type)}
			setFailure(&result, record.CriterionError, "no stored result, and the workspace is not stored")
		}
		return result, true
	case !found || result.Outcome == record.Errored:
		return result, false
	}
	return result, t.job.retry > 0 || t.plan.CanReuseVerdict(c, stored, t.job.Case)
}

// appendMessages redacts credentials as it extends the transcript, so that none reaches a judge or
// the log. It moves inline reasoning out of each reply, so that only the answer is graded.
func (t *trial) appendMessages(messages ...chat.Message) {
	redact := t.plan.Routes.Redact
	for _, message := range messages {
		if message.Role == chat.Assistant {
			answer, reasoning := chat.SplitReasoning(message.Content)
			message.Content, message.Reasoning = answer, redact(message.Reasoning+reasoning)
		}
		message.Content, message.ToolCalls = redact(message.Content), slices.Clone(message.ToolCalls)
		for i, call := range message.ToolCalls {
			message.ToolCalls[i].Arguments, message.ToolCalls[i].Result = redact(call.Arguments), redact(call.Result)
		}
		t.Transcript = append(t.Transcript, message)
	}
}

func (t *trial) addSubjectTime(startTime time.Time) {
	t.SubjectMS = new(suite.Or(t.SubjectMS, 0) + time.Since(startTime).Milliseconds())
}

func (t *trial) recordCall(role record.Role, call record.Call) {
	call.Role, call.Error = role, t.plan.Routes.Redact(call.Error)
	t.Calls = append(t.Calls, call)
}

// recordAgentDetails records an agent's subagents and denied tool calls. criterionName is empty for the subject.
func (t *trial) recordAgentDetails(role record.Role, criterionName string, reply agent.Reply, newCall func(model string, usage chat.Usage) record.Call) {
	for _, subagent := range reply.SubagentUsage {
		call := newCall(subagent.Model, subagent.Usage)
		call.Criterion = criterionName
		t.recordCall(role, call)
	}
	for _, call := range reply.DeniedCalls {
		call.Arguments, call.Result = t.plan.Routes.Redact(call.Arguments), t.plan.Routes.Redact(call.Result)
		t.PermissionDenials = append(t.PermissionDenials, record.PermissionDenial{Role: role, Criterion: criterionName, ToolCall: call})
	}
}

// exportState returns what a callback sees of the trial. space may be nil.
func (t *trial) exportState(space *workspace.Workspace) TrialState {
	state := TrialState{Case: t.job.Case, Transcript: t.Transcript}
	if space != nil {
		state.WorkspaceDirectory = space.Dir
	}
	return state
}
