package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/evalvet/evalvet/harness/internal/runner"
	"github.com/evalvet/evalvet/harness/record"
)

// ErrBudget is wrapped by the error of a run that its budget stopped.
var ErrBudget = runner.ErrBudget

// ErrInfrastructure marks an error of a [SubjectFunc] as not the subject's own,
// such as an outage of a service that it calls. An error that wraps it, or a
// [*chat.CallError], makes the trial errored. Any other error makes it failed.
var ErrInfrastructure = runner.ErrInfrastructure

// RunOptions configure [Plan.Run].
type RunOptions struct {
	// Resume continues the run in the directory, or starts one if there is none.
	Resume bool
	// RetryErrored resumes, and also repeats the errored trials. If only grading
	// failed, the stored transcript is graded and the subject is not run.
	RetryErrored bool
	// Progress is called at the start and after each trial with the counts of the
	// whole run. Its calls are serialized.
	Progress func(record.Counts)
	// KeepFailedWorkspaces moves the workspace of each trial that does not pass
	// into the run's directory. [record.Trial.Workspace] names it.
	KeepFailedWorkspaces bool
}

// Stopped is the error of a run that started and did not finish. Its finished
// trials are in the log, and it can be resumed.
type Stopped struct{ Cause error }

func (s *Stopped) Error() string { return "the run stopped early: " + s.Cause.Error() }

func (s *Stopped) Unwrap() error { return s.Cause }

// Run runs the plan, stores it in dir and returns it. Failed and errored trials
// are counted in the run and do not cause an error. With a [*Stopped] error, the
// run is returned too if it is readable.
func (p *Plan) Run(ctx context.Context, dir string, options RunOptions) (*record.Run, error) {
	log, err := p.runner.OpenLog(dir, runner.Options(options))
	if err != nil {
		return nil, err
	}
	run, err := p.runner.Run(ctx, log, runner.Options(options))
	if err != nil {
		return run, &Stopped{err}
	}
	return run, nil
}

// RunCase runs all variants and repeats of one of [Plan.Cases], and stores
// nothing. All its calls on one plan share the suite's concurrency and budget.
func (p *Plan) RunCase(ctx context.Context, c Case) ([]*record.Trial, error) {
	if !slices.Contains(p.plan.Tasks, c.planned.Task) {
		return nil, fmt.Errorf("%s is not a case of this plan", c.Name())
	}
	planned := c.planned
	planned.ID, planned.Tags, planned.Vars = c.ID, c.Tags, c.Vars
	return p.runner.RunCase(ctx, planned)
}
