package process

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// start starts cmd, confined unless r is nil.
//
// Go runs no code of ours between fork and exec, and re-executing the host program as a helper
// would run its package initializers for every process. Landlock applies to a thread and is
// inherited, so a thread restricts itself and starts cmd. That thread shares the child's Landlock
// domain, which lets the child signal it, so it exits immediately afterwards.
func (r *Ruleset) start(cmd *exec.Cmd) error {
	if r == nil {
		return cmd.Start()
	}
	return runOnDisposableThread(func() error {
		if err := r.restrictThread(); err != nil {
			return fmt.Errorf("confining %s: %w", cmd.Path, err)
		}
		return cmd.Start()
	})
}

// runOnDisposableThread calls f on an OS thread that exits when f returns.
func runOnDisposableThread(f func() error) error {
	result := make(chan error, 1)
	go func() {
		// The runtime terminates a thread whose goroutine exits while locked to it.
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			result <- f()
			return
		}
		// The main thread cannot exit. While it stays locked here, the retry gets another thread.
		defer runtime.UnlockOSThread()
		result <- runOnDisposableThread(f)
	}()
	return <-result
}

func (r *Ruleset) restrictThread() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if r.deniesReads {
		if err := hideHostMemory(); err != nil {
			return err
		}
	}
	if r.metadataGuard != nil {
		if err := r.metadataGuard.restrictThread(); err != nil {
			return err
		}
	}
	return os.NewSyscallError("landlock_restrict_self", ll.LandlockRestrictSelf(int(r.file.Fd()), 0))
}

// hideHostMemory keeps a child from reading this process's memory and environment, which contain
// the data of the denied files, through /proc. Landlock alone allows that to root, and to any
// child until the starting thread has exited.
func hideHostMemory() error {
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	// Capabilities belong to the thread, and no_new_privs keeps exec from restoring them.
	for _, capability := range []int{unix.CAP_SYS_PTRACE, unix.CAP_SYS_ADMIN, unix.CAP_PERFMON, unix.CAP_BPF, unix.CAP_SYS_RAWIO, unix.CAP_SYS_MODULE} {
		set, mask := &sets[capability/32], uint32(1)<<(capability%32)
		set.Effective &^= mask
		set.Permitted &^= mask
		set.Inheritable &^= mask
	}
	return os.NewSyscallError("capset", unix.Capset(&header, &sets[0]))
}
