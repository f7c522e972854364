package sandbox

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/evalvet/evalvet/internal/process"
)

const (
	pollInterval = 50 * time.Millisecond
	// outputDrainTimeout ends the read of an output pipe that a surviving daemon keeps open.
	outputDrainTimeout = 200 * time.Millisecond
)

// supervise runs cmd under ruleset, which may be nil, and the limits of command.
func supervise(ctx context.Context, cmd *exec.Cmd, command Command, ruleset *process.Ruleset) (Result, error) {
	// Given an *os.File, cmd.Wait does not wait for descendants that keep the pipe open.
	reader, writer, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer reader.Close()
	cmd.Stdout, cmd.Stderr = writer, writer
	options := process.Options{Ruleset: ruleset}
	if !command.ReservesAddressSpace {
		options.MemoryLimit = command.MemoryLimit
	}
	startTime := time.Now()
	tree, err := process.Start(cmd, options)
	writer.Close()
	if err != nil {
		return Result{}, err
	}
	output := make(chan []byte, 1)
	go func() { output <- readTruncated(reader) }()

	result := Result{PID: cmd.Process.Pid, Status: waitForExit(ctx, cmd, tree, command)}
	result.Elapsed = time.Since(startTime)
	result.CPUTime = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	tree.Kill()
	select {
	case result.Output = <-output:
	case <-time.After(outputDrainTimeout):
		reader.Close()
		result.Output = <-output
	}
	if result.Status == Failed && reportsOutOfMemory(result.Output) {
		result.Status = OutOfMemory
	}
	return result, ctx.Err()
}

// waitForExit waits for cmd, and kills tree first if ctx is done or a limit of command is exceeded.
func waitForExit(ctx context.Context, cmd *exec.Cmd, tree *process.Tree, command Command) ExitStatus {
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	terminate := func(status ExitStatus) ExitStatus {
		tree.Kill()
		<-exited
		return status
	}
	timeout, poll := time.NewTimer(command.Timeout), time.NewTicker(pollInterval)
	defer timeout.Stop()
	defer poll.Stop()
	for {
		select {
		case err := <-exited:
			if err != nil {
				return Failed
			}
			return Passed
		case <-ctx.Done():
			return terminate(Failed)
		case <-timeout.C:
			return terminate(TimedOut)
		case <-poll.C:
			if tree.ResidentMemory() > command.MemoryLimit {
				return terminate(OutOfMemory)
			}
			if command.CPUTimeout > 0 && tree.CPUTime() > command.CPUTimeout {
				return terminate(TimedOut)
			}
		}
	}
}

var outOfMemoryPattern = regexp.MustCompile(`(?m)^(fatal error: .*(out of memory|cannot allocate memory)|runtime/cgo: pthread_create failed)`)

// reportsOutOfMemory reports whether output has the Go runtime's message for a failed allocation.
func reportsOutOfMemory(output []byte) bool {
	// The substring searches are much faster than the pattern on a long output.
	mayMatch := bytes.Contains(output, []byte("memory")) || bytes.Contains(output, []byte("pthread"))
	return mayMatch && outOfMemoryPattern.Match(output)
}
