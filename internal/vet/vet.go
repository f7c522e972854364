// Package vet is the linter's driver. It finds the modules that the patterns
// name, runs the given rules over their packages and docs, and returns the findings.
package vet

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/vet/analyze"
)

// Options say what to lint.
type Options struct {
	Registry rule.Registry
	// Dir is the working directory, by default that of the process.
	Dir string
	// Patterns name packages as they do for the go command, except that
	// "dir/..." includes nested modules. The default is "./...".
	Patterns []string
	// Enable and Tags replace those of the settings file. Disable adds to its list.
	Enable, Disable, Tags []string
	// Base, if set, keeps only the findings that the merge base with it did not have.
	Base string
	// ComputeFixes applies the suggested fixes that compile to [Result.FixedFiles].
	ComputeFixes bool
	// Progress, if set, is updated during the run.
	Progress *Progress

	// overlay replaces the content of files on disk.
	overlay Overlay
}

// A Result is what a run found.
type Result struct {
	Findings []diagnostic.Finding
	// Errors say what could not be checked. If there are any, the code is not known to be clean.
	Errors []error
	// Fixed are the findings that are not in Findings because FixedFiles fixes them.
	Fixed []diagnostic.Finding
	// FixedFiles have not been written to disk.
	FixedFiles Overlay
	// Notes are messages that do not affect the exit code.
	Notes []string
}

// Err returns Errors as one error, or nil.
func (r *Result) Err() error { return joinLoadErrors(r.Errors) }

func joinLoadErrors(errs []error) error {
	if len(errs) == 0 {
		return nil
	}
	return fmt.Errorf("some code could not be checked:\n%w", errors.Join(errs...))
}

// A finding has absolute file paths.
type finding struct {
	diagnostic.Finding
	projectPosition rule.Position
	fix             []analyze.Edit
	build           analyze.Build
}

// Run lints the packages and the docs in their directories. It returns an error
// if it could check nothing at all.
func Run(ctx context.Context, options Options) (*Result, error) {
	result, err := runLinter(ctx, options)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return result, err
}

func runLinter(ctx context.Context, options Options) (*Result, error) {
	workingDirectory, targets, err := resolveTargets(ctx, options)
	if err != nil {
		return nil, err
	}
	var base *baseline
	if options.Base != "" {
		base, err = newBaseline(ctx, workingDirectory, targets, options)
		if err != nil {
			return nil, err
		}
	}
	result := &Result{FixedFiles: Overlay{}}
	options.overlay = result.FixedFiles
	lintWorkingTree := func() ([]finding, error) {
		findings, loadErrors, err := lintTargets(ctx, targets, options)
		result.Errors = loadErrors
		if err != nil || base == nil {
			return findings, err
		}
		return base.selectNewFindings(findings, options.overlay)
	}

	findings, err := lintWorkingTree()
	if err == nil && options.ComputeFixes {
		f := fixer{ctx: ctx, overlay: result.FixedFiles, lintAgain: lintWorkingTree}
		findings, err = f.fixAll(findings)
		result.Fixed, result.Notes = exportFindings(workingDirectory, f.fixed), f.notes
	}
	if err != nil {
		return nil, err
	}
	if base != nil {
		result.Notes = append(result.Notes, base.notes...)
	}
	result.Findings = exportFindings(workingDirectory, findings)
	return result, nil
}

// lintTargets returns the findings in the targets, and why some code could not be checked.
func lintTargets(ctx context.Context, targets []target, options Options) (findings []finding, loadErrors []error, err error) {
	projects, err := findProjects(ctx, targets, options)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range projects {
		projectFindings, projectErrors, err := p.lint(ctx)
		if err != nil {
			return nil, nil, err
		}
		findings = append(findings, projectFindings...)
		loadErrors = append(loadErrors, projectErrors...)
	}
	return findings, loadErrors, nil
}

func exportFindings(workingDirectory string, findings []finding) []diagnostic.Finding {
	exported := make([]diagnostic.Finding, len(findings))
	for i, f := range findings {
		exported[i] = f.Finding
		exported[i].File = relativePath(workingDirectory, f.File)
	}
	return diagnostic.Sorted(exported)
}

func relativePath(directory, file string) string {
	if path, err := filepath.Rel(directory, file); err == nil {
		return filepath.ToSlash(path)
	}
	return file
}
