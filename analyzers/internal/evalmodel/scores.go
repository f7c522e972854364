package evalmodel

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// IsScoreField reports whether the name and type of field are those of a score or a verdict.
func IsScoreField(field *types.Var) bool {
	return hasBasicElements(field.Type()) && isScoreName(field.Name())
}

func isScoreName(name string) bool { return lexicon.ParseName(name).IsScore() }

func hasBasicElements(t types.Type) bool {
	if IsUnresolved(t) {
		return false
	}
	_, isBasic := codec.Core(t).Underlying().(*types.Basic)
	return isBasic
}

// ScoreFields returns the fields of t, or of its element type, that hold a score
// or a verdict according to their name or their key.
func ScoreFields(t types.Type) []*types.Var {
	fields := codeindex.StructOf(codec.Core(t))
	if fields == nil {
		return nil
	}
	var scores []*types.Var
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if IsScoreField(field) || hasBasicElements(field.Type()) && slices.ContainsFunc(configkey.ListKeys(reflect.StructTag(fields.Tag(i))), isScoreName) {
			scores = append(scores, field)
		}
	}
	return scores
}

// IsVerdictType reports whether the values of t are verdicts, by its name or its fields. t may be nil.
func IsVerdictType(t types.Type) bool {
	if t == nil || lexicon.IsSettingsName(codec.Name(t)) || types.IsInterface(codec.Core(t)) {
		return false
	}
	name := NameOfType(t)
	return name.EndsWith(lexicon.VerdictTypeNouns) || name.IsGrading() && name.EndsWith(lexicon.JudgeResultNouns) || len(ScoreFields(t)) > 0
}

// ReturnsVerdict reports whether the first result of the top-level function at or
// around declared is a score or a verdict.
func (m *Model) ReturnsVerdict(declared *codeindex.Function) bool {
	return declared != nil && m.functions[declared.Outermost()].returnsVerdict()
}

func (f *function) returnsVerdict() bool {
	value := ValueType(f.Signature)
	if !IsScalar(value) {
		return IsVerdictType(value)
	}
	name := lexicon.ParseName(f.Name)
	if name.StartsWith(lexicon.ControlPredicateVerbs) {
		return false
	}
	if name.IsEvaluation() || name.IsScore() || isScoreName(f.Signature.Results().At(0).Name()) || HasBasicInfo(value, types.IsFloat) {
		return true
	}
	return HasBasicInfo(value, types.IsBoolean) && (name.Has(lexicon.ParseVerbs) || isLabelPredicate(name) || TakesContext(f.Signature) && (f.hasOrigin || f.isInEvalPackage() && slices.ContainsFunc(f.calls, f.IsModelCall)))
}

// isLabelPredicate recognizes a name such as isYes. Predicates such as isValid have too many other uses.
func isLabelPredicate(name lexicon.Name) bool {
	return len(name) == 2 && name.EndsWith(lexicon.AffirmativeWords)
}

// isReplyType reports whether a judge could reply with a value of type t.
func isReplyType(t types.Type) bool {
	if IsUnresolved(t) || IsText(t) || hasBasicElements(t) || IsVerdictType(t) {
		return true
	}
	name := NameOfType(t)
	return len(name) == 0 && !types.IsInterface(t) || name.EndsWith(lexicon.ReplyTypeNouns)
}

// IsScoreTarget reports whether expr names a variable, a field or a literal's key that holds a score.
func (m *Model) IsScoreTarget(expr ast.Expr) bool {
	name := NameOf(expr)
	if name.IsScore() || name.IsMetric() && HasBasicInfo(m.info.TypeOf(expr), types.IsNumeric) || len(m.scoreContainers) > 0 && m.scoreContainers[m.ResolveContainer(expr)] {
		return true
	}
	// In a type named Score, the number is usually named Value.
	selector, ok := expr.(*ast.SelectorExpr)
	return ok && selector.Sel.Name == "Value" && IsVerdictType(m.info.TypeOf(selector.X))
}

// IsScoreCounter reports whether expr counts passes: by its name, or as the numerator of a score.
func (m *Model) IsScoreCounter(expr ast.Expr) bool {
	variable := m.index.VariableOf(expr)
	return NameOf(expr).Has(lexicon.ScoreCounterWords) || variable != nil && slices.ContainsFunc(m.index.UsesOf(variable), func(use inspector.Cursor) bool {
		if conversion, ok := use.Parent().Node().(*ast.CallExpr); ok && m.info.Types[conversion.Fun].IsType() {
			use = use.Parent()
		}
		quotient, ok := use.Parent().Node().(*ast.BinaryExpr)
		return ok && quotient.Op == token.QUO && use.Node() == quotient.X && m.BecomesScore(use.Parent())
	})
}

// findScoreContainers finds the fields and elements that hold a score whatever their
// name, because they are assigned a number or a bool that a judge gave.
func (m *Model) findScoreContainers(functions []*function) {
	m.scoreContainers = map[*types.Var]bool{}
	for _, f := range functions {
		if !f.handlesVerdict() {
			continue
		}
		for _, write := range f.Writes() {
			if write.Kind != codeindex.Assign || write.Variable != nil || !IsScalar(m.info.TypeOf(write.Value)) {
				continue
			}
			container, variable := m.ResolveContainer(write.Target), m.index.VariableOf(write.Value)
			if container != nil && !lexicon.MetadataNouns.MatchesAnyWord(container.Name()) &&
				(m.IsParsedValue(write.Value) && HasBasicInfo(m.info.TypeOf(write.Value), types.IsNumeric) || variable != nil && m.isVerdictVariable(variable)) {
				m.scoreContainers[container] = true
			}
		}
	}
}

