package planner

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// namedPaths collects the files that the commands and criteria of all cases name.
type namedPaths struct{ references, ofGraders, ofSubjects map[string]bool }

func addPaths(set *map[string]bool, paths []string) {
	if *set == nil {
		*set = map[string]bool{}
	}
	for _, path := range paths {
		(*set)[path] = true
	}
}

// runsSubjectCommands reports whether the conversations of the task run a command that is confined.
func (p *Plan) runsSubjectCommands(task *Task) bool {
	return p.SourceRun == nil && slices.ContainsFunc(task.Variants, func(variant *Variant) bool {
		return variant.runsCommands() || p.Suite.Sandbox.Image != "" && len(variant.Workspace.Setup) > 0
	})
}

func (p *Plan) runsCommands(task *Task) bool {
	hasCommandCriterion := slices.ContainsFunc(task.EnabledCriteria, func(c *Criterion) bool { return c.Runs() })
	return task.isActive() && (p.runsSubjectCommands(task) || hasCommandCriterion && !task.HasLostWorkspace)
}

// resolveSandbox selects the backend, unless the plan runs no command.
func (b *builder) resolveSandbox(ctx context.Context) {
	if !slices.ContainsFunc(b.Tasks, b.runsCommands) {
		return
	}
	backend, err := sandbox.SelectBackend(ctx, b.Suite.Sandbox)
	if err != nil {
		b.addProblem("sandbox", "%v", err)
	}
	b.sandboxBackend = &backend
	for name, paths := range map[string][]string{"read": b.Suite.Sandbox.Read, "write": b.Suite.Sandbox.Write} {
		for i, path := range b.resolveSandboxPaths(paths) {
			if _, err := os.Stat(path); err != nil {
				b.addProblem(suite.Key("sandbox").At(name, i), "%v", err)
			}
		}
	}
}

// resolveSandboxPaths expands ~/, and resolves relative paths against the suite's directory.
func (p *Plan) resolveSandboxPaths(paths []string) []string {
	home, _ := os.UserHomeDir() // without one, the path is reported as missing
	var resolved []string
	for _, path := range paths {
		if relativePath, isInHome := strings.CutPrefix(path, "~/"); isInHome && home != "" {
			path = filepath.Join(home, relativePath)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(p.templates.Dir, path)
		}
		resolved = append(resolved, path)
	}
	return resolved
}

// NewSandbox returns the sandbox of a run that is stored in outputDirectory, which may be empty.
func (p *Plan) NewSandbox(outputDirectory string) *sandbox.Sandbox {
	config := sandbox.Config{
		SuiteDirectory: p.templates.Dir,
		SecretPaths:    slices.Collect(maps.Keys(p.namedPaths.references)),
		GraderPaths:    slices.Collect(maps.Keys(p.namedPaths.ofGraders)),
		SubjectPaths:   slices.Collect(maps.Keys(p.namedPaths.ofSubjects)),
		ReadPaths:      p.resolveSandboxPaths(p.Suite.Sandbox.Read),
		WritePaths:     p.resolveSandboxPaths(p.Suite.Sandbox.Write),
	}
	if p.sandboxBackend != nil {
		config.Backend = *p.sandboxBackend
	}
	secretPaths := []string{p.Suite.Position("").File}
	for _, task := range p.Tasks {
		secretPaths = append(secretPaths, p.resolveDatasetPath(task))
	}
	for _, path := range slices.DeleteFunc(secretPaths, func(path string) bool { return path == "" }) {
		config.SecretPaths = append(config.SecretPaths, makeAbsolute(path))
	}
	if outputDirectory != "" {
		config.RunDirectories = append(config.RunDirectories, makeAbsolute(outputDirectory))
	}
	if p.SourceRun != nil {
		config.RunDirectories = append(config.RunDirectories, makeAbsolute(p.SourceRun.Dir))
	}
	return sandbox.New(config)
}

func makeAbsolute(path string) string {
	absolutePath, _ := filepath.Abs(path) // planning has failed already if there is no working directory
	return absolutePath
}

// describeSandbox returns nil if the plan runs no command.
func (p *Plan) describeSandbox() *record.Sandbox {
	if p.sandboxBackend == nil {
		return nil
	}
	return new(p.sandboxBackend.Describe())
}

// getImageID returns "" unless commands run in a container.
func (p *Plan) getImageID() string {
	if p.sandboxBackend == nil {
		return ""
	}
	return p.sandboxBackend.ImageID()
}
