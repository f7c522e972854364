package chat

import (
	"context"
	"net/http"
)

// Provider names the protocol of an endpoint.
//
//evalvet:route
type Provider string

// The providers.
const (
	// Anthropic is the Messages API.
	Anthropic Provider = "anthropic"
	// Bedrock is Claude on Amazon Bedrock.
	Bedrock Provider = "bedrock"
	// OpenAI is Chat Completions or the Responses API, at OpenAI or at a compatible gateway.
	OpenAI Provider = "openai"
	// Scripted answers from a list in the suite, with no network.
	Scripted Provider = "scripted"
)

// Providers lists every provider.
func Providers() []Provider { return []Provider{Anthropic, Bedrock, OpenAI, Scripted} }

// An Endpoint is all that a client may know of where its calls go. A client
// takes nothing from the environment.
type Endpoint struct {
	// BaseURL is empty for the vendor's own service.
	BaseURL string
	APIKey  string
	AWS     AWS
	// API is empty for the provider's default.
	API API
	// Header is nil or holds headers for every request. It is a pointer so that
	// endpoints are comparable.
	Header *http.Header
}

// CloneHeader returns a copy of the endpoint's headers, which is never nil.
func (e Endpoint) CloneHeader() http.Header {
	if e.Header == nil || *e.Header == nil {
		return http.Header{}
	}
	return e.Header.Clone()
}

// API selects one of the APIs of the provider [OpenAI].
type API string

// The APIs.
const (
	ChatCompletions API = "chat_completions"
	Responses       API = "responses"
)

// AWS says how a Bedrock call is signed when there is no API key.
type AWS struct {
	Region                                     string
	AccessKeyID, SecretAccessKey, SessionToken string
	// Profile and DefaultChain leave the search for credentials to the AWS SDK.
	Profile      string
	DefaultChain bool
}

// A Dialer creates the client of an endpoint, without calling it.
type Dialer func(context.Context, Endpoint) (Client, error)

// Dialers holds the dialer of each provider that a program links.
type Dialers map[Provider]Dialer
