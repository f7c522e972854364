package importer

import (
	"judge"
	"library"
	"route"
)

func calls() {
	library.Grade(route.Pinned())
	library.Grade(route.Subject()) // want `route.Subject → Grade → r → judge.New`
	judge.New(library.Same(route.Pinned()))
	judge.New(library.Same(route.Subject())) // want `subject's`
	judge.New(library.Fallback(route.Subject()))
	judge.New(library.Getter()())          // want `subject's`
	judge.New(library.NewHolder().Route()) // want `subject's`
	library.NewHolder().Grade()
}

func configs() {
	c := library.Defaults()
	library.Run(c)
	judge.New(c.Grader)
	judge.New(c.Agent) // want `subject's`
	c.Grader = c.Agent // want `subject's`
	library.Run(c)
}

func options() {
	library.New(library.WithRoute(route.Pinned())).Start()
	r := library.New(
		library.WithRoute(route.Subject()), // want `subject's`
	)
	r.Start()
}

func fields(r *library.Runner) {
	r.Extra = route.Subject()        // want `subject's`
	library.Shared = route.Subject() // want `subject's`
}

func unwired(h *library.Holder) {
	judge.New(h.Route()) // want `subject's`
}
