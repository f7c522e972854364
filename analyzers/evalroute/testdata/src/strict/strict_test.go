package strict

import (
	"judge"
	"route"
)

func whatTestsDo(r *runner) {
	r.evalRoute = route.Subject()
	judge.New(nil)
}
