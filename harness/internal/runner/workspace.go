package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/evalvet/evalvet/harness/internal/planner"
	"github.com/evalvet/evalvet/harness/internal/program"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/record"
)

// prepareWorkspace creates and sets up the trial's workspace if the subject or a criterion uses one.
func (t *trial) prepareWorkspace(ctx context.Context, subject planner.BoundSubject) error {
	isUsedByCriteria := slices.ContainsFunc(t.job.Task.EnabledCriteria, func(c *planner.Criterion) bool { return c.UsesWorkspace })
	if !isUsedByCriteria && !subject.UsesWorkspace() {
		return nil
	}
	if err := t.createWorkspace(subject.TemplateDirectory); err != nil {
		return err
	}
	for _, command := range subject.SetupCommands {
		result, err := command.Run(ctx, t.workspace, program.Input{Home: t.workspace.Home})
		if err == nil && result.ExitCode != 0 {
			err = errors.New(command.DescribeExit(result))
		}
		if err != nil {
			return fmt.Errorf("setting up the workspace: %w", err)
		}
	}
	return nil
}

func (t *trial) createWorkspace(templateDirectory string) error {
	space, err := workspace.New(templateDirectory)
	if err != nil {
		return err
	}
	space.Sandbox = t.sandbox
	t.workspace = space
	return nil
}

// releaseWorkspace removes the workspace, after moving its files to the run's directory if they are to be kept.
func (t *trial) releaseWorkspace(ctx context.Context) {
	if t.workspace == nil {
		return
	}
	defer t.workspace.Remove()
	if !t.keepFailedWorkspaces || t.Outcome == record.Passed || ctx.Err() != nil {
		return
	}
	name := strconv.Itoa(t.Index)
	if t.Retry > 0 {
		name += "-retry-" + strconv.Itoa(t.Retry)
	}
	// A workspace that cannot be kept changes no result, and the record then names none.
	if t.workspace.Keep(filepath.Join(t.outputDirectory, record.WorkspacesDirectory, name)) == nil {
		t.Workspace = path.Join(record.WorkspacesDirectory, name)
	}
}
