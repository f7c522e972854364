// Package sim plays the user in a dialog.
package sim

import "example.test/runner/route"

// A User talks to the subject, with a model on its route.
type User struct {
	Route    route.Route
	MaxTurns int
}

// New returns a simulated user that calls r.
//
//evalvet:consumer simulator
func New(r route.Route) User {
	return User{Route: r, MaxTurns: 8}
}
