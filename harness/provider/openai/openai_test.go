package openai

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/harness/chat"
)

func TestOpenAIItselfGetsTheNewNameOfTheTokenLimit(t *testing.T) {
	for expected, limit := range map[string]*int{`{"model": "m", "max_completion_tokens": 9}`: new(9), `{"model": "m"}`: nil} {
		body, err := buildCompletionParams(chat.Request{Model: "m", MaxTokens: limit}, true).MarshalJSON()
		require.NoError(t, err)
		assert.JSONEq(t, expected, string(body))
	}
}

func TestOpenAIIsKnownByItsHost(t *testing.T) {
	for baseURL, expected := range map[string]bool{
		vendorURL: true, "https://API.OpenAI.com": true, "https://mine.openai.azure.com:443/openai/v1": true,
		"http://127.0.0.1/api.openai.com/v1": false, "://": false,
	} {
		assert.Equal(t, expected, isOpenAIHost(baseURL), baseURL)
	}
}
