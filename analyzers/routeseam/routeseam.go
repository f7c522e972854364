package routeseam

import (
	"cmp"
	_ "embed"
	"fmt"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports the problems of a package's seams and of its registries.
var Analyzer = &analysis.Analyzer{
	Name:     "routeseam",
	Doc:      rule.Doc(doc),
	Requires: []*analysis.Analyzer{Finder},
	Run: func(pass *analysis.Pass) (any, error) {
		if seams := pass.ResultOf[Finder].(*Seams); seams != nil {
			for _, diagnostic := range seams.diagnostics {
				diagnostic.Category = cmp.Or(diagnostic.Category, routeSetCheck)
				pass.Report(diagnostic)
			}
		}
		return nil, nil
	},
}

// Rule is routeseam.
var Rule = rule.Rule{Analyzer: Analyzer, Category: rule.Integrity, Checks: []rule.Check{
	{Name: routeSetCheck, Summary: "a seam on a declared set of routes that is untested or omits a route"},
	{Name: evalCheck, Summary: "an unsafe dispatch on a provider's name in eval code"},
	{Name: providerCheck, Summary: "an unsafe dispatch on a provider's name elsewhere, where it changes no score", Category: rule.Hygiene},
}}

// The names of the checks.
const (
	routeSetCheck = "routeset"
	evalCheck     = "eval"
	providerCheck = "provider"
)

// Finder returns the package's [*Seams], or nil if it has none. It reports nothing.
var Finder = &analysis.Analyzer{
	Name:       "evalvetseams",
	Doc:        "finds the functions that dispatch on a route",
	Requires:   []*analysis.Analyzer{source.Analyzer, codeindex.Analyzer, annotation.Analyzer, evalmodel.Analyzer},
	Run:        findSeams,
	FactTypes:  []analysis.Fact{new(seamsFact), new(validationFact)},
	ResultType: reflect.TypeFor[*Seams](),
}

// Seams lists the route sets and the seams of one package. encoding/gob can store it.
type Seams struct {
	RouteSets []RouteSet
	Seams     []Seam

	diagnostics []analysis.Diagnostic
}

// A RouteSet is a type that has the evalvet:route directive.
type RouteSet struct {
	Name     string
	Members  []string
	Position rule.Position
}

// A Seam is a function that dispatches on a route.
type Seam struct {
	Name string
	// RouteSet is the name of the route type. It is empty for a dispatch on provider names.
	RouteSet   string
	Registered bool
	Position   rule.Position
}

// seamsFact lists a package's seams for its external tests, which some drivers analyze separately.
type seamsFact struct{ Names []string }

func (*seamsFact) AFact()         {}
func (*seamsFact) String() string { return "seams" }

func findSeams(pass *analysis.Pass) (any, error) {
	c := newChecker(pass)
	c.exportValidationFact()
	var seamNames []string
	for _, f := range c.functions {
		c.checkRouteDispatch(f)
		c.checkProviderDispatch(f)
		if f.isSeam() {
			seamNames = append(seamNames, f.name)
		}
	}
	result := &Seams{diagnostics: c.checkLookupTables()}
	if len(seamNames) > 0 {
		pass.ExportPackageFact(&seamsFact{seamNames})
	}

	testedPackage := pass.Pkg
	if imported := findPackageUnderTest(pass); imported != nil {
		var fact seamsFact
		pass.ImportPackageFact(imported, &fact)
		testedPackage, seamNames = imported, fact.Names
	}
	registries, err := loadRegistries(pass.Fset, source.Of(pass), testedPackage, seamNames)
	if err != nil {
		return nil, err
	}
	result.diagnostics = append(result.diagnostics, registries.diagnostics...)

	for _, f := range c.functions {
		result.addFunction(pass, f, registries)
	}
	for _, object := range c.annotations.Declared {
		if set := c.annotations.Object(object).RouteSet; set != nil {
			result.RouteSets = append(result.RouteSets, RouteSet{set.Name, listMemberNames(set.Members), rule.PositionOf(pass.Fset, object.Pos())})
		}
	}
	if len(result.RouteSets)+len(result.Seams)+len(result.diagnostics) == 0 {
		return (*Seams)(nil), nil
	}
	return result, nil
}

// findPackageUnderTest returns the package that an external test package tests, or nil for any other package.
func findPackageUnderTest(pass *analysis.Pass) *types.Package {
	path, isExternalTest := strings.CutSuffix(pass.Pkg.Path(), "_test")
	if !isExternalTest || len(source.Of(pass).Code) > 0 {
		return nil
	}
	imports := pass.Pkg.Imports()
	if i := slices.IndexFunc(imports, func(imported *types.Package) bool { return imported.Path() == path }); i >= 0 {
		return imports[i]
	}
	return nil
}

// addFunction lists f if it is a seam, and combines all its problems in one diagnostic.
func (s *Seams) addFunction(pass *analysis.Pass, f *function, registries *registrySet) {
	seam := Seam{Name: pass.Pkg.Name() + "." + f.name, Registered: registries.isListed[f.name], Position: rule.PositionOf(pass.Fset, f.ident.Pos())}
	diagnostic := analysis.Diagnostic{Pos: f.ident.Pos(), End: f.ident.End()}
	problems := f.problems
	if f.routeSet != nil {
		seam.RouteSet = f.routeSet.Name
	}
	if f.routeSet != nil && !seam.Registered {
		problems = append([]string{fmt.Sprintf("dispatches on %s but %s", f.routeSet.Name, registries.formatAdvice(f))}, problems...)
		diagnostic.SuggestedFixes = registries.suggestFixes(pass.Fset, f)
	}
	if f.isSeam() {
		s.Seams = append(s.Seams, seam)
	}
	if len(problems) > 0 {
		if f.routeSet == nil {
			diagnostic.Category = providerCheck
			if evalmodel.Of(pass).IsEvalDeclaration(filepath.Base(seam.Position.File), f.name) {
				diagnostic.Category = evalCheck
			}
		}
		diagnostic.Message = f.name + " " + strings.Join(problems, "; it also ")
		s.diagnostics = append(s.diagnostics, diagnostic)
	}
}
