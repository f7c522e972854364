package aliasfield

import (
	_ "embed"
	"fmt"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports the aliases among fields that no other package can write.
var Analyzer = &analysis.Analyzer{
	Name:             "aliasfield",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{summaryAnalyzer},
	Run:              run,
	RunDespiteErrors: true,
}

// Rule adds the aliases among exported fields.
var Rule = rule.Rule{
	Analyzer: Analyzer,
	Category: rule.Hygiene,
	Checks: []rule.Check{
		{Name: routesCheck, Category: rule.Integrity, Summary: "a route that is an alias of another"},
		{Name: fieldsCheck, Summary: "any other field that is an alias"},
	},
	ProjectPasses: []rule.ProjectPass{{Summaries: []*analysis.Analyzer{summaryAnalyzer}, Run: checkExportedAliases}},
}

const (
	routesCheck = "routes"
	fieldsCheck = "fields"
)

var summaryAnalyzer = &analysis.Analyzer{
	Name:             "evalvetaliases",
	Doc:              "finds the fields that a package only copies, and the exported ones that it writes",
	Requires:         []*analysis.Analyzer{source.Analyzer, codeindex.Analyzer, annotation.Analyzer},
	Run:              summarizePackage,
	ResultType:       reflect.TypeFor[*summary](),
	RunDespiteErrors: true,
}

type summary struct {
	// Candidates are aliases unless another package writes them or modifies their source.
	Candidates []candidate
	// Written and Modified are the sorted exported fields that the package writes at
	// all, and those that it writes after their value was constructed.
	Written, Modified []symbol.Key

	privateAliases []*fieldCopy
}

type candidate struct {
	Field, Source symbol.Key
	Diagnostic    rule.Diagnostic
}

func summarizePackage(pass *analysis.Pass) (any, error) {
	index, result := buildMutationIndex(pass), new(summary)
	symbols := &annotation.Of(pass).Symbols
	for field, mutations := range index.mutations {
		if !field.Exported() {
			continue
		}
		result.Written = append(result.Written, symbols.Key(field))
		if slices.ContainsFunc(mutations, func(m mutation) bool { return !index.isInitialization(m) }) {
			result.Modified = append(result.Modified, symbols.Key(field))
		}
	}
	slices.Sort(result.Written)
	slices.Sort(result.Modified)
	for _, write := range index.Writes() {
		alias := index.matchFieldCopy(write)
		if alias == nil || !alias.checkAlias() {
			continue
		}
		isInUnbuiltFile, err := source.InUnbuiltFiles(pass, alias.field.Name(), alias.source.Name())
		switch {
		case err != nil:
			return nil, err
		case isInUnbuiltFile:
		case alias.isPackagePrivate():
			result.privateAliases = append(result.privateAliases, alias)
		default:
			diagnostic := rule.Diagnostic{Position: rule.PositionOf(pass.Fset, alias.target.Pos()), Check: alias.selectCheck(), Message: alias.formatMessage()}
			result.Candidates = append(result.Candidates, candidate{symbols.Key(alias.field), symbols.Key(alias.source), diagnostic})
		}
	}
	return result, nil
}

func run(pass *analysis.Pass) (any, error) {
	for _, alias := range pass.ResultOf[summaryAnalyzer].(*summary).privateAliases {
		pass.Report(analysis.Diagnostic{Pos: alias.target.Pos(), End: alias.statement.End(), Category: alias.selectCheck(), Message: alias.formatMessage(), SuggestedFixes: alias.suggestFixes()})
	}
	return nil, nil
}

func (c *fieldCopy) formatMessage() string {
	return fmt.Sprintf("%s is an alias of %s: its only write copies that field, so read %[2]s instead or give %[1]s a value of its own",
		c.field.Name(), c.source.Name())
}

func checkExportedAliases(project *rule.Project) ([]rule.Diagnostic, error) {
	summaries, err := rule.Summaries[summary](project, summaryAnalyzer)
	if err != nil {
		return nil, err
	}
	var diagnostics []rule.Diagnostic
	for _, own := range summaries {
		for _, alias := range own.Value.Candidates {
			isInProject := slices.ContainsFunc(project.Packages, func(pkg *rule.Package) bool { return pkg.Path == alias.Field.Package() })
			isWrittenElsewhere := slices.ContainsFunc(summaries, func(other rule.Summary[summary]) bool {
				_, writesAlias := slices.BinarySearch(other.Value.Written, alias.Field)
				_, modifiesSource := slices.BinarySearch(other.Value.Modified, alias.Source)
				return other.Package != own.Package && (writesAlias || modifiesSource)
			})
			isUnresolved := project.UnresolvedNames[alias.Field.Name()] || project.UnresolvedNames[alias.Source.Name()]
			if isInProject && !isWrittenElsewhere && !isUnresolved {
				diagnostics = append(diagnostics, alias.Diagnostic)
			}
		}
	}
	return diagnostics, nil
}
