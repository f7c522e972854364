package change

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// prefetch downloads in one request the blobs that a partial clone lacks and that the comparison
// and the guards will read. Git would fetch them on demand, with up to one request each.
func (c *Change) prefetch(ctx context.Context, repo repository) error {
	packs, _ := filepath.Glob(filepath.Join(repo.packDir, "*.promisor"))
	if len(packs) == 0 {
		return nil
	}
	needed, err := c.listNeededBlobs(ctx)
	if err != nil {
		return err
	}
	out, err := runCommand(newGitCommand(ctx, c.Root, "rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", c.MergeBase, "HEAD", "--"))
	if err != nil {
		return err
	}
	var missing []string
	for line := range strings.FieldsSeq(string(out)) {
		if hash, isMissing := strings.CutPrefix(line, "?"); isMissing && needed[hash] {
			missing = append(missing, hash)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	// These are the arguments of git's own on-demand fetch.
	cmd := newGitCommand(ctx, c.Root, "-c", "fetch.negotiationAlgorithm=noop", "-c", "maintenance.auto=false", "-c", "gc.auto=0",
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", repo.findPromisorRemote(ctx))
	cmd.Stdin = strings.NewReader(strings.Join(missing, "\n") + "\n")
	if _, err := runCommand(cmd); err != nil {
		return fmt.Errorf("fetching the merge base's files into this partial clone: %w", err)
	}
	return nil
}

// listNeededBlobs uses diff-index, which unlike diff reads no blob.
func (c *Change) listNeededBlobs(ctx context.Context) (map[string]bool, error) {
	out, err := runCommand(newGitCommand(ctx, c.Root, "diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules=all", c.MergeBase, "--"))
	needed, changedDirectories := map[string]bool{}, map[string]bool{}
	for record := range slices.Chunk(splitRecords(out), 2) {
		fields := strings.Fields(record[0]) // old mode, new mode, old hash, new hash, status
		needed[fields[2]], needed[fields[3]], changedDirectories[path.Dir(record[1])] = true, true, true
	}
	for name, entry := range c.index.sparse {
		if path.Base(name) == "go.mod" || path.Ext(name) == ".go" && changedDirectories[path.Dir(name)] {
			needed[entry.hash] = true
		}
	}
	return needed, err
}

func (r repository) findPromisorRemote(ctx context.Context) string {
	out, _ := runCommand(newGitCommand(ctx, r.root, "config", "--type=bool", "--get-regexp", `^remote\..*\.promisor$`))
	for line := range strings.Lines(string(out)) {
		if key, ok := strings.CutSuffix(strings.TrimSpace(line), ".promisor true"); ok {
			return strings.TrimPrefix(key, "remote.")
		}
	}
	return "origin"
}
