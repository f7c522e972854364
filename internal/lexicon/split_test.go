package lexicon

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplit(t *testing.T) {
	for name, expected := range map[string]string{
		"LLMJudgeModelID2":   "llm judge model id",
		"llm_judge-model.id": "llm judge model id",
		"LLM judge model ID": "llm judge model id",
		"GRADING_BASE_URL":   "grading base url",
		"agentURLs":          "agent urls",
		"URLsFor":            "urls for",
		"AUser":              "a user",
		"AUsB":               "aus b",
		"aB":                 "a b",
		"APIOk":              "api ok",
		"AIUse":              "ai use",
		"größeÜberİD":        "größe über id",
		"a\xffB":             "a b",
		"_":                  "",
	} {
		assert.Equal(t, expected, strings.Join(Split(name), " "), name)
	}
}

func TestTableMatchesWordsOfName(t *testing.T) {
	verbs := Table{"load", "read"}
	assert.True(t, verbs.MatchesAnyWord("mustLoadSuite"))
	assert.False(t, verbs.MatchesAnyWord("download"))
	assert.True(t, verbs.MatchesFirstWord("ReadSuite"))
	assert.False(t, verbs.MatchesFirstWord("mustRead"))
	assert.True(t, verbs.MatchesLastWord("mustRead"))
	assert.False(t, verbs.MatchesLastWord("ReadSuite"))
	assert.False(t, verbs.MatchesFirstWord("_") || verbs.MatchesLastWord("_"))
	assert.True(t, verbs.ContainsAll(Split("readLoad")))
	assert.False(t, verbs.ContainsAll(Split("readSuite")))
	assert.Equal(t, Table{"load", "read", "parse"}, verbs.With("parse"))
}
