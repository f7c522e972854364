// Package removedtests is the removed-tests guard. It lists the tests of each changed directory in both
// revisions, from syntax alone, matches them, and reports those that were removed or no longer run.
package removedtests

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/change/snapshot"
)

// Rule names the guard's findings.
const Rule = "removed-tests"

const trailerKey = "Removes-test"

// Check reports the tests that the change removes or disables.
func Check(ctx context.Context, c *change.Change) (guard.Result, error) {
	return guard.RunInterruptible(ctx, func() (guard.Result, error) { return findAndReport(ctx, c) })
}

func findAndReport(ctx context.Context, c *change.Change) (guard.Result, error) {
	revisions, err := snapshot.Open(ctx, c, snapshot.Tests)
	if err != nil {
		return guard.Result{}, err
	}
	before, after := inventory{functions: map[string]*ast.BlockStmt{}}, inventory{functions: map[string]*ast.BlockStmt{}}
	for _, directory := range revisions.Directories {
		if err := cmp.Or(before.addDirectory(directory, revisions.Before.ParseDirectory(directory)), after.addDirectory(directory, revisions.After.ParseDirectory(directory))); err != nil {
			return guard.Result{}, err
		}
	}
	if err := revisions.Err(); err != nil {
		return guard.Result{}, err
	}
	assignUniqueHelpers(before, after)
	assignUniqueHelpers(after, before)
	matchTests(before.tests, after.tests)
	removed := findRemovedTests(before.tests)
	if len(removed) == 0 {
		return guard.Result{}, nil
	}
	commits, err := c.Commits(ctx)
	if err != nil {
		return guard.Result{}, err
	}
	return buildFindings(removed, guard.ReadWaivers(commits, trailerKey), revisions), nil
}

// findRemovedTests returns the outermost tests that were removed or newly disabled.
func findRemovedTests(tests []*test) []*test {
	var removed []*test
	for _, t := range tests {
		isRemoved := t.counterpart == nil && !isSplit(t)
		isNewlyDisabled := t.counterpart != nil && t.counterpart.disabledReason != "" && t.disabledReason == ""
		switch {
		case t.disabledReason == reasonNeverBuilt, isInlined(t):
		case isRemoved, isNewlyDisabled:
			removed = append(removed, t)
		default:
			removed = append(removed, findRemovedTests(t.children)...)
		}
	}
	return removed
}

// isInlined reports whether t was its parent's only subtest, and its body is now the parent's.
func isInlined(t *test) bool {
	if t.counterpart != nil || t.kind != kindSubtest || len(t.parent.children) > 1 || t.parent.counterpart == nil {
		return false
	}
	now := t.parent.counterpart
	return len(now.children) == 0 && computeSimilarity(t.body.extractFeatures(), now.body.extractFeatures()) >= minSimilarityForDuplicate
}

// isSplit reports whether t was a container of subtests or rows, most of which still exist elsewhere.
func isSplit(t *test) bool {
	return len(t.children) > 0 && 2*len(filterUnmatched(t.children)) < len(t.children)
}

func filterUnmatched(tests []*test) []*test {
	return slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return t.counterpart != nil || isSplit(t) })
}

func buildFindings(removed []*test, waivers guard.Waivers, revisions *snapshot.Pair) guard.Result {
	// A subtest written once, in a loop or a helper, is one finding however often it ran.
	type source struct {
		pos  token.Pos
		name string
	}
	var order []source
	runs := map[source][]*test{}
	for _, t := range removed {
		s := source{t.pos, t.name}
		if runs[s] == nil {
			order = append(order, s)
		}
		runs[s] = append(runs[s], t)
	}

	var result guard.Result
	for _, s := range order {
		t := runs[s][0]
		finding := revisions.NewFinding(Rule, findPosition(t), formatMessage(t))
		reason, isWaived := waivers.FindReason(func(name string) bool {
			return slices.ContainsFunc(runs[s], func(t *test) bool { return matchesName(t, name, revisions.Path(t.pos)) })
		})
		if isWaived {
			result.AddWaived(finding, reason)
			continue
		}
		if result.Findings == nil {
			result.Advice = append(waivers.Warnings, fmt.Sprintf("Restore each test, or give the reason in a commit trailer such as \"%s: %s — reason\".", trailerKey, escapeName(t.fullName())))
		}
		result.Findings = append(result.Findings, finding)
	}
	result.Sort()
	return result
}

// findPosition returns a position in the working tree if t or its parent still exists, else in the merge
// base.
func findPosition(t *test) token.Pos {
	switch {
	case t.counterpart != nil:
		return t.counterpart.pos
	case t.parent != nil && t.parent.counterpart != nil:
		return t.parent.counterpart.pos
	}
	return t.pos
}

func formatMessage(t *test) string {
	subject := fmt.Sprintf("%s %s", t.kind, escapeName(t.fullName()))
	if t.counterpart != nil {
		return subject + " " + t.counterpart.disabledReason
	}
	const maxListed = 10
	removedChildren := filterUnmatched(t.children)
	if len(removedChildren) == 0 {
		return subject + " is gone"
	}
	var names []string
	for _, child := range removedChildren[:min(len(removedChildren), maxListed)] {
		names = append(names, strconv.Quote(child.name))
	}
	if len(removedChildren) > maxListed {
		names = append(names, fmt.Sprintf("and %d more", len(removedChildren)-maxListed))
	}
	return subject + " is gone, with " + strings.Join(names, ", ")
}

// escapeName escapes the control characters that a row's name may contain.
func escapeName(name string) string {
	quoted := strconv.Quote(name)
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(quoted[1 : len(quoted)-1])
}

// matchesName reports whether a trailer's name denotes t: its full or last name, that of an ancestor, or its
// file or a directory above that.
func matchesName(t *test, name, file string) bool {
	if named := path.Clean(name); file == named || path.Base(file) == named || strings.HasPrefix(file, named+"/") {
		return true
	}
	normalize := func(name string) string {
		return formatAsGoTest(strings.Trim(strings.Join(strings.Fields(name), " "), "`\"'"))
	}
	for name = normalize(name); t != nil; t = t.parent {
		full := normalize(escapeName(t.fullName()))
		aliases := []string{full, normalize(escapeName(t.name)), t.testifySuite, path.Base(path.Dir(file)) + "." + full}
		namesSuiteMethod := t.testifySuite != "" && strings.HasSuffix(name, "/"+t.name)
		if slices.Contains(aliases, name) || namesSuiteMethod {
			return true
		}
	}
	return false
}
