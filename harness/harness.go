// Package harness runs evals whose judge and simulated user cannot drift.
//
// Data flows one way. A [suite.Suite] becomes a [Plan], in which every route is
// resolved and every case validated, once and before any call. [Plan.Run] appends
// each trial to a [record.Run], which the report and compare packages read.
//
// The package links no vendor's SDK: pass those that you need in
// [Options.Providers]. The harnesstest package runs a plan under go test.
package harness

import (
	"context"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// Options contain what a suite file cannot. Their functions are called
// concurrently, each time with copies of their arguments. A panic in one affects only
// its trial.
type Options struct {
	// Providers contains a dialer for each provider that the suite's routes use,
	// such as provider.All(). A scripted route needs none.
	Providers chat.Dialers
	// Subjects contains the functions that a subject's func key can name.
	Subjects map[string]SubjectFunc
	// Criteria contains the criteria that the func key of a custom criterion can name.
	Criteria map[string]CustomCriterion
	// Selector, if set, chooses the judge case by case.
	Selector *JudgeSelector
	// Overrides are assignments for [suite.Suite.Override]. They apply to a copy.
	Overrides []string
	// Select filters the cases.
	Select Selection
	// ReuseVerdicts makes a regrade keep each stored verdict whose criterion,
	// judge and inputs are unchanged.
	ReuseVerdicts bool
	// KeepStoredCases makes a regrade use the stored cases, even if their dataset has changed.
	KeepStoredCases bool
}

// A Selection selects the cases that match all its fields. The zero value selects all.
type Selection struct {
	// Tags selects the cases with any of these tags.
	Tags []string
	// IDs selects these tasks, and these cases, written TASK/CASE.
	IDs []string
	// Sample limits the number of cases. The same Seed selects the same sample.
	Sample int
	Seed   int64
	// Shard keeps one part of the rest, for [record.Merge] to join.
	Shard record.Shard
}

// A Case is one row of a task.
type Case struct {
	Task string
	// ID is the row's id column or, with none, its number.
	ID string
	// Tags are the task's, and those in the row's tags column.
	Tags []string
	Vars dataset.Row

	planned planner.Case
}

// Name identifies the case within its suite.
func (c Case) Name() string { return c.Task + "/" + c.ID }

// A SubjectFunc is a subject written in Go. It is called once for each turn.
type SubjectFunc func(context.Context, Turn) (Reply, error)

// A Turn is the input of a [SubjectFunc].
type Turn struct {
	Case    Case
	Variant string
	// Model is the subject's model key, if it has one.
	Model string
	// Messages is the conversation so far. The last is the user's.
	Messages []chat.Message
	// Workspace is the trial's directory, if the task or its criteria need one.
	Workspace string
}

// Prompt returns the user's latest message.
func (t Turn) Prompt() string { return t.Messages[len(t.Messages)-1].Content }

// A Reply is the output of a [SubjectFunc] for one turn.
type Reply struct {
	Text      string
	ToolCalls []chat.ToolCall
	// Usage is that of the models that it called, or nil if unknown.
	Usage *chat.Usage
}

// An Attempt is a case and the subject's output for it.
type Attempt struct {
	Case Case
	// Output is the subject's last reply.
	Output     string
	Transcript []chat.Message
	// Workspace is the trial's directory, if it has one.
	Workspace string
}

// A CustomCriterion is a criterion written in Go.
type CustomCriterion struct {
	// Check gets the criterion with its value and arguments rendered. It gives a
	// bad answer a low score, and returns an error only if it could not grade.
	Check func(context.Context, suite.Criterion, Attempt) (Verdict, error)
	// Version represents the code in the instrument's fingerprint. Change it
	// when Check starts to grade differently.
	Version string
	// NeedsWorkspace is set if Check reads the workspace.
	NeedsWorkspace bool
}

// A Verdict is a score from 0 to 1, and the reason for it.
type Verdict struct {
	Score  float64
	Reason string
}

// A JudgeSelector chooses the judge for each judged criterion that has none of
// its own. It takes precedence over the suite's judge rules.
type JudgeSelector struct {
	// Judges lists all that Select may return, so that they are validated and
	// fingerprinted before the run.
	Judges []suite.Evaluator
	// Select returns one of Judges, or nil to keep the default judge. After an
	// error no judge is called, and the criterion is errored.
	Select func(context.Context, suite.Criterion, Attempt) (*suite.Evaluator, error)
	// Version represents the code in the instrument's fingerprint. Change it
	// when Select starts to choose differently.
	Version string
}
