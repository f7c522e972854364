package taint

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/internal/lexicon"
)

func TestParseName(t *testing.T) {
	model := nameClass{isRoute: true, noun: "model"}
	for name, expected := range map[string]nameClass{
		"model":                 model,
		"llm":                   model,
		"getEffectiveModelID":   model,
		"resolvedAIModelName":   model,
		"baseModelFlag":         model,
		"modelConfig":           model,
		"modelCfgRef":           model,
		"settingsModelSpec":     model,
		"targetModel":           model,
		"chatProvider":          {isRoute: true, noun: "provider"},
		"apiKey":                {isRoute: true, noun: "key"},
		"embeddingModel":        {isRoute: true},
		"mainEmbeddingModel":    {isRoute: true},
		"judgeModel":            {role: lexicon.Judge, isRoute: true, noun: "model"},
		"simulatedUserEndpoint": {role: lexicon.Simulator, isRoute: true, noun: "endpoint"},
		"userSimRoute":          {role: lexicon.Simulator, isRoute: true, noun: "route"},
		"modelUnderTest":        {role: lexicon.Subject, isRoute: true, noun: "model"},
		"candidateModel":        {role: lexicon.Subject, isRoute: true},
		"candidateJudgeModel":   {role: lexicon.Judge, isRoute: true},
		"bestCandidateModel":    {isRoute: true},
		"candidateAnswer":       {},
		"judge":                 {role: lexicon.Judge, isRoleOnly: true},
		"agentConfig":           {role: lexicon.Subject, isRoleOnly: true},
		"judgeName":             {role: lexicon.Judge},
		"judgePrompt":           {role: lexicon.Judge},
		"config":                {},
		"mainPrompt":            {},
	} {
		assert.Equal(t, expected, parseName(name), name)
	}
}
