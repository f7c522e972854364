package modelname_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evalvet/evalvet/harness/internal/modelname"
)

func TestNamesOfOneModelAreEqual(t *testing.T) {
	for _, names := range []string{
		"gpt-4o GPT-4o-2024-08-06 openai/gpt-4o azure/gpt-4o-20240806 gpt-4o-0806 openrouter/openai/gpt-4o:nitro",
		"claude-sonnet-4-5 claude-sonnet-4.5 claude-sonnet-4-5-20250929 claude-sonnet-4-5@20250929 claude-sonnet-4-5[1m] anthropic/claude-4.5-sonnet-20250929 " +
			"global.anthropic.claude-sonnet-4-5-20250929-v1:0 arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0:200k",
		"claude-3-5-sonnet-latest claude-3-5-sonnet-v2@20241022 anthropic.claude-3-5-sonnet-20241022-v2:0",
		"claude-opus-4-6 us.anthropic.claude-opus-4-6-v1",
		"claude-sonnet-4-0 claude-sonnet-4-20250514",
		"gemini-2.0-flash models/gemini-2.0-flash-001",
		"llama3.1:8b meta-llama/Llama-3.1-8B us.meta.llama3-1-8b-v1:0",
		"mistral-large-latest mistral-large-2411",
		"qwen3 qwen3:latest",
	} {
		for a := range strings.FieldsSeq(names) {
			for b := range strings.FieldsSeq(names) {
				assert.True(t, modelname.Equal(a, b), "%s and %s", a, b)
			}
		}
	}
}

func TestNamesOfDifferentModelsDiffer(t *testing.T) {
	names := strings.Fields("gpt-4 gpt-4.1 gpt-4o-mini gpt-4o-2024-05-13 gpt-4o-2024-08-06 gpt-5 gpt-5.1 o1 o3 claude-sonnet-4 claude-sonnet-4-5 claude-sonnet-5-4 claude-opus-4-5 " +
		"deepseek-v2 deepseek-v3 deepseek-v3.1 llama:8b llama:70b gemini-1.5-pro-001 gemini-1.5-pro-002 ft:gpt-4:acme::a1 model-1 model-2 模型甲 模型乙")
	for i, a := range names {
		for _, b := range names[:i] {
			assert.False(t, modelname.Equal(a, b) || modelname.Equal(b, a), "%s and %s", a, b)
		}
	}
	assert.False(t, modelname.Equal("", ""))
}
