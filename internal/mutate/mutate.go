// Package mutate is the mutation gate. It makes small changes to code, one at a
// time, and reports those that no test detects. Data flows one way:
//
//	changed lines (this package) → types (load) → mutants (mutant) → instrumented build (instrument)
//	→ coverage and results (runner, in a sandbox) → report (mutationreport)
package mutate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/revision"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
	"github.com/evalvet/evalvet/internal/settings"
	"github.com/evalvet/evalvet/internal/shard"
)

// Options select what to mutate. They extend the settings file, which [Run] reads itself.
type Options struct {
	// Dir is the working directory. Empty means the current one.
	Dir string
	// Change holds the lines to mutate. Nil means all lines.
	Change *change.Change
	// Patterns are the packages to mutate. Empty means those in and under Dir.
	Patterns []string
	// Include and Exclude are relative to Dir.
	Include, Exclude []settings.Glob
	Tags, TestFlags  []string
	MinScore         *float64

	// ID selects one mutant.
	ID    string
	Shard shard.Shard
	// List leaves every mutant pending, and runs no test.
	List bool
	// Workers is the number of concurrent test processes. Zero derives it from the CPU count.
	Workers int
	// Timeout limits one run with a mutant. MaxDuration limits the whole run, from StartTime if that is set.
	Timeout, MaxDuration settings.Duration
	StartTime            time.Time
	// NoCache disables the cache of results.
	NoCache bool
	// OnTestsPassed, if set with Change, makes Run test every package that the change can affect,
	// whether or not a mutant needs it. It receives their import paths, once per module or workspace.
	OnTestsPassed func(importPaths []string)
	// Progress receives progress lines. It may be nil.
	Progress io.Writer
}

const (
	maxWorkers            = 1024
	abbreviatedHashLength = 12
)

var errMaxDuration = errors.New("stopped at the maximum duration")

// A session is one run of the gate.
type session struct {
	Options
	settings settings.File
	patterns patterns
	report   *mutationreport.Report
	// unlistedFiles holds the changed Go files with new code that no moduleRun has listed yet, by path.
	unlistedFiles map[string]change.File
	// mutantCount includes the mutants of other shards. digest is the hash of the job's fingerprint.
	mutantCount int
	digest      hash.Hash
	// isConfined is set if the kernel restricts the writes, metadata changes and signals of tests.
	isConfined bool

	comparison *revision.Comparison
	// diffs holds the syntactic difference of each changed file, by path.
	diffs map[string]revision.FileDiff
	// baseKills holds the kills by the changed tests in the base. A kill has several keys.
	baseKills map[mutantKey]*baseKill
	// base is set in basePass.
	base *baseRevision
	pass pass
}

// A pass is one of the sets of mutants that a run tests, in this order.
type pass uint8

const (
	// selectionPass tests the changed lines, or all lines.
	selectionPass pass = iota
	// basePass runs the base's versions of the changed tests in a nested session, and fills baseKills.
	basePass
	// comparisonPass tests the mutants in baseKills with the current tests.
	comparisonPass
)

// Run finds the mutants and tests them. The report's Passed, Counts, Headline, Findings and
// Markdown give the result. With an error it may return a partial report.
func Run(ctx context.Context, options Options) (*mutationreport.Report, error) {
	return runSession(ctx, options, sandbox.IsConfined())
}

