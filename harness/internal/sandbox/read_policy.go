package sandbox

import (
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var scriptPattern = regexp.MustCompile(`\.(py|sh|js|mjs|ts|rb|pl|ps1|go)$`)

// IsScript reports whether path has the extension of a source file that an interpreter runs.
func IsScript(path string) bool { return scriptPattern.MatchString(path) }

// A readPolicy computes the files that a command may read. Everything is denied except:
//
//   - installations: the operating system, the programs on PATH and known toolchains;
//   - the paths that the command names, and the directories of its scripts.
//
// Installations are too large to search, so only known secrets are subtracted
// from them. The other directories are searched for credentials and stored runs.
type readPolicy struct {
	suiteDirectory string
	// secrets grows as directories are searched.
	secrets pathSet
	// graderFiles are hidden from subjects.
	graderFiles pathSet
	// boundaries are the home, temporary and project directories. They are never
	// readable merely because an enclosing directory is.
	boundaries pathSet
	// sharedDirectories are the boundaries that contain unrelated files.
	sharedDirectories pathSet
	// installationPaths and explicitPaths are readable for every command.
	installationPaths, explicitPaths []string
	sharedMemoryPaths                []string

	mutex sync.Mutex
	cache map[grantKey][]string
	// linkTargets contains the targets of the links in each searched directory.
	linkTargets map[string][]string
}

type grantKey struct {
	path              string
	role              Role
	isProgram, isCode bool
}

func newReadPolicy(config Config) *readPolicy {
	home, _ := os.UserHomeDir() // "" is ignored
	shared := []string{"/", home, os.TempDir(), "/tmp", "/var/tmp", "/home"}
	if account, err := user.Current(); err == nil {
		shared = append(shared, account.HomeDir)
	}
	p := &readPolicy{
		suiteDirectory:    resolvePath(config.SuiteDirectory),
		secrets:           newPathSet(config.SecretPaths...),
		sharedDirectories: newPathSet(shared...),
		boundaries:        newPathSet(append(shared, config.SuiteDirectory)...),
		cache:             map[grantKey][]string{},
		linkTargets:       map[string][]string{},
	}
	// Hiding these costs a rule for each entry of /etc, and other users cannot read them anyway.
	if os.Geteuid() == 0 {
		for _, path := range systemCredentialPaths {
			p.secrets.add(path)
		}
	}
	workingDirectory, _ := os.Getwd()
	p.addProjectSecrets(p.suiteDirectory)
	p.addProjectSecrets(resolvePath(workingDirectory))
	p.addCredentialEntries(home)
	for _, directory := range config.RunDirectories {
		p.addRun(resolvePath(directory))
	}
	p.graderFiles = p.selectGraderFiles(config)
	p.installationPaths = p.listInstallationPaths(home)
	for _, path := range config.ReadPaths {
		p.explicitPaths = append(p.explicitPaths, p.grantExplicitPath(resolvePath(path))...)
	}
	// Python's multiprocessing, which many graders use, needs POSIX semaphores.
	if sharedMemory := resolvePath("/dev/shm"); !p.boundaries.isWithin(sharedMemory) && !p.secrets.isWithin(sharedMemory) {
		p.sharedMemoryPaths = []string{sharedMemory}
	}
	return p
}

// grantExplicitPath grants a path of sandbox.read even if it is a secret, but no secret inside it.
func (p *readPolicy) grantExplicitPath(path string) []string {
	if p.isSecret(path) {
		return []string{path}
	}
	p.searchDirectory(path)
	return subtractPaths(path, p.secrets, p.graderFiles, p.boundaries)
}

// listReadablePaths returns all that the command may read under Landlock.
func (p *readPolicy) listReadablePaths(request Request) []string {
	return slices.Concat(p.installationPaths, p.grantOnce(grantKey{path: request.Args[0], role: request.Role, isProgram: true}), p.listMounts(request))
}

// listMounts returns what the command may read apart from installations, which an image replaces.
func (p *readPolicy) listMounts(request Request) []string {
	paths := slices.Clone(p.explicitPaths)
	for _, path := range request.NamedPaths {
		resolved := resolvePath(path)
		if isSystemPath(resolved) && !p.isInProject(resolved) {
			continue
		}
		info, err := os.Stat(resolved)
		switch {
		case err != nil:
		case p.sharedDirectories.members[resolved] && resolved != p.suiteDirectory:
			// An argument such as / or /tmp names nothing of the command's own.
		case info.IsDir():
			paths = append(paths, p.grantOnce(grantKey{path: resolved, role: request.Role})...)
		default:
			if p.isReadableWhenNamed(resolved, request.Role) {
				paths = append(paths, resolved)
			}
			if IsScript(path) || path == request.Args[0] {
				paths = append(paths, p.grantOnce(grantKey{path: filepath.Dir(resolved), role: request.Role, isCode: true})...)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// isInProject matters for a project under a system directory, such as /usr/src/app.
func (p *readPolicy) isInProject(path string) bool {
	for _, directory := range append(slices.Collect(listAncestors(path)), path) {
		if p.boundaries.members[directory] && directory != filepath.Dir(directory) {
			return true
		}
	}
	return false
}

func isInside(path, directory string) bool {
	return path == directory || strings.HasPrefix(path, directory+string(filepath.Separator))
}

func (p *readPolicy) isReadableWhenNamed(path string, role Role) bool {
	if role == Setup {
		return true
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.isAlwaysDenied(path) {
		return false
	}
	return role == Grader || !p.isSecret(path) && !p.graderFiles.covers(path)
}

// grantOnce caches the search of a directory, which would otherwise be repeated for each trial.
func (p *readPolicy) grantOnce(key grantKey) []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	paths, isCached := p.cache[key]
	if isCached {
		return paths
	}
	switch {
	case key.isProgram:
		paths = p.grantProgram(key.path)
	case key.isCode:
		paths = p.grantModules(key.path, key.role)
	default:
		paths = p.grantDirectory(key.path, key.role)
	}
	p.cache[key] = paths
	return paths
}

// grantModules grants what a script in directory may import.
func (p *readPolicy) grantModules(directory string, role Role) []string {
	paths := p.grantDirectory(directory, role)
	if directory != p.suiteDirectory && isInside(directory, p.suiteDirectory) {
		paths = append(paths, p.grantDirectory(p.suiteDirectory, role)...)
	}
	return append(paths, p.grantNodeModules(directory)...)
}

// grantDirectory grants a directory and the targets of its links, without what role must not read.
func (p *readPolicy) grantDirectory(root string, role Role) []string {
	hidden := []pathSet{p.secrets, p.boundaries}
	if role == Subject {
		hidden = append(hidden, p.graderFiles)
	}
	var paths []string
	visited := map[string]bool{}
	pending := []string{root}
	if p.sharedDirectories.members[root] {
		pending = listModules(root)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		path := pending[0]
		isUnrelated := p.sharedDirectories.isWithin(path) && path != p.suiteDirectory
		if visited[path] || isUnrelated || p.isAlwaysDenied(path) {
			continue
		}
		visited[path] = true
		linkTargets := p.searchDirectory(path)
		if p.isSecret(path) || role == Subject && p.graderFiles.covers(path) {
			continue
		}
		paths = append(paths, subtractPaths(path, hidden...)...)
		if path != p.suiteDirectory && isInside(p.suiteDirectory, path) {
			pending = append(pending, p.suiteDirectory)
		}
		for _, target := range linkTargets {
			if !isInside(target, path) && !isSystemPath(target) {
				pending = append(pending, target)
			}
		}
	}
	return paths
}

// listModules returns the entries of a home or temporary directory that a script
// directly in it can import: the visible files, and the directories of modules.
func listModules(directory string) []string {
	var paths []string
	entries, _ := os.ReadDir(directory) // an unreadable directory stays denied
	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())
		isVisibleFile := entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".")
		if isVisibleFile || entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && (isDependencyDirectory(path) || containsScript(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func containsScript(directory string) bool {
	entries, _ := os.ReadDir(directory) // an unreadable directory stays denied
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return IsScript(entry.Name()) })
}
