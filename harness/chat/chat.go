// Package chat defines vendor-neutral types for model calls. The packages under
// harness/provider translate them to each vendor's API.
package chat

import (
	"context"
	"encoding/json"
)

// A Client calls the models behind one endpoint. It makes one attempt: the
// harness rate-limits and retries calls. It must be safe for concurrent use.
type Client func(context.Context, Request) (Response, error)

// Role says who wrote a message.
type Role string

// The authors of messages.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Message is one entry of a conversation.
type Message struct {
	Role      Role       `json:"role"`
	Content   string     `json:"content"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Reasoning is stored for readers. It is never graded or shown to a judge.
	Reasoning string `json:"reasoning,omitempty"`
	// IsExample marks a user or assistant message that the suite supplied as context,
	// such as a few-shot example. It is not one of the subject's [Replies].
	IsExample bool `json:"example,omitempty"`
	// Native is the [Response.Native] of an assistant message. It is not stored.
	Native json.RawMessage `json:"-"`
}

// A ToolCall is the assistant's use of a tool, with what the tool returned.
type ToolCall struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Arguments is the JSON that the model wrote, which need not be valid.
	Arguments string `json:"arguments,omitempty"`
	Result    string `json:"result,omitempty"`
}

// A Tool is offered to a model.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Parameters is a JSON Schema.
	Parameters map[string]any `json:"parameters,omitempty"`
}

// A Request asks a model for its next message. What is unset is not sent.
type Request struct {
	Model       string
	Messages    []Message
	Tools       []Tool
	Temperature *float64
	MaxTokens   *int
	// Schema is a JSON Schema that the answer must follow.
	Schema json.RawMessage
	// Params are merged into the provider's request body.
	Params map[string]any
}

// A Response is a model's next message.
type Response struct {
	Text      string
	ToolCalls []ToolCall
	// Model is the model that served the call, as the provider names it.
	Model string
	// Usage is nil if the provider reported none.
	Usage *Usage
	// CutOff reports that a token limit or a filter ended the message.
	CutOff bool
	// Finish says which of the two it was, and FinishDetail describes it for a person.
	Finish       FinishReason
	FinishDetail string
	// Reasoning is the text that the model produced before its answer.
	Reasoning string
	// Native is the message in the provider's format, with its signatures and encrypted
	// reasoning. In a tool loop the same client gets it back as [Message.Native].
	Native json.RawMessage
}

// Message returns the response as the next message of its conversation.
func (r Response) Message() Message {
	return Message{Role: Assistant, Content: r.Text, ToolCalls: r.ToolCalls, Reasoning: r.Reasoning, Native: r.Native}
}

// FinishReason says why a model's message ended. A client returns an error for any
// other cause, such as an aborted generation or an unknown stop reason.
type FinishReason string

// The finish reasons.
const (
	// Finished means that the model ended its message or called a tool.
	Finished FinishReason = ""
	// TokenLimit means that max_tokens or the context window was exhausted.
	TokenLimit FinishReason = "token_limit"
	// Refusal means that the model or a content filter refused the request.
	Refusal FinishReason = "refusal"
)

// Usage counts tokens. Cached and cache-write tokens are part of InputTokens,
// whichever way the provider reports them.
type Usage struct {
	InputTokens       int64 `json:"input_tokens"`
	CachedInputTokens int64 `json:"cached_input_tokens,omitempty"`
	CacheWriteTokens  int64 `json:"cache_write_tokens,omitempty"`
	OutputTokens      int64 `json:"output_tokens"`
}

// Total counts each token once.
func (u Usage) Total() int64 { return u.InputTokens + u.OutputTokens }

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.InputTokens += other.InputTokens
	u.CachedInputTokens += other.CachedInputTokens
	u.CacheWriteTokens += other.CacheWriteTokens
	u.OutputTokens += other.OutputTokens
}
