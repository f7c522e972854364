package harness

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/runner"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// A Plan is a validated suite that is ready to run. It is immutable.
type Plan struct {
	plan   *planner.Plan
	runner *runner.Runner
}

// Load reads the suite file at path and plans it.
func Load(ctx context.Context, path string, options Options) (*Plan, error) {
	s, err := loadSuite(path)
	if err != nil {
		return nil, err
	}
	return NewPlan(ctx, s, options)
}

// NewPlan resolves the suite's routes and validates each of its cases, without
// calling a model. If the suite is invalid, the error is a [suite.Problems] that
// lists every problem. Later changes to s do not affect the plan.
func NewPlan(ctx context.Context, s *suite.Suite, options Options) (*Plan, error) {
	return newPlan(ctx, s, options, nil)
}

// LoadRegrade is [NewRegrade] for the suite file at path.
func LoadRegrade(ctx context.Context, run *record.Run, path string, options Options) (*Plan, error) {
	s, err := loadSuite(path)
	if err != nil {
		return nil, err
	}
	return NewRegrade(ctx, run, s, options)
}

// NewRegrade plans to grade the transcripts of a finished run with the suite's
// criteria and judges. Running it calls no subject and no simulated user, and
// does not modify the stored run. Values that were corrected in a dataset replace
// the stored ones.
//
// Workspaces are not stored. If the trials had files, a criterion that needs them
// keeps its result if it is unchanged, and is otherwise a problem.
func NewRegrade(ctx context.Context, run *record.Run, s *suite.Suite, options Options) (*Plan, error) {
	// A run of the first release cannot be resumed, since its trials were graded differently.
	if !run.Complete && !planner.IsVersion1(run) {
		return nil, fmt.Errorf("%s is unfinished, with %d of %d trials: resume it first", run.Dir, run.Counts.Total(), run.Plan.Trials)
	}
	if !reflect.ValueOf(options.Select).IsZero() {
		return nil, errors.New("a regrade takes all of the stored run's cases, and no selection")
	}
	return newPlan(ctx, s, options, run)
}

// loadSuite ignores the file's problems, which planning reports together with its own.
func loadSuite(path string) (*suite.Suite, error) {
	s, err := suite.Load(path)
	if _, isPartial := errors.AsType[suite.Problems](err); isPartial {
		return s, nil
	}
	return s, err
}

func newPlan(ctx context.Context, s *suite.Suite, options Options, sourceRun *record.Run) (*Plan, error) {
	plannerOptions := options.toPlannerOptions()
	plannerOptions.SourceRun = sourceRun
	plan, err := planner.New(ctx, s, plannerOptions)
	if err != nil {
		return nil, err
	}
	return &Plan{plan, runner.New(plan, options.toCallbacks())}, nil
}

// Manifest returns what a run of the plan records before its first trial: its
// size, each role's routes, and the fingerprints.
func (p *Plan) Manifest() record.Manifest { return p.plan.Manifest }

// Warnings returns what planning found that does not prevent the run, such as a
// stored case that a regrade cannot find in its dataset.
func (p *Plan) Warnings() []string { return p.plan.Warnings }

// Concurrency returns the maximum number of trials in progress.
func (p *Plan) Concurrency() int { return p.plan.Concurrency() }

// String describes the plan: each role's route and the setting that selected
// it, the layer of each setting, and the number of trials.
func (p *Plan) String() string { return p.plan.Describe() }

// Cases yields the selected cases of the plan's shard, streaming each dataset.
// An error ends the sequence.
func (p *Plan) Cases() iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		for c, err := range p.plan.Cases() {
			if !yield(exportCase(c), err) {
				return
			}
		}
	}
}
