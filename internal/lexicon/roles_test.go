package lexicon

import (
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRoleOfName(t *testing.T) {
	for expected, names := range map[Role]string{
		Judge: `judge judges judging grader graders grading llmjudge JUDGE LLMJudgeModelID2 GRADING_BASE_URL
			autorater AgentGrader gradeModel modelForJudge`,
		Simulator: "simulator simulators usersim simuser simulatedUser userSimulation user-sim.provider",
		Subject:   "agent agents subject subjects sut modelUnderTest agentURLs",
		NoRole:    "grade gradePrompt underLoad simulation user autoRater upgradeModel judgedModel cosineSim UserAgent",
	} {
		for name := range strings.FieldsSeq(names) {
			assert.Equal(t, expected, RoleOfName(name), name)
		}
	}
	assert.Equal(t, "none subject", NoRole.String()+" "+Subject.String())
}

func TestMayNameEvaluatorAcceptsEveryEvaluatorWord(t *testing.T) {
	for _, word := range slices.Concat(judgeWords, simulatorWords, simulationWords, Table{"grade"}) {
		assert.True(t, MayNameEvaluator(word), word)
		assert.True(t, MayNameEvaluator(strings.ToUpper(word)), word)
	}
	for _, name := range []string{"agent", "sum", "ud"} {
		assert.False(t, MayNameEvaluator(name), name)
	}
}

func TestIsRouteName(t *testing.T) {
	for name := range strings.FieldsSeq(`models route routes providers backend endpoint deployment gateway llm client apikey baseurl
		apiURL endpointURI apiKey apiBase modelOfJudge modelIDs modelName modelNames modelRef modelARN modelSlug modelStr modelFlag
		modelEnv modelOverride modelConfig modelCfg modelSpec forModel GRADING_BASE_URL modelUnderTest user-sim.provider`) {
		assert.True(t, IsRouteName(name), name)
	}
	for name := range strings.FieldsSeq("url key docsURL cacheKey name promptForModel judgeModelOutput agentURLs AgentGrader") {
		assert.False(t, IsRouteName(name), name)
	}
}

func TestTypeNameClasses(t *testing.T) {
	type classes struct{ isSettings, isUserFile, isRecord bool }
	for name, expected := range map[string]classes{
		"RunConfig":      {isSettings: true, isUserFile: true},
		"ConfigResponse": {isRecord: true},
		"Suite":          {isUserFile: true},
		"Row":            {isRecord: true},
		"Judge":          {},
	} {
		assert.Equal(t, expected, classes{IsSettingsName(name), IsUserFileName(name), IsRecordName(name)}, name)
	}
}

func TestRoleOfTypeFallsBackToPackageName(t *testing.T) {
	newNamed := func(pkg, name string) types.Type {
		return types.NewNamed(types.NewTypeName(0, types.NewPackage(pkg, pkg), name, nil), types.Typ[types.Int], nil)
	}
	newAlias := func(target types.Type) types.Type {
		return types.NewAlias(types.NewTypeName(0, nil, "Alias", nil), target)
	}
	assert.Equal(t, Judge, RoleOfType(newNamed("judge", "Config")))
	assert.Equal(t, Subject, RoleOfType(newNamed("judge", "Agent")))
	assert.Equal(t, NoRole, RoleOfType(newNamed("agent", "Config")))
	assert.Equal(t, Simulator, RoleOfType(newAlias(types.NewPointer(newAlias(newNamed("app", "Simulator"))))))
	assert.Equal(t, NoRole, RoleOfType(types.Universe.Lookup("error").Type()))
}
