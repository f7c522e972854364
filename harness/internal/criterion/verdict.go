package criterion

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
)

// ParseVerdict parses the {"score", "reason"} object of a judge or a command.
func ParseVerdict(answer string) (Verdict, error) {
	var verdict struct {
		Score  *float64 `json:"score"`
		Reason string   `json:"reason"`
	}
	err := DecodeVerdict(answer, &verdict)
	switch {
	case err != nil:
		return Verdict{}, err
	case verdict.Score == nil:
		return Verdict{}, fmt.Errorf("its verdict has no score: %s", quoteExcerpt(answer))
	case *verdict.Score < 0 || *verdict.Score > 1:
		return Verdict{}, fmt.Errorf("its score is %v, which is not from 0 to 1", *verdict.Score)
	}
	return Verdict{Score: *verdict.Score, Reason: verdict.Reason}, nil
}

// DecodeVerdict decodes an answer that consists of one JSON object. It does not
// search prose for one, which could be a quote of text that the subject planted. It
// rejects a duplicate key, since either value could be the intended one.
func DecodeVerdict[T any](answer string, verdict *T) error {
	err := json.Unmarshal([]byte(Unfence(answer)), verdict, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("its verdict has a duplicate key: %s", quoteExcerpt(answer))
	case err != nil:
		return fmt.Errorf("its answer is not a JSON verdict: %s", quoteExcerpt(answer))
	}
	return nil
}

// quoteExcerpt truncates between words, because a key that was cut in two would escape redaction.
func quoteExcerpt(answer string) string {
	const maxLength = 500
	if len(answer) > maxLength {
		answer = answer[:max(0, strings.LastIndexAny(answer[:maxLength], " \n"))] + "…"
	}
	return fmt.Sprintf("%q", answer)
}
