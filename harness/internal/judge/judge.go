// Package judge grades a conversation with a model or an agent. Every failure of the
// judge is an error, never a score.
package judge

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/agent"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/route"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/record"
)

// verdictSchema lists the scores, because servers that constrain their output
// refuse or ignore bounds on a number. The reason comes first, so that the
// score follows from it.
const verdictSchema = `{"type":"object","properties":{"reason":{"type":"string"},"score":{"type":"number","enum":[0,0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1]}},"required":["reason","score"],"additionalProperties":false}`

// Ask has the route's model answer the question.
//
//evalvet:consumer judge evaluation
func Ask(ctx context.Context, evaluation route.Evaluation, question Question) (criterion.Verdict, record.Call, error) {
	answer, call, err := requestVerdict(ctx, evaluation, instructions, question.formatPrompt(), json.RawMessage(verdictSchema))
	if err != nil {
		return criterion.Verdict{}, call, err
	}
	verdict, err := criterion.ParseVerdict(answer)
	return verdict, call, err
}

// requestVerdict returns the text of a complete answer.
func requestVerdict(ctx context.Context, evaluation route.Evaluation, systemPrompt, prompt string, schema json.RawMessage) (string, record.Call, error) {
	messages := []chat.Message{{Role: chat.System, Content: systemPrompt}, {Role: chat.User, Content: prompt}}
	response, call, err := evaluation.Call(ctx, chat.Request{Messages: messages, Schema: schema})
	if err == nil && response.CutOff {
		err = errors.New("its answer was cut off: " + response.FinishDetail)
	}
	return response.Text, call, err
}

// AskAgent has a command on the route answer the question, in a workspace that
// it is free to change. The reply has the agent's usage, after an error too.
//
//evalvet:consumer judge evaluation
func AskAgent(ctx context.Context, evaluation route.Evaluation, judge agent.Agent, copiedWorkspace *workspace.Workspace, question Question) (criterion.Verdict, agent.Reply, error) {
	var reply agent.Reply
	err := evaluation.Wait(ctx)
	if err == nil {
		prompt := chat.Message{Role: chat.User, Content: instructions + agentInstructions + question.formatPrompt()}
		reply, err = judge.RunTurn(ctx, agent.Turn{Messages: []chat.Message{prompt}, Workspace: copiedWorkspace, Model: evaluation.Target().Model, RouteEnv: evaluation.Env(), MaxRetries: evaluation.MaxRetries(), IsJudge: true})
	}
	if err != nil {
		return criterion.Verdict{}, reply, err
	}
	// Agents report on their work before they conclude.
	answer, _ := chat.SplitReasoning(chat.LastReply(reply.Messages))
	answer = criterion.Unfence(answer)
	if !json.Valid([]byte(answer)) {
		answer = strings.TrimRight(answer, "`\r\n ")
		answer = answer[strings.LastIndexByte(answer, '\n')+1:]
	}
	verdict, err := criterion.ParseVerdict(answer)
	return verdict, reply, err
}
