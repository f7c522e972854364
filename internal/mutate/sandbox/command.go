package sandbox

import "time"

// A Command is a run of a test binary. Its paths are those of the build copy.
type Command struct {
	Binary, Dir string
	Args        []string
	// RuntimeConfig is written to [Sandbox.RuntimeConfigFile].
	RuntimeConfig []byte
	// Env has additional variables, whose paths are not rewritten.
	Env []string
	// Files replace those of the copy for this run.
	Files map[string][]byte
	// WatchedFiles are the candidates for [Result.OpenedFiles].
	WatchedFiles []string

	Timeout time.Duration
	// CPUTimeout limits the CPU time of the process and its exited children, on Linux. Zero means no limit.
	CPUTimeout time.Duration
	// MemoryLimit is in bytes.
	MemoryLimit int64
	// ReservesAddressSpace is set for a binary that reserves far more memory than it uses, as
	// one with the race detector does. Only its resident memory is limited.
	ReservesAddressSpace bool
}

// An ExitStatus says how a process exited.
type ExitStatus int

// The exit statuses.
const (
	Passed ExitStatus = iota
	Failed
	TimedOut
	OutOfMemory
)

// A Result is the outcome of a [Command].
type Result struct {
	Status           ExitStatus
	PID              int
	Elapsed, CPUTime time.Duration
	// Output is standard output and standard error, without the middle if it is long.
	Output []byte
	// Log is the content of [Sandbox.LogFile].
	Log []byte
	// OpenedFiles lists the watched files that the process opened, if OpenedFilesKnown is set.
	OpenedFiles      []string
	OpenedFilesKnown bool
}
