package analyze

import (
	"cmp"
	"context"
	"errors"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"
)

// A Build is the modules that one go command sees together: one module, or a workspace.
type Build struct {
	// Modules are the directories of their go.mod files.
	Modules []string
	// Workspace is the path of the go.work file that joins them, if any.
	Workspace string
	Tags      []string
	// Overlay replaces the content of files on disk, by absolute path.
	Overlay map[string][]byte
}

// RootDirectory returns the directory of the build's go.work or go.mod file.
func (b Build) RootDirectory() string {
	if b.Workspace != "" {
		return filepath.Dir(b.Workspace)
	}
	return b.Modules[0]
}

// PackagesConfig returns the configuration under which go/packages sees the build.
func (b Build) PackagesConfig(ctx context.Context, mode packages.LoadMode) *packages.Config {
	return &packages.Config{Context: ctx, Mode: mode, Dir: b.Modules[0], Env: b.listVariables(), BuildFlags: TagFlags(b.Tags), Overlay: b.Overlay}
}

// listVariables returns the environment in which the go command sees the build.
func (b Build) listVariables() []string {
	return append(os.Environ(), "GOWORK="+cmp.Or(b.Workspace, "off"))
}

// TagFlags returns the go command's flags for tags. With no tags, those in GOFLAGS apply.
func TagFlags(tags []string) []string {
	if len(tags) == 0 {
		return nil
	}
	return []string{"-tags=" + strings.Join(tags, ",")}
}

// A Listing is a build's packages and their dependencies: files and imports, no types.
type Listing struct {
	Build
	Environment Environment
	Roots       []*packages.Package
	// HasTypedTests is set if the packages' GoFiles include their test files, as under go vet.
	HasTypedTests bool
}

// The code that cgo generates imports these, whatever the package itself imports.
var cgoImports = [...]string{"unsafe", "syscall", "runtime/cgo"}

// listRoots sets l.Roots to the packages of the build, and to those of its tests that run an eval.
func (l *Listing) listRoots(ctx context.Context) (err error) {
	if l.Roots, err = runGoList(ctx, l.Build, nil); err != nil {
		return err
	}
	tests, err := l.findEvalTests()
	if err != nil || len(tests) == 0 {
		return err
	}
	var importPaths []string
	for _, test := range tests {
		importPaths = append(importPaths, test.importPaths...)
	}
	// An import path that is a flag, a pattern or a directory does not compile.
	importPaths = slices.DeleteFunc(importPaths, func(path string) bool { return module.CheckImportPath(path) != nil })
	slices.Sort(importPaths)
	if l.Roots, err = runGoList(ctx, l.Build, slices.Compact(importPaths)); err != nil {
		return err
	}
	l.addTestPackages(tests)
	return nil
}

// runGoList returns the packages of b's modules and those with importPaths, with their dependencies.
func runGoList(ctx context.Context, b Build, importPaths []string) ([]*packages.Package, error) {
	config := b.PackagesConfig(ctx, packages.NeedName|packages.NeedFiles|packages.NeedImports|packages.NeedDeps|packages.NeedModule)
	patterns := slices.Concat(cgoImports[:], importPaths)
	for _, directory := range b.Modules {
		patterns = append(patterns, filepath.Join(directory, "..."))
	}
	roots, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, TrimGoCommandError(err)
	}
	for _, path := range cgoImports {
		// go/packages turns some failures of the go command into an incomplete list.
		if !slices.ContainsFunc(roots, func(pkg *packages.Package) bool { return pkg.ID == path }) {
			return nil, errors.New("the go command did not list the packages; run go list ./... there to see why")
		}
	}
	for pkg := range packages.Postorder(roots) {
		// go/packages can give a missing package the file that its error names, which is an importer's.
		if pkg.Dir == "" {
			pkg.GoFiles = nil
		}
	}
	return roots, nil
}

// TrimGoCommandError reduces an error of go/packages to the go command's own message.
func TrimGoCommandError(err error) error {
	if _, message, ok := strings.Cut(err.Error(), "stderr: "); ok {
		return errors.New(strings.TrimSpace(message))
	}
	return err
}

// CountOwnPackages returns the number of results that [Run] returns.
func (l *Listing) CountOwnPackages() int {
	count := 0
	for pkg := range packages.Postorder(l.Roots) {
		if l.isOwn(pkg) {
			count++
		}
	}
	return count
}

// isOwn reports whether pkg is in one of the build's modules.
func (l *Listing) isOwn(pkg *packages.Package) bool {
	if pkg.Module != nil {
		return pkg.Module.Main
	}
	// The standard library names no module, even when it is being linted.
	return pkg.PkgPath != "unsafe" && slices.ContainsFunc(l.Modules, func(directory string) bool {
		return IsWithin(directory, pkg.Dir) && !IsWithin(filepath.Join(directory, "vendor"), pkg.Dir)
	})
}

func (l *Listing) isStandardLibrary(pkg *packages.Package) bool {
	return pkg.Module == nil && IsWithin(l.Environment.Root, pkg.Dir)
}

// isImmutable reports whether the directory of pkg and the version of Go identify its files.
func (l *Listing) isImmutable(pkg *packages.Package) bool {
	return l.isStandardLibrary(pkg) || IsWithin(l.Environment.ModuleCache, pkg.Dir)
}

// IsWithin reports whether path is directory or is below it. Both must be clean.
func IsWithin(directory, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(directory, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// BuildContext returns the build constraints by which the files were selected.
func (l *Listing) BuildContext() build.Context {
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled = l.Environment.OS, l.Environment.Arch, l.Environment.CgoEnabled == "1"
	context.BuildTags = l.Tags
	for flag := range strings.FieldsSeq(l.Environment.Flags) {
		if tags, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), "tags="); ok && len(l.Tags) == 0 {
			context.BuildTags = strings.Split(tags, ",")
		}
	}
	return context
}
