package change

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The modes of tree entries other than regular files.
const (
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
	modeDirectory  = "040000"
)

type treeEntry struct{ mode, hash, path string }

func (c *Change) listBase(ctx context.Context, args ...string) ([]treeEntry, error) {
	cmd := newGitCommand(ctx, c.Root, append([]string{"--literal-pathspecs", "ls-tree", "-z"}, args...)...)
	out, err := runCommand(cmd)
	var entries []treeEntry
	for _, record := range splitRecords(out) {
		metadata, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(metadata)
		entries = append(entries, treeEntry{fields[0], fields[2], path})
	}
	return entries, err
}

// pathsPerCommand keeps a command line within the 32 KiB that Windows allows.
const pathsPerCommand = 128

// lookupBase returns the entries that the merge base has for paths.
func (c *Change) lookupBase(ctx context.Context, paths []string) ([]treeEntry, error) {
	var all []treeEntry
	for chunk := range slices.Chunk(paths, pathsPerCommand) {
		entries, err := c.listBase(ctx, append([]string{c.MergeBase, "--"}, chunk...)...)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}

// ReadBase returns the content in the merge base of each path, which is relative to the root. It
// reads into changed submodules and follows symbolic links. Paths that are no file there are omitted.
func (c *Change) ReadBase(ctx context.Context, paths []string) (map[string][]byte, error) {
	const maxLinkDepth = 8
	return c.readBase(ctx, paths, maxLinkDepth)
}

func (c *Change) readBase(ctx context.Context, paths []string, linkDepth int) (map[string][]byte, error) {
	entries, err := c.lookupBase(ctx, paths)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e treeEntry) bool { return e.mode == modeSubmodule || e.mode == modeDirectory })
	contents, targets := map[string][]byte{}, map[string]string{}
	err = c.readBlobs(ctx, entries, func(entry treeEntry, blob io.Reader) error {
		content, err := io.ReadAll(blob)
		if entry.mode != modeLink {
			contents[entry.path] = content
		} else if target := path.Join(path.Dir(entry.path), string(content)); !path.IsAbs(string(content)) && filepath.IsLocal(target) {
			targets[entry.path] = target
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(targets) > 0 && linkDepth > 0 {
		targetContents, err := c.readBase(ctx, slices.Collect(maps.Values(targets)), linkDepth-1)
		if err != nil {
			return nil, err
		}
		for link, target := range targets {
			if content, ok := targetContents[target]; ok {
				contents[link] = content
			}
		}
	}
	return contents, c.readSubmoduleBases(ctx, paths, contents)
}

func (c *Change) readSubmoduleBases(ctx context.Context, paths []string, contents map[string][]byte) error {
	for dir, submodule := range c.submodules {
		var innerPaths []string
		for _, name := range paths {
			if inner, ok := strings.CutPrefix(name, dir+"/"); ok {
				innerPaths = append(innerPaths, inner)
			}
		}
		innerContents, err := submodule.ReadBase(ctx, innerPaths)
		if err != nil {
			return err
		}
		for inner, content := range innerContents {
			contents[dir+"/"+inner] = content
		}
	}
	return nil
}

// WriteBase writes the merge base's tree into dir, which is empty or missing, for the linter. Files are
// written as stored, without filters. It omits the files outside a sparse checkout, and the content of
// large unchanged data files. An unchanged submodule is a symbolic link to its checkout, so write nothing in dir.
func (c *Change) WriteBase(ctx context.Context, dir string) error {
	entries, err := c.listBase(ctx, "-r", "-t", c.MergeBase)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	isChanged := map[string]bool{}
	for _, file := range c.Files {
		isChanged[file.OldPath] = true
	}
	var blobs []treeEntry
	for _, entry := range entries {
		_, isSparse := c.index.sparse[entry.path]
		switch submodule := c.submodules[entry.path]; {
		case isSparse:
		case entry.mode == modeDirectory:
			err = root.MkdirAll(path.Clean(entry.path), 0o755)
		case entry.mode == modeSubmodule && submodule != nil:
			err = submodule.WriteBase(ctx, filepath.Join(dir, entry.path))
		case entry.mode == modeSubmodule:
			err = root.Symlink(c.Abs(entry.path), entry.path)
		case !isChanged[entry.path] && isLargeDataFile(c.Abs(entry.path)):
			err = root.WriteFile(entry.path, nil, 0o644)
		default:
			blobs = append(blobs, entry)
		}
		if err != nil {
			return err
		}
	}
	return c.readBlobs(ctx, blobs, func(blob treeEntry, content io.Reader) error { return writeBlob(root, blob, content) })
}

func writeBlob(root *os.Root, blob treeEntry, content io.Reader) error {
	permissions := os.FileMode(0o644)
	switch blob.mode {
	case modeExecutable:
		permissions = 0o755
	case modeLink:
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), blob.path)
	}
	file, err := root.OpenFile(blob.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, permissions)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// readBlobs streams the blobs through one git process. consume must read each to EOF.
func (c *Change) readBlobs(ctx context.Context, blobs []treeEntry, consume func(treeEntry, io.Reader) error) error {
	if len(blobs) == 0 {
		return nil
	}
	var hashes, stderr bytes.Buffer
	for _, blob := range blobs {
		fmt.Fprintln(&hashes, blob.hash)
	}
	cmd := newGitCommand(ctx, c.Root, "cat-file", "--batch=%(objectsize)", "--buffer")
	cmd.Stdin, cmd.Stderr = &hashes, &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return wrapGitError(err, &stderr)
	}
	stream := bufio.NewReaderSize(stdout, 1<<16)
	for _, blob := range blobs {
		var size int64
		_, err = fmt.Fscanln(stream, &size)
		if err == nil {
			err = consume(blob, io.LimitReader(stream, size))
		}
		if err == nil {
			_, err = stream.Discard(1)
		}
		if err != nil {
			_, _ = cmd.Process.Kill(), cmd.Wait() // only the first error is reported
			return wrapGitError(fmt.Errorf("reading %s from git: %w", blob.path, err), &stderr)
		}
	}
	return wrapGitError(cmd.Wait(), &stderr)
}
