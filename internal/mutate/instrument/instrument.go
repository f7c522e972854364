// Package instrument compiles all mutants into one build, in which any one of them can be
// activated at start-up. It only inserts text, and preserves line numbers. Each mutant is
// a copy of a small enclosing node, the switch node, with the mutant's edit applied:
//
//	(_evalvet.Off(3) && (a < b) || _evalvet.Active[7] && (a <= b))
package instrument

import (
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
)

// A Program is the instrumented source.
type Program struct {
	// Overlay holds the files that replace or add to those on disk, by path.
	Overlay map[string][]byte
	// Switches has no entry for a mutant that needs a separate build.
	Switches map[*mutant.Mutant]*Switch
}

// A Switch activates one mutant.
type Switch struct {
	// ReachedPoints are the points of which a test covers at least one if it runs the mutant's code.
	ReachedPoints []CoveragePoint
	// ChangedPoints are the points of which a test covers at least one if the mutant would change a value.
	ChangedPoints []CoveragePoint

	number int
	sites  []int
	nodes  []switchNode
}

// ContainsLine reports whether the switch is written into line of file.
func (s *Switch) ContainsLine(file *load.File, line int) bool {
	return slices.ContainsFunc(s.nodes, func(n switchNode) bool {
		return n.file == file && file.Line(n.node.Pos()) <= line && line <= file.Line(n.node.End())
	})
}

type builder struct {
	sites       map[switchNode]*site
	sitesByFile map[*load.File][]*site
	// escapingLocals caches [findEscapingLocals].
	escapingLocals map[*load.File]map[*types.Var]bool
}

// Build instruments packages, which contain mutants.
func Build(packages []*load.Package, mutants []*mutant.Mutant, paths RuntimePaths) *Program {
	b := &builder{sites: map[switchNode]*site{}, sitesByFile: map[*load.File][]*site{}, escapingLocals: map[*load.File]map[*types.Var]bool{}}
	program := &Program{Overlay: map[string][]byte{}, Switches: map[*mutant.Mutant]*Switch{}}
	for i, m := range mutants {
		if s := b.addSwitch(m, i+1); s != nil {
			program.Switches[m] = s
		}
	}
	for _, pkg := range packages {
		for i, file := range slices.Concat(pkg.Files, pkg.TestFiles) {
			var text insertions
			for _, s := range b.sitesByFile[file] {
				s.insertInto(&text)
			}
			if i < len(pkg.Files) { // TestFile adds the step counters of the others
				insertStepCounters(file, &text)
			}
			if len(text) > 0 {
				text.insertAt(file.Syntax.Name.End(), paths.formatImport())
				program.Overlay[file.Path] = text.apply(file.Tokens, file.Source)
			}
		}
	}
	paths.addRuntime(program.Overlay, len(b.sites)+1, len(mutants)+1)
	return program
}

// getSite returns the site of n, which it creates on first use.
func (b *builder) getSite(n switchNode) *site {
	if b.sites[n] == nil {
		b.sites[n] = &site{switchNode: n, number: len(b.sites) + 1}
		b.sitesByFile[n.file] = append(b.sitesByFile[n.file], b.sites[n])
	}
	return b.sites[n]
}

// addSwitch adds m to the sites of its edits. It returns nil if an edit has no switch node.
func (b *builder) addSwitch(m *mutant.Mutant, number int) *Switch {
	nodes := make([]switchNode, len(m.Switches))
	for i, edit := range m.Switches {
		var ok bool
		if nodes[i], ok = b.findSwitchNode(edit, m.ConversionType); !ok {
			return nil
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	s := &Switch{number: number, ChangedPoints: []CoveragePoint{getMutantPoint(number)}}
	for i, n := range nodes {
		site := b.getSite(n)
		if !slices.Contains(s.nodes, n) {
			site.variants = append(site.variants, variant{number, mutant.ApplyEdits(n.file, n.node, m.Switches)})
			s.nodes, s.sites = append(s.nodes, n), append(s.sites, site.number)
			s.ReachedPoints = append(s.ReachedPoints, getSitePoint(site.number))
		}
		// A test that short-circuits an operand still runs its line.
		if outer, ok := b.findEnclosingCondition(m.Switches[i]); ok && outer != n {
			s.ReachedPoints = append(s.ReachedPoints, getSitePoint(b.getSite(outer).number))
		}
		if !b.addProbe(m, number, m.Switches[i], n) {
			s.ChangedPoints = append(s.ChangedPoints, getSitePoint(site.number))
		}
	}
	return s
}
