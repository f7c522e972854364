package strict

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"helpers"
	"judge"
	"route"
)

type Alias = route.Route

func direct() {
	judge.New(route.Pinned())
	judge.New(route.Evaluation(route.Subject()))
	judge.New(route.Subject()) // want `the judge receives the subject's route: route.Subject → judge.New`
	judge.New(route.Current)   // want `subject's route: route.Current → judge.New`
	judge.New(nil)             // want `unset route`
	judge.New(route.Direct{})  // want `not known to be an evaluation route`
	judge.New(route.Retry{Inner: route.Pinned()})
	judge.New(route.Retry{Inner: route.Subject()}) // want `subject's`
	judge.Compare(route.Subject(), route.Pinned())
	judge.Compare(route.Pinned(), route.Subject())    // want `subject's`
	judge.Panel("a", route.Pinned(), route.Subject()) // want `subject's`
	judge.Panel("a", []Alias{route.Subject()}...)     // want `subject's`
	judge.FromSettings(judge.Settings{Route: route.Pinned(), Name: "a"})
	judge.FromSettings(judge.Settings{Route: route.Subject()}) // want `subject's`
	judge.FromSettings(judge.Settings{})
}

func fields(o *judge.Options, router judge.Router) {
	_ = judge.Options{Turns: 1}
	_ = judge.Options{Route: route.Pinned()}
	_ = judge.Options{Route: route.Subject()} // want `the simulator receives the subject's`
	_ = judge.Options{route.Subject(), 1}     // want `subject's`
	o.Route = nil                             // want `unset`
	judge.New(o.Route)
	_ = judge.Options(struct { // want `subject's`
		Route route.Route
		Turns int
	}{Route: route.Subject()})
	p := &o.Route // want `subject's`
	*p = route.Subject()
	router.Use(route.Subject()) // want `subject's`
}

func locals(cheap bool) {
	r := route.Subject()
	judge.New(r) // want `route.Subject → r → judge.New`
	r = route.Evaluation(r)
	judge.New(r)
	if cheap {
		r = route.Subject()
	}
	judge.New(r) // want `subject's`

	var zero route.Route
	if cheap {
		zero = route.Pinned()
	}
	judge.New(zero)

	agentRoute := route.Pinned()
	judge.New(agentRoute) // want `subject's route: agentRoute`
	evalRoute := route.Subject()
	judge.New(evalRoute) // want `subject's`
}

func branches(cheap bool) {
	r := route.Subject()
	if cheap {
		r = route.Pinned()
	} else {
		r = route.Evaluation(r)
	}
	judge.New(r)

	a, b := route.Pinned(), route.Pinned()
	for range 3 {
		judge.New(a) // want `subject's`
		a, b = b, route.Subject()
	}

	switch v := route.Subject().(type) {
	case route.Direct:
		judge.New(v) // want `subject's`
	}
	judge.New(any(route.Subject()).(Alias)) // want `subject's`
}

func load(name string) (route.Route, error) {
	if name == "" {
		return nil, errors.New("no name")
	}
	return route.Pinned(), nil
}

func both() (subject, evaluation route.Route) {
	subject, evaluation = route.Subject(), route.Pinned()
	return
}

func same(r route.Route) route.Route { return r }

func orPinned(r route.Route) route.Route {
	if r == nil {
		r = route.Pinned()
	}
	return r
}

func spin(n int, a, b route.Route) route.Route {
	if n == 0 {
		return a
	}
	return spin(n-1, b, a)
}

func results() {
	r, _ := load("a")
	judge.New(r)
	s, e := both()
	judge.New(e)
	judge.New(s) // want `subject's`
	judge.Compare(both())
	judge.New(same(route.Pinned()))
	judge.New(same(route.Subject())) // want `route.Subject → r → same\(\) → judge.New`
	judge.New(orPinned(nil))
	judge.New(spin(3, route.Pinned(), route.Subject())) // want `subject's`
}

