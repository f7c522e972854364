package harness_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
)

// lacksSecret passes on any answer, and also on a missing one.
const lacksSecret = `{type: contains, value: secret, negate: true}`

// assertFailure checks the reason, and that only the subject's failures have a score.
func assertFailure(t *testing.T, trial *record.Trial, expectedOutcome record.Outcome, expectedReason record.FailureReason) {
	t.Helper()
	assert.Equal(t, []any{expectedOutcome, expectedReason}, []any{trial.Outcome, trial.FailureReason}, trial.Faults())
	assert.Equal(t, expectedOutcome == record.Errored, trial.Score == nil)
}

func TestCommandFailureAttribution(t *testing.T) {
	requireShell(t)
	for _, c := range []struct {
		settings string
		outcome  record.Outcome
		reason   record.FailureReason
		message  string
	}{
		{`subject: {command: [sh, -c, "echo hello; echo why >&2; exit 3"]}`, record.Failed, record.Crash, "the subject failed: sh exited with code 3: hello\n\nwhy"},
		{`subject: {command: [sh, -c, "kill -9 $$"]}`, record.Failed, record.Crash, "the subject failed: sh was terminated by a signal"},
		{`subject: {command: [sleep, "60"], timeout: 1ms}`, record.Failed, record.Timeout, "the subject failed: sleep: timed out after 1ms"},
		{`subject: {command: [yes], max_output_bytes: 8}`, record.Failed, record.OutputLimit, "the subject failed: yes: output exceeded the limit of 8 bytes"},
		{`subject: {command: [echo, hello], output: jsonl}`, record.Failed, record.InvalidOutput, "the subject failed: line 1 of the command's output: invalid character 'h'"},
		{`subject: {command: [sh, -c, "echo down; exit 75"]}`, record.Errored, record.InfrastructureError, "the subject failed: sh exited with code 75: down"},
		{`subject: {command: [sh, -c, 'echo "$0"; exit 1', '{"type": "infrastructure_error", "message": "no database"}'], output: jsonl}`, record.Errored, record.InfrastructureError, "the subject failed: no database"},
		{"subject: {command: [./built]}\nworkspace: {setup: [['true']]}", record.Errored, record.SetupError, "the subject failed: built: "},
		{"subject: {command: [echo]}\nworkspace: {setup: [[sleep, '60']], timeout: 1ms}", record.Errored, record.SetupError, "setting up the workspace: sleep: timed out after 1ms"},
		{"subject: {command: [echo]}\nworkspace: {setup: [['false']]}", record.Errored, record.SetupError, "setting up the workspace: false exited with code 1"},
	} {
		trial := newFixture(t).runSingleTrial("\n" + c.settings + formatTask(lacksSecret))
		assertFailure(t, trial, c.outcome, c.reason)
		assert.Contains(t, trial.Error, c.message)
	}
}

func TestChatFailureAttribution(t *testing.T) {
	toolCall := []chat.ToolCall{{Name: "f", Arguments: "{}"}}
	for _, c := range []struct {
		response chat.Response
		err      error
		outcome  record.Outcome
		reason   record.FailureReason
	}{
		{chat.Response{Text: "I cannot", Finish: chat.Refusal}, nil, record.Failed, record.Refusal},
		{chat.Response{Finish: chat.TokenLimit}, nil, record.Failed, record.TokenLimit},
		{chat.Response{Text: "<think>Well,", Finish: chat.TokenLimit}, nil, record.Failed, record.TokenLimit},
		{chat.Response{Text: "Checking.", ToolCalls: toolCall, Finish: chat.TokenLimit}, nil, record.Failed, record.TokenLimit},
		{chat.Response{ToolCalls: toolCall}, nil, record.Failed, record.ToolRoundLimit},
		{chat.Response{Text: "the secret"}, nil, record.Failed, record.CriteriaNotMet},
		{chat.Response{Text: "A long", Finish: chat.TokenLimit}, nil, record.Passed, ""},
		{chat.Response{}, &chat.CallError{Status: 503}, record.Errored, record.ProviderError},
		{chat.Response{}, errors.New("unknown stop reason"), record.Errored, record.ProviderError},
	} {
		f := newFixture(t)
		f.options.Overrides = []string{"subject.tools=[{name: f, result: ok}]"}
		f.stubs["open"] = func(chat.Request) (chat.Response, error) { return c.response, c.err }
		assertFailure(t, f.runSingleTrial(roles+formatTask(lacksSecret)), c.outcome, c.reason)
	}
}

