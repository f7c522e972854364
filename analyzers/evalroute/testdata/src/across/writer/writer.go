package writer

import (
	"across/lib"
	"route"
)

func Set() {
	lib.Graded = route.Pinned()
	lib.Vouched = route.Subject()
	lib.Settings.Agent = route.Subject()
}

// Unlike a variable, a value of this package does not get to the reader by itself.
var _ = lib.Job{Route: route.Subject()}
