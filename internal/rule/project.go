package rule

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io/fs"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/internal/markdown"
)

// A Project is every module that is linted together: one module, or those of a
// go.work file or a directory, nested ones included.
type Project struct {
	// Packages are those that were analyzed, sorted by path.
	Packages []*Package
	// Docs are its .md and .mdx files, sorted by path.
	Docs []*markdown.Document
	// JSONFiles are the sorted names of its .json files in FS.
	JSONFiles []string
	// OtherFiles are those of its files that are not Go, Markdown or JSON.
	OtherFiles []string
	// FS is the project's root directory.
	FS fs.FS
	// IsPartial is set if some code did not load, or loaded with unresolved imports.
	IsPartial bool
	// UnresolvedNames contains the identifiers of that code that have no type
	// information, and the words of the struct tags of packages that did not load.
	// A pass must not report a declaration with such a name as unused or missing.
	UnresolvedNames map[string]bool
	// HasUnanalyzedCode is set if a package or a module of the project itself did not load.
	HasUnanalyzedCode bool
}

// MarkPartial records that some code did not load, and the unresolved names in it.
func (p *Project) MarkPartial(unresolvedNames []string) {
	p.IsPartial = true
	if p.UnresolvedNames == nil {
		p.UnresolvedNames = map[string]bool{}
	}
	for _, name := range unresolvedNames {
		p.UnresolvedNames[name] = true
	}
}

// A Package is one package of a [Project].
type Package struct {
	Path, Name string
	// Dir is relative to the project's root, with forward slashes.
	Dir string
	// Module is the path of its module.
	Module string
	// Imports are the sorted paths of its direct imports, those of tests aside.
	Imports []string
	// Summaries are encoded analyzer results, by analyzer name. A nil result has none.
	Summaries map[string][]byte
}

// A Summary is an analyzer's result for one package.
type Summary[T any] struct {
	Package *Package
	Value   *T
}

// Summaries returns the non-nil results of one of a project pass's summary analyzers,
// whose ResultType is *T, in the order of the project's packages.
func Summaries[T any](project *Project, analyzer *analysis.Analyzer) ([]Summary[T], error) {
	var all []Summary[T]
	for _, pkg := range project.Packages {
		data, ok := pkg.Summaries[analyzer.Name]
		if !ok {
			continue
		}
		value := new(T)
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(value); err != nil {
			return nil, fmt.Errorf("reading the %s summary of %s: %w", analyzer.Name, pkg.Path, err)
		}
		all = append(all, Summary[T]{pkg, value})
	}
	return all, nil
}
