// Package run sets up a trial.
package run

import (
	"example.test/runner/judge"
	"example.test/runner/route"
	"example.test/runner/sim"
)

// A Trial is one dialog with the subject, and its grading.
type Trial struct {
	route route.Route
	// evalRoute serves the judge and the simulator.
	evalRoute route.Route
}

// New returns a trial of the configured subject.
func New(config Config) *Trial {
	t := &Trial{}
	t.route = route.Subject(config.Backend)
	t.evalRoute = route.Evaluation()
	return t
}

// Route returns where the subject runs.
func (t *Trial) Route() route.Route { return t.route }

// Judge returns the trial's judge.
func (t *Trial) Judge() judge.Judge { return judge.New(t.evalRoute) }

// User returns the trial's simulated user.
func (t *Trial) User() sim.User { return sim.New(t.evalRoute) }
