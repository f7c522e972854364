package record

// A PanelVerdict holds the votes behind the result of a criterion with several judges.
type PanelVerdict struct {
	// Votes are in the order of the suite's panel.
	Votes []Vote `json:"votes"`
}

// A Vote is one judge's verdict, before negation.
type Vote struct {
	Model   string  `json:"model"`
	Outcome Outcome `json:"outcome"`
	Score   float64 `json:"score"`
	Reason  string  `json:"reason,omitempty"`
}

// A Preference is how a trial fared against the other variant's trial.
type Preference string

// The preferences.
const (
	Win  Preference = "win"
	Tie  Preference = "tie"
	Loss Preference = "loss"
)

// Invert returns the preference of the other variant's trial.
func (p Preference) Invert() Preference {
	switch p {
	case Win:
		return Loss
	case Loss:
		return Win
	}
	return p
}

// A PairwiseVerdict compares a trial with the other variant's trial of the same case and repeat.
type PairwiseVerdict struct {
	// Preference is a tie unless both orders give the same answer.
	Preference Preference `json:"preference"`
	// WhenFirst and WhenSecond are the answers with this trial shown first and second.
	// They are empty if a subject failed, which loses with no judge.
	WhenFirst  Preference `json:"when_first,omitempty"`
	WhenSecond Preference `json:"when_second,omitempty"`
}
