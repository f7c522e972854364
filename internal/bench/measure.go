package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// A benchmarkRun is one tool's run in a fresh copy of a directory. No tool has compiled the code at that path.
type benchmarkRun struct {
	// dir is the copy, and scratch a sibling directory for reports and caches.
	dir, scratch string
	env          []string
	elapsed      time.Duration
	// memory is the peak of the last command.
	memory int64
}

func withCopy(dir string, use func(*benchmarkRun) error) error {
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	t := &benchmarkRun{dir: filepath.Join(scratch, "code"), scratch: scratch}
	if err := os.CopyFS(t.dir, os.DirFS(dir)); err != nil {
		return err
	}
	return use(t)
}

// run adds the command's time to the benchmarkRun. An exit code of 1 means findings.
func (t *benchmarkRun) run(program string, args ...string) (stdout []byte, err error) {
	cmd := exec.Command(program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = t.dir, &stderr
	cmd.Env = append(cmd.Environ(), t.env...)
	start := time.Now()
	stdout, err = cmd.Output()
	t.elapsed += time.Since(start)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	t.memory = peakMemory(cmd.ProcessState)
	return stdout, nil
}

// isPresent reports whether the peer is selected and installed.
func isPresent(peer string, selectedPeers []string) bool {
	if len(selectedPeers) > 0 && !slices.Contains(selectedPeers, peer) {
		return false
	}
	_, err := exec.LookPath(peer)
	if err != nil {
		fmt.Printf("%s is not on PATH, and is left out\n", peer)
	}
	return err == nil
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}
