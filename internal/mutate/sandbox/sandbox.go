// Package sandbox keeps builds and tests away from the user's files. It has one copy of the
// checkout to build in, and one per worker to run tests in. On Linux, Landlock keeps a test from
// writing outside its copy, which also lets the copies share large files with the checkout.
package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/evalvet/evalvet/internal/process"
)

// The names of the copies have the same length, so that the paths in a binary can be replaced in place.
const (
	buildName        = "build"
	workerNameFormat = "w%04d"
	lockName         = "lock"
)

// A Sandbox is a temporary directory with a copy of the user's files.
type Sandbox struct {
	// WithheldCredentials names the variables that tests do not get, sorted.
	WithheldCredentials []string

	config Config
	dir    string
	lock   *flock.Flock
	env    []string
	// writablePaths are outside the roots, and privatePaths inside. Both come from [Config.WritablePaths].
	writablePaths, privatePaths []string
	// sharedPaths maps each original that is a symbolic link in the copies to the link's target.
	sharedPaths map[string]string
	manifest    func() (*entry, error)
	brokenPipe  chan os.Signal
}

// A Config describes the content of a sandbox. Its paths are those of the originals.
type Config struct {
	// Roots are the files and directories to copy. The first is the checkout.
	Roots []string
	// RewrittenFiles are files, such as go.mod, whose absolute paths are redirected to the copy.
	RewrittenFiles []string
	// Overrides replace or add files in the copies. A nil content omits the file.
	Overrides map[string][]byte
	// IsExcluded selects files and directories to omit from the copies. It may be nil. Go files are never
	// omitted, since that would silently drop their mutants and tests.
	IsExcluded func(path string) bool
	// WritablePaths outside the roots may be written by tests, and are created as directories if
	// they are missing. Those inside are always copied, never shared.
	WritablePaths []string
	// InPlace copies nothing, so [Sandbox.BuildPath] is the identity. No test can run then.
	InPlace bool

	// PinnedEnv are variables that keep their value: the go command's caches, which are not copied.
	PinnedEnv map[string]string
	// Environ is the environment of tests, before its paths are redirected to the copy.
	Environ []string
	// PassEnv names the credentials that tests get.
	PassEnv []string
}

// IsConfined reports whether the kernel restricts the writes, metadata changes and signals of tests.
func IsConfined() bool {
	support := process.ProbeConfinement()
	return support.Files && support.Signals && process.CanGuardMetadata()
}

// New creates the build copy. Its path is the same in every run on one checkout,
// because the path is part of the keys of Go's build cache.
func New(ctx context.Context, config Config) (*Sandbox, error) {
	tempDir, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return nil, err
	}
	s := &Sandbox{config: config, sharedPaths: map[string]string{}, brokenPipe: make(chan os.Signal, 1)}
	for slot := 0; s.lock == nil; slot++ {
		s.dir = filepath.Join(tempDir, fmt.Sprintf("evalvet-%.4x", sha256.Sum256(fmt.Append(nil, config.Roots[0], os.Getuid(), " ", slot))))
		s.lock, err = lockDirectory(s.dir)
		if err != nil {
			return nil, err
		}
	}
	// By default a write to a closed standard output exits the program, which would skip Close.
	signal.Notify(s.brokenPipe, syscall.SIGPIPE)
	s.manifest = sync.OnceValues(func() (*entry, error) { return scanTree(s.buildDir()) })
	if config.InPlace {
		return s, nil
	}
	s.env = s.buildEnviron()
	if err := s.resolveWritablePaths(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.createBuildCopy(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("copying %s: %w", config.Roots[0], explainFullDisk(err)), s.Close())
	}
	slices.Sort(s.WithheldCredentials)
	s.WithheldCredentials = slices.Compact(s.WithheldCredentials)
	return s, nil
}

func explainFullDisk(err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("%w; set TMPDIR to a larger file system, or list files that no test needs under mutate.copy_exclude", err)
	}
	return err
}

// lockDirectory creates dir, or empties what a killed run left in it. It returns a nil
// lock if another run or another user has dir.
func lockDirectory(dir string) (*flock.Flock, error) {
	if err := os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !isPrivate(info) {
			return nil, nil
		}
	} else if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if locked, err := lock.TryLock(); errors.Is(err, fs.ErrNotExist) || err == nil && !locked {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The previous owner may have removed the file between our opening and locking it.
	lockedInfo, lockedErr := lock.Stat()
	currentInfo, currentErr := os.Stat(lock.Path())
	if lockedErr != nil || currentErr != nil || !os.SameFile(lockedInfo, currentInfo) {
		return nil, lock.Close()
	}
	return lock, clearSandbox(dir)
}

// clearSandbox removes everything in dir but the lock, and the workers' temporary directories.
func clearSandbox(dir string) error {
	entries, err := os.ReadDir(dir)
	var removals errgroup.Group
	for _, e := range entries {
		if e.Name() != lockName {
			path := filepath.Join(dir, e.Name())
			removals.Go(func() error { return errors.Join(removeRecordedTempDir(path), removeTree(path)) })
		}
	}
	return errors.Join(err, removals.Wait())
}

// Close kills the daemons that tests left running, and removes the sandbox.
func (s *Sandbox) Close() error {
	defer signal.Stop(s.brokenPipe)
	process.KillDaemonsIn(append(listTempDirs(s.dir), s.dir)...)
	err := clearSandbox(s.dir)
	_ = os.Remove(s.lock.Path()) // fails on Windows until the file is closed
	err = errors.Join(err, s.lock.Close())
	if os.Remove(s.dir) != nil && runtime.GOOS == "windows" {
		_ = os.RemoveAll(s.dir)
	}
	return err
}

func (s *Sandbox) buildDir() string { return filepath.Join(s.dir, buildName) }

// BuildPath returns the path in the build copy of an original. The copy has all of the
// original's ancestors, so that relative paths between the roots stay valid.
func (s *Sandbox) BuildPath(path string) string {
	if s.config.InPlace {
		return path
	}
	return filepath.Join(s.buildDir(), "fs", strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// RestorePaths is the inverse of [Sandbox.BuildPath], for every path in text.
func (s *Sandbox) RestorePaths(text string) string {
	return strings.ReplaceAll(text, filepath.Join(s.buildDir(), "fs"), filepath.VolumeName(s.config.Roots[0]))
}

// MkdirTemp creates a directory outside the copies.
func (s *Sandbox) MkdirTemp() (string, error) { return os.MkdirTemp(s.dir, "tmp") }

// Environ returns the environment of tests, with the paths of the build copy.
func (s *Sandbox) Environ() []string { return slices.Clone(s.env) }

// TempPath stands for the tests' temporary directory among the paths of the build copy. It does not exist.
func (s *Sandbox) TempPath() string { return filepath.Join(s.buildDir(), "tmp") }

// RuntimeConfigFile is where a binary that is built in the sandbox finds [Command.RuntimeConfig].
func (s *Sandbox) RuntimeConfigFile() string { return filepath.Join(s.buildDir(), runtimeConfigName) }

// LogFile is where such a binary writes [Result.Log].
func (s *Sandbox) LogFile() string { return filepath.Join(s.buildDir(), logName) }
