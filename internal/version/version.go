// Package version tells which build of a command is running.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// String returns the module's version, Go's, and the platform.
func String() string {
	// The go command stamps the tag, or else the commit, of what it builds.
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
