package deadknob_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/analyzers/deadknob"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestUnexportedOptions(t *testing.T) {
	ruletest.Packages(t, "options").Check(deadknob.Rule)
}

func TestOptionsAndReads(t *testing.T) {
	ruletest.Archive(t, "options").Check(deadknob.Rule)
}

func TestUnreadKeys(t *testing.T) {
	ruletest.Archive(t, "keys").Check(deadknob.Rule)
}

func TestOptionStructsAndTheirCopies(t *testing.T) {
	ruletest.Archive(t, "structs").Check(deadknob.Rule)
}

func TestLessCommonWaysToSetCopyAndRead(t *testing.T) {
	ruletest.Archive(t, "reads").Check(deadknob.Rule)
}

func TestExemptSettings(t *testing.T) {
	ruletest.Archive(t, "exempt").Check(deadknob.Rule)
}

func TestUsesWithNoEffect(t *testing.T) {
	ruletest.Archive(t, "inert").Check(deadknob.Rule)
}

func TestEncodedKeys(t *testing.T) {
	ruletest.Archive(t, "encoded").Check(deadknob.Rule)
}

func TestOnlySettingsThatAffectScoresAreInEvalsCheck(t *testing.T) {
	diagnostics := ruletest.Archive(t, "categories").RunRule(deadknob.Rule)
	assert.Len(t, diagnostics, 9)
	for _, diagnostic := range diagnostics {
		assert.Equal(t, strings.Contains(diagnostic.Message, "Scored"), diagnostic.Check == "evals", diagnostic.Message)
	}
}

func TestInputsOfUserCode(t *testing.T) {
	ruletest.Archive(t, "library").Check(deadknob.Rule)
}

func TestFlagsAndBoundKeys(t *testing.T) {
	ruletest.Archive(t, "flags").Check(deadknob.Rule)
}

func TestLostResultsAndParameters(t *testing.T) {
	ruletest.Archive(t, "results").Check(deadknob.Rule)
}

func TestZeroTemperature(t *testing.T) {
	ruletest.Archive(t, "temperature").Check(deadknob.Rule)
}

func TestPartialLoad(t *testing.T) {
	ruletest.Archive(t, "partial").WithLoadErrors().Check(deadknob.Rule)
	ruletest.Archive(t, "broken").WithLoadErrors().Check(deadknob.Rule)
}

func TestOnlyEvalCodeIsInEvalsCheck(t *testing.T) {
	for _, diagnostic := range ruletest.Archive(t, "inert").RunRule(deadknob.Rule) {
		assert.Equal(t, strings.HasPrefix(diagnostic.Position.File, "app/eval/"), diagnostic.Check == "evals", diagnostic.Message)
	}
}

func TestDataIsNotSetting(t *testing.T) {
	ruletest.Archive(t, "data").Check(deadknob.Rule)
}

func TestDatasetKeys(t *testing.T) {
	ruletest.Archive(t, "datasets").Check(deadknob.Rule)
}

func TestEvalInputs(t *testing.T) {
	ruletest.Archive(t, "evalinputs").Check(deadknob.Rule)
}

func TestKeysInScriptsPromptsAndDocs(t *testing.T) {
	ruletest.Archive(t, "mentions").Check(deadknob.Rule)
}

func TestLimitsAndSparselyReadSettings(t *testing.T) {
	ruletest.Archive(t, "limits").Check(deadknob.Rule)
}
