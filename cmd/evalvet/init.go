package main

import (
	"context"
	"fmt"
	"maps"
	"os"

	"github.com/evalvet/evalvet/analyzers"
	"github.com/evalvet/evalvet/analyzers/routemap"
	"github.com/evalvet/evalvet/internal/vet"
)

const initUsage = `usage: evalvet init [packages]

Proposes directives for the subjects and consumers that were inferred in the packages
(./... by default), and a settings file. It writes a diff for git apply, and changes no file.`

func runInit(ctx context.Context, args []string) (exitCode, error) {
	patterns, trailingPatterns, err := newFlagSet("evalvet init", initUsage).parse(args)
	if err != nil {
		return exitUnchecked, err
	}
	options := vet.Options{Registry: analyzers.Registry(), Patterns: append(patterns, trailingPatterns...)}
	view, loadErr := vet.LoadProject(ctx, options, routemap.Summaries()...)
	if view == nil {
		return exitUnchecked, loadErr
	}
	routes, err := routemap.New(view.Project, view.Locate)
	if err != nil {
		return exitUnchecked, err
	}
	files, err := vet.InsertDirectives(routes.ListProposals())
	if err != nil {
		return exitUnchecked, err
	}
	settingsFile, err := view.ProposeSettings(ctx)
	if err != nil {
		return exitUnchecked, err
	}
	maps.Copy(files, settingsFile)
	if err := files.WriteDiff(os.Stdout); err != nil {
		return exitUnchecked, err
	}
	if len(files) == 0 {
		fmt.Fprintln(os.Stderr, "evalvet: there is nothing to propose; evalvet routes shows what was found")
	} else {
		fmt.Fprintln(os.Stderr, "evalvet: review the diff, then apply it with: evalvet init | git apply")
	}
	return exitClean, loadErr
}
