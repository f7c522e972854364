package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/evalvet/evalvet/internal/process"
)

// A Worker runs one test binary at a time, each in a pristine copy.
type Worker struct {
	sandbox      *Sandbox
	dir, tempDir string
	env          []string
	manifest     *entry
	watcher      watcher
	ruleset      *process.Ruleset
	// binaries maps the path of a built binary to the worker's version of it.
	binaries     map[string]string
	installCount int
	copyDuration time.Duration
}

// These are at the top of a worker's directory, and have no original in the build copy.
const (
	runtimeConfigName = "config"
	logName           = "log"
	binariesName      = "bin"
)

func isWorkerFile(name string) bool {
	return name == runtimeConfigName || name == logName || name == binariesName
}

// NewWorker returns the worker with the given index. Its copy is created on first use.
func (s *Sandbox) NewWorker(index int) *Worker {
	w := &Worker{sandbox: s, dir: filepath.Join(s.dir, fmt.Sprintf(workerNameFormat, index)), binaries: map[string]string{}}
	w.watcher.root = w.dir
	return w
}

// Prepare creates or restores the worker's copy. [Worker.Run] calls it too.
func (w *Worker) Prepare() (err error) {
	if w.manifest == nil {
		w.manifest, err = w.sandbox.manifest()
		if err != nil {
			return err
		}
	}
	if err := errors.Join(w.clearTempDir(), w.restoreTree()); err != nil {
		return err
	}
	return w.ensureRuleset()
}

// CopyDuration returns how long it took to create the copy, or zero before that.
func (w *Worker) CopyDuration() time.Duration { return w.copyDuration }

// Close releases the worker's file descriptors. Its files are removed with the sandbox.
func (w *Worker) Close() {
	w.watcher.close()
	w.closeRuleset()
}

// RewritePaths replaces every path of the build copy in text with the worker's.
func (w *Worker) RewritePaths(text string) string {
	if w.tempDir != "" {
		text = strings.ReplaceAll(text, w.sandbox.TempPath(), w.tempDir)
	}
	return strings.ReplaceAll(text, w.sandbox.buildDir(), w.dir)
}

// ToBuildPaths is the inverse of [Worker.RewritePaths].
func (w *Worker) ToBuildPaths(text string) string {
	if w.tempDir == "" {
		return strings.ReplaceAll(text, w.dir, w.sandbox.buildDir())
	}
	return strings.NewReplacer(w.dir, w.sandbox.buildDir(), w.tempDir, w.sandbox.TempPath()).Replace(text)
}

// Run runs command, and kills all of its descendants. It reruns a command that failed
// because it could not write a shared file, with a private copy of that file.
func (w *Worker) Run(ctx context.Context, command Command) (Result, error) {
	const maxReruns = 16
	for rerunCount := 0; ; rerunCount++ {
		result, err := w.runOnce(ctx, command)
		if err != nil || result.Status == Passed {
			return result, err
		}
		if result.Status == Failed && rerunCount < maxReruns {
			hasChanged, err := w.unshareDeniedPaths(result.Output, w.RewritePaths(command.Dir))
			if err != nil {
				return result, err
			} else if hasChanged {
				continue
			}
		}
		result.Output = []byte(w.ToBuildPaths(string(result.Output)))
		return result, nil
	}
}

func (w *Worker) runOnce(ctx context.Context, command Command) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	if err := w.Prepare(); err != nil {
		return Result{}, err
	}
	binary, err := w.install(command.Binary)
	if err != nil {
		return Result{}, err
	}
	if err := w.writeInputs(command); err != nil {
		return Result{}, err
	}
	watchedFiles := make([]string, len(command.WatchedFiles))
	for i, path := range command.WatchedFiles {
		watchedFiles[i] = w.RewritePaths(path)
	}
	listOpened := watchOpens(watchedFiles)

	result, err := w.execute(ctx, binary, command)
	openedIndexes, isKnown := listOpened()
	for _, i := range openedIndexes {
		result.OpenedFiles = append(result.OpenedFiles, command.WatchedFiles[i])
	}
	result.OpenedFilesKnown = isKnown
	logFile := filepath.Join(w.dir, logName)
	result.Log, _ = os.ReadFile(logFile) // most runs write none
	if result.Log != nil {
		err = errors.Join(err, os.Remove(logFile))
	}
	return result, err
}

// execute retries while the binary is busy, which it is as long as a child that another worker
// forked during the installation has it open for writing.
func (w *Worker) execute(ctx context.Context, binary string, command Command) (Result, error) {
	const maxAttempts = 1000
	dir := w.RewritePaths(command.Dir)
	for attempt := 1; ; attempt++ {
		cmd := exec.Command(binary, command.Args...)
		cmd.Dir, cmd.Env = dir, slices.Concat(w.env, command.Env, []string{"PWD=" + dir})
		result, err := supervise(ctx, cmd, command, w.ruleset)
		if !errors.Is(err, syscall.ETXTBSY) || attempt == maxAttempts {
			return result, err
		}
		time.Sleep(time.Millisecond)
	}
}

// writeInputs overwrites the previous runtime config in place, so a config must mark its own end.
// Creating a file costs 2% of a quick run, and ext4 flushes a truncated file to disk.
func (w *Worker) writeInputs(command Command) error {
	for path, content := range command.Files {
		if err := replaceFile(w.dir, w.RewritePaths(path), content); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(filepath.Join(w.dir, runtimeConfigName), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(command.RuntimeConfig)
	return errors.Join(err, file.Close())
}

// install returns the worker's version of binary, in which the paths of the build copy, which
// runtime.Caller reports, are those of the worker's copy.
func (w *Worker) install(binary string) (string, error) {
	if installed, ok := w.binaries[binary]; ok && isRegularFile(installed) {
		return installed, nil
	}
	content, err := os.ReadFile(binary)
	if err != nil {
		return "", err
	}
	replaceInPlace(content, filepath.ToSlash(w.sandbox.buildDir()), filepath.ToSlash(w.dir))
	w.installCount++
	installed := filepath.Join(w.dir, binariesName, strconv.Itoa(w.installCount), filepath.Base(binary))
	if err := errors.Join(os.MkdirAll(filepath.Dir(installed), 0o700), os.WriteFile(installed, content, 0o700)); err != nil {
		return "", err
	}
	if runtime.GOOS == "darwin" {
		if output, err := exec.Command("codesign", "--force", "--sign", "-", installed).CombinedOutput(); err != nil {
			return "", fmt.Errorf("signing %s: %w: %s", installed, err, output)
		}
	}
	w.binaries[binary] = installed
	return installed, nil
}

// replaceInPlace requires that from and to have the same length.
func replaceInPlace(content []byte, from, to string) {
	for {
		i := bytes.Index(content, []byte(from))
		if i < 0 {
			return
		}
		content = content[i+copy(content[i:], to):]
	}
}

// Uninstall removes the worker's version of binary.
func (w *Worker) Uninstall(binary string) {
	if installed, ok := w.binaries[binary]; ok {
		_ = os.RemoveAll(filepath.Dir(installed)) // what remains is removed with the sandbox
		delete(w.binaries, binary)
	}
}
