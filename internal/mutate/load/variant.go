package load

import (
	"context"
	"errors"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// LoadImports makes the packages with importPaths available to [Package.CheckVariant].
// A package that cannot be built is skipped, and a variant that imports it does not compile.
func (p *Package) LoadImports(ctx context.Context, importPaths []string) error {
	return p.loader.buildExportData(ctx, slices.DeleteFunc(slices.Clone(importPaths), func(path string) bool {
		return p.loader.exportPackages[path] != nil || p.loader.sourcePackages[path] != nil
	}))
}

// CheckVariant type-checks source as another file of the package, which may declare only blank
// names. The file is not added to p.Files. An unused variable, label or import is not an error:
// unusedNames has the position of each.
func (p *Package) CheckVariant(source []byte) (file *File, unusedNames []token.Pos, err error) {
	file, err = p.parseFile("variant.go", source)
	if err != nil {
		return nil, nil, err
	}
	for _, err := range p.checkFiles([]*File{file}) {
		typeError, ok := errors.AsType[types.Error](err)
		if !ok || !typeError.Soft || !strings.Contains(typeError.Msg, "not used") {
			return nil, nil, err
		}
		unusedNames = append(unusedNames, typeError.Pos)
	}
	p.indexVariantUses(file)
	return file, unusedNames, nil
}
