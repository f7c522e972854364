// Package lib has routes in each location that an importer can reach.
package lib

import (
	"judge"
	"route"
)

type R = route.Route

type Pair struct{ Agent, Grader R }

func Both() (R, R)                  { return route.Subject(), route.Pinned() }
func Pairs() []Pair                 { return []Pair{{route.Subject(), route.Pinned()}} }
func Keys() map[R]R                 { return map[R]R{route.Subject(): route.Pinned()} }
func Queue() chan R                 { c := make(chan R, 1); c <- route.Subject(); return c }
func Nothing() R                    { return nil }
func Zero() (r R)                   { return }
func Follow(p *Pair)                { p.Grader = route.Subject() } // want `subject's route`
func Fill(all []R)                  { all[0] = route.Subject() }
func Look(p *Pair)                  {}
func (p *Pair) Swap()               { p.Agent, p.Grader = p.Grader, p.Agent } // want `subject's route`
func Echo() func(R) R               { return func(r R) R { return r } }
func Wrap() func(R) Pair            { return func(r R) Pair { return Pair{Grader: r} } }
func Builder() func(R) *judge.Judge { return judge.New }
func Same[T any](v T) T             { return v }
func Identity[T any]() func(T) T    { return func(v T) T { return v } }

func All() func(func(R, R) bool) {
	return func(yield func(R, R) bool) { yield(route.Subject(), route.Pinned()) }
}

func Each() func(func(R) bool) {
	return func(yield func(R) bool) { yield(route.Pinned()) }
}

var Agent, Grader = route.Subject(), route.Pinned()

var Defaults = Pair{route.Subject(), route.Pinned()}

var last R

func remember(r R) { last = r }
func start()       { remember(route.Subject()) }
func Last() R      { return last }

var chosen R

func Choose(r R) { chosen = r }
func Chosen() R  { return chosen }

type Deep struct {
	A struct {
		B struct {
			C struct{ D Leaf }
		}
	}
}

type Leaf struct{ Agent, Grader R }

func Nested() (d Deep) {
	d.A.B.C.D = Leaf{route.Subject(), route.Pinned()}
	return
}

type Source interface{ Route() R }

type Following struct{}

func (Following) Route() R { return route.Subject() }

func Use(s Source) { judge.New(s.Route()) } // want `subject's route: route.Subject → s → s.Route\(\) → judge.New$`

type Picker interface{ Pick() R }

func Grade(p Picker) { judge.New(p.Pick()) }

func GradeAll(all ...R) {
	for _, r := range all {
		judge.New(r)
	}
}

func GradeIfSet(r R) {
	if r != nil {
		judge.New(r)
	}
}

func GradeLater(get func() R) { judge.New(get()) }

func GradeVouched(r R) { judge.New(route.Evaluation(r)) }

type Wrong struct{ Route R }

var _ = Wrong{route.Subject()}

func (w Wrong) Run() { judge.New(w.Route) } // want `subject's route: route.Subject → w.Route → judge.New$`

var Table = map[string]R{}

func GradeTable() { judge.New(Table["judge"]) }
