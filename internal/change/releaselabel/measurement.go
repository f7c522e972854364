package releaselabel

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"slices"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/settings"
)

// A parameterKind is a kind of value that decides how an eval is measured.
type parameterKind string

const (
	kindPrompt    parameterKind = "prompt"
	kindModel     parameterKind = "model ID"
	kindThreshold parameterKind = "threshold"
)

// A parameter is one prompt, model ID or threshold of a judge or a simulator.
type parameter struct {
	parameterKey
	role  lexicon.Role
	value string
	file  string
	pos   token.Pos
	// isDeclaration is set for a package-level constant or variable, as opposed to a use in a function.
	isDeclaration bool
	// literalText is the part of a prompt that does not come from the named constants.
	literalText string
	constants   []string
}

// A parameterKey identifies a parameter across revisions.
type parameterKey struct {
	kind parameterKind
	// declaration names the enclosing declaration, and name the field or variable in it, if any.
	dir, declaration, name string
}

// ListMeasurementChanges returns the changes to a judge's or a simulator's prompt, embedded rubric,
// model ID or threshold. Scores from before such a change cannot be compared with later ones.
func ListMeasurementChanges(ctx context.Context, c *change.Change, file settings.File) ([]diagnostic.Finding, error) {
	result, err := guard.RunInterruptible(ctx, func() (guard.Result, error) {
		revisions, err := snapshot.Open(ctx, c, snapshot.Code)
		if err != nil {
			return guard.Result{}, err
		}
		findings, err := newComparison(revisions, nil).findMeasurementChanges(ctx, c, newMatcher(c, file, file.ReleaseLabel.Exclude))
		return guard.Result{Findings: findings}, cmp.Or(err, revisions.Err())
	})
	return diagnostic.Sorted(result.Findings), err
}

func (c *comparison) findMeasurementChanges(ctx context.Context, gitChange *change.Change, isExcluded func(file string) bool) ([]diagnostic.Finding, error) {
	findings, err := c.compareEmbeddedFiles(ctx, gitChange, isExcluded)
	before := c.before.collectParameters(c.listAffectedFiles(c.before), c.after)
	after := c.after.collectParameters(c.listAffectedFiles(c.after), c.before)
	pairs := pairParameters(before, after)
	// A changed constant is reported once, at its declaration if that is known to be a parameter.
	slices.SortStableFunc(pairs, func(a, b [2]parameter) int { return cmp.Compare(rankUse(a[1]), rankUse(b[1])) })
	reportedValues, reportedDeclarations := map[[2]string]bool{}, map[string]bool{}
	for _, pair := range pairs {
		previous, current := pair[0], pair[1]
		values := [2]string{previous.value, current.value}
		usesReportedConstant := previous.literalText == current.literalText &&
			slices.ContainsFunc(current.constants, func(name string) bool { return reportedDeclarations[name] })
		if usesReportedConstant || reportedValues[values] && !current.isDeclaration || isExcluded(c.after.Path(current.pos)) {
			continue
		}
		if current.isDeclaration {
			reportedValues[values], reportedDeclarations[current.declaration] = true, true
		}
		findings = append(findings, c.after.NewFinding(Rule, current.pos, describeParameterChange(previous, current)))
	}
	return findings, err
}

func rankUse(p parameter) int {
	if p.isDeclaration {
		return 0
	}
	return 1
}

// pairParameters returns the old and the new version of each parameter whose value changed.
func pairParameters(before, after []parameter) [][2]parameter {
	// Unchanged values pair up first, in place and then wherever they moved or were renamed to.
	var pairs [][2]parameter
	for _, pass := range []struct {
		getKey    func(parameter) string
		isChanged bool
	}{
		{func(p parameter) string { return fmt.Sprint(p.parameterKey, p.value) }, false},
		{func(p parameter) string { return fmt.Sprint(p.parameterKey) }, true},
		{func(p parameter) string { return fmt.Sprint(p.kind, p.value) }, false},
		// A parameter that is both renamed and changed is recognized by what else it kept.
		{getKeyWithoutDeclaration, true},
	} {
		candidates := map[string][]int{}
		for i, p := range after {
			candidates[pass.getKey(p)] = append(candidates[pass.getKey(p)], i)
		}
		before = slices.DeleteFunc(before, func(previous parameter) bool {
			key := pass.getKey(previous)
			if len(candidates[key]) == 0 {
				return false
			}
			current := &after[candidates[key][0]]
			if pass.isChanged {
				pairs = append(pairs, [2]parameter{previous, *current})
			}
			candidates[key], *current = candidates[key][1:], parameter{}
			return true
		})
		after = slices.DeleteFunc(after, func(p parameter) bool { return p.kind == "" })
	}
	return pairs
}

func getKeyWithoutDeclaration(p parameter) string {
	if p.isDeclaration {
		p.name = ""
	}
	return fmt.Sprint(p.kind, p.role, p.file, p.name, p.isDeclaration)
}

func describeParameterChange(previous, current parameter) string {
	difference := formatValueChange(previous.value, current.value)
	if current.kind == kindPrompt {
		difference = formatTextChange(previous.value, current.value)
	}
	name := current.declaration
	if current.name != "" && current.name != name {
		name = current.name + " in " + name
	}
	return fmt.Sprintf("the %s's %s %s changes %s", current.role, current.kind, name, difference)
}
