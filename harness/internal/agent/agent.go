// Package agent runs a command for one turn of a conversation, as a subject or
// as a judge.
package agent

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/program"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/suite"
)

// An Agent is a command that answers messages.
type Agent struct{ program.Program }

// Bind prepares an agent for one case.
func Bind(spec suite.Program, renderer *render.Renderer, key suite.Key, role sandbox.Role) Agent {
	if spec.Preset == suite.ClaudeCode && len(spec.Command) == 0 {
		spec.Command = []string{claudeProgram}
	}
	return Agent{program.BindAgent(spec, renderer, key, role)}
}

// ListProviders returns the providers that a command supports, or nil if they are unknown.
func ListProviders(spec suite.Program) []chat.Provider {
	if spec.Providers == nil && (spec.Preset == suite.ClaudeCode || len(spec.Command) > 0 && filepath.Base(spec.Command[0]) == claudeProgram) {
		return []chat.Provider{chat.Anthropic, chat.Bedrock}
	}
	return spec.Providers
}

// ReportsUsage reports whether the command's output can contain token usage.
func ReportsUsage(spec suite.Program) bool { return spec.Preset != "" || spec.Output == suite.JSONL }

// A Turn is the input of an agent.
type Turn struct {
	// Messages is the conversation so far. The last is the user's.
	Messages  []chat.Message
	Workspace *workspace.Workspace
	// Session is the same for all turns of a conversation. It may be nil if there is one turn.
	Session *Session
	Model   string
	// RouteEnv contains the endpoint and credentials of the agent's own route.
	RouteEnv   []string
	MaxRetries int
	// IsJudge is set if another agent wrote the workspace's files.
	IsJudge bool
}

// A Session is what an agent's earlier turns reported. The zero value is a new session.
type Session struct{ usageByModel map[string]chat.Usage }

// A Reply is the output of an agent for one turn.
type Reply struct {
	Messages []chat.Message
	// Model and Usage are set if it reported them.
	Model string
	Usage *chat.Usage
	// SubagentUsage lists the other models that it called.
	SubagentUsage []ModelUsage
	// DeniedCalls are the tool calls that it was not permitted to make. They are not in Messages.
	DeniedCalls []chat.ToolCall
}

// ModelUsage is the usage of one model.
type ModelUsage struct {
	Model string
	Usage chat.Usage
}

// RunTurn runs the command. After an error, the reply contains its output so far.
func (a Agent) RunTurn(ctx context.Context, turn Turn) (Reply, error) {
	transcript, err := turn.Workspace.WriteHomeJSON("transcript.json", turn.Messages)
	if err != nil {
		return Reply{}, &program.StartError{Err: err}
	}
	input := program.Input{
		Stdin: turn.Messages[len(turn.Messages)-1].Content, Home: turn.Workspace.Home,
		DefaultEnv: []string{"EVALRUN_TRANSCRIPT=" + transcript}, FixedEnv: turn.RouteEnv,
	}
	if first := turn.Messages[0]; first.Role == chat.System {
		input.DefaultEnv = append(input.DefaultEnv, "EVALRUN_SYSTEM="+first.Content)
	}
	if turn.Model != "" {
		input.DefaultEnv = append(input.DefaultEnv, listProxyVariables()...)
	}
	parse := parseText
	switch {
	case a.Spec.Preset == suite.ClaudeCode:
		a.Args = buildClaudeArgs(a.Args, turn, turn.Workspace.Sandbox.IsEnforced())
		input.DefaultEnv = append(input.DefaultEnv, listClaudeVariables(turn)...)
		parse = func(stdout string) (Reply, error) { return parseClaude(stdout, cmp.Or(turn.Session, new(Session))) }
	case a.Spec.Output == suite.JSONL:
		parse = parseEvents
	}
	result, err := a.Run(ctx, turn.Workspace, input)
	reply, parseErr := parse(result.Stdout)
	// What the agent reported explains more than its exit code or its timeout.
	_, isInfrastructureError := errors.AsType[*program.InfrastructureError](parseErr)
	_, isStopError := errors.AsType[*StopError](parseErr)
	switch {
	case isInfrastructureError || isStopError:
		return reply, parseErr
	case err != nil:
		return reply, err
	case result.ExitCode != 0:
		return reply, errors.New(a.DescribeExit(result))
	}
	return reply, parseErr
}

// listProxyVariables returns the harness's proxy settings. Go bypasses a proxy for
// loopback, and other clients must be told to.
func listProxyVariables() []string {
	var variables []string
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY"} {
		if proxy := cmp.Or(os.Getenv(name), os.Getenv(strings.ToLower(name))); proxy != "" {
			variables = append(variables, name+"="+proxy, strings.ToLower(name)+"="+proxy)
		}
	}
	if variables != nil {
		exceptions := cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))
		if exceptions != "*" {
			exceptions = strings.TrimPrefix(exceptions+",localhost,127.0.0.1,::1", ",")
		}
		variables = append(variables, "NO_PROXY="+exceptions, "no_proxy="+exceptions)
	}
	// Node.js does not read SSL_CERT_FILE, which a proxy with its own authority needs.
	if certificates := cmp.Or(os.Getenv("NODE_EXTRA_CA_CERTS"), os.Getenv("SSL_CERT_FILE")); certificates != "" {
		variables = append(variables, "NODE_EXTRA_CA_CERTS="+certificates)
	}
	return variables
}

// A StopCause is an agent's own reason for ending its turn without an answer.
type StopCause int

// The causes.
const (
	Crashed StopCause = iota
	Refused
	OutOfTokens
	OutOfTurns
)

// A StopError is a failure that an agent reported as its own.
type StopError struct {
	Cause   StopCause
	Message string
}

func (e *StopError) Error() string { return e.Message }

// An InvalidOutputError reports output that does not follow the command's format.
type InvalidOutputError struct{ error }

func parseText(stdout string) (Reply, error) {
	var reply Reply
	reply.appendText(strings.TrimRight(stdout, "\r\n"))
	return reply, nil
}

func (r *Reply) appendText(text string) {
	r.Messages = append(r.Messages, chat.Message{Role: chat.Assistant, Content: text})
}

// appendToolCall adds a tool call to the latest message.
func (r *Reply) appendToolCall(call chat.ToolCall) {
	if len(r.Messages) == 0 {
		r.appendText("")
	}
	last := &r.Messages[len(r.Messages)-1]
	last.ToolCalls = append(last.ToolCalls, call)
}
