//go:build !unix

package main

import "os"

// peakMemory is not known once a process has ended here.
func peakMemory(*os.ProcessState) int64 { return 0 }
