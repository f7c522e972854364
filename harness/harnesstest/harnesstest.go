// Package harnesstest runs a suite under go test.
package harnesstest

import (
	"strings"
	"sync"
	"testing"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/record"
)

// Run runs the suite file at path, as [RunPlan] does.
func Run(t *testing.T, path string, options harness.Options) {
	t.Helper()
	plan, err := harness.Load(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	RunPlan(t, plan)
}

// RunPlan runs each case as a subtest named TASK/CASE, which fails unless all
// its trials pass. A case that -run excludes calls no model. Cases run
// concurrently, and all are finished when RunPlan returns.
func RunPlan(t *testing.T, plan *harness.Plan) {
	t.Helper()
	var subtests sync.WaitGroup
	defer subtests.Wait()
	semaphore := make(chan struct{}, plan.Concurrency())
	for c, err := range plan.Cases() {
		if err != nil {
			t.Error(err)
			return
		}
		semaphore <- struct{}{}
		subtests.Go(func() {
			defer func() { <-semaphore }()
			t.Run(c.Name(), func(t *testing.T) { runCase(t, plan, c) })
		})
	}
}

func runCase(t *testing.T, plan *harness.Plan, c harness.Case) {
	trials, err := plan.RunCase(t.Context(), c)
	if err != nil {
		t.Error(err)
	}
	for _, trial := range trials {
		if trial.Outcome != record.Passed {
			t.Errorf("variant %s, repeat %d %s\n%s\noutput: %.2000s", trial.Variant, trial.Repeat, trial.Outcome, strings.Join(trial.Faults(), "\n"), trial.Output)
		}
	}
}
