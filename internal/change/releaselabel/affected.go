package releaselabel

import (
	"go/token"
	"maps"
	"slices"

	"github.com/evalvet/evalvet/internal/change/snapshot"
)

func (c *comparison) findRedefined() {
	for _, dir := range c.directories {
		oldPackage, newPackage := c.before.loadPackage(dir), c.after.loadPackage(dir)
		compareValues := func(name string, previous, current fileExpr) {
			if previous.expr != nil && current.expr != nil && c.before.evalPackageLevel(previous).text != c.after.evalPackageLevel(current).text {
				c.redefined[name] = true
			}
		}
		for name, previous := range oldPackage.values {
			compareValues(name, previous, newPackage.values[name])
		}
		for name, previous := range oldPackage.funcs {
			if current, ok := newPackage.funcs[name]; ok {
				compareValues(name, fileExpr{getSoleResult(previous.FuncDecl), previous.file}, fileExpr{getSoleResult(current.FuncDecl), current.file})
			}
		}
		for name, previous := range oldPackage.types {
			current := newPackage.types[name]
			isEdited := current != nil && current.TypeSpec != previous.TypeSpec
			if isEdited && c.before.formatShape(previous.definition()) != c.after.formatShape(current.definition()) {
				c.redefined[name] = true
			}
		}
	}
}

// findAffectedDirectories scans the defaults that the change may have altered, and returns the directories
// whose keys it may have altered.
func (c *comparison) findAffectedDirectories() []string {
	directories := map[string]bool{}
	for _, d := range []*defaultIndex{c.oldDefaults, c.newDefaults} {
		files := c.listAffectedFiles(d.revision)
		d.scan(files)
		for _, file := range files {
			directories[file.Dir()] = true
		}
		for _, dir := range d.listDirectories() {
			directories[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(directories))
}

// listAffectedFiles returns the files of r that changed, or that may use a redefined name.
func (c *comparison) listAffectedFiles(r *revision) []*snapshot.File {
	if r.affectedFiles != nil {
		return r.affectedFiles
	}
	var files []*snapshot.File
	for _, dir := range c.directories {
		files = append(files, r.loadPackage(dir).files...)
	}
	exported := slices.DeleteFunc(slices.Collect(maps.Keys(c.redefined)), func(name string) bool { return !token.IsExported(name) })
	if len(exported) > 0 {
		files = append(files, slices.DeleteFunc(r.Search(exported...), func(file *snapshot.File) bool {
			return slices.Contains(c.directories, file.Dir()) || file.IsNeverBuilt()
		})...)
	}
	r.affectedFiles = slices.DeleteFunc(files, func(file *snapshot.File) bool {
		return !r.IsChanged(file.Path) && (len(c.redefined) == 0 || !containsIdent(file.File, c.isRedefined))
	})
	return r.affectedFiles
}

func (c *comparison) isRedefined(name string) bool { return c.redefined[name] }
