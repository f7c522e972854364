// Package relaxation is the guard of the gate's own settings. A change is checked under its own
// .evalvet.yaml, so one that loosens the file must say why in a commit trailer.
package relaxation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/settings"
)

// Rule names the guard's findings.
const Rule = "settings"

const trailerKey = "Relaxes-gate"

// Check reports each setting that the change loosens, unless a commit has a Relaxes-gate trailer.
func Check(ctx context.Context, c *change.Change) (guard.Result, error) {
	var findings []diagnostic.Finding
	for _, dir := range listSettingsDirectories(c) {
		found, err := checkDirectory(ctx, c, dir)
		if err != nil {
			return guard.Result{}, err
		}
		findings = append(findings, found...)
	}
	if len(findings) == 0 {
		return guard.Result{}, nil
	}
	commits, err := c.Commits(ctx)
	if err != nil {
		return guard.Result{}, err
	}
	var result guard.Result
	if reason := findReason(commits); reason != "" {
		for _, finding := range findings {
			result.AddWaived(finding, reason)
		}
		return result, nil
	}
	result.Findings = findings
	if slices.ContainsFunc(commits, func(commit change.Commit) bool { return commit.Parentless }) {
		result.Advice = []string{guard.ShallowCloneWarning}
	}
	result.Advice = append(result.Advice, fmt.Sprintf("Restore the settings, or give the reason in a commit trailer such as \"%s: reason\".", trailerKey))
	return result, nil
}

func findReason(commits []change.Commit) string {
	var reasons []string
	for _, commit := range commits {
		reasons = append(reasons, commit.Trailers(trailerKey)...)
	}
	return strings.Join(slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }), "; ")
}

// listSettingsDirectories returns the directories whose settings file was added, edited, moved or deleted.
func listSettingsDirectories(c *change.Change) []string {
	var directories []string
	for _, file := range c.Files {
		for _, name := range []string{file.OldPath, file.Path} {
			if path.Base(name) == settings.FileName && !snapshot.IsForeign(name) {
				directories = append(directories, path.Dir(name))
			}
		}
	}
	slices.Sort(directories)
	return slices.Compact(directories)
}

// checkDirectory compares the settings that apply in dir. In either revision they may come from an
// ancestor's file, since the nearest file replaces all others.
func checkDirectory(ctx context.Context, c *change.Change, dir string) ([]diagnostic.Finding, error) {
	candidates := []string{path.Join(dir, settings.FileName)}
	for ancestor := dir; ancestor != "."; {
		ancestor = path.Dir(ancestor)
		candidates = append(candidates, path.Join(ancestor, settings.FileName))
	}
	baseContents, err := c.ReadBase(ctx, candidates)
	if err != nil {
		return nil, err
	}
	var before, after revision
	var source []byte
	// The nearest file is parsed last.
	for _, name := range slices.Backward(candidates) {
		if content, ok := baseContents[name]; ok {
			// The change may fix an invalid file, which counts as the defaults.
			before = revision{dir: path.Dir(name)}
			if parsed, err := settings.Parse(content); err == nil {
				before.Settings = parsed
			}
		}
		content, err := c.ReadFile(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		parsed, parseErr := settings.Parse(content)
		if err := errors.Join(err, parseErr); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Rel(name), err)
		}
		after = revision{parsed, path.Dir(name)}
		if name == candidates[0] {
			source = content
		}
	}
	var findings []diagnostic.Finding
	for _, r := range compareSettings(before, after, dir) {
		findings = append(findings, diagnostic.Finding{Rule: Rule, File: c.Rel(candidates[0]), Line: findKeyLine(source, r.key), Column: 1, Message: r.key + " " + r.description})
	}
	return findings, nil
}

// findKeyLine returns the line of the deepest element of a dotted key that source has, else 1.
func findKeyLine(source []byte, key string) int {
	offset := 0
	for name := range strings.SplitSeq(key, ".") {
		match := regexp.MustCompile(`(?m)^[^#\n]*?\b(` + regexp.QuoteMeta(name) + `)["']?\s*:`).FindSubmatchIndex(source[offset:])
		if match == nil {
			break
		}
		offset += match[2]
	}
	return bytes.Count(source[:offset], []byte("\n")) + 1
}
