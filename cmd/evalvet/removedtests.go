package main

import (
	"context"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/removedtests"
)

const removedTestsUsage = `usage: evalvet removed-tests [flags]

Lists every test, example, fuzz target, named subtest and named table row that
the change removes or skips unconditionally. Each needs a commit trailer
"Removes-test: NAME — reason". A move or a rename does not.`

func runRemovedTests(ctx context.Context, args []string) (exitCode, error) {
	flags := newGuardFlags("evalvet removed-tests", removedTestsUsage)
	if err := flags.parse(args); err != nil {
		return exitUnchecked, err
	}
	c, err := change.Since(ctx, ".", *flags.base)
	if err != nil {
		return exitUnchecked, err
	}
	result, err := removedtests.Check(ctx, c)
	if err != nil {
		return exitUnchecked, err
	}
	return flags.writeResult(result, "No test was removed or skipped since "+c.Base+".")
}
