//go:build !windows

package mutantruntime

import (
	"syscall"
	"time"
)

// GetCPUTime returns user plus system time, which does not advance while the process waits for a CPU.
func GetCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail with these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
