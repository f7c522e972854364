package analyze

import (
	"errors"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/gomodule"
)

// listInputs are the files of a build that decide what the go command lists.
type listInputs struct {
	key cache.Key
	// directories are those whose source files key covers.
	directories map[string]bool
}

var errUntrackedInputs = errors.New("the listing depends on files that are not hashed")

// nonGoExtensions are those of the other source files that go/build reads.
var nonGoExtensions = [...]string{
	".c", ".cc", ".cpp", ".cxx", ".m", ".h", ".hh", ".hpp", ".hxx", ".f", ".F", ".for", ".f90", ".s", ".S", ".sx", ".swig", ".swigcxx", ".syso",
}

// hashListInputs hashes the module files of b, and the part of each source file that the go command reads to list it.
func hashListInputs(b Build) (listInputs, error) {
	if len(b.Overlay) > 0 || hasUntrackedDirectories(b) {
		return listInputs{}, errUntrackedInputs
	}
	hasher := cache.NewHasher(b.Workspace).Strings(TagFlags(b.Tags)...)
	var errs []error
	if b.Workspace != "" {
		errs = append(errs, hashOptionalFiles(hasher, b.Workspace, b.Workspace+".sum"))
	}
	directories := map[string]bool{}
	for _, root := range b.Modules {
		errs = append(errs,
			hashOptionalFiles(hasher, filepath.Join(root, "go.mod"), filepath.Join(root, "go.sum")),
			hashSourceHeaders(hasher, root, directories))
	}
	return listInputs{hasher.Sum(), directories}, errors.Join(errs...)
}

// hasUntrackedDirectories reports whether b has a vendor directory, a replacement by a
// directory outside it, or ignored directories. Walking those can cost more than a listing.
func hasUntrackedDirectories(b Build) bool {
	if _, err := os.Lstat(filepath.Join(b.RootDirectory(), "vendor")); err == nil {
		return true
	}
	var replacements []string
	if b.Workspace != "" {
		workspace, err := gomodule.ReadWorkspace(b.Workspace)
		if err != nil {
			return true
		}
		replacements = workspace.Replacements
	}
	for _, directory := range b.Modules {
		module, err := gomodule.Read(directory)
		if err != nil || module.HasIgnoreDirective {
			return true
		}
		replacements = append(replacements, module.Replacements...)
	}
	return slices.ContainsFunc(replacements, func(directory string) bool { return !slices.Contains(b.Modules, directory) })
}

func hashOptionalFiles(hasher cache.Hasher, paths ...string) error {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		hasher.Strings(path).Bytes(content)
	}
	return nil
}

// hashSourceHeaders hashes the files that "root/..." matches, and adds their directories to directories.
func hashSourceHeaders(hasher cache.Hasher, root string, directories map[string]bool) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		isHidden := name[0] == '.' || name[0] == '_'
		if entry.IsDir() {
			if path != root && (isHidden || name == "testdata" || isModuleRoot(path)) {
				return fs.SkipDir
			}
			directories[path] = true
			return nil
		}
		isGo := strings.HasSuffix(name, ".go")
		if isHidden || !isGo && !slices.Contains(nonGoExtensions[:], filepath.Ext(name)) {
			return nil
		}
		content, err := os.ReadFile(path)
		if isGo {
			content = extractHeader(content)
		}
		hasher.Strings(path).Bytes(content)
		return err
	})
}

func isModuleRoot(directory string) bool {
	info, err := os.Stat(filepath.Join(directory, "go.mod"))
	return err == nil && !info.IsDir()
}

// extractHeader returns a Go file's content up to the end of its imports, or all of it if that part does not parse.
func extractHeader(content []byte) []byte {
	file, err := parser.ParseFile(token.NewFileSet(), "", content, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return content
	}
	return content[:file.End()-file.FileStart]
}
