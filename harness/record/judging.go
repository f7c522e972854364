package record

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
)

// hashSeed differs between processes, since these hashes are never stored.
var hashSeed = maphash.MakeSeed()

// HashJudges returns a hash of the judges that each criterion was given, or 0 if
// there was none. It is comparable only within one process.
func (t *Trial) HashJudges() uint32 {
	type assignment struct{ criterion, endpoint, model, sampling string }
	var assignments []assignment
	var sum uint64
	for _, call := range t.Calls {
		judge := assignment{call.Criterion, call.Endpoint, call.Model, call.SamplingHash}
		if call.Role == Judge && !call.IsSubagent && call.Error == "" && !slices.Contains(assignments, judge) {
			assignments = append(assignments, judge)
			sum += maphash.Comparable(hashSeed, judge)
		}
	}
	if assignments == nil {
		return 0
	}
	return cmp.Or(uint32(sum), 1)
}

// HashConversation returns a hash, never 0, of the tools and messages that a judge
// is shown. It is comparable only within one process.
func (t *Trial) HashConversation() uint32 {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	if len(t.Tools) > 0 {
		fmt.Fprint(&hash, t.Tools)
	}
	for _, message := range t.Transcript {
		maphash.WriteComparable(&hash, [2]string{string(message.Role), message.Content})
		for _, call := range message.ToolCalls {
			maphash.WriteComparable(&hash, [3]string{call.Name, call.Arguments, call.Result})
		}
	}
	return cmp.Or(uint32(hash.Sum64()), 1)
}

// DependsOnConversationOnly reports whether result is a judge's verdict on nothing
// but the case and its conversation, so that asking again should repeat it.
func (m *Manifest) DependsOnConversationOnly(task string, result Result) bool {
	return result.Type == "llm_judge" && m.Instrument.Tasks[task]["criteria["+result.Name+"].path"] == ""
}

// CombineVerdicts returns [Passed] if all the trial's verdicts that depend only on its
// conversation passed, [Failed] if one failed, and [Errored] if there is none or one is missing.
func (m *Manifest) CombineVerdicts(t *Trial) Outcome {
	combined := Errored
	for _, result := range t.Criteria {
		switch {
		case !m.DependsOnConversationOnly(t.Task, result):
		case result.Outcome == Errored:
			return Errored
		case combined != Failed:
			combined = result.Outcome
		}
	}
	return combined
}
