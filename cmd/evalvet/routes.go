package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/analyzers/routemap"
	"github.com/evalvet/evalvet/internal/vet"
)

const routesUsage = `usage: evalvet routes [flags] [packages]

Shows the subjects, consumers, flows, seams, judges, scores and aggregates that the
rules found in the packages (./... by default), and what they could not follow. It
reports no findings. If some code does not load, it shows the rest and exits 2.`

func runRoutes(ctx context.Context, args []string) (exitCode, error) {
	flags := newFlagSet("evalvet routes", routesUsage)
	format := flags.String("format", "text", "write the map in this `format`: text or mermaid")
	tags := flags.list("tags", "build `tags`")
	patterns, afterDashes, err := flags.parse(args)
	if err != nil {
		return exitUnchecked, err
	}
	writers := map[string]func(*routemap.Map, io.Writer) error{"text": (*routemap.Map).WriteText, "mermaid": (*routemap.Map).WriteMermaid}
	write, ok := writers[*format]
	if !ok {
		return exitUnchecked, fmt.Errorf("unknown format %q; routes writes text or mermaid", *format)
	}
	selection, loadErr := vet.LoadProject(ctx, vet.Options{Registry: analyzers.Registry(), Patterns: append(patterns, afterDashes...), Tags: *tags}, routemap.Summaries()...)
	if selection == nil {
		return exitUnchecked, loadErr
	}
	routes, err := routemap.New(selection.Project, selection.Locate)
	if err != nil {
		return exitUnchecked, err
	}
	if err := errors.Join(write(routes, os.Stdout), loadErr); err != nil {
		return exitUnchecked, err
	}
	return exitClean, nil
}
