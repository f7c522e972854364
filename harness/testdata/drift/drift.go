// Package drift must not compile.
package drift

import (
	"context"

	"github.com/evalvet/evalvet/harness/internal/judge"
	"github.com/evalvet/evalvet/harness/internal/route"
	"github.com/evalvet/evalvet/harness/internal/simulator"
	"github.com/evalvet/evalvet/harness/suite"
)

func follow(ctx context.Context, subject route.Subject, s suite.Suite) {
	simulator.New(subject, suite.Simulation{})
	judge.Ask(ctx, subject, judge.Question{})
	_ = route.Evaluation(subject)
	_ = suite.Evaluator(s.Subject)
}
