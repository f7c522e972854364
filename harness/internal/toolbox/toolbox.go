// Package toolbox executes the tool calls of a chat model in one trial. A tool
// has a fixed result, runs a command, or belongs to an MCP server. Commands and
// servers run in the trial's workspace and sandbox, so their state is the trial's own.
package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/program"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/process"
)

// errorPrefix starts a result that tells the model that its call failed.
const errorPrefix = "Error: "

// A Config is a subject's tools, rendered for one case.
type Config struct {
	tools   []declaredTool
	servers []serverConfig
}

type declaredTool struct {
	suite.Tool
	renderedResult string
	command        program.Program
}

type serverConfig struct {
	command program.Program
	// offeredTools is nil to offer all.
	offeredTools []string
}

// Bind renders the subject's tools for the renderer's case.
func Bind(subject suite.Subject, renderer *render.Renderer) Config {
	var config Config
	for i, tool := range subject.Tools {
		declared := declaredTool{Tool: tool, renderedResult: renderer.Text("subject.tools", tool.Result)}
		if tool.Runs() {
			declared.command = program.BindAgent(tool.Program, renderer, suite.Key("subject").At("tools", i), sandbox.Subject)
		}
		config.tools = append(config.tools, declared)
	}
	for i, server := range subject.MCPServers {
		command := program.BindAgent(server.Program, renderer, suite.Key("subject").At("mcp_servers", i), sandbox.Subject)
		config.servers = append(config.servers, serverConfig{command, server.Tools})
	}
	return config
}

// Programs returns the commands of the tools and servers.
func (c Config) Programs() []program.Program {
	var programs []program.Program
	for _, tool := range c.tools {
		if tool.Runs() {
			programs = append(programs, tool.command)
		}
	}
	for _, server := range c.servers {
		programs = append(programs, server.command)
	}
	return programs
}

// A Toolbox is the tools of one trial. It is not safe for concurrent use.
type Toolbox struct {
	// Definitions are the tools that the model is offered.
	Definitions []chat.Tool

	handlers map[string]handler
	servers  []*server
	// hasPrograms is false if every tool has a fixed result or none.
	hasPrograms bool
}

type handler struct {
	// run is nil for a tool whose call ends the turn.
	run       func(ctx context.Context, arguments string) (string, error)
	isOffered bool
	// needsObject is set if run requires its arguments to be a JSON object.
	needsObject bool
}

// Open starts the MCP servers and lists their tools. space may be nil if there
// are no [Config.Programs]. The caller must call [Toolbox.Close].
func Open(ctx context.Context, config Config, space *workspace.Workspace) (*Toolbox, error) {
	t := &Toolbox{handlers: map[string]handler{}, hasPrograms: len(config.Programs()) > 0}
	for _, tool := range config.tools {
		entry := handler{isOffered: true, needsObject: tool.Runs()}
		if tool.Runs() {
			entry.run = func(ctx context.Context, arguments string) (string, error) {
				return runCommand(ctx, tool.command, space, arguments)
			}
		} else if tool.Result != "" {
			entry.run = func(context.Context, string) (string, error) { return tool.renderedResult, nil }
		}
		t.handlers[tool.Name] = entry
		t.Definitions = append(t.Definitions, chat.Tool{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters})
	}
	for _, serverConfig := range config.servers {
		if err := t.addServer(ctx, serverConfig, space); err != nil {
			t.Close()
			return nil, err
		}
	}
	return t, nil
}

// Close stops the servers, which can then save their state to the workspace.
func (t *Toolbox) Close() {
	for _, server := range t.servers {
		server.stop()
	}
}

// Call executes a tool call of the model. The model's mistakes are results that
// it can react to. An error is a failure of the tool itself.
func (t *Toolbox) Call(ctx context.Context, call chat.ToolCall) (result string, endsTurn bool, err error) {
	tool := t.handlers[call.Name]
	arguments := cmp.Or(strings.TrimSpace(call.Arguments), "{}")
	switch {
	case !tool.isOffered && t.hasPrograms:
		return fmt.Sprintf("%sunknown tool %q", errorPrefix, call.Name), false, nil
	case tool.run == nil:
		return "", true, nil
	case tool.needsObject && !(arguments[0] == '{' && json.Valid([]byte(arguments))):
		return errorPrefix + "the arguments must be a JSON object", false, nil
	}
	result, err = tool.run(ctx, arguments)
	return result, false, err
}

// ReadState calls a tool for a criterion. The tool need not be offered to the model.
func (t *Toolbox) ReadState(ctx context.Context, name, arguments string) (string, error) {
	tool := t.handlers[name]
	if tool.run == nil {
		return "", fmt.Errorf("no MCP server has the tool %q", name)
	}
	return tool.run(ctx, arguments)
}

// runCommand returns a limit to the model too, since its arguments may be code that loops.
func runCommand(ctx context.Context, command program.Program, space *workspace.Workspace, arguments string) (string, error) {
	result, err := command.Run(ctx, space, program.Input{Stdin: arguments + "\n", Home: space.Home})
	_, isTimeout := errors.AsType[*process.TimeoutError](err)
	_, isOutputLimit := errors.AsType[*process.OutputLimitError](err)
	switch {
	case isTimeout || isOutputLimit:
		return errorPrefix + err.Error(), nil
	case err != nil:
		return "", err
	case result.ExitCode != 0:
		return errorPrefix + command.DescribeExit(result), nil
	}
	return strings.TrimRight(result.Stdout, "\r\n"), nil
}
