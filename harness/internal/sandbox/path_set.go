package sandbox

import (
	"iter"
	"os"
	"path/filepath"
)

// A pathSet is a set of files and directories, with symbolic links resolved.
// Its queries take time proportional to a path's depth, not to the set's size.
type pathSet struct{ members, ancestors map[string]bool }

func newPathSet(paths ...string) pathSet {
	set := pathSet{map[string]bool{}, map[string]bool{}}
	for _, path := range paths {
		set.add(path)
	}
	return set
}

func (s pathSet) add(path string) {
	if path == "" {
		return
	}
	path = resolvePath(path)
	s.members[path] = true
	for ancestor := range listAncestors(path) {
		s.ancestors[ancestor] = true
	}
}

// covers reports whether path is a member or inside one.
func (s pathSet) covers(path string) bool {
	for ancestor := range listAncestors(path) {
		if s.members[ancestor] {
			return true
		}
	}
	return s.members[path]
}

// isWithin reports whether some member is path or inside it.
func (s pathSet) isWithin(path string) bool { return s.members[path] || s.ancestors[path] }

// subtractPaths returns paths that cover root, except for the members of the
// sets that are inside it. Landlock has only allow rules, so it lists their siblings.
func subtractPaths(root string, sets ...pathSet) []string {
	containsMember := false
	for _, set := range sets {
		containsMember = containsMember || set.ancestors[root]
	}
	if !containsMember {
		return []string{root}
	}
	var paths []string
	entries, _ := os.ReadDir(root) // an unreadable directory stays denied
	if _, err := os.Stat(root + string(filepath.Separator) + "."); err != nil {
		return nil // its entries cannot be opened
	}
nextEntry:
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		for _, set := range sets {
			if set.members[path] {
				continue nextEntry
			}
		}
		// A rule for a symbolic link would apply to its target.
		if entry.Type() != os.ModeSymlink {
			paths = append(paths, subtractPaths(path, sets...)...)
		}
	}
	return paths
}

// listAncestors yields the parent of path, and so on up to the root.
func listAncestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for parent := filepath.Dir(path); parent != path && yield(parent); parent = filepath.Dir(path) {
			path = parent
		}
	}
}

// resolvePath resolves the symbolic links in path, or returns it unchanged if it does not exist.
func resolvePath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return filepath.Clean(path)
	}
	return resolved
}
