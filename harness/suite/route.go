package suite

import "github.com/evalvet/evalvet/harness/chat"

// A Route is an endpoint and the names of the variables that hold its credentials.
type Route struct {
	Provider  chat.Provider `yaml:"provider" json:"provider" jsonschema:"The protocol that the endpoint speaks."`
	BaseURL   string        `yaml:"base_url,omitempty" json:"base_url,omitempty" jsonschema:"The endpoint. The default is the vendor's own service."`
	APIKeyEnv string        `yaml:"api_key_env,omitempty" json:"api_key_env,omitempty" jsonschema:"The environment variable that holds the API key."`

	API               chat.API          `yaml:"api,omitempty" json:"api,omitempty" jsonschema:"OpenAI: the API to call. The default is chat_completions."`
	Headers           map[string]string `yaml:"headers,omitempty" json:"headers,omitempty" jsonschema:"Headers for every request. ${NAME} in a value is an environment variable."`
	AllowInsecureHTTP bool              `yaml:"allow_insecure_http,omitempty" json:"allow_insecure_http,omitempty" jsonschema:"Allows credentials to be sent over http:// to a host that is not loopback."`
	StructuredOutput  *bool             `yaml:"structured_output,omitempty" json:"structured_output,omitempty" jsonschema:"False sends judges no JSON Schema, for models that reject one. The default is true."`

	Region             string `yaml:"region,omitempty" json:"region,omitempty" jsonschema:"Bedrock: the AWS region."`
	AccessKeyIDEnv     string `yaml:"access_key_id_env,omitempty" json:"access_key_id_env,omitempty" jsonschema:"Bedrock: the variable that holds the access key ID."`
	SecretAccessKeyEnv string `yaml:"secret_access_key_env,omitempty" json:"secret_access_key_env,omitempty" jsonschema:"Bedrock: the variable that holds the secret access key."`
	SessionTokenEnv    string `yaml:"session_token_env,omitempty" json:"session_token_env,omitempty" jsonschema:"Bedrock: the variable that holds the session token."`
	Profile            string `yaml:"profile,omitempty" json:"profile,omitempty" jsonschema:"Bedrock: takes credentials from this AWS profile."`
	DefaultChain       bool   `yaml:"default_chain,omitempty" json:"default_chain,omitempty" jsonschema:"Bedrock: takes credentials from the AWS default chain, instance roles included."`

	Replies []Reply  `yaml:"replies,omitempty" json:"replies,omitempty" jsonschema:"Scripted: the first reply that matches answers a call."`
	Delay   Duration `yaml:"delay,omitempty" json:"delay,omitempty" jsonschema:"Scripted: how long each call takes."`

	RequestsPerMinute *float64 `yaml:"requests_per_minute,omitempty" json:"requests_per_minute,omitempty" jsonschema:"Spaces out the calls of all roles on this route."`
	MaxRetries        *int     `yaml:"max_retries,omitempty" json:"max_retries,omitempty" jsonschema:"How often a call is retried after a transient error. The default is 3."`
	Timeout           Duration `yaml:"timeout,omitempty" json:"timeout,omitempty" jsonschema:"The time limit of each attempt. The default is 10m."`
}

// A Reply is one response of a scripted route.
type Reply struct {
	Model     string `yaml:"model,omitempty" json:"model,omitempty" jsonschema:"Matches only calls to this model."`
	Match     string `yaml:"match,omitempty" json:"match,omitempty" jsonschema:"A regular expression that the call's last message must match."`
	Text      string `yaml:"text,omitempty" json:"text" jsonschema:"The answer."`
	Tool      string `yaml:"tool,omitempty" json:"tool,omitempty" jsonschema:"A tool that the reply calls."`
	Arguments string `yaml:"arguments,omitempty" json:"arguments,omitempty" jsonschema:"The tool's arguments, as JSON text."`
}

