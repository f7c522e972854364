package source

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Imports returns the packages that [Files.Code] imports, sorted by path. Those
// of pass.Pkg include the imports of its tests under some drivers.
func Imports(pass *analysis.Pass) []*types.Package {
	byPath := map[string]*types.Package{}
	for _, file := range Of(pass).Code {
		for _, spec := range file.Imports {
			if name := pass.TypesInfo.PkgNameOf(spec); name != nil {
				byPath[name.Imported().Path()] = name.Imported()
			}
		}
	}
	var imports []*types.Package
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		imports = append(imports, byPath[path])
	}
	return imports
}
