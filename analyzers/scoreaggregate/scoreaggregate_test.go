package scoreaggregate_test

import (
	"testing"

	"github.com/evalvet/evalvet/analyzers/scoreaggregate"
	"github.com/evalvet/evalvet/internal/rule"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestMeansAndPassRates(t *testing.T) {
	ruletest.Archive(t, "aggregates").Check(rule.Rule{Analyzer: scoreaggregate.Analyzer})
}

func TestNilScoresAndEmptyLists(t *testing.T) {
	ruletest.Archive(t, "unscored").Check(scoreaggregate.Rule)
}

func TestErrorPathInAnotherPackage(t *testing.T) {
	ruletest.Archive(t, "packages").WithLoadErrors().Check(scoreaggregate.Rule)
}

func TestIndirectAccumulations(t *testing.T) {
	ruletest.Archive(t, "forms").Check(scoreaggregate.Rule)
}

func TestFailuresWithNoErrorField(t *testing.T) {
	ruletest.Archive(t, "unmarked").Check(scoreaggregate.Rule)
}

func TestErrorsCountedElsewhere(t *testing.T) {
	ruletest.Archive(t, "counted").Check(scoreaggregate.Rule)
}

func TestPredicatesTalliesAndPartialHandling(t *testing.T) {
	ruletest.Archive(t, "tallies").Check(scoreaggregate.Rule)
}

func TestLoopAndBranchVariants(t *testing.T) {
	ruletest.Archive(t, "variants").Check(scoreaggregate.Rule)
}

func TestIndirectErrorsAndVerdicts(t *testing.T) {
	ruletest.Archive(t, "indirect").Check(scoreaggregate.Rule)
}

func TestCountersAsDivisors(t *testing.T) {
	ruletest.Archive(t, "counters").Check(scoreaggregate.Rule)
}
