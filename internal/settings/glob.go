package settings

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Glob selects files by their slash-separated relative path. ** crosses
// directories, and a glob that matches a directory selects its contents. One with
// no slash matches a name at any depth, as in .gitignore.
type Glob string

// UnmarshalText rejects a malformed glob, which would silently match nothing.
func (g *Glob) UnmarshalText(text []byte) error {
	if len(text) == 0 || !doublestar.ValidatePattern(string(text)) {
		return fmt.Errorf("malformed glob %q", text)
	}
	*g = Glob(text)
	return nil
}

// Pattern returns g as a doublestar pattern for whole relative paths.
func (g Glob) Pattern() string {
	pattern := strings.TrimSuffix(string(g), "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return strings.TrimPrefix(path.Clean(pattern), "/")
}

// Matches reports whether g selects the file.
func (g Glob) Matches(file string) bool {
	pattern := g.Pattern()
	return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}

// AnyMatches reports whether one of the globs selects the file.
func AnyMatches(globs []Glob, file string) bool {
	return slices.ContainsFunc(globs, func(g Glob) bool { return g.Matches(file) })
}

// Excludes reports whether the linter excludes the file or directory at the absolute path.
func (f File) Excludes(absolute string) bool { return f.MatchesAny(f.Exclude, absolute) }

// MatchesAny reports whether one of the file's globs selects the absolute path.
func (f File) MatchesAny(globs []Glob, absolute string) bool {
	if len(globs) == 0 {
		return false
	}
	relative, err := filepath.Rel(f.Dir, absolute)
	return err == nil && relative != "." && filepath.IsLocal(relative) && AnyMatches(globs, filepath.ToSlash(relative))
}

// ForModule returns the settings for linting the module in dir, without the globs
// that would exclude all of it: a user who starts the linter there intends to lint it.
func (f File) ForModule(dir string) File {
	f.Exclude = slices.DeleteFunc(slices.Clone(f.Exclude), func(g Glob) bool {
		return f.MatchesAny([]Glob{g}, dir)
	})
	return f
}
