package deadknob

import (
	"slices"

	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

// The names of the rule's checks.
const (
	evalsCheck       = "evals"
	optionsCheck     = "options"
	keysCheck        = "keys"
	copiesCheck      = "copies"
	temperatureCheck = "temperature"
)

var checks = []rule.Check{
	{Name: evalsCheck, Category: rule.Integrity, Summary: "a setting that changes an eval's scores, or a result, that is lost in any of the ways below"},
	{Name: optionsCheck, Summary: "any other option, flag or parameter that has no effect"},
	{Name: keysCheck, Summary: "any other config key that has no effect"},
	{Name: copiesCheck, Summary: "any other conversion that omits a field, or a field of a result that nothing sets"},
	{Name: temperatureCheck, Summary: "a temperature of 0 outside eval code that is not sent"},
}

// selectCheck returns check, or evalsCheck if the finding is in eval code and one of the
// setting's names says that it decides what is run or how that is graded.
func selectCheck(check string, isEval bool, names ...string) string {
	if isEval && slices.ContainsFunc(names, lexicon.AffectsScores) {
		return evalsCheck
	}
	return check
}

// selectUnreadCheck is selectCheck for a setting that nothing reads. A timeout, a prompt or a provider is often set
// in another way too, and an expected property such as expected_files is often an annotation, so those keep check.
func selectUnreadCheck(check string, isEval bool, names ...string) string {
	isScoring := func(name string) bool {
		words := lexicon.Split(name)
		isExpectedProperty := len(words) > 1 && words[0] == "expected" && !lexicon.ExpectedAnswerNouns.MatchesLastWord(name)
		return lexicon.IsScoringSetting(name) && !isExpectedProperty
	}
	return selectCheck(check, isEval && slices.ContainsFunc(names, isScoring), names...)
}

// findExpectationNoun returns the last word of typeName if every field of such a type is a check, and otherwise "".
func findExpectationNoun(typeName string) string {
	if noun := lexicon.LastWord(typeName); lexicon.ExpectationNouns.Contains(noun) {
		return noun
	}
	return ""
}
