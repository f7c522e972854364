// Package program turns a command in the suite into a process: its arguments
// are rendered, its executable is resolved, and it gets a minimal environment.
package program

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/sandbox"
	"github.com/evalvet/evalvet/harness/suite"
)

// A Program is a command of the suite, rendered for one case.
type Program struct {
	Spec suite.Program
	Args []string
	// Key is the command's key, relative to its renderer's other keys.
	Key suite.Key
	// Files are the executable and the scripts in the suite's directory that the arguments name.
	Files []string
	// NamedPaths are the existing absolute paths in the arguments and variables.
	NamedPaths []string
	env        []string
	role       sandbox.Role
}

// Bind prepares a command that may run the workspace's own files. A program
// such as ./check.sh resolves to the suite's directory if it exists there.
func Bind(spec suite.Program, renderer *render.Renderer, key suite.Key, role sandbox.Role) Program {
	p := Program{Spec: spec, role: role}
	for name, value := range spec.Env {
		rendered := renderer.Text(key.Dot("env").Dot(name), value)
		p.env = append(p.env, name+"="+rendered)
		p.addNamedPaths(value, rendered, renderer.Dir)
	}
	key = key.Dot("command")
	p.Key = key
	renderer.AddError(key, checkShellInjection(spec.Command))
	for _, arg := range spec.Command {
		rendered := renderer.Text(key, arg)
		p.Args = append(p.Args, rendered)
		p.addNamedPaths(arg, rendered, renderer.Dir)
	}
	for _, name := range spec.PassEnv {
		p.addNamedPaths("", os.Getenv(name), renderer.Dir)
	}
	if len(p.Args) == 0 {
		return p
	}
	if isRelativePath(p.Args[0]) {
		p.resolveSuiteFile(0, renderer.Dir)
	}
	if !p.IsInWorkspace() {
		renderer.AddError(key, renderer.CheckProgram(p.Args[0]))
	}
	for i, arg := range p.Args {
		if strings.HasPrefix(arg, renderer.Dir) && (i == 0 || sandbox.IsScript(arg)) && isFile(arg) {
			p.Files = append(p.Files, filepath.Clean(arg))
		}
	}
	p.addNamedPath(p.Args[0])
	return p
}

// BindAgent is [Bind] for a subject or a judge. The script in a command such as
// [python3, agent.py] also resolves to the suite's directory.
func BindAgent(spec suite.Program, renderer *render.Renderer, key suite.Key, role sandbox.Role) Program {
	p := Bind(spec, renderer, key, role)
	if len(p.Args) > 1 && sandbox.IsScript(p.Args[1]) && p.resolveSuiteFile(1, renderer.Dir) {
		p.Files, p.NamedPaths = append(p.Files, p.Args[1]), append(p.NamedPaths, p.Args[1])
	}
	return p
}

// IsInWorkspace reports whether the program is a file that the workspace must supply.
func (p Program) IsInWorkspace() bool { return len(p.Args) > 0 && isRelativePath(p.Args[0]) }

func (p Program) resolveSuiteFile(index int, suiteDirectory string) bool {
	path := filepath.Join(suiteDirectory, p.Args[index])
	if filepath.IsAbs(p.Args[index]) || !isFile(path) {
		return false
	}
	p.Args[index] = path
	return true
}

func isRelativePath(name string) bool {
	return filepath.Base(name) != name && name != "" && !filepath.IsAbs(name)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

var (
	shellPattern            = regexp.MustCompile(`^(ba|da|z|k|a)?sh$`)
	shellCommandFlagPattern = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	// shellOptionPattern also matches the names that follow -o.
	shellOptionPattern = regexp.MustCompile(`^([-+][-a-zA-Z]*|pipefail|errexit|nounset|xtrace)$`)
)

// checkShellInjection rejects a template in the script of sh -c, where a case's values would run as code.
func checkShellInjection(command []string) error {
	start := slices.IndexFunc(command, func(arg string) bool { return shellPattern.MatchString(filepath.Base(arg)) })
	if start < 0 {
		return nil
	}
	flag := slices.IndexFunc(command[start:], shellCommandFlagPattern.MatchString)
	if flag < 0 {
		return nil
	}
	// The script is the first operand, and more options may come before it.
	rest := command[start+flag+1:]
	for len(rest) > 0 && shellOptionPattern.MatchString(rest[0]) {
		rest = rest[1:]
	}
	if len(rest) > 0 && render.IsTemplate(rest[0]) {
		return errors.New(`the shell would run the rendered text as code; pass it in env, as in env: {NAME: "{{.name}}"}, and write "$NAME"`)
	}
	return nil
}
