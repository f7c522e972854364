package routemap

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/rule"
)

var scoringAnalyzer = &analysis.Analyzer{
	Name:             "evalvetscoring",
	Doc:              "lists the judges, scores and aggregates of a package",
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, annotation.Analyzer, evalmodel.Analyzer},
	Run:              summarizeScoring,
	ResultType:       reflect.TypeFor[*scoring](),
	RunDespiteErrors: true,
}

// scoring lists what the eval rules found in one package, or in a project.
type scoring struct{ Judges, Scores, Aggregates, Gaps []item }

// An item is one row of the map.
type item struct {
	Position     rule.Position
	Name, Detail string
}

// scoreOriginPrefix precedes the name of the judge function in the Detail of a score.
const scoreOriginPrefix = "from "

type scoringCollector struct {
	scoring
	pass    *analysis.Pass
	index   *codeindex.Index
	model   *evalmodel.Model
	symbols *symbol.Table
}

func summarizeScoring(pass *analysis.Pass) (any, error) {
	c := &scoringCollector{pass: pass, index: codeindex.Of(pass), model: evalmodel.Of(pass), symbols: &annotation.Of(pass).Symbols}
	for _, call := range c.model.JudgeCalls() {
		c.addJudgeCall(call)
	}
	for _, aggregate := range c.model.Aggregates() {
		if function := aggregate.Update.Function.Outermost(); c.model.IsEvalCode(function) {
			detail := string(aggregate.Kind) + " of " + types.ExprString(aggregate.Score.Expr)
			c.add(&c.Aggregates, aggregate.Update.Target.Pos(), c.formatFunction(function), detail)
		}
	}
	if c.Judges == nil && c.Aggregates == nil && c.Gaps == nil {
		return (*scoring)(nil), nil
	}
	return &c.scoring, nil
}

// add appends an item, unless items has one with the same name and detail.
func (c *scoringCollector) add(items *[]item, pos token.Pos, name, detail string) {
	if !slices.ContainsFunc(*items, func(other item) bool { return other.Name == name && other.Detail == detail }) {
		*items = append(*items, item{rule.PositionOf(c.pass.Fset, pos), name, detail})
	}
}

func (c *scoringCollector) formatFunction(function *codeindex.Function) string {
	if function.Object == nil {
		return c.pass.Pkg.Name() + "." + function.Name
	}
	return c.symbols.Display(function.Object)
}

func (c *scoringCollector) addJudgeCall(call *codeindex.Call) {
	function, callee := call.Function.Outermost(), types.ExprString(call.Expr.Fun)
	name := c.formatFunction(function)
	switch {
	case call.Signature == nil:
		c.add(&c.Judges, call.Expr.Pos(), name, "calls "+callee)
		c.add(&c.Gaps, call.Expr.Pos(), name, "the package of "+callee+" did not load")
	case c.model.IsModelCall(call):
		c.add(&c.Judges, call.Expr.Pos(), name, "calls "+callee+c.formatModel(call))
	case !c.model.CallsModel(call.Callee):
		c.add(&c.Judges, call.Expr.Pos(), name, "calls "+callee)
		c.add(&c.Gaps, call.Expr.Pos(), name, "no model call is visible behind "+callee+", so its model and its reply are not checked here")
	}
	c.addScores(function)
}

func (c *scoringCollector) formatModel(call *codeindex.Call) string {
	var models []string
	for _, selector := range c.model.ModelSelectors(call) {
		if selector != call.Receiver() {
			models = append(models, types.ExprString(selector))
		}
	}
	if models == nil {
		return ""
	}
	return " (model: " + strings.Join(slices.Compact(models), ", ") + ")"
}

// addScores lists the score fields that function sets or returns, or its result if that is a plain score.
func (c *scoringCollector) addScores(function *codeindex.Function) {
	origin := scoreOriginPrefix + c.formatFunction(function)
	addField := func(record types.Type, field *types.Var, node ast.Node) {
		if evalmodel.IsMetricField(record, field) && c.symbols.Field(field).Owner != nil {
			c.add(&c.Scores, node.Pos(), c.symbols.Display(field), origin)
		}
	}
	for _, write := range function.Writes() {
		if write.Field != nil && c.model.FindRecordType(write) != nil {
			addField(c.model.FindRecordType(write), write.Field, write.Cursor.Node())
		}
	}
	switch result := evalmodel.ValueType(function.Signature); {
	case result == nil:
	case evalmodel.IsScalar(result) && c.model.ReturnsVerdict(function):
		c.add(&c.Scores, function.Body.Pos(), "the "+result.String()+" result", origin)
	default:
		for _, field := range evalmodel.ListFields(codec.Core(result)) {
			addField(result, field, function.Body)
		}
	}
}
