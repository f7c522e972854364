// Package releaselabel is the release-label guard. From syntax alone it finds the edits to config keys, to
// contract sections of the docs, and to what measures an eval, and reports them unless the change is
// labelled as breaking.
package releaselabel

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/settings"
)

// Rule names the guard's findings.
const Rule = "release-label"

const trailerKey = "Rewords"

// An edit is a finding, with the name that a trailer must give to waive it.
type edit struct {
	finding diagnostic.Finding
	// name is empty, and matchesName nil, if the edit is more than a rewording.
	name        string
	matchesName func(name string) bool
}

// Check reports the changes of meaning, unless a commit or title labels the change as breaking.
func Check(ctx context.Context, c *change.Change, title string, file settings.File) (guard.Result, error) {
	return guard.RunInterruptible(ctx, func() (guard.Result, error) { return findAndReport(ctx, c, title, file) })
}

func findAndReport(ctx context.Context, c *change.Change, title string, file settings.File) (guard.Result, error) {
	edits, err := findEdits(ctx, c, file)
	if err != nil || len(edits) == 0 {
		return guard.Result{}, err
	}
	commits, err := listMessages(ctx, c, title)
	if err != nil {
		return guard.Result{}, err
	}
	isLabelled, waivers := slices.ContainsFunc(commits, isBreaking), guard.ReadWaivers(commits, trailerKey)
	var result guard.Result
	rewordable := ""
	for _, e := range edits {
		reason, isWaived := "the change is labelled as breaking", isLabelled
		if !isLabelled && e.matchesName != nil {
			reason, isWaived = waivers.FindReason(e.matchesName)
		}
		if isWaived {
			result.AddWaived(e.finding, reason)
			continue
		}
		result.Findings = append(result.Findings, e.finding)
		if rewordable == "" {
			rewordable = e.name
		}
	}
	if len(result.Findings) > 0 {
		result.Advice = append(waivers.Warnings, `Label the change as breaking: a "!" as in "fix!:" in a commit's subject or the title, or a "BREAKING CHANGE:" trailer.`)
	}
	if rewordable != "" {
		result.Advice = append(result.Advice, fmt.Sprintf("If only the words changed, say so in a commit trailer such as \"%s: %s — reason\".", trailerKey, rewordable))
	}
	result.Sort()
	return result, nil
}

// newMatcher returns a function that matches root-relative paths against globs of file.
func newMatcher(c *change.Change, file settings.File, globs []settings.Glob) func(path string) bool {
	dir, _ := filepath.EvalSymlinks(file.Dir) // empty, like the globs, if there is no file
	return func(path string) bool {
		relative, err := filepath.Rel(dir, c.Abs(path))
		return err == nil && settings.AnyMatches(globs, filepath.ToSlash(relative))
	}
}

func findEdits(ctx context.Context, c *change.Change, file settings.File) ([]edit, error) {
	isExcluded := newMatcher(c, file, file.ReleaseLabel.Exclude)
	revisions, err := snapshot.Open(ctx, c, snapshot.Code)
	if err != nil {
		return nil, err
	}
	var edits []edit
	comparison := newComparison(revisions, newMatcher(c, file, file.ReleaseLabel.Include))
	for _, e := range comparison.compareKeys() {
		if !isExcluded(e.owner.file.Path) {
			edits = append(edits, e.toEdit(revisions))
		}
	}
	keyEdits := edits
	measurementChanges, err := comparison.findMeasurementChanges(ctx, c, isExcluded)
	for _, finding := range measurementChanges {
		// A key's default may be the judge's model.
		isReported := slices.ContainsFunc(keyEdits, func(e edit) bool {
			return e.name == "" && e.finding.File == finding.File && e.finding.Line == finding.Line
		})
		if !isReported {
			edits = append(edits, edit{finding: finding})
		}
	}
	if err := cmp.Or(err, revisions.Err()); err != nil {
		return nil, err
	}
	contractEdits, err := compareContracts(ctx, c)
	for _, e := range contractEdits {
		if !isExcluded(e.old.file) {
			edits = append(edits, e.toEdit(c))
		}
	}
	return edits, err
}

func (e keyEdit) toEdit(revisions *snapshot.Pair) edit {
	result := edit{finding: revisions.NewFinding(Rule, e.pos, fmt.Sprintf("the key %s of %s %s", e.key.name, e.owner, e.description))}
	if e.rewording {
		result.name = e.key.name
		result.matchesName = func(name string) bool {
			name = "." + name
			return strings.HasSuffix(name, "."+e.key.name) || strings.HasSuffix(name, "."+e.key.ident.Name)
		}
	}
	return result
}

func (e contractEdit) toEdit(c *change.Change) edit {
	at := e.current
	if at.file == "" {
		at = e.old
	}
	result := edit{finding: diagnostic.Finding{
		Rule: Rule, File: c.Rel(at.file), Line: at.line, Column: 1,
		Message: fmt.Sprintf("the contract section \"%s\" %s", e.old.heading, e.description),
	}}
	if e.current.file != "" {
		result.name = e.old.heading
		result.matchesName = func(name string) bool {
			return slices.ContainsFunc([]contract{e.old, e.current}, func(section contract) bool {
				file, anchor, anchored := strings.Cut(name, "#")
				inFile := file == "" || strings.HasSuffix("/"+section.file, "/"+file)
				return normalizeHeading(name) == normalizeHeading(section.heading) || inFile && (!anchored || normalizeHeading(anchor) == normalizeHeading(section.heading))
			})
		}
	}
	return result
}

// normalizeHeading returns the same for a heading and its anchor.
func normalizeHeading(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