func TestFuncFailureAttribution(t *testing.T) {
	for reason, run := range map[record.FailureReason]func(context.Context) error{
		record.Crash:               func(context.Context) error { panic("oops") },
		record.Timeout:             func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
		record.InfrastructureError: func(context.Context) error { return fmt.Errorf("no database: %w", harness.ErrInfrastructure) },
		record.ProviderError:       func(context.Context) error { return &chat.CallError{Status: 503} },
	} {
		f := newFixture(t)
		f.options.Subjects = map[string]harness.SubjectFunc{"f": func(ctx context.Context, _ harness.Turn) (harness.Reply, error) { return harness.Reply{}, run(ctx) }}
		if reason == record.Timeout {
			f.options.Overrides = []string{"subject.timeout=1ms"}
		}
		assertFailure(t, f.runSingleTrial("\nsubject: {func: f}"+formatTask(lacksSecret)), reason.Outcome(), reason)
	}
}

func TestCommandCriterionFailureAttribution(t *testing.T) {
	requireShell(t)
	for _, c := range []struct {
		criterion string
		outcome   record.Outcome
		reason    record.FailureReason
	}{
		{`command: [sleep, "60"], timeout: 1ms`, record.Failed, record.Timeout},
		{`command: [sleep, "60"], timeout: 1ms, negate: true`, record.Failed, record.Timeout},
		{`command: [yes], max_output_bytes: 8`, record.Failed, record.OutputLimit},
		{`command: [./never-built]`, record.Failed, record.InvalidOutput},
		{`command: [sh, -c, "exit 75"], negate: true`, record.Errored, record.InfrastructureError},
	} {
		assertFailure(t, newFixture(t).runSingleTrial(roles+formatTask(containsHello+", {type: command, "+c.criterion+"}")), c.outcome, c.reason)
	}
}

func TestCrashStaysInPassRateAndIsNotRetried(t *testing.T) {
	requireShell(t)
	f := newFixture(t)
	plan := f.planSuite("\nsubject: {command: [sh]}\ntasks: [{id: t, cases: [{q: echo hello}, {q: exit 1}, {q: exit 75}], prompt: '{{.q}}', criteria: [" + containsHello + "]}]")
	f.runPlan(plan, "run", harness.RunOptions{})
	run, trials := f.runPlan(plan, "run", harness.RunOptions{RetryErrored: true})
	assert.Equal(t, 0.5, run.Variants[0].PassRate.Value)
	assert.Equal(t, []int{0, 0, 1}, []int{trials[0].Retry, trials[1].Retry, trials[2].Retry})
}

func TestInterruptedSubjectIsNotStoredAsCrash(t *testing.T) {
	f := newFixture(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f.options.Subjects = map[string]harness.SubjectFunc{"f": func(context.Context, harness.Turn) (harness.Reply, error) {
		interrupt()
		return harness.Reply{}, errors.New("connection closed")
	}}
	run, err := f.planSuite("\nsubject: {func: f}"+formatTask(containsHello)).Run(ctx, f.resolvePath("run"), harness.RunOptions{})
	require.ErrorIs(t, err, context.Canceled)
	assert.Zero(t, run.Counts)
}

func TestSelfGradingInServedNamesErrorsTrial(t *testing.T) {
	const dialog = "\ntasks: [{id: t, simulation: {goal: g, max_turns: 1}, criteria: [" + containsHello + "]}]"
	for _, c := range []struct {
		subjectServed, evaluatorServed, rest string
		reason                               record.FailureReason
	}{
		{"gpt-4o-2024-08-06", "gpt-4o-2024-08-06", formatTask(judgedCriterion), record.SelfGrading},
		{"", "open-20250101", formatTask(judgedCriterion), record.SelfGrading},
		{"same", "same", dialog, record.SelfGrading},
		{"same", "same", "\nallow_self_grading: true" + formatTask(judgedCriterion), ""},
		{"", "", formatTask(judgedCriterion), ""},
		{"gpt-4o-mini", "gpt-4o", formatTask(judgedCriterion), ""},
	} {
		f := newFixture(t)
		f.stubs["open"] = func(chat.Request) (chat.Response, error) {
			return chat.Response{Text: "hello", Model: c.subjectServed}, nil
		}
		f.stubServedJudges(c.evaluatorServed)
		assertFailure(t, f.runSingleTrial(roles+c.rest), c.reason.Outcome(), c.reason)
	}
}
