package suite

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
)

// subjectKinds lists each kind's name in messages, and the keys of a [Subject] that it accepts.
var subjectKinds = map[SubjectKind]struct{ description, keys string }{
	ChatSubject:       {"a chat model", "route model system temperature max_tokens params tools mcp_servers max_tool_rounds"},
	CommandSubject:    {"a command", "route model system command preset output providers " + commandKeys},
	FuncSubject:       {"a func", "route model system func timeout"},
	HTTPSubject:       {"an HTTP subject", "model system http timeout"},
	RecordedSubject:   {"a recorded answer", "model system recorded"},
	TranscriptSubject: {"a stored transcript", "model"},
}

func (c *validator) checkSubject(l Layered) {
	key := func(name string) Key { return l.Key(Key("subject").Dot(name)) }
	s, kind := l.Subject, l.SubjectKind()
	c.rejectKeys(key, subjectKinds[kind].description, without(listSetKeys(s), strings.Fields(subjectKinds[kind].keys)))
	switch kind {
	case ChatSubject:
		if s.Route == "" && s.Model == "" {
			c.addProblem(key(""), "is missing: set route and model, command, http or recorded")
			return
		}
		c.checkSampling(key, s.Sampling)
		c.checkTools(key, s)
	case CommandSubject:
		c.checkProgram(key, s.Program)
	case HTTPSubject:
		c.checkHTTP(func(name string) Key { return key("http." + name) }, s.HTTP)
	}
	if kind == ChatSubject || s.Route != "" {
		c.checkModel(key, s.Route, s.Model)
	}
}

func (c *validator) checkTools(key func(string) Key, s Subject) {
	const maxToolRounds = 1_000
	checkRange(c, key("max_tool_rounds"), s.MaxToolRounds, 1, maxToolRounds)
	usedNames := map[string]bool{"": true}
	for i, tool := range s.Tools {
		toolKey := key(fmt.Sprintf("tools[%d]", i))
		if usedNames[tool.Name] {
			c.addProblem(toolKey, "needs a unique name")
		}
		usedNames[tool.Name] = true
		if len(tool.Command) == 0 {
			c.rejectKeys(toolKey.Dot, "a tool without a command", listSetKeys(tool.Program))
			continue
		}
		c.rejectKeys(toolKey.Dot, "a tool with a command", listSetKeys(Tool{Result: tool.Result}))
		c.checkToolProgram(toolKey, tool.Program)
	}
	for i, server := range s.MCPServers {
		serverKey := key(fmt.Sprintf("mcp_servers[%d]", i))
		if len(server.Command) == 0 {
			c.addProblem(serverKey.Dot("command"), "is missing")
		}
		c.checkToolProgram(serverKey, server.Program)
	}
}

func (c *validator) checkToolProgram(key Key, p Program) {
	c.rejectKeys(key.Dot, "a tool", without(listSetKeys(p), strings.Fields("command "+commandKeys)))
	c.checkProgram(key.Dot, Program{MaxOutputBytes: p.MaxOutputBytes})
}

var templateActionPattern = regexp.MustCompile(`\{\{.*?\}\}`)

func (c *validator) checkHTTP(key func(string) Key, h HTTP) {
	// A case must not choose the host that gets the credentials.
	literalPrefix, _, isTemplate := strings.Cut(h.URL, "{{")
	parsed, err := url.Parse(literalPrefix)
	isValid := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != "" && parsed.User == nil
	if !isValid || isTemplate && parsed.Path == "" {
		c.addProblem(key("url"), "must be an http:// or https:// address with no password, and with templates only in its path and query")
	}
	if h.Method != "" {
		checkEnum(c, key("method"), h.Method, http.MethodGet, http.MethodPost, http.MethodPut)
	}
	if h.Method == http.MethodGet {
		c.rejectKeys(key, "the method GET", listSetKeys(HTTP{Body: h.Body}))
	}
	literalHeaders := map[string]string{}
	for name, value := range h.Headers {
		literalHeaders[name] = templateActionPattern.ReplaceAllString(value, "")
	}
	c.checkHeaders(key("headers"), literalHeaders)
	checkRange(c, key("requests_per_minute"), h.RequestsPerMinute, 0.01, math.MaxFloat64)
	checkRange(c, key("max_retries"), h.MaxRetries, 0, maxRetries)
}

// checkConversation validates the keys that supply a trial's user messages.
func (c *validator) checkConversation(l Layered, task Task) {
	sources := listSetKeys(Settings{Prompt: l.Prompt, Messages: l.Messages, Transcript: l.Transcript})
	switch {
	case len(sources) > 1:
		c.addProblem(l.Key(Key(sources[1])), "set only one of prompt, messages and transcript")
	case task.Simulation != nil && len(sources) == 1 && sources[0] != "prompt":
		c.addProblem(l.Key(Key(sources[0])), "does not apply to a task with a simulation")
	case task.Simulation != nil && l.SubjectKind() == RecordedSubject:
		c.addProblem(l.Key("subject.recorded"), "does not apply to a task with a simulation")
	case task.Simulation == nil && len(sources) == 0 && l.SubjectKind() != RecordedSubject:
		c.addProblem(l.Key("prompt"), "is missing: a task needs a prompt, messages, a transcript or a simulation")
	}
	if l.Messages != nil && len(l.Messages) == 0 {
		c.addProblem(l.Key("messages"), "the list is empty")
	}
	for i, message := range l.Messages {
		key := l.Key("messages").At("", i)
		if message.From != "" {
			c.rejectKeys(key.Dot, "a message with from", listSetKeys(Message{Role: message.Role, Content: message.Content}))
			continue
		}
		if message.Content == "" {
			c.addProblem(key.Dot("content"), "is missing")
		}
		if message.Role != "" {
			checkEnum(c, key.Dot("role"), message.Role, chat.System, chat.User, chat.Assistant)
		}
	}
}

// checkStates validates the state of each criterion against one variant's tools.
func (c *validator) checkStates(l Layered, task Task) {
	for i, criterion := range task.Criteria {
		key, state := l.task.At("criteria", i).Dot("state"), criterion.State
		hasCommandTool := slices.ContainsFunc(l.Subject.Tools, func(tool Tool) bool { return tool.Name == state.Tool && tool.Runs() })
		switch {
		case !criterion.IsEnabled() || isZero(state):
		case (state.File == "") == (state.Tool == ""):
			c.addProblem(key, "needs either file or tool")
		case state.File != "":
			c.rejectKeys(key.Dot, "a file", listSetKeys(State{Arguments: state.Arguments}))
		case !hasCommandTool && len(l.Subject.MCPServers) == 0:
			c.addProblem(key.Dot("tool"), "the subject has no MCP server, and no tool %q with a command", state.Tool)
		}
	}
}
