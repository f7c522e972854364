// Package messages implements the Messages API, which Anthropic and Bedrock share.
package messages

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/transport"
	"github.com/evalvet/evalvet/harness/provider/internal/wire"
)

// defaultMaxTokens is sent when the suite sets none, since the API needs one.
const defaultMaxTokens = 8192

// NewClient returns a client that takes nothing from the environment and
// traces nothing. The options give its endpoint and credentials.
func NewClient(endpoint chat.Endpoint, options ...option.RequestOption) chat.Client {
	service := anthropic.NewClient(append([]option.RequestOption{
		option.WithoutEnvironmentDefaults(),
		option.WithoutOpenTelemetry(),
		option.WithOpenTelemetryPropagation(false),
		option.WithHTTPClient(wire.NewTransport(endpoint)),
		option.WithMaxRetries(0),
		// The route's time limit is in the context. Without one of its own, the
		// SDK refuses a large max_tokens unless the answer is streamed.
		option.WithRequestTimeout(24 * time.Hour),
	}, options...)...).Messages
	return func(ctx context.Context, request chat.Request) (chat.Response, error) {
		params := buildParams(request)
		if err := wire.MergeParams(&params, collectExtraFields(request)); err != nil {
			return chat.Response{}, err
		}
		var httpResponse *http.Response
		message, err := service.New(ctx, params, option.WithResponseInto(&httpResponse))
		if err != nil {
			return wire.ConvertError(err)
		}
		return parseResponse(cmp.Or(message, &anthropic.Message{}), httpResponse)
	}
}

func buildParams(r chat.Request) anthropic.MessageNewParams {
	p := anthropic.MessageNewParams{Model: anthropic.Model(r.Model), MaxTokens: defaultMaxTokens}
	if r.MaxTokens != nil {
		p.MaxTokens = int64(*r.MaxTokens)
	}
	for _, message := range r.Messages {
		switch message.Role {
		case chat.System:
			p.System = append(p.System, anthropic.TextBlockParam{Text: message.Content})
		case chat.User:
			p.Messages = append(p.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(message.Content)))
		case chat.Assistant:
			p.Messages = append(p.Messages, convertAssistantMessage(r, message)...)
		}
	}
	if r.Schema != nil {
		p.OutputConfig.Format = param.Override[anthropic.JSONOutputFormatParam](map[string]any{"type": "json_schema", "schema": r.Schema})
	}
	for _, tool := range r.Tools {
		schema := map[string]any{"type": "object"}
		maps.Copy(schema, tool.Parameters)
		toolParam := anthropic.ToolParam{Name: tool.Name, InputSchema: param.Override[anthropic.ToolInputSchemaParam](schema)}
		if tool.Description != "" {
			toolParam.Description = anthropic.String(tool.Description)
		}
		p.Tools = append(p.Tools, anthropic.ToolUnionParam{OfTool: &toolParam})
	}
	return p
}

// collectExtraFields includes the temperature, which older models accept and the SDK no longer has.
func collectExtraFields(request chat.Request) map[string]any {
	fields := map[string]any{}
	if request.Temperature != nil {
		fields["temperature"] = *request.Temperature
	}
	maps.Copy(fields, request.Params)
	return fields
}

// convertAssistantMessage omits empty text and empty messages, which the API rejects.
func convertAssistantMessage(request chat.Request, message chat.Message) []anthropic.MessageParam {
	var blocks, results []anthropic.ContentBlockParamUnion
	if strings.TrimSpace(message.Content) != "" {
		blocks = append(blocks, anthropic.NewTextBlock(message.Content))
	}
	for _, call := range message.ToolCalls {
		blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, json.RawMessage(cmp.Or(call.Arguments, "{}")), call.Name))
		results = append(results, anthropic.NewToolResultBlock(call.ID, cmp.Or(call.Result, "(no output)"), false))
	}
	var messages []anthropic.MessageParam
	if wire.ShouldReplay(request, message) {
		messages = append(messages, param.Override[anthropic.MessageParam](map[string]any{"role": "assistant", "content": message.Native}))
	} else if blocks != nil {
		messages = append(messages, anthropic.NewAssistantMessage(blocks...))
	}
	if results != nil {
		messages = append(messages, anthropic.NewUserMessage(results...))
	}
	return messages
}

func parseResponse(message *anthropic.Message, httpResponse *http.Response) (chat.Response, error) {
	response := chat.Response{Model: wire.GetServedModel(httpResponse, string(message.Model))}
	if usage := message.Usage; usage.JSON.InputTokens.Valid() {
		// In this API, input_tokens excludes cache reads and writes.
		response.Usage = &chat.Usage{
			InputTokens:       usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens,
			CachedInputTokens: usage.CacheReadInputTokens,
			CacheWriteTokens:  usage.CacheCreationInputTokens,
			OutputTokens:      usage.OutputTokens,
		}
	}
	if !message.JSON.Content.Valid() {
		return response, fmt.Errorf("the response contains no message: %s", transport.Excerpt(message.RawJSON()))
	}
	response.Native = json.RawMessage(message.JSON.Content.Raw())
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			response.Text += block.Text
		case "thinking":
			response.Reasoning += block.Thinking
		case "tool_use":
			response.ToolCalls = append(response.ToolCalls, chat.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	err := wire.SetFinish(&response, string(message.StopReason))
	return response, err
}