func runSession(ctx context.Context, options Options, isConfined bool) (*mutationreport.Report, error) {
	s, err := newSession(options)
	if err != nil {
		return nil, err
	}
	if maxDuration := time.Duration(cmp.Or(s.MaxDuration, s.settings.Mutate.MaxDuration)); maxDuration > 0 {
		var cancel context.CancelFunc
		cause := fmt.Errorf("%w of %s", errMaxDuration, maxDuration)
		ctx, cancel = context.WithDeadlineCause(ctx, cmp.Or(s.StartTime, time.Now()).Add(maxDuration), cause)
		defer cancel()
	}
	s.isConfined = isConfined
	err = s.runModules(ctx)
	s.report.DropStillDetected()
	s.report.Run.Fingerprint = fmt.Sprintf("%.12x", s.digest.Sum(nil))
	slices.SortStableFunc(s.report.Run.NotMutated, func(a, b mutationreport.Omission) int { return cmp.Compare(a.File, b.File) })
	if s.ID != "" {
		s.report.Run.NotMutated = nil
	}
	s.report.Run.IsPartial = err != nil
	isStopped := err != nil && ctx.Err() != nil
	if isStopped {
		err = errors.New("interrupted")
		if cause := context.Cause(ctx); errors.Is(cause, errMaxDuration) {
			err = cause
		}
	}
	switch counts := s.report.Counts(); {
	case isStopped && len(counts) > 0:
		return s.report, fmt.Errorf("%w: the report is partial", err)
	case err != nil && counts.Scored() > 0:
		return s.report, err
	case err != nil:
		return nil, err
	case s.ID != "" && s.mutantCount == 0:
		return nil, fmt.Errorf("no mutant has the ID %q: its code may have changed; --list prints the current IDs", s.ID)
	}
	return s.report, nil
}

func newSession(options Options) (s *session, err error) {
	s = &session{Options: options, digest: sha256.New()}
	if s.Dir, err = filepath.Abs(s.Dir); err == nil {
		s.Dir, err = filepath.EvalSymlinks(s.Dir)
	}
	if err == nil {
		s.settings, err = settings.Load(s.Dir)
	}
	if err != nil {
		return nil, err
	}
	run := mutationreport.Run{Scope: "the packages", MinScore: *cmp.Or(s.MinScore, s.settings.Mutate.MinScore, new(100.0)), Shard: mutationreport.Shard(s.Shard), Rerun: s.formatRerunFlags()}
	if s.Change != nil {
		run.Scope = "the lines changed since " + s.Change.Base
		run.MergeBase = s.Change.MergeBase[:min(len(s.Change.MergeBase), abbreviatedHashLength)]
	}
	switch {
	case !(0 <= run.MinScore && run.MinScore <= 100):
		return nil, fmt.Errorf("invalid minimum score %g: must be a percentage from 0 to 100", run.MinScore)
	case s.Workers < 0 || s.Workers > maxWorkers:
		return nil, fmt.Errorf("invalid worker count %d: must be from 1 to %d", s.Workers, maxWorkers)
	}
	s.report = mutationreport.New(run)
	return s, nil
}

func (s *session) runModules(ctx context.Context) (err error) {
	if s.patterns, err = parsePatterns(s.Dir, s.Patterns); err != nil {
		return err
	}
	if s.Change == nil {
		return s.testSelectedFiles(ctx)
	}
	if err := s.checkFilesAvailable(); err != nil {
		return err
	}
	if err := s.collectChangedFiles(ctx); err != nil {
		return err
	}
	changedFiles := maps.Clone(s.unlistedFiles)
	if len(changedFiles) > 0 || s.OnTestsPassed != nil {
		if err := s.testSelectedFiles(ctx); err != nil {
			return err
		}
	}
	// This comes last, because it can take far longer than the changed lines.
	return s.compareChangedTests(ctx, changedFiles)
}

// testSelectedFiles adds the mutants of s.unlistedFiles, or of all requested files if there is no change, to the report.
func (s *session) testSelectedFiles(ctx context.Context) error {
	moduleRuns, err := s.planModuleRuns(ctx)
	if err != nil {
		return err
	}
	for i, r := range moduleRuns {
		r.isLast = i == len(moduleRuns)-1
		if err := r.run(ctx); err != nil {
			return err
		}
	}
	for path := range s.unlistedFiles {
		s.addOmission(path, cmp.Or(s.findOmissionReason(path), reasonNotBuilt))
	}
	return nil
}
