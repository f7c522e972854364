package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/evalvet/evalvet/harness/calibrate"
	"github.com/evalvet/evalvet/harness/drift"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/report"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/escape"
)

func defineLabelFlags(flags *flag.FlagSet) *calibrate.Options {
	options := new(calibrate.Options)
	flags.StringVar(&options.LabelColumn, "labels", "", "compare the judges with this dataset `column`: pass or fail, true or false, 1 or 0, or empty")
	flags.StringVar(&options.Variant, "variant", "", "the `variant` whose answers were labelled")
	flags.StringVar(&options.Criterion, "criterion", "", "the `name` of the criterion that the labels are for (default: every judged one)")
	return options
}

func setUpCalibrate(flags *flag.FlagSet) action {
	options, output := defineLabelFlags(flags), defineOutputFlags(flags, "text, markdown, json or html")
	var minKappa *float64
	flags.Func("min-kappa", "exit with 1 if the kappa of a criterion is below `K`, from -1 to 1", func(text string) error {
		kappa, err := strconv.ParseFloat(text, 64)
		if err != nil || !(-1 <= kappa && kappa <= 1) {
			return errors.New("must be a number from -1 to 1, such as 0.7")
		}
		minKappa = &kappa
		return nil
	})
	return func(_ context.Context, operands []string) (exitCode, error) {
		if minKappa != nil && options.LabelColumn == "" {
			return exitInvalid, errors.New("--min-kappa needs --labels")
		}
		run, err := record.Open(operands[0])
		if err != nil {
			return exitInvalid, err
		}
		result, err := calibrate.Run(run, *options)
		if err != nil {
			return exitInvalid, err
		}
		err = output.write(func(w io.Writer, format report.Format) error { return report.WriteCalibration(w, result, format) })
		if minKappa == nil {
			return exitPassed, err
		}
		outcome, reasons := result.CheckKappa(*minKappa)
		for _, reason := range reasons {
			fmt.Fprintln(os.Stderr, escape.Line(reason))
		}
		return map[record.Outcome]exitCode{record.Passed: exitPassed, record.Failed: exitFailed, record.Errored: exitErrored}[outcome], err
	}
}

func setUpDrift(flags *flag.FlagSet) action {
	options, output := defineSuiteFlags(flags), defineOutputFlags(flags, "text, markdown, json or html")
	flags.IntVar(&options.Select.Sample, "sample", 0, "check `N` of the cases")
	flags.Int64Var(&options.Select.Seed, "seed", 0, "the seed of --sample")
	return func(ctx context.Context, operands []string) (exitCode, error) {
		run, err := record.Open(operands[0])
		if err != nil {
			return exitInvalid, fmt.Errorf("%w\nusage: evalrun drift [flags] RUN SUITE", err)
		}
		s, err := suite.Load(operands[1])
		if err != nil {
			return exitInvalid, err
		}
		result, err := drift.Check(ctx, run, s, *options)
		if err != nil {
			return exitErrored, err // main exits with exitInvalid unless judging had started.
		}
		err = output.write(func(w io.Writer, format report.Format) error { return report.WriteDrift(w, result, format) })
		return map[drift.Verdict]exitCode{drift.Stable: exitPassed, drift.Drifted: exitFailed, drift.Inconclusive: exitErrored}[result.Verdict], err
	}
}
