package harness_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
)

const mcpServerArgument = "serve-counter"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == mcpServerArgument {
		serveCounter()
		return
	}
	m.Run()
}

// serveCounter is an MCP server whose state is in memory until its input ends.
func serveCounter() {
	type amount struct {
		Amount int `json:"amount"`
	}
	var state amount
	server := mcp.NewServer(&mcp.Implementation{Name: "counter"}, nil)
	addTool := func(name string, run func(amount) error) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, input amount) (*mcp.CallToolResult, amount, error) {
			err := run(input)
			return nil, state, err
		})
	}
	addTool("add", func(input amount) error { state.Amount += input.Amount; return nil })
	addTool("get", func(amount) error { return nil })
	addTool("reject", func(amount) error { return errors.New("not allowed") })
	addTool("crash", func(amount) error { log.Fatal("database is gone"); return nil })
	addTool("hang", func(amount) error { select {} })
	addTool("read", func(amount) error { _, err := os.ReadFile(os.Getenv("SUITE_FILE")); return err })
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // it ends with its input
	if err := os.WriteFile("state.json", fmt.Appendf(nil, `{"amount": %d}`, state.Amount), 0o666); err != nil {
		log.Fatal(err)
	}
}

// stubToolCalls makes the subject call each tool in a round of its own, and then answer.
func (f *fixture) stubToolCalls(calls ...chat.ToolCall) {
	f.stubs["open"] = func(request chat.Request) (chat.Response, error) {
		if round := len(request.Messages) - 1; round < len(calls) {
			return chat.Response{ToolCalls: calls[round : round+1]}, nil
		}
		return newResponse("hello"), nil
	}
}

func listToolResults(trial *record.Trial) []string {
	var results []string
	for _, message := range trial.Transcript {
		for _, call := range message.ToolCalls {
			results = append(results, call.Result)
		}
	}
	return results
}

func formatServerTask(t *testing.T, serverKeys, criteria string) string {
	executable, err := os.Executable()
	require.NoError(t, err)
	return fmt.Sprintf("%s\ntasks: [{id: t, prompt: hi, subject: {mcp_servers: [{command: ['%s', %s], %s}]}, criteria: [%s]}]", roles, executable, mcpServerArgument, serverKeys, criteria)
}

func TestMCPServerHasStatePerTrial(t *testing.T) {
	f := newFixture(t)
	add := chat.ToolCall{Name: "add", Arguments: `{"amount": 2}`}
	f.stubToolCalls(add, chat.ToolCall{Name: "get"}, chat.ToolCall{Name: "add", Arguments: `{"amount":`}, chat.ToolCall{Name: "add", Arguments: `{"amount": "x"}`}, chat.ToolCall{Name: "reject", Arguments: `{"amount": 0}`}, add)
	run, trials := f.runSuite("\nrepeats: 3" + formatServerTask(t, "tools: [add, reject]",
		`{type: json_path, path: $.amount, value: "4", state: {tool: get, arguments: {amount: 0}}}, {type: json_path, path: $.amount, value: "4", state: state.json}`))
	require.Equal(t, record.Counts{Passed: 3}, run.Counts, trials[0].Faults())
	results := listToolResults(trials[2])
	assert.Regexp(t, "^Error: .*amount", results[3])
	assert.Equal(t, []string{`{"amount":2}`, `Error: unknown tool "get"`, "Error: the arguments must be a JSON object", results[3], "Error: not allowed", `{"amount":4}`}, results)
	tools := f.requestsFor("open")[0].Tools
	require.Len(t, tools, 2)
	assert.Contains(t, tools[0].Parameters["properties"], "amount")
}

func TestMCPServerFailureErrorsTrial(t *testing.T) {
	for _, c := range [][3]string{
		{"crash", "env: {}", "database is gone"},
		{"hang", "timeout: 3s", "timed out after 3s"},
		{"add", "tools: [ad]", `has no tool "ad"`},
	} {
		t.Run(c[0], func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.stubToolCalls(chat.ToolCall{Name: c[0], Arguments: `{"amount": 1}`})
			trial := f.runSingleTrial(formatServerTask(t, c[1], containsHello))
			assertFailure(t, trial, record.Errored, record.ToolError)
			assert.Contains(t, trial.Error, c[2])
		})
	}
}

