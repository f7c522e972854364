// Package aliasing shows for which values a write through a pointer counts.
// Each case has a type of its own.
package aliasing

import (
	"judge"
	"route"
)

type R = route.Route

// A pointer to a new value leads nowhere else.
type fresh struct{ route R }

func newFresh() *fresh { return &fresh{route.Pinned()} }

func (f *fresh) follow() { f.route = route.Subject() }

func newValues() {
	good := &fresh{route.Pinned()}
	a, b, c := &fresh{}, new(fresh), newFresh()
	d := a
	var e fresh
	a.route, b.route, c.route, d.route = route.Subject(), route.Subject(), route.Subject(), route.Subject()
	a.follow()
	e.follow()
	judge.New(good.route)
}

// One that was looked up may lead anywhere.
type found struct{ route R }

func find() *found

func lookedUp() {
	f := find()
	f.route = route.Subject()
	good := &found{route.Pinned()}
	judge.New(good.route) // want `subject's route: route.Subject → good.route → judge.New$`

	private := found{route.Pinned()}
	judge.New(private.route)

	escaped := found{route.Pinned()}
	keep(&escaped)
	judge.New(escaped.route) // want `subject's route: route.Subject → escaped.route → judge.New$`

	good.route = route.Pinned()
	judge.New(good.route)
}

func keep(any) {}

// So may one that a parameter is given.
type passed struct{ route R }

func change(p *passed) { p.route = route.Subject() }

func passing(all []*passed) {
	change(all[0])
	good := &passed{route.Pinned()}
	judge.New(good.route) // want `subject's route: route.Subject → good.route → judge.New$`
}

type viaValue struct{ route R }

func passingToAValue(all []*viaValue) {
	change := func(v *viaValue) { v.route = route.Subject() }
	change(all[0])
	good := &viaValue{route.Pinned()}
	judge.New(good.route) // want `subject's route: route.Subject → good.route → judge.New$`
}

type viaInterface struct{ route R }

type changer interface {
	change(*viaInterface)
	reset(*viaInterface)
}

type follower struct{}

func (follower) change(v *viaInterface) { v.route = route.Subject() }
func (follower) reset(*viaInterface)    {}

func passingToAnotherMethod(c changer, all []*viaInterface) {
	c.reset(all[0])
	c.change(&viaInterface{})
	good := &viaInterface{route.Pinned()}
	judge.New(good.route)
}

type received struct{ route R }

func receiving(queue chan *received) {
	r := <-queue
	r.route = route.Subject()
	good := &received{route.Pinned()}
	judge.New(good.route) // want `subject's route: route.Subject → good.route → judge.New$`
}

// Two fields of one struct are apart, pointers or not.
type side struct{ route R }

type sides struct{ agent, grader *side }

type elsewhere struct{ side *side }

func (s *sides) follow() { s.agent.route = route.Subject() }

func twoFields() {
	s := sides{agent: &side{route.Pinned()}, grader: &side{route.Pinned()}}
	judge.New(s.grader.route)
	judge.New(s.agent.route) // want `subject's route: route.Subject → s.agent.route → judge.New$`
	e := elsewhere{&side{route.Pinned()}}
	judge.New(e.side.route) // want `subject's route: route.Subject → e.side.route → judge.New$`
}

type part struct{ route R }

type whole struct {
	agent, grader part
	list          [2]part
}

type bystander struct{ part part }

func anyWhole() *whole

func followAll(i int) {
	anyWhole().agent.route = route.Subject()
	anyWhole().list[i].route = route.Subject()
}

func values() {
	w := &whole{}
	judge.New(w.grader.route)
	judge.New(w.agent.route)   // want `subject's route: route.Subject → w.agent.route → judge.New$`
	judge.New(w.list[0].route) // want `subject's route: route.Subject → w.list\[0\].route → judge.New$`
	b := &bystander{}
	judge.New(b.part.route)
	var private whole
	judge.New(private.grader.route)
}

// What is stored by reference shows later writes, and what is copied does not.
type stored struct{ route R }

func storing() {
	value := stored{route.Pinned()}
	copies, pointers := []stored{value}, []*stored{&value}
	value.route = route.Subject()
	judge.New(copies[0].route)
	judge.New(pointers[0].route) // want `subject's route: route.Subject → pointers\[0\].route → judge.New$`

	list := []R{route.Pinned()}
	lists := [][]R{list}
	list = []R{route.Subject()}
	judge.New(lists[0][0])

	table := map[string]R{"a": route.Subject()}
	table["a"] = route.Pinned()
	tables := []map[string]R{table}
	judge.New(tables[0]["a"])
	table["b"] = route.Subject()
	judge.New(tables[0]["b"]) // want `subject's route: route.Subject → tables → judge.New$`
}

func aliases() {
	list := []R{route.Pinned()}
	same := list
	same[0] = route.Subject()
	judge.New(list[0]) // want `subject's route: route.Subject → list → judge.New$`

	other := []R{route.Pinned()}
	moved := other
	moved = []R{route.Subject()}
	_ = moved
	judge.New(other[0])

	array := [1]R{route.Pinned()}
	copied := array
	copied[0] = route.Subject()
	judge.New(array[0])
	inArray(array)
	judge.New(array[0])
}

func inArray(a [1]R) { a[0] = route.Subject() }

// Nothing here calls these methods, so all that is written to the field counts.
type uncalled struct {
	agent, grader leaf
	Tagged        R `json:"tagged"`
	Preset        R `json:"preset"`
	Untagged      R
}

type leaf struct{ route R }

func build() uncalled {
	var loose leaf
	loose.route = route.Subject()
	return uncalled{agent: leaf{route.Subject()}, grader: leaf{route.Pinned()}, Preset: route.Pinned()}
}

func (u uncalled) run() {
	judge.New(u.grader.route)
	judge.New(u.agent.route) // want `subject's route: route.Subject → u.agent.route → judge.New$`
	judge.New(u.Tagged)      // want `not known to be an evaluation route: configuration → u.Tagged → judge.New$`
	judge.New(u.Preset)
	judge.New(u.Untagged)
}

var settings struct{ agent, grader R }

var last R

func remember(r R) R { last = r; return last }

func globals() {
	settings.agent, settings.grader = route.Subject(), route.Pinned()
	judge.New(settings.grader)
	judge.New(settings.agent) // want `subject's route: route.Subject → settings.agent → judge.New$`
	remember(route.Subject())
	judge.New(remember(route.Pinned())) // want `subject's route: route.Subject → remember → r → last → remember\(\) → judge.New$`
}
