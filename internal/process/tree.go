// Package process starts a command as a process tree that can be killed as a
// whole, and optionally confines the tree with Linux's Landlock.
package process

import (
	"context"
	"os/exec"
	"sync"
	"time"
)

// Options are the limits of a process tree. The zero value sets none.
type Options struct {
	// Ruleset confines the tree, unless it is nil.
	Ruleset *Ruleset
	// MemoryLimit is the number of bytes beyond which a process's allocations fail. It counts
	// reserved memory too. macOS enforces no such limit: poll [Tree.ResidentMemory] there.
	MemoryLimit int64
	// KeepDaemons spares the descendants that left the process group, on Unix.
	KeepDaemons bool
}

// A Tree is a started process and its descendants.
type Tree struct {
	pid  int
	kill func()
}

// Start starts cmd, and replaces its SysProcAttr. The caller must call cmd.Wait and [Tree.Kill].
// On Linux and Windows, the operating system also kills the tree if the calling process dies.
func Start(cmd *exec.Cmd, options Options) (*Tree, error) {
	kill, err := startTree(cmd, options)
	if err != nil {
		return nil, err
	}
	return &Tree{pid: cmd.Process.Pid, kill: sync.OnceFunc(kill)}, nil
}

// Kill kills the remaining processes of the tree and releases its resources.
// It may be called repeatedly and concurrently.
func (t *Tree) Kill() { t.kill() }

// ResidentMemory returns the resident set size of the root process in bytes, or 0 if it is unknown.
func (t *Tree) ResidentMemory() int64 { return readResidentMemory(t.pid) }

// CPUTime returns the CPU time so far of the root process and of the children that it has waited
// for. It is 0 outside Linux.
func (t *Tree) CPUTime() time.Duration { return readCPUTime(t.pid) }

// RunCmd is cmd.Run, except that it kills the tree when ctx is done or the root process exits.
func RunCmd(ctx context.Context, cmd *exec.Cmd, options Options) error {
	tree, err := Start(cmd, options)
	if err != nil {
		return err
	}
	defer tree.Kill()
	defer context.AfterFunc(ctx, tree.Kill)()
	return cmd.Wait()
}
