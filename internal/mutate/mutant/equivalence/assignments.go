package equivalence

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/internal/mutate/mutant/internal/syntax"
)

// deriveAssignmentConstraints returns the constraints that statement establishes,
// if it is a declaration or an assignment. writes is its write set.
func (p *Prover) deriveAssignmentConstraints(statement ast.Node, writes writeSet) pathCondition {
	switch node := statement.(type) {
	case *ast.DeclStmt:
		return p.deriveZeroValueConstraints(node.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		target, value := p.buildTargetTerm(node.Lhs[0]), ast.Unparen(node.Rhs[0])
		// Another assignment or a call in the statement may change what a selector denotes.
		isTargetStable := syntax.Is[*ast.Ident](node.Lhs[0]) || len(node.Lhs) == 1 && !writes.hasCalls
		switch {
		case !isTargetStable || node.Tok != token.ASSIGN && node.Tok != token.DEFINE:
		case len(node.Lhs) == 1 && target != nil:
			return p.deriveValueConstraints(target, value, writes).and(p.deriveResultConstraints(node.Lhs, value))
		case len(node.Rhs) == 1 && syntax.Is[*ast.CallExpr](value):
			return p.deriveResultConstraints(node.Lhs, value)
		case len(node.Lhs) == 2 && len(node.Rhs) == 1 && syntax.Is[*ast.Ident](node.Lhs[1]):
			return p.deriveCommaOKConstraints(target, p.buildTargetTerm(node.Lhs[1]), value, writes)
		}
	}
	return unconstrained()
}

func (p *Prover) deriveZeroValueConstraints(declaration *ast.GenDecl) pathCondition {
	constraints := unconstrained()
	for _, spec := range declaration.Specs {
		spec, ok := spec.(*ast.ValueSpec)
		if !ok || spec.Values != nil {
			continue
		}
		for _, name := range spec.Names {
			if x := p.buildTargetTerm(name); x != nil {
				constraints = constraints.and(constrain(x, equal, newZeroTerm(x.valueType))).and(p.deriveOmittedFieldConstraints(x, x.valueType, nil))
			}
		}
	}
	return constraints
}

// deriveCommaOKConstraints models "target, flag = value" for a map lookup, a type assertion or
// a receive: target is zero if flag is false. target is nil if it is blank.
func (p *Prover) deriveCommaOKConstraints(target, flag *term, value ast.Expr, writes writeSet) pathCondition {
	pair, ok := p.file.Info().TypeOf(value).(*types.Tuple)
	if !ok || flag == nil || types.IsInterface(flag.valueType) {
		return unconstrained()
	}
	found, notFound := constrain(flag, equal, newBoolTerm(true)), constrain(flag, equal, newBoolTerm(false))
	if target != nil && types.Identical(pair.At(0).Type(), target.valueType) {
		notFound = notFound.and(constrain(target, equal, newZeroTerm(target.valueType)))
	}
	return found.and(p.deriveFoundConstraints(value).invalidate(writes)).or(notFound)
}

// deriveFoundConstraints returns what a successful lookup or type assertion, value, implies about its operand.
func (p *Prover) deriveFoundConstraints(value ast.Expr) pathCondition {
	switch node := ast.Unparen(value).(type) {
	case *ast.IndexExpr:
		return constrain(p.buildTerm(node.X).length(), greater, newIntTerm(0))
	case *ast.TypeAssertExpr:
		return constrain(p.buildTerm(node.X), unequal, newZeroTerm(p.file.TypeOf(node.X))).and(p.deriveFoundConstraints(node.X))
	}
	return unconstrained()
}

// buildTargetTerm returns the term for the left side of an assignment or a declaration, or nil.
func (p *Prover) buildTargetTerm(target ast.Expr) *term {
	switch node := ast.Unparen(target).(type) {
	case *ast.IndexExpr:
		return nil // a store into a map adds the key, whatever the value
	case *ast.Ident:
		if variable, ok := p.file.Info().ObjectOf(node).(*types.Var); ok && node.Name != "_" {
			return p.buildVariableTerm(variable)
		}
		return nil
	}
	return p.buildTerm(target)
}

// extremumRelations holds how the result of a built-in function compares with each of its arguments.
var extremumRelations = map[string]relation{"min": less | equal | unordered, "max": greater | equal | unordered}

// deriveValueConstraints returns the constraints on target after it is assigned value.
func (p *Prover) deriveValueConstraints(target *term, value ast.Expr, writes writeSet) pathCondition {
	if t := p.file.TypeOf(value); t == nil || !types.Identical(target.valueType, t) && !p.file.IsNil(value) {
		return unconstrained()
	}
	if address, ok := value.(*ast.UnaryExpr); ok && address.Op == token.AND && syntax.Is[*ast.CompositeLit](address.X) {
		value = address.X
	}
	switch value := value.(type) {
	case *ast.CompositeLit:
		if len(value.Elts) == 0 && target.length() != nil {
			return constrain(target.length(), equal, newIntTerm(0))
		}
		return p.deriveOmittedFieldConstraints(target, p.file.TypeOf(value), value.Elts)
	case *ast.CallExpr:
		makesCollection := p.file.BuiltinName(value) == "make" && target.length() != nil
		if makesCollection && (syntax.Is[*types.Map](target.valueType.Underlying()) || p.file.EqualsInt(value.Args[1], 0)) {
			return constrain(target.length(), equal, newIntTerm(0))
		}
		if bound, isExtremum := extremumRelations[p.file.BuiltinName(value)]; isExtremum {
			constraints := unconstrained()
			for _, argument := range value.Args {
				if operand := p.buildTerm(argument); operand != nil && !writes.invalidates(operand) {
					constraints = constraints.and(constrain(target, bound, operand))
				}
			}
			return constraints
		}
	}
	if source := p.buildConvertedTerm(value, target.valueType); source != nil && !writes.invalidates(source) {
		return constrain(target, equal, source)
	}
	return unconstrained()
}

// deriveOmittedFieldConstraints returns that each field of target that elements omit is zero.
func (p *Prover) deriveOmittedFieldConstraints(target *term, literalType types.Type, elements []ast.Expr) pathCondition {
	constraints := unconstrained()
	structType, ok := literalType.Underlying().(*types.Struct)
	if !ok {
		return constraints
	}
	isIndirect := syntax.Is[*types.Pointer](target.valueType.Underlying())
	for i := range min(structType.NumFields(), maxConstraints) {
		field := structType.Field(i)
		isSet := slices.ContainsFunc(elements, func(element ast.Expr) bool {
			pair, isKeyed := element.(*ast.KeyValueExpr)
			return !isKeyed || p.file.Text(pair.Key) == field.Name()
		})
		if !isSet {
			constraints = constraints.and(constrain(target.selectField(field, []int{i}, isIndirect), equal, newZeroTerm(field.Type())))
		}
	}
	return constraints
}
