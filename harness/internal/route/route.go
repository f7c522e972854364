// Package route resolves where model calls go, and makes them.
//
// A [Subject] and an [Evaluation] can do the same things, but neither can be
// assigned or converted to the other. Judges and the simulated user take an
// Evaluation, so code that hands them the subject's route does not compile.
package route

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/stats"
	"github.com/evalvet/evalvet/harness/suite"
)

// A Subject is the route of the model under test.
//
//evalvet:subject
type Subject struct{ subjectTarget }

// An Evaluation is the route of a judge or of a simulated user.
//
//evalvet:evaluation
type Evaluation struct{ evaluationTarget }

// Go converts between structs whose fields have the same names, so the two
// embed their common part under different ones.
type (
	subjectTarget    = target
	evaluationTarget = target
)

// A target is a model on a route.
type target struct {
	*Client
	model    string
	sampling suite.Sampling
	price    *suite.Price
	// samplingHash is empty if sampling is.
	samplingHash string
	table        *Table
}

// Target returns the route as a run records it.
func (t target) Target() record.Target {
	return record.Target{Route: t.name, Provider: string(t.spec.Provider), Model: t.model, BaseURL: t.spec.BaseURL}
}

// An Identity is all of a route that can change an answer. The route's name,
// credentials and rate limit cannot.
type Identity struct {
	Provider chat.Provider     `json:"provider,omitempty"`
	BaseURL  string            `json:"base_url,omitempty"`
	Region   string            `json:"region,omitempty"`
	API      chat.API          `json:"api,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	// OmitsSchema is set by structured_output: false.
	OmitsSchema bool          `json:"omits_schema,omitempty"`
	Replies     []suite.Reply `json:"replies,omitempty"`
	Model       string        `json:"model,omitempty"`
	suite.Sampling
}

// Identity returns what goes into a fingerprint.
func (t target) Identity() Identity {
	replies := slices.DeleteFunc(slices.Clone(t.spec.Replies), func(r suite.Reply) bool { return r.Model != "" && r.Model != t.model })
	identity := Identity{
		Provider: t.spec.Provider, BaseURL: normalizeBaseURL(t.spec), Region: t.spec.Region, Headers: hashHeaders(t.spec),
		OmitsSchema: !suite.Or(t.spec.StructuredOutput, true), Replies: replies, Model: t.model, Sampling: t.sampling,
	}
	if t.spec.API != chat.ChatCompletions { // The default, written out, is the same instrument.
		identity.API = t.spec.API
	}
	return identity
}

func normalizeBaseURL(spec suite.Route) string { return strings.TrimRight(spec.BaseURL, "/") }

// HasPrice reports whether the suite gives the model's price.
func (t target) HasPrice() bool { return t.price != nil }

// Call sends the request to the route's model, and returns the record of the
// call whether or not it succeeded.
func (t target) Call(ctx context.Context, request chat.Request) (chat.Response, record.Call, error) {
	request.Model, request.Temperature, request.MaxTokens, request.Params = t.model, t.sampling.Temperature, t.sampling.MaxTokens, t.sampling.Params
	if !suite.Or(t.spec.StructuredOutput, true) {
		request.Schema = nil
	}
	var response chat.Response
	attempts, err := t.Retry(ctx, func(ctx context.Context) (err error) {
		response, err = t.client(ctx, request)
		return err
	})
	if callErr, isCallError := errors.AsType[*chat.CallError](err); isCallError && callErr.MayBeBilled {
		attempts.UnmeteredCount-- // The call's own usage stands for its last attempt.
	} else if isCallError {
		response.Usage = &chat.Usage{}
	}
	err = t.addAdvice(err, request)
	response = normalizeResponse(response)
	call := t.Record(response.Model, response.Usage, err)
	call.CutOff, call.Retries, call.UnmeteredAttempts = response.CutOff, attempts.RetryCount, attempts.UnmeteredCount
	return response, call, err
}

// normalizeResponse moves inline reasoning out of the text, and completes the finish
// reason of a client that sets only one of Finish and CutOff.
func normalizeResponse(response chat.Response) chat.Response {
	answer, inlineReasoning := chat.SplitReasoning(response.Text)
	response.Text, response.Reasoning = answer, response.Reasoning+inlineReasoning
	if response.CutOff {
		response.Finish = cmp.Or(response.Finish, chat.TokenLimit)
	}
	response.CutOff = response.Finish != chat.Finished
	response.FinishDetail = cmp.Or(response.FinishDetail, describeFinish(response.Finish))
	return response
}

// Record returns the record of a call that something else made on the route.
func (t target) Record(served string, usage *chat.Usage, err error) record.Call {
	call := record.Call{Route: t.name, Provider: string(t.spec.Provider), Endpoint: t.endpointHash, Model: t.model, SamplingHash: t.samplingHash, ServedModel: served, Usage: usage}
	if err != nil {
		call.Error = err.Error()
	}
	if usage != nil && t.price != nil {
		call.CostUSD = new(computeCost(*t.price, *usage))
	}
	return call
}

// RecordSubagent returns the record of another model that an agent called on the route.
func (t target) RecordSubagent(model string, usage chat.Usage) record.Call {
	call := t.table.resolveTarget(t.name, model, suite.Sampling{}).Record("", &usage, nil)
	call.IsSubagent = true
	return call
}

func computeCost(p suite.Price, u chat.Usage) float64 {
	const tokensPerPrice = 1e6
	uncachedTokens := max(0, u.InputTokens-u.CachedInputTokens-u.CacheWriteTokens)
	return stats.Round((float64(uncachedTokens)**p.Input +
		float64(u.CachedInputTokens)**cmp.Or(p.CachedInput, p.Input) +
		float64(u.CacheWriteTokens)**cmp.Or(p.CacheWrite, p.Input) +
		float64(u.OutputTokens)**p.Output) / tokensPerPrice)
}
