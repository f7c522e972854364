package mutate

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/evalvet/evalvet/internal/escape"
	"github.com/evalvet/evalvet/internal/mutate/mutationreport"
	"github.com/evalvet/evalvet/internal/mutate/runner"
)

// A progressPrinter rewrites one status line on a terminal, and appends one periodically to a log.
type progressPrinter struct {
	// prefix starts each status line.
	prefix     string
	lineFormat string
	// clearLine erases the status line. It is empty for a log.
	clearLine string
	stopped   chan struct{}
	ticker    sync.WaitGroup

	mutex  sync.Mutex
	output io.Writer
	// progress is nil until the mutants are known.
	progress    *runner.Progress
	mutantCount int
}

func startProgressPrinter(output io.Writer, prefix string) *progressPrinter {
	p := &progressPrinter{output: output, prefix: prefix, lineFormat: "%s\n", stopped: make(chan struct{})}
	interval := 15 * time.Second
	if file, ok := output.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		// A line that wrapped could not be rewritten.
		width, _, _ := term.GetSize(int(file.Fd()))
		interval, p.lineFormat, p.clearLine = 100*time.Millisecond, fmt.Sprintf("\r%%.%ds\x1b[K", cmp.Or(width, 80)-1), "\r\x1b[K"
	}
	p.ticker.Go(func() {
		for {
			select {
			case <-time.After(interval):
				p.printStatus()
			case <-p.stopped:
				return
			}
		}
	})
	return p
}

// startJob makes the status that of a job with mutantCount mutants, and prints it.
func (p *progressPrinter) startJob(progress *runner.Progress, mutantCount int) {
	p.mutex.Lock()
	p.progress, p.mutantCount = progress, mutantCount
	p.mutex.Unlock()
	p.printStatus()
}

func (p *progressPrinter) printStatus() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fmt.Fprintf(p.output, p.lineFormat, p.prefix+formatProgress(p.progress, p.mutantCount, time.Now()))
}

// printSurvivor holds the lock while it reads report, which is not safe for concurrent use.
func (p *progressPrinter) printSurvivor(report *mutationreport.Report, id string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fmt.Fprintf(p.output, "%smutate: %s\n", p.clearLine, escape.Line(report.SurvivorLine(id)))
}

// stop erases the status line, and names the tests that took the most time.
func (p *progressPrinter) stop() {
	close(p.stopped)
	p.ticker.Wait()
	fmt.Fprint(p.output, p.clearLine)
	if p.progress != nil {
		fmt.Fprint(p.output, formatCostliestTests(p.prefix, p.progress.ListCostliestTests()))
	}
}

// formatCostliestTests returns a line for the first of tests, or "" if none took long enough to matter.
func formatCostliestTests(prefix string, tests []runner.TestTime) string {
	const maxCount, minTime = 3, time.Second
	var parts []string
	for _, test := range tests[:min(len(tests), maxCount)] {
		if test.Time >= minTime {
			parts = append(parts, fmt.Sprintf("%s (%s)", path.Base(test.Test), test.Time.Round(100*time.Millisecond)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return prefix + "costliest tests, over all mutants: " + strings.Join(parts, ", ") + "\n"
}

// formatProgress estimates only the current stage: the cost of later ones depends on how many mutants pass it.
func formatProgress(progress *runner.Progress, mutantCount int, now time.Time) string {
	if progress == nil {
		return "loading the packages"
	}
	line, stage := fmt.Sprintf("%d of %d detected", progress.Detected.Load(), mutantCount), progress.Stage.Load()
	if stage == nil {
		return fmt.Sprintf("%d to test", mutantCount)
	}
	line += "; " + stage.Description
	if stage.StepCount == 0 {
		return line
	}
	done, steps := stage.DoneCount.Load(), int64(stage.StepCount)
	line += fmt.Sprintf(" %d/%d", done, steps)
	if 10*done < steps {
		return line
	}
	remaining := now.Sub(stage.StartTime) / time.Duration(done) * time.Duration(steps-done)
	return fmt.Sprintf("%s, %s to go", line, remaining.Round(time.Second))
}
