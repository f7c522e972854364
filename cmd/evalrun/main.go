// Evalrun runs evals whose judge and simulated user cannot drift. Run
// "evalrun help" for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/evalvet/evalvet/harness"
)

type exitCode int

const (
	exitPassed exitCode = 0
	// exitFailed is for a failed trial, or for a significant regression.
	exitFailed exitCode = 1
	// exitInvalid is for a suite, a run or flags that were rejected before any call.
	exitInvalid exitCode = 2
	// exitErrored is for a trial that errored or was never run.
	exitErrored exitCode = 3
)

type command struct {
	name, operands, summary string
	// setUp defines the command's flags, and returns what runs once they are parsed.
	setUp func(*flag.FlagSet) action
	// minOperands and maxOperands bound the number of operands.
	minOperands, maxOperands int
}

type action func(ctx context.Context, operands []string) (exitCode, error)

func listCommands() []command {
	const unlimited = 1 << 30
	return []command{
		{"init", "[DIR]", "write an example that runs with no key or network", setUpInit, 0, 1},
		{"plan", "SUITE", "validate a suite, and show its routes, settings and trials", setUpPlan, 1, 1},
		{"run", "SUITE", "run a suite", setUpRun, 1, 1},
		{"regrade", "RUN SUITE", "grade a stored run's conversations with a suite's criteria and judges", setUpRegrade, 2, 2},
		{"report", "RUN", "write a stored run as text, Markdown, JSON, JUnit or HTML", setUpReport, 1, 1},
		{"compare", "BASELINE [CANDIDATE]", "compare two runs, or the variants of one, case by case", setUpCompare, 1, 2},
		{"calibrate", "RUN", "measure a run's judges against labelled cases, and correct the pass rate", setUpCalibrate, 1, 1},
		{"drift", "RUN SUITE", "check whether today's judge still gives a stored run's verdicts", setUpDrift, 2, 2},
		{"merge", "SHARD...", "join the shards of a run", setUpMerge, 1, unlimited},
		{"import", "TRACES...", "convert OpenTelemetry GenAI traces to a dataset of transcripts", setUpImport, 1, unlimited},
		{"schema", "", "print the JSON Schema of a suite, for editors", setUpSchema, 0, 0},
		{"version", "", "print the version", setUpVersion, 0, 0},
	}
}

// gcPercent is below Go's default, which lowers peak memory by about 1 MiB for about 5% more CPU time.
const gcPercent = 75

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal terminates the process immediately
	code, err := dispatchCommand(ctx, os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		if _, hasStarted := errors.AsType[*harness.Stopped](err); !hasStarted {
			code = exitInvalid
		}
	}
	os.Exit(int(code))
}

func dispatchCommand(ctx context.Context, args []string) (exitCode, error) {
	if len(args) == 0 {
		printUsage(os.Stderr)
		return exitInvalid, nil
	}
	name, args := args[0], args[1:]
	if name == "help" || name == "-h" || name == "-help" || name == "--help" {
		if len(args) == 0 {
			printUsage(os.Stdout)
			return exitPassed, nil
		}
		name, args = args[0], []string{"-h"}
	}
	for _, c := range listCommands() {
		if c.name == name {
			return c.run(ctx, args)
		}
	}
	return exitInvalid, fmt.Errorf("unknown command %q; see evalrun help", name)
}

// run takes flags before or after the operands.
func (c command) run(ctx context.Context, args []string) (exitCode, error) {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	runAction := c.setUp(flags)
	synopsis := fmt.Sprintf("usage: evalrun %s [flags] %s", c.name, c.operands)
	var operands []string
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Printf("%s\n\n%s\n\n", synopsis, c.summary)
			flags.SetOutput(os.Stdout)
			flags.PrintDefaults()
			return exitPassed, nil
		} else if err != nil {
			return exitInvalid, fmt.Errorf("%w; see evalrun %s -h", err, c.name)
		}
		if flags.NArg() == 0 {
			break
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
	if len(operands) < c.minOperands || len(operands) > c.maxOperands {
		return exitInvalid, errors.New(synopsis)
	}
	return runAction(ctx, operands)
}

func printUsage(w io.Writer) {
	fmt.Fprint(w, "usage: evalrun COMMAND [flags] ...\n\n")
	for _, c := range listCommands() {
		fmt.Fprintf(w, "  %-9s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\n\"evalrun COMMAND -h\" lists a command's flags.\nExit codes: 0 passed, 1 failed or regressed, 2 rejected before any call, 3 errored or unfinished.\n")
}
