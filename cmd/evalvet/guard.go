package main

import (
	"fmt"
	"os"

	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/escape"
	"github.com/evalvet/evalvet/internal/gate"
)

// base defines the flag of a command that always checks a change.
func (f flagSet) base() *string {
	return f.String("base", "", "compare the working tree with the merge base of this `revision` (default: the CI's base branch, else the default branch)")
}

func (f flagSet) format() *diagnostic.Format {
	format := diagnostic.Text
	f.TextVar(&format, "format", format, "write findings in this `format`: text, json, sarif or github")
	return &format
}

// guardFlags are the flags of both guards.
type guardFlags struct {
	flagSet
	base   *string
	format *diagnostic.Format
}

func newGuardFlags(name, usage string) *guardFlags {
	flags := newFlagSet(name, usage)
	return &guardFlags{flags, flags.base(), flags.format()}
}

func (f *guardFlags) parse(args []string) error {
	operands, passedOn, err := f.flagSet.parse(args)
	if extra := append(operands, passedOn...); len(extra) > 0 {
		return fmt.Errorf("unexpected %q: the whole change is checked; see %s -h", extra[0], f.Name())
	}
	return err
}

// writeResult prints a guard's result. In a machine-readable format, everything but the findings goes to
// standard error.
func (f *guardFlags) writeResult(result guard.Result, clean string) (exitCode, error) {
	if err := f.format.Write(os.Stdout, diagnostic.Run{Findings: result.Findings, RuleDocs: gate.CollectRuleDocs()}); err != nil {
		return exitUnchecked, err
	}
	messages := os.Stdout
	if *f.format == diagnostic.JSON || *f.format == diagnostic.SARIF {
		messages = os.Stderr
	}
	if err := diagnostic.Text.Write(messages, diagnostic.Run{Findings: result.Waived}); err != nil {
		return exitUnchecked, err
	}
	for _, advice := range result.Advice {
		fmt.Fprintln(messages, escape.Line(advice))
	}
	if len(result.Findings) > 0 {
		return exitFindings, nil
	}
	if len(result.Waived) == 0 {
		fmt.Fprintln(messages, escape.Line(clean))
	}
	return exitClean, nil
}
