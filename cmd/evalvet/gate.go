package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/gate"
)

const gateUsage = `usage: evalvet gate [flags] [packages] [-- go test flags]

Checks one change: new lint findings, loosened settings, removed-tests,
release-label, the tests that it can affect, and mutate. It prints one Markdown
summary. In GitHub Actions it also writes the job's summary and annotations.
A check that could not run fails the gate.`

func runGate(ctx context.Context, args []string) (code exitCode, err error) {
	var options gate.Options
	flags := newFlagSet("evalvet gate", gateUsage)
	base, title, format := flags.base(), flags.title(), flags.format()
	if err := flags.parseMutation(&options.Mutate, args); err != nil {
		return exitUnchecked, err
	}
	options.Base, options.Title = *base, *title
	if options.Dir, err = os.Getwd(); err != nil {
		return exitUnchecked, err
	}
	result, err := gate.Run(ctx, options)
	if err != nil {
		return exitUnchecked, err
	}
	if result.Status() == gate.Failed {
		code = exitFindings
	}
	run, summary := result.Diagnostics(), result.Summary()
	for _, failure := range run.Errors {
		cause, _, _ := strings.Cut(failure.Error(), "\n") // the summary has the rest
		err = errors.Join(err, errors.New(strings.TrimSuffix(cause, ":")))
	}
	return code, errors.Join(err, printGate(*format, run, summary), appendStepSummary(summary))
}

func printGate(format diagnostic.Format, run diagnostic.Run, summary string) error {
	switch {
	case format == diagnostic.JSON || format == diagnostic.SARIF:
		fmt.Fprint(os.Stderr, summary)
		return format.Write(os.Stdout, run)
	case format == diagnostic.GitHub || os.Getenv("GITHUB_ACTIONS") == "true":
		// The summary quotes source and test output, in which the runner must not look for commands.
		fmt.Printf("::stop-commands::%s\n%s::%[1]s::\n", rand.Text(), summary)
		return diagnostic.WriteGitHub(os.Stdout, run.Findings)
	}
	_, err := fmt.Print(summary)
	return err
}

func appendStepSummary(summary string) error {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, summary)
	return errors.Join(err, file.Close())
}
