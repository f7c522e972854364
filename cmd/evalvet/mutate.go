package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/diagnostic"
	"github.com/evalvet/evalvet/internal/mutate"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/settings"
	"github.com/evalvet/evalvet/internal/shard"
)

const mutateUsage = `usage: evalvet mutate [--base REV | --all] [flags] [packages] [-- go test flags]

Makes small changes to the changed lines, one at a time, and fails if the tests
still pass with one of them. The checkout is never written.`

func runMutate(ctx context.Context, args []string) (exitCode, error) {
	var options mutate.Options
	flags := newFlagSet("evalvet mutate", mutateUsage)
	base := flags.String("base", "", "mutate the lines changed since the merge base of `REV` (default: the CI's base branch, else the default branch)")
	all := flags.Bool("all", false, "mutate every line")
	files := newReportFiles(flags)
	flags.BoolVar(&options.List, "list", false, "list the mutants, and run no test")
	flags.StringVar(&options.ID, "id", "", "test only the mutant with this `ID`")
	flags.Func("shard", "test only part `I/N` of the mutants, for evalvet merge", func(text string) (err error) {
		options.Shard, err = shard.Parse(text)
		return err
	})
	err := flags.parseMutation(&options, args)
	if err != nil {
		return exitUnchecked, err
	}
	if *all && *base != "" {
		return exitUnchecked, errors.New("--all and --base exclude each other")
	}
	if err := files.check(); err != nil {
		return exitUnchecked, err
	}
	if !*all && (options.ID == "" || *base != "") {
		if options.Change, err = change.Since(ctx, ".", *base); err != nil {
			return exitUnchecked, err
		}
	}

	result, err := mutate.Run(ctx, options)
	switch {
	case result == nil:
		return exitUnchecked, err
	case options.List:
		return exitClean, errors.Join(err, result.WriteList(os.Stdout), files.write(result))
	}
	code, writeErr := files.conclude(result)
	return code, errors.Join(err, writeErr)
}

// parseMutation adds the flags that mutate and gate share, and parses all into the options.
func (f flagSet) parseMutation(options *mutate.Options, args []string) (err error) {
	tags := f.list("tags", "build `tags`")
	f.IntVar(&options.Workers, "workers", 0, "run `N` tests at once (default: one for each CPU)")
	f.Func("min-score", "pass if `P` percent of the mutants are detected (default 100)", func(text string) error {
		score, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		options.MinScore = &score
		return errors.Unwrap(err)
	})
	f.Func("timeout", "count a mutant as detected if its tests run longer than `DURATION` (default: 10s plus ten times the baseline)", setDuration(&options.Timeout))
	f.Func("max-duration", "stop after `DURATION`, print the results so far, and exit 2", setDuration(&options.MaxDuration))
	f.BoolVar(&options.NoCache, "no-cache", false, "neither read nor write cached results")
	f.Func("include", "mutate only the files that match `GLOB` (may be repeated)", appendGlob(&options.Include))
	f.Func("exclude", "do not mutate the files that match `GLOB` (may be repeated)", appendGlob(&options.Exclude))
	options.Patterns, options.TestFlags, err = f.parse(args)
	options.Tags, options.Progress, options.StartTime = *tags, os.Stderr, time.Now()
	return err
}

func setDuration(duration *settings.Duration) func(string) error {
	return func(text string) error { return duration.UnmarshalText([]byte(text)) }
}

func appendGlob(globs *[]settings.Glob) func(string) error {
	return func(text string) error {
		*globs = append(*globs, "")
		return (*globs)[len(*globs)-1].UnmarshalText([]byte(filepath.ToSlash(text)))
	}
}

// reportFiles are the files to which a mutation report is written.
type reportFiles struct{ json, html *string }

func newReportFiles(flags flagSet) reportFiles {
	return reportFiles{
		flags.String("json", "", "write a report in Stryker's format to `FILE`"),
		flags.String("html", "", "write a page with the source and its mutants to `FILE`"),
	}
}

// check rejects a path that cannot be written before a long run, not after it.
func (f reportFiles) check() error {
	for _, name := range []string{*f.json, *f.html} {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a directory: name a file for the report", name)
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
	}
	return nil
}

func (f reportFiles) write(result *mutationreport.Report) error {
	save := func(name string, write func(io.Writer) error) error {
		if name == "" {
			return nil
		}
		var content bytes.Buffer
		return errors.Join(write(&content), os.WriteFile(name, content.Bytes(), 0o666))
	}
	return errors.Join(save(*f.json, result.WriteJSON), save(*f.html, result.WriteHTML))
}

// conclude writes the report everywhere, and returns the exit code.
func (f reportFiles) conclude(result *mutationreport.Report) (exitCode, error) {
	err := errors.Join(f.write(result), result.WriteText(os.Stdout))
	if result.Passed() {
		return exitClean, err
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		err = errors.Join(err, diagnostic.WriteGitHub(os.Stdout, result.Findings()))
	}
	return exitFindings, err
}
