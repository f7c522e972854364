package change

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// addSubmodules adds the files of each submodule that differ from the commit that the merge base records.
func (c *Change) addSubmodules(ctx context.Context) error {
	c.submodules = map[string]*Change{}
	baseCommits := map[string]string{}
	var paths []string
	for _, entry := range c.index.submodules {
		paths = append(paths, entry.path)
	}
	baseEntries, err := c.lookupBase(ctx, paths)
	if err != nil {
		return err
	}
	for _, entry := range baseEntries {
		if entry.mode == modeSubmodule {
			baseCommits[entry.path] = entry.hash
		}
	}
	// A conflicted submodule has one entry per stage.
	for _, entry := range slices.CompactFunc(c.index.submodules, func(a, b treeEntry) bool { return a.path == b.path }) {
		if err := c.addSubmodule(ctx, entry, baseCommits[entry.path]); err != nil {
			return fmt.Errorf("submodule %s: %w", entry.path, err)
		}
	}
	return nil
}

// addSubmodule takes an empty baseCommit for a new submodule.
func (c *Change) addSubmodule(ctx context.Context, entry treeEntry, baseCommit string) error {
	addUnavailable := func(reason string) {
		c.Files = append(c.Files, File{Path: entry.path, OldPath: entry.path, Status: Modified, IsSubmodule: true, Unavailable: reason})
	}
	if !exists(c.Abs(path.Join(entry.path, ".git"))) {
		if entry.hash != baseCommit {
			addUnavailable("is a changed submodule that is not checked out; run: git submodule update --init " + entry.path)
		}
		return nil
	}
	repo, err := openRepository(ctx, c.Abs(entry.path))
	if err != nil {
		return err
	}
	base, err := repo.resolveSubmoduleBase(ctx, baseCommit)
	if err != nil {
		return err
	}
	if base == "" {
		addUnavailable(fmt.Sprintf("is a submodule that lacks its commit in the merge base; run: git -C %s fetch origin %s", entry.path, baseCommit))
		return nil
	}
	submodule := &Change{Root: repo.root, MergeBase: base}
	if err := submodule.compare(ctx, repo); err != nil {
		return err
	}
	if len(submodule.Files) > 0 {
		c.submodules[entry.path] = submodule
	}
	for _, file := range submodule.Files {
		file.Path = path.Join(entry.path, file.Path)
		if file.OldPath != "" {
			file.OldPath = path.Join(entry.path, file.OldPath)
		}
		c.Files = append(c.Files, file)
	}
	return nil
}

// resolveSubmoduleBase returns baseCommit, or "" if the repository lacks it. For an
// empty baseCommit it returns the empty tree, which git knows without storing it.
func (r repository) resolveSubmoduleBase(ctx context.Context, baseCommit string) (string, error) {
	if baseCommit != "" {
		_, hash, err := r.resolveFirstCommit(ctx, []string{baseCommit})
		return hash, err
	}
	out, err := runCommand(newGitCommand(ctx, r.root, "hash-object", "-t", "tree", "--stdin"))
	return strings.TrimSpace(string(out)), err
}

// CheckSubmodules returns an error if the content of a changed submodule cannot be compared.
func (c *Change) CheckSubmodules() error {
	for _, file := range c.Files {
		if file.IsSubmodule {
			return fmt.Errorf("%s %s", file.Path, file.Unavailable)
		}
	}
	return nil
}
