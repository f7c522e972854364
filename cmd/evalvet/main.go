// Evalvet keeps LLM evals honest: it lints eval code, mutates changed lines and
// guards merges. Run "evalvet help" for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/internal/escape"
	"github.com/evalvet/evalvet/internal/vet"
)

// exitCode is the result of a command that completed.
type exitCode int

const (
	exitClean     exitCode = 0
	exitFindings  exitCode = 1
	exitUnchecked exitCode = 2
)

// A command that returns an error has it printed, and exits with exitUnchecked.
type command struct {
	name, summary string
	run           func(ctx context.Context, args []string) (exitCode, error)
}

func listCommands() []command {
	return []command{
		{"explain", "say what a rule reports and why", runExplain},
		{"init", "propose directives and settings, as a diff", runInit},
		{"routes", "show the subjects, consumers, flows and seams that were found", runRoutes},
		{"mutate", "check that the tests notice small changes to the changed lines", runMutate},
		{"merge", "join the reports of mutate --shard, and give the verdict", runMerge},
		{"removed-tests", "list the tests that a change removes or skips", runRemovedTests},
		{"release-label", "check that a change to a setting is labelled as breaking", runReleaseLabel},
		{"gate", "run the linter, both guards and mutate on a change", runGate},
		{"version", "print the version", runVersion},
	}
}

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	code, err := runCommand(ctx, os.Args[1:])
	stop()
	switch {
	case errors.Is(err, flag.ErrHelp):
		code = exitClean
	case err != nil:
		fmt.Fprintln(os.Stderr, "evalvet:", escape.Text(err.Error()))
		code = exitUnchecked
	}
	os.Exit(int(code))
}

func runCommand(ctx context.Context, args []string) (exitCode, error) {
	if vet.IsCalledByGoVet(args) {
		return exitClean, vet.ServeGoVet(analyzers.Registry(), args)
	}
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "-h")
	}
	if len(args) > 0 && strings.TrimLeft(args[0], "-") == "version" {
		args[0] = "version"
	}
	for _, c := range listCommands() {
		if len(args) > 0 && args[0] == c.name {
			return c.run(ctx, args[1:])
		}
	}
	return runLint(ctx, args)
}
