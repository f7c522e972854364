// Package planner turns a suite into a [Plan]: it resolves every route, validates
// every case and computes the fingerprints, once and without calling a model.
// The runner package executes plans, and nothing here depends on it.
package planner

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/dataset"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/httpsubject"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/route"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// Options are the inputs of a plan that a suite file cannot contain. They
// describe the caller's Go functions; only the runner calls those.
type Options struct {
	Providers chat.Dialers
	Overrides []string
	Selection Selection
	// SubjectFuncs contains the names that a subject's func key may have.
	SubjectFuncs   map[string]bool
	CustomCriteria map[string]CustomCriterion
	Selector       *Selector
	// SourceRun, if set, makes the plan a regrade of its transcripts.
	SourceRun *record.Run
	// ReuseVerdicts makes a regrade keep the verdicts whose criterion, judge and inputs are unchanged.
	ReuseVerdicts bool
	// KeepStoredCases makes a regrade ignore the datasets.
	KeepStoredCases bool
}

// A CustomCriterion describes a criterion that is implemented in Go.
type CustomCriterion struct {
	Version        string
	NeedsWorkspace bool
}

// A Selector describes a Go function that selects the judge for each case.
type Selector struct {
	Judges  []suite.Evaluator
	Version string
	// HasFunc is false if the caller left the function nil.
	HasFunc bool
}

// A Plan is a validated suite. It is immutable, so trials share it without locks.
type Plan struct {
	Suite    *suite.Suite
	Routes   *route.Table
	Tasks    []*Task
	Manifest record.Manifest
	// SourceRun is the run whose transcripts are graded, or nil unless the plan is a regrade.
	SourceRun *record.Run
	// SelectorJudges has one entry for each of [Selector.Judges].
	SelectorJudges []Evaluator
	// Warnings do not prevent the run.
	Warnings []string

	options   Options
	templates *render.Templates
	// ruleJudges has one entry for each of the suite's judge rules.
	ruleJudges []Evaluator
	// maxSampleKey is the highest sample key of a selected case.
	maxSampleKey uint64
	// sandboxBackend is nil if the plan runs no command.
	sandboxBackend *sandbox.Backend
	namedPaths     namedPaths
}

// A Task is a task of the suite with its routes resolved.
type Task struct {
	suite.Task
	Variants []*Variant
	// EnabledCriteria are in the order of the suite.
	EnabledCriteria []*Criterion
	// SimulatedUser is nil unless the plan runs the task as a dialog.
	SimulatedUser *Evaluator
	// HasLostWorkspace is set in a regrade if the trials had files, which are not stored.
	HasLostWorkspace bool

	key  suite.Key
	scan datasetScan
	// inputColumns are the columns that the subject and the simulated user depend on.
	inputColumns columnSet
	// answerColumns are those of recorded answers and stored transcripts.
	answerColumns columnSet
	// corrections contains, by stored row number, the rows that changed since the source run.
	corrections map[int]dataset.Row
}

// A Variant is the subject of a task under one variant of the suite.
type Variant struct {
	suite.Layered
	//evalvet:subject
	Route route.Subject
	Kind  suite.SubjectKind
	// Endpoint is set if Kind is [suite.HTTPSubject].
	Endpoint *httpsubject.Endpoint

	// The digests cover the files that the selected cases execute and copy.
	scriptDigest, templateDigest fileDigest
	// endpointProblems are reported only if the task runs.
	endpointProblems suite.Problems
}

// A Criterion is an enabled criterion with its defaults applied.
type Criterion struct {
	suite.Criterion
	// PromptHash is set if the criterion is judged.
	PromptHash string
	// PanelJudges has one entry for each judge of the criterion's panel.
	PanelJudges []Evaluator
	// UsesWorkspace extends [suite.Criterion.NeedsWorkspace] to custom criteria.
	UsesWorkspace bool
	// WasNegated is the value of Negate in the source run of a regrade.
	WasNegated bool

	key   suite.Key
	check *criterion.Check
	// defaultJudge applies unless a selector or a rule replaces it.
	defaultJudge *Evaluator
	// isUnchanged is set in a regrade if the source run has the same check and judges.
	isUnchanged bool
	// fileDigest covers the references, schemas and scripts of all cases.
	fileDigest fileDigest
	columns    columnSet
}

// An Evaluator is a resolved judge or simulated user.
type Evaluator struct {
	//evalvet:evaluation
	Route route.Evaluation
	// ChosenBy names the setting, rule or selector that selected the model.
	ChosenBy string

	key suite.Key
}

// A builder collects the problems of a plan under construction, so that one
// pass reports all of them.
type builder struct {
	*Plan
	problems suite.Problems
}

func (b *builder) addProblem(key suite.Key, format string, args ...any) {
	b.problems = append(b.problems, b.Suite.Problem(key, format, args...))
}

// New plans a copy of the suite. If the suite is invalid, the error is a
// [suite.Problems] that lists every problem.
func New(ctx context.Context, source *suite.Suite, options Options) (*Plan, error) {
	b, err := newBuilder(source, options)
	if err != nil {
		return nil, err
	}
	b.resolveSuite()
	if b.SourceRun == nil {
		err = b.scanDatasets(ctx)
	} else {
		err = b.scanSourceRun()
	}
	if err != nil {
		return nil, err
	}
	b.resolveSandbox(ctx)
	b.checkJudgeRules()
	b.checkRouteUses(ctx)
	b.Manifest = b.buildManifest()
	if err := b.problems.Err(); err != nil {
		return nil, err
	}
	return b.Plan, nil
}

func newBuilder(source *suite.Suite, options Options) (*builder, error) {
	s := source.Clone()
	for _, assignment := range options.Overrides {
		if err := s.Override(assignment); err != nil {
			return nil, err
		}
	}
	selection := &options.Selection
	if selection.Shard == (record.Shard{}) {
		selection.Shard = record.Whole()
	}
	if !selection.Shard.Valid() {
		return nil, fmt.Errorf("invalid shard %s: index must be 1 to %d", selection.Shard, selection.Shard.Count)
	}
	if selection.Sample < 0 {
		return nil, fmt.Errorf("invalid sample size %d: must not be negative", selection.Sample)
	}
	suiteDirectory, err := filepath.Abs(s.Dir)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Suite: s, Routes: route.NewTable(s), SourceRun: options.SourceRun, options: options, templates: &render.Templates{Dir: suiteDirectory, TargetsContainer: s.Sandbox.Image != ""}}
	return &builder{Plan: plan, problems: s.Check()}, nil
}

// Concurrency returns the maximum number of trials in progress.
func (p *Plan) Concurrency() int { return suite.Or(p.Suite.Concurrency, suite.DefaultConcurrency) }

// FindTask returns the task with the given ID, or nil.
func (p *Plan) FindTask(id string) *Task {
	index := slices.IndexFunc(p.Tasks, func(task *Task) bool { return task.ID == id })
	if index < 0 {
		return nil
	}
	return p.Tasks[index]
}

// FindVariant returns the variant with the given ID, or nil.
func (t *Task) FindVariant(id string) *Variant {
	index := slices.IndexFunc(t.Variants, func(variant *Variant) bool { return variant.Variant == id })
	if index < 0 {
		return nil
	}
	return t.Variants[index]
}

func (t *Task) countTrialsPerCase() int {
	trialCount := 0
	for _, variant := range t.Variants {
		trialCount += *variant.Repeats
	}
	return trialCount
}
