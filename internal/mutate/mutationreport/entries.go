package mutationreport

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"sort"

	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/mutate/runner"
)

// An entry is undetected mutants that one test would probably address together:
// those of one line, of one composite literal, or of one untested function.
type entry struct {
	mutants []FileMutant
	// region describes the code if the entry has several lines, as a prepositional phrase.
	region string
}

func (e entry) getFirstLine() int { return e.mutants[0].getLine() }
func (e entry) getLastLine() int  { return e.mutants[len(e.mutants)-1].getLine() }

func (e entry) formatPosition() string {
	if e.getLastLine() == e.getFirstLine() {
		return e.mutants[0].formatPosition()
	}
	return fmt.Sprintf("%s-%d", e.mutants[0].formatPosition(), e.getLastLine())
}

// A lineRange is the lines of a declaration or a literal.
type lineRange struct {
	first, last int
	name        string
}

// An outline holds the disjoint ranges, in order, of a file's top-level declarations and of its outermost composite literals with several lines.
type outline struct{ declarations, literals []lineRange }

// parseOutline derives the outline from the source, so that stored reports need no other data.
func parseOutline(source string) outline {
	var o outline
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, parser.SkipObjectResolution)
	if err != nil {
		return o
	}
	newRange := func(node ast.Node, name string) lineRange {
		return lineRange{fset.PositionFor(node.Pos(), false).Line, fset.PositionFor(node.End(), false).Line, name}
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name
			if node.Recv.NumFields() > 0 {
				name = goast.BaseName(node.Recv.List[0].Type) + "." + name
			}
			o.declarations = append(o.declarations, newRange(node, name))
		case *ast.ValueSpec:
			o.declarations = appendDisjoint(o.declarations, newRange(node, node.Names[0].Name))
		case *ast.CompositeLit:
			if r := newRange(node, goast.BaseName(node.Type)); r.last > r.first && !containsFunction(node) {
				o.literals = appendDisjoint(o.literals, r)
			}
		}
	}
	return o
}

func appendDisjoint(ranges []lineRange, r lineRange) []lineRange {
	if len(ranges) > 0 && r.first <= ranges[len(ranges)-1].last {
		return ranges
	}
	return append(ranges, r)
}

// containsFunction reports whether literal contains a function literal with several statements, which is code and not data.
func containsFunction(literal *ast.CompositeLit) bool {
	for node := range ast.Preorder(literal) {
		if function, ok := node.(*ast.FuncLit); ok && len(function.Body.List) > 1 {
			return true
		}
	}
	return false
}

// findRange returns the one of ranges that contains line, else an unnamed range of only that line.
func findRange(ranges []lineRange, line int) lineRange {
	if i := sort.Search(len(ranges), func(i int) bool { return ranges[i].last >= line }); i < len(ranges) && ranges[i].first <= line {
		return ranges[i]
	}
	return lineRange{first: line, last: line}
}

// splitRuns splits mutants into the longest runs with equal keys.
func splitRuns[K comparable](mutants []FileMutant, getKey func(FileMutant) K) [][]FileMutant {
	var runs [][]FileMutant
	for start, end := 0, 1; start < len(mutants); end++ {
		if end == len(mutants) || getKey(mutants[end]) != getKey(mutants[start]) {
			runs, start = append(runs, mutants[start:end]), end
		}
	}
	return runs
}

// A declarationGroup is the undetected mutants of one top-level declaration.
type declarationGroup struct {
	name                 string
	survivors, uncovered []entry
}

// minUntestedLineCount is the number of lines with survivors from which a function with no detected mutant is one entry.
const minUntestedLineCount = 3

// groupUndetected returns the undetected mutants by file and declaration.
func (r *Report) groupUndetected() []declarationGroup {
	var groups []declarationGroup
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		mutants := r.listFileMutants(path)
		if !slices.ContainsFunc(mutants, FileMutant.isUndetected) {
			continue
		}
		o := parseOutline(r.Files[path].Source)
		for _, run := range splitRuns(mutants, func(m FileMutant) lineRange { return findRange(o.declarations, m.getLine()) }) {
			if slices.ContainsFunc(run, FileMutant.isUndetected) {
				name := findRange(o.declarations, run[0].getLine()).name
				groups = append(groups, declarationGroup{name, groupSurvivors(run, name, o.literals), groupUncovered(run, name)})
			}
		}
	}
	return groups
}

// groupSurvivors returns the entries for the survivors among mutants, which are all those of the declaration with name.
func groupSurvivors(mutants []FileMutant, name string, literals []lineRange) []entry {
	survivors := filterByStatus(mutants, runner.Survived)
	hasDetected := len(filterByStatus(mutants, runner.Killed, runner.Timeout, runner.Pending)) > 0
	runs := splitRuns(survivors, func(m FileMutant) lineRange { return findRange(literals, m.getLine()) })
	if !hasDetected && len(runs) >= minUntestedLineCount {
		return []entry{{survivors, "in " + name}}
	}
	var entries []entry
	for _, run := range runs {
		e := entry{mutants: run}
		if e.getLastLine() > e.getFirstLine() {
			e.region = "in one literal"
			if typeName := findRange(literals, e.getFirstLine()).name; typeName != "" {
				e.region = "in one " + typeName + " literal"
			}
		}
		entries = append(entries, e)
	}
	return entries
}

// groupUncovered returns an entry for each run of mutants that no test reaches.
func groupUncovered(mutants []FileMutant, name string) []entry {
	var entries []entry
	scored := filterByStatus(mutants, runner.Killed, runner.Timeout, runner.Survived, runner.NoCoverage)
	for _, run := range splitRuns(scored, func(m FileMutant) bool { return m.Status == runner.NoCoverage }) {
		switch last := len(entries) - 1; {
		case run[0].Status != runner.NoCoverage:
		case last >= 0 && entries[last].getLastLine() == run[0].getLine():
			entries[last].mutants = slices.Concat(entries[last].mutants, run)
		default:
			entries = append(entries, entry{mutants: run})
		}
	}
	for i, e := range entries {
		if e.getLastLine() > e.getFirstLine() {
			entries[i].region = "in " + name
		}
	}
	return entries
}

func filterByStatus(mutants []FileMutant, statuses ...runner.Status) []FileMutant {
	return slices.DeleteFunc(slices.Clone(mutants), func(m FileMutant) bool { return !slices.Contains(statuses, m.Status) })
}

func (m FileMutant) isUndetected() bool {
	return m.Status == runner.Survived || m.Status == runner.NoCoverage
}
