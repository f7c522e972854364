package deadknob

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

func checkProject(project *rule.Project) ([]rule.Diagnostic, error) {
	summaries, err := rule.Summaries[summary](project, summaryAnalyzer)
	if err != nil {
		return nil, err
	}
	configTypes, err := configtype.Load(project)
	if err != nil {
		return nil, err
	}
	index := buildUsageIndex(project, summaries, configTypes)
	// One cause gets one finding, from the most specific check.
	index.checkConversions()
	index.checkOptions()
	index.checkKeys(configTypes)
	index.checkInputStructs()
	index.checkEvalInputs(configTypes)
	index.checkUnsetOutcomes()
	index.checkUnsetFields()
	index.checkFlags()
	index.checkTemperatures()
	return index.diagnostics, nil
}

func (x *usageIndex) report(position rule.Position, check, format string, args ...any) {
	x.diagnostics = append(x.diagnostics, rule.Diagnostic{Position: position, Check: check, Message: fmt.Sprintf(format, args...)})
}

// checkOptions reports the options, setters and flags whose field has no effect.
func (x *usageIndex) checkOptions() {
	var reportedFields []configtype.FieldID
	for _, option := range x.Options {
		if !x.isOptionDead(option) {
			continue
		}
		message := formatDeadOption(option.Label, option.FieldName)
		if use := x.describeInertUse(option.Field); use != "" {
			message = fmt.Sprintf("%s has no effect: it sets %s, which %s", option.Label, option.FieldName, use)
		}
		x.report(option.Position, selectUnreadCheck(optionsCheck, option.IsEval, option.Label, option.FieldName), "%s", message)
		reportedFields = append(reportedFields, option.Field)
	}
	// Several options may set one field, and each gets a finding.
	x.isReported.addAll(reportedFields)
}

func (x *usageIndex) isOptionDead(option optionSummary) bool {
	if option.FlagName != "" && x.flags.isFlagRead(option.FlagName) {
		return false
	}
	if !token.IsExported(option.FieldName) {
		// A setter or a constructor may store a value only so that a getter can return it.
		isSetting := option.IsEval || option.FlagName != "" || lexicon.OptionVerbs.MatchesFirstWord(option.Label) || lexicon.IsScoringSetting(option.FieldName)
		return isSetting && !x.isRead[option.Field] && !isDescriptive(option.FieldName)
	}
	if !x.isReportable(option.Field) || x.isForUserCode(x.fields[option.Field]) {
		return false
	}
	owner := x.fields[option.Field].owner
	// A library may build a request or the like for the user's code alone.
	return x.isConsumedByProject(owner) || !slices.Contains(x.Inputs.OfInterfaces, owner.ID) && (owner.IsPrivate || !lexicon.IsOutputName(owner.Name))
}

// isForUserCode reports whether a library passes the field to a factory or a plugin in the user's module.
func (x *usageIndex) isForUserCode(field declaredField) bool {
	return !field.owner.IsPrivate && (slices.Contains(x.Inputs.OfFactories, field.owner.ID) || field.IsOpaque && slices.Contains(x.Inputs.OfInterfaces, field.owner.ID))
}