func TestMCPServerThatDoesNotStartErrorsTrial(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	f.options.Overrides = []string{`subject.mcp_servers=[{command: [sh, -c, "echo no module >&2; exit 2"]}]`}
	trial := f.runSingleTrial(roles + formatTask(containsHello))
	assertFailure(t, trial, record.Errored, record.ToolError)
	assert.Contains(t, trial.Error, "sh exited with code 2: no module")
	assert.Empty(t, f.requests)
}

func TestMCPServerIsSandboxed(t *testing.T) {
	f := newSandboxFixture(t)
	f.stubToolCalls(chat.ToolCall{Name: "read", Arguments: `{"amount": 0}`})
	trial := f.runSingleTrial(formatServerTask(t, `env: {SUITE_FILE: "{{suite_dir}}/suite.yaml"}`, containsHello))
	assert.Contains(t, listToolResults(trial)[0], "permission denied")
}

func TestCommandTools(t *testing.T) {
	requireShell(t)
	const tools = `subject.tools=[{name: append, command: [sh, append.sh]}, {name: fail, command: [sh, -c, "echo no >&2; exit 1"]}, {name: loop, command: [sleep, "60"], timeout: 1ms}, {name: outage, command: [sh, -c, "exit 75"]}]`
	f := newFixture(t)
	f.writeFile("append.sh", "cat >> log; grep -c '' log")
	f.options.Overrides = []string{tools}
	f.stubToolCalls(chat.ToolCall{Name: "append", Arguments: `{"a": "$(x)"}`}, chat.ToolCall{Name: "fail"}, chat.ToolCall{Name: "loop"}, chat.ToolCall{Name: "append"})
	run, trials := f.runSuite(roles + "\nrepeats: 2" + formatTask(`{type: contains, value: "$(x)", state: log}, {type: equals, value: "3", state: {tool: append}}`))
	assert.Equal(t, record.Counts{Passed: 2}, run.Counts, trials[0].Faults())
	assert.Equal(t, []string{"1", "Error: sh exited with code 1: no", "Error: sleep: timed out after 1ms", "2"}, listToolResults(trials[1]))
	assert.Contains(t, run.Experiment.Tasks["t"], "variants[default].script_contents")

	for name, reason := range map[string]record.FailureReason{"outage": record.ToolError, "fail": record.InvalidOutput} {
		f = newFixture(t)
		f.options.Overrides = []string{tools}
		f.stubToolCalls(chat.ToolCall{Name: name})
		assertFailure(t, f.runSingleTrial(roles+formatTask("{type: contains, value: x, state: log, negate: true}")), reason.Outcome(), reason)
	}
}

func TestMaxToolRounds(t *testing.T) {
	f := newFixture(t)
	f.options.Overrides = []string{"subject.tools=[{name: f, result: ok}]", "subject.max_tool_rounds=2"}
	f.stubToolCalls(chat.ToolCall{Name: "f"}, chat.ToolCall{Name: "f"})
	assertFailure(t, f.runSingleTrial(roles+formatTask(containsHello)), record.Failed, record.ToolRoundLimit)
}

func TestPlanRejectsInvalidTools(t *testing.T) {
	t.Setenv("KEY", "sk-of-the-judge")
	for override, expected := range map[string]string{
		"subject.tools=[{name: f, result: x, command: [go]}]":       "tools[0].result: does not apply to a tool with a command",
		"subject.tools=[{name: f, command: [./none]}]":              "tools[0].command: file ./none not found",
		"subject.mcp_servers=[{tools: [f]}]":                        "mcp_servers[0].command: is missing",
		"subject.mcp_servers=[{command: [go], pass_env: [KEY]}]":    "KEY contains a credential of the route claude",
		"tasks.t.criteria.0.state={tool: f}":                        `state.tool: the subject has no MCP server, and no tool "f"`,
		"tasks.t.criteria.0.state=../db.json":                       "state.file: must be a relative path",
		"tasks.t.criteria.0={type: tool_called, tool: f, state: a}": "state: does not apply to tool_called",
	} {
		f := newFixture(t)
		f.options.Overrides = []string{"routes.claude.api_key_env=KEY", override}
		assert.Contains(t, f.getPlanError(roles+formatTask(containsHello)), expected)
	}
}
