package analyze

import (
	"bytes"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/gcexportdata"
)

// loadExportData returns the package's types in the form that its importers read.
func (g *graph) loadExportData(n *node) ([]byte, error) {
	result := n.result()
	if !result.hasTypes() {
		return nil, errNotLoaded
	}
	if result.exportData != nil {
		return result.exportData, nil
	}
	if data, isCached := g.Store.Get(result.TypesKey); isCached {
		return data, nil
	}
	pkg, err := n.declarations()
	if err != nil {
		return nil, err
	}
	data, err := writeExportData(g.declarations.fset, pkg)
	if err == nil {
		g.Store.Put(result.TypesKey, data)
	}
	return data, err
}

func writeExportData(fset *token.FileSet, pkg *types.Package) ([]byte, error) {
	var buffer bytes.Buffer
	if err := gcexportdata.Write(&buffer, fset, pkg); err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}
