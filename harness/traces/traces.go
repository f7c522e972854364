// Package traces converts OpenTelemetry GenAI traces to a dataset of transcripts.
package traces

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/evalvet/evalvet/harness/chat"
)

// Counts describe an import.
type Counts struct {
	// Conversations is the number of rows, of which Failed end in an error.
	Conversations, Failed int
	// WithoutContent is the number of model calls that recorded no messages.
	WithoutContent int
}

// A row is one line of the dataset.
type row struct {
	ID         string         `json:"id"`
	Transcript []chat.Message `json:"transcript"`
	// Prompt is the first user message, and Answer the last reply.
	Prompt         string `json:"prompt"`
	Answer         string `json:"answer"`
	Model          string `json:"model"`
	Service        string `json:"service"`
	TraceID        string `json:"trace_id"`
	ConversationID string `json:"conversation_id"`
	Error          string `json:"error"`
}

// Import reads the OTLP JSON files at paths and writes one JSON line for each
// conversation to w. It reads each file twice, so that it keeps only hashes in
// memory, and it writes nothing if any file is invalid.
func Import(ctx context.Context, w io.Writer, paths ...string) (Counts, error) {
	var counts Counts
	index := newConversationIndex()
	err := visitCalls(ctx, paths, func(call *modelCall) error {
		if len(call.messages) > 0 {
			index.addCall(call)
		} else if !call.isAgent {
			counts.WithoutContent++
		}
		return nil
	})
	if err != nil {
		return counts, err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	err = visitCalls(ctx, paths, func(call *modelCall) error {
		if len(call.messages) == 0 || !index.claimConversation(call) {
			return nil
		}
		counts.Conversations++
		if call.errorText != "" {
			counts.Failed++
		}
		return encoder.Encode(newRow(call))
	})
	if err != nil || counts.Conversations > 0 {
		return counts, err
	}
	if counts.WithoutContent > 0 {
		return counts, fmt.Errorf("none of the %d model calls has gen_ai.input.messages: enable the capture of message content on spans in the instrumentation", counts.WithoutContent)
	}
	return counts, errors.New("found no GenAI spans: expected OTLP JSON with resourceSpans, as the OpenTelemetry Collector's file exporter writes it")
}

func newRow(call *modelCall) row {
	transcript := buildTranscript(call.systemInstructions, call.messages)
	prompt := ""
	for _, message := range transcript {
		if message.Role == chat.User {
			prompt = cmp.Or(prompt, message.Content)
		}
	}
	return row{
		ID: call.traceID + "-" + call.spanID, Transcript: transcript, Prompt: prompt, Answer: chat.LastReply(transcript),
		Model: call.model, Service: call.service, TraceID: call.traceID, ConversationID: call.conversationID, Error: call.errorText,
	}
}
