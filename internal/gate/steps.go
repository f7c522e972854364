package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/change/relaxation"
	"github.com/evalvet/evalvet/internal/change/releaselabel"
	"github.com/evalvet/evalvet/internal/change/removedtests"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/mutate"
	"github.com/evalvet/evalvet/internal/settings"
	"github.com/evalvet/evalvet/internal/vet"
)

const (
	testsRule    = "tests"
	mutationRule = "mutate"
)

// A step is the result of one check.
type step struct {
	name     string
	status   Status
	headline string
	findings []diagnostic.Finding
	// notes follow the findings: the waived ones, and advice.
	notes []string
	// markdown, if set, replaces the findings in the summary.
	markdown string
	err      error
}

func formatCount(count int, noun string) string {
	switch count {
	case 0:
		return "no " + noun
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func newFindingsStep(name string, findings []diagnostic.Finding, noun string) step {
	s := step{name: name, status: Passed, findings: findings, headline: formatCount(len(findings), noun)}
	if len(findings) > 0 {
		s.status = Failed
	}
	return s
}

func newGuardStep(name, noun string, result guard.Result, err error) step {
	if err != nil {
		return step{name: name, err: err}
	}
	s := newFindingsStep(name, result.Findings, noun)
	if len(result.Waived) > 0 {
		s.headline += fmt.Sprintf(", %d waived", len(result.Waived))
	}
	for _, waived := range result.Waived {
		s.notes = append(s.notes, waived.String())
	}
	s.notes = append(s.notes, result.Advice...)
	return s
}

func runLint(ctx context.Context, c *change.Change, options Options) step {
	result, err := vet.Run(ctx, vet.Options{Registry: analyzers.Registry(), Dir: options.Dir, Base: c.MergeBase, Patterns: options.Mutate.Patterns, Tags: options.Mutate.Tags})
	if err != nil {
		return step{name: "lint", err: err}
	}
	s := newFindingsStep("lint", result.Findings, "new finding")
	s.notes, s.err = result.Notes, result.Err()
	if len(result.Findings) > 0 {
		s.notes = append(s.notes, `"evalvet explain RULE" says why a rule exists, and how to suppress a finding.`)
	}
	return s
}

func runSettings(ctx context.Context, c *change.Change) step {
	result, err := relaxation.Check(ctx, c)
	return newGuardStep(relaxation.Rule, "unexplained relaxation", result, err)
}

func runRemovedTests(ctx context.Context, c *change.Change) step {
	result, err := removedtests.Check(ctx, c)
	return newGuardStep(removedtests.Rule, "unexplained removal", result, err)
}

func runReleaseLabel(ctx context.Context, c *change.Change, title string, file settings.File) step {
	if file.ReleaseLabel.Off() {
		return step{name: releaselabel.Rule, headline: "turned off in " + settings.FileName}
	}
	if file.ReleaseLabel.Enabled == nil {
		isConventional, err := releaselabel.UsesConventionalCommits(ctx, c, title)
		if err != nil {
			return step{name: releaselabel.Rule, err: err}
		}
		if !isConventional {
			return step{name: releaselabel.Rule, headline: "this repository does not use conventional commits"}
		}
	}
	result, err := releaselabel.Check(ctx, c, title, file)
	return newGuardStep(releaselabel.Rule, "unlabelled change", result, err)
}

// runMutation gives two steps, because the affected tests run as the baselines of the mutants.
func runMutation(ctx context.Context, c *change.Change, options Options) (tests, mutation step) {
	var testedPackages []string
	options.Mutate.Dir, options.Mutate.Change = options.Dir, c
	options.Mutate.OnTestsPassed = func(importPaths []string) { testedPackages = append(testedPackages, importPaths...) }
	report, err := mutate.Run(ctx, options.Mutate)

	tests = step{name: testsRule, status: Passed, headline: formatCount(len(testedPackages), "affected package")}
	mutation = step{name: mutationRule, status: Passed, err: err}
	if report != nil {
		mutation.headline = report.Headline()
		_, mutation.markdown, _ = strings.Cut(report.Markdown(), "\n") // the table has the headline
		if !report.Passed() {
			mutation.status, mutation.findings = Failed, report.Findings()
		}
	}
	if failure, ok := errors.AsType[*mutate.TestFailure](err); ok {
		tests = newTestFailureStep(failure)
		mutation.status, mutation.headline, mutation.err = Skipped, "the tests must pass first", nil
	} else if err != nil {
		tests.status, tests.headline = Unchecked, "see "+mutationRule
	}
	return tests, mutation
}

func newTestFailureStep(failure *mutate.TestFailure) step {
	s := step{name: testsRule, status: Failed, headline: "failure in " + failure.ImportPath, notes: strings.Split(failure.Error(), "\n")}
	for _, test := range failure.Tests {
		message := fmt.Sprintf("%s fails in %s", test.Name, failure.ImportPath)
		s.findings = append(s.findings, diagnostic.Finding{Rule: testsRule, File: test.File, Line: test.Line, Column: 1, Message: message})
	}
	return s
}
