// Package testruntime is linked into test binaries, next to mutantruntime. It logs the
// inputs that a run reads, snapshots the state that tests share, and detects deadlocks.
//
// Importing it replaces the logger of go test's own cache, so only instrumented binaries may import it.
package testruntime

import (
	"bytes"
	"os"
	"runtime/pprof"
	"time"
	_ "unsafe" // for go:linkname

	"github.com/evalvet/evalvet/internal/mutate/instrument/mutantruntime"
)

// The scheduler reports no deadlock while isCgo is set, because C code could call Go. Linking package net sets it.
//
//go:linkname isCgo runtime.iscgo
var isCgo bool

func init() {
	if delay := time.Duration(mutantruntime.GetNumber("deadlockCheckDelay")); delay > 0 {
		time.AfterFunc(delay, func() {
			exitIfDeadlocked()
			if mutantruntime.GetNumber("ignoreCgo") != 0 {
				isCgo = false
			}
		})
	}
}

// exitIfDeadlocked asks the garbage collector whether a test is blocked on a channel or a lock that no
// runnable goroutine can reach. Unlike the scheduler's check, that works with cgo and with pending timers.
func exitIfDeadlocked() {
	var stacks bytes.Buffer
	if profile := pprof.Lookup("goroutineleak"); profile != nil && profile.WriteTo(&stacks, 1) == nil && bytes.Contains(stacks.Bytes(), []byte("testing.tRunner")) {
		mutantruntime.WriteEvent('D', 0, "")
		os.Exit(1)
	}
}
