package harness_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
)

var claudeDirectory = flag.String("claude-code", "", "the directory of the claude program; see make test-claude-code")

const (
	claudeModel  = "claude-sonnet-4-5"
	claudeJudge  = "claude-opus-5-5"
	claudeTask   = "\nsubject: {preset: claude-code, route: claude, model: " + claudeModel + ", timeout: 3m}"
	claudeJudged = "\nsubject: {recorded: hello}\nevaluation: {route: claude, model: " + claudeJudge + "}"
)

type jsonObject = map[string]any

type mockRequest struct {
	Model, host, path, apiKey, body string
	// index counts the requests from 0.
	index int
}

// A mockReply is a text or a tool call, or an HTTP error if status is set.
type mockReply struct {
	text, tool, stopReason string
	input                  jsonObject
	status                 int
}

// A claudeFixture runs the real Claude Code against a streaming Messages API, in which each call costs 107 tokens.
type claudeFixture struct {
	*fixture
	url          string
	mockRequests []mockRequest
}

func newClaudeFixture(t *testing.T, respond func(mockRequest) mockReply) *claudeFixture {
	if *claudeDirectory == "" {
		t.Skip("run by make test-claude-code")
	}
	enableLoopbackOnly(t)
	t.Setenv("PATH", *claudeDirectory+":"+os.Getenv("PATH"))
	t.Setenv("MOCK_KEY", "sk-dummy-0123")
	f := &claudeFixture{fixture: newFixture(t)}
	var mutex sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mutex.Lock()
		defer mutex.Unlock()
		request := mockRequest{host: r.Host, path: r.URL.Path, apiKey: r.Header.Get("X-Api-Key"), body: string(body), index: len(f.mockRequests)}
		if json.Unmarshal(body, &request) != nil {
			http.NotFound(w, r)
			return
		}
		f.mockRequests = append(f.mockRequests, request)
		writeMockReply(w, request, respond(request))
	}))
	t.Cleanup(server.Close)
	f.url = server.URL
	f.options.Overrides = []string{"routes.claude.base_url=" + f.url, "routes.claude.api_key_env=MOCK_KEY"}
	return f
}

