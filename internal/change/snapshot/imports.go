package snapshot

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// A localModule maps an import path prefix to a directory of the repository.
type localModule struct{ path, dir string }

// ResolveImport returns the directory of the package that file imports as name. known is false if there is
// no such import, and dir is empty if the package is outside the repository.
func (t *Tree) ResolveImport(file *File, name string) (dir string, known bool) {
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil && spec.Name.Name != name || spec.Name == nil && guessPackageName(importPath) != name {
			continue
		}
		for _, m := range t.listModules(file.Dir()) {
			if rest, ok := strings.CutPrefix(importPath+"/", m.path+"/"); ok {
				return path.Join(m.dir, rest), true
			}
		}
		return "", true
	}
	return "", false
}

func guessPackageName(importPath string) string {
	unversioned, _, _ := module.SplitPathVersion(importPath)
	return strings.ReplaceAll(strings.TrimPrefix(path.Base(unversioned), "go-"), "-", "")
}

// listModules returns the modules of the repository that code in dir can import, longest path first.
func (t *Tree) listModules(dir string) []localModule {
	modules, ok := t.modules[dir]
	if ok {
		return modules
	}
	content, _ := t.readFile(path.Join(dir, "go.mod")) // most directories have none
	if file, err := modfile.Parse("go.mod", content, nil); err == nil && file.Module != nil {
		modulePath := file.Module.Mod.Path
		modules = []localModule{{modulePath, dir}}
		for _, r := range file.Replace {
			if target := path.Join(dir, r.New.Path); r.New.Version == "" && !path.IsAbs(r.New.Path) && !strings.HasPrefix(target, "..") {
				modules = append(modules, localModule{r.Old.Path, target})
			}
		}
		// Sibling modules, joined by a go.work file or not at all, are named after their directories.
		unversioned, _, _ := module.SplitPathVersion(modulePath)
		if root, ok := strings.CutSuffix(unversioned, "/"+dir); ok {
			modules = append(modules, localModule{root, "."})
		}
		slices.SortStableFunc(modules, func(a, b localModule) int { return len(b.path) - len(a.path) })
	} else if dir != "." {
		modules = t.listModules(path.Dir(dir))
	}
	t.modules[dir] = modules
	return modules
}
