// Package compare tests whether one stored run is better than another, if both were
// measured with the same instrument.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/internal/pairing"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
)

// A Side is a run, and optionally one of its variants.
type Side struct {
	Run     *record.Run
	Variant string
}

func (s Side) String() string { return s.Run.Dir + ":" + s.Variant }

// A Result holds one comparison for each pair of variants.
type Result struct {
	// Instrument is the fingerprint of what measured the shared tasks.
	Instrument  string       `json:"instrument"`
	Comparisons []Comparison `json:"comparisons"`
	Warnings    []string     `json:"warnings,omitempty"`
}

// A Comparison compares two variants. Its Difference is nil if no
// shared case was scored on both sides.
type Comparison struct {
	record.Comparison
	// Unscored counts the shared cases that one side has only errors for.
	Unscored int `json:"unscored_cases"`
	// Unshared counts the cases that only one side has.
	Unshared int `json:"unshared_cases"`
	// Unfinished is set if either run still has trials to do.
	Unfinished bool   `json:"unfinished"`
	Flips      []Flip `json:"flipped"`
	// IdenticalConversations counts the judged cases in which both sides said the same,
	// and OppositeVerdicts those of them that the judge graded differently.
	IdenticalConversations int `json:"identical_conversations"`
	OppositeVerdicts       int `json:"opposite_verdicts"`

	sides *[2]Side
}

// Sides returns the baseline and the candidate. They are zero unless c comes from [Runs].
func (c Comparison) Sides() (baseline, candidate Side) {
	if c.sides == nil {
		return Side{}, Side{}
	}
	return c.sides[0], c.sides[1]
}

// A Flip is a case whose pass rate differs between the sides.
type Flip struct {
	Case      string      `json:"case"`
	Baseline  stats.Tally `json:"baseline"`
	Candidate stats.Tally `json:"candidate"`
	// Task and the rows locate the case in each run.
	Task         string `json:"task"`
	BaselineRow  int    `json:"baseline_row"`
	CandidateRow int    `json:"candidate_row"`
}

// Change returns how far the case's pass rate rose.
func (f Flip) Change() float64 { return f.Candidate.Rate() - f.Baseline.Rate() }

// Regressed reports whether any candidate is significantly worse.
func (r *Result) Regressed() bool {
	return slices.ContainsFunc(r.Comparisons, func(c Comparison) bool { return c.Difference != nil && c.Verdict == stats.Regression })
}

// Partial reports whether a regression could have gone undetected: a comparison is
// inconclusive or not comparable, or errors or an unfinished run left cases out.
func (r *Result) Partial() bool {
	return slices.ContainsFunc(r.Comparisons, func(c Comparison) bool {
		hasVerdict := c.Difference != nil && c.Verdict != stats.InsufficientData && c.Verdict != stats.NotComparable
		return !hasVerdict || c.Unscored > 0 || c.Unfinished
	})
}

// Options adjust a comparison. The zero value is that of [Runs].
type Options struct {
	// MaxDrop is the fall in the pass rate, from 0 to 1, that is not a regression even if it is significant.
	MaxDrop float64
}

// Runs compares a candidate with a baseline, on the cases that they share. It
// returns a [*record.Mismatch] if their instruments differ on a shared task.
//
// Where no variant is named, two runs are compared variant by variant, and a
// run that is on both sides has its later variants compared with its first.
func Runs(baseline, candidate Side) (*Result, error) { return Options{}.Runs(baseline, candidate) }

// Runs is the function [Runs] with options.
func (o Options) Runs(baseline, candidate Side) (*Result, error) {
	if !(0 <= o.MaxDrop && o.MaxDrop <= 1) {
		return nil, fmt.Errorf("invalid maximum drop %v: must be from 0 to 1, such as 0.02 for 2 points", o.MaxDrop)
	}
	a, b := baseline.Run, candidate.Run
	shared := a.Instrument.Shared(b.Instrument)
	if err := record.SameInstrument(shared, b.Instrument.Shared(a.Instrument)); err != nil {
		return nil, fmt.Errorf("%s and %s cannot be compared: %w\nTo measure both alike, regrade them with one suite", a.Dir, b.Dir, err)
	}
	matches, err := matchVariants(baseline, candidate)
	if err != nil {
		return nil, err
	}
	servedChanges := listServedChanges(a, b)
	result := &Result{Instrument: shared.Hash, Warnings: append(collectWarnings(a, b), servedChanges...)}
	var pairings []*pairing.Comparison
	for _, sides := range matches {
		comparison, paired, err := pairCases(sides[0], sides[1])
		if err != nil {
			return nil, err
		}
		result.Comparisons, pairings = append(result.Comparisons, comparison), append(pairings, paired)
	}
	instrumentProblem := cmp.Or(a.DescribeInstrumentProblem(), b.DescribeInstrumentProblem())
	if len(servedChanges) > 0 {
		instrumentProblem = servedChanges[0] + "; regrade both runs with one judge, or run both again"
	}
	pairing.Decide(pairings, o.MaxDrop, instrumentProblem)
	for i, paired := range pairings {
		result.Comparisons[i].Difference = paired.Difference
	}
	return result, nil
}

// matchVariants returns the pairs of variants to compare.
func matchVariants(baseline, candidate Side) ([][2]Side, error) {
	baselines, err := baseline.listVariants()
	if err != nil {
		return nil, err
	}
	candidates, err := candidate.listVariants()
	if err != nil {
		return nil, err
	}
	isSameRun := baseline.Run == candidate.Run
	if isSameRun {
		baselines = baselines[:1]
	}
	var matches [][2]Side
	for _, before := range baselines {
		for _, after := range candidates {
			if before != after && (isSameRun || before.Variant == after.Variant || len(baselines)+len(candidates) == 2) {
				matches = append(matches, [2]Side{before, after})
			}
		}
	}
	if variants := baseline.Run.Plan.Variants; isSameRun && len(variants) == 1 {
		return nil, fmt.Errorf("%s has only the variant %s: name a second run to compare it with", baseline.Run.Dir, variants[0])
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("nothing to compare: name two runs, or two variants (the baseline has %s; the candidate has %s)",
			strings.Join(baseline.Run.Plan.Variants, ", "), strings.Join(candidate.Run.Plan.Variants, ", "))
	}
	return matches, nil
}

func (s Side) listVariants() ([]Side, error) {
	var sides []Side
	for _, id := range s.Run.Plan.Variants {
		if s.Variant == "" || s.Variant == id {
			sides = append(sides, Side{s.Run, id})
		}
	}
	if sides == nil {
		return nil, fmt.Errorf("%s has no variant %q; it has %s", s.Run.Dir, s.Variant, strings.Join(s.Run.Plan.Variants, ", "))
	}
	return sides, nil
}

func collectWarnings(a, b *record.Run) []string {
	var all []string
	for _, run := range slices.Compact([]*record.Run{a, b}) {
		for _, warning := range run.Warnings {
			all = append(all, run.Dir+": "+warning)
		}
	}
	return all
}

// listServedChanges describes each judge or simulated user that another model served in b than in a.
func listServedChanges(a, b *record.Run) []string {
	var all []string
	for _, before := range a.Served {
		for _, after := range b.Served {
			if before.Role != record.Subject && before.Request == after.Request && !slices.Equal(before.Served, after.Served) {
				all = append(all, fmt.Sprintf("the served %s model changed between the runs: %s was served by %s, then by %s",
					before.Role, before.Model, strings.Join(before.Served, " and "), strings.Join(after.Served, " and ")))
			}
		}
	}
	return all
}
