package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"

	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"
	"github.com/openai/openai-go/v4/packages/param"
	"github.com/openai/openai-go/v4/responses"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/transport"
	"github.com/evalvet/evalvet/harness/provider/internal/wire"
)

// newResponsesClient returns a stateless client of the Responses API: each request
// carries the whole conversation, and the provider stores nothing.
func newResponsesClient(options []option.RequestOption) chat.Client {
	service := responses.NewResponseService(options...)
	return func(ctx context.Context, request chat.Request) (chat.Response, error) {
		params, err := buildResponseParams(request)
		if err != nil {
			return chat.Response{}, err
		}
		var httpResponse *http.Response
		result, err := service.New(ctx, params, option.WithResponseInto(&httpResponse))
		if err != nil {
			return wire.ConvertError(err)
		}
		return parseResponse(cmp.Or(result, &responses.Response{}), httpResponse)
	}
}

func buildResponseParams(request chat.Request) (responses.ResponseNewParams, error) {
	params := responses.ResponseNewParams{Model: request.Model, Store: openai.Bool(false)}
	if request.Temperature != nil {
		params.Temperature = openai.Float(*request.Temperature)
	}
	if request.MaxTokens != nil {
		params.MaxOutputTokens = openai.Int(int64(*request.MaxTokens))
	}
	if request.Schema != nil {
		format := map[string]any{"type": "json_schema", "name": "answer", "strict": true, "schema": request.Schema}
		params.Text.Format = param.Override[responses.ResponseFormatTextConfigUnionParam](format)
	}
	for _, tool := range request.Tools {
		schema := map[string]any{"type": "object", "properties": map[string]any{}}
		maps.Copy(schema, tool.Parameters)
		// This API defaults to strict mode, which would make every parameter required.
		function := &responses.FunctionToolParam{Name: tool.Name, Parameters: schema, Strict: openai.Bool(false)}
		if tool.Description != "" {
			function.Description = openai.String(tool.Description)
		}
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: function})
	}
	if len(request.Tools) > 0 {
		// Without stored state, reasoning can be sent back only in this form.
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	var err error
	params.Input.OfInputItemList, err = convertInputItems(request)
	if err != nil {
		return params, err
	}
	err = wire.MergeParams(&params, request.Params)
	return params, err
}

func convertInputItems(request chat.Request) (responses.ResponseInputParam, error) {
	var items responses.ResponseInputParam
	addItem := func(item any) { items = append(items, param.Override[responses.ResponseInputItemUnionParam](item)) }
	for _, message := range request.Messages {
		if wire.ShouldReplay(request, message) {
			var outputItems []json.RawMessage
			if err := json.Unmarshal(message.Native, &outputItems); err != nil {
				return nil, err
			}
			for _, item := range outputItems {
				addItem(item)
			}
		} else {
			if message.Content != "" || len(message.ToolCalls) == 0 {
				addItem(map[string]string{"type": "message", "role": string(message.Role), "content": message.Content})
			}
			for _, call := range message.ToolCalls {
				addItem(map[string]string{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
			}
		}
		for _, call := range message.ToolCalls {
			addItem(map[string]string{"type": "function_call_output", "call_id": call.ID, "output": call.Result})
		}
	}
	return items, nil
}

// An outputItem is an element of a response's output.
type outputItem struct {
	Type, Phase      string
	Content, Summary []contentPart
	CallID           string `json:"call_id"`
	Name             string
	// Arguments is a JSON string in a function call, and may be an object in other items.
	Arguments json.RawMessage
}

func parseResponse(result *responses.Response, httpResponse *http.Response) (chat.Response, error) {
	response := chat.Response{Model: wire.GetServedModel(httpResponse, result.Model), Native: json.RawMessage(result.JSON.Output.Raw())}
	if usage := result.Usage; usage.JSON.InputTokens.Valid() {
		response.Usage = &chat.Usage{
			InputTokens:       usage.InputTokens,
			CachedInputTokens: usage.InputTokensDetails.CachedTokens,
			CacheWriteTokens:  usage.InputTokensDetails.CacheWriteTokens,
			OutputTokens:      countOutputTokens(usage.InputTokens, usage.OutputTokens, usage.OutputTokensDetails.ReasoningTokens, usage.TotalTokens),
		}
	}
	var items []outputItem
	if json.Unmarshal(response.Native, &items) != nil || items == nil {
		return response, fmt.Errorf("the response contains no message: %s", transport.Excerpt(result.RawJSON()))
	}
	var content messageContent
	for _, item := range items {
		switch {
		case item.Type == "function_call":
			call := chat.ToolCall{ID: item.CallID, Name: item.Name}
			if json.Unmarshal(item.Arguments, &call.Arguments) != nil {
				call.Arguments = string(item.Arguments)
			}
			response.ToolCalls = append(response.ToolCalls, call)
		case item.Type == "reasoning" || item.Phase == "commentary": // Commentary precedes the final answer.
			for _, part := range append(item.Summary, item.Content...) {
				content.reasoning += part.Text
			}
		case item.Type == "message":
			content.add(item.Content)
		}
	}
	response.Text, response.Reasoning = cmp.Or(content.text, content.refusal), content.reasoning
	stopReason := cmp.Or(result.IncompleteDetails.Reason, string(result.Status))
	if content.refusal != "" {
		stopReason = "refusal"
	}
	err := wire.SetFinish(&response, stopReason)
	return response, err
}
