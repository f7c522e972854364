// Package gate runs the linter, the guards, the affected tests and the mutation gate on one
// change, and combines their results.
package gate

import (
	"context"
	"fmt"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/relaxation"
	"github.com/evalvet/evalvet/internal/change/releaselabel"
	"github.com/evalvet/evalvet/internal/change/removedtests"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/mutate"
	"github.com/evalvet/evalvet/internal/settings"
)

// Options select what to check.
type Options struct {
	// Dir is the absolute working directory.
	Dir         string
	Base, Title string
	// Mutate has the mutation gate's options. Its Patterns and Tags apply to the linter too.
	Mutate mutate.Options
}

// A Status is the result of one step or of the gate. A greater one is worse.
type Status int

// The statuses.
const (
	Skipped Status = iota
	Passed
	Failed
	Unchecked
)

func (s Status) String() string {
	return [...]string{"skipped", "passed", "failed", "could not run"}[s]
}

// A Result is the outcome of all steps.
type Result struct {
	base  string
	steps []step
	// measurementChanges are listed whether or not release-label runs.
	measurementChanges []diagnostic.Finding
}

// Run runs every step, whatever the others found. It returns an error only if none could run.
// If ctx is canceled, the result has what was found so far.
func Run(ctx context.Context, options Options) (*Result, error) {
	file, err := settings.Load(options.Dir)
	if err != nil {
		return nil, err
	}
	c, err := change.Since(ctx, options.Dir, options.Base)
	if err != nil {
		return nil, err
	}
	result := &Result{base: c.Base, steps: []step{runLint(ctx, c, options), runSettings(ctx, c), runRemovedTests(ctx, c)}}
	releaseLabel := runReleaseLabel(ctx, c, options.Title, file)
	result.measurementChanges, err = releaselabel.ListMeasurementChanges(ctx, c, file)
	if releaseLabel.err == nil {
		releaseLabel.err = err
	}
	tests, mutation := runMutation(ctx, c, options)
	result.steps = append(result.steps, releaseLabel, tests, mutation)
	for i := range result.steps {
		if result.steps[i].err != nil {
			result.steps[i].status = Unchecked
		}
	}
	return result, nil
}

// Status returns the worst status of the steps.
func (r *Result) Status() Status {
	worst := Skipped
	for _, s := range r.steps {
		worst = max(worst, s.status)
	}
	return worst
}

// Diagnostics returns the findings that fail the gate, and the error of each step that could not run.
func (r *Result) Diagnostics() diagnostic.Run {
	run := diagnostic.Run{RuleDocs: CollectRuleDocs()}
	for _, s := range r.steps {
		run.Findings = append(run.Findings, s.findings...)
		if s.err != nil {
			run.Errors = append(run.Errors, fmt.Errorf("%s could not run: %w", s.name, s.err))
		}
	}
	return run
}

// CollectRuleDocs returns the documentation of every rule that a finding of the gate can have.
func CollectRuleDocs() map[string]string {
	docs := analyzers.Registry().CollectDocs()
	docs[relaxation.Rule] = "A change loosens " + settings.FileName + " without a Relaxes-gate trailer."
	docs[removedtests.Rule] = "A change removes or disables a test without a Removes-test trailer."
	docs[releaselabel.Rule] = "A change to the meaning of a setting, or to what measures an eval, is not labelled as breaking."
	docs[testsRule] = "A test that the change can affect fails."
	docs[mutationRule] = "No test detects a mutant of the change."
	return docs
}
