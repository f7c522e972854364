package sandbox

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"

	"github.com/evalvet/evalvet/internal/goast"
)

// goSources finds the code that would not accept a symbolic link in place of a data file.
// It reads Go files only on demand, so a checkout with nothing to share pays nothing.
type goSources struct {
	byDirectory   map[string][]string
	embedPatterns map[string][]string
}

func (g *goSources) add(file string) {
	if filepath.Ext(file) != ".go" {
		return
	}
	if g.byDirectory == nil {
		g.byDirectory, g.embedPatterns = map[string][]string{}, map[string][]string{}
	}
	g.byDirectory[filepath.Dir(file)] = append(g.byDirectory[filepath.Dir(file)], file)
}

// mayEmbed reports whether a go:embed pattern matches file, an ancestor of it, or something under
// it. The go command rejects or skips symbolic links there.
func (g *goSources) mayEmbed(file string) bool {
	for directory := filepath.Dir(file); directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		for _, pattern := range g.listEmbedPatterns(directory) {
			if goast.MatchesEmbedPattern(pattern, filepath.ToSlash(file[len(directory)+1:])) {
				return true
			}
		}
	}
	return false
}

func (g *goSources) listEmbedPatterns(directory string) []string {
	patterns, isKnown := g.embedPatterns[directory]
	if isKnown || len(g.byDirectory[directory]) == 0 {
		return patterns
	}
	for _, file := range g.byDirectory[directory] {
		source, _ := os.ReadFile(file) // an unreadable file is not copied either
		for line := range bytes.Lines(source) {
			if bytes.Contains(line, []byte("//go:embed")) {
				patterns = append(patterns, goast.ParseEmbedDirective(string(bytes.TrimSpace(line)))...)
			}
		}
	}
	g.embedPatterns[directory] = patterns
	return patterns
}

// mayWalk reports whether tests may traverse directory with filepath.Walk or WalkDir, which do not
// follow a symbolic link: the code has its name in a path, and calls such a function.
func (g *goSources) mayWalk(directory string) bool {
	name := filepath.Base(directory)
	if name == "node_modules" || name == ".venv" { // code names these in order to skip them
		return false
	}
	inPath := regexp.MustCompile("[\"`/]" + regexp.QuoteMeta(name) + "[\"`/]")
	callsWalk, isNamed := false, false
	for _, files := range g.byDirectory {
		for _, file := range files {
			source, _ := os.ReadFile(file)
			callsWalk = callsWalk || bytes.Contains(source, []byte(".Walk"))
			isNamed = isNamed || bytes.Contains(source, []byte(name)) && inPath.Match(source)
			if callsWalk && isNamed {
				return true
			}
		}
	}
	return false
}
