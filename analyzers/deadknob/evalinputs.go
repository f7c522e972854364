package deadknob

import (
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// checkEvalInputs reports the scoring settings and the checks that an eval's own types declare and never apply,
// whether users fill them in Go or in a file that is not known as a config. Writing them out does not apply them.
func (x *usageIndex) checkEvalInputs(configTypes *configtype.Index) {
	isOtherRoot := func(root configtype.Root) bool { return !root.IsConfig && !root.IsForeign }
	isKey := collectKeyFields(configTypes.ListSections(slices.DeleteFunc(slices.Clone(configTypes.Roots), isOtherRoot)))
	for i := range x.Structs {
		owner := &x.Structs[i]
		isCheckList := lexicon.ExpectationNouns.MatchesLastWord(owner.Name)
		isSpec := lexicon.IsUserFileName(owner.Name) || lexicon.EvalSpecNouns.MatchesLastWord(owner.Name) || slices.ContainsFunc(owner.Fields, x.listsGraders)
		if !owner.IsEval || !isCheckList && !isSpec {
			continue
		}
		readCount, unreadCount := countFields(owner, func(id configtype.FieldID) bool { return x.isRead[id] })
		// A library's users read the rest of a case in their own scorers.
		isForScorer := !owner.IsPrivate && !isCheckList && slices.Contains(x.Inputs.Exposed, owner.ID)
		// Only the project can apply a setting that it passes to no interface, however few of its siblings it reads.
		isOwnSettings := lexicon.IsSettingsName(owner.Name) && !slices.Contains(x.Inputs.OfInterfaces, owner.ID)
		if readCount == 0 || readCount < unreadCount && !isOwnSettings || isForScorer || slices.ContainsFunc(owner.Fields, func(field fieldSummary) bool { return field.IsOutcome }) {
			continue
		}
		for _, field := range owner.Fields {
			id := field.ID
			isSettable := x.isDecoded[id] || x.isWritten[id] || !owner.IsPrivate
			if x.isRead[id] || x.isReported[id] || isKey[id] || field.IsExempt || !isSettable || x.isRedundant(field) || x.isForUserCode(x.fields[id]) {
				continue
			}
			// What the program computes and writes out is a record, and a model's name there may be only a label.
			isRecorded := x.isEncoded[id] && (x.isComputed[id] || x.isPatched[id] || lexicon.IsRouteName(field.Name) && lexicon.RoleOfName(field.Name) == lexicon.NoRole)
			switch setting := "the setting " + owner.Name + "." + field.Name; {
			case isRecorded:
			case lexicon.IsScoringSetting(field.Name) || isCheckList && field.IsNumberOrBool:
				x.reportField(id, evalsCheck, setting, x.fields[id].getPosition())
			case x.isWritten[id] && !x.isEncoded[id] && lexicon.IsRunSetting(field.Name):
				x.reportField(id, optionsCheck, setting, x.fields[id].getPosition())
			}
		}
	}
}

// listsGraders reports whether users name the graders of a case in field, which makes its struct a specification whatever its name.
func (x *usageIndex) listsGraders(field fieldSummary) bool {
	return x.isDecoded[field.ID] && lexicon.GraderListNouns.MatchesLastWord(field.Name)
}

func collectKeyFields(sections []configtype.Section) fieldSet {
	fields := fieldSet{}
	for _, section := range sections {
		for _, key := range section.Keys {
			fields[key.Field.ID] = true
		}
	}
	return fields
}
