// Package sandbox confines the commands of a trial, which run model-written code.
// It decides which files a command may read, and enforces that with Landlock or
// with a container. Neither restricts the network.
package sandbox

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/process"
)

// Role determines what a command may read.
type Role int

const (
	// Setup commands are the suite author's and run before any model. Landlock does not confine them.
	Setup Role = iota
	// Subject is the role of the subject's command and of its tools.
	Subject
	// Grader is the role of command criteria and agent judges.
	Grader
)

// A Backend is a confinement mechanism. The zero value confines nothing.
type Backend struct {
	usesLandlock bool
	container    *containerEngine
}

// SelectBackend returns the backend that spec asks for, or an error if it is unavailable.
func SelectBackend(ctx context.Context, spec suite.Sandbox) (Backend, error) {
	return selectBackend(ctx, spec, process.ProbeConfinement())
}

func selectBackend(ctx context.Context, spec suite.Sandbox, support process.Support) (Backend, error) {
	switch {
	case spec.Mode == suite.NoSandbox:
		return Backend{}, nil
	case spec.Image != "":
		engine, err := findContainerEngine(ctx, spec.Image)
		return Backend{container: engine}, err
	case !support.Files:
		return Backend{}, errors.New("commands cannot be confined here, because that requires Linux 5.19 or later with Landlock: " +
			"set sandbox: {image: NAME} to use Docker or Podman, or sandbox: none to run them with your own permissions")
	}
	return Backend{usesLandlock: true}, nil
}

// Describe returns the backend as a run records it.
func (b Backend) Describe() record.Sandbox {
	description := record.Sandbox{Kind: string(suite.NoSandbox), Network: "unrestricted"}
	if b.usesLandlock {
		description.Kind = "landlock"
	} else if b.container != nil {
		description.Kind, description.Image = b.container.name, b.container.image
	}
	return description
}

// ImageID returns the content hash of the container image, or "" if there is no container.
func (b Backend) ImageID() string {
	if b.container == nil {
		return ""
	}
	return b.container.imageID
}

// Config lists the files of an eval by who may read them. All paths are absolute.
type Config struct {
	Backend        Backend
	SuiteDirectory string
	// SecretPaths are the suite file, datasets and references.
	// A grader can read one only if its command names it, and a subject never.
	SecretPaths []string
	// RunDirectories are secret too, as is any other stored run.
	RunDirectories []string
	// GraderPaths and SubjectPaths are those that the commands of each role name.
	GraderPaths, SubjectPaths []string
	// ReadPaths and WritePaths are the suite's explicit exceptions.
	ReadPaths, WritePaths []string
}

// A Sandbox confines the commands of one run. It is safe for concurrent use. A
// nil Sandbox confines nothing.
type Sandbox struct {
	config Config
	// getPolicy is lazy, because it reads the file system and many runs have no command.
	getPolicy             func() *readPolicy
	getToolchainVariables func() []string
}

// New returns the sandbox of a run.
func New(config Config) *Sandbox {
	return &Sandbox{config, sync.OnceValue(func() *readPolicy { return newReadPolicy(config) }), sync.OnceValue(listToolchainVariables)}
}

// IsEnforced reports whether commands are confined.
func (s *Sandbox) IsEnforced() bool { return s != nil && s.config.Backend != Backend{} }

// UsesContainer reports whether commands run in an image, with its programs and environment.
func (s *Sandbox) UsesContainer() bool { return s != nil && s.config.Backend.container != nil }

// ToolchainVariables returns the environment with which the toolchains in the
// user's home directory work under a private one.
func (s *Sandbox) ToolchainVariables() []string {
	if s == nil || s.UsesContainer() {
		return nil
	}
	return s.getToolchainVariables()
}

// A Request is a command to confine.
type Request struct {
	process.Command
	Role Role
	// NamedPaths are the existing files and directories that the arguments and variables name.
	NamedPaths []string
	// Home is writable, as is [process.Command.Dir].
	Home string
}

// A Confined is a command that is ready to start. The caller must call Close after it exits.
type Confined struct {
	process.Command
	container *container
}

// Confine returns the command that runs the request inside the sandbox.
func (s *Sandbox) Confine(request Request) (*Confined, error) {
	confined := &Confined{Command: request.Command}
	if s == nil {
		return confined, nil
	}
	writablePaths := slices.Concat([]string{request.Dir, request.Home}, s.config.WritePaths)
	var err error
	switch backend := s.config.Backend; {
	case backend.container != nil:
		confined.Command, confined.container = backend.container.wrapCommand(request.Command, s.getPolicy().listMounts(request), writablePaths)
	case backend.usesLandlock && request.Role != Setup:
		policy := s.getPolicy()
		confined.Ruleset, err = process.NewRuleset(process.Policy{
			WritablePaths:    append(writablePaths, policy.sharedMemoryPaths...),
			AllowedReadPaths: policy.listReadablePaths(request),
			DenyUnixSockets:  true,
		})
	}
	return confined, err
}

// CheckResult returns an error if the result is the container engine's failure and not the command's.
func (c *Confined) CheckResult(result process.Result) error {
	if c.container == nil {
		return nil
	}
	return c.container.checkResult(result)
}

// Close releases the ruleset or the container. wasKilled reports that the
// process did not exit by itself, in which case its container is still running.
func (c *Confined) Close(wasKilled bool) {
	_ = c.Ruleset.Close() // it has no buffered data
	if c.container != nil && wasKilled {
		c.container.remove()
	}
}
