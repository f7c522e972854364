// Package taint traces routes from their sources to the judges and simulated
// users that receive them.
//
// The analysis runs backwards from each sink, on syntax and types, and only as far
// as that sink requires: building SSA for every package would cost more than the
// rest of a run. It is field-sensitive: a query is about an access path within a
// value, so two values of one struct type stay distinct. It is context-sensitive: a
// function's summary is in terms of its parameters, so two calls of one helper stay
// distinct. The summaries of exported functions are facts.
package taint

import (
	"go/token"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/source"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/rule"
)

// Analyzer returns the package's [*Result], which is nil if the package can contain no sink.
var Analyzer = &analysis.Analyzer{
	Name:             "evalvettaint",
	Doc:              "traces routes to their consumers",
	Requires:         []*analysis.Analyzer{source.Analyzer, codeindex.Analyzer, annotation.Analyzer, evalmodel.Analyzer},
	RunDespiteErrors: true,
	Run:              run,
	FactTypes:        []analysis.Fact{new(summaryFact)},
	ResultType:       reflect.TypeFor[*Result](),
}

// A Result describes the routes of one package. encoding/gob can store it.
type Result struct {
	Sources, Consumers []Node
	Flows              []Flow
	FieldUses          []FieldUse
	UnboundConsumers   []UnboundConsumer
	// DeclaredSinks are the package's consumer directives that apply to a route.
	DeclaredSinks []DeclaredSink
	// ReachedSinks are the declared sinks, of any package, to which this package transfers a value.
	ReachedSinks []symbol.Key
	// Untraced are the inferred consumers at which tracing exceeded its budget.
	Untraced      []Node
	Proposals     []Proposal
	ConsumerCalls []ConsumerCall
}

// A Node is a source or a consumer of routes.
type Node struct {
	// Role is "subject", "evaluation", or the name of a consumer.
	Role string
	Name string
	// Inferred is set if no directive declares the role.
	Inferred bool
	Position rule.Position
}

// A SourceKind classifies the route that a consumer receives, in increasing order of severity.
type SourceKind uint8

// The kinds of source.
const (
	Evaluation SourceKind = iota + 1
	Unknown
	Unset
	Subject
)

// A DeclaredSink is a function, a field or a variable that has a consumer directive.
type DeclaredSink struct {
	Node
	Key symbol.Key
	// IsTestedAPI is set if other modules can import the sink, and the package's tests use it.
	// Its callers may then all be outside the project.
	IsTestedAPI bool
}

// EvaluationRoute is the [Flow.Consumer] of a write to a variable or a field that has
// the evaluation directive, and whose name has no role.
const EvaluationRoute = "evaluation route"

// A Flow is a route that reaches a consumer.
type Flow struct {
	Consumer string
	Source   SourceKind
	// Inferred is set if no directive declares the consumer.
	Inferred bool
	// Path lists the names from the source to the consumer.
	Path     []string
	Position rule.Position
	pos      token.Pos
}

// IsViolation reports whether the route is not an evaluation route.
func (f Flow) IsViolation() bool { return f.Source > Evaluation }

// Pos returns the position of the flow. It is invalid in a decoded summary.
func (f Flow) Pos() token.Pos { return f.pos }

// A FieldUse records that a consumer receives the value of a field.
type FieldUse struct {
	Field    symbol.Key
	Consumer string
	Inferred bool
}

// An UnboundConsumer is a consumer directive on a function that has no route parameter.
type UnboundConsumer struct {
	Function, Consumer string
	Pos                token.Pos
}

// Of returns the result, for an analyzer that requires [Analyzer].
func Of(pass *analysis.Pass) *Result { return pass.ResultOf[Analyzer].(*Result) }

// run analyzes a package that can see directives twice, once without them. The
// violations of both analyses are reported, so no directive can hide one.
func run(pass *analysis.Pass) (any, error) {
	if len(source.Of(pass).Code) == 0 {
		return (*Result)(nil), nil
	}
	fact := &summaryFact{}
	result, findings := analyzePackage(newTracer(pass, new(annotation.Annotations), importSummaries(pass, false)), &fact.WithoutDirectives)
	if annotations := annotation.Of(pass); annotations.HasDirectives() {
		fact.WithDirectives = &exportedSummaries{}
		inferredFindings := findings
		result, findings = analyzePackage(newTracer(pass, annotations, importSummaries(pass, true)), fact.WithDirectives)
		findings = append(findings, inferredFindings...)
	}
	pass.ExportPackageFact(fact)
	if result != nil {
		result.Flows = deduplicateFindings(findings)
	}
	return result, nil
}

// analyzePackage fills exported. The result has no flows yet, and is nil if the package can contain no sink.
func analyzePackage(t *tracer, exported *exportedSummaries) (*Result, []*finding) {
	files := source.Of(t.pass).Code
	mayContainSink := t.annotations.HasDirectives() || len(t.imports.sinks) > 0 || evalmodel.Of(t.pass).JudgeCalls() != nil || t.names.mentionsEvaluator(files)
	if !mayContainSink {
		*exported = t.summarizePackage(nil)
		return nil, nil
	}
	t.indexPackage(files)
	c := newChecker(t)
	c.collectNodes()
	c.checkSinks()
	c.collectProposals()
	*exported = t.summarizePackage(c.exportedSinks)
	return c.result, c.findings
}
