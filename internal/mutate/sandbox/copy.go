package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/evalvet/evalvet/internal/change"
)

// A copier creates the build copy. It first creates the directories and symbolic links and lists
// the regular files, because their total size decides which of them are shared.
type copier struct {
	*Sandbox
	// root is the element of [Config.Roots] that is being visited.
	root string
	// requiredPaths must be reachable through real directories, because the sandbox writes them.
	requiredPaths []string
	// cacheDirs are not copied, even if they are in the checkout.
	cacheDirs []string
	ignored   map[string]bool

	files []sourceFile
	// largeDirectories are ignored by git, and have not been visited.
	largeDirectories []string
	sources          goSources
}

type sourceFile struct {
	path      string
	size      int64
	isIgnored bool
}

// createBuildCopy also creates the home directory that each worker starts from.
func (s *Sandbox) createBuildCopy(ctx context.Context) error {
	c := &copier{
		Sandbox: s, ignored: map[string]bool{}, cacheDirs: slices.Collect(maps.Values(s.config.PinnedEnv)),
		requiredPaths: slices.Concat(s.config.Roots, s.config.RewrittenFiles, slices.Collect(maps.Keys(s.config.Overrides))),
	}
	for _, root := range s.config.Roots {
		if err := c.visitRoot(ctx, root); err != nil {
			return err
		}
	}
	copied, shared := c.partitionFiles()
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range copied {
		if groupCtx.Err() == nil {
			group.Go(func() error { return copyFile(file.path, s.BuildPath(file.path)) })
		}
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	for _, file := range shared {
		if err := s.share(ctx, file.path); err != nil {
			return err
		}
	}
	return errors.Join(s.applyOverrides(), s.rewriteFiles(), s.initHomeDirectory())
}

func (c *copier) visitRoot(ctx context.Context, root string) error {
	info, err := os.Lstat(root)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.BuildPath(root)), 0o755); err != nil {
		return err
	}
	c.root, c.largeDirectories = root, nil
	if err := c.visit(ctx, root, fs.FileInfoToDirEntry(info), false); err != nil {
		return err
	}
	// Visiting a large directory may find more of them.
	for i := 0; i < len(c.largeDirectories) && err == nil; i++ {
		directory := c.largeDirectories[i]
		if c.sources.mayEmbed(directory) || c.sources.mayWalk(directory) {
			err = c.visitDirectory(ctx, directory, true)
		} else {
			err = c.share(ctx, directory)
		}
	}
	return err
}

func (c *copier) visit(ctx context.Context, path string, e fs.DirEntry, isIgnored bool) error {
	if _, isOverridden := c.config.Overrides[path]; isOverridden && !e.IsDir() || c.isOmitted(path, e) {
		return nil
	}
	if e.Name() == ".git" {
		if isRepository, err := copyRepository(path, c.BuildPath(path)); isRepository {
			return err
		}
	}
	isIgnoredRoot := c.ignored[path]
	isIgnored = isIgnored || isIgnoredRoot
	isLink := e.Type() == fs.ModeSymlink
	switch {
	case e.IsDir() && isIgnoredRoot && c.isShareableDirectory(path):
		c.largeDirectories = append(c.largeDirectories, path)
	case e.IsDir(), isLink && c.isLinkToRequiredDirectory(path):
		return c.visitDirectory(ctx, path, isIgnored)
	case isDotenv(strings.TrimPrefix(path, c.root), isIgnored) && isRegularFile(path):
		return c.copyDotenv(path)
	case isLink:
		return c.copyLink(path)
	case e.Type().IsRegular():
		info, err := e.Info()
		if err != nil {
			return ignoreUnreadable(err)
		}
		c.files = append(c.files, sourceFile{path, info.Size(), isIgnored})
		c.sources.add(path)
	}
	return nil
}

