// Package runner executes a plan: it schedules trials within the concurrency
// limit and the budget, runs each conversation, grades it and logs it.
package runner

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/agent"
	"github.com/evalvet/evalvet/harness/internal/criterion"
	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// Callbacks call the user's Go functions. They must not panic or modify their arguments.
type Callbacks struct {
	// RunSubject runs one turn of the function that subject.Func names.
	RunSubject func(ctx context.Context, variant *planner.Variant, state TrialState) (agent.Reply, error)
	// RunCriterion runs the custom criterion that spec.Func names.
	RunCriterion func(ctx context.Context, spec suite.Criterion, state TrialState) (criterion.Verdict, error)
	// SelectJudge returns an index into [planner.Plan.SelectorJudges], or -1 to
	// keep the suite's judge. It is nil if the plan has no selector.
	SelectJudge func(ctx context.Context, spec suite.Criterion, state TrialState) (int, error)
}

// TrialState is the part of a trial in progress that [Callbacks] can read.
type TrialState struct {
	Case       planner.Case
	Transcript []chat.Message
	// WorkspaceDirectory is empty if the trial has no workspace.
	WorkspaceDirectory string
}

// A Runner executes one plan. It is safe for concurrent use.
type Runner struct {
	plan      *planner.Plan
	callbacks Callbacks
	// getCaseSession returns the session that all calls of [Runner.RunCase] share.
	getCaseSession func() *session
}

// A session is the state that the trials of one run share.
type session struct {
	plan      *planner.Plan
	callbacks Callbacks
	limiter   *limiter
	sandbox   *sandbox.Sandbox
	// outputDirectory is empty if the run is not stored.
	outputDirectory      string
	keepFailedWorkspaces bool
}

func (r *Runner) newSession(outputDirectory string, earlierSpend record.Spend) *session {
	return &session{
		plan: r.plan, callbacks: r.callbacks, outputDirectory: outputDirectory,
		limiter: newLimiter(r.plan, earlierSpend), sandbox: r.plan.NewSandbox(outputDirectory),
	}
}

// New returns the runner of a plan.
func New(plan *planner.Plan, callbacks Callbacks) *Runner {
	r := &Runner{plan: plan, callbacks: callbacks}
	r.getCaseSession = sync.OnceValue(func() *session { return r.newSession("", record.Spend{}) })
	return r
}

// Options configure [Runner.Run]. harness.RunOptions documents the fields.
type Options struct {
	Resume               bool
	RetryErrored         bool
	Progress             func(record.Counts)
	KeepFailedWorkspaces bool
}

// OpenLog creates or resumes the run in outputDirectory.
func (r *Runner) OpenLog(outputDirectory string, options Options) (*record.Writer, error) {
	if options.Resume || options.RetryErrored {
		return record.Resume(outputDirectory, r.plan.Manifest)
	}
	return record.Create(outputDirectory, r.plan.Manifest)
}

// Run runs the trials that log lacks, and closes it. An error means that the
// run stopped early; the run is then returned too if it is readable.
func (r *Runner) Run(ctx context.Context, log *record.Writer, options Options) (*record.Run, error) {
	counts := log.Earlier.Counts
	reportProgress := func() {
		if options.Progress != nil {
			options.Progress(counts)
		}
	}
	storeTrial := func(trial *record.Trial) error {
		if err := log.Append(trial); err != nil {
			return err
		}
		counts.Add(trial.Outcome)
		// A pairwise judge may also log a trial again that did not error.
		if trial.Retry > 0 && counts.Errored > 0 {
			counts.Errored--
		}
		reportProgress()
		return nil
	}
	reportProgress()
	jobs := listPendingJobs(r.plan, log.Earlier, options.RetryErrored)
	s := r.newSession(log.Earlier.Dir, log.Earlier.Spend.Total())
	s.keepFailedWorkspaces = options.KeepFailedWorkspaces
	runErr := s.runJobs(ctx, groupJobs(r.plan, jobs, log.Earlier), storeTrial)
	run, closeErr := log.Close()
	if err := cmp.Or(runErr, closeErr); err != nil {
		return run, err
	}
	if source := r.plan.SourceRun; source != nil && !source.Complete {
		return run, errors.New("the regraded run is unfinished")
	}
	if !run.Complete {
		return run, errors.New("a dataset changed after it was planned")
	}
	return run, nil
}

// RunCase runs all variants and repeats of a case, and returns the trials in plan order.
func (r *Runner) RunCase(ctx context.Context, c planner.Case) ([]*record.Trial, error) {
	var trials []*record.Trial
	err := r.getCaseSession().runJobs(ctx, groupJobs(r.plan, listCaseJobs(c), nil), func(trial *record.Trial) error {
		trials = append(trials, trial)
		return nil
	})
	slices.SortFunc(trials, func(a, b *record.Trial) int { return a.Index - b.Index })
	return trials, err
}

// runJobs runs groups of jobs concurrently, and serializes the calls of storeTrial.
func (s *session) runJobs(ctx context.Context, groups iter.Seq2[[]job, error], storeTrial func(*record.Trial) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var storeMutex sync.Mutex
	var scheduleErr, storeErr error
	runAndStore := func(jobs []job) {
		trials := s.runGroup(ctx, jobs)
		var calls []record.Call
		hasError := false
		for _, trial := range trials {
			calls, hasError = append(calls, trial.Calls...), hasError || trial.Outcome == record.Errored
		}
		defer s.limiter.release(calls)
		storeMutex.Lock()
		defer storeMutex.Unlock()
		// A trial that errored because of cancellation is not stored, so a resumed run repeats it.
		if hasError && ctx.Err() != nil {
			storeErr = cmp.Or(storeErr, context.Cause(ctx))
			return
		}
		for _, trial := range trials {
			if err := storeTrial(trial); err != nil {
				storeErr = cmp.Or(storeErr, err)
				cancel(err)
				return
			}
		}
	}
	// Workers are reused, because growing a new goroutine's stack costs a tenth of a trial's CPU time.
	var workers sync.WaitGroup
	queue, workerCount := make(chan []job), 0
	for jobs, err := range groups {
		scheduleErr = cmp.Or(err, context.Cause(ctx))
		if scheduleErr == nil {
			scheduleErr = s.limiter.acquire()
		}
		if scheduleErr != nil {
			break
		}
		if workerCount < s.plan.Concurrency() {
			workerCount++
			workers.Go(func() {
				for jobs := range queue {
					runAndStore(jobs)
				}
			})
		}
		queue <- jobs
	}
	close(queue)
	workers.Wait()
	return cmp.Or(storeErr, scheduleErr)
}
