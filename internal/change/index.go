package change

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// An index lists the entries of git's index that are not plain files in the working tree.
type index struct {
	links, submodules []treeEntry
	// sparse has the entries outside a sparse checkout, by path.
	sparse map[string]treeEntry
}

func (r repository) readIndex(ctx context.Context) (index, error) {
	const skipWorktreeTag = "S"
	out, err := runCommand(newGitCommand(ctx, r.root, "ls-files", "-z", "--stage", "-t"))
	result := index{sparse: map[string]treeEntry{}}
	for _, record := range splitRecords(out) {
		metadata, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(metadata)
		entry := treeEntry{mode: fields[1], hash: fields[2], path: path}
		switch {
		case entry.mode == modeSubmodule:
			result.submodules = append(result.submodules, entry)
		case fields[0] == skipWorktreeTag && !exists(filepath.Join(r.root, path)):
			result.sparse[path] = entry
		case entry.mode == modeLink:
			result.links = append(result.links, entry)
		}
	}
	return result, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
