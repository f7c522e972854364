package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/escape"
	"github.com/evalvet/evalvet/internal/progress"
	"github.com/evalvet/evalvet/internal/vet"
)

const (
	// lintProgressDelay keeps short runs silent.
	lintProgressDelay = 5 * time.Second
	lintGCPercent     = 200
)

func formatLintUsage() string {
	var usage strings.Builder
	usage.WriteString("usage: evalvet [flags] [packages]\n       evalvet COMMAND [flags]\n\n" +
		"With no command, evalvet lints the packages (./... by default) and the docs beside them.\n" +
		"It exits 0 when they are clean, 1 on findings and 2 when it could not check.\n\n" +
		"Commands, each of which takes -h:\n")
	for _, c := range listCommands() {
		fmt.Fprintf(&usage, "  %-14s %s\n", c.name, c.summary)
	}
	return usage.String() + "\nFlags of the linter:"
}

func runLint(ctx context.Context, args []string) (exitCode, error) {
	flags := newFlagSet("evalvet", formatLintUsage())
	options := vet.Options{Registry: analyzers.Registry(), Progress: &vet.Progress{}}
	var format diagnostic.Format
	flags.TextVar(&format, "format", diagnostic.Text, "write findings in this `format`: text, json, sarif or github")
	applyFixes := flags.Bool("fix", false, "apply the suggested fixes that compile")
	previewFixes := flags.Bool("diff", false, "print what --fix would change, as a unified diff, and change nothing")
	flags.StringVar(&options.Base, "base", "", "keep only the findings that the merge base with this `revision` did not have")
	enable := flags.list("enable", "run only these `rules` or checks")
	disable := flags.list("disable", "do not run these `rules` or checks")
	tags := flags.list("tags", "build `tags`")
	patterns, trailingPatterns, err := flags.parse(args)
	if err != nil {
		return exitUnchecked, err
	}
	if *previewFixes && format != diagnostic.Text {
		return exitUnchecked, errors.New("--diff writes a diff to standard output, so it cannot be combined with --format")
	}
	options.Patterns = append(patterns, trailingPatterns...)
	options.Enable, options.Disable, options.Tags = *enable, *disable, *tags
	options.ComputeFixes = *applyFixes || *previewFixes

	// Most of what a run allocates stays live until its end, so frequent collections free little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(lintGCPercent)
	}
	stopProgress := progress.Show(os.Stderr, lintProgressDelay, options.Progress.String)
	result, err := vet.Run(ctx, options)
	stopProgress()
	if err != nil {
		return exitUnchecked, err
	}
	if *previewFixes {
		err = writeFixPreview(result)
	} else {
		err = writeLintResult(result, format, options.Registry.CollectDocs())
	}
	if err != nil {
		return exitUnchecked, err
	}
	for _, note := range result.Notes {
		fmt.Fprintln(os.Stderr, "evalvet:", escape.Text(note))
	}
	if len(result.Findings) > 0 || *previewFixes && len(result.Fixed) > 0 {
		return exitFindings, result.Err()
	}
	return exitClean, result.Err()
}

// writeLintResult applies the fixes in result, if there are any, and writes the remaining findings.
func writeLintResult(result *vet.Result, format diagnostic.Format, ruleDocs map[string]string) error {
	if err := result.FixedFiles.Write(); err != nil {
		return err
	}
	for _, fixed := range result.Fixed {
		fmt.Fprintln(os.Stderr, "fixed", fixed)
	}
	err := format.Write(os.Stdout, diagnostic.Run{Findings: result.Findings, Errors: result.Errors, RuleDocs: ruleDocs})
	if format == diagnostic.Text {
		// The counts go to standard error, so that each line of standard output is a finding.
		fmt.Fprint(os.Stderr, diagnostic.FormatCounts(result.Findings))
	}
	return err
}

// writeFixPreview writes the diff to standard output, and the findings that have no fix to standard error.
func writeFixPreview(result *vet.Result) error {
	if err := result.FixedFiles.WriteDiff(os.Stdout); err != nil {
		return err
	}
	return diagnostic.Text.Write(os.Stderr, diagnostic.Run{Findings: result.Findings})
}
