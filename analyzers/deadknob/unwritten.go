package deadknob

import (
	"go/ast"
	"go/types"
	"reflect"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

// An unsetOutcome is a count or a score that a literal of an eval's result type does not set.
type unsetOutcome struct {
	Position       rule.Position
	Field          configtype.FieldID
	Name, TypeName string
}

// minOutcomeLiteralSize excludes the short literals of error paths.
const minOutcomeLiteralSize = 3

// listUnsetOutcomes returns the outcome fields that literal leaves at zero although it sets most others.
func (u *usage) listUnsetOutcomes(literal *ast.CompositeLit) []unsetOutcome {
	literalType := u.Info.TypeOf(literal)
	fields, typeName := codeindex.StructOf(literalType), codec.Name(literalType)
	if len(literal.Elts) < minOutcomeLiteralSize || 3*len(literal.Elts) < 2*fields.NumFields() || !isResultName(typeName) || !u.model.IsEvalDeclaration(typeName) {
		return nil
	}
	var unset []unsetOutcome
	for i := range fields.NumFields() {
		field := u.getField(literalType, i)
		basic, isBasic := field.Type().Underlying().(*types.Basic)
		if isBasic && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0 && !isOmittedIfZero(fields.Tag(i)) && len(u.WritesTo(field.Var)) == 0 && lexicon.OutcomeFieldWords.MatchesAnyWord(field.Name()) {
			unset = append(unset, unsetOutcome{u.getPosition(literal.Pos()), field.id, field.Name(), typeName})
		}
	}
	return unset
}

// isOmittedIfZero reports whether a field with this tag publishes no false zero.
func isOmittedIfZero(tag string) bool {
	return configkey.Lookup(reflect.StructTag(tag), configkey.FileTags()...).HasOption(configkey.OmitEmpty, configkey.OmitZero)
}

func isResultName(typeName string) bool { return lexicon.ResultTypeNouns.MatchesLastWord(typeName) }

// mayBeSet applies to a field that the project declares.
func (x *usageIndex) mayBeSet(id configtype.FieldID) bool {
	field := x.fields[id]
	return x.isWritten[id] || len(x.sourcesByTarget[id]) > 0 || field.IsColumn || x.mayBeUsedByMissingCode(field.Name)
}

// minSetFieldsPerUnset distinguishes a result that the project builds from one that it decodes and amends.
const minSetFieldsPerUnset = 3

// checkUnsetFields reports a field of an eval's result that nothing sets although the project fills most of
// its struct: a published metric, or an error that code reads in order to tell a failure of the eval from a failed case.
func (x *usageIndex) checkUnsetFields() {
	for i := range x.Structs {
		owner := &x.Structs[i]
		if !owner.IsEval || !isResultName(owner.Name) {
			continue
		}
		writtenCount, unwrittenCount := countFields(owner, x.mayBeSet)
		reportedCount := len(x.diagnostics)
		for _, field := range owner.Fields {
			if len(x.diagnostics) > reportedCount {
				break // the other fields likely have the same cause
			}
			// Users of a library may return such a result from their own scorers.
			isBuiltByProject := writtenCount >= minSetFieldsPerUnset*unwrittenCount && (owner.IsPrivate || x.hasCommand && field.IsTagged)
			if !isBuiltByProject || x.mayBeSet(field.ID) || field.IsExempt || x.isReported[field.ID] {
				continue
			}
			switch position := x.fields[field.ID].getPosition(); {
			case x.isRead[field.ID] && lexicon.FailureFieldNouns.MatchesLastWord(field.Name):
				x.report(position, copiesCheck, "nothing in the module sets %s.%s, so the code that reads it never sees such a failure", owner.Name, field.Name)
			case x.isEncoded[field.ID] && !x.isDecoded[field.ID] && field.IsNumberOrBool && !field.IsOmittedIfZero && isMetricName(field.Name):
				x.report(position, copiesCheck, "nothing in the module sets %s.%s, so this result never has that metric", owner.Name, field.Name)
			}
		}
	}
}

func isMetricName(name string) bool {
	words := lexicon.ParseName(name)
	return words.IsMetric() || words.Has(lexicon.GenericValueNouns) && !words.Has(lexicon.ResourceNouns) && !words.HasWord("total")
}

// checkUnsetOutcomes reports a count or a score that is published or read, and that no code sets.
func (x *usageIndex) checkUnsetOutcomes() {
	for _, unset := range x.UnsetOutcomes {
		field, isInProject := x.fields[unset.Field]
		if isInProject && !x.mayBeSet(unset.Field) && x.isUsed(unset.Field) && !field.IsExempt && !x.isReported[unset.Field] {
			x.isReported[unset.Field] = true
			x.report(unset.Position, copiesCheck, "nothing in the module sets %s.%s, so this result always reports it as zero", unset.TypeName, unset.Name)
		}
	}
}
