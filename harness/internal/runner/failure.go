package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/agent"
	"github.com/evalvet/evalvet/harness/internal/httpsubject"
	"github.com/evalvet/evalvet/harness/internal/modelname"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/program"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/internal/process"
)

// This file decides whose failure an error is. The subject's own failure is a
// failed trial and stays in the pass rate: otherwise a subject that crashes on
// hard cases would outscore one that answers them wrongly. Any other failure
// measured nothing, and is an errored trial.

// ErrInfrastructure marks the error of a Go subject as not its own.
var ErrInfrastructure = errors.New("infrastructure failure")

var errToolRoundLimit = errors.New("tool round limit exceeded")

// A finishError is a reply that a token limit or a refusal ended.
type finishError struct{ chat.Response }

func (e *finishError) Error() string { return e.FinishDetail }

// A component is the part of a trial that returned an error.
type component int

const (
	setupComponent component = iota
	// modelComponent is a chat subject, whose errors are those of its provider.
	modelComponent
	// programComponent is a subject that is a command, a Go function or an HTTP endpoint.
	programComponent
	toolComponent
	simulatorComponent
	judgeComponent
	criterionComponent
)

// A componentError is an error of the conversation, with its source.
type componentError struct {
	component component
	error
}

func (e *componentError) Unwrap() error { return e.error }

// wrapError attributes err to a component, unless it is nil or already attributed.
func wrapError(source component, prefix string, err error) error {
	if err == nil || isType[*componentError](err) {
		return err
	}
	return &componentError{source, fmt.Errorf("%s%w", prefix, err)}
}

// classifyError returns the reason for an error. source is overridden by a [componentError].
func classifyError(ctx context.Context, source component, err error) record.FailureReason {
	if attributed, isAttributed := errors.AsType[*componentError](err); isAttributed {
		source = attributed.component
	}
	switch {
	case ctx.Err() != nil:
		return record.InfrastructureError // the run was interrupted
	case isType[*planner.FileChangedError](err):
		return record.GraderChanged
	case isType[*workspace.InvalidFileError](err):
		return record.InvalidOutput
	}
	switch source {
	case modelComponent:
		return classifyModelError(err)
	case programComponent:
		return classifyProgramError(err)
	case criterionComponent:
		return classifyCriterionError(err)
	case toolComponent:
		return record.ToolError
	case judgeComponent:
		return record.JudgeError
	case simulatorComponent:
		return record.SimulatorError
	}
	return record.SetupError
}

func classifyModelError(err error) record.FailureReason {
	finish, isFinish := errors.AsType[*finishError](err)
	switch {
	case isFinish && finish.Finish == chat.Refusal:
		return record.Refusal
	case isFinish:
		return record.TokenLimit
	case errors.Is(err, errToolRoundLimit):
		return record.ToolRoundLimit
	}
	// This includes a request's timeout, which cannot be told from an outage.
	return record.ProviderError
}

var stopReasons = map[agent.StopCause]record.FailureReason{
	agent.Crashed: record.Crash, agent.Refused: record.Refusal, agent.OutOfTokens: record.TokenLimit, agent.OutOfTurns: record.ToolRoundLimit,
}

func classifyProgramError(err error) record.FailureReason {
	if stop, isStop := errors.AsType[*agent.StopError](err); isStop {
		return stopReasons[stop.Cause]
	}
	switch {
	case isType[*program.StartError](err):
		return record.SetupError
	case isType[*program.InfrastructureError](err), errors.Is(err, ErrInfrastructure):
		return record.InfrastructureError
	case isType[*chat.CallError](err):
		return record.ProviderError
	case isType[*process.TimeoutError](err):
		return record.Timeout
	case isType[*process.OutputLimitError](err):
		return record.OutputLimit
	case isType[*agent.InvalidOutputError](err), isType[*httpsubject.InvalidResponseError](err):
		return record.InvalidOutput
	}
	return record.Crash
}

// classifyCriterionError attributes the limits of a command criterion to the
// subject, because the command runs the code that the subject wrote.
func classifyCriterionError(err error) record.FailureReason {
	start, isStart := errors.AsType[*program.StartError](err)
	switch {
	case isStart && start.IsWorkspaceProgram:
		return record.InvalidOutput
	case isStart:
		return record.SetupError
	case isType[*program.InfrastructureError](err):
		return record.InfrastructureError
	case isType[*process.TimeoutError](err):
		return record.Timeout
	case isType[*process.OutputLimitError](err):
		return record.OutputLimit
	}
	return record.CriterionError
}

func isType[E error](err error) bool {
	_, matches := errors.AsType[E](err)
	return matches
}

// setFailure makes result that of a criterion that produced no verdict. The
// subject's failure scores 0 under negation too.
func setFailure(result *record.Result, reason record.FailureReason, message string) {
	*result = record.Result{Name: result.Name, Type: result.Type, Weight: result.Weight, Outcome: reason.Outcome(), FailureReason: reason}
	if result.Outcome == record.Failed {
		result.Score, result.Reason = new(0.0), message
	} else {
		result.Error = message
	}
}

// rejectSelfGrading errors what the subject's own model judged or simulated.
// Planning compares only the requested names, and a gateway may serve two aliases with one model.
func (t *trial) rejectSelfGrading() {
	if t.plan.Suite.AllowSelfGrading {
		return
	}
	for _, call := range t.Calls {
		isSameModel := func(subject record.Call) bool {
			isMainModel := subject.Role == record.Subject && !subject.IsSubagent
			matchesServedName := modelname.Equal(call.ServedModel, subject.ServedModel) || modelname.Equal(call.ServedModel, subject.Model)
			return isMainModel && (matchesServedName || modelname.Equal(call.Model, subject.ServedModel))
		}
		if call.Role == record.Subject || call.IsSubagent || !slices.ContainsFunc(t.Calls, isSameModel) {
			continue
		}
		message := fmt.Sprintf("self-grading: the subject and the %s %s were served by the same model, %s: choose another, or set allow_self_grading: true", call.Role, call.Model, cmp.Or(call.ServedModel, call.Model))
		if call.Role == record.Simulator {
			t.FailureReason, t.Error = record.SelfGrading, message
		}
		for i, result := range t.Criteria {
			if result.Name == call.Criterion {
				setFailure(&t.Criteria[i], record.SelfGrading, message)
			}
		}
	}
}

// setOutcome sets the trial's outcome, score and reason from its error or its criteria.
func (t *trial) setOutcome() {
	if t.Error != "" {
		t.Outcome, t.Score = t.FailureReason.Outcome(), nil
		if t.Outcome == record.Failed {
			t.Score = new(0.0)
		}
		return
	}
	t.Outcome, t.Score = computeOutcome(t.job.Task, t.Criteria)
	t.FailureReason = ""
	if t.Outcome == record.Passed {
		return
	}
	// The first result with a more specific reason than a wrong answer names it.
	t.FailureReason = record.CriteriaNotMet
	for _, result := range slices.Backward(t.Criteria) {
		isDecisive := result.Outcome == t.Outcome && (result.Weight > 0 || result.Outcome == record.Errored)
		if isDecisive && result.FailureReason != record.CriteriaNotMet {
			t.FailureReason = result.FailureReason
		}
	}
}