// HoldsScore reports whether variable is a number that is computed from a judge's reply and becomes a score.
func (m *Model) HoldsScore(variable *types.Var) bool {
	isFromReply := m.replies.parsed[variable] || slices.ContainsFunc(m.index.WritesTo(variable), func(write *codeindex.Write) bool {
		call := m.index.CallOf(write.Value)
		return call != nil && call.CalleePackage() == "slices" && m.UsesReply(call.Expr)
	})
	return isFromReply && HasBasicInfo(variable.Type(), types.IsNumeric) && !lexicon.MetadataNouns.MatchesAnyWord(variable.Name()) && m.variableBecomesScore(variable, 1)
}

// BecomesScore reports whether the value of the expression at cursor is stored or
// returned as a score, or is the condition of a branch that sets or returns one.
func (m *Model) BecomesScore(cursor inspector.Cursor) bool {
	return m.becomesScore(cursor, maxAliasDepth)
}

// maxAliasDepth limits how many local variables a value is followed through.
const maxAliasDepth = 3

func (m *Model) becomesScore(cursor inspector.Cursor, depth int) bool {
	parent := cursor.Parent()
	switch node := parent.Node().(type) {
	case *ast.ParenExpr, *ast.UnaryExpr, *ast.StarExpr, *ast.CompositeLit:
		return m.becomesScore(parent, depth)
	case *ast.BinaryExpr:
		// A comparison with an expected value grades the operand, so the operand is not the grade.
		isComparison := node.Op == token.EQL || node.Op == token.NEQ || node.Op == token.SUB
		return (!isComparison || m.info.Types[node.X].Value != nil || m.info.Types[node.Y].Value != nil) && m.becomesScore(parent, depth)
	case *ast.CallExpr:
		isUnary := len(node.Args) == 1 || m.info.Types[node.Fun].IsBuiltin() || NameOf(node).Has(lexicon.ClampVerbs)
		return isUnary && m.becomesScore(parent, depth)
	case *ast.KeyValueExpr:
		literal := parent.Parent().Node().(*ast.CompositeLit)
		return m.IsScoreTarget(node.Key) || goast.LastName(node.Key) == "Value" && IsVerdictType(m.info.TypeOf(literal))
	case *ast.ReturnStmt:
		return m.ReturnsVerdict(m.index.EnclosingFunction(parent)) && (cursor.ParentEdgeIndex() == 0 || IsScalar(m.info.TypeOf(cursor.Node().(ast.Expr))))
	case *ast.AssignStmt, *ast.ValueSpec:
		kind, i := cursor.ParentEdge()
		if kind != edge.AssignStmt_Rhs && kind != edge.ValueSpec_Values {
			return false
		}
		targets, _ := goast.SplitAssignment(node)
		return i < len(targets) && (m.IsScoreTarget(targets[i]) || m.variableBecomesScore(m.index.VariableOf(targets[i]), depth))
	case *ast.IfStmt, *ast.CaseClause, *ast.SwitchStmt:
		return m.setsScore(parent)
	}
	return false
}

func (m *Model) variableBecomesScore(variable *types.Var, depth int) bool {
	return variable != nil && depth > 0 &&
		slices.ContainsFunc(m.index.UsesOf(variable), func(use inspector.Cursor) bool { return m.becomesScore(use, depth-1) })
}

// setsScore reports whether the code at root assigns a score, or returns a verdict with no error.
func (m *Model) setsScore(root inspector.Cursor) bool {
	if slices.ContainsFunc(m.index.WritesIn(root), func(write *codeindex.Write) bool {
		return m.IsScoreTarget(write.Target) || write.Kind == codeindex.Update && NameOf(write.Target).Has(lexicon.ScoreCounterWords)
	}) {
		return true
	}
	for cursor := range root.Preorder((*ast.ReturnStmt)(nil)) {
		results := cursor.Node().(*ast.ReturnStmt).Results
		if len(results) == 1 && m.index.CallOf(results[0]) != nil && m.passesContext(m.index.CallOf(results[0])) {
			continue // another request decides
		}
		if len(results) > 0 && !IsErrorValue(m.info, results[len(results)-1]) && m.ReturnsVerdict(m.index.EnclosingFunction(cursor)) {
			return true
		}
	}
	return false
}

// hasGradeShape reports whether t or one of its fields, such as a list of verdicts, is a verdict or a grade record.
func hasGradeShape(t types.Type) bool {
	isGrade := func(t types.Type) bool { return isStrictVerdictType(t) || isGradeRecord(t) }
	return !IsUnresolved(t) && (isGrade(t) || slices.ContainsFunc(ListFields(codec.Core(t)), func(field *types.Var) bool { return isGrade(field.Type()) }))
}

// isGradeRecord reports whether t has the shape of a grade whatever its names: a metric,
// or a number or a bool beside a rationale.
func isGradeRecord(t types.Type) bool {
	if IsUnresolved(t) {
		return false
	}
	fields := ListFields(codec.Core(t))
	hasRationale := slices.ContainsFunc(fields, IsRationaleField)
	return slices.ContainsFunc(fields, func(field *types.Var) bool {
		name := lexicon.ParseName(field.Name())
		return IsScalar(codec.Core(field.Type())) && !name.Has(lexicon.MetadataNouns) && (hasRationale || name.IsMetric())
	})
}

// IsRationaleField reports whether field holds a judge's explanation.
func IsRationaleField(field *types.Var) bool {
	return lexicon.RationaleNouns.MatchesAnyWord(field.Name())
}