// enableLoopbackOnly fails unless the test runs in a network namespace of its own.
func enableLoopbackOnly(t *testing.T) {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	isExternal := func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }
	require.False(t, slices.ContainsFunc(interfaces, isExternal), "Claude Code must not reach the network: use make test-claude-code")
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	require.NoError(t, err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	require.NoError(t, err)
	request.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	require.NoError(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

func writeMockReply(w http.ResponseWriter, request mockRequest, reply mockReply) {
	if reply.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.status)
		fmt.Fprintf(w, `{"type": "error", "error": {"type": "api_error", "message": %q}}`, reply.text)
		return
	}
	block, delta, stopReason := jsonObject{"type": "text", "text": ""}, jsonObject{"type": "text_delta", "text": reply.text}, "end_turn"
	if reply.tool != "" {
		input, _ := json.Marshal(reply.input)
		block = jsonObject{"type": "tool_use", "id": fmt.Sprint("tool_", request.index), "name": reply.tool, "input": jsonObject{}}
		delta, stopReason = jsonObject{"type": "input_json_delta", "partial_json": string(input)}, "tool_use"
	}
	if reply.stopReason != "" {
		stopReason = reply.stopReason
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []jsonObject{
		{"type": "message_start", "message": jsonObject{"id": fmt.Sprint("message_", request.index), "type": "message", "role": "assistant", "model": request.Model, "content": []any{}, "usage": jsonObject{"input_tokens": 100, "output_tokens": 0}}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": jsonObject{"stop_reason": stopReason}, "usage": jsonObject{"output_tokens": 7}},
		{"type": "message_stop"},
	} {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
}

// replyInOrder returns the replies in order, and then repeats the last one.
func replyInOrder(replies ...mockReply) func(mockRequest) mockReply {
	return func(request mockRequest) mockReply { return replies[min(request.index, len(replies)-1)] }
}

var helloReply = mockReply{text: "hello"}

func TestRealClaudeCodeCountsSubagentsOncePerTurn(t *testing.T) {
	subagent := mockReply{tool: "Agent", input: jsonObject{"description": "d", "prompt": "p", "subagent_type": "general-purpose", "model": "haiku", "run_in_background": false}}
	f := newClaudeFixture(t, replyInOrder(subagent, helloReply))
	run, trials := f.runSuite(claudeTask + "\ntasks: [{id: t, messages: [first, second], criteria: [" + containsHello + "]}]")
	require.Equal(t, record.Passed, trials[0].Outcome, trials[0].Faults())
	calls := trials[0].Calls
	require.Len(t, calls, 3)
	assert.Equal(t, []any{claudeModel, true, f.mockRequests[1].Model}, []any{calls[0].ServedModel, calls[1].IsSubagent, calls[1].Model})
	assert.EqualValues(t, 107*len(f.mockRequests), run.Spend[record.Subject].Total())
	assert.Contains(t, f.mockRequests[3].body, `"first"`, "the second turn continues the session")
}

func TestRealClaudeCodeRefusalNeverSwitchesModel(t *testing.T) {
	refuseOnce := replyInOrder(mockReply{text: "no", stopReason: "refusal"}, mockReply{text: passingVerdict})
	f := newClaudeFixture(t, func(request mockRequest) mockReply {
		if request.Model == claudeJudge {
			request.index = 0
		}
		return refuseOnce(request)
	})
	assertFailure(t, f.runSingleTrial(claudeJudged+formatTask("{type: agent_judge, preset: claude-code, rubric: r}")), record.Errored, record.JudgeError)
	for _, request := range f.mockRequests {
		assert.Equal(t, claudeJudge, request.Model)
	}
	f = newClaudeFixture(t, replyInOrder(mockReply{text: "no", stopReason: "refusal"}))
	assertFailure(t, f.runSingleTrial(claudeTask+formatTask(lacksSecret)), record.Failed, record.Refusal)
}

func TestRealClaudeCodeIgnoresBaseURLInWorkspace(t *testing.T) {
	f := newClaudeFixture(t, replyInOrder(helloReply))
	f.writeFile("repo/.claude/settings.json", `{"env": {"ANTHROPIC_BASE_URL": "`+f.url+`/elsewhere"}}`)
	assert.Equal(t, record.Passed, f.runSingleTrial(claudeTask+"\nworkspace: {template: repo}"+formatTask(containsHello)).Outcome)
	assert.Equal(t, []string{"/v1/messages", "sk-dummy-0123"}, []string{f.mockRequests[0].path, f.mockRequests[0].apiKey})
}

func TestRealClaudeCodeJudgeRunsTestsInSandbox(t *testing.T) {
	var f *claudeFixture
	f = newClaudeFixture(t, func(request mockRequest) mockReply {
		command := "go test -vet=off ./... && cat " + f.resolvePath("suite.yaml")
		return replyInOrder(mockReply{tool: "Bash", input: jsonObject{"command": command, "timeout": 600_000}}, mockReply{text: passingVerdict})(request)
	})
	f.writeFile("repo/go.mod", "module example.test/graded\n")
	f.writeFile("repo/graded_test.go", "package graded\n")
	output, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	buildCache := strings.TrimSpace(string(output))
	trial := f.runSingleTrial(claudeJudged + "\nsandbox: {write: ['" + buildCache + "']}\nworkspace: {template: repo}" +
		formatTask("{type: agent_judge, preset: claude-code, rubric: r, env: {GOCACHE: '"+buildCache+"'}}"))
	require.Equal(t, record.Passed, trial.Outcome, trial.Faults())
	assert.Empty(t, trial.PermissionDenials)
	assert.Regexp(t, `ok +\\texample.test/graded.*suite.yaml: Permission denied`, f.mockRequests[1].body)
}

func TestRealClaudeCodeDeniedCallIsNotToolCall(t *testing.T) {
	f := newClaudeFixture(t, replyInOrder(mockReply{tool: "Bash", input: jsonObject{"command": "go test ./..."}}, helloReply))
	trial := f.runSingleTrial(claudeTask + formatTask("{type: tool_called, tool: Bash}"))
	assertFailure(t, trial, record.Failed, record.CriteriaNotMet)
	require.Len(t, trial.PermissionDenials, 1)
	assert.Equal(t, []any{record.Subject, "Bash"}, []any{trial.PermissionDenials[0].Role, trial.PermissionDenials[0].Name})
}

func TestRealClaudeCodeInputStaysText(t *testing.T) {
	f := newClaudeFixture(t, replyInOrder(helloReply))
	f.writeFile("repo/notes.txt", "CONTENT OF NOTES")
	trial := f.runSingleTrial(claudeTask + "\nworkspace: {template: repo}\ntasks: [{id: t, messages: ['see @notes.txt', /cost, /clear], criteria: [" + containsHello + "]}]")
	assert.Equal(t, []string{"hello", "hello", "hello"}, chat.Replies(trial.Transcript), trial.Error)
	require.Len(t, f.mockRequests, 3)
	assert.Regexp(t, `"see @notes.txt".*"/cost".*"/clear"`, f.mockRequests[2].body)
	assert.NotContains(t, f.mockRequests[2].body, "CONTENT OF NOTES")
}

func TestRealClaudeCodeAPIErrorIsErroredWithCause(t *testing.T) {
	for _, c := range []struct {
		status    int
		overrides []string
		cause     string
	}{
		{http.StatusBadRequest, nil, "the gateway is misconfigured"},
		{http.StatusServiceUnavailable, nil, "503"},
		{http.StatusServiceUnavailable, []string{"routes.claude.max_retries=10", "subject.timeout=30s"}, "still retrying"},
	} {
		f := newClaudeFixture(t, replyInOrder(mockReply{status: c.status, text: "the gateway is misconfigured"}))
		f.options.Overrides = append(f.options.Overrides, c.overrides...)
		trial := f.runSingleTrial(claudeTask + formatTask(lacksSecret))
		assertFailure(t, trial, record.Errored, record.InfrastructureError)
		assert.Contains(t, trial.Error, c.cause)
		assert.NotContains(t, f.readFile("run/results.jsonl"), "synthetic")
	}
}

func TestRealClaudeCodeReachesRouteLikeChatModel(t *testing.T) {
	f := newClaudeFixture(t, replyInOrder(helloReply))
	// The mock is also the proxy, which a loopback route must bypass.
	t.Setenv("HTTP_PROXY", strings.Replace(f.url, "127.0.0.1", "localhost", 1))
	t.Setenv("NO_PROXY", "")
	for i, baseURL := range []string{f.url + "/v1/", "http://gateway.test/v1"} {
		f.options.Overrides = []string{"routes.claude.base_url=" + baseURL}
		require.NoError(t, os.RemoveAll(f.resolvePath("run")))
		trial := f.runSingleTrial(claudeTask + formatTask(containsHello))
		require.Equal(t, record.Passed, trial.Outcome, trial.Faults())
		assert.Equal(t, "/v1/messages", f.mockRequests[i].path)
		assert.Contains(t, baseURL, f.mockRequests[i].host)
	}
}
