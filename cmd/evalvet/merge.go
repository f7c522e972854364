package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/runner"
)

const mergeUsage = `usage: evalvet merge [flags] FILE...

Joins the --json reports of all shards of evalvet mutate, and exits with the gate's result.`

func runMerge(_ context.Context, args []string) (exitCode, error) {
	flags := newFlagSet("evalvet merge", mergeUsage)
	files := newReportFiles(flags)
	paths, trailingPaths, err := flags.parse(args)
	if err != nil {
		return exitUnchecked, err
	}
	paths = append(paths, trailingPaths...)
	if len(paths) == 0 {
		return exitUnchecked, errors.New("no report files were given; see evalvet merge -h")
	}
	if err := files.check(); err != nil {
		return exitUnchecked, err
	}
	report, err := mutationreport.Merge(paths)
	if err != nil {
		return exitUnchecked, err
	}
	code, err := files.conclude(report)
	if pendingCount := report.Counts()[runner.Pending]; pendingCount > 0 || report.Run.IsPartial {
		err = errors.Join(err, fmt.Errorf("a shard did not finish: %d of the mutants were not tested", pendingCount))
	}
	return code, err
}
