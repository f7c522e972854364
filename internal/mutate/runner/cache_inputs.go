package runner

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/sandbox"
)

// An environment is the surroundings of tests, with the paths of the build copy.
type environment struct {
	// variables has the form of os.Environ.
	variables []string
	// rootDir is different in each sandbox. It contains the home directory, and copyDir, which contains the checkout.
	rootDir, copyDir string
}

// An input names something that a run read: the kind of its event, a space, and the name of a variable or
// a path. A path in the checkout is relative to the module, so that entries are valid in any clone.
type input string

const (
	// wholeEnvironment is the input of code that calls os.Environ.
	wholeEnvironment = input(instrument.VariableRead) + " *"
	// rootPlaceholder replaces [environment.rootDir].
	rootPlaceholder = "$SANDBOX"
)

// implicitVariables are read by the Go runtime or by package time, which do not log that.
var implicitVariables = []string{"GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GORACE", "GOTRACEBACK", "TZ", "ZONEINFO"}

// An inputHasher computes the digests of what test binaries are built from, and of what they read.
type inputHasher struct {
	job       Job
	env       environment
	moduleDir string
	variables map[string]string
	startTime time.Time
	// jobKey covers what all binaries of the job have in common. hasJobKey is false if it could not be computed.
	jobKey    cache.Key
	hasJobKey bool

	// These memoize digests by input, by path, and by package.
	inputDigests, fileDigests, listsEnvironment sync.Map
}

func newInputHasher(job Job, env environment, moduleDir string) *inputHasher {
	h := &inputHasher{job: job, env: env, moduleDir: moduleDir, variables: map[string]string{}, startTime: time.Now()}
	for _, variable := range env.variables {
		name, value, _ := strings.Cut(variable, "=")
		h.variables[name] = "=" + strings.ReplaceAll(value, env.rootDir, rootPlaceholder)
	}
	// A test's working directory replaces PWD, and shells change the others for each command.
	h.variables["PWD"] = "=" + strings.TrimPrefix(moduleDir, env.rootDir)
	for _, name := range []string{"_", "OLDPWD", "SHLVL"} {
		delete(h.variables, name)
	}

	program, err := cache.HashProgram()
	toolchain := job.Tool.Env
	toolchain.GOCACHE, toolchain.GOENV, toolchain.GOMOD, toolchain.GOMODCACHE, toolchain.GOPATH, toolchain.GOWORK = "", "", "", "", "", ""
	hasher := cache.NewHasher("results", fmt.Sprintf("%#v %#v %d %t %t", toolchain, job.Tool.Flags, job.Timeout, job.SharesFiles, os.Getuid() == 0)).Key(program)
	for _, name := range implicitVariables {
		hasher.Strings(h.variables[name])
	}
	if job.Tool.Env.GOWORK != "" {
		hasher.Strings(h.hashFile(job.Tool.Env.GOWORK))
	}
	// The effect of these flags depends on files that go list does not name.
	namesOtherFiles := slices.ContainsFunc(job.Tool.Flags.Build, func(flag string) bool {
		return strings.HasPrefix(flag, "-toolexec=") || strings.HasPrefix(flag, "-modfile=")
	})
	h.jobKey, h.hasJobKey = hasher.Sum(), err == nil && !namesOtherFiles
	return h
}

// hashBinary returns the key of the test binary of pkg. It reports false if the binary has C code, whose reads are not logged.
func (h *inputHasher) hashBinary(pkg *gotool.Package) (key cache.Key, dependencies []*gotool.Package, ok bool) {
	dependencies, isComplete := h.job.Graph.ListTestDependencies(pkg)
	if !h.hasJobKey || !isComplete || slices.ContainsFunc(dependencies, func(p *gotool.Package) bool { return usesCgo(p) || p.Module == nil }) {
		return key, nil, false
	}
	hasher := cache.NewHasher(pkg.ImportPath, h.hashFile(filepath.Join(pkg.Module.Dir, "go.mod"))).Key(h.jobKey)
	addFiles := func(dir string, paths []string) {
		for _, path := range paths {
			hasher.Strings(strings.TrimPrefix(path, dir), h.hashFile(path))
		}
	}
	addFiles(pkg.Dir, pkg.ListTestInputs())
	for _, dependency := range dependencies {
		hasher.Strings(dependency.ImportPath, dependency.Module.GoVersion)
		// The module cache is immutable, and its paths contain the version.
		if moduleCache := h.job.Tool.Env.GOMODCACHE; moduleCache != "" && sandbox.Contains(moduleCache, dependency.Dir) {
			hasher.Strings(strings.TrimPrefix(dependency.Dir, moduleCache))
		} else {
			addFiles(dependency.Dir, dependency.ListBuildInputs())
		}
	}
	return hasher.Sum(), dependencies, true
}

