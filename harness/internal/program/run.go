package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/suite"
	"github.com/evalvet/evalvet/internal/process"
)

const (
	defaultTimeout   = 10 * time.Minute
	defaultMaxOutput = 16 << 20
	// infrastructureExitCode is EX_TEMPFAIL of sysexits.h.
	infrastructureExitCode = 75
)

// An InfrastructureError is a failure that a command reported as not its own.
type InfrastructureError struct{ Message string }

func (e *InfrastructureError) Error() string { return e.Message }

// A StartError reports that a command could not be sandboxed or started.
type StartError struct {
	Err error
	// IsWorkspaceProgram is set if the executable is a file of the workspace.
	IsWorkspaceProgram bool
}

func (e *StartError) Error() string { return e.Err.Error() }

func (e *StartError) Unwrap() error { return e.Err }

// Input is what one run of a program gets in addition to its configuration.
type Input struct {
	Stdin string
	// Home is the private home directory. If it is empty, the run gets a new one,
	// so that a grader loads no configuration that the subject wrote.
	Home string
	// The suite's env and pass_env override DefaultEnv, and FixedEnv overrides both.
	DefaultEnv, FixedEnv []string
}

// Run runs the program in the workspace and its sandbox. An exit code is not an
// error, except for 75, which is an [*InfrastructureError].
func (p Program) Run(ctx context.Context, space *workspace.Workspace, input Input) (process.Result, error) {
	command, err := p.confine(space, input)
	if err != nil {
		return process.Result{}, err
	}
	result, err := process.Run(ctx, command.Command)
	command.Close(err != nil || result.ExitCode < 0)
	if err == nil {
		err = command.CheckResult(result)
	}
	_, isTimeout := errors.AsType[*process.TimeoutError](err)
	_, isOutputLimit := errors.AsType[*process.OutputLimitError](err)
	switch {
	case err == nil && result.ExitCode == infrastructureExitCode:
		return result, &InfrastructureError{p.DescribeExit(result)}
	case err == nil:
		return result, nil
	case !isTimeout && !isOutputLimit && ctx.Err() == nil:
		err = &StartError{err, p.IsInWorkspace()}
	}
	return result, fmt.Errorf("%s: %w", p.Name(), err)
}

// confine builds the environment, and applies the workspace's sandbox.
func (p Program) confine(space *workspace.Workspace, input Input) (*sandbox.Confined, error) {
	home, err := space.PrepareHome(input.Home)
	if err != nil {
		return nil, &StartError{Err: err}
	}
	var environment []string
	if space.Sandbox.UsesContainer() {
		environment = lookupEnv(localeVariables)
	} else {
		environment = lookupEnv(slices.Concat(localeVariables, hostVariables))
	}
	// Set-up commands keep the user's home, for its git and package manager settings.
	if p.role != sandbox.Setup || space.Sandbox.UsesContainer() {
		environment = slices.Concat(environment, listHomeVariables(home), space.Sandbox.ToolchainVariables())
	}
	command, err := space.Sandbox.Confine(sandbox.Request{
		Args:       p.Args,
		Dir:        space.Dir,
		Env:        slices.Concat(environment, input.DefaultEnv, lookupEnv(p.Spec.PassEnv), p.env, input.FixedEnv),
		Stdin:      input.Stdin,
		Timeout:    p.Timeout(),
		MaxOutput:  p.MaxOutputBytes(),
		Role:       p.role,
		NamedPaths: p.NamedPaths,
		Home:       home,
	})
	if err != nil {
		return nil, &StartError{Err: err}
	}
	return command, nil
}

// Timeout returns the time limit of one run.
func (p Program) Timeout() time.Duration { return p.Spec.Timeout.Or(defaultTimeout) }

// MaxOutputBytes returns the output limit of one run.
func (p Program) MaxOutputBytes() int { return suite.Or(p.Spec.MaxOutputBytes, defaultMaxOutput) }

// Commands inherit these variables. None contains a credential.
var (
	localeVariables = strings.Fields("LANG LC_ALL LC_CTYPE TZ TERM")
	hostVariables   = strings.Fields("PATH HOME USER LOGNAME SHELL TMPDIR SSL_CERT_FILE SSL_CERT_DIR " +
		"SystemRoot SystemDrive ComSpec PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA ProgramFiles")
)

// listHomeVariables hides the user's home directory, whose logins would let a command bypass its route.
func listHomeVariables(home string) []string {
	temporary := filepath.Join(home, workspace.TemporaryDirectoryName)
	return []string{
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + home, "LOCALAPPDATA=" + home,
		"TMPDIR=" + temporary, "TEMP=" + temporary, "TMP=" + temporary,
	}
}

func lookupEnv(names []string) []string {
	var env []string
	for _, name := range names {
		if value, isSet := os.LookupEnv(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Name returns the program's name for messages.
func (p Program) Name() string { return filepath.Base(p.Args[0]) }

// DescribeExit returns the exit code and the tail of the output as a message.
func (p Program) DescribeExit(result process.Result) string {
	exit := fmt.Sprintf("%s exited with code %d", p.Name(), result.ExitCode)
	if result.ExitCode < 0 {
		exit = p.Name() + " was terminated by a signal"
	}
	if output := TrimToTail(result.Stdout + "\n" + result.Stderr); output != "" {
		exit += ": " + output
	}
	if result.ExitCode != 0 && strings.Contains(strings.ToLower(exit), "permission denied") {
		exit += "\n(if the sandbox denied a file, list it under sandbox.read or sandbox.write)"
	}
	return exit
}

// TrimToTail returns the last lines of output. It keeps whole lines only, because
// a truncated credential would escape redaction.
func TrimToTail(output string) string {
	const maxTailBytes = 2000
	output = strings.TrimSpace(output)
	if len(output) > maxTailBytes {
		_, output, _ = strings.Cut(output[len(output)-maxTailBytes:], "\n")
	}
	return output
}
