package bakeddefault

import (
	_ "embed"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/rule"
)

//go:embed doc.go
var doc string

// Analyzer reports defaults that are saved as if users had chosen them.
var Analyzer = &analysis.Analyzer{
	Name:             "bakeddefault",
	Doc:              rule.Doc(doc),
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, codec.Analyzer, evalmodel.Analyzer},
	FactTypes:        []analysis.Fact{new(defaultsFact)},
	Run:              run,
	RunDespiteErrors: true,
}

// Rule needs no view of the whole project.
var Rule = rule.Rule{
	Analyzer: Analyzer,
	Category: rule.Hygiene,
	Checks: []rule.Check{
		{Name: evalsCheck, Category: rule.Integrity, Summary: "a default that is saved in the settings of an eval, a judge or a simulator"},
		{Name: settingsCheck, Summary: "a default that is saved in any other settings"},
	},
}

// The names of the rule's checks.
const (
	evalsCheck    = "evals"
	settingsCheck = "settings"
)

type checker struct {
	pass  *analysis.Pass
	index *codeindex.Index
	facts map[*types.Func]*defaultsFact
	// encodeCalls are keyed by the top-level function that contains them.
	encodeCalls map[*codeindex.Function][]codec.Call
	reported    map[token.Pos]bool
}

func run(pass *analysis.Pass) (any, error) {
	c := &checker{
		pass: pass, index: codeindex.Of(pass), facts: map[*types.Func]*defaultsFact{},
		encodeCalls: map[*codeindex.Function][]codec.Call{}, reported: map[token.Pos]bool{},
	}
	for _, call := range codec.Of(pass).Encodes {
		if function := call.Function.Outermost(); function != nil {
			c.encodeCalls[function] = append(c.encodeCalls[function], call)
		}
	}
	for _, function := range c.index.Functions() {
		if function.Object == nil {
			continue
		}
		if function.Object.Exported() {
			if fact := c.getFact(function.Object); fact.ReturnsDefault || len(fact.Fields) > 0 {
				pass.ExportObjectFact(function.Object, fact)
			}
		}
		if path := c.findSavePath(function); path != nil {
			path.checkFunction(function)
		}
	}
	return nil, nil
}
