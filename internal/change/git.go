package change

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoRepository is wrapped by the error for a directory that is in no git repository.
var ErrNoRepository = errors.New("not in a git repository")

// Git sets the first two rows for hooks, some as relative paths, so they would point a command in another
// directory at the wrong repository or index. The rest override command-line flags.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
	"GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Environ returns the process's environment without the variables that bind git to one repository, for a
// child process that may run git in another directory.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
}

// newGitCommand returns a command that runs in dir, prints English messages and starts no hook or daemon.
func newGitCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Args = slices.Insert(cmd.Args, 1,
		"-c", "core.hooksPath="+os.DevNull, "-c", "core.fsmonitor=", "-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
	cmd.Dir = dir
	cmd.Env = append(Environ(), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

// runCommand returns the standard output of cmd. An error includes its standard error.
func runCommand(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	return out, wrapGitError(err, &stderr)
}

func wrapGitError(err error, stderr *bytes.Buffer) error {
	if err == nil {
		return nil
	}
	if message := strings.TrimSpace(stderr.String()); message != "" {
		return fmt.Errorf("git: %s (%w)", strings.TrimPrefix(message, "fatal: "), err)
	}
	return fmt.Errorf("git: %w", err)
}

// isNegativeResult reports whether a git query found nothing, which is exit code 1, as opposed to failing.
func isNegativeResult(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// splitRecords splits the output of a command run with -z.
func splitRecords(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

type repository struct {
	root, prefix string
	// index and packDir are absolute paths in the git directory.
	index, packDir string
	shallow        bool
}

func openRepository(ctx context.Context, dir string) (repository, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return repository{}, err
	}
	out, err := runCommand(newGitCommand(ctx, dir, "rev-parse", "--is-shallow-repository", "--show-toplevel", "--show-prefix", "--git-path", "index", "--git-path", "objects/pack"))
	if err != nil {
		return repository{}, wrapNoRepository(dir, err)
	}
	lines := strings.Split(string(out), "\n")
	repo := repository{shallow: lines[0] == "true", root: filepath.FromSlash(lines[1]), prefix: path.Clean(lines[2])}
	toAbsolute := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(repo.root, repo.prefix, name)
	}
	repo.index, repo.packDir = toAbsolute(lines[3]), toAbsolute(lines[4])
	return repo, nil
}

func wrapNoRepository(dir string, err error) error {
	if strings.Contains(err.Error(), "not a git repository") {
		return fmt.Errorf("%s is %w", dir, ErrNoRepository)
	}
	return err
}
