package agent

import (
	"slices"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
)

const claudeProgram = "claude"

// buildClaudeArgs puts the preset's flags before the suite's own, which therefore take precedence.
func buildClaudeArgs(command []string, turn Turn, isSandboxed bool) []string {
	flags := []string{"--print", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits", "--disable-slash-commands"}
	var systemPrompts []string
	for _, message := range turn.Messages {
		if message.Role == chat.System {
			systemPrompts = append(systemPrompts, message.Content)
		}
	}
	if systemPrompts != nil {
		flags = append(flags, "--append-system-prompt", strings.Join(systemPrompts, "\n\n"))
	}
	if len(chat.Replies(turn.Messages)) > 0 {
		flags = append(flags, "--continue")
	}
	if turn.IsJudge && isSandboxed {
		flags = append(flags, "--allowedTools=Bash")
	}
	if turn.IsJudge {
		// The subject could have left settings, hooks, MCP servers or a CLAUDE.md for its judge.
		flags = append(flags, "--strict-mcp-config", "--setting-sources", "user")
	}
	args := slices.Concat(command[:1], flags, command[1:])
	if turn.Model != "" {
		args = append(args, "--model", turn.Model) // last, since it is what gets recorded
	}
	return args
}

// listClaudeVariables keeps Claude Code on its route and model, and its input as text.
// Some are undocumented, so [parseClaude] also checks the model in the events.
func listClaudeVariables(turn Turn) []string {
	variables := []string{
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_NO_MODEL_FALLBACK=1",
		"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1",
		"CLAUDE_CODE_DISABLE_FILE_MENTIONS=1",
		"CLAUDE_CODE_MAX_RETRIES=" + strconv.Itoa(turn.MaxRetries),
	}
	// It does not start without a key, even if the gateway needs none. The route's key overrides this one.
	if slices.ContainsFunc(turn.RouteEnv, func(assignment string) bool { return strings.HasPrefix(assignment, "ANTHROPIC_BASE_URL=") }) {
		variables = append(variables, "ANTHROPIC_API_KEY=none")
	}
	return variables
}
