package main

import (
	"context"
	"os"

	"github.com/evalvet/evalvet/internal/change"
	"github.com/evalvet/evalvet/internal/change/guard"
	"github.com/evalvet/evalvet/internal/change/releaselabel"
	"github.com/evalvet/evalvet/internal/settings"
)

const releaseLabelUsage = `usage: evalvet release-label [flags]

Reports config keys that the change removes, renames, retypes or gives another
default or description, edits to doc sections marked evalvet:contract, and changes
to a judge's or simulator's prompt, embedded rubric, model ID or threshold, unless
a commit or the title has "!" or a "BREAKING CHANGE:" trailer. The trailer
"Rewords: KEY — reason" waives a rewording of a description or a contract.`

func (f flagSet) title() *string {
	return f.String("title", "", "the pull request's title, which a squash merge makes the commit's subject")
}

func runReleaseLabel(ctx context.Context, args []string) (exitCode, error) {
	flags := newGuardFlags("evalvet release-label", releaseLabelUsage)
	title := flags.title()
	if err := flags.parse(args); err != nil {
		return exitUnchecked, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return exitUnchecked, err
	}
	file, err := settings.Load(dir)
	if err != nil {
		return exitUnchecked, err
	}
	if file.ReleaseLabel.Off() {
		return flags.writeResult(guard.Result{}, "Not checked: release_label is turned off in "+settings.FileName+".")
	}
	c, err := change.Since(ctx, dir, *flags.base)
	if err != nil {
		return exitUnchecked, err
	}
	result, err := releaselabel.Check(ctx, c, *title, file)
	if err != nil {
		return exitUnchecked, err
	}
	return flags.writeResult(result, "No config key, contract section, judge or simulator changed since "+c.Base+".")
}
