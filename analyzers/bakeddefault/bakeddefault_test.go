package bakeddefault_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/analyzers/bakeddefault"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestSavedDefaults(t *testing.T) {
	ruletest.Packages(t, "saved").Check(bakeddefault.Rule)
}

func TestDefaultIdiomsAndSavePaths(t *testing.T) {
	ruletest.Archive(t, "paths").Check(bakeddefault.Rule)
}

func TestGenericTypesNamedMapsAndParentheses(t *testing.T) {
	ruletest.Archive(t, "shapes").Check(bakeddefault.Rule)
}

func TestOnlyEvalSettingsAreInEvalsCheck(t *testing.T) {
	checksByLine := map[int]string{}
	for _, diagnostic := range ruletest.Archive(t, "categories").RunRule(bakeddefault.Rule) {
		checksByLine[diagnostic.Position.Line] = diagnostic.Check
	}
	assert.Equal(t, map[int]string{11: "settings", 12: "evals", 19: "evals"}, checksByLine)
}
