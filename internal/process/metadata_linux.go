package process

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Landlock does not restrict changes to a file's mode, owner, times or extended attributes, so
// this process inspects those system calls through seccomp. A process could replace the path
// after the inspection: this stops accidents, not attacks.

// A metadataCall says which arguments of a system call select its file.
type metadataCall struct {
	// hasFD is set if the first argument is a descriptor, and hasPath if the next is a path.
	hasFD, hasPath bool
	// flagsIndex is the index of the argument that may hold AT_SYMLINK_NOFOLLOW, or 0.
	flagsIndex int
	// changesLink is set if a final symbolic link is never followed.
	changesLink bool
}

var (
	pathCall = metadataCall{hasPath: true}
	linkCall = metadataCall{hasPath: true, changesLink: true}
	fdCall   = metadataCall{hasFD: true}
)

func listMetadataCalls() map[int32]metadataCall {
	calls := map[int32]metadataCall{
		unix.SYS_FCHMOD: fdCall, unix.SYS_FCHOWN: fdCall,
		unix.SYS_SETXATTR: pathCall, unix.SYS_LSETXATTR: linkCall, unix.SYS_FSETXATTR: fdCall,
		unix.SYS_REMOVEXATTR: pathCall, unix.SYS_LREMOVEXATTR: linkCall, unix.SYS_FREMOVEXATTR: fdCall,
		unix.SYS_FCHMODAT:  {hasFD: true, hasPath: true},
		unix.SYS_FCHMODAT2: {hasFD: true, hasPath: true, flagsIndex: 3},
		unix.SYS_FCHOWNAT:  {hasFD: true, hasPath: true, flagsIndex: 4},
		unix.SYS_UTIMENSAT: {hasFD: true, hasPath: true, flagsIndex: 3},
	}
	maps.Copy(calls, listLegacyMetadataCalls())
	return calls
}

// A metadataGuard allows changes to metadata only under some paths.
type metadataGuard struct {
	calls         map[int32]metadataCall
	writablePaths []string
}

func newMetadataGuard(writablePaths []string) *metadataGuard {
	// grantpt(3) sets the owner and mode of a new terminal.
	guard := &metadataGuard{calls: listMetadataCalls(), writablePaths: []string{"/dev/pts"}}
	for _, path := range writablePaths {
		guard.writablePaths = append(guard.writablePaths, ResolveSymlinks(path))
	}
	return guard
}

// CanGuardMetadata reports whether [Policy.DenyMetadataChanges] is enforced: on amd64 and arm64, unless
// an ancestor process uses seccomp notifications or Yama restricts ptrace to administrators.
func CanGuardMetadata() bool { return probeMetadataGuard() }

var probeMetadataGuard = sync.OnceValue(func() bool {
	// From scope 2, Yama hides a child's memory from its parent.
	ptraceScope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if auditArchitecture == 0 || bytes.ContainsAny(ptraceScope, "23") {
		return false
	}
	return runOnDisposableThread(func() error {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return err
		}
		return newMetadataGuard(nil).restrictThread()
	}) == nil
})

// restrictThread applies the guard to the calling thread and to the processes that it starts.
func (g *metadataGuard) restrictThread() error {
	listener, err := interceptSystemCalls(slices.Collect(maps.Keys(g.calls)))
	if err == nil {
		go serveNotifications(listener, g.isAllowed)
	}
	return err
}

func (g *metadataGuard) isAllowed(call *notification) bool {
	target, err := g.calls[call.number].resolveTarget(call)
	if err != nil {
		// For an invalid path the kernel returns the right error, but this process's own failure says nothing of the path.
		return !errors.Is(err, unix.EMFILE) && !errors.Is(err, unix.ENFILE) && !errors.Is(err, unix.ENOMEM)
	}
	// Pipes and deleted files have no path.
	if !filepath.IsAbs(target) || strings.HasSuffix(target, " (deleted)") {
		return true
	}
	return slices.ContainsFunc(g.writablePaths, func(path string) bool {
		return strings.HasPrefix(target+"/", strings.TrimSuffix(path, "/")+"/")
	})
}

// resolveTarget returns the path, without symbolic links, of the file that call would change.
func (c metadataCall) resolveTarget(call *notification) (string, error) {
	processDir := fmt.Sprint("/proc/", call.threadID)
	base, pathAddress := processDir+"/cwd", call.arguments[0]
	if c.hasFD {
		pathAddress = call.arguments[1]
		if fd := int32(call.arguments[0]); fd != unix.AT_FDCWD {
			base = fmt.Sprint(processDir, "/fd/", fd)
		}
	}
	if !c.hasPath || pathAddress == 0 {
		return os.Readlink(base)
	}
	path, err := readPath(processDir+"/mem", pathAddress)
	if err != nil {
		return "", err
	}
	if path == "" {
		return os.Readlink(base)
	}
	// Go and the C libraries use such a path to change a file that was opened with O_PATH.
	if rest, isOwnFile := strings.CutPrefix(path, "/proc/self/"); isOwnFile {
		base, path = processDir, rest
	} else if filepath.IsAbs(path) {
		base = "/"
	}
	baseFD, err := unix.Open(base, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(baseFD)
	flags := unix.O_PATH | unix.O_CLOEXEC
	if c.changesLink || c.flagsIndex > 0 && call.arguments[c.flagsIndex]&unix.AT_SYMLINK_NOFOLLOW != 0 {
		flags |= unix.O_NOFOLLOW
	}
	fd, err := unix.Openat(baseFD, path, flags, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	return os.Readlink(fmt.Sprint("/proc/self/fd/", fd))
}

// readPath returns the NUL-terminated string at address in another process's memory.
func readPath(memoryPath string, address uint64) (string, error) {
	fd, err := unix.Open(memoryPath, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	buffer := make([]byte, unix.PathMax)
	_, err = unix.Pread(fd, buffer, int64(address)) // the read ends early at an unmapped page
	return unix.ByteSliceToString(buffer), err
}
