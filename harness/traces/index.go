package traces

import (
	"cmp"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/internal/cache"
)

// A conversationIndex finds the last call of each conversation. Each call repeats
// the messages before it, so a call whose messages are a prefix of another's, in
// the same conversation or trace, adds nothing.
type conversationIndex struct {
	// isSuperseded contains the hashes of proper prefixes and of claimed conversations.
	isSuperseded map[cache.Key]bool
	// hasInference contains the traces in which an inference recorded messages.
	hasInference map[string]bool
}

func newConversationIndex() *conversationIndex {
	return &conversationIndex{isSuperseded: map[cache.Key]bool{}, hasInference: map[string]bool{}}
}

func (x *conversationIndex) addCall(call *modelCall) {
	if !call.isAgent {
		x.hasInference[call.traceID] = true
	}
	hashes := hashPrefixes(call)
	for _, hash := range hashes[:len(hashes)-1] {
		x.isSuperseded[hash] = true
	}
}

// claimConversation reports whether call ends a conversation that has not been claimed before.
func (x *conversationIndex) claimConversation(call *modelCall) bool {
	// An agent's span summarizes its inferences, and omits their tool calls.
	if call.isAgent && x.hasInference[call.traceID] {
		return false
	}
	hashes := hashPrefixes(call)
	hash := hashes[len(hashes)-1]
	isLast := !x.isSuperseded[hash]
	x.isSuperseded[hash] = true
	return isLast
}

// hashPrefixes returns a hash for each prefix of the call's messages, from the
// empty one. It covers only what stays the same when an output is sent back as
// input: not reasoning, nor the formatting of arguments, nor the system prompt.
func hashPrefixes(call *modelCall) []cache.Key {
	hasher := cache.NewHasher(cmp.Or(call.conversationID, call.traceID))
	if call.isAgent {
		hasher.Strings("agent")
	}
	hashes := []cache.Key{hasher.Sum()}
	for _, m := range call.messages {
		role := convertRole(m.Role)
		if role == chat.System {
			continue
		}
		hasher.Strings(string(role), m.joinText())
		for _, p := range m.Parts {
			if p.Type == toolCallPart {
				hasher.Strings(p.Name, p.ID)
			}
		}
		hashes = append(hashes, hasher.Sum())
	}
	return hashes
}
