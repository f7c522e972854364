package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/program"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/internal/process"
)

// protocolVersion is the latest that starts with initialize. Later ones first send
// a request that older servers may ignore, which would block every trial.
const protocolVersion = "2025-11-25"

// A server is a running MCP server.
type server struct {
	command program.Program
	process *program.Server
	session *mcp.ClientSession
}

// addServer starts a server and registers its tools.
func (t *Toolbox) addServer(ctx context.Context, config serverConfig, space *workspace.Workspace) error {
	serverProcess, err := config.command.Start(ctx, space, program.Input{Home: space.Home})
	if err != nil {
		return err
	}
	s := &server{command: config.command, process: serverProcess}
	t.servers = append(t.servers, s)
	tools, err := s.connect(ctx)
	if err != nil {
		return err
	}
	for _, name := range config.offeredTools {
		if !slices.ContainsFunc(tools, func(tool *mcp.Tool) bool { return tool.Name == name }) {
			return fmt.Errorf("the MCP server %s has no tool %q", s.command.Name(), name)
		}
	}
	for _, tool := range tools {
		if _, isDuplicate := t.handlers[tool.Name]; isDuplicate {
			return fmt.Errorf("two tools have the name %q", tool.Name)
		}
		isOffered := config.offeredTools == nil || slices.Contains(config.offeredTools, tool.Name)
		run := func(ctx context.Context, arguments string) (string, error) {
			return s.callTool(ctx, tool.Name, arguments)
		}
		t.handlers[tool.Name] = handler{run: run, isOffered: isOffered, needsObject: true}
		if isOffered {
			parameters, _ := tool.InputSchema.(map[string]any)
			t.Definitions = append(t.Definitions, chat.Tool{Name: tool.Name, Description: tool.Description, Parameters: parameters})
		}
	}
	return nil
}

// connect initializes the session and lists the server's tools.
func (s *server) connect(ctx context.Context) (tools []*mcp.Tool, err error) {
	err = s.sendRequest(ctx, func(ctx context.Context) (err error) {
		client := mcp.NewClient(&mcp.Implementation{Name: "evalrun", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
		transport := &mcp.IOTransport{Reader: s.process.Stdout, Writer: s.process.Stdin, MaxLineLength: s.command.MaxOutputBytes()}
		s.session, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
		if err != nil {
			return err
		}
		for tool, err := range s.session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			tools = append(tools, tool)
		}
		return nil
	})
	return tools, err
}

func (s *server) callTool(ctx context.Context, name, arguments string) (text string, err error) {
	err = s.sendRequest(ctx, func(ctx context.Context) error {
		result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		// The server rejected the call, for example for its arguments.
		if rejection, isRejected := errors.AsType[*jsonrpc.Error](err); isRejected && !errors.Is(err, mcp.ErrConnectionClosed) {
			text = errorPrefix + rejection.Message
			return nil
		}
		if err == nil {
			text, err = formatResult(result)
		}
		return err
	})
	return text, err
}

// sendRequest applies the server's timeout, and adds its exit status and log to an error.
func (s *server) sendRequest(ctx context.Context, send func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, s.command.Timeout(), &process.TimeoutError{Timeout: s.command.Timeout()})
	defer cancel()
	// The SDK cannot cancel a write to a server that does not read.
	stopKilling := context.AfterFunc(ctx, func() { s.process.Kill() })
	err := send(ctx)
	if !stopKilling() {
		err = context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("MCP server: %w (%s)", err, s.process.Stop())
	}
	return nil
}

func (s *server) stop() {
	s.process.Stop()
	if s.session != nil {
		_ = s.session.Close() // its pipes are closed already
	}
}

// formatResult returns a result as the text that the model receives.
func formatResult(result *mcp.CallToolResult) (string, error) {
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, content.Text)
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				parts = append(parts, content.Resource.Text)
			}
		case *mcp.ResourceLink:
			parts = append(parts, content.URI)
		default:
			parts = append(parts, "[content that is not text]")
		}
	}
	if parts == nil && result.StructuredContent != nil {
		encoded, err := json.Marshal(result.StructuredContent)
		if err != nil {
			return "", err
		}
		parts = append(parts, string(encoded))
	}
	text := strings.Join(parts, "\n")
	if result.IsError && !strings.HasPrefix(text, "Error") {
		text = errorPrefix + text
	}
	return text, nil
}
