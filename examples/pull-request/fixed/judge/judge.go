// Package judge grades dialogs.
package judge

import "example.test/runner/route"

// A Judge grades with a model on its route.
type Judge struct{ Route route.Route }

// New returns a judge that calls r.
//
//evalvet:consumer judge
func New(r route.Route) Judge { return Judge{Route: r} }
