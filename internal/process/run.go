package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// A Command is run as given: it inherits no environment variable, and no shell interprets it.
type Command struct {
	Args    []string
	Dir     string
	Env     []string
	Stdin   string
	Timeout time.Duration
	// MaxOutput limits standard output and standard error, each, in bytes.
	MaxOutput int
	// Ruleset confines the command, unless it is nil.
	Ruleset *Ruleset
}

// A Result is the output and exit code of a [Command].
type Result struct {
	Stdout, Stderr string
	// ExitCode is -1 if a signal terminated the process.
	ExitCode int
}

// A TimeoutError reports that a command exceeded [Command.Timeout].
type TimeoutError struct{ Timeout time.Duration }

func (e *TimeoutError) Error() string { return fmt.Sprintf("timed out after %v", e.Timeout) }

// An OutputLimitError reports that a command exceeded [Command.MaxOutput].
type OutputLimitError struct{ Limit int }

func (e *OutputLimitError) Error() string {
	return fmt.Sprintf("output exceeded the limit of %d bytes", e.Limit)
}

// Run runs command and captures its output. It returns an error, with the output so far, if the
// command did not start, exceeded a limit or was canceled. A nonzero exit code is not an error.
func Run(ctx context.Context, command Command) (Result, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, command.Timeout, &TimeoutError{command.Timeout})
	defer cancel()

	stdout := &limitedBuffer{limit: command.MaxOutput, abort: abort}
	stderr := &limitedBuffer{limit: command.MaxOutput, abort: abort}
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env = command.Dir, append([]string{}, command.Env...) // nil would inherit
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(command.Stdin), stdout, stderr
	// A surviving descendant keeps the pipes open. The command's own output is
	// already in them when it exits, so the delay only has to cover reading it.
	cmd.WaitDelay = time.Second

	err := RunCmd(ctx, cmd, Options{Ruleset: command.Ruleset})
	if cmd.Process == nil {
		return Result{}, err
	}
	_, exited := errors.AsType[*exec.ExitError](err)
	if exited || errors.Is(err, exec.ErrWaitDelay) || ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return Result{stdout.content.String(), stderr.content.String(), cmd.ProcessState.ExitCode()}, err
}

// A limitedBuffer aborts the command once it has written more than limit bytes.
type limitedBuffer struct {
	content bytes.Buffer
	limit   int
	abort   context.CancelCauseFunc
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	remaining := b.limit - b.content.Len()
	b.content.Write(p[:min(remaining, len(p))])
	if len(p) > remaining {
		b.abort(&OutputLimitError{b.limit})
	}
	return len(p), nil
}
