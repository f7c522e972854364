package strict

import (
	"encoding/json"

	"judge"
	"route"
)

type endpoint struct{ route route.Route }

func (e endpoint) get() route.Route   { return e.route }
func (e *endpoint) set(r route.Route) { e.route = r }

type convertible struct{ route route.Route }

type config struct{ agent, grader endpoint }

type embedding struct {
	endpoint
	next *embedding
}

func oneTypeForBoth() {
	c := config{agent: endpoint{route.Subject()}, grader: endpoint{route.Pinned()}}
	judge.New(c.grader.route)
	judge.New(c.grader.get())
	judge.New(c.agent.get())              // want `subject's`
	judge.New(convertible(c.agent).route) // want `subject's`

	copied := c.agent
	copied.route = route.Pinned()
	judge.New(copied.route)

	var a, b endpoint
	a.set(route.Subject())
	b.set(route.Pinned())
	judge.New(a.route) // want `subject's`
	judge.New(b.route)

	get := a.get
	judge.New(get()) // want `subject's`
}

func recursive() {
	e := &embedding{endpoint{route.Pinned()}, &embedding{endpoint: endpoint{route.Subject()}}}
	for ; e != nil; e = e.next {
		judge.New(e.get()) // want `subject's`
	}
}

// Nothing here calls the methods of runner.
type runner struct {
	route, simulatorRoute, evalRoute route.Route
	//evalvet:evaluation
	vouchedFor route.Route
}

func newRunner() *runner { return &runner{route: route.Subject()} }

func (r *runner) resolve() {
	r.simulatorRoute = r.route
	r.evalRoute = route.Evaluation(r.route)
	r.vouchedFor = r.route // want `the evaluation route receives the subject's route: route.Subject → r.route → r.vouchedFor$`
}

func (r *runner) dialog() {
	judge.New(r.evalRoute)
	judge.New(r.vouchedFor)
	judge.New(r.simulatorRoute) // want `route.Subject → r.route → r.simulatorRoute → judge.New`
}

type source interface{ pick() route.Route }

type (
	fixed     struct{}
	following struct{}
)

func (fixed) pick() route.Route     { return route.Pinned() }
func (following) pick() route.Route { return route.Subject() }

func anySource(s source) {
	judge.New(s.pick()) // want `subject's`
}

type user interface{ use(route.Route) }

type (
	grading struct{}
	acting  struct{}
)

func (grading) use(r route.Route) { judge.New(r) }
func (acting) use(route.Route)    {}

func interfaces() {
	var good, bad source = fixed{}, following{}
	judge.New(good.pick())
	judge.New(bad.pick()) // want `subject's`

	var g, a user = grading{}, acting{}
	a.use(route.Subject())
	g.use(route.Subject()) // want `subject's`
}

type client struct{ route route.Route }

type option func(*client)

func withRoute(r route.Route) option { return func(c *client) { c.route = r } }

func newClient(options ...option) *client {
	c := &client{}
	for _, apply := range options {
		apply(c)
	}
	return c
}

func options() {
	judge.New(newClient(withRoute(route.Pinned())).route)
	judge.New(newClient(withRoute(route.Subject())).route) // want `subject's`
}

var global = route.Pinned()

func change()     { global = route.Subject() }
func readGlobal() { judge.New(global) } // want `subject's`

func decoded(data []byte) {
	var file struct {
		Route route.Direct `json:"route"`
	}
	_ = json.Unmarshal(data, &file)
	judge.New(file.Route) // want `not known`
}
