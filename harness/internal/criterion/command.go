package criterion

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/program"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/suite"
)

func bindCommand(b *binding) Func {
	command := program.Bind(b.Program, b.renderer, "", sandbox.Grader)
	b.dependencies = Dependencies{command.Files, command.NamedPaths}
	return func(ctx context.Context, e Evidence) (Verdict, error) {
		input, err := b.formatCommandInput(e)
		if err != nil {
			return Verdict{}, err
		}
		result, err := command.Run(ctx, e.Workspace, program.Input{Stdin: input})
		switch {
		case err != nil:
			return Verdict{}, err
		case b.Output != suite.JSONL:
			return newVerdict(result.ExitCode == 0, "%s", command.DescribeExit(result))
		case result.ExitCode != 0: // It reports scores by its output, so this is a crash.
			return Verdict{}, errors.New(command.DescribeExit(result))
		}
		output := strings.TrimSpace(result.Stdout)
		verdict, err := ParseVerdict(output[strings.LastIndexByte(output, '\n')+1:])
		if err != nil {
			return Verdict{}, fmt.Errorf("the last line of the command's output: %w", err)
		}
		return verdict, nil
	}
}

// formatCommandInput returns the command's standard input.
func (b *binding) formatCommandInput(e Evidence) (string, error) {
	if b.Input != suite.TranscriptInput {
		return e.getAnswer(), nil
	}
	messages := slices.Clone(e.Transcript)
	for i := range messages {
		messages[i].Reasoning = "" // Reasoning is never graded.
	}
	input, err := json.Marshal(struct {
		Output     string         `json:"output"`
		Transcript []chat.Message `json:"transcript"`
	}{e.getAnswer(), messages})
	return string(input) + "\n", err
}
