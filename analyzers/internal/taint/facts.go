package taint

import (
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
)

// A summaryFact is what importers need to know about a package. It contains no
// positions, so most edits do not invalidate the cached results of importers.
type summaryFact struct {
	WithoutDirectives exportedSummaries
	// WithDirectives is nil if the package can see no directive.
	WithDirectives *exportedSummaries
}

type exportedSummaries struct {
	// Functions summarizes package-level functions, which only direct importers can call.
	Functions []summaryEntry
	// Packages starts with the package's own summary. The summaries of imports that
	// can see directives follow, because go vet does not provide indirect facts.
	Packages []packageSummary
}

func (*summaryFact) AFact()         {}
func (*summaryFact) String() string { return "taint" }

type packageSummary struct {
	Path          string
	HasDirectives bool
	// Entries summarize methods, and the writes to fields and variables.
	Entries []summaryEntry
	Sinks   []sinkSummary
}

// A summaryEntry has the origins of one part of a function's output or, if Output is
// empty, of a field or a variable.
type summaryEntry struct {
	Key symbol.Key
	// Output is a result step or an effect step.
	Output  step
	Path    accessPath
	Origins originSet
}

type importedSummaries struct {
	packages map[string]packageSummary
	entries  map[symbol.Key][]summaryEntry
	sinks    []sinkSummary
	// functionValues has the functions that are an origin in some entry.
	functionValues map[symbol.Key]bool
	// visiblePackages has, for each direct import, the paths of the summaries in its fact.
	visiblePackages [][]string
}

func importSummaries(pass *analysis.Pass, usesDirectives bool) *importedSummaries {
	imports := &importedSummaries{
		packages:       map[string]packageSummary{},
		entries:        map[symbol.Key][]summaryEntry{},
		functionValues: map[symbol.Key]bool{},
	}
	for _, pkg := range source.Imports(pass) {
		var fact summaryFact
		if !pass.ImportPackageFact(pkg, &fact) {
			continue
		}
		exported := fact.WithoutDirectives
		if usesDirectives && fact.WithDirectives != nil {
			exported = *fact.WithDirectives
		}
		imports.addEntries(exported.Functions)
		var paths []string
		for _, summary := range exported.Packages {
			paths = append(paths, summary.Path)
			if _, exists := imports.packages[summary.Path]; !exists {
				imports.packages[summary.Path] = summary
				imports.sinks = append(imports.sinks, summary.Sinks...)
				imports.addEntries(summary.Entries)
			}
		}
		imports.visiblePackages = append(imports.visiblePackages, paths)
	}
	return imports
}

func (s *importedSummaries) addEntries(entries []summaryEntry) {
	for _, entry := range entries {
		s.entries[entry.Key] = append(s.entries[entry.Key], entry)
		for _, o := range entry.Origins {
			if o.Kind == fromFunction {
				s.functionValues[o.Key] = true
			}
		}
	}
}

func (s *importedSummaries) lookupOrigins(key symbol.Key, output step, path accessPath) (originSet, bool) {
	return lookupOrigins(s.entries[key], key, output, path)
}

// lookupOrigins returns the origins at path, and whether any of entries covers path.
func lookupOrigins(entries []summaryEntry, key symbol.Key, output step, path accessPath) (origins originSet, isCovered bool) {
	for _, entry := range entries {
		if entry.Key != key || entry.Output != output {
			continue
		}
		rest, ok := path.cutPrefix(entry.Path)
		// Only parameters and annotations determine the parts of the value that an entry describes.
		if !ok || rest != "" && (entry.Origins.hasKind(fromUnknown) || entry.Origins.hasKind(fromFunction)) {
			continue
		}
		isCovered = true
		for _, o := range entry.Origins {
			if o.Kind == fromParameter || o.Kind == fromImporter {
				o.Path += rest
			}
			if o.UnboundDepth > 0 {
				o.UnboundDepth += rest.length()
			}
			if rest == "" || o.Kind != fromNil {
				origins = origins.union(originSet{o})
			}
		}
	}
	return origins, isCovered
}

func (t *tracer) isAnalyzed(packagePath string) bool {
	_, hasSummary := t.imports.packages[packagePath]
	return hasSummary || packagePath == t.pass.Pkg.Path()
}

// isExportedKey reports whether another package can refer to the symbol. A function literal's key has no package.
func isExportedKey(key symbol.Key) bool {
	return strings.Contains(string(key), ":") && token.IsExported(key.Name())
}
