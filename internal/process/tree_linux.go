package process

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func startTree(cmd *exec.Cmd, options Options) (kill func(), err error) {
	var tag string
	if options.KeepDaemons {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	} else {
		// A descendant that leaves the process group keeps the session, and one that
		// leaves the session usually keeps the environment.
		tag = "EVALVET_PROCESS_TAG=" + rand.Text()
		cmd.Env = append(cmd.Environ(), tag)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}

	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe2", err)
	}
	closePipe := func() { _ = errors.Join(unix.Close(pipe[0]), unix.Close(pipe[1])) }
	startTime := time.Now()
	if err := options.Ruleset.start(cmd); err != nil {
		closePipe()
		return nil, err
	}
	pid := cmd.Process.Pid
	killGroupOnClose(pipe, pid)
	if options.MemoryLimit > 0 {
		// This fails only if the process has exited or already has a lower limit.
		limit := uint64(options.MemoryLimit)
		_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}, nil)
	}
	return func() {
		_ = unix.Kill(-pid, unix.SIGKILL) // fails if the group is empty
		closePipe()
		if !options.KeepDaemons {
			killOrphans(pid, tag, time.Since(startTime))
		}
	}, nil
}

// killGroupOnClose makes the kernel send SIGKILL to the process group when either end of pipe is
// closed, as happens when this process dies. Pdeathsig cannot do that job: it fires when the
// starting thread exits, and the thread that starts a confined process exits at once.
func killGroupOnClose(pipe [2]int, groupID int) {
	for _, fd := range pipe {
		// On failure the tree only loses this fallback.
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETOWN, -groupID)
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGKILL))
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_ASYNC)
	}
}

func readCPUTime(pid int) time.Duration {
	const (
		// utime, stime, cutime and cstime
		firstIndex, lastIndex = 11, 14
		// USER_HZ is 100 on every architecture that Go supports.
		tick = 10 * time.Millisecond
	)
	fields := readStatFields(pid)
	if len(fields) <= lastIndex {
		return 0
	}
	var total time.Duration
	for _, field := range fields[firstIndex : lastIndex+1] {
		ticks, _ := strconv.Atoi(field)
		total += time.Duration(ticks) * tick
	}
	return total
}

// readStatFields returns the fields of /proc/PID/stat after the command name, which may contain spaces.
func readStatFields(pid int) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

func readResidentMemory(pid int) int64 {
	var totalPages, residentPages int64
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(content), &totalPages, &residentPages)
	return residentPages * int64(os.Getpagesize())
}
