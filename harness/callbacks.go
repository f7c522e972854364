package harness

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/agent"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/runner"
	"github.com/evalvet/evalvet/harness/suite"
)

// This file is the boundary to the user's Go functions. Each call gets deep
// copies of its arguments, and a panic becomes an error of its trial.

func (o Options) toPlannerOptions() planner.Options {
	options := planner.Options{
		Providers: o.Providers, Overrides: o.Overrides, Selection: planner.Selection(o.Select), ReuseVerdicts: o.ReuseVerdicts, KeepStoredCases: o.KeepStoredCases,
		SubjectFuncs: map[string]bool{}, CustomCriteria: map[string]planner.CustomCriterion{},
	}
	for name, subject := range o.Subjects {
		options.SubjectFuncs[name] = subject != nil
	}
	for name, custom := range o.Criteria {
		if custom.Check != nil {
			options.CustomCriteria[name] = planner.CustomCriterion{Version: custom.Version, NeedsWorkspace: custom.NeedsWorkspace}
		}
	}
	if o.Selector != nil {
		options.Selector = &planner.Selector{Judges: o.Selector.Judges, Version: o.Selector.Version, HasFunc: o.Selector.Select != nil}
	}
	return options
}

func (o Options) toCallbacks() runner.Callbacks {
	callbacks := runner.Callbacks{RunSubject: o.runSubject, RunCriterion: o.runCriterion}
	if o.Selector != nil {
		callbacks.SelectJudge = o.Selector.selectJudge
	}
	return callbacks
}

func (o Options) runSubject(ctx context.Context, variant *planner.Variant, state runner.TrialState) (agent.Reply, error) {
	attempt := copyAttempt(state)
	turn := Turn{Case: attempt.Case, Variant: variant.Variant, Model: variant.Subject.Model, Messages: attempt.Transcript, Workspace: attempt.Workspace}
	reply, err := callWithRecover(func() (Reply, error) { return o.Subjects[variant.Subject.Func](ctx, turn) })
	converted := agent.Reply{Usage: reply.Usage}
	if len(reply.ToolCalls) > 0 {
		converted.Messages = append(converted.Messages, chat.Message{Role: chat.Assistant, ToolCalls: reply.ToolCalls})
	}
	if reply.Text != "" {
		converted.Messages = append(converted.Messages, chat.Message{Role: chat.Assistant, Content: reply.Text})
	}
	return converted, err
}

func (o Options) runCriterion(ctx context.Context, spec suite.Criterion, state runner.TrialState) (criterion.Verdict, error) {
	verdict, err := callWithRecover(func() (Verdict, error) { return o.Criteria[spec.Func].Check(ctx, spec, copyAttempt(state)) })
	isInRange := 0 <= verdict.Score && verdict.Score <= 1 // false for NaN
	if err == nil && !isInRange {
		err = fmt.Errorf("%s returned the score %v, which is outside the range 0 to 1", spec.Func, verdict.Score)
	}
	return criterion.Verdict{Score: verdict.Score, Reason: verdict.Reason}, err
}

func (s *JudgeSelector) selectJudge(ctx context.Context, spec suite.Criterion, state runner.TrialState) (int, error) {
	selected, err := callWithRecover(func() (*suite.Evaluator, error) { return s.Select(ctx, spec.Clone(), copyAttempt(state)) })
	if err != nil {
		return -1, fmt.Errorf("the judge selector failed: %w", err)
	}
	if selected == nil {
		return -1, nil
	}
	index := slices.IndexFunc(s.Judges, func(judge suite.Evaluator) bool { return reflect.DeepEqual(judge, *selected) })
	if index < 0 {
		return -1, fmt.Errorf("the judge selector chose %s on %s, which is not among its Judges", selected.Model, selected.Route)
	}
	return index, nil
}

func callWithRecover[T any](call func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}

// exportCase converts a case to its public type. The zero case accompanies an error.
func exportCase(c planner.Case) Case {
	if c.Task == nil {
		return Case{}
	}
	return Case{Task: c.Task.ID, ID: c.ID, Tags: c.Tags, Vars: c.Vars, planned: c}
}

func copyAttempt(state runner.TrialState) Attempt {
	c := state.Case
	c.Tags, c.Vars = slices.Clone(c.Tags), c.Vars.Map(func(text string) string { return text })
	transcript := slices.Clone(state.Transcript)
	for i := range transcript {
		transcript[i].ToolCalls = slices.Clone(transcript[i].ToolCalls)
	}
	return Attempt{Case: exportCase(c), Output: chat.LastReply(transcript), Transcript: transcript, Workspace: state.WorkspaceDirectory}
}