func usesCgo(pkg *gotool.Package) bool { return len(pkg.CgoFiles) > 0 }

// mayListEnvironment reports whether packages, the first of which has the tests, call os.Environ, which is not logged.
func (h *inputHasher) mayListEnvironment(packages []*gotool.Package) bool {
	const call = "os.Environ"
	return anyFileContains(packages[0].Tests(), call, "syscall.Environ") || slices.ContainsFunc(packages, func(pkg *gotool.Package) bool {
		return memoize(&h.listsEnvironment, pkg, func() bool { return anyFileContains(pkg.Sources(), call) })
	})
}

// listInputs returns what run read. dir is its initial working directory.
func (h *inputHasher) listInputs(run runResult, dir string) (inputs []input) {
	for _, event := range run.events {
		switch name := event.Text; event.Kind {
		case instrument.DirChanged:
			dir = name
		case instrument.VariableRead:
			inputs = append(inputs, input(event.Kind)+" "+input(name))
		case instrument.PathOpened, instrument.PathStatted:
			if !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			if sandbox.Contains(h.env.copyDir, name) {
				name, _ = filepath.Rel(h.moduleDir, name) // both are absolute
			} else if sandbox.Contains(h.env.rootDir, name) {
				name = rootPlaceholder + strings.TrimPrefix(name, h.env.rootDir)
			}
			// Like the clock, devices and the state of the kernel are not inputs.
			if !slices.ContainsFunc([]string{"/dev", "/proc", "/sys"}, func(dir string) bool { return sandbox.Contains(dir, name) }) {
				inputs = append(inputs, input(event.Kind)+" "+input(name))
			}
		}
	}
	return inputs
}

// hashInput returns the current digest of in. isStable is false for a file that has changed during the job.
func (h *inputHasher) hashInput(in input) (digest string, isStable bool) {
	kind, name := instrument.EventKind(in[0]), string(in[2:])
	var description string
	switch {
	case in == wholeEnvironment:
		for _, name := range slices.Sorted(maps.Keys(h.variables)) {
			description += name + h.variables[name] + "\x00"
		}
	case kind == instrument.VariableRead:
		description = h.variables[name]
	default:
		if rest, ok := strings.CutPrefix(name, rootPlaceholder); ok {
			name = h.env.rootDir + rest
		} else if !filepath.IsAbs(name) {
			name = filepath.Join(h.moduleDir, name)
		}
		if info, err := os.Stat(name); err == nil && !info.IsDir() && info.ModTime().After(h.startTime) {
			return "", false
		}
		description = memoize(&h.inputDigests, in, func() string { return h.describePath(name, kind == instrument.PathOpened) })
	}
	// Only digests are stored, because a variable may hold a credential.
	key := cache.NewHasher(string(in), description).Key(h.jobKey).Sum()
	return hex.EncodeToString(key[:16]), true
}

// describePath describes what a test can learn from path. It omits the modification time, which differs in each clone.
func (h *inputHasher) describePath(path string, includesContent bool) string {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "missing"
	case !includesContent:
		return describeMetadata(info)
	case info.Mode().IsRegular():
		return describeMetadata(info) + h.hashFile(path)
	}
	description := describeMetadata(info)
	if info.IsDir() {
		entries, _ := os.ReadDir(path) // an unreadable directory is empty to tests too
		for _, entry := range entries {
			description += "\x00" + entry.Name() + " " + h.describePath(filepath.Join(path, entry.Name()), false)
		}
	}
	return description
}

func describeMetadata(info fs.FileInfo) string {
	if info.IsDir() {
		return info.Mode().String()
	}
	return fmt.Sprint(info.Mode(), " ", info.Size())
}

// hashFile returns the digest of a file's content. For a very large file it uses the modification time, as go test does for all.
func (h *inputHasher) hashFile(path string) string {
	const maxHashedSize = 256 << 20
	return memoize(&h.fileDigests, path, func() string {
		file, err := os.Open(path)
		if err != nil {
			return "unreadable"
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Size() > maxHashedSize {
			return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
		hash := sha256.New()
		if _, err := io.Copy(hash, file); err != nil {
			return "unreadable"
		}
		return string(hash.Sum(nil))
	})
}

func memoize[K comparable, V any](values *sync.Map, key K, compute func() V) V {
	value, ok := values.Load(key)
	if !ok {
		value, _ = values.LoadOrStore(key, compute())
	}
	return value.(V)
}