// A Subject is what is under test: a chat model, a command, a Go function, an
// HTTP endpoint or a recorded answer.
//
//evalvet:subject
type Subject struct {
	Route         string `yaml:"route,omitempty" json:"route,omitempty" jsonschema:"The name of a route."`
	Model         string `yaml:"model,omitempty" json:"model,omitempty" jsonschema:"The model, as the route names it."`
	System        string `yaml:"system,omitempty" json:"system,omitempty" jsonschema:"The system prompt, a template over the case's columns."`
	Sampling      `yaml:",inline"`
	Tools         []Tool      `yaml:"tools,omitempty" json:"tools,omitempty" jsonschema:"The tools that a chat model is offered."`
	MCPServers    []MCPServer `yaml:"mcp_servers,omitempty" json:"mcp_servers,omitempty" jsonschema:"Servers whose tools a chat model is offered."`
	MaxToolRounds *int        `yaml:"max_tool_rounds,omitempty" json:"max_tool_rounds,omitempty" jsonschema:"The most model calls in one turn, after which the trial fails. The default is 20."`
	HTTP          HTTP        `yaml:"http,omitempty" json:"http,omitzero" jsonschema:"An endpoint that answers each turn."`
	Recorded      string      `yaml:"recorded,omitempty" json:"recorded,omitempty" jsonschema:"A stored answer, a template."`
	Program       `yaml:",inline"`
	Func          string `yaml:"func,omitempty" json:"func,omitempty" jsonschema:"The name of a Go function in harness.Options.Subjects."`
}

// An Evaluator is a model of the instrument. It is not a [Subject], and neither
// converts to the other.
//
//evalvet:evaluation
type Evaluator struct {
	Route    string `yaml:"route" json:"route" jsonschema:"The name of a route."`
	Model    string `yaml:"model" json:"model" jsonschema:"The model, as the route names it."`
	Sampling `yaml:",inline"`
}

// Sampling tunes a model's calls. What is unset is not sent.
type Sampling struct {
	Temperature *float64       `yaml:"temperature,omitempty" json:"temperature,omitempty" jsonschema:"The sampling temperature."`
	MaxTokens   *int           `yaml:"max_tokens,omitempty" json:"max_tokens,omitempty" jsonschema:"The most tokens in one answer."`
	Params      map[string]any `yaml:"params,omitempty" json:"params,omitempty" jsonschema:"Further fields of the request body, such as top_p."`
}

// A Tool is offered to a chat model, and returns a fixed result or the output of a command.
type Tool struct {
	Name        string         `yaml:"name" json:"name" jsonschema:"The tool's name."`
	Description string         `yaml:"description,omitempty" json:"description,omitempty" jsonschema:"What the model is told about it."`
	Parameters  map[string]any `yaml:"parameters,omitempty" json:"parameters,omitempty" jsonschema:"The JSON Schema of its arguments."`
	Result      string         `yaml:"result,omitempty" json:"result,omitempty" jsonschema:"What it returns, a template. With neither this nor a command, calling it ends the turn."`
	Program     `yaml:",inline"`
}

// A Program is a command that the harness runs in a workspace.
type Program struct {
	Command        []string          `yaml:"command,omitempty" json:"command,omitempty" jsonschema:"The program and its arguments, each a template. No shell reads them."`
	Preset         Preset            `yaml:"preset,omitempty" json:"preset,omitempty" jsonschema:"Drives a known agent."`
	Output         Output            `yaml:"output,omitempty" json:"output,omitempty" jsonschema:"The form of its standard output. The default is text."`
	Providers      []chat.Provider   `yaml:"providers,omitempty" json:"providers,omitempty" jsonschema:"The providers that it can talk to."`
	Env            map[string]string `yaml:"env,omitempty" json:"env,omitempty" jsonschema:"Variables to set, each a template."`
	PassEnv        []string          `yaml:"pass_env,omitempty" json:"pass_env,omitempty" jsonschema:"Variables to pass on from the harness's environment."`
	Timeout        Duration          `yaml:"timeout,omitempty" json:"timeout,omitempty" jsonschema:"The time limit of each run. The default is 10m."`
	MaxOutputBytes *int              `yaml:"max_output_bytes,omitempty" json:"max_output_bytes,omitempty" jsonschema:"The most that it may print. The default is 16 MiB."`
}

// Runs reports whether there is a command to run.
func (p Program) Runs() bool { return len(p.Command) > 0 || p.Preset != "" }

// Preset names an agent whose flags and output the harness knows.
type Preset string

// ClaudeCode is the preset for Anthropic's coding agent.
const ClaudeCode Preset = "claude-code"

// Output is the format of what a command prints.
type Output string

// The output formats.
const (
	// Text is the answer and nothing else.
	Text Output = "text"
	// JSONL is one event a line: text, tool calls and usage.
	JSONL Output = "jsonl"
)
