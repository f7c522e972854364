package sandbox

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func (p *readPolicy) listInstallationPaths(home string) []string {
	gpuDevices, _ := filepath.Glob("/dev/nvidia*")
	roots := slices.Concat(systemPaths, gpuDevices)
	for _, toolchain := range toolchains {
		roots = append(roots, toolchain.resolveDirectory(home))
	}
	for _, variable := range installationVariables {
		roots = append(roots, os.Getenv(variable))
	}
	var paths []string
	for _, directory := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(directory) {
			roots = append(roots, p.findInstallationRoot(resolvePath(directory)))
		}
	}
	granted := newPathSet()
	for _, root := range roots {
		if !filepath.IsAbs(root) || !exists(root) {
			continue
		}
		root = resolvePath(root)
		if granted.covers(root) {
			continue
		}
		for _, path := range p.grantInstallation(root) {
			granted.add(path)
			paths = append(paths, path)
		}
	}
	return paths
}

// findInstallationRoot returns the prefix of a bin directory, which has the
// libraries of its programs, or directory itself if it has no such prefix.
func (p *readPolicy) findInstallationRoot(directory string) string {
	parent := filepath.Dir(directory)
	isBinDirectory := slices.Contains([]string{"bin", "sbin", ".bin", "shims"}, filepath.Base(directory))
	// ~/.local also contains the data of applications.
	if isBinDirectory && !p.boundaries.isWithin(parent) && filepath.Base(parent) != ".local" {
		return parent
	}
	return directory
}

func (p *readPolicy) grantInstallation(root string) []string {
	if p.boundaries.members[root] {
		return p.grantDirectory(root, Subject)
	}
	p.addCredentialEntries(root)
	return subtractPaths(root, p.secrets, p.boundaries)
}

// grantProgram grants the installations of a program and of its interpreter.
func (p *readPolicy) grantProgram(name string) []string {
	path, err := exec.LookPath(name)
	if err != nil || !filepath.IsAbs(path) {
		return nil
	}
	var paths []string
	for _, program := range []string{path, readInterpreter(path)} {
		if program == "" {
			continue
		}
		// A virtual environment's interpreter is a link to another installation, and needs both.
		for _, directory := range []string{resolvePath(filepath.Dir(program)), filepath.Dir(resolvePath(program))} {
			root := p.findInstallationRoot(directory)
			isNamedByPath := program == name
			if isSystemPath(root) || isNamedByPath && !isDependencyDirectory(root) && p.isInSuiteRepository(root) {
				continue // the first is always readable, and listMounts searches the second
			}
			if root != directory || !isNamedByPath {
				paths = append(append(paths, p.grantInstallation(root)...), p.grantNodeModules(root)...)
			}
		}
	}
	return paths
}

func (p *readPolicy) isInSuiteRepository(path string) bool {
	for directory := range p.boundaries.members {
		if !p.sharedDirectories.members[directory] && isInside(path, directory) {
			return true
		}
	}
	return isInside(path, p.suiteDirectory)
}

// readInterpreter returns the absolute path in a script's #! line, or "".
func readInterpreter(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	const maxLineBytes = 256
	line, _ := bufio.NewReader(io.LimitReader(file, maxLineBytes)).ReadString('\n') // a partial line is enough
	command, isScript := strings.CutPrefix(line, "#!")
	if fields := strings.Fields(command); isScript && len(fields) > 0 && filepath.IsAbs(fields[0]) {
		return fields[0]
	}
	return ""
}

// grantNodeModules grants what Node.js looks up in the directories above a script.
func (p *readPolicy) grantNodeModules(directory string) []string {
	var paths []string
	for ancestor := range listAncestors(directory) {
		for _, name := range []string{"node_modules", "package.json"} {
			if path := resolvePath(filepath.Join(ancestor, name)); exists(path) && !p.secrets.members[path] {
				paths = append(paths, subtractPaths(path, p.secrets, p.boundaries)...)
			}
		}
	}
	return paths
}

func isSystemPath(path string) bool {
	return strings.HasPrefix(path, "/dev/") || slices.ContainsFunc(systemPaths, func(root string) bool { return root != "/opt" && isInside(path, root) })
}
