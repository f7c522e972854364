package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/modelname"
	"github.com/evalvet/evalvet/harness/internal/program"
)

// syntheticModel marks a message that Claude Code wrote itself, such as an API error.
const syntheticModel = "<synthetic>"

// A claudeEvent is a line of --output-format stream-json. Fields whose type
// differs between events are raw.
type claudeEvent struct {
	Type, Subtype string
	// Parent is set on the messages of a subagent.
	Parent                string `json:"parent_tool_use_id"`
	Message, Model, Error json.RawMessage
	// ToolUseID is that of a permission_denied event.
	ToolUseID string `json:"tool_use_id"`
}

// A claudeResult is the event of the type result.
type claudeResult struct {
	Subtype, Result string
	Errors          []string
	IsError         bool   `json:"is_error"`
	StopReason      string `json:"stop_reason"`
	TerminalReason  string `json:"terminal_reason"`
	APIError        string `json:"api_error"`
	// Usage covers only the main agent, in this turn.
	Usage *struct {
		Input      int64 `json:"input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		Output     int64 `json:"output_tokens"`
	}
	// ModelUsage includes subagents, and the earlier turns of a continued session.
	ModelUsage map[string]struct {
		InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int64
	}
	PermissionDenials []struct {
		ID    string          `json:"tool_use_id"`
		Name  string          `json:"tool_name"`
		Input json.RawMessage `json:"tool_input"`
	} `json:"permission_denials"`
}

type claudeMessage struct {
	Model   string
	Content []struct {
		Type, Text, ID, Name string
		Input, Content       json.RawMessage
		ToolUseID            string `json:"tool_use_id"`
	}
}

// A claudeParser accumulates the events of one turn.
type claudeParser struct {
	reply Reply
	// requestedModel is the main agent's key in [claudeResult.ModelUsage].
	requestedModel string
	// servedModels are those that answered the main agent.
	servedModels []string
	toolResults  map[string]string
	deniedIDs    map[string]bool
	hasFallback  bool
	// retryCause is set while the latest event is the retry of an API call.
	retryCause string
	result     *claudeResult
}

func parseClaude(stdout string, session *Session) (Reply, error) {
	p := claudeParser{toolResults: map[string]string{}, deniedIDs: map[string]bool{}}
	err := decodeLines(stdout, p.addEvent)
	if p.result != nil {
		p.addUsage(session)
	}
	p.completeToolCalls()
	if err := cmp.Or(p.checkOutcome(), err); err != nil {
		return p.reply, err
	}
	if p.result == nil {
		return p.reply, errors.New("claude exited without a result event")
	}
	if p.result.Result != "" && chat.LastReply(p.reply.Messages) != p.result.Result {
		p.reply.appendText(p.result.Result)
	}
	return p.reply, nil
}

func (p *claudeParser) addEvent(line json.RawMessage) error {
	var event claudeEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	switch {
	case event.Type == "result":
		p.result, p.retryCause = new(claudeResult), ""
		return json.Unmarshal(line, p.result)
	case event.Type == "assistant" || event.Type == "user":
		p.retryCause = ""
		p.addMessage(event)
	case event.Subtype == "init":
		p.requestedModel = unquoteJSON(event.Model)
	case event.Subtype == "api_retry":
		p.retryCause = cmp.Or(unquoteJSON(event.Error), "unknown")
	case event.Subtype == "permission_denied":
		p.deniedIDs[event.ToolUseID] = true
	case strings.HasPrefix(event.Subtype, "model_") && strings.HasSuffix(event.Subtype, "_fallback"):
		p.hasFallback = p.hasFallback || !strings.HasSuffix(event.Subtype, "_no_fallback")
	}
	return nil
}

func (p *claudeParser) addMessage(event claudeEvent) {
	var message claudeMessage
	// A user message of plain text does not decode, and adds nothing to the transcript.
	if json.Unmarshal(event.Message, &message) != nil || message.Model == syntheticModel {
		return
	}
	isMainAgent := event.Type == "assistant" && event.Parent == ""
	if isMainAgent && message.Model != "" {
		p.reply.Model = message.Model
		if !slices.ContainsFunc(p.servedModels, func(model string) bool { return modelname.Equal(model, message.Model) }) {
			p.servedModels = append(p.servedModels, message.Model)
		}
	}
	for _, block := range message.Content {
		switch {
		case block.Type == "text" && isMainAgent:
			p.reply.appendText(block.Text)
		case block.Type == "tool_use":
			p.reply.appendToolCall(chat.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		case block.Type == "tool_result":
			p.toolResults[block.ToolUseID] = unquoteJSON(block.Content)
		}
	}
}

// completeToolCalls adds the results, and moves the denied calls out of the transcript.
func (p *claudeParser) completeToolCalls() {
	if p.result != nil {
		for _, denial := range p.result.PermissionDenials {
			p.deniedIDs[denial.ID] = true
			p.reply.DeniedCalls = append(p.reply.DeniedCalls, chat.ToolCall{ID: denial.ID, Name: denial.Name, Arguments: string(denial.Input), Result: p.toolResults[denial.ID]})
		}
	}
	for i, message := range p.reply.Messages {
		calls := slices.DeleteFunc(message.ToolCalls, func(call chat.ToolCall) bool { return p.deniedIDs[call.ID] })
		for j, call := range calls {
			calls[j].Result = p.toolResults[call.ID]
		}
		p.reply.Messages[i].ToolCalls = calls
	}
	p.reply.Messages = slices.DeleteFunc(p.reply.Messages, func(message chat.Message) bool { return message.Content == "" && len(message.ToolCalls) == 0 })
}

// addUsage sets the usage of this turn for each model.
func (p *claudeParser) addUsage(session *Session) {
	if u := p.result.Usage; u != nil {
		p.reply.Usage = new(newUsage(u.Input, u.CacheRead, u.CacheWrite, u.Output))
	}
	totals := map[string]chat.Usage{}
	for model, u := range p.result.ModelUsage {
		totals[model] = newUsage(u.InputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens, u.OutputTokens)
	}
	if len(totals) == 0 {
		return
	}
	models := slices.Sorted(maps.Keys(totals))
	mainModel := p.findMainModel(models)
	earlierTotals := session.usageByModel
	session.usageByModel = totals
	if p.reply.Usage != nil && totals[mainModel].Total() < earlierTotals[mainModel].Total()+p.reply.Usage.Total() {
		earlierTotals = nil // the counters were reset
	}
	for _, model := range models {
		usage := subtractUsage(totals[model], earlierTotals[model])
		if model == mainModel {
			p.reply.Usage = &usage
		} else if usage.Total() > 0 {
			p.reply.SubagentUsage = append(p.reply.SubagentUsage, ModelUsage{model, usage})
		}
	}
}

func (p *claudeParser) findMainModel(models []string) string {
	if slices.Contains(models, p.requestedModel) {
		return p.requestedModel
	}
	index := slices.IndexFunc(models, func(model string) bool {
		return modelname.Equal(model, p.requestedModel) || modelname.Equal(model, p.reply.Model)
	})
	return models[max(0, index)]
}

// newUsage converts the Messages API's counts, whose input excludes the cache.
func newUsage(input, cacheRead, cacheWrite, output int64) chat.Usage {
	return chat.Usage{InputTokens: input + cacheRead + cacheWrite, CachedInputTokens: cacheRead, CacheWriteTokens: cacheWrite, OutputTokens: output}
}

func subtractUsage(total, earlier chat.Usage) chat.Usage {
	return chat.Usage{
		InputTokens: max(0, total.InputTokens-earlier.InputTokens), CachedInputTokens: max(0, total.CachedInputTokens-earlier.CachedInputTokens),
		CacheWriteTokens: max(0, total.CacheWriteTokens-earlier.CacheWriteTokens), OutputTokens: max(0, total.OutputTokens-earlier.OutputTokens),
	}
}

// checkOutcome returns the failure that the events report, if any.
func (p *claudeParser) checkOutcome() error {
	switch {
	case p.hasFallback || len(p.servedModels) > 1:
		return &program.InfrastructureError{Message: fmt.Sprintf("claude switched to another model than %s: it was served by %s", p.requestedModel, strings.Join(p.servedModels, " and "))}
	case p.retryCause != "":
		return &program.InfrastructureError{Message: "claude was still retrying an API error: " + p.retryCause}
	case p.result == nil || !p.result.IsError && p.result.StopReason != "refusal":
		return nil
	}
	result := p.result
	message := "claude failed: " + cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Subtype)
	switch {
	case result.StopReason == "refusal":
		return &StopError{Refused, message}
	case result.TerminalReason == "prompt_too_long" || result.APIError == "max_output_tokens" || result.Subtype == "error_max_budget_usd":
		return &StopError{OutOfTokens, message}
	case result.Subtype == "error_max_turns":
		return &StopError{OutOfTurns, message}
	case result.TerminalReason == "api_error" || result.Subtype == "success":
		return &program.InfrastructureError{Message: message}
	}
	return &StopError{Crashed, message}
}
