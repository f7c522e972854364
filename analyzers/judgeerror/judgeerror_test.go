package judgeerror_test

import (
	"testing"

	"github.com/evalvet/evalvet/analyzers/judgeerror"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestTypicalEvalCode(t *testing.T) {
	ruletest.Packages(t, "evals", "plain").Check(judgeerror.Rule)
}

func TestErrorOrigins(t *testing.T) {
	ruletest.Archive(t, "origins").Check(judgeerror.Rule)
}

func TestFailureEffects(t *testing.T) {
	ruletest.Archive(t, "effects").Check(judgeerror.Rule)
}

func TestErrorPaths(t *testing.T) {
	ruletest.Archive(t, "paths").Check(judgeerror.Rule)
}

func TestRepliesWithoutVerdict(t *testing.T) {
	ruletest.Archive(t, "replies").Check(judgeerror.Rule)
}

func TestSelectors(t *testing.T) {
	ruletest.Archive(t, "selectors").Check(judgeerror.Rule)
}

func TestControlFlowAfterFailure(t *testing.T) {
	ruletest.Archive(t, "control_flow").Check(judgeerror.Rule)
}

func TestJudgeCalls(t *testing.T) {
	ruletest.Archive(t, "judge_calls").Check(judgeerror.Rule)
}

func TestFallbackParsers(t *testing.T) {
	ruletest.Archive(t, "fallback_parsers").Check(judgeerror.Rule)
}

func TestIntentionalAndImpossibleFailures(t *testing.T) {
	ruletest.Archive(t, "intent").Check(judgeerror.Rule)
}

func TestUnknownLabelsCountsAndRanges(t *testing.T) {
	ruletest.Archive(t, "defaults").Check(judgeerror.Rule)
}

func TestStreamsErrorListsAndToolCalls(t *testing.T) {
	ruletest.Archive(t, "dropped").Check(judgeerror.Rule)
}

func TestVisibleFailuresAndExplainedDefaults(t *testing.T) {
	ruletest.Archive(t, "visible").Check(judgeerror.Rule)
}

func TestUnresolvedSDK(t *testing.T) {
	ruletest.Archive(t, "unresolved").WithLoadErrors().Check(judgeerror.Rule)
}

func TestProductCodeIsNotChecked(t *testing.T) {
	ruletest.Archive(t, "purpose").Check(judgeerror.Rule)
}

func TestOpaqueJudgesAndInBandFailures(t *testing.T) {
	ruletest.Archive(t, "opaque_judges").Check(judgeerror.Rule)
}

func TestPresetScores(t *testing.T) {
	ruletest.Archive(t, "presets").Check(judgeerror.Rule)
}

func TestConstantScoresAndOwnedVerdicts(t *testing.T) {
	ruletest.Archive(t, "evidence").Check(judgeerror.Rule)
}

func TestCountersExitCodesAndContracts(t *testing.T) {
	ruletest.Archive(t, "contracts").Check(judgeerror.Rule)
}

func TestJudgesWithoutJudgeNames(t *testing.T) {
	ruletest.Archive(t, "recognition").Check(judgeerror.Rule)
}

func TestItemsWithoutVerdict(t *testing.T) {
	ruletest.Archive(t, "items").Check(judgeerror.Rule)
}

func TestAbsentKeys(t *testing.T) {
	ruletest.Archive(t, "absent").Check(judgeerror.Rule)
}

func TestSingleLabels(t *testing.T) {
	ruletest.Archive(t, "single_labels").Check(judgeerror.Rule)
}

func TestLookAlikes(t *testing.T) {
	ruletest.Archive(t, "lookalikes").Check(judgeerror.Rule)
}

func TestIndirectNumbers(t *testing.T) {
	ruletest.Archive(t, "numbers").Check(judgeerror.Rule)
}
