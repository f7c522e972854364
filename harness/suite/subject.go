package suite

import "github.com/evalvet/evalvet/harness/chat"

// SubjectKind says what produces a trial's replies.
type SubjectKind string

// The kinds of subject. For a subject without a route, a run records the kind as its provider.
const (
	ChatSubject     SubjectKind = "chat"
	CommandSubject  SubjectKind = "command"
	FuncSubject     SubjectKind = "func"
	HTTPSubject     SubjectKind = "http"
	RecordedSubject SubjectKind = "recorded"
	// TranscriptSubject is a stored conversation: nothing is called.
	TranscriptSubject SubjectKind = "transcript"
)

// SubjectKind returns the kind of subject that the settings select.
func (s Settings) SubjectKind() SubjectKind {
	switch {
	case s.Transcript != "":
		return TranscriptSubject
	case s.Subject.Recorded != "":
		return RecordedSubject
	case !isZero(s.Subject.HTTP):
		return HTTPSubject
	case s.Subject.Runs():
		return CommandSubject
	case s.Subject.Func != "":
		return FuncSubject
	}
	return ChatSubject
}

// HTTP is an endpoint that is called once for each turn. Its templates also have
// the columns prompt, messages and session_id.
type HTTP struct {
	URL        string            `yaml:"url,omitempty" json:"url,omitempty" jsonschema:"The endpoint, a template in which values are percent-encoded."`
	Method     string            `yaml:"method,omitempty" json:"method,omitempty" jsonschema:"GET, POST or PUT. The default is POST."`
	Headers    map[string]string `yaml:"headers,omitempty" json:"headers,omitempty" jsonschema:"Headers, each a template. ${NAME} in a value is an environment variable."`
	Body       map[string]any    `yaml:"body,omitempty" json:"body,omitempty" jsonschema:"The JSON body, in which each string is a template. The default has prompt, messages and session_id."`
	AnswerPath string            `yaml:"answer_path,omitempty" json:"answer_path,omitempty" jsonschema:"The JSONPath of the answer in the response. The default is the whole response, as text."`

	AllowInsecureHTTP bool     `yaml:"allow_insecure_http,omitempty" json:"allow_insecure_http,omitempty" jsonschema:"Allows credentials to be sent over http:// to a host that is not loopback."`
	RequestsPerMinute *float64 `yaml:"requests_per_minute,omitempty" json:"requests_per_minute,omitempty" jsonschema:"Limits the rate of requests."`
	MaxRetries        *int     `yaml:"max_retries,omitempty" json:"max_retries,omitempty" jsonschema:"How often a request is retried after a transient error. The default is 3."`
}

// Messages are the fixed messages of a conversation. In YAML, a scalar is one [Message.From].
type Messages []Message

// A Message is one fixed message, or a list of them from the case. In YAML, a scalar is its content.
type Message struct {
	Role    chat.Role `yaml:"role,omitempty" json:"role,omitempty" jsonschema:"The default is user. An assistant message is an example, and the subject answers each user message that has none."`
	Content string    `yaml:"content,omitempty" json:"content,omitempty" jsonschema:"The text, a template."`
	From    string    `yaml:"from,omitempty" json:"from,omitempty" jsonschema:"In place of role and content: a template that yields a JSON list of messages, or of user messages as text."`
}

// An MCPServer offers tools to a chat model over standard input and output. Each trial starts its own.
type MCPServer struct {
	Program `yaml:",inline"`
	Tools   []string `yaml:"tools,omitempty" json:"tools,omitempty" jsonschema:"The tools that the model is offered. The default is all."`
}

// A State replaces the answer as the text that a criterion grades. In YAML, a scalar is its file.
type State struct {
	File      string         `yaml:"file,omitempty" json:"file,omitempty" jsonschema:"A file in the workspace, a template."`
	Tool      string         `yaml:"tool,omitempty" json:"tool,omitempty" jsonschema:"A tool that is called after the conversation."`
	Arguments map[string]any `yaml:"arguments,omitempty" json:"arguments,omitempty" jsonschema:"The tool's arguments, in which each string is a template."`
}

// IsSet reports whether the criterion grades a state.
func (s State) IsSet() bool { return s.File != "" || s.Tool != "" }

// ToolPrograms returns the commands of the subject's tools and MCP servers.
func (s Subject) ToolPrograms() []Program {
	var programs []Program
	for _, tool := range s.Tools {
		if tool.Runs() {
			programs = append(programs, tool.Program)
		}
	}
	for _, server := range s.MCPServers {
		programs = append(programs, server.Program)
	}
	return programs
}
