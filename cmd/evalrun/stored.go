package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"

	"github.com/evalvet/evalvet/harness/calibrate"
	"github.com/evalvet/evalvet/harness/compare"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/report"
)

func setUpReport(flags *flag.FlagSet) action {
	output, labels := defineOutputFlags(flags, "text, markdown, json, junit or html"), defineLabelFlags(flags)
	var options report.Options
	flags.Func("by", "add the rates by the values of this dataset `column`; may be repeated", func(column string) error {
		options.GroupBy = append(options.GroupBy, column)
		return nil
	})
	return func(_ context.Context, operands []string) (exitCode, error) {
		if labels.LabelColumn == "" && *labels != (calibrate.Options{}) {
			return exitInvalid, errors.New("--variant and --criterion need --labels")
		}
		run, err := record.Open(operands[0])
		if err == nil && labels.LabelColumn != "" {
			options.Calibration, err = calibrate.Run(run, *labels)
		}
		if err != nil {
			return exitInvalid, err
		}
		return exitPassed, output.write(func(w io.Writer, format report.Format) error { return options.Write(w, run, format) })
	}
}

func setUpCompare(flags *flag.FlagSet) action {
	var baseline, candidate compare.Side
	var options compare.Options
	output := defineOutputFlags(flags, "text, markdown, json or html")
	flags.StringVar(&baseline.Variant, "baseline", "", "the baseline's `variant`")
	flags.StringVar(&candidate.Variant, "candidate", "", "the candidate's `variant`")
	flags.Float64Var(&options.MaxDrop, "max-drop", 0, "tolerate a fall in the pass rate of up to `D`, from 0 to 1, even if it is significant")
	return func(_ context.Context, operands []string) (code exitCode, err error) {
		baseline.Run, err = record.Open(operands[0])
		candidate.Run = baseline.Run
		if err == nil && len(operands) == 2 {
			candidate.Run, err = record.Open(operands[1])
		}
		if err != nil {
			return exitInvalid, err
		}
		result, err := options.Runs(baseline, candidate)
		switch {
		case err != nil:
			return exitInvalid, err
		case result.Regressed():
			code = exitFailed
		case result.Partial():
			code = exitErrored
		}
		return code, output.write(func(w io.Writer, format report.Format) error { return report.WriteComparison(w, result, format) })
	}
}

func setUpMerge(flags *flag.FlagSet) action {
	dir := flags.String("out", "", "the `directory` of the joined run")
	threshold := definePassRateFlag(flags)
	return func(_ context.Context, operands []string) (exitCode, error) {
		if *dir == "" {
			return exitInvalid, errors.New("--out must name a directory for the joined run")
		}
		run, err := record.Merge(*dir, operands...)
		if err != nil {
			return exitInvalid, err
		}
		err = report.Write(os.Stdout, run, report.Text)
		return threshold.computeExitCode(run), err
	}
}