func (c *copier) visitDirectory(ctx context.Context, path string, isIgnored bool) error {
	if err := cmp.Or(ctx.Err(), os.MkdirAll(c.BuildPath(path), 0o755)); err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return ignoreUnreadable(err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		// If git fails, no file counts as ignored, which only costs time.
		ignored, _ := change.ListIgnored(ctx, path)
		for _, name := range ignored {
			c.ignored[filepath.Join(path, name)] = true
		}
	}
	for _, e := range entries {
		if err := c.visit(ctx, filepath.Join(path, e.Name()), e, isIgnored); err != nil {
			return err
		}
	}
	return nil
}

func ignoreUnreadable(err error) error {
	if isUnreadable(err) {
		return nil
	}
	return err
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (c *copier) isOmitted(path string, e fs.DirEntry) bool {
	// TMPDIR may be in the checkout.
	isSandbox := e.IsDir() && filepath.Dir(path) == filepath.Dir(c.dir) && strings.HasPrefix(e.Name(), "evalvet-")
	isCache := e.IsDir() && slices.Contains(c.cacheDirs, path)
	isExcluded := c.config.IsExcluded != nil && c.config.IsExcluded(path) && !isGoInput(path) && !(e.IsDir() && c.hasGoFiles(path))
	return isSandbox || (isCache || isExcluded) && !containsAny(path, c.requiredPaths)
}

// hasGoFiles reports whether directory contains Go files that git does not ignore.
func (c *copier) hasGoFiles(directory string) (found bool) {
	_ = filepath.WalkDir(directory, func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case e.IsDir() && c.ignored[path]:
			return fs.SkipDir
		case filepath.Ext(path) == ".go":
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// isLinkToRequiredDirectory reports whether a module is reached through the symbolic link at path,
// and is outside the roots. It is then copied as a directory.
func (c *copier) isLinkToRequiredDirectory(path string) bool {
	if !containsAny(path, c.requiredPaths) {
		return false
	}
	target, err := filepath.EvalSymlinks(path)
	return err == nil && !isRegularFile(target) && !anyContains(c.config.Roots, target)
}

func (s *Sandbox) copyDotenv(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return ignoreUnreadable(err)
	}
	return os.WriteFile(s.BuildPath(path), s.redactDotenv(content), 0o600)
}

// copyLink redirects a symbolic link into the copy if its target is copied.
func (s *Sandbox) copyLink(path string) error {
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	absolute := Resolve(filepath.Dir(path), target)
	resolved, _ := filepath.EvalSymlinks(absolute)
	switch roots := s.config.Roots; {
	case anyContains(roots, absolute) && !filepath.IsAbs(target):
	case anyContains(roots, absolute):
		target = s.BuildPath(absolute)
	case anyContains(roots, resolved):
		target = s.BuildPath(resolved)
	default:
		target = absolute
	}
	return os.Symlink(target, s.BuildPath(path))
}

func (s *Sandbox) applyOverrides() error {
	for path, content := range s.config.Overrides {
		if content == nil || !anyContains(s.config.Roots, path) {
			continue
		}
		if isDotenv(path, false) {
			content = s.redactDotenv(content)
		}
		if err := replaceFile(s.buildDir(), s.BuildPath(path), content); err != nil {
			return err
		}
		// An edited script stays executable.
		if info, err := os.Stat(path); err == nil && info.Mode()&0o100 != 0 {
			_ = os.Chmod(s.BuildPath(path), 0o755)
		}
	}
	return nil
}

// rewriteFiles redirects the absolute paths in [Config.RewrittenFiles] to the copy.
func (s *Sandbox) rewriteFiles() error {
	for _, file := range s.config.RewrittenFiles {
		path := s.BuildPath(file)
		content, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) { // an override omits it
			continue
		} else if err != nil {
			return err
		}
		if rewritten := s.redirectPaths(string(content)); rewritten != string(content) {
			if err := replaceFile(s.buildDir(), path, []byte(rewritten)); err != nil {
				return err
			}
		}
	}
	return nil
}
