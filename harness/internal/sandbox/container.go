package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/process"
)

const engineTimeout = time.Minute

// A containerEngine is the docker or podman command, with an image that it has.
type containerEngine struct {
	name, path     string
	image, imageID string
}

// findContainerEngine returns the first engine that has the image. It pulls nothing.
func findContainerEngine(ctx context.Context, image string) (*containerEngine, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	var failures []string
	for _, name := range []string{"podman", "docker"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		output, err := exec.CommandContext(ctx, path, "image", "inspect", "--format", "{{.Id}}", "--", image).Output()
		if err == nil {
			// Docker prefixes the ID with the algorithm, and Podman does not.
			return &containerEngine{name, path, image, strings.TrimPrefix(strings.TrimSpace(string(output)), "sha256:")}, nil
		}
		message := err.Error()
		if exitErr, hasExited := errors.AsType[*exec.ExitError](err); hasExited {
			message = strings.Join(strings.Fields(string(exitErr.Stderr)), " ")
		}
		failures = append(failures, fmt.Sprintf("%s: %.300s", name, message))
	}
	if failures == nil {
		return nil, errors.New("an image requires docker or podman on PATH: install one, or set sandbox: none to run commands with your own permissions")
	}
	return nil, fmt.Errorf("image %q is not available (%s): pull or build it, or set sandbox: none to run commands with your own permissions", image, strings.Join(failures, "; "))
}

// A container runs one command.
type container struct {
	engine *containerEngine
	name   string
}

// engineVariablePattern matches the variables that would also configure the engine's own process.
var engineVariablePattern = regexp.MustCompile(`^(HOME|PATH|TMPDIR|TEMP|TMP|USERPROFILE|APPDATA|LOCALAPPDATA|(XDG|DOCKER|CONTAINERS?|LD)_.*)$`)

// wrapCommand returns the engine's command line for running command in a new
// container. Paths are mounted at their host locations, so arguments need no rewriting.
func (e *containerEngine) wrapCommand(command process.Command, readablePaths, writablePaths []string) (process.Command, *container) {
	name := "evalrun-" + strings.ToLower(rand.Text())
	// The host's network keeps routes on loopback reachable.
	args := []string{
		e.path, "run", "--rm", "--interactive", "--name", name, "--pull", "never", "--network", "host",
		"--security-opt", "no-new-privileges", "--security-opt", "label=disable", "--workdir", command.Dir,
	}
	// The workspace must stay writable and removable for the current user.
	if userID := os.Getuid(); userID > 0 && e.name == "podman" {
		args = append(args, "--userns", "keep-id")
	} else if userID >= 0 {
		args = append(args, "--user", fmt.Sprintf("%d:%d", userID, os.Getgid()))
	}
	for _, path := range readablePaths {
		if !slices.Contains(writablePaths, path) {
			args = append(args, "--mount", formatMount(path, "readonly"))
		}
	}
	for _, path := range writablePaths {
		args = append(args, "--mount", formatMount(path))
	}
	// Values go through the engine's environment, since any user can read its arguments.
	environment := os.Environ()
	for _, assignment := range (&exec.Cmd{Env: command.Env}).Environ() { // keeps the last value of each name
		variable, _, _ := strings.Cut(assignment, "=")
		if engineVariablePattern.MatchString(variable) {
			args = append(args, "--env", assignment)
		} else {
			args, environment = append(args, "--env", variable), append(environment, assignment)
		}
	}
	command.Args = slices.Concat(args, []string{"--entrypoint", command.Args[0], e.imageID}, command.Args[1:])
	// The engine's process runs outside the workspace, where the subject cannot plant files for it.
	command.Env, command.Dir = environment, os.TempDir()
	return command, &container{e, name}
}

// formatMount returns the value of --mount, which is one CSV record.
func formatMount(path string, options ...string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll([][]string{append([]string{"type=bind", "source=" + path, "target=" + path}, options...)}) // a Builder cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}

var engineErrorPattern = regexp.MustCompile(`(?m)^(Error|docker): `)

// checkResult recognizes the exit codes that both engines reserve for a container that did not start.
func (c *container) checkResult(result process.Result) error {
	const firstReservedCode, lastReservedCode = 125, 127
	if firstReservedCode <= result.ExitCode && result.ExitCode <= lastReservedCode && engineErrorPattern.MatchString(result.Stderr) {
		return fmt.Errorf("%s cannot start the container: %s", c.engine.name, strings.TrimSpace(result.Stderr))
	}
	return nil
}

// remove kills the container, which outlives the engine's client process.
func (c *container) remove() {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	// Either command fails if the container is gone. Podman's rm alone would wait 10 seconds.
	_ = exec.CommandContext(ctx, c.engine.path, "kill", c.name).Run()
	_ = exec.CommandContext(ctx, c.engine.path, "rm", "--force", c.name).Run()
}
