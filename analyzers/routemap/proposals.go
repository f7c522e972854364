package routemap

import (
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/analyzers/internal/taint"
	"github.com/evalvet/evalvet/internal/directive"
	"github.com/evalvet/evalvet/internal/rule"
)

// ListProposals returns the directives that would declare the inferred sources and consumers.
//
// A consumer directive rejects every route that is not known to be an evaluation route.
// It is proposed only if each call passes a field that is itself proposed as a source,
// so that applying the proposals adds no false finding.
func (m *Map) ListProposals() []rule.Proposal {
	isSource := map[symbol.Key]bool{}
	for _, proposal := range m.proposals {
		isSource[proposal.Key] = proposal.Kind != directive.Consumer
	}
	var proposals []rule.Proposal
	for _, proposal := range m.proposals {
		calls := slices.DeleteFunc(slices.Clone(m.consumerCalls), func(call taint.ConsumerCall) bool { return call.Function != proposal.Key })
		passesUnknown := slices.ContainsFunc(calls, func(call taint.ConsumerCall) bool { return !isSource[call.Field] })
		if isSource[proposal.Key] || len(calls) > 0 && !passesUnknown {
			proposals = append(proposals, proposal.Proposal)
		}
	}
	return proposals
}
