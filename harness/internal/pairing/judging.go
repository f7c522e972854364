package pairing

import "github.com/evalvet/evalvet/harness/stats"

// A Judging summarizes how the trials of one case under one variant were judged, in
// 16 bytes and independently of their order. The zero value has no judged trial.
type Judging struct {
	// minJudges and maxJudges bound the hashes of the trials' judges, so they differ
	// if the trials did not all have the same judges.
	minJudges, maxJudges uint32
	Repetition
}

// AddJudges adds the hash of one trial's judges, which is 0 if it had none.
func (j *Judging) AddJudges(hash uint32) {
	if hash == 0 {
		return
	}
	if j.minJudges == 0 || hash < j.minJudges {
		j.minJudges = hash
	}
	j.maxJudges = max(j.maxJudges, hash)
}

// hasSameJudges reports whether every judged trial of j and other had the same judges.
func (j Judging) hasSameJudges(other Judging) bool {
	if j.minJudges == 0 || other.minJudges == 0 {
		return true
	}
	return min(j.minJudges, other.minJudges) == max(j.maxJudges, other.maxJudges)
}

// A Repetition holds a judge's verdicts on one of a case's conversations. Where the
// repeats differ it keeps the conversation with the lowest hash, so two sides that
// produced the same conversations keep the same one.
type Repetition struct {
	conversation uint32
	verdicts     stats.Tally
}

// AddVerdict adds a verdict on the conversation with this hash, which must not be 0.
func (r *Repetition) AddVerdict(conversation uint32, isPassed bool) {
	if r.conversation == 0 || conversation < r.conversation {
		*r = Repetition{conversation: conversation}
	}
	switch {
	case conversation != r.conversation:
	case isPassed:
		r.verdicts.Passed++
	default:
		r.verdicts.Failed++
	}
}

// ComputeDisagreement returns the fraction of pairs of its verdicts that differ. It
// is undefined unless the conversation was judged at least twice.
func (r Repetition) ComputeDisagreement() (fraction float64, isDefined bool) {
	count := float64(r.verdicts.Trials())
	if count < 2 {
		return 0, false
	}
	return 2 * float64(r.verdicts.Passed) * float64(r.verdicts.Failed) / (count * (count - 1)), true
}
