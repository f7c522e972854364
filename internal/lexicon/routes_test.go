package lexicon

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFindProvider(t *testing.T) {
	for name := range strings.FieldsSeq(`OpenAI Anthropic Gemini Bedrock VertexAI Ollama VLLM LiteLLM OpenRouter Mistral Mistralai Cohere Groq Grok XAI
		DeepSeek HuggingFace Perplexity Fireworks Cerebras LMStudio LlamaCpp Qwen DashScope Moonshot Zhipu Watsonx Copilot Codex`) {
		assert.Equal(t, strings.ToLower(name), FindProvider("new"+name+"Client"))
	}
	for name, expected := range map[string]string{"claude-3": "anthropic", "genai": "gemini", "GoogleAI": "gemini", "azure": "", "google": "", "coherent": ""} {
		assert.Equal(t, expected, FindProvider(name), name)
	}
}
