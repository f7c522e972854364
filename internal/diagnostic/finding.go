// Package diagnostic writes findings as text, JSON, SARIF and GitHub annotations.
package diagnostic

import (
	"cmp"
	"slices"

	"github.com/evalvet/evalvet/internal/rule"
)

// A Finding is one reported problem. File is relative to the working directory,
// with forward slashes. Line and Column (in bytes) count from 1.
type Finding struct {
	Rule string `json:"rule"`
	// Check is set if the rule has separate checks.
	Check rule.ID `json:"check,omitempty"`
	// Category is set for the linter's findings.
	Category rule.Category `json:"category,omitempty"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Column   int           `json:"column"`
	Message  string        `json:"message"`
}

// ID returns the most specific name under which the finding can be disabled.
func (f Finding) ID() rule.ID { return cmp.Or(f.Check, rule.ID(f.Rule)) }

// Sorted orders the findings by position, integrity findings first, and removes duplicates.
func Sorted(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(compareCategories(a.Category, b.Category),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.ID(), b.ID()), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(findings)
}

func compareCategories(a, b rule.Category) int {
	order := []rule.Category{rule.Integrity, rule.Hygiene}
	return slices.Index(order, a) - slices.Index(order, b)
}
