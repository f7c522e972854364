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
	return User{Route: r, MaxTurns: maxTurns(r)}
}

// maxTurns keeps a dialog within the context of the route's models.
func maxTurns(r route.Route) int {
	if _, ok := r.(route.Gateway); ok {
		return 4
	}
	return 8
}
