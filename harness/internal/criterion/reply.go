package criterion

import (
	"context"
	"regexp"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/suite"
)

// A textGrader grades the text of one reply.
type textGrader func(text string) (Verdict, error)

// gradeReplies applies grade to the replies that the criterion's reply key selects,
// after its extract pattern. The verdict is the best one, and the latest among equals.
func (b *binding) gradeReplies(grade textGrader) Func {
	var pattern *regexp.Regexp
	if b.Extract != "" {
		var err error
		pattern, err = b.renderer.CompilePattern(b.Extract)
		b.renderer.AddError("extract", err)
	}
	gradeReply := func(reply string) (Verdict, error) {
		if pattern == nil {
			return grade(reply)
		}
		extracted, found := render.Extract(pattern, reply)
		verdict, err := grade(extracted)
		if !found {
			return Verdict{Reason: "the answer does not match the extract pattern /" + b.Extract + "/", Expected: verdict.Expected}, err
		}
		return verdict, err
	}
	return func(_ context.Context, evidence Evidence) (Verdict, error) {
		replies := chat.Replies(evidence.Transcript)
		if b.SelectedReply() == suite.LastReply || len(replies) == 0 {
			return gradeReply(evidence.getAnswer())
		}
		var best Verdict
		for _, reply := range replies {
			verdict, err := gradeReply(reply)
			if err != nil {
				return Verdict{}, err
			}
			if verdict.Score >= best.Score {
				best = verdict
			}
		}
		return best, nil
	}
}
