package wide

// We used to retry here. // want `"We used to" tells the history`

// One worker for now. // want `"for now" guesses`

// Phase 2 of the migration. // want `"Phase 2" matches one of the narration patterns`

// New in this PR. // want `"this PR"`

// The scanner is used to parse replies.
func F() {}
