package analyze

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"go/types"
	"io"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/objectpath"
)

// A storedFact is a fact about an object or, with no path, about its package.
type storedFact struct {
	Object objectpath.Path
	Fact   analysis.Fact
}

// registerFacts makes the fact types known to gob. gob numbers types as it first
// encounters them, so encoding them here, in order, makes equal facts encode alike in
// every run, and an edit that leaves them as they were invalidates no importer.
func registerFacts(analyzers []*analysis.Analyzer) {
	for _, a := range analyzers {
		registerFacts(a.Requires)
		for _, fact := range a.FactTypes {
			gob.Register(fact)
			_ = gob.NewEncoder(io.Discard).Encode([]storedFact{{Fact: fact}}) // A real fact gets the same error.
		}
	}
}

func decodeFacts(data []byte) (facts []storedFact, err error) {
	if len(data) > 0 {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&facts)
	}
	return facts, err
}

type factKey struct {
	pkg      *types.Package
	object   types.Object // nil for a fact about pkg
	factType reflect.Type
}

// A factSet contains the facts that the passes over one package can see.
type factSet struct {
	graph  *graph
	node   *node
	worker *worker
	pkg    *types.Package

	facts  map[factKey]analysis.Fact
	loaded map[*types.Package]bool
}

func newFactSet(g *graph, n *node, w *worker, pkg *types.Package) *factSet {
	return &factSet{g, n, w, pkg, map[factKey]analysis.Fact{}, map[*types.Package]bool{pkg: true}}
}

// attachTo sets the fact functions of pass. No rule needs AllObjectFacts.
func (s *factSet) attachTo(pass *analysis.Pass) {
	pass.ImportObjectFact = func(object types.Object, fact analysis.Fact) bool { return s.importFact(object.Pkg(), object, fact) }
	pass.ImportPackageFact = func(pkg *types.Package, fact analysis.Fact) bool { return s.importFact(pkg, nil, fact) }
	pass.ExportObjectFact = func(object types.Object, fact analysis.Fact) {
		s.facts[factKey{object.Pkg(), object, reflect.TypeOf(fact)}] = fact
	}
	pass.ExportPackageFact = func(fact analysis.Fact) { s.facts[factKey{s.pkg, nil, reflect.TypeOf(fact)}] = fact }
	pass.AllPackageFacts = func() []analysis.PackageFact { return s.listPackageFacts(pass.Analyzer.FactTypes) }
}

func (s *factSet) importFact(pkg *types.Package, object types.Object, destination analysis.Fact) bool {
	if pkg == nil {
		return false
	}
	if !s.loaded[pkg] {
		s.loaded[pkg] = true
		s.loadFacts(pkg)
	}
	fact, ok := s.facts[factKey{pkg, object, reflect.TypeOf(destination)}]
	if ok {
		reflect.ValueOf(destination).Elem().Set(reflect.ValueOf(fact).Elem())
	}
	return ok
}

func (s *factSet) loadFacts(pkg *types.Package) {
	n := s.graph.nodesByID[pkg.Path()]
	if n == nil {
		return // The import did not resolve.
	}
	for _, stored := range factsOf(n) {
		key := factKey{pkg, nil, reflect.TypeOf(stored.Fact)}
		if stored.Object != "" {
			object, err := objectpath.Object(pkg, stored.Object)
			if err != nil {
				continue // The importer cannot see that object.
			}
			key.object = object
		}
		s.facts[key] = stored.Fact
	}
}

func factsOf(n *node) []storedFact {
	facts, err := n.result().facts()
	if err != nil {
		panic(fmt.Errorf("reading the facts of %s: %w", n.PkgPath, err)) // The fact functions of a pass cannot return an error.
	}
	return facts
}

// listPackageFacts returns the facts of the package and of its transitive imports.
func (s *factSet) listPackageFacts(factTypes []analysis.Fact) []analysis.PackageFact {
	var all []analysis.PackageFact
	seen := map[*node]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		for _, imported := range n.imports {
			if seen[imported] {
				continue
			}
			seen[imported] = true
			visit(imported)
			for _, stored := range factsOf(imported) {
				hasSameType := func(factType analysis.Fact) bool { return reflect.TypeOf(factType) == reflect.TypeOf(stored.Fact) }
				if stored.Object == "" && slices.ContainsFunc(factTypes, hasSameType) {
					all = append(all, analysis.PackageFact{Package: s.worker.lookupPackage(imported), Fact: stored.Fact})
				}
			}
		}
	}
	visit(s.node)
	for _, factType := range factTypes {
		if fact, ok := s.facts[factKey{s.pkg, nil, reflect.TypeOf(factType)}]; ok {
			all = append(all, analysis.PackageFact{Package: s.pkg, Fact: fact})
		}
	}
	return all
}

// encode returns the facts about the package and those of its objects that importers can name.
func (s *factSet) encode() ([]byte, error) {
	var stored []storedFact
	var paths objectpath.Encoder
	for key, fact := range s.facts {
		if key.pkg != s.pkg {
			continue
		}
		if key.object == nil {
			stored = append(stored, storedFact{Fact: fact})
		} else if path, err := paths.For(key.object); err == nil {
			stored = append(stored, storedFact{path, fact})
		}
	}
	if len(stored) == 0 {
		return nil, nil
	}
	slices.SortFunc(stored, func(a, b storedFact) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(reflect.TypeOf(a.Fact).String(), reflect.TypeOf(b.Fact).String()))
	})
	return encodeGob(stored)
}
