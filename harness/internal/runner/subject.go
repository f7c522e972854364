package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"uuid"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/agent"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/process"
)

const (
	subjectErrorPrefix = "the subject failed: "
	defaultFuncTimeout = 10 * time.Minute
)

// runTurn sends a user message to the subject, and appends both it and the reply to the transcript.
func (t *trial) runTurn(ctx context.Context, subject planner.BoundSubject, userMessage string) error {
	t.appendMessages(chat.Message{Role: chat.User, Content: userMessage})
	defer t.addSubjectTime(time.Now())
	switch subject.Kind {
	case suite.ChatSubject:
		return wrapError(modelComponent, subjectErrorPrefix, t.callChatModel(ctx, subject))
	case suite.HTTPSubject:
		return wrapError(programComponent, subjectErrorPrefix, t.callEndpoint(ctx, subject))
	}
	return wrapError(programComponent, subjectErrorPrefix, t.callProgram(ctx, subject))
}

func (t *trial) callChatModel(ctx context.Context, subject planner.BoundSubject) error {
	maxToolRounds := suite.Or(subject.Subject.MaxToolRounds, suite.DefaultMaxToolRounds)
	for range maxToolRounds {
		response, call, err := subject.Route.Call(ctx, chat.Request{Messages: t.Transcript, Tools: t.Tools})
		t.recordCall(record.Subject, call)
		if err != nil {
			return err
		}
		message, needsAnotherRound := response.Message(), false
		if !response.CutOff {
			needsAnotherRound, err = t.executeToolCalls(ctx, &message)
		}
		t.appendMessages(message)
		if err != nil {
			return err
		}
		// A truncated answer is graded as it is, but a truncated tool call is no answer.
		hasAnswer := strings.TrimSpace(response.Text) != "" && len(response.ToolCalls) == 0
		if response.Finish == chat.Refusal || response.Finish == chat.TokenLimit && !hasAnswer {
			return &finishError{response}
		}
		if !needsAnotherRound {
			return nil
		}
	}
	return fmt.Errorf("%w: no answer after %d rounds; max_tool_rounds sets the limit", errToolRoundLimit, maxToolRounds)
}

// executeToolCalls sets the result of each call of message, in order.
func (t *trial) executeToolCalls(ctx context.Context, message *chat.Message) (needsAnotherRound bool, err error) {
	needsAnotherRound, message.ToolCalls = len(message.ToolCalls) > 0, slices.Clone(message.ToolCalls)
	for i, call := range message.ToolCalls {
		result, endsTurn, err := t.toolbox.Call(ctx, call)
		if err != nil {
			return false, wrapError(toolComponent, fmt.Sprintf("the tool %s failed: ", call.Name), err)
		}
		message.ToolCalls[i].Result, needsAnotherRound = result, needsAnotherRound && !endsTurn
	}
	return needsAnotherRound, nil
}

func (t *trial) callEndpoint(ctx context.Context, subject planner.BoundSubject) error {
	if t.sessionID == "" {
		t.sessionID = uuid.New().String()
	}
	renderer := t.plan.NewRenderer(t.job.Case)
	request := subject.Endpoint.Bind(renderer, t.sessionID, t.Transcript)
	if err := renderer.Err(); err != nil {
		return wrapError(setupComponent, "", err)
	}
	answer, call, err := subject.Endpoint.Send(ctx, request)
	call.Model, call.SessionID = subject.Subject.Model, t.sessionID
	t.recordCall(record.Subject, call)
	if err == nil {
		t.appendMessages(chat.Message{Role: chat.Assistant, Content: answer})
	}
	return err
}

// callProgram runs one turn of a command or a Go function.
func (t *trial) callProgram(ctx context.Context, subject planner.BoundSubject) error {
	if err := subject.Route.Wait(ctx); err != nil {
		return wrapError(modelComponent, subjectErrorPrefix, err)
	}
	var reply agent.Reply
	var err error
	if subject.Subject.Runs() {
		reply, err = subject.Agent.RunTurn(ctx, agent.Turn{
			Messages: t.Transcript, Workspace: t.workspace, Model: subject.Subject.Model, RouteEnv: subject.Route.Env(),
			MaxRetries: subject.Route.MaxRetries(), Session: &t.agentSession,
		})
	} else {
		reply, err = t.callFunc(ctx, subject)
	}
	if subject.Subject.Model != "" || reply.Usage != nil {
		call := subject.Route.Record(reply.Model, reply.Usage, err)
		call.Provider = subject.Target().Provider
		t.recordCall(record.Subject, call)
	}
	t.recordAgentDetails(record.Subject, "", reply, subject.Route.RecordSubagent)
	if len(reply.Messages) == 0 && err == nil {
		reply.Messages = []chat.Message{{Role: chat.Assistant}}
	}
	t.appendMessages(reply.Messages...)
	return err
}

func (t *trial) callFunc(ctx context.Context, subject planner.BoundSubject) (agent.Reply, error) {
	timeoutErr := &process.TimeoutError{Timeout: subject.Subject.Timeout.Or(defaultFuncTimeout)}
	ctx, cancel := context.WithTimeoutCause(ctx, timeoutErr.Timeout, timeoutErr)
	defer cancel()
	reply, err := t.callbacks.RunSubject(ctx, subject.Variant, t.exportState(t.workspace))
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, err
}
