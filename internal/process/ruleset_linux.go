package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	fileWriteAccess landlock.AccessFSSet = ll.AccessFSWriteFile | ll.AccessFSTruncate
	// Creating device nodes is restricted everywhere: one would give access to a whole disk.
	deviceNodeAccess     landlock.AccessFSSet = ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	directoryWriteAccess landlock.AccessFSSet = fileWriteAccess | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer
)

// writableDevices store no data, and ordinary programs open them for writing.
var writableDevices = sync.OnceValue(func() []string {
	gpus, _ := filepath.Glob("/dev/nvidia*")
	return append(gpus, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
		"/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/dri", "/dev/kfd")
})

// A Ruleset is a compiled [Policy]. It can confine many process trees, concurrently, and they
// cannot signal each other. Its rules refer to inodes: they do not cover a recreated directory.
type Ruleset struct {
	file        *os.File
	deniesReads bool
	// metadataGuard may be nil.
	metadataGuard *metadataGuard
}

// ProbeConfinement returns what the running kernel enforces.
func ProbeConfinement() Support { return probeOnce() }

var probeOnce = sync.OnceValue(func() Support {
	isSupported := func(config landlock.Config) bool {
		fd, _, err := config.NewRulesetFD()
		return err == nil && unix.Close(fd) == nil
	}
	return Support{
		// Without the refer right, a confined process could not move a file between directories.
		Files:   isSupported(landlock.Config{HandledAccessFS: ll.AccessFSRefer}),
		Signals: isSupported(landlock.Config{Scoped: ll.ScopeSignal}),
	}
})

// NewRuleset compiles policy, as far as the kernel supports it. The caller must close the result.
func NewRuleset(policy Policy) (*Ruleset, error) {
	if !ProbeConfinement().Files {
		return nil, ErrConfinementUnavailable
	}
	config := landlock.Config{HandledAccessFS: directoryWriteAccess | deviceNodeAccess, Scoped: ll.ScopeSignal}
	var socketAccess landlock.AccessFSSet
	if policy.DenyUnixSockets {
		socketAccess = ll.AccessFSResolveUnix
		config.HandledAccessFS |= socketAccess
		config.Scoped |= ll.ScopeAbstractUnixSocket
	}
	rules := []landlock.Rule{landlock.PathAccess(fileWriteAccess, filterAccessible(writableDevices())...)}
	for _, path := range filterAccessible(policy.WritablePaths) {
		access := fileWriteAccess
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			access = directoryWriteAccess
		}
		rules = append(rules, landlock.PathAccess(access|socketAccess, path).IgnoreIfMissing())
	}
	deniesReads := len(policy.DeniedReadPaths)+len(policy.AllowedReadPaths) > 0
	if deniesReads {
		config.HandledAccessFS |= ll.AccessFSReadFile
		readable := slices.Concat(policy.AllowedReadPaths, filterAccessible(policy.WritablePaths))
		if len(policy.AllowedReadPaths) == 0 {
			readable = subtractPaths(slices.Concat([]string{"/"}, policy.ReadablePaths, policy.WritablePaths), policy.DeniedReadPaths)
		}
		rules = append(rules, landlock.PathAccess(ll.AccessFSReadFile, readable...).IgnoreIfMissing())
	}
	fd, _, err := config.BestEffort().NewRulesetFD(rules...)
	if err != nil {
		return nil, fmt.Errorf("creating the Landlock ruleset: %w", err)
	}
	if fd < 0 {
		return nil, ErrConfinementUnavailable
	}
	ruleset := &Ruleset{file: os.NewFile(uintptr(fd), "landlock-ruleset"), deniesReads: deniesReads}
	if policy.DenyMetadataChanges && CanGuardMetadata() {
		ruleset.metadataGuard = newMetadataGuard(policy.WritablePaths)
	}
	return ruleset, nil
}

// Close releases the ruleset, which may be nil. Running processes stay confined.
func (r *Ruleset) Close() error {
	if r == nil {
		return nil
	}
	return r.file.Close()
}

// filterAccessible returns the paths that exist and can be resolved by this user.
func filterAccessible(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return unix.Access(path, unix.F_OK) != nil })
}

// subtractPaths returns paths that together cover everything under roots, except deniedPaths.
// A root under a denied path is still covered.
func subtractPaths(roots, deniedPaths []string) []string {
	isDenied, isAncestor := map[string]bool{}, map[string]bool{}
	for _, path := range deniedPaths {
		path = ResolveSymlinks(path)
		isDenied[path] = true
		for path != filepath.Dir(path) {
			path = filepath.Dir(path)
			isAncestor[path] = true
		}
	}
	var allowed []string
	var visit func(path string)
	visit = func(path string) {
		if isDenied[path] {
			return
		}
		if !isAncestor[path] {
			allowed = append(allowed, path)
			return
		}
		// A directory that cannot be listed gets no rule, which errs toward denial.
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			// A rule for a symbolic link would apply to its target, which may be denied.
			if entry.Type() != os.ModeSymlink {
				visit(filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, root := range roots {
		visit(ResolveSymlinks(root))
	}
	return filterAccessible(allowed)
}
