package receivers

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFindClaimedConsumers(t *testing.T) {
	for text, expected := range map[string]string{
		"evalRoute serves the judge and the simulator.":                       "judge simulator",
		"Judges and simulated users call it.":                                 "judge simulator",
		"The route for grading and for the simulated-user turns":              "judge simulator",
		"Shared by the judge/simulator pair and the `summarizer`.":            "judge simulator summarizer",
		"The judge's and the simulator's route.":                              "judge simulator",
		"Not only the judge but also the simulator uses it.":                  "judge simulator",
		"The judge and simulator use it so that scores do not drift.":         "judge simulator",
		"The judge and the simulator use it, never the agent.":                "judge simulator",
		"It is used by the simulator and must not be nil.":                    "simulator",
		"The simulator calls it even if the agent does not.":                  "simulator",
		"The judge and the simulator use their own route, this one.":          "",
		"The judge and the simulator use this instead of the agent's route.":  "judge simulator",
		"evalRoute is a separate route for the judge and the simulator.":      "judge simulator",
		"The judge and simulator get it regardless of the agent's own route.": "judge simulator",
		"Used by the judge, e.g. for rubrics, not by the simulator.":          "judge",
		"The judge calls it. The simulator does not.":                         "judge",
		"The judge calls it; the simulator doesn’t.":                          "judge",
		"The judge calls it, but the simulator has its own route.":            "judge",
		"The judge calls it and the simulator does not.":                      "judge",
		"Unlike the simulator, the judge calls it.":                           "judge",
		"The judge (not the simulator) calls it.":                             "judge",
		"It goes to the judge rather than the simulator.":                     "judge",
		"The judge calls it, while the simulator uses agentRoute.":            "judge",
		"The judge calls it and must not stop.":                               "judge",
		"The judge calls it (never the simulator).":                           "judge",
		"The simulator has no just claim to it.":                              "",
		"The judge is the evalModel's user.":                                  "judge",
		"The simulator no longer uses it.":                                    "",
		"The simulator uses a separate route.":                                "",
		"It is never given to the judge, the simulator or the summarizer.":    "",
		"Neither the judge nor the simulator uses it.":                        "",
		"Set judge_model or --judge-model, as in [this](judge.md).":           "",
		"| judge | yes |\n| simulator | no |":                                 "judge",
	} {
		var claimed []string
		for _, sentence := range splitSentences(text) {
			claimed = append(claimed, findClaimedConsumers(sentence, []string{"judge", "simulator", "summarizer"}, topic{"evalRoute", true})...)
		}
		assert.Equal(t, expected, strings.Join(claimed, " "), text)
	}
}

func TestNegationScope(t *testing.T) {
	for text, expected := range map[string]string{
		"The judge calls it (never the simulator)":                  "judge",
		"The judge calls it (see the simulator)":                    "judge",
		"Nobody (the judge or the simulator) goes without it":       "judge simulator",
		"It is not for the runner (the judge)":                      "",
		"The runner (not the judge) and the simulator call it":      "simulator",
		"If the judge fails, the simulator calls it":                "simulator",
		"The judge calls it, which the simulator cannot":            "judge",
		"The judge which cannot call it":                            "",
		"The judge calls the pool and not the simulator":            "judge",
		"The judge calls it, nothing of the simulator does":         "judge",
		"The judge calls it, no simulator does":                     "judge",
		"The judge calls it, Never the simulator":                   "judge",
		"The judge, not only the simulator, cannot call it":         "",
		"Not just the judge calls it":                               "judge",
		"The judge calls this and the simulator cannot":             "judge",
		"The judge calls the route AND the simulator cannot":        "judge",
		"The judge calls IT and the simulator cannot":               "judge",
		"It serves the judge and IS never empty":                    "judge",
		"The judge and the simulator cannot":                        "",
		"The judge does not":                                        "",
		"The judge calls it — the simulator cannot":                 "judge",
		"The judge calls it – the simulator cannot":                 "judge",
		"The judge calls it yet the simulator cannot":               "judge",
		"The judge calls it without the simulator":                  "judge",
		"The judge calls it; the judge retries":                     "judge",
		"The judge uses it to grade the agent's answers":            "judge",
		"The judge calls otherRoute":                                "",
		"The judge calls cfg.evalRoute, as it once called oldRoute": "judge",
		"The judge calls the model's endpoint":                      "judge",
		"The judge reads maxTokens":                                 "judge",
		"The judge grades with it":                                  "judge",
		"The reward models call it":                                 "reward-model",
		"The reward is for another":                                 "",
	} {
		assert.Equal(t, expected, strings.Join(findClaimedConsumers(text, []string{"judge", "simulator", "reward-model"}, topic{"evalRoute", true}), " "), text)
	}
}

func TestEvaluatorActionIsNotAClaim(t *testing.T) {
	for _, test := range []struct {
		field   topic
		text    string
		isClaim bool
	}{
		{topic{"route", true}, "The judge Grades its answers", false},
		{topic{"judgeRoute", true}, "The judge grades with it", true},
		{topic{"route", true}, "The judge scores with it", true},
		{topic{"route", false}, "The judge scores it", false},
		{topic{"agentRoute", true}, "The judge scores it", false},
		{topic{"agentRoute", false}, "The judge calls it", true},
	} {
		assert.Equal(t, test.isClaim, findClaimedConsumers(test.text, []string{"judge"}, test.field) != nil, "%v: %s", test.field, test.text)
	}
}

func TestClauseOpeners(t *testing.T) {
	for opener := range strings.FieldsSeq("unlike except while whereas though although if when unless because since instead rather but so even whose regardless whatever") {
		assert.Equal(t, []string{"judge"}, findClaimedConsumers("The judge calls it "+opener+" nobody cannot", []string{"judge"}, topic{"evalRoute", true}), opener)
	}
	for verb := range strings.FieldsSeq("must may cannot does defaults") {
		assert.Equal(t, []string{"judge"}, findClaimedConsumers("It serves the judge and "+verb+" not", []string{"judge"}, topic{"evalRoute", true}), verb)
	}
	assert.Empty(t, findClaimedConsumers("The judge has it or not", []string{"judge"}, topic{"evalRoute", true}))
	assert.Equal(t, []string{"factChecker", "critics"}, findClaimedConsumers("FactChecker and one critic call it", []string{"factChecker", "critics"}, topic{"evalRoute", true}))
}

func TestSplitSentencesReturnsOffsets(t *testing.T) {
	assert.Equal(t, map[int]string{2: "One", 8: "Two, e.g. three"}, maps.Collect(splitSentences("\n One.  Two, e.g. three. ")))
}
