package process

import (
	"errors"
	"path/filepath"
)

// A Policy says what a confined process tree may access. It may write nothing but WritablePaths
// and devices such as /dev/null, and may signal only its own processes.
//
// Paths are absolute, cover everything under them, and may be symbolic links or missing. The network is not restricted.
type Policy struct {
	// WritablePaths are also readable, even under one of DeniedReadPaths.
	WritablePaths []string
	// DeniedReadPaths are files and directories whose content cannot be read or executed. File
	// names can still be listed. Landlock only has allow rules, so each sibling of such a path and
	// of its ancestors gets a rule: a sibling created after [NewRuleset] is unreadable too.
	DeniedReadPaths []string
	// ReadablePaths are exceptions under DeniedReadPaths. The longest matching path decides.
	ReadablePaths []string
	// AllowedReadPaths, if set, replaces those two: nothing else is readable but WritablePaths. Each
	// becomes a rule as it is, which is faster for a long list that the caller computed once.
	AllowedReadPaths []string
	// DenyUnixSockets denies connections to the Unix sockets of other processes, such as a
	// container daemon's, unless they are under WritablePaths. Kernels before Landlock ABI 9
	// enforce it for abstract sockets at most.
	DenyUnixSockets bool
	// DenyMetadataChanges limits changes to a file's mode, owner, times and extended attributes to
	// WritablePaths, if [CanGuardMetadata] is true. A process that hides its memory is exempt.
	DenyMetadataChanges bool
}

// ResolveSymlinks returns the absolute path that a rule for path applies to. Unlike
// [filepath.EvalSymlinks], it accepts a path whose last elements are missing.
func ResolveSymlinks(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(ResolveSymlinks(filepath.Dir(path)), filepath.Base(path))
}

// Support says which parts of a [Policy] the kernel enforces.
type Support struct {
	// Files is set if reads and writes are restricted: Linux 5.19, or 6.2 for truncate(2) too.
	Files bool
	// Signals is set if signals are restricted too: Linux 6.12.
	Signals bool
}

// ErrConfinementUnavailable is the error of [NewRuleset] unless [Support.Files] is set.
var ErrConfinementUnavailable = errors.New("confinement requires Linux 5.19 or later with Landlock enabled")
