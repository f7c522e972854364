// Package openai calls Chat Completions or the Responses API, at OpenAI, at Azure
// or at a compatible server such as LiteLLM, vLLM, Ollama or llama.cpp.
package openai

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/openai/openai-go/v4/option"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/provider/internal/wire"
)

const vendorURL = "https://api.openai.com/v1"

// Dial is a [chat.Dialer]. The SDK's services, unlike its NewClient, read no
// OPENAI_ variable.
func Dial(_ context.Context, endpoint chat.Endpoint) (chat.Client, error) {
	baseURL, query, _ := strings.Cut(cmp.Or(endpoint.BaseURL, vendorURL), "?")
	queryValues, err := url.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	options := []option.RequestOption{option.WithBaseURL(baseURL), option.WithMaxRetries(0)}

	// The transport sends the key. Given the key, the SDK would reject an http:// URL
	// or, on loopback, bypass the transport with its limits and its redirect policy.
	client := wire.NewTransport(endpoint)
	setKeyHeader := func(name, prefix string) {
		if endpoint.APIKey != "" && client.Header.Get(name) == "" {
			client.Header.Set(name, prefix+endpoint.APIKey)
		}
	}
	setKeyHeader("Authorization", "Bearer ")
	if version := queryValues.Get("api-version"); version != "" {
		options = append(options, option.WithQuery("api-version", version))
		setKeyHeader("Api-Key", "") // Azure's versioned API expects the key here.
	}
	options = append(options, option.WithHTTPClient(client))

	if endpoint.API == chat.Responses {
		return newResponsesClient(options), nil
	}
	return newCompletionsClient(options, isOpenAIHost(baseURL)), nil
}

func isOpenAIHost(baseURL string) bool {
	parsed, err := url.Parse(baseURL)
	return err == nil && slices.ContainsFunc([]string{".openai.com", ".azure.com"}, func(domain string) bool {
		return strings.HasSuffix(strings.ToLower(parsed.Hostname()), domain)
	})
}

// countOutputTokens includes reasoning tokens. OpenAI counts them as output, while
// xAI and Gemini count them only in the total.
func countOutputTokens(input, output, reasoning, total int64) int64 {
	if total == 0 && reasoning > output {
		return output + reasoning
	}
	return max(output, total-input)
}
