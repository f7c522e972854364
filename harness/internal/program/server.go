package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/internal/process"
)

// shutdownTimeout is how long a server may take to save its state after its input ends.
const shutdownTimeout = 5 * time.Second

// A Server is a program that runs until it is stopped.
type Server struct {
	Stdin, Stdout *os.File

	kill   context.CancelFunc
	exited chan struct{}
	// exitDescription is set once exited is closed.
	exitDescription string
}

// Start starts the program in the workspace and its sandbox. It is killed when
// ctx is done. The caller must call [Server.Stop].
func (p Program) Start(ctx context.Context, space *workspace.Workspace, input Input) (*Server, error) {
	command, err := p.confine(space, input)
	if err != nil {
		return nil, err
	}
	stdinReader, stdinWriter, stdinErr := os.Pipe()
	stdoutReader, stdoutWriter, stdoutErr := os.Pipe()
	ctx, kill := context.WithCancel(ctx)
	server := &Server{Stdin: stdinWriter, Stdout: stdoutReader, kill: kill, exited: make(chan struct{})}
	go func() {
		defer close(server.exited)
		var stderr tailBuffer
		cmd := exec.Command(command.Args[0], command.Args[1:]...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = command.Dir, command.Env, time.Second
		cmd.Stdin, cmd.Stdout, cmd.Stderr = stdinReader, stdoutWriter, &stderr
		err := errors.Join(stdinErr, stdoutErr)
		if err == nil {
			err = process.RunCmd(ctx, cmd, process.Options{Ruleset: command.Ruleset})
		}
		_, _ = stdinReader.Close(), stdoutWriter.Close() // the peer then reads EOF
		command.Close(ctx.Err() != nil)
		if cmd.ProcessState == nil {
			server.exitDescription = fmt.Sprintf("%s: %v", p.Name(), err)
		} else {
			server.exitDescription = p.DescribeExit(process.Result{ExitCode: cmd.ProcessState.ExitCode(), Stderr: string(stderr)})
		}
	}()
	return server, nil
}

// Stop ends the server's input, waits for it to exit or kills it, and describes
// how it exited. It may be called repeatedly.
func (s *Server) Stop() string {
	_ = s.Stdin.Close() // it may be closed already
	timer := time.AfterFunc(shutdownTimeout, s.kill)
	<-s.exited
	timer.Stop()
	s.kill()
	_ = s.Stdout.Close()
	return s.exitDescription
}

// Kill is [Server.Stop] without waiting.
func (s *Server) Kill() string {
	s.kill()
	return s.Stop()
}

// A tailBuffer keeps the end of a log of any length.
type tailBuffer []byte

func (b *tailBuffer) Write(p []byte) (int, error) {
	const maxBytes = 8 << 10
	*b = append(*b, p...)
	*b = (*b)[max(0, len(*b)-maxBytes):]
	return len(p), nil
}
