package program

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// pathSeparatorPattern splits a value that may contain paths, such as --config=/a or a shell's script.
	pathSeparatorPattern = regexp.MustCompile(`[\s=:,;'"<>]+`)
	suiteDirPattern      = regexp.MustCompile(`\{\{\s*suite_dir\s*\}\}`)
)

// addNamedPaths adds the paths in an argument or variable whose template is source.
// The sandbox makes them readable, so a case's values cannot name one: they can
// only complete a path under a directory that the suite names.
func (p *Program) addNamedPaths(source, value, suiteDirectory string) {
	if !strings.ContainsAny(value, `/\`) {
		return
	}
	prefix, _, usesCase := strings.Cut(suiteDirPattern.ReplaceAllLiteralString(source, suiteDirectory), "{{")
	if !usesCase {
		_, afterName, _ := strings.Cut(value, "=")
		for _, candidate := range append(pathSeparatorPattern.Split(value, -1), value, afterName) {
			p.addNamedPath(candidate)
		}
		return
	}
	if name, rest, hasName := strings.Cut(prefix, "="); hasName && !filepath.IsAbs(prefix) {
		prefix, value = rest, strings.TrimPrefix(value, name+"=")
	}
	directory := filepath.Dir(prefix)
	relativePath, err := filepath.Rel(directory, value)
	if err == nil && filepath.IsLocal(relativePath) && directory != filepath.Dir(directory) {
		p.addNamedPath(value)
	}
}

func (p *Program) addNamedPath(path string) {
	if !filepath.IsAbs(path) || slices.Contains(p.NamedPaths, path) {
		return
	}
	if _, err := os.Stat(path); err == nil {
		p.NamedPaths = append(p.NamedPaths, path)
	}
}