// checkInputStructs reports the unread fields of the settings structs that exported functions take.
func (x *usageIndex) checkInputStructs() {
	for i := range x.Structs {
		owner := &x.Structs[i]
		if _, isInput := slices.BinarySearch(x.Inputs.OfFunctions, owner.ID); !isInput || !x.isConsumedByProject(owner) {
			continue
		}
		// Users expect the library to check an expectation, whichever evaluator runs.
		mayHaveOtherReader := slices.Contains(x.Inputs.OfInterfaces, owner.ID) && !lexicon.ExpectationNouns.MatchesLastWord(owner.Name)
		for _, field := range owner.Fields {
			// A library may validate a value for the code to which users pass it next.
			isValidatedInput := x.isValidated[field.ID] && !owner.IsPrivate && !owner.IsEval
			// A tagged field that the program computes is for a client, to which a framework may return the struct.
			isOutput := field.IsTagged && x.isComputed[field.ID] && !owner.IsEval && !lexicon.IsRouteName(field.Name)
			if !x.isReportable(field.ID) || isValidatedInput || isOutput || x.isRedundant(field) || x.isForUserCode(x.fields[field.ID]) {
				continue
			}
			label := "the option " + owner.Name + "." + field.Name
			// A field that no user can set is only dead code.
			isSettable := !owner.IsPrivate || field.IsTagged || x.isWritten[field.ID]
			check := selectUnreadCheck(optionsCheck, isSettable && (owner.IsEval || lexicon.NamesEval(field.Name)), field.Name, findExpectationNoun(owner.Name))
			// A library passes many values only for other implementations, but none should lose a model.
			isForOtherReader := mayHaveOtherReader && !owner.IsPrivate && !owner.IsEval && !lexicon.IsRouteName(field.Name)
			if writes := x.writesByField[field.ID]; len(writes) > 0 && !isForOtherReader {
				x.reportField(field.ID, check, label, writes[0].Position)
			} else if !mayHaveOtherReader {
				x.reportField(field.ID, check, label, x.fields[field.ID].getPosition())
			}
		}
	}
}

// isRedundant reports whether a field only repeats a setting that takes effect
// elsewhere, or that has its own finding. A dropped model or scoring setting is harmless
// only if its source is also copied to a field of the same name that is read.
func (x *usageIndex) isRedundant(field fieldSummary) bool {
	changesScores := x.fields[field.ID].owner.IsEval && lexicon.IsScoringSetting(field.Name)
	isHarmless := !lexicon.IsRouteName(field.Name) && lexicon.RoleOfName(field.Name) == lexicon.NoRole && !changesScores
	reachesReadField := func(copied copySummary) bool { return copied.ToName == field.Name && x.isRead[copied.To] }
	isCovered := func(source configtype.FieldID) bool {
		return x.isReported[source] || isHarmless && x.isUsed(source) || slices.ContainsFunc(x.copiesBySource[source], reachesReadField)
	}
	return slices.ContainsFunc(x.sourcesByTarget[field.ID], isCovered) ||
		isHarmless && slices.ContainsFunc(x.writesByField[field.ID], func(write writeSummary) bool { return write.IsShared })
}

// describeInertUse returns a predicate for a field that is used to no effect, or "" if it is not used at all.
func (x *usageIndex) describeInertUse(id configtype.FieldID) string {
	switch {
	case x.uncalledGetters[id] != "":
		return "is read only by " + x.uncalledGetters[id] + ", a method with no caller"
	case x.isValidated[id]:
		return "is validated and never used"
	case x.isEncoded[id]:
		return "is only written out, to a file or a log"
	case slices.ContainsFunc(x.copiesBySource[id], func(copied copySummary) bool { return !copied.IsSetting }):
		return "is only copied to fields that nothing reads"
	}
	return ""
}

// reportField reports an unread field at position or, if it is copied to another setting, at the copy.
func (x *usageIndex) reportField(id configtype.FieldID, check, label string, position rule.Position) {
	x.isReported[id] = true
	name, copies := x.fields[id].Name, x.copiesBySource[id]
	switch use := x.describeInertUse(id); {
	case slices.ContainsFunc(copies, func(copied copySummary) bool { return copied.To != id && x.isReported[copied.To] }):
	case use != "":
		x.report(position, check, "%s has no effect: %s %s", label, name, use)
	case len(copies) == 0:
		x.report(position, check, "%s has no effect: nothing in the module reads %s", label, name)
	case !x.isReported[copies[0].To]:
		x.isReported[copies[0].To] = true
		x.report(copies[0].Position, check, "%s", formatDeadOption(label, copies[0].ToName))
	}
}
