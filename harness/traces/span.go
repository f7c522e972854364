package traces

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/evalvet/evalvet/harness/internal/textfile"
)

// maxBatchBytes limits one top-level JSON object, which is decoded as a whole.
const maxBatchBytes = 512 << 20

// A modelCall is the span of an inference, or of an agent's invocation.
type modelCall struct {
	traceID, spanID, conversationID string
	model, service                  string
	isAgent                         bool
	errorText                       string
	systemInstructions              []part
	// messages are the input, followed by the first choice of the output.
	messages []message
}

// visitCalls calls visit for each model call in the files, in order.
func visitCalls(ctx context.Context, paths []string, visit func(*modelCall) error) error {
	for _, path := range paths {
		if err := visitFile(ctx, path, visit); err != nil {
			return err
		}
	}
	return nil
}

func visitFile(ctx context.Context, path string, visit func(*modelCall) error) error {
	file, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for value, err := range textfile.ReadJSONValues(file, maxBatchBytes) {
		if err == nil {
			err = cmp.Or(ctx.Err(), visitBatch(value.Text, visit))
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, value.Line, err)
		}
	}
	return nil
}

func visitBatch(encoded []byte, visit func(*modelCall) error) error {
	batch, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(encoded)
	if err != nil {
		return fmt.Errorf("invalid OTLP JSON: %w", err)
	}
	for _, resource := range batch.ResourceSpans().All() {
		service := getString(resource.Resource().Attributes(), "service.name")
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				call, err := parseSpan(span, service)
				if err == nil && call != nil {
					err = visit(call)
				}
				if err != nil {
					return fmt.Errorf("span %s: %w", span.SpanID(), err)
				}
			}
		}
	}
	return nil
}

var (
	inferenceOperations = []string{"chat", "text_completion", "generate_content"}
	agentOperations     = []string{"invoke_agent", "invoke_workflow"}
)

// parseSpan returns nil if span is not a model call.
func parseSpan(span ptrace.Span, service string) (*modelCall, error) {
	attributes := span.Attributes()
	for _, event := range span.Events().All() {
		if event.Name() == "gen_ai.client.inference.operation.details" {
			for name, value := range event.Attributes().All() {
				value.CopyTo(attributes.PutEmpty(name))
			}
		}
	}
	operation := getString(attributes, "gen_ai.operation.name")
	isAgent := slices.Contains(agentOperations, operation)
	if operation != "" && !isAgent && !slices.Contains(inferenceOperations, operation) {
		return nil, nil
	}
	call := &modelCall{
		traceID: span.TraceID().String(), spanID: span.SpanID().String(), service: service, isAgent: isAgent,
		conversationID: getString(attributes, "gen_ai.conversation.id"),
		model:          cmp.Or(getString(attributes, "gen_ai.response.model"), getString(attributes, "gen_ai.request.model")),
		errorText:      getString(attributes, "error.type"),
	}
	if span.Status().Code() == ptrace.StatusCodeError {
		call.errorText = cmp.Or(span.Status().Message(), call.errorText, "error")
	}
	if err := call.readMessages(attributes); err != nil {
		return nil, err
	}
	if operation == "" && len(call.messages) == 0 {
		return nil, nil
	}
	return call, nil
}

func (c *modelCall) readMessages(attributes pcommon.Map) error {
	var input, output []message
	if err := cmp.Or(
		decodeAttribute(attributes, "gen_ai.system_instructions", &c.systemInstructions),
		decodeAttribute(attributes, "gen_ai.input.messages", &input),
		decodeAttribute(attributes, "gen_ai.output.messages", &output),
	); err != nil {
		return err
	}
	if len(input) == 0 {
		input, output = readIndexedMessages(attributes, "gen_ai.prompt"), readIndexedMessages(attributes, "gen_ai.completion")
	}
	if len(input) == 0 {
		return nil
	}
	c.messages = input
	switch {
	case len(output) == 0:
		c.errorText = cmp.Or(c.errorText, "no output was recorded")
	case c.isAgent:
		c.messages = append(input, output...)
	default:
		output[0].Role = "assistant"
		c.messages = append(input, output[0])
	}
	return nil
}

func getString(attributes pcommon.Map, name string) string {
	if value, isSet := attributes.Get(name); isSet {
		return value.AsString()
	}
	return ""
}
