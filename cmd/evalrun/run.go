package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/evalvet/evalvet/harness"
	"github.com/evalvet/evalvet/harness/provider"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/report"
)

func setUpPlan(flags *flag.FlagSet) action {
	options := defineSuiteFlags(flags)
	defineSelectionFlags(flags, &options.Select)
	return func(ctx context.Context, operands []string) (exitCode, error) {
		plan, err := harness.Load(ctx, operands[0], *options)
		if err == nil {
			_, err = fmt.Print(plan)
		}
		return exitPassed, err
	}
}

func setUpRun(flags *flag.FlagSet) action {
	options, execute := defineSuiteFlags(flags), defineExecutionFlags(flags)
	defineSelectionFlags(flags, &options.Select)
	return func(ctx context.Context, operands []string) (exitCode, error) {
		plan, err := harness.Load(ctx, operands[0], *options)
		if err != nil {
			return exitInvalid, err
		}
		return execute(ctx, plan)
	}
}

func setUpRegrade(flags *flag.FlagSet) action {
	options, execute := defineSuiteFlags(flags), defineExecutionFlags(flags)
	flags.BoolVar(&options.ReuseVerdicts, "reuse", false, "keep the verdicts whose criterion, judge and inputs are unchanged")
	return func(ctx context.Context, operands []string) (exitCode, error) {
		stored, err := record.Open(operands[0])
		if err != nil {
			return exitInvalid, fmt.Errorf("%w\nusage: evalrun regrade [flags] RUN SUITE", err)
		}
		plan, err := harness.LoadRegrade(ctx, stored, operands[1], *options)
		if err != nil {
			return exitInvalid, err
		}
		return execute(ctx, plan)
	}
}

func defineSuiteFlags(flags *flag.FlagSet) *harness.Options {
	options := &harness.Options{Providers: provider.All()}
	appendOverride := func(prefix string) func(string) error {
		return func(text string) error {
			options.Overrides = append(options.Overrides, prefix+text)
			return nil
		}
	}
	flags.Func("D", "override a `key=value` of the suite, such as subject.model=small or budget.usd=5; may be repeated", appendOverride(""))
	flags.Func("concurrency", "run `N` trials at once; short for -D concurrency=N", appendOverride("concurrency="))
	return options
}

func defineSelectionFlags(flags *flag.FlagSet, s *harness.Selection) {
	appendList := func(target *[]string) func(string) error {
		return func(text string) error {
			*target = append(*target, strings.Split(text, ",")...)
			return nil
		}
	}
	flags.Func("tag", "select the cases with any of these `tags`, separated by commas", appendList(&s.Tags))
	flags.Func("id", "select these `ids`, each TASK or TASK/CASE, separated by commas", appendList(&s.IDs))
	flags.IntVar(&s.Sample, "sample", 0, "select `N` of the cases")
	flags.Int64Var(&s.Seed, "seed", 0, "the seed of --sample")
	flags.Var(&s.Shard, "shard", "select shard `I/N` of the cases, with I from 1")
}

// defineExecutionFlags returns a function that runs a plan with these flags and prints its report.
func defineExecutionFlags(flags *flag.FlagSet) func(context.Context, *harness.Plan) (exitCode, error) {
	var options harness.RunOptions
	outputDirectory := flags.String("out", "", "the run's `directory` (default runs/DATE-TIME)")
	flags.BoolVar(&options.Resume, "resume", false, "continue the run in --out, or start it if there is none")
	flags.BoolVar(&options.RetryErrored, "retry-errored", false, "resume, and also repeat the errored trials")
	flags.BoolVar(&options.KeepFailedWorkspaces, "keep-failed-workspaces", false, "keep the workspace of each trial that does not pass, in the run's directory")
	threshold := definePassRateFlag(flags)
	return func(ctx context.Context, plan *harness.Plan) (exitCode, error) {
		for _, warning := range plan.Warnings() {
			fmt.Fprintln(os.Stderr, "warning:", warning)
		}
		if *outputDirectory == "" && (options.Resume || options.RetryErrored) {
			return exitInvalid, errors.New("--out must name the run to continue")
		} else if *outputDirectory == "" {
			*outputDirectory = filepath.Join("runs", time.Now().Format("20060102-150405.000"))
		}
		bar := newProgressBar(plan.Manifest().Plan.Trials)
		options.Progress = func(c record.Counts) {
			bar.Describe(fmt.Sprintf("%d failed, %d errored", c.Failed, c.Errored))
			_ = bar.Set(c.Total()) // a failure to draw the bar must not stop the run
		}
		if !term.IsTerminal(int(os.Stderr.Fd())) {
			options.Progress = nil
		}
		run, err := plan.Run(ctx, *outputDirectory, options)
		if options.Progress != nil {
			_ = bar.Clear()
		}
		if run != nil {
			// The run is stored, so a closed pipe must not change its exit code.
			if err := report.Write(os.Stdout, run, report.Text); err != nil {
				fmt.Fprintln(os.Stderr, err)
			}
			fmt.Println("The run is in", *outputDirectory)
		}
		if _, hasStarted := errors.AsType[*harness.Stopped](err); hasStarted {
			err = fmt.Errorf("%w\nTo continue, repeat the command with --resume --out %s", err, *outputDirectory)
		}
		if err != nil {
			return exitErrored, err
		}
		return threshold.computeExitCode(run), nil
	}
}

func newProgressBar(trialCount int) *progressbar.ProgressBar {
	return progressbar.NewOptions(max(1, trialCount), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond))
}
