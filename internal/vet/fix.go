package vet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// A fixer applies suggested fixes in rounds, since two may edit the same lines.
type fixer struct {
	ctx context.Context
	// overlay accumulates the fixed files. lintAgain reads them from there.
	overlay   Overlay
	lintAgain func() ([]finding, error)

	fixed []finding
	notes []string
}

// fixAll returns the findings that remain.
func (f *fixer) fixAll(findings []finding) ([]finding, error) {
	attempted := map[fingerprint]bool{}
	identify := func(f finding) fingerprint {
		return fingerprint{rule: f.Rule, file: f.File, message: removePositions(f.Message)}
	}
	for {
		pending := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.fix == nil || attempted[identify(f)] })
		batch := selectCompatibleFixes(pending)
		if len(batch) == 0 {
			return findings, nil
		}
		files, err := f.verifyFixes(batch)
		if err != nil && len(batch) > 1 {
			batch = batch[:1]
			files, err = f.verifyFixes(batch)
		}
		for _, finding := range batch {
			attempted[identify(finding)] = true
		}
		if f.ctx.Err() != nil {
			return nil, f.ctx.Err()
		}
		if err != nil {
			failed := batch[0]
			f.notes = append(f.notes, fmt.Sprintf("the %s fix at %s:%d was not applied, as the result does not compile: %v",
				failed.Rule, failed.projectPosition.File, failed.Line, err))
			continue
		}
		maps.Copy(f.overlay, files)
		f.fixed = append(f.fixed, batch...)
		findings, err = f.lintAgain()
		if err != nil {
			return nil, err
		}
	}
}

// selectCompatibleFixes returns findings of one build whose edits do not overlap.
func selectCompatibleFixes(findings []finding) []finding {
	var batch []finding
	selectedEdits := map[string][]analyze.Edit{}
	overlapsSelected := func(a analyze.Edit) bool {
		return slices.ContainsFunc(selectedEdits[a.File], func(b analyze.Edit) bool { return a == b || a.Start < b.End && b.Start < a.End })
	}
	for _, f := range findings {
		if f.build.Modules[0] == findings[0].build.Modules[0] && !slices.ContainsFunc(f.fix, overlapsSelected) {
			batch = append(batch, f)
			for _, edit := range f.fix {
				selectedEdits[edit.File] = append(selectedEdits[edit.File], edit)
			}
		}
	}
	return batch
}

// verifyFixes returns the content of the fixed files by path, or an error if
// their packages or tests do not compile with it.
func (f *fixer) verifyFixes(batch []finding) (map[string][]byte, error) {
	editsByFile := map[string][]analyze.Edit{}
	for _, finding := range batch {
		for _, edit := range finding.fix {
			editsByFile[edit.File] = append(editsByFile[edit.File], edit)
		}
	}
	config := batch[0].build.PackagesConfig(f.ctx, packages.NeedName|packages.NeedExportFile)
	config.Tests, config.Overlay = true, maps.Clone(f.overlay)
	directories := map[string]bool{}
	for file, edits := range editsByFile {
		content, err := f.overlay.readFile(file)
		if err == nil {
			config.Overlay[file], err = analyze.ApplyEdits(content, edits)
		}
		if err != nil {
			return nil, err
		}
		directories[filepath.Dir(file)] = true
	}
	compiled, err := packages.Load(config, slices.Sorted(maps.Keys(directories))...)
	if err != nil {
		return nil, analyze.TrimGoCommandError(err)
	}
	for _, pkg := range compiled {
		if len(pkg.Errors) > 0 {
			return nil, errors.New(pkg.Errors[0].Msg)
		}
	}
	return config.Overlay, nil
}
