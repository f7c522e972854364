package vet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/gomodule"
)

// A baseline is the findings of the merge base. They are computed only if the
// working tree has any.
type baseline struct {
	change       *change.Change
	fingerprints func() ([]fingerprint, error)
	notes        []string
}

func newBaseline(ctx context.Context, directory string, targets []target, options Options) (*baseline, error) {
	c, err := change.Since(ctx, directory, options.Base)
	if err != nil {
		return nil, err
	}
	b := &baseline{change: c}
	b.fingerprints = sync.OnceValues(func() ([]fingerprint, error) { return b.lintMergeBase(ctx, targets, options) })
	return b, nil
}

func (b *baseline) lintMergeBase(ctx context.Context, targets []target, options Options) ([]fingerprint, error) {
	temporaryDirectory, err := os.MkdirTemp("", "evalvet-base-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temporaryDirectory)
	baseRoot, err := canonicalPath(temporaryDirectory)
	if err != nil {
		return nil, err
	}
	if err := b.change.WriteBase(ctx, baseRoot); err != nil {
		return nil, err
	}

	findings, loadErrors, err := lintTargets(ctx, b.mapTargets(baseRoot, targets), options)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	// The change may be what fixes the merge base, so an error there is only a note.
	if err != nil && !errors.Is(err, errNothingToCheck) && !errors.Is(err, errNoModule) {
		loadErrors = append(loadErrors, err)
	}
	if len(loadErrors) > 0 {
		cause := strings.ReplaceAll(loadErrors[0].Error(), baseRoot, ".")
		b.notes = append(b.notes, fmt.Sprintf("not all of the merge base could be checked, so some of these findings may be old: %s", cause))
	}

	newPaths := map[string]string{}
	for _, file := range b.change.Files {
		if file.Status == change.Renamed {
			newPaths[file.OldPath] = file.Path
		}
	}
	fingerprints, err := computeFingerprints(findings, baseRoot, nil)
	for i, f := range fingerprints {
		fingerprints[i].file = cmp.Or(newPaths[f.file], f.file)
	}
	return fingerprints, err
}

// mapTargets returns each target's whole module under baseRoot, since a finding
// may have moved into the target, or its directory may be new.
func (b *baseline) mapTargets(baseRoot string, targets []target) []target {
	var mapped []target
	for _, t := range targets {
		path, err := filepath.Rel(b.change.Root, cmp.Or(gomodule.FindRoot(t.directory), t.directory))
		if err != nil || !filepath.IsLocal(path) {
			continue
		}
		module := target{pattern: "./...", directory: filepath.Join(baseRoot, path), isRecursive: true}
		if pathExists(module.directory) && !slices.Contains(mapped, module) {
			mapped = append(mapped, module)
		}
	}
	return mapped
}

// selectNewFindings returns the findings that the merge base did not have. Each
// of its findings matches at most one, the closest first: unchanged, then on an
// edited line, then moved to another file.
func (b *baseline) selectNewFindings(findings []finding, overlay Overlay) ([]finding, error) {
	if len(findings) == 0 {
		return nil, nil
	}
	old, err := b.fingerprints()
	if err != nil {
		return nil, err
	}
	current, err := computeFingerprints(findings, b.change.Root, overlay)
	if err != nil {
		return nil, err
	}
	matchOrder := b.orderUnchangedFirst(findings, current)
	isOldMatched, isCurrentMatched := make([]bool, len(old)), make([]bool, len(current))
	for _, relaxKey := range []func(fingerprint) fingerprint{
		func(f fingerprint) fingerprint { return f },
		func(f fingerprint) fingerprint { f.lineText = ""; return f },
		func(f fingerprint) fingerprint { f.file = ""; return f },
	} {
		unmatchedOld := map[fingerprint][]int{}
		for i, f := range old {
			if !isOldMatched[i] {
				unmatchedOld[relaxKey(f)] = append(unmatchedOld[relaxKey(f)], i)
			}
		}
		for _, i := range matchOrder {
			key := relaxKey(current[i])
			if candidates := unmatchedOld[key]; !isCurrentMatched[i] && len(candidates) > 0 {
				isCurrentMatched[i], isOldMatched[candidates[0]] = true, true
				unmatchedOld[key] = candidates[1:]
			}
		}
	}
	var newFindings []finding
	for i, f := range findings {
		if !isCurrentMatched[i] {
			newFindings = append(newFindings, f)
		}
	}
	return newFindings, nil
}

// orderUnchangedFirst orders the indices of findings so that, of two with equal
// fingerprints, the one on a changed line is reported as new.
func (b *baseline) orderUnchangedFirst(findings []finding, fingerprints []fingerprint) []int {
	changedFiles := map[string]change.File{}
	for _, file := range b.change.Files {
		changedFiles[file.Path] = file
	}
	var unchanged, changed []int
	for i, f := range findings {
		if changedFiles[fingerprints[i].file].Touches(f.Line, f.Line) {
			changed = append(changed, i)
		} else {
			unchanged = append(unchanged, i)
		}
	}
	return append(unchanged, changed...)
}
