// Package rule defines a lint rule: a go/analysis pass that every driver runs,
// and passes over the whole project that only the evalvet command runs.
package rule

import (
	"go/parser"
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// A Category says what a finding puts at risk.
type Category string

const (
	// Integrity findings can make scores wrong.
	Integrity Category = "integrity"
	// Hygiene findings mislead readers or users, and leave scores as they are.
	Hygiene Category = "hygiene"
)

// A Rule is one kind of finding. Its name is that of its analyzer.
type Rule struct {
	// Analyzer reports what one package and the facts of its imports show.
	// Its Doc is the rule's documentation.
	Analyzer *analysis.Analyzer
	// ProjectPasses report what needs importing packages or files that are not Go.
	ProjectPasses []ProjectPass
	// Category applies to the findings whose check does not have its own.
	Category Category
	// Checks are the parts of the rule that users can disable separately. A
	// diagnostic names its check in [analysis.Diagnostic.Category] or [Diagnostic.Check].
	Checks []Check
}

// A Check is a separately selectable part of a rule. Its ID is "RULE/NAME".
type Check struct {
	Name string
	// Summary is a phrase that completes "reports ...".
	Summary string
	// Category overrides the rule's, if it is set.
	Category Category
}

// Name returns the name by which users enable, disable and ignore the rule.
func (r Rule) Name() string { return r.Analyzer.Name }

// Doc returns a rule's documentation, given the embedded source of its doc.go,
// so that one text serves go doc, evalvet explain and the manual. The package
// comment starts with "Package NAME reports".
func Doc(source string) string {
	file, err := parser.ParseFile(token.NewFileSet(), "doc.go", source, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		panic(err) // The file was compiled into this program.
	}
	return strings.TrimPrefix(file.Doc.Text(), "Package "+file.Name.Name+" ")
}
