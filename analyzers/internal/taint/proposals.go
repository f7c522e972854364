package taint

import (
	"go/ast"
	"go/types"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

// A Proposal is a directive that would declare an inferred role.
type Proposal struct {
	rule.Proposal
	Key  symbol.Key
	Kind directive.Kind
}

// A ConsumerCall is a use of a function that may be proposed as a consumer.
type ConsumerCall struct {
	Function symbol.Key
	// Field is the field that is passed as the model. It is empty for any other
	// argument, which a consumer directive would report as unknown.
	Field symbol.Key
}

// collectProposals proposes directives only for strings that select a model. A directive on
// a client would make its type a route type, with effects far from the directive.
func (c *checker) collectProposals() {
	for cursor := range c.code.Root().Preorder((*ast.StructType)(nil)) {
		fields := cursor.Node().(*ast.StructType).Fields
		previousLine := c.getPosition(fields.Opening).Line
		for i, field := range fields.List {
			// A directive applies to every name on the line below it.
			line := c.getPosition(field.Pos()).Line
			isAlone := len(field.Names) == 1 && line > previousLine && (i+1 == len(fields.List) || c.getPosition(fields.List[i+1].Pos()).Line > line)
			if isAlone {
				c.proposeSource(field)
			}
			previousLine = c.getPosition(field.End()).Line
		}
	}
	for _, f := range c.functions {
		if index := c.findConsumerCandidate(f.Object); index >= 0 {
			role, parameter := c.names.inferParameterRole(f.Object, index), f.Signature.Params().At(index)
			c.addProposal(f.Object, f.Decl, directive.Consumer, " "+role.String()+" "+parameter.Name())
			if c.functionValues[f.key] {
				c.result.ConsumerCalls = append(c.result.ConsumerCalls, ConsumerCall{Function: f.key})
			}
		}
	}
	for _, staticCall := range c.calls {
		if index := c.findConsumerCandidate(staticCall.callee); index >= 0 && index < len(staticCall.arguments) {
			use := ConsumerCall{Function: c.symbols.Key(staticCall.callee)}
			if field := c.code.FieldOf(staticCall.arguments[index]); field != nil {
				use.Field = c.symbols.Key(field)
			}
			c.result.ConsumerCalls = append(c.result.ConsumerCalls, use)
		}
	}
}

func (c *checker) proposeSource(declaration *ast.Field) {
	field, ok := c.info.Defs[declaration.Names[0]].(*types.Var)
	if !ok || !c.isModelString(field) || c.symbols.Field(field).Owner == nil || c.isRecordField(field) || c.hasDeclaredRole(field) {
		return
	}
	switch class := c.names.classifyObject(field); {
	case c.names.inferVariableRole(field).IsEvaluator():
		c.addProposal(field, declaration, directive.Evaluation, "")
	case class.role == lexicon.Subject, c.names.hasEvaluatorSibling(field):
		c.addProposal(field, declaration, directive.Subject, "")
	}
}

func (c *checker) isModelString(variable *types.Var) bool {
	return variable.Type() == types.Typ[types.String] && c.names.classifyObject(variable).noun == "model"
}

// findConsumerCandidate returns the index of the parameter through which an unannotated
// constructor takes an evaluator's model, or -1. object may be nil.
func (c *checker) findConsumerCandidate(object *types.Func) int {
	if object == nil || object.Signature().Recv() != nil || !isConstructor(object) || c.hasDeclaredRole(object) {
		return -1
	}
	for i, parameter := range listParameters(object.Signature()) {
		if c.isModelString(parameter) && c.names.inferParameterRole(object, i).IsEvaluator() {
			return i
		}
	}
	return -1
}

func (c *checker) addProposal(object types.Object, declaration ast.Node, kind directive.Kind, arguments string) {
	proposal := rule.Proposal{Position: c.getPosition(declaration.Pos()), Directive: directive.Prefix + string(kind) + arguments}
	c.result.Proposals = append(c.result.Proposals, Proposal{proposal, c.symbols.Key(object), kind})
}
