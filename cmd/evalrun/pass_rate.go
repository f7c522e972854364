package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"

	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
	"github.com/evalvet/evalvet/internal/escape"
)

// A passRateThreshold decides the exit code of a finished run.
type passRateThreshold struct {
	// minPassRate is nil if every trial must pass.
	minPassRate *float64
}

func definePassRateFlag(flags *flag.FlagSet) *passRateThreshold {
	threshold := new(passRateThreshold)
	flags.Func("min-pass-rate", "exit with 0 if every variant's pass rate is at least `R`, from 0 to 1 (default: every trial must pass)", func(text string) error {
		rate, err := strconv.ParseFloat(text, 64)
		if err != nil || !(0 <= rate && rate <= 1) {
			return errors.New("must be a number from 0 to 1, such as 0.9")
		}
		threshold.minPassRate = &rate
		return nil
	})
	return threshold
}

// computeExitCode also prints each variant that is below the threshold.
func (t *passRateThreshold) computeExitCode(run *record.Run) exitCode {
	code := exitPassed
	if t.minPassRate == nil && run.Counts.Failed > 0 {
		code = exitFailed
	}
	for _, variant := range run.Variants {
		// A variant has no rate if all its trials errored, or if its shard is empty.
		if t.minPassRate != nil && variant.PassRate != nil && stats.Round(variant.PassRate.Value) < stats.Round(*t.minPassRate) {
			fmt.Fprintf(os.Stderr, "variant %s: the pass rate %.6g is below --min-pass-rate %v\n", escape.Line(variant.ID), variant.PassRate.Value, *t.minPassRate)
			code = exitFailed
		}
	}
	if run.Counts.Errored > 0 {
		return exitErrored
	}
	return code
}
