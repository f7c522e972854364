package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"
	"github.com/openai/openai-go/v4/packages/param"
	"github.com/openai/openai-go/v4/shared"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/transport"
	"github.com/evalvet/evalvet/harness/provider/internal/wire"
)

// newCompletionsClient returns a client of Chat Completions. OpenAI's newer models
// reject max_tokens and some servers ignore max_completion_tokens, so other hosts
// get the old name until they reject it for a model.
func newCompletionsClient(options []option.RequestOption, isVendorHost bool) chat.Client {
	service := openai.NewChatCompletionService(options...)
	send := func(ctx context.Context, request chat.Request, useNewLimitName bool) (chat.Response, error) {
		params := buildCompletionParams(request, useNewLimitName)
		if err := wire.MergeParams(&params, request.Params); err != nil {
			return chat.Response{}, err
		}
		var httpResponse *http.Response
		completion, err := service.New(ctx, params, option.WithResponseInto(&httpResponse))
		if err != nil {
			return wire.ConvertError(err)
		}
		return parseCompletion(cmp.Or(completion, &openai.ChatCompletion{}), httpResponse)
	}
	var modelsWithNewLimitName sync.Map
	return func(ctx context.Context, request chat.Request) (chat.Response, error) {
		_, useNewLimitName := modelsWithNewLimitName.Load(request.Model)
		if useNewLimitName || isVendorHost || request.MaxTokens == nil {
			return send(ctx, request, true)
		}
		response, err := send(ctx, request, false)
		if !isOldLimitNameRejected(err) {
			return response, err
		}
		response, err = send(ctx, request, true)
		if err == nil {
			modelsWithNewLimitName.Store(request.Model, true)
		}
		return response, err
	}
}

// oldLimitNameRejection does not match a complaint about the value, after which a
// server that ignores the new name would run with no limit.
var oldLimitNameRejection = regexp.MustCompile(`(?i)max_completion_tokens|(unsupported|unknown|unrecognized).*max_tokens|max_tokens.*(unsupported|not supported|not permitted)`)

func isOldLimitNameRejected(err error) bool {
	callErr, isCallError := errors.AsType[*chat.CallError](err)
	if !isCallError || callErr.Transient() {
		return false
	}
	return oldLimitNameRejection.MatchString(callErr.Message)
}

func buildCompletionParams(request chat.Request, useNewLimitName bool) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: request.Model, Messages: convertMessages(request)}
	if request.Temperature != nil {
		params.Temperature = openai.Float(*request.Temperature)
	}
	if request.MaxTokens != nil && useNewLimitName {
		params.MaxCompletionTokens = openai.Int(int64(*request.MaxTokens))
	} else if request.MaxTokens != nil {
		params.MaxTokens = openai.Int(int64(*request.MaxTokens))
	}
	if request.Schema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Strict: openai.Bool(true), Schema: request.Schema},
		}
	}
	for _, tool := range request.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Parameters: tool.Parameters}
		if tool.Description != "" {
			function.Description = openai.String(tool.Description)
		}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(function))
	}
	return params
}

func convertMessages(request chat.Request) []openai.ChatCompletionMessageParamUnion {
	var messages []openai.ChatCompletionMessageParamUnion
	for _, message := range request.Messages {
		switch {
		case message.Role == chat.System:
			messages = append(messages, openai.SystemMessage(message.Content))
		case message.Role == chat.User:
			messages = append(messages, openai.UserMessage(message.Content))
		case wire.ShouldReplay(request, message):
			messages = append(messages, param.Override[openai.ChatCompletionMessageParamUnion](message.Native))
		default:
			messages = append(messages, convertAssistantMessage(message))
		}
		for _, call := range message.ToolCalls {
			messages = append(messages, openai.ToolMessage(call.Result, call.ID))
		}
	}
	return messages
}

func convertAssistantMessage(message chat.Message) openai.ChatCompletionMessageParamUnion {
	converted := openai.AssistantMessage(message.Content)
	for _, call := range message.ToolCalls {
		converted.OfAssistant.ToolCalls = append(converted.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
				ID:       call.ID,
				Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
			},
		})
	}
	return converted
}

func parseCompletion(completion *openai.ChatCompletion, httpResponse *http.Response) (chat.Response, error) {
	response := chat.Response{Model: wire.GetServedModel(httpResponse, completion.Model)}
	if usage := completion.Usage; usage.JSON.PromptTokens.Valid() {
		response.Usage = &chat.Usage{
			InputTokens:       usage.PromptTokens,
			CachedInputTokens: usage.PromptTokensDetails.CachedTokens,
			CacheWriteTokens:  usage.PromptTokensDetails.CacheWriteTokens,
			OutputTokens:      countOutputTokens(usage.PromptTokens, usage.CompletionTokens, usage.CompletionTokensDetails.ReasoningTokens, usage.TotalTokens),
		}
	}
	if len(completion.Choices) == 0 {
		return response, fmt.Errorf("the response contains no message: %s", transport.Excerpt(completion.RawJSON()))
	}
	choice := completion.Choices[0]
	message := choice.Message
	content := messageContent{text: message.Content, refusal: message.Refusal}
	if raw := message.JSON.Content.Raw(); strings.HasPrefix(raw, "[") {
		content.text = ""
		if err := content.addParts(raw); err != nil {
			return response, err
		}
	} else if strings.HasPrefix(raw, "{") {
		return response, fmt.Errorf("the message's content is not text: %s", transport.Excerpt(raw))
	}
	response.Text, response.Native = cmp.Or(content.text, content.refusal), json.RawMessage(message.RawJSON())
	response.Reasoning = cmp.Or(content.reasoning, getReasoningField(message))
	for _, call := range message.ToolCalls {
		response.ToolCalls = append(response.ToolCalls, chat.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	stopReason := choice.FinishReason
	if content.refusal != "" {
		stopReason = "refusal"
	}
	if err := wire.SetFinish(&response, stopReason); err != nil {
		return response, err
	}
	// Azure omits the message of a filtered choice.
	if !choice.JSON.Message.Valid() && !response.CutOff {
		return response, fmt.Errorf("the response contains no message: %s", transport.Excerpt(completion.RawJSON()))
	}
	return response, nil
}

// getReasoningField reads the field of DeepSeek and llama.cpp, or that of vLLM and OpenRouter.
func getReasoningField(message openai.ChatCompletionMessage) string {
	for _, name := range []string{"reasoning_content", "reasoning"} {
		var reasoning string
		raw := message.JSON.ExtraFields[name].Raw()
		if raw != "" && json.Unmarshal([]byte(raw), &reasoning) == nil && reasoning != "" {
			return reasoning
		}
	}
	return ""
}
