package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/evalvet/evalvet/harness/record"
)

// addProjectSecrets protects the credentials in directory and above it, and the enclosing repository.
func (p *readPolicy) addProjectSecrets(directory string) {
	for _, directory := range append(slices.Collect(listAncestors(directory)), directory) {
		p.addCredentialEntries(directory)
		if exists(filepath.Join(directory, ".git")) {
			p.boundaries.add(directory)
		}
	}
}

func (p *readPolicy) addCredentialEntries(directory string) {
	entries, _ := os.ReadDir(directory) // an unreadable directory has nothing to protect
	for _, entry := range entries {
		if path := filepath.Join(directory, entry.Name()); isCredential(path) {
			p.secrets.add(path)
		}
	}
}

func isCredential(path string) bool {
	// A Python environment is often named .env.
	return getCredentialNamePattern().MatchString(filepath.Base(path)) && !isDependencyDirectory(path)
}

// isAlwaysDenied reports whether path is or is inside a credential, a trial's
// directory or a stored run. Unlike [readPolicy.isSecret], it needs no earlier search.
func (p *readPolicy) isAlwaysDenied(path string) bool {
	if isCredential(path) || workspaceNamePattern.MatchString(filepath.Base(path)) {
		return true
	}
	child := path
	for directory := range listAncestors(path) {
		isRun := record.IsRun(directory)
		if isInside(p.suiteDirectory, directory) {
			// The suite may be in a worktree under ~/.claude, or in the directory of its own run.
			if isRun && slices.Contains(runFileNames, filepath.Base(child)) {
				return true
			}
		} else if isRun || isCredential(directory) || workspaceNamePattern.MatchString(filepath.Base(directory)) {
			return true
		}
		child = directory
	}
	return false
}

var runFileNames = []string{record.ManifestFile, record.LogFile, record.WorkspacesDirectory}

func isDependencyDirectory(path string) bool {
	return filepath.Base(path) == "node_modules" || exists(filepath.Join(path, "pyvenv.cfg"))
}

// selectGraderFiles returns what graders name, and the directories of their
// scripts, unless a subject names it too or it contains the suite.
func (p *readPolicy) selectGraderFiles(config Config) pathSet {
	subjectPaths, files := newPathSet(config.SubjectPaths...), newPathSet()
	for _, path := range config.GraderPaths {
		path = resolvePath(path)
		candidates := []string{path}
		if IsScript(path) {
			candidates = append(candidates, filepath.Dir(path))
		}
		for _, candidate := range candidates {
			if !subjectPaths.isWithin(candidate) && !p.boundaries.isWithin(candidate) {
				files.add(candidate)
			}
		}
	}
	return files
}

// isSecret reports whether path is a secret or inside one. It ignores a secret directory that contains the suite, such as ~/.claude for a worktree in it.
func (p *readPolicy) isSecret(path string) bool {
	for ancestor := range listAncestors(path) {
		if p.secrets.members[ancestor] && !isInside(p.suiteDirectory, ancestor) {
			return true
		}
	}
	return p.secrets.members[path]
}

// addRun protects a run's directory or, if the suite is inside it, only the run's files.
func (p *readPolicy) addRun(directory string) {
	if !isInside(p.suiteDirectory, directory) {
		p.secrets.add(directory)
		return
	}
	for _, name := range runFileNames {
		p.secrets.add(filepath.Join(directory, name))
	}
}

// searchDirectory adds the credentials, stored runs and workspaces under root to
// the secrets, and returns the targets of the other symbolic links.
func (p *readPolicy) searchDirectory(root string) []string {
	targets, isSearched := p.linkTargets[root]
	if isSearched {
		return targets
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			p.secrets.add(path) // it could not be searched
			return nil
		}
		if entry.IsDir() && record.IsRun(path) {
			p.addRun(path)
		}
		isSecret := p.secrets.members[path] || isCredential(path) || workspaceNamePattern.MatchString(entry.Name())
		if isSecret {
			p.secrets.add(path)
		} else if entry.Type() == fs.ModeSymlink && exists(path) {
			targets = append(targets, resolvePath(path))
		}
		if entry.IsDir() && (isSecret || isDependencyDirectory(path) || path != root && p.sharedDirectories.members[path]) {
			return fs.SkipDir
		}
		return nil
	})
	p.linkTargets[root] = targets
	return targets
}
