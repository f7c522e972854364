// Package operator applies the mutation operators to type-checked files.
package operator

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"sort"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/exclusion"
	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
	"github.com/evalvet/evalvet/internal/mutate/revision"
)

// A Finder generates mutants. The zero value treats the loaded packages as the whole program.
type Finder struct {
	// Operators are the enabled operators. If it is empty, all are.
	Operators []mutant.Operator
	// DestructiveSlice is the code whose mutants must not be run. It may be nil.
	DestructiveSlice *exclusion.DestructiveSlice
	// IsUsedExternally reports whether code that is not loaded may refer to a constant of the package. It may be nil.
	IsUsedExternally func(*load.Package, *types.Const) bool

	// globals caches findGlobalValues.
	globals map[globalsKey][]types.Object
	// filters holds a filter of each package, whose caches its files share.
	filters map[*load.Package]*exclusion.Filter
}

func (f *Finder) getFilter(file *load.File) *exclusion.Filter {
	if f.filters == nil {
		f.filters = map[*load.Package]*exclusion.Filter{}
	}
	if f.filters[file.Package] == nil {
		f.filters[file.Package] = exclusion.NewFilter(file)
	}
	return f.filters[file.Package].ForFile(file)
}

func (f *Finder) isEnabled(operator mutant.Operator) bool {
	return len(f.Operators) == 0 || slices.Contains(f.Operators, operator)
}

// A Target selects what to mutate in a file.
type Target struct {
	// Name is the import path of the file's package, a slash, and its base name. It is part of each mutant's ID.
	Name string
	// IncludesLines reports whether any line from first to last is selected. If it is nil, all are.
	IncludesLines func(first, last int) bool
	// EditedStrings holds the literals of the lines on which only strings changed. A line is not selected if they are all message text.
	EditedStrings map[int][]revision.Span
	// Reverts are the input of the revert operator. They are selected whatever their lines.
	Reverts []revision.Revert
}

func (t Target) includesLines(first, last int) bool {
	return t.IncludesLines == nil || t.IncludesLines(first, last)
}

// Find returns the mutants of file, ordered by position.
func (f *Finder) Find(file *load.File, target Target) []*mutant.Mutant {
	suppressions := slices.DeleteFunc(directive.Suppressions(file.Package.Fset, file.Syntax),
		func(s directive.Suppression) bool { return s.Rule != "mutate" })
	filter := f.getFilter(file)
	ids := idGenerator{fileName: target.Name, counts: map[string]int{}}
	var reverts []revision.Revert
	if f.isEnabled(mutant.Revert) {
		reverts = slices.Clone(target.Reverts)
		slices.SortStableFunc(reverts, func(a, b revision.Revert) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	}
	var mutants []*mutant.Mutant
	for declaration := range file.Cursor.Children() {
		node := declaration.Node()
		revertCount := sort.Search(len(reverts), func(i int) bool { return reverts[i].Span.Start >= file.Offset(node.End()) })
		if revertCount == 0 && !target.includesLines(file.Line(node.Pos()), file.Line(node.End())) {
			continue
		}
		s := newScanner(f, file, filter, declaration)
		declaration.Inspect(nil, s.visitNode)
		// Reverts come last, so that an edit that another operator makes has the same ID with and without a base.
		for _, revert := range reverts[:revertCount] {
			s.applyRevert(revert)
		}
		reverts = reverts[revertCount:]
		for _, m := range s.mutants {
			// Unselected mutants are counted too, so that an ID does not depend on the selection.
			m.DeclarationName = formatDeclarationName(file, m.Cursor)
			m.ID = ids.generateID(m)
			line := file.Line(m.Pos)
			if m.Operator != mutant.Revert && (!target.includesLines(line, line) || s.areMessages(target.EditedStrings[line])) {
				continue
			}
			if i := slices.IndexFunc(suppressions, func(s directive.Suppression) bool { return s.Covers(line) }); i >= 0 {
				m.IgnoreReason = suppressions[i].Reason()
			}
			m.IsDestructive = m.IsDestructive || f.DestructiveSlice.Contains(m.Cursor)
			mutants = append(mutants, m)
		}
	}
	slices.SortStableFunc(mutants, func(a, b *mutant.Mutant) int { return cmp.Compare(a.Pos, b.Pos) })
	return mutants
}

// areMessages reports whether there are literals, and each is part of a log line or an error's text.
func (s *scanner) areMessages(literals []revision.Span) bool {
	return len(literals) > 0 && syntax.All(literals, func(span revision.Span) bool {
		cursor, found := s.findNode(span)
		return found && s.filter.IsWithinMessage(cursor)
	})
}

// An idGenerator derives the IDs of one file's mutants from their content, not their position.
// Users store IDs, so the hashed format must not change.
type idGenerator struct {
	fileName string
	// counts distinguishes identical edits in one declaration.
	counts map[string]int
}

func (g idGenerator) generateID(m *mutant.Mutant) string {
	edit := strings.ReplaceAll(m.OriginalText()+"\x00"+m.DisplayText, "\r", "")
	key := fmt.Sprintf("%s\x00%s\x00%s\x00%s", g.fileName, m.DeclarationName, m.Operator, edit)
	g.counts[key]++
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, key, g.counts[key])))
}

// formatDeclarationName returns the name of the top-level function, method, variable or constant that contains cursor.
func formatDeclarationName(file *load.File, cursor inspector.Cursor) string {
	var name string
	for ancestor := range cursor.Enclosing((*ast.FuncDecl)(nil), (*ast.ValueSpec)(nil)) {
		switch declaration := ancestor.Node().(type) {
		case *ast.ValueSpec:
			name = declaration.Names[0].Name
		case *ast.FuncDecl:
			name = declaration.Name.Name
			if declaration.Recv != nil && len(declaration.Recv.List) > 0 {
				name = file.Text(declaration.Recv.List[0].Type) + "." + name
			}
		}
	}
	return name
}
