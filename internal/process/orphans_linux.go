package process

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// killOrphans kills the descendants of rootPID that left its process group: the
// processes in its session, and those whose environment contains tag.
func killOrphans(rootPID int, tag string, age time.Duration) {
	ownSession, _ := unix.Getsid(0)
	killMatching(func() []int { return listPIDsSince(rootPID, age) }, func(pid int) bool {
		session, err := unix.Getsid(pid)
		if err != nil || session == ownSession {
			return false
		}
		if session == rootPID {
			return true
		}
		environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		return bytes.Contains(environ, []byte(tag))
	})
}

// KillDaemonsIn kills the processes whose executable is in one of directories, and those without a
// terminal whose working directory is. It finds the descendants that [Tree.Kill] cannot: those
// that replaced both their session and their environment. It does nothing outside Linux.
func KillDaemonsIn(directories ...string) {
	// An empty path would match every process.
	directories = slices.DeleteFunc(slices.Clone(directories), func(directory string) bool { return !filepath.IsAbs(directory) })
	killMatching(listPIDs, func(pid int) bool {
		isInDirectory := func(link string) bool {
			target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", pid, link))
			return slices.ContainsFunc(directories, func(directory string) bool { return strings.HasPrefix(target+"/", directory+"/") })
		}
		// A process with a terminal may be the shell of a user who inspects the directory.
		return isInDirectory("exe") || isInDirectory("cwd") && !hasTerminal(pid)
	})
}

// killMatching repeats until it finds no new process, because a process can fork between being
// listed and being killed.
func killMatching(list func() []int, matches func(pid int) bool) {
	const maxPasses = 10
	killed := map[int]bool{}
	for range maxPasses {
		previousCount := len(killed)
		for _, pid := range list() {
			if !killed[pid] && matches(pid) && unix.Kill(pid, unix.SIGKILL) == nil {
				killed[pid] = true
			}
		}
		if len(killed) == previousCount {
			return
		}
	}
}

// listPIDsSince returns a superset of the processes that started after firstPID, whose age is given.
// Most commands are short, and the few IDs allocated since are cheaper to probe than /proc is to list.
func listPIDsSince(firstPID int, age time.Duration) []int {
	const (
		maxRangeLength = 256
		// IDs cannot complete a cycle in this time.
		maxAge = 250 * time.Millisecond
	)
	content, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid")
	lastPID, _ := strconv.Atoi(string(bytes.TrimSpace(content)))
	if age > maxAge || lastPID < firstPID || lastPID-firstPID > maxRangeLength {
		return listPIDs()
	}
	var pids []int
	for pid := firstPID + 1; pid <= lastPID; pid++ {
		pids = append(pids, pid)
	}
	return pids
}

func listPIDs() []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil // only the process group can be killed
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// hasTerminal reads tty_nr from /proc/PID/stat. It reports true if that is unknown.
func hasTerminal(pid int) bool {
	const ttyIndex = 4
	fields := readStatFields(pid)
	return len(fields) <= ttyIndex || fields[ttyIndex] != "0"
}
