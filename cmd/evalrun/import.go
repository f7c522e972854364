package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/evalvet/evalvet/harness/traces"
)

func setUpImport(flags *flag.FlagSet) action {
	outputPath := flags.String("out", "", "write the dataset to this new .jsonl `file`, not to standard output")
	return func(ctx context.Context, paths []string) (exitCode, error) {
		if *outputPath == "" {
			return exitPassed, importTraces(ctx, os.Stdout, paths)
		}
		// An existing dataset may contain labels that were added by hand.
		file, err := os.OpenFile(*outputPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return exitInvalid, err
		}
		if err := cmp.Or(importTraces(ctx, file, paths), file.Close()); err != nil {
			return exitInvalid, errors.Join(err, os.Remove(*outputPath))
		}
		return exitPassed, nil
	}
}

func importTraces(ctx context.Context, output *os.File, paths []string) error {
	buffered := bufio.NewWriter(output)
	counts, err := traces.Import(ctx, buffered, paths...)
	if err := cmp.Or(err, buffered.Flush()); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "conversations: %d imported, of which %d end in an error; model calls with no recorded messages: %d\n",
		counts.Conversations, counts.Failed, counts.WithoutContent)
	return nil
}