func generics() {
	judge.New(helpers.Second(route.Subject(), route.Pinned()))
	judge.New(helpers.Second(route.Pinned(), route.Subject())) // want `subject's`
	judge.New(helpers.Must(load("a")))
	judge.New(cmp.Or(nil, route.Pinned()))
	judge.New(cmp.Or(route.Pinned(), route.Subject())) // want `subject's`

	good, bad := helpers.NewBox(route.Pinned()), helpers.NewBox(route.Pinned())
	bad.Set(route.Subject())
	judge.New(good.Get())
	judge.New(bad.Get()) // want `subject's`

	judge.New(helpers.Apply(route.Evaluation, route.Subject()))
	judge.New(helpers.Apply(func(r Alias) Alias { return r }, route.Subject())) // want `subject's`
	helpers.Each([]Alias{route.Pinned()}, func(r Alias) { judge.New(r) })
	helpers.Each([]Alias{route.Subject()}, func(r Alias) { judge.New(r) }) // want `subject's`

	judge.New(sync.OnceValue(route.Pinned)())
	judge.New(sync.OnceValue(route.Subject)()) // want `subject's`

	var shared atomic.Pointer[route.Route]
	s := route.Subject()
	shared.Store(&s)
	judge.New(*shared.Load()) // want `subject's`
}

func fill(m map[string]route.Route) { m["judge"] = route.Subject() }

func containers(key string) {
	m := map[string]route.Route{"agent": route.Subject(), "judge": route.Pinned()}
	judge.New(m["judge"])
	judge.New(m["agent"]) // want `subject's`
	judge.New(m[key])     // want `subject's`
	for r := range maps.Values(m) {
		judge.New(r) // want `subject's`
	}
	fill(m)
	judge.New(m["judge"]) // want `subject's`

	list := []route.Route{route.Pinned()}
	judge.New(slices.Clone(list)[0])
	list = append(list, route.Subject())
	for _, r := range list {
		judge.New(r) // want `subject's`
	}
	pair := [...]route.Route{route.Subject(), route.Pinned()}
	judge.New(pair[1])
	copied := make([]route.Route, 1)
	copy(copied, pair[:])
	judge.New(copied[0]) // want `subject's`

	set := map[route.Route]bool{}
	set[route.Subject()] = true
	for r := range set {
		judge.New(r) // want `subject's`
	}

	good, bad := make(chan route.Route, 1), make(chan route.Route, 1)
	good <- route.Pinned()
	go func(out chan<- route.Route) { out <- route.Subject() }(bad)
	judge.New(<-good)
	select {
	case r := <-bad:
		judge.New(r) // want `subject's`
	default:
	}
}

func overwrite(r *route.Route) { *r = route.Subject() }

func pointers() {
	a, b := route.Pinned(), route.Pinned()
	judge.New(a)
	overwrite(&a)
	judge.New(a) // want `subject's`
	p := &b
	*p = route.Subject()
	judge.New(b) // want `subject's`

	c := route.Pinned()
	q := &c
	c = route.Subject()
	judge.New(*q) // want `subject's`
}

func constant(r route.Route) func() route.Route { return func() route.Route { return r } }

func viaGetter(get func() route.Route) { judge.New(get()) }

func closures() {
	r := route.Pinned()
	later := func() { judge.New(r) } // want `subject's`
	r = route.Subject()
	later()

	s := route.Pinned()
	func() { s = route.Subject() }()
	judge.New(s) // want `subject's`

	judge.New(constant(route.Pinned())())
	judge.New(constant(route.Subject())()) // want `subject's`
	viaGetter(route.Pinned)
	viaGetter(route.Subject) // want `subject's`

	build := judge.New
	build(route.Pinned())
	build(route.Subject()) // want `subject's`
	grade := func(r route.Route) { judge.New(r) }
	grade(route.Subject()) // want `subject's`
}

func passOn(r route.Route)      { judge.New(r) }
func passOnAgain(r route.Route) { local := r; passOn(local) }

func consumersInTurn() {
	passOnAgain(route.Pinned())
	passOnAgain(route.Subject()) // want `route.Subject → passOnAgain → r → local → passOn → r → judge.New`
}

//evalvet:consumer simulator
func simulate(r route.Route) { judge.New(r) }

func twoConsumers() {
	simulate(route.Subject()) // want `the simulator receives`
}

//evalvet:consumer judge
func unbound(retries, turns int) {} // want `none of its parameters`
