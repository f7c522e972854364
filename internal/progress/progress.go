// Package progress shows the status of a long run on a terminal or in a log.
package progress

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	terminalInterval = 100 * time.Millisecond
	logInterval      = 15 * time.Second
	spinnerWidth     = 4
)

// Show writes the result of getStatus to w, first after delay, until stop is
// called. On a terminal it rewrites one line; otherwise it adds a line every 15 seconds.
func Show(w io.Writer, delay time.Duration, getStatus func() string) (stop func()) {
	interval, clearStatus := logInterval, func() {}
	writeStatus := func() { fmt.Fprintln(w, getStatus()) }
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		width, _, _ := term.GetSize(int(file.Fd()))
		bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(w), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionUseANSICodes(true))
		interval, clearStatus = terminalInterval, func() { _ = bar.Clear() }
		// The status is truncated, because a line that wraps cannot be rewritten.
		writeStatus = func() { bar.Describe(fmt.Sprintf("%.*s", max(cmp.Or(width, 80)-spinnerWidth, 1), getStatus())) }
	}
	stopped := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		defer clearStatus()
		for wait := delay; ; wait = interval {
			select {
			case <-time.After(wait):
				writeStatus()
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		group.Wait()
	}
}
